"""The password or OAuth token of a mail login, and how it is kept out of messages."""

import base64
import http.client
import os
import ssl
import urllib.request
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import quote_plus, urlencode, urlsplit

import msgspec

from report_gen.errors import MailError, first_line
from report_gen.settings import Mail

_TELLING = 10  # characters of a secret, in a row
_LONGEST_ANSWER = 1 << 20


class _TokenAnswer(msgspec.Struct):
    access_token: str = ""
    error: str = ""
    error_description: str = ""


def secret_of(mail: Mail) -> str:
    """The password or the access token. Empty where there is no login."""
    if not mail.username:
        return ""
    if mail.auth == "password":
        secret = _from_environment(mail.password_env, "mail password")
    elif mail.token_url:
        secret = _token_by_client_credentials(mail, mail.token_url)
    else:
        secret = _from_environment(mail.token_env, "OAuth access token").strip()
    if not (mail.username + secret).isascii():
        raise MailError(f"The username and {secret_source(mail)} can hold only ASCII characters.")
    return secret


def secret_source(mail: Mail) -> str:
    if mail.auth == "password":
        return mail.password_env
    return "the token" if mail.token_url else mail.token_env


def xoauth2(username: str, token: str) -> str:
    return f"user={username}\x01auth=Bearer {token}\x01\x01"


def as_sent(username: str, secret: str) -> list[str]:
    """Each form in which a login puts the secret on the wire, and a server could repeat it."""
    logins = (secret, f"\0{username}\0{secret}", xoauth2(username, secret))
    return [secret, *(base64.b64encode(login.encode()).decode() for login in logins)]


def without_secrets(text: str, secrets: Iterable[str]) -> str:
    """Another program's words on one line, less each secret and any word with a part of one."""
    secrets = list(filter(None, secrets))
    for secret in secrets:
        text = text.replace(secret, "***")
    parts = {s[i : i + _TELLING] for s in secrets for i in range(len(s) - _TELLING + 1)}
    words = "".join(char if char.isprintable() else " " for char in text).split()
    return " ".join("***" if any(part in word for part in parts) else word for word in words)


def trusting(mail: Mail, *, system_too: bool = False) -> ssl.SSLContext:
    """A TLS context that verifies certificates by `ca_file`, or else by the system's."""
    try:
        context = ssl.create_default_context(cafile=mail.ca_file)
    except OSError as error:
        raise MailError(f"Cannot use ca_file {mail.ca_file}: {error.strerror}.") from None
    if mail.ca_file:
        # Python 3.13 also demands extensions that many private authorities never wrote.
        # The signatures, dates and host name are verified without this flag.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if system_too:
            context.load_default_certs()
    return context


def _from_environment(variable: str, what: str) -> str:
    if secret := os.environ.get(variable):
        return secret
    raise MailError(f"Put the {what} in the environment variable {variable}.")


def _token_by_client_credentials(mail: Mail, url: str) -> str:
    secret = _from_environment(mail.client_secret_env, "OAuth client secret").strip()
    form = {"client_id": mail.client_id, "client_secret": secret, "scope": mail.scope}
    request = urlencode({"grant_type": "client_credentials", **form}).encode()
    # With no other handlers, a redirect is not followed and a refusal is an answer to read.
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.ProxyHandler())
    opener.add_handler(urllib.request.HTTPSHandler(context=trusting(mail, system_too=True)))
    host, answer = urlsplit(url).netloc, _TokenAnswer()
    try:
        with opener.open(url, request, mail.timeout) as response, suppress(ValueError):
            answer = msgspec.json.decode(response.read(_LONGEST_ANSWER), type=_TokenAnswer)
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = without_secrets(str(getattr(error, "reason", error)), [secret, quote_plus(secret)])
        raise MailError(f"{host} cannot be reached: {first_line(cause)} Check token_url.") from None
    if response.status == http.client.OK and answer.access_token:
        return answer.access_token
    said = f"{response.status} {answer.error} {answer.error_description}"
    raise MailError(
        f"{host} gave no token: {first_line(without_secrets(said, [secret, quote_plus(secret)]))} "
        f"Check token_url, client_id, scope and {mail.client_secret_env}."
    )
