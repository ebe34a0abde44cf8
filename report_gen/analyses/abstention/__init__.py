"""When does the model not know? Split conformal prediction."""
