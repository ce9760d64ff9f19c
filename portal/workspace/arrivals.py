"""The order in which papers arrived, which tells what is new since a visit or a mail.

A paper's position is the second of its first import, then its oldest record's row id. A reindex, an edit or a
merge moves no paper forward. A watermark is such a position, as sortable text.
"""

import re
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple, Self

from facetry.errors import InputError
from indexer.store.store import Store

INITIAL_WATERMARK = "1970-01-01T00:00:00Z-0000000000"
_WATERMARK_PATTERN = re.compile(r"[12][0-9]{3}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z-[0-9]{10}")


class ArrivalRange(NamedTuple):
    """The papers that arrived after the watermark `after`, up to and including the watermark `until`."""

    after: str
    until: str

    @classmethod
    def parse(cls, text: str) -> Self:
        """Return the range that `format` wrote as `text`, or raise InputError."""
        after, _, until = text.partition("..")
        with suppress(ValueError):
            if all(
                _WATERMARK_PATTERN.fullmatch(bound) and get_watermark_time(bound) for bound in (after, until)
            ):
                return cls(after, until)
        raise InputError("The value of the filter `arrival` is incomplete. Open the saved search again.")

    def format(self) -> str:
        """Return the range as the value of a filter."""
        return f"{self.after}..{self.until}"

    @property
    def is_empty(self) -> bool:
        return self.until <= self.after


def compute_watermark(store: Store, previous_watermark: str = "") -> str:
    """Return the position of the last published paper, or `previous_watermark` if that is later.

    So a paper that is imported but not yet searchable is new once it is.
    """
    query = (
        "WITH unpublished AS (SELECT paper FROM pending WHERE ?)"
        " SELECT (SELECT max(added) FROM paper WHERE id NOT IN unpublished)"
        " || printf('-%010d',"
        " (SELECT id FROM record WHERE paper NOT IN unpublished ORDER BY id DESC LIMIT 1))"
    )
    # During a restore every paper is pending, although none is new.
    watermark = store.fetch_value(query, True) or previous_watermark or store.fetch_value(query, False)
    return max(previous_watermark, watermark or INITIAL_WATERMARK)


def get_watermark_time(watermark: str) -> datetime:
    """Return the time in `watermark`."""
    return datetime.fromisoformat(watermark.rpartition("-")[0])


def list_later_papers_of_same_second(store: Store, watermark: str) -> list[str]:
    """Return the ids of the papers that arrived in the second of `watermark`, but after it."""
    time, _, row_id = watermark.rpartition("-")
    query = "SELECT id FROM paper WHERE added = ? AND (SELECT min(id) FROM record WHERE paper = paper.id) > ?"
    return store.fetch_column(query, time, int(row_id))
