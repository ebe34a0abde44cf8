"""Cases in, figures and comparisons out. One module per question."""
