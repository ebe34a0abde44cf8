"""The remedies for a yes/no model, priced by their decisions."""
