"""Where the report is mailed, and how."""

import re
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from report_gen.settings.toml_table import TomlTable

_USUAL_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_ADDRESS = r"[^\s@<>(),;:\"\\\[\]]+@[^\s@<>(),;:\"\\\[\]]+"
_MAILBOX = re.compile(rf"{_ADDRESS}|[^<>]*<{_ADDRESS}>")
_SERVER = ("host", "port", "security", "ca_file", "username", "auth")
_CLIENT = ("token_url", "client_id", "client_secret_env", "scope")
_SECRETS = ("password_env", "token_env", "client_secret_env")


class Mail(TomlTable, frozen=True, kw_only=True):
    host: str = ""
    port: Annotated[int, Meta(ge=1, le=65535)] | None = None
    security: Literal["starttls", "tls", "none"] = "starttls"
    ca_file: str | None = None
    username: str | None = None
    auth: Literal["password", "oauth"] = "password"
    password_env: str = "REPORT_GEN_SMTP_PASSWORD"
    token_env: str = "REPORT_GEN_SMTP_TOKEN"
    token_url: str | None = None
    """With it, a token is asked for by client credentials, and `token_env` is not read."""
    client_id: str | None = None
    client_secret_env: str = "REPORT_GEN_SMTP_CLIENT_SECRET"
    scope: str = "https://outlook.office365.com/.default"
    sendmail: bool = False
    """Never a path, as a settings file must not be able to name a program to run."""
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
            ascii_domain(mailbox.removesuffix(">").rpartition("@")[2])
        for key in _SECRETS:
            if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", getattr(self, key)):
                raise ValueError(
                    f"{key} takes the name of an environment variable in capitals, "
                    "never the secret itself"
                )
        faults = {
            "it needs the key `host`, or sendmail = true": not (self.host or self.sendmail),
            "a login would be sent unencrypted. "
            'Set security to "starttls" or "tls", or remove username': (
                self.username and self.security == "none"
            ),
            'auth = "oauth" needs username, the mailbox that sends': (
                self.auth == "oauth" and not self.username
            ),
            "give both token_url and client_id, or neither": (
                bool(self.token_url) != bool(self.client_id)
            ),
            "token_url must be an https:// address with no login in it": (
                self.token_url and not re.fullmatch(r"https://[^\s/@]+(/[!-~]*)?", self.token_url)
            ),
        }
        for message, fault in (self._unused_keys() | faults).items():
            if fault:
                raise ValueError(message)

    def _unused_keys(self) -> dict[str, object]:
        """A complaint for each key that is set, and that this way of sending would ignore."""
        unused: tuple[str, ...]
        if self.sendmail:
            unused, why = (*_SERVER, *_CLIENT, *_SECRETS), "with sendmail"
        elif self.auth == "password":
            unused, why = ("token_env", *_CLIENT), 'without auth = "oauth"'
        elif self.token_url:
            unused, why = ("password_env", "token_env"), "with token_url"
        else:
            unused, why = ("password_env", "client_secret_env", "scope"), "with a ready token"
        defaults = {field.name: field.default for field in msgspec.structs.fields(self)}
        return {f"{key} has no use {why}": getattr(self, key) != defaults[key] for key in unused}

    @property
    def server_port(self) -> int:
        return self.port or _USUAL_PORTS[self.security]

    @property
    def carrier(self) -> str:
        """What takes the message, as an error names it."""
        return "sendmail" if self.sendmail else f"{self.host}:{self.server_port}"


def ascii_domain(domain: str) -> str:
    """The domain as mail servers know it. Raises `ValueError` if it can have no such form."""
    if domain.isascii():
        return domain
    import idna  # Python's own codec is IDNA 2003, which sends straße.de's mail to strasse.de

    try:
        return idna.encode(domain, uts46=True).decode()
    except UnicodeError:
        raise ValueError(f"{domain!r} is not a domain name") from None
