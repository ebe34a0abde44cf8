"""Where could the threshold be, and at what price?"""
