"""Do outcomes follow the scores?"""
