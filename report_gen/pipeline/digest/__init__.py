"""One report over several models: audit each, gather the rows, publish, mail."""

FLAGS = (
    *("name", "period", "language", "format", "out"),
    *("trust_model", "send", "send_incomplete", "quiet"),
)
