"""Does the model meet the approval rules?"""
