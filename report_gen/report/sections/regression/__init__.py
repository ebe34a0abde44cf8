"""The sections of a model that estimates an amount."""
