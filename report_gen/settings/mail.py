"""Where the report is mailed."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from report_gen.settings.toml_table import TomlTable

_USUAL_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_ADDRESS = r"[^\s@<>(),;:\"\\\[\]]+@[^\s@<>(),;:\"\\\[\]]+"
_MAILBOX = re.compile(rf"{_ADDRESS}|[^<>]*<{_ADDRESS}>")


class Mail(TomlTable, frozen=True, kw_only=True):
    host: Annotated[str, Meta(min_length=1)]
    port: Annotated[int, Meta(ge=1, le=65535)] | None = None
    security: Literal["starttls", "tls", "none"] = "starttls"
    ca_file: str | None = None
    username: str | None = None
    password_env: str = "REPORT_GEN_SMTP_PASSWORD"
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 60
    sender: str
    to: Annotated[tuple[str, ...], Meta(min_length=1)]

    def __post_init__(self) -> None:
        for mailbox in (self.sender, *self.to):
            if not (mailbox.isprintable() and _MAILBOX.fullmatch(mailbox)):
                raise ValueError(
                    f"{mailbox!r} is not one address. "
                    "Write risk@example.com or Risk <risk@example.com>"
                )
        if self.username and self.security == "none":
            raise ValueError(
                "a login would send the password unencrypted. "
                'Set security to "starttls" or "tls", or remove username'
            )
        if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", self.password_env):
            raise ValueError(
                "password_env takes the name of an environment variable in capitals, "
                "never the password itself"
            )

    @property
    def server_port(self) -> int:
        return self.port or _USUAL_PORTS[self.security]
