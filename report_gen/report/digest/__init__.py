"""The digest: a row for each model, worst first, and then each model's own page one."""
