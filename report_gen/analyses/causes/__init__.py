"""Faults in the scores, found one at a time, and the findings that each explains."""
