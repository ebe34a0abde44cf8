"""What does retraining show: stability, ablation and a model for each group."""
