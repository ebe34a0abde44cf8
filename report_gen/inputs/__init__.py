"""A user's table becomes `Rows`, with an account of what was cleaned or left out.

A guess that can change a conclusion is either certain, or a message that names the option.
"""

from report_gen.inputs.loading import load

__all__ = ["load"]
