"""Earlier periods, from the same table or from stored runs."""
