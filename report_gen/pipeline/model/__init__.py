"""The steps of an audit that is given a model. They import scikit-learn."""
