"""Score and refit a model. The only importer of scikit-learn, and loaded only for a model."""
