"""Disclosure control: no figure of a tiny group or combination follows by subtraction."""
