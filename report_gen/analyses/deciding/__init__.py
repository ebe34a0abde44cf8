"""A finished run's thresholds, remedies and bars, applied to new rows."""
