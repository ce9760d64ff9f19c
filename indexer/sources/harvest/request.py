"""The input and the output of a harvester, and the encoding of its state."""

import datetime
import hashlib
import re
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from facetry.errors import InputError, StoreError
from facetry.models.record import SourceEntry


class HarvestRequest(Struct, frozen=True):
    """What to harvest, and from which service."""

    service: str  # arxiv, pubmed or oai
    query: str = ""  # in the service's syntax; if empty, arXiv is harvested through OAI-PMH
    url: str = ""  # the base URL, if it is not the service's default
    set: str = ""  # OAI-PMH set
    prefix: str = ""  # OAI-PMH metadata format
    since: str = ""  # 2024, 2024-05 or 2024-05-17
    limit: int | None = None  # of records in this run; the next run resumes from there
    api_key: str = ""
    email: str = ""
    allow_query_changes: bool = False  # harvest even if PubMed drops or rewrites a part of the query

    def __repr__(self) -> str:
        return f"HarvestRequest({self.key!r})"

    @property
    def key(self) -> str:
        """The identifier of the harvest: equal for all its runs, and free of secrets."""
        url = self.display_url
        if query_string := self.url.partition("?")[2]:
            url += f"?{hashlib.sha256(query_string.encode()).hexdigest()[:8]}"
        options = {
            "query": " ".join(self.query.split()),
            "set": self.set,
            "prefix": self.prefix,
            "since": self.since,
        }
        assignments = [f"{name}={value}" for name, value in options.items() if value]
        return " ".join(filter(None, [self.service, url, *assignments]))

    @property
    def display_url(self) -> str:
        """The host and path of `url`, without credentials and query string."""
        url_parts = urlsplit(self.url)
        return url_parts.netloc.rpartition("@")[2] + url_parts.path.rstrip("/")

    @property
    def start_date(self) -> datetime.date | None:
        """The first day of `since`, or None if that is empty."""
        return datetime.date.fromisoformat(f"{self.since}-01-01"[:10]) if self.since else None

    def apply_limit(self, record_count: int) -> int:
        """Return `record_count`, or `limit` if that is lower."""
        return min(record_count, self.limit or record_count)

    def validate(self) -> None:
        """Raise `InputError` if a field is invalid or conflicts with another."""
        try:
            self.start_date  # noqa: B018
        except ValueError:
            raise InputError(
                f"--since must look like 2024, 2024-05 or 2024-05-17, not {self.since!r}."
            ) from None
        if (self.url or self.service == "oai") and not re.match(r"https?://[^/\s]+\S*\Z", self.url, re.I):
            # The message omits the URL, which may contain a password.
            raise InputError("The service's base URL must begin with https:// or http:// and have no spaces.")
        if self.limit is not None and self.limit < 1:
            raise InputError(f"The limit must be 1 or more, not {self.limit}.")
        if self.service == "pubmed" and not self.query.strip():
            raise InputError("The query is empty. Give a PubMed query.")
        if self.query and (self.service == "oai" or self.set or self.prefix):
            raise InputError(
                f"The query {self.query!r} cannot be used with OAI-PMH, which takes a set and a prefix. "
                "Give one or the other."
            )


class HarvestPage(Struct, frozen=True):
    """A batch of harvested entries, and the state from which to resume after it."""

    entries: tuple[SourceEntry, ...]
    state: str
    total_count: int | None = None  # of records in this run, if the service reports it


def encode_state(state: Struct) -> str:
    """Return a harvester's `state` as JSON. Collections store it, so its field names must not change."""
    return msgspec.json.encode(state).decode()


def decode_state[State: Struct](saved_state: str, state_type: type[State]) -> State:
    """Return the state that `encode_state` saved, or the initial state if `saved_state` is empty."""
    try:
        return msgspec.json.decode(saved_state or "{}", type=state_type)
    except msgspec.DecodeError as error:
        raise StoreError(f"The saved state of this harvest cannot be read: {error}.") from error
