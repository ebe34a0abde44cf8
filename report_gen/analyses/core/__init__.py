"""What every kind of outcome shares: groupings, sums, figures and comparisons."""
