"""Sends each subscriber's digest at most once.

A digest is recorded as sent after the server has accepted its envelope and before its content is transmitted,
and that is reverted if the server refuses the content. If the process or the connection dies in between,
SMTP cannot tell whether the mail was delivered, and it is not repeated.
"""

import smtplib
from collections.abc import Callable
from dataclasses import dataclass, field
from email.message import EmailMessage
from functools import partial

from filelock import FileLock, Timeout

from facetry.errors import StoreError
from facetry.mail_settings import MailSettings
from facetry.settings import Settings
from indexer.store.paths import get_collection_directory
from indexer.store.reader_data import ReaderDatabase
from portal.features.alerts.digest import Digest, build_digest, can_receive_mail, set_digest_sent
from portal.features.alerts.smtp import open_smtp_session, send_envelope, validate_reply
from portal.search.collection import Collection, run_on_live_generation
from portal.workspace.subscriptions import Subscriber, find_subscriber, list_subscribers
from solr_config.client import SolrClient

LOCK_FILE_NAME = "alerts.lock"


@dataclass
class DeliveryReport:
    """The outcome of one run for one collection."""

    sent_count: int = 0
    suspended_count: int = 0  # subscribers who may not read the collection now
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def send_alerts(
    settings: Settings,
    solr: SolrClient,
    name: str,
    mail_settings: MailSettings,
    render_mail: Callable[[Digest, MailSettings], EmailMessage],
) -> DeliveryReport:
    """Mail each subscriber of the collection `name` their digest, if it has any content.

    Raise StoreError at once if another run is sending, and ServiceError if the server cannot be used.
    """
    directory, report = get_collection_directory(settings.home, name), DeliveryReport()
    try:
        lock = FileLock(directory / LOCK_FILE_NAME).acquire(blocking=False)
    except Timeout:
        raise StoreError(f"Another command is sending the alerts of {name!r}.") from None

    def prepare_digest(subscriber: Subscriber, collection: Collection) -> Digest | None:
        is_allowed = can_receive_mail(collection, subscriber)
        return build_digest(collection, database, subscriber, settings.cache) if is_allowed else None

    with lock, ReaderDatabase.open(directory) as database:
        for subscriber in list_subscribers(database):
            digest = run_on_live_generation(settings.home, solr, name, partial(prepare_digest, subscriber))
            if not digest:
                report.suspended_count += 1
                continue
            report.warnings += digest.warnings
            if digest.is_empty:
                with database.transaction():
                    set_digest_sent(database, digest, True)
            else:
                _send_digest(database, digest, render_mail(digest, mail_settings), mail_settings, report)
    return report


def _send_digest(
    database: ReaderDatabase,
    digest: Digest,
    message: EmailMessage,
    settings: MailSettings,
    report: DeliveryReport,
) -> None:
    """Send `message`, the mail of `digest`, and add the outcome to `report`."""
    subscriber, content, is_recorded = digest.subscriber, message.as_bytes(), False
    with open_smtp_session(settings) as connection:
        try:
            send_envelope(connection, settings.sender_address, subscriber.email)
            with database.transaction():
                if not find_subscriber(database, "unsubscribe_key", subscriber.unsubscribe_key):
                    return  # unsubscribed during this run
                set_digest_sent(database, digest, True)
            is_recorded = True
            validate_reply(*connection.data(content))
            report.sent_count += 1
        except OSError as error:
            if is_recorded and not isinstance(error, smtplib.SMTPResponseException):
                outcome = "may not have arrived, and is not repeated"
            else:
                outcome = "was not sent, and the next run tries again"
                with database.transaction():
                    set_digest_sent(database, digest, False)
            report.failures.append(f"The mail to {subscriber.email} {outcome}: {error}")
