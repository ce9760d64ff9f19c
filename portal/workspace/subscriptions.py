"""Who asked for mail, about which saved searches, and what they were sent.

Functions that write expect the caller's transaction.
"""

import secrets
from collections.abc import Iterable
from typing import Literal, NamedTuple

from facetry.errors import InputError
from indexer.store.database import format_current_time
from indexer.store.reader_data import ReaderDatabase
from portal.access.policy import AuthenticationMethod, Reader
from portal.workspace.items import KEY_BYTES, format_reader_member_id

MailTopic = Literal["new", "retraction"]
_COLUMNS = "reader_id, method, email, collection_url, unsubscribe_key, last_seen"


class Subscriber(NamedTuple):
    """A signed-in reader who gets notices of retractions in their lists, and may subscribe to searches."""

    reader_id: str
    method: AuthenticationMethod
    email: str
    collection_url: str  # absolute and with a final slash, as the reader's browser saw it
    unsubscribe_key: str
    last_seen: str  # the ISO 8601 time at which the reader last used the workspace


def save_subscriber(database: ReaderDatabase, reader: Reader, collection_url: str) -> None:
    """Make `reader` a subscriber, or update one. Raise InputError if the sign-in gave no address."""
    if not reader.email:
        raise InputError("Your sign-in gave no verified email address, so no mail can be sent to you.")
    database.execute(
        f"INSERT INTO subscriber ({_COLUMNS}) VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (reader_id)"
        " DO UPDATE SET method = ?2, email = ?3, collection_url = ?4, last_seen = ?6",
        reader.id,
        reader.method,
        reader.email,
        collection_url,
        secrets.token_hex(KEY_BYTES),
        format_current_time(),
    )


def update_last_seen(database: ReaderDatabase, reader: Reader) -> None:
    """Record that `reader`, if a subscriber, is signed in now, and with which address."""
    query = "UPDATE subscriber SET email = ?, last_seen = ? WHERE reader_id = ?"
    database.execute(query, reader.email, format_current_time(), reader.id)


def list_subscribers(database: ReaderDatabase) -> list[Subscriber]:
    """Return all subscribers, the earliest first."""
    return [Subscriber(*row) for row in database.execute(f"SELECT {_COLUMNS} FROM subscriber ORDER BY rowid")]


def find_subscriber(
    database: ReaderDatabase, column: Literal["reader_id", "unsubscribe_key"], value: str
) -> Subscriber | None:
    """Return the subscriber whose `column` is `value`, or None."""
    row = database.execute(f"SELECT {_COLUMNS} FROM subscriber WHERE {column} = ?", value).fetchone()
    return Subscriber(*row) if row else None


def delete_subscriber(database: ReaderDatabase, reader_id: str) -> None:
    """End all mail to `reader_id`, and delete their address."""
    database.execute("DELETE FROM subscriber WHERE reader_id = ?", reader_id)
    database.execute("DELETE FROM mailed_paper WHERE reader_id = ? AND topic = 'new'", reader_id)


def add_subscription(database: ReaderDatabase, reader_id: str, item_id: str, watermark: str) -> None:
    """Subscribe `reader_id` to the papers of the saved search `item_id` that arrive after `watermark`."""
    database.execute("INSERT OR IGNORE INTO subscription VALUES (?, ?, ?)", reader_id, item_id, watermark)


def delete_subscription(database: ReaderDatabase, reader_id: str, item_id: str) -> None:
    """End the subscription of `reader_id` to the saved search `item_id`."""
    database.execute("DELETE FROM subscription WHERE reader_id = ? AND item = ?", reader_id, item_id)


def load_watermarks(database: ReaderDatabase, reader_id: str) -> dict[str, str]:
    """Return the watermark of each subscription of `reader_id` by item id, for items in their workspace."""
    query = (
        "SELECT item, watermark FROM subscription JOIN member USING (item) WHERE reader_id = ? AND member = ?"
    )
    return dict(database.execute(query, reader_id, format_reader_member_id(reader_id)))


def set_watermark(database: ReaderDatabase, reader_id: str, item_id: str, watermark: str) -> None:
    """Set the watermark of the subscription of `reader_id` to `item_id`."""
    query = "UPDATE subscription SET watermark = ? WHERE reader_id = ? AND item = ?"
    database.execute(query, watermark, reader_id, item_id)


def list_mailed_references(database: ReaderDatabase, reader_id: str, topic: MailTopic) -> list[str]:
    """Return the references of the papers about which `reader_id` was mailed under `topic`."""
    query = "SELECT paper FROM mailed_paper WHERE reader_id = ? AND topic = ?"
    return database.fetch_column(query, reader_id, topic)


def set_papers_mailed(
    database: ReaderDatabase, reader_id: str, references: Iterable[tuple[MailTopic, str]], is_mailed: bool
) -> None:
    """Record each (topic, reference) of `references` as mailed to `reader_id`, or else as not mailed."""
    query = (
        "INSERT OR IGNORE INTO mailed_paper VALUES (?, ?, ?)"
        if is_mailed
        else "DELETE FROM mailed_paper WHERE reader_id = ? AND topic = ? AND paper = ?"
    )
    database.connection.executemany(query, ((reader_id, *reference) for reference in references))
