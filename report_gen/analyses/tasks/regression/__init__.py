"""The formulas for an outcome that is an amount."""
