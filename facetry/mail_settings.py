"""The settings of the mail server through which alerts are sent, and the syntax of an address."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import parseaddr
from typing import Self
from urllib.parse import urlsplit

from facetry.errors import InputError
from facetry.setting_values import LOOPBACK_HOSTS

DEFAULT_PORT_BY_SCHEME = {"smtp": 587, "smtps": 465}
MAX_ADDRESS_LENGTH = 254
# Without "%" and "!", which some servers read as a route, and without "=?", which starts an encoded word.
_ADDRESS_PATTERN = re.compile(
    r"[\w#$&'*+/=^`{|}~-]+(\.[\w#$&'*+/=^`{|}~-]+)*@[a-zA-Z0-9-]+(\.[a-zA-Z0-9-]+)*", re.ASCII
)


@dataclass(frozen=True)
class MailSettings:
    """An SMTP server and the sender. docs/alerts.md describes the environment variables."""

    host: str
    port: int
    uses_implicit_tls: bool
    sender_name: str
    sender_address: str
    user: str = ""
    password: str = field(default="", repr=False)

    @property
    def uses_starttls(self) -> bool:
        """Whether STARTTLS is required: always, except for a relay on loopback that needs no password."""
        return not self.uses_implicit_tls and bool(self.host not in LOOPBACK_HOSTS or self.user)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Self:
        """Return the settings in `environment`, or raise InputError if one is missing or invalid."""
        try:
            url = urlsplit(environment.get("FACETRY_SMTP_URL", ""))
            port = url.port or DEFAULT_PORT_BY_SCHEME[url.scheme]
            has_other_parts = "@" in url.netloc or url.path.strip("/") or url.query or url.fragment
            if url.scheme not in DEFAULT_PORT_BY_SCHEME or not url.hostname or has_other_parts:
                raise ValueError
        except ValueError, KeyError:  # the message omits the value, which may hold a password
            raise InputError(
                "FACETRY_SMTP_URL must be smtp://HOST[:PORT] or smtps://HOST[:PORT]. "
                "A login goes in FACETRY_SMTP_USER and FACETRY_SMTP_PASSWORD."
            ) from None
        sender_name, sender_address = parseaddr(environment.get("FACETRY_MAIL_FROM", ""))
        if not is_email_address(sender_address):
            raise InputError("FACETRY_MAIL_FROM must be the sender, such as Library <alerts@example.org>.")
        user, password = (environment.get(f"FACETRY_SMTP_{name}", "") for name in ("USER", "PASSWORD"))
        if bool(user) != bool(password) or not (user + password).isascii():
            raise InputError("FACETRY_SMTP_USER and FACETRY_SMTP_PASSWORD must both be set, in ASCII.")
        return cls(url.hostname, port, url.scheme == "smtps", sender_name, sender_address, user, password)


def is_email_address(text: str) -> bool:
    """Return True if `text` is one plain ASCII address, which is safe in an SMTP command and a header."""
    return len(text) <= MAX_ADDRESS_LENGTH and bool(_ADDRESS_PATTERN.fullmatch(text))
