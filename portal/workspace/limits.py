"""The size and rate limits of what readers write. Rates are counted in SQLite, for all processes."""

import re
import time
from typing import Literal, NamedTuple

from facetry.errors import FacetryError, InputError
from indexer.store.reader_data import ReaderDatabase

MAX_NAME_LENGTH = 200
MAX_DESCRIPTION_LENGTH = 5_000
MAX_NOTE_LENGTH = 2_000
MAX_SAVED_SEARCH_LENGTH = 30_000  # of its URL's query string
MAX_ITEMS_PER_MEMBER = 200
MAX_PAPERS_PER_LIST = 5_000
MAX_ANONYMOUS_FILE_BYTES = 1 << 30  # past this size of readers.sqlite, only signed-in readers add to it
RATE_WINDOW_SECONDS = 3600
SIGNED_IN_RATE_FACTOR = 10

WriteAction = Literal["create", "edit", "decide", "rows", "bytes"]


class RateLimit(NamedTuple):
    """What one anonymous client address may write to one collection in RATE_WINDOW_SECONDS."""

    maximum: int
    unit: str


RATE_LIMITS: dict[WriteAction, RateLimit] = {
    "create": RateLimit(60, "new lists, saved searches and projects"),
    "edit": RateLimit(1_200, "changes"),
    "decide": RateLimit(10_000, "screening decisions"),
    "rows": RateLimit(50_000, "papers added or imported"),
    "bytes": RateLimit(20_000_000, "bytes of submitted forms"),
}
# Those that XML forbids, the other C0 and C1 controls except tab and newline, and bidirectional overrides.
_CONTROL_PATTERN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\ud800-\udfff\ufffe\uffff]")


class RateLimitError(FacetryError):
    """A client has written more than RATE_LIMITS allows, until `retry_after_seconds` have passed."""

    def __init__(self, message: str, retry_after_seconds: int) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds


class Client(NamedTuple):
    """The origin of a write. `id` is a digest of a signed-in reader's id, or else of the address."""

    id: str
    is_signed_in: bool


def count_write(database: ReaderDatabase, client: Client, action: WriteAction, amount: int = 1) -> None:
    """Count `amount` of `action` for `client` in the caller's transaction, or raise RateLimitError."""
    now, (maximum, unit) = int(time.time()), RATE_LIMITS[action]
    maximum *= SIGNED_IN_RATE_FACTOR if client.is_signed_in else 1
    database.execute("DELETE FROM write_count WHERE expires <= ?", now)
    ((total, expires),) = database.execute(
        "INSERT INTO write_count VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET total = total + excluded.total RETURNING total, expires",
        client.id,
        action,
        amount,
        now + RATE_WINDOW_SECONDS,
    )
    if total > maximum:
        raise RateLimitError(
            f"The limit is {maximum:,} {unit} an hour. Nothing was changed. "
            f"Try again in {(expires - now) // 60 + 1} minutes.",
            expires - now,
        )


def get_used_bytes(database: ReaderDatabase) -> int:
    """Return the size of `database` without its free pages, including the open transaction's changes."""
    query = (
        "SELECT (page_count - freelist_count) * page_size"
        " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    )
    return int(database.fetch_value(query))


def clean_text(parameter_name: str, text: str, max_length: int) -> str:
    """Return `text` stripped, with Unix newlines and no control characters. Raise InputError if too long."""
    text = _CONTROL_PATTERN.sub("", "\n".join(text.splitlines())).strip()
    if len(text) > max_length:
        raise InputError(f"`{parameter_name}` has {len(text):,} characters, and the limit is {max_length:,}.")
    return text
