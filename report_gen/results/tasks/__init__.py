"""What the report, the remedies and `decide` ask of each kind of outcome's audit."""
