"""The formulas of a model of several classes."""
