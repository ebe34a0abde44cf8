"""The faults of a yes/no model's scores, and the findings that each explains."""
