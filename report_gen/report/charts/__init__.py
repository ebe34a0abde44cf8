"""Charts. matplotlib draws the marks; their labels stay in the page, as text in any script."""
