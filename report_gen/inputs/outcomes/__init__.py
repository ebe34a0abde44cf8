"""The outcome and what the model said of it, read as each kind of outcome has them."""
