"""One report over several models: audit each, gather the rows, publish, mail."""

FLAGS = (
    *("name", "period", "language", "format", "out"),
    *("trust_model", "send", "send_incomplete", "quiet"),
)
TIME_LIMIT = 60.0
"""Minutes that a model may take."""
LONGEST_TIME_LIMIT = 7 * 24 * 60
