"""Recognises a corrected version of a record that has no id of its own."""

from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

from facetry.models.record import Record
from indexer.deduplication.matching import IDENTIFIER_FIELDS
from indexer.sources.metadata.retractions import strip_retraction_marker
from indexer.store.papers import load_record
from indexer.store.store import Store

MAX_OCCURRENCES_COMPARED = 50
# Each database formats these fields differently, so equal values indicate the same database.
STYLE_FIELDS = ("journal", "url", "language", "keywords", "subjects")
CONTENT_FIELDS = (*IDENTIFIER_FIELDS, "abstract", "date", "volume", "issue", "pages")


class EarlierOccurrence(NamedTuple):
    """A record that an earlier import gave, and the file that it was in."""

    row_id: int
    file_path: str | None  # None in a harvest, and in an import of format 1
    source: str  # of the import


def list_earlier_occurrences(store: Store, paper_id: str, import_id: int) -> list[EarlierOccurrence]:
    """Return the latest occurrences of the records of `paper_id` that the import `import_id` could correct.

    A record that this import also contains is not superseded by it.
    """
    rows = store.execute(
        "SELECT record.id, path, source FROM record CROSS JOIN sighting ON sighting.record = record.id"
        " JOIN import ON import.id = sighting.import LEFT JOIN file ON file.id = sighting.file"
        " WHERE paper = ?1 AND NOT EXISTS"
        " (SELECT 1 FROM sighting AS later WHERE later.record = record.id AND +later.import = ?2)"
        " ORDER BY sighting.id DESC LIMIT ?3",
        paper_id,
        import_id,
        MAX_OCCURRENCES_COMPARED,
    )
    return [EarlierOccurrence(*row) for row in rows]


def find_corrected_record(
    store: Store, record: Record, file_path: str, candidates: Iterable[EarlierOccurrence]
) -> int | None:
    """Return the row id of the one of `candidates` that `record`, from `file_path`, corrects, or None."""
    for candidate in candidates:
        earlier_record = load_record(store, candidate.row_id)
        style_differences = _count_differences(earlier_record, record, STYLE_FIELDS)
        is_same_path = file_path == (candidate.file_path or candidate.source)
        is_edited_copy = not style_differences and _is_edited_copy(earlier_record, record)
        if earlier_record.retracted and not record.retracted:
            # It may be an older export, or from a database that does not mark retractions.
            is_correction = is_edited_copy or (is_same_path and not style_differences)
        else:
            has_same_style = style_differences <= 1 and any(
                getattr(record, field) and getattr(record, field) == getattr(earlier_record, field)
                for field in STYLE_FIELDS
            )
            is_correction = (
                is_edited_copy
                or is_same_path
                or (has_same_style and _has_same_file_name(file_path, candidate))
            )
        if is_correction:
            return candidate.row_id
    return None


def _has_same_file_name(path: str, occurrence: EarlierOccurrence) -> bool:
    """Return True if `path` has the name of the file of `occurrence`.

    An import of format 1 has no file path, only the files and directories that it was given.
    """
    if occurrence.file_path:
        return PurePath(path).name == PurePath(occurrence.file_path).name
    return any(
        PurePath(path).name == PurePath(source).name or PurePath(path).is_relative_to(source)
        for source in occurrence.source.split(", ")
    )


def _is_edited_copy(old: Record, new: Record) -> bool:
    """Return True if `new` has the content of `old` with another title or other authors.

    A copy that merely lacks a retraction is an older export, and no correction.
    """
    is_edited = strip_retraction_marker(old.title) != new.title or old.authors != new.authors
    is_comparable = bool(old.abstract or old.journal) and not (old.full_text or new.full_text)
    return is_edited and is_comparable and not _count_differences(old, new, CONTENT_FIELDS)


def _count_differences(first: Record, second: Record, fields: Iterable[str]) -> int:
    """Return the number of `fields` in which the two records differ."""
    return sum(getattr(first, field) != getattr(second, field) for field in fields)
