"""What would fix it, and who does it?"""
