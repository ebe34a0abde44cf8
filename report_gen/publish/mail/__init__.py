"""Mailing a report: who is due to get it, and the ways to hand it over."""
