"""What is wrong, who bears the mistakes, and where does it know less? One story a cause."""
