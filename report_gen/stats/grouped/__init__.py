"""Sums, means, ranks and design effects for every group at once."""
