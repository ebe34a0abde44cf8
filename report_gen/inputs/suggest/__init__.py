"""Proposes settings from a table's names and values."""
