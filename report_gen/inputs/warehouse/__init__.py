"""An engine groups the rows into tallies, which then go through the same cleaning as a file's."""
