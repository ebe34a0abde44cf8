"""A user's table becomes `Rows`, with an account of what was cleaned or left out."""

from report_gen.inputs.loading import load

__all__ = ["load"]
