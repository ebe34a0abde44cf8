"""When does the model not know?"""
