"""The faults of class probabilities, and what they explain."""
