"""What changed since earlier periods?"""
