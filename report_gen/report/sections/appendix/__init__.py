"""Every check, further figures, the method and the record."""
