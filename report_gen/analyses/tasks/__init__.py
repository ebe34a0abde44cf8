"""What is particular to each kind of outcome: its formulas and its tests."""
