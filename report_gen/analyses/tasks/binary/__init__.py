"""Formulas and tests for a yes/no outcome."""
