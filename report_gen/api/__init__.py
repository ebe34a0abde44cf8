"""The Python door. Nothing is written until `Result.save`."""

from report_gen.api.digesting import digest
from report_gen.api.functions import audit, decide, load
from report_gen.api.result import Result

__all__ = ["Result", "audit", "decide", "digest", "load"]
