"""Everything that the store holds on one paper: its fields, source records and overrides."""

from typing import NamedTuple

from facetry.models.record import Record
from indexer.store.lookup import is_paper_removed
from indexer.store.overrides.table import Override, list_overrides, load_edited_fields
from indexer.store.papers import get_added_time, load_merged_record, load_record_versions
from indexer.store.store import Store


class RecordOccurrence(NamedTuple):
    """An import that gave a record, or that said that its source had deleted it."""

    import_id: int
    source: str  # the file, or else the import's own name
    time: str
    is_deletion: bool


class SourceRecord(NamedTuple):
    """One version of one source's record."""

    record: Record
    state: str  # current, superseded (by a later version from its source) or deleted (by its source)
    occurrences: list[RecordOccurrence]


class PaperHistory(NamedTuple):
    """A paper as the librarian sees it."""

    paper_id: str
    record: Record | None  # as published; None if every source has deleted it
    is_removed: bool
    added_time: str
    edited_fields: list[str]
    sources: list[SourceRecord]
    overrides: list[Override]


def load_paper_history(store: Store, paper_id: str) -> PaperHistory:
    """Return the history of `paper_id`, which must exist."""
    versions = load_record_versions(store, paper_id)
    latest_row_ids = {version.origin: version.row_id for version in versions if not version.is_deleted}
    sources = []
    for version in sorted(versions, key=lambda version: version.row_id):
        state = "current" if version.row_id in latest_row_ids.values() else "superseded"
        rows = store.execute(
            "SELECT import, coalesce(path, source), started, deleted FROM sighting"
            " JOIN import ON import.id = import LEFT JOIN file ON file.id = file"
            " WHERE record = ? GROUP BY 1, 2, 4 ORDER BY min(sighting.id)",
            version.row_id,
        )
        occurrences = [
            RecordOccurrence(import_id, source, time, bool(is_deletion))
            for import_id, source, time, is_deletion in rows
        ]
        sources.append(SourceRecord(version.record, "deleted" if version.is_deleted else state, occurrences))
    return PaperHistory(
        paper_id,
        load_merged_record(store, paper_id),
        is_paper_removed(store, paper_id),
        get_added_time(store, paper_id),
        list(load_edited_fields(store, paper_id)),
        sources,
        list_overrides(store, paper_id),
    )
