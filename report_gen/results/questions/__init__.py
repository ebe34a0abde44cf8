"""What each question stores besides its figures."""
