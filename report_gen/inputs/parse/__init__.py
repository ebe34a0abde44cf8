"""Cells as people write them become numbers, dates, outcomes and names."""
