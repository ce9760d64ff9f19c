"""One SMTP session for each message, with certificates verified."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from facetry.errors import ServiceError
from facetry.mail_settings import MailSettings

TIMEOUT_SECONDS = 60


@contextmanager
def open_smtp_session(settings: MailSettings) -> Iterator[smtplib.SMTP]:
    """Yield a connection that is ready for MAIL. Raise ServiceError if TLS or the login fails."""
    context, address = ssl.create_default_context(), (settings.host, settings.port)
    local_hostname = settings.sender_address.partition("@")[2]  # smtplib's default needs a DNS lookup
    with _translate_connection_errors(settings):
        connection = (
            smtplib.SMTP_SSL(*address, local_hostname, timeout=TIMEOUT_SECONDS, context=context)
            if settings.uses_implicit_tls
            else smtplib.SMTP(*address, local_hostname, TIMEOUT_SECONDS)
        )
    with closing(connection):
        with _translate_connection_errors(settings):
            if settings.uses_starttls:
                connection.starttls(context=context)
            connection.ehlo_or_helo_if_needed()
            if settings.user:
                connection.login(settings.user, settings.password)
        yield connection
        with suppress(OSError):
            connection.quit()


def send_envelope(connection: smtplib.SMTP, sender: str, recipient: str) -> None:
    """Send MAIL and RCPT, or raise SMTPResponseException if the server refuses either."""
    for send_command, address in ((connection.mail, sender), (connection.rcpt, recipient)):
        validate_reply(*send_command(address))


def validate_reply(code: int, text: bytes) -> None:
    """Raise SMTPResponseException unless the reply `code` reports success."""
    if code // 100 != 2:
        raise smtplib.SMTPResponseException(code, text)


@contextmanager
def _translate_connection_errors(settings: MailSettings) -> Iterator[None]:
    """Raise ServiceError in place of the block's socket, TLS or SMTP error."""
    try:
        yield
    except OSError as error:
        raise ServiceError(
            f"The mail server {settings.host}:{settings.port} cannot be used: {str(error).rstrip('.')}. "
            "The next run sends the remaining alerts."
        ) from None
