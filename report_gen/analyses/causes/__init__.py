"""Find faults one at a time, and attribute findings to them, for any kind of outcome."""
