"""Deletes papers from the store permanently, and carries removals over to a restored backup."""

from collections.abc import Collection
from itertools import product

import msgspec

from facetry.models.record import Record
from indexer.store.database import IN_JSON_ARRAY, encode_json_array
from indexer.store.imports import list_imports, save_import_report
from indexer.store.linkage.assignment import list_row_ids, remove_records
from indexer.store.overrides.corrections import list_digests, set_paper_removed
from indexer.store.overrides.table import insert_override, list_overrides
from indexer.store.papers import load_record_versions
from indexer.store.parse_cache import compute_text_digest
from indexer.store.store import Store

# The record digests of the active overrides of one kind, which is the query's parameter.
_OVERRIDE_DIGESTS_QUERY = (
    "SELECT digest FROM override JOIN override_record ON override = override.id"
    " WHERE undone IS NULL AND kind = ?"
)


def erase_papers(store: Store, paper_ids: Collection[str]) -> None:
    """Delete the records, edits and parses of `paper_ids`, and their titles in import reports.

    Only the digests of the records remain, so that restoring a backup does not bring them back. The caller
    holds the transaction, and calls `purge_deleted_content` after it.
    """
    aliases = set(paper_ids)
    for paper_id in paper_ids:
        overrides = list_overrides(store, paper_id)
        records = [version.record for version in load_record_versions(store, paper_id)]
        records += [msgspec.convert(override.fields, Record) for override in overrides]
        titles, abstracts = {record.title for record in records}, {record.abstract for record in records}
        for title, abstract in product({"", *titles}, {"", *abstracts}):
            digest = compute_text_digest(Record(title=title, abstract=abstract))
            store.execute("DELETE FROM parse WHERE digest = ?", digest)
        override_ids = encode_json_array(item.id for item in overrides if item.kind in ("edit", "remove"))
        store.execute(f"DELETE FROM override WHERE id {IN_JSON_ARRAY}", override_ids)
        store.execute(f"DELETE FROM override_record WHERE override {IN_JSON_ARRAY}", override_ids)
        insert_override(store, "erase", "", [list_digests(store, paper_id)])
        query = "SELECT paper_id.id FROM record JOIN paper_id ON record = record.id WHERE paper = ?"
        aliases.update(store.fetch_column(query, paper_id))
    remove_records(store, list_row_ids(store, paper_ids))
    for entry in list_imports(store, limit=-1):
        for merges in (entry.report.by_title, entry.report.by_identifier, entry.report.renamed):
            merges[:] = [(text, paper_id) for text, paper_id in merges if paper_id not in aliases]
        entry.report.notices = [
            notice
            for notice in entry.report.notices
            if not any(repr(alias) in notice.message for alias in aliases)
        ]
        save_import_report(store, entry.id, entry.report)


def purge_deleted_content(store: Store) -> None:
    """Rewrite the store's file and empty its journal, so that no deleted row remains in a free page."""
    store.execute("VACUUM")
    store.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def copy_removals(source: Store, target: Store) -> int:
    """Remove or erase in `target` the papers that are removed or erased in `source`.

    Papers are matched by the digests of their records. Return the number of live papers removed.
    """
    removed_digests = set(
        source.fetch_column(
            f"{_OVERRIDE_DIGESTS_QUERY}"
            " UNION SELECT digest FROM record JOIN paper ON paper.id = paper WHERE removed",
            "remove",
        )
    )
    erased_digests = set(
        source.fetch_column(f"{_OVERRIDE_DIGESTS_QUERY} EXCEPT SELECT digest FROM record", "erase")
    )

    def get_paper_id(digest: bytes) -> str | None:
        return target.fetch_value("SELECT paper FROM record WHERE digest = ?", digest)

    paper_count = target.count_papers()
    with target.transaction():
        for paper_id in set(filter(None, map(get_paper_id, removed_digests))):
            set_paper_removed(target, paper_id, True)
        erased_ids = set(filter(None, map(get_paper_id, erased_digests)))
        erase_papers(target, erased_ids)
        # Records that this backup lacks may be in a later import, or in the next backup that is restored.
        for digest in removed_digests.difference(target.fetch_column(_OVERRIDE_DIGESTS_QUERY, "remove")):
            insert_override(target, "remove", "", [[digest]])
        if missing_digests := erased_digests.difference(
            target.fetch_column(_OVERRIDE_DIGESTS_QUERY, "erase")
        ):
            insert_override(target, "erase", "", [missing_digests])
    if erased_ids:
        purge_deleted_content(target)
    return paper_count - target.count_papers()
