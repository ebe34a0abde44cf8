"""Parsed columns become rows to audit, and every row is accounted for."""
