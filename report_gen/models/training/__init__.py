"""Split the rows and fit models on them: the baseline, and clones of the user's."""
