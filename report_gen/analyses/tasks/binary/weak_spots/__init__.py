"""The formulas that the search for weak spots uses for a yes/no outcome."""
