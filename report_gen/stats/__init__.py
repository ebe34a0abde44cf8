"""Ranges, tests and ranks: arrays and numbers in, numbers out."""
