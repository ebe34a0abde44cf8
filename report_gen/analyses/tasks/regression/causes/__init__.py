"""Faults in a regression's estimates, found one at a time, and what they explain."""
