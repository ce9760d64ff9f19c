"""Reads papers from the store. A paper is the merge of its records, and any of their ids finds it."""

from functools import reduce
from typing import NamedTuple

from msgspec import structs

from facetry.errors import InputError, NotFoundError
from facetry.models.record import Record
from indexer.deduplication.matching import build_title_key
from indexer.deduplication.merge import apply_revision, merge_records
from indexer.sources.metadata.identifiers import parse_identifier
from indexer.store.database import IN_JSON_ARRAY, encode_json_array, unpack_value
from indexer.store.overrides.table import find_papers_by_edited_field, load_edited_fields
from indexer.store.store import Store


class RecordVersion(NamedTuple):
    """A row of the table `record`. Rows of one paper with the same `origin` are revisions of each other."""

    row_id: int
    digest: bytes
    origin: str
    is_deleted: bool  # by its source
    record: Record


def load_record_versions(store: Store, paper_id: str) -> list[RecordVersion]:
    """Return the records of `paper_id`, in the order of their latest occurrence in an import."""
    rows = store.execute(
        "SELECT record.id, digest, origin, deleted, data FROM record JOIN sighting"
        " ON sighting.id = (SELECT max(id) FROM sighting WHERE sighting.record = record.id)"
        " WHERE paper = ? ORDER BY sighting.id",
        paper_id,
    )
    return [
        RecordVersion(row_id, digest, origin, is_deleted, unpack_value(blob, Record))
        for row_id, digest, origin, is_deleted, blob in rows
    ]


def load_record(store: Store, row_id: int) -> Record:
    """Return the source record in the row `row_id`."""
    return unpack_value(store.fetch_value("SELECT data FROM record WHERE id = ?", row_id), Record)


def load_merged_record(store: Store, paper_id: str) -> Record | None:
    """Return `paper_id` as it is published: the merge of its records, with the librarian's edits applied.

    Return None if every source has deleted it.
    """
    versions_by_origin: dict[str, list[RecordVersion]] = {}
    for version in load_record_versions(store, paper_id):
        if not version.is_deleted:
            versions_by_origin.setdefault(version.origin, []).append(version)
    if not versions_by_origin:
        return None
    histories = sorted(versions_by_origin.values(), key=lambda history: history[-1].row_id)
    records = [_apply_revisions(history) for history in histories]
    return structs.replace(merge_records(records), id=paper_id, **load_edited_fields(store, paper_id))


def _apply_revisions(history: list[RecordVersion]) -> Record:
    """Return one source's record from its versions, which are in the order of their latest occurrence.

    An older version that is imported again does not take away the newest version's retraction.
    """
    record = reduce(apply_revision, [version.record for version in history])
    newest = max(history, key=lambda version: version.row_id)
    return structs.replace(record, retracted=True) if newest.record.retracted else record


def get_added_time(store: Store, paper_id: str) -> str:
    """Return the ISO 8601 start time of the import that added `paper_id`."""
    return store.fetch_value("SELECT added FROM paper WHERE id = ?", paper_id)


def get_updated_time(store: Store, paper_id: str) -> str:
    """Return the ISO 8601 time of the latest import or override that changed `paper_id`."""
    return store.fetch_value(
        "SELECT max(time) FROM (SELECT added AS time FROM paper WHERE id = ?1"
        " UNION ALL SELECT started FROM record JOIN sighting ON sighting.record = record.id"
        " JOIN import ON import.id = sighting.import WHERE paper = ?1 AND outcome IS NOT 'unchanged'"
        " UNION ALL SELECT coalesce(undone, made) FROM override WHERE current_paper = ?1)",
        paper_id,
    )


def find_papers_by_keys(store: Store, match_keys: list[str]) -> list[str]:
    """Return the ids of the papers that have a record with any of `match_keys`, oldest first."""
    return store.fetch_column(
        "SELECT paper FROM identifier JOIN record ON record.id = identifier.record"
        f" WHERE key {IN_JSON_ARRAY} GROUP BY paper ORDER BY min(record.id)",
        encode_json_array(match_keys),
    )


def find_papers_by_former_id(store: Store, paper_id: str) -> list[str]:
    """Return the id of the paper that has or had `paper_id`, in a list that is empty if there is none."""
    query = "SELECT paper FROM paper_id JOIN record ON record.id = record WHERE paper_id.id = ?"
    return store.fetch_column(query, paper_id)


def find_papers_by_title(store: Store, title: str) -> list[str]:
    """Return the ids of the papers with `title`, ignoring case, accents and punctuation."""
    return find_papers_by_keys(store, [build_title_key(title)])


def is_standard_identifier(text: str) -> bool:
    """Return True if `text` is a DOI, a PMID, a PMCID or an arXiv id, or the URL of one."""
    return parse_identifier(text) is not None


def resolve_identifier(store: Store, text: str) -> list[str]:
    """Return the paper ids for `text`: a current or former paper id, a source's id, DOI, PMID or arXiv id.

    There are several only if papers share the identifier, as the chapters of a book may.
    """
    text = text.strip()
    if store.fetch_value("SELECT 1 FROM paper WHERE id = ?", text):
        return [text]
    field, value = parse_identifier(text) or ("pmid", text)
    return (
        find_papers_by_former_id(store, text)
        or find_papers_by_edited_field(store, field, value)
        or find_papers_by_keys(store, [f"{field}:{value}"])
        or find_papers_by_keys(store, [f"id:{text}"])
        or find_papers_by_keys(store, [f"oai:{text}"])
    )


def resolve_single_paper(store: Store, identifier: str) -> str:
    """Return the id of the paper with `identifier`. Raise an error if there is none, or more than one."""
    paper_ids = resolve_identifier(store, identifier)
    if not paper_ids:
        raise NotFoundError(f"No paper in {store.name!r} has the id {identifier!r}. Nothing was changed.")
    if len(paper_ids) > 1:
        raise InputError(
            f"{identifier!r} names several papers: {', '.join(paper_ids)}. Give one of these ids."
        )
    return paper_ids[0]
