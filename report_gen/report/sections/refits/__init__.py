"""Would the results hold after retraining?"""
