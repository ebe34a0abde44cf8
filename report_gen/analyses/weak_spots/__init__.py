"""Does the model fail in a slice that no named group shows?"""
