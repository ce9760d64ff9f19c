"""The history of a collection's imports, and reverting one. Callers hold the transaction."""

from typing import NamedTuple

import msgspec
from msgspec import Struct

from facetry.errors import NotFoundError
from facetry.models.record import Notice, Rejection
from indexer.store.database import IN_JSON_ARRAY, encode_json_array
from indexer.store.linkage.assignment import mark_papers_changed, remove_records
from indexer.store.store import Store

SAMPLE_SOURCE = "the invented sample"  # the source of an import of the bundled sample


class ImportReport(Struct):
    """The outcome of an import, stored by field name. The first six fields count each record once."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    merged: int = 0
    kept_removed: int = 0  # records of papers that the librarian has removed
    rejected: list[Rejection] = []
    deleted: int = 0  # papers that their sources have deleted
    renamed: list[tuple[str, str]] = []  # (the record's id, the paper id that it got instead)
    by_title: list[tuple[str, str]] = []  # merged with no identifier in common: (title, paper id)
    by_identifier: list[tuple[str, str]] = []  # merged by a shared identifier: (title, paper id)
    notices: list[Notice] = []
    doubtful: int = 0  # pairs of possible duplicates that it added to the review list
    closed_texts: int = 0  # records with a full text that states no Creative Commons licence

    @property
    def record_count(self) -> int:
        """The number of records that were read."""
        return self.added + self.updated + self.unchanged + self.merged + self.kept_removed

    def format_summary(self) -> str:
        """Return the counts as one line. The two rare ones are left out when they are zero."""
        counts = {"added": self.added, "updated": self.updated, "unchanged": self.unchanged}
        counts |= {"merged": self.merged, "rejected": len(self.rejected)}
        rare_counts = {"deleted by their source": self.deleted, "kept out as removed": self.kept_removed}
        counts |= {label: count for label, count in rare_counts.items() if count}
        return ", ".join(f"{count:,} {label}" for label, count in counts.items())


class ImportLogEntry(Struct, frozen=True):
    """An import in the collection's history."""

    id: int
    source: str
    started: str  # ISO 8601
    report: ImportReport


class ImportedPaper(NamedTuple):
    """The paper that one record of an import is in."""

    paper_id: str
    outcome: str  # added, updated, merged or unchanged; empty in an import of format 1


def list_imports(
    store: Store, limit: int = 20, import_id: int | None = None, offset: int = 0
) -> list[ImportLogEntry]:
    """Return `limit` imports from `offset`, newest first; or only the one with `import_id`, if it exists."""
    query = "SELECT * FROM import WHERE id = coalesce(?, id) ORDER BY id DESC LIMIT ? OFFSET ?"
    return [
        ImportLogEntry(row_id, source, started, msgspec.json.decode(report, type=ImportReport))
        for row_id, source, started, report in store.execute(query, import_id, limit, offset)
    ]


def save_import_report(store: Store, import_id: int, report: ImportReport) -> None:
    """Replace the stored report of the import `import_id` with `report`."""
    encoded_report = msgspec.json.encode(report).decode()
    store.execute("UPDATE import SET report = ? WHERE id = ?", encoded_report, import_id)


def list_sample_import_ids(store: Store) -> list[int]:
    """Return the ids of the imports of the bundled sample, the oldest first."""
    return store.fetch_column("SELECT id FROM import WHERE source = ? ORDER BY id", SAMPLE_SOURCE)


def is_sample_published(store: Store) -> bool:
    """Return True if `store` has the bundled sample, or the removal of its papers is not yet published."""
    removed_ids = store.fetch_column("SELECT paper FROM pending WHERE paper GLOB 'sample-[0-9][0-9][0-9]'")
    return bool(list_sample_import_ids(store) or (removed_ids and not store.list_live_paper_ids(removed_ids)))


def has_non_sample_records(store: Store) -> bool:
    """Return True if `store` has a record from another source than the bundled sample."""
    query = "SELECT 1 FROM sighting JOIN import ON import.id = sighting.import WHERE source != ?"
    return bool(store.fetch_value(query, SAMPLE_SOURCE))


def list_imported_papers(store: Store, import_id: int) -> list[ImportedPaper]:
    """Return the paper of each record of the import `import_id`, in the order of its files."""
    rows = store.execute(
        "SELECT paper, coalesce(outcome, '') FROM sighting JOIN record ON record.id = sighting.record"
        " WHERE import = ? AND NOT deleted ORDER BY sighting.id",
        import_id,
    )
    return [ImportedPaper(*row) for row in rows]


def revert_import(store: Store, import_id: int) -> int:
    """Delete the import `import_id` and the records that no other import gave.

    The remaining records are grouped again, which reverts the merges that it caused. Return the number of
    papers that it concerned.
    """
    if not store.execute("DELETE FROM import WHERE id = ?", import_id).rowcount:
        raise NotFoundError(f"There is no import {import_id}. `facetry status` lists them.")
    paper_ids = store.fetch_column(
        "SELECT DISTINCT paper FROM sighting JOIN record ON record.id = sighting.record WHERE import = ?",
        import_id,
    )
    store.execute("DELETE FROM sighting WHERE import = ?", import_id)
    orphan_ids = store.fetch_column(
        f"SELECT id FROM record WHERE paper {IN_JSON_ARRAY}"
        " AND NOT EXISTS (SELECT 1 FROM sighting WHERE sighting.record = record.id)",
        encode_json_array(paper_ids),
    )
    remove_records(store, orphan_ids)
    mark_papers_changed(store, paper_ids)
    return len(paper_ids)
