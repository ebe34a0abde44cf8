"""What the report says of a model of several classes."""
