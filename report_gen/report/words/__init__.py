"""Sentences, numbers and names in the report's language."""
