"""For whom does the model work worse?"""
