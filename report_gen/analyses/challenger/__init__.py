"""Does a second model do better on the same cases, and for whom?"""
