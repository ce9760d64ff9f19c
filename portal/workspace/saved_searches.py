"""A saved search's query and its last visit. Functions that write expect the caller's transaction."""

from typing import NamedTuple

from facetry.errors import NotFoundError
from indexer.store.reader_data import ReaderDatabase
from indexer.store.store import Store
from portal.workspace.arrivals import ArrivalRange, compute_watermark


class SavedSearch(NamedTuple):
    """The URL query string of a search, and the arrivals that its last visit with any arrivals showed."""

    query_string: str
    last_seen: ArrivalRange

    def compute_unseen_range(self, store: Store) -> ArrivalRange:
        """Return the arrivals since the last visit."""
        return ArrivalRange(self.last_seen.until, compute_watermark(store, self.last_seen.until))


def insert_saved_search(database: ReaderDatabase, store: Store, item_id: str, query_string: str) -> None:
    """Store `query_string` as the search of the item `item_id`, with all current papers marked as seen."""
    query = "INSERT INTO saved_search VALUES (?1, ?2, ?3, ?3)"
    database.execute(query, item_id, query_string, compute_watermark(store))


def load_saved_search(database: ReaderDatabase, item_id: str) -> SavedSearch:
    """Return the saved search of the item `item_id`, or raise NotFoundError."""
    query = "SELECT query_string, previous_watermark, watermark FROM saved_search WHERE item = ?"
    if not (row := database.execute(query, item_id).fetchone()):
        raise NotFoundError("This saved search has been deleted.")
    return SavedSearch(row[0], ArrivalRange(*row[1:]))


def record_visit(database: ReaderDatabase, item_id: str, shown_range: ArrivalRange) -> None:
    """Mark `shown_range` as seen in the saved search `item_id`, unless a concurrent visit has."""
    query = (
        "UPDATE saved_search SET previous_watermark = ?1, watermark = ?2 WHERE item = ?3 AND watermark = ?1"
    )
    database.execute(query, *shown_range, item_id)
