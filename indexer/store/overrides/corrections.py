"""Edits, splits, merges and removes papers, and undoes that. Callers hold the transaction."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import structs

from facetry.errors import InputError, NotFoundError
from indexer.store.linkage.assignment import assign_papers, list_row_ids, mark_papers_changed
from indexer.store.lookup import is_paper_removed
from indexer.store.overrides.table import Override, insert_override, list_overrides, mark_overrides_undone
from indexer.store.papers import load_merged_record, load_record_versions
from indexer.store.store import Store


def edit_paper(store: Store, paper_id: str, fields: Mapping[str, Any]) -> None:
    """Override the Record `fields` of `paper_id`. They then no longer follow its sources."""
    record = load_merged_record(store, paper_id)
    if record is None:
        raise InputError(f"{paper_id!r} was deleted by its source, so it cannot be edited.")
    edited = structs.replace(record, **fields)
    if not (edited.title or edited.abstract or edited.full_text):
        raise InputError(f"{paper_id!r} would have neither a title nor an abstract. Nothing was changed.")
    insert_override(store, "edit", paper_id, [list_digests(store, paper_id)], fields)
    mark_papers_changed(store, [paper_id])


def split_paper(store: Store, paper_id: str) -> list[str]:
    """Make one paper of each source record of `paper_id`, and return their ids, `paper_id` first.

    The versions of one source's record stay together, unless the paper has no other source.
    """
    versions = sorted(load_record_versions(store, paper_id), key=lambda version: version.row_id)
    if len(versions) < 2:
        raise InputError(f"{paper_id!r} has only one source record, so there is nothing to split.")
    has_one_origin = len({version.origin for version in versions}) == 1
    parts: dict[object, list[bytes]] = {}
    for version in versions:
        parts.setdefault(version.row_id if has_one_origin else version.origin, []).append(version.digest)
    insert_override(store, "split", paper_id, list(parts.values()))
    assign_papers(store, [version.row_id for version in versions])
    return list(dict.fromkeys(_get_paper_id(store, version.row_id) for version in versions))


def merge_papers(store: Store, paper_ids: Sequence[str]) -> str:
    """Make one paper of `paper_ids` and return its id, the earliest of them. The others become aliases."""
    row_ids = _list_row_ids_of_distinct_papers(store, paper_ids)
    for paper_id in paper_ids:
        if is_paper_removed(store, paper_id):
            raise InputError(
                f"{paper_id!r} is removed, so a merge would remove the others. Bring it back first."
            )
    digests = [digest for paper_id in set(paper_ids) for digest in list_digests(store, paper_id)]
    insert_override(store, "merge", _get_paper_id(store, row_ids[0]), [digests])
    assign_papers(store, row_ids)
    return _get_paper_id(store, row_ids[0])


def mark_papers_distinct(store: Store, paper_ids: Sequence[str]) -> None:
    """Keep `paper_ids` apart through later imports, and take them off the review list."""
    row_ids = _list_row_ids_of_distinct_papers(store, paper_ids)
    parts = [list_digests(store, paper_id) for paper_id in dict.fromkeys(paper_ids)]
    insert_override(store, "distinct", paper_ids[0], parts)
    assign_papers(store, row_ids)  # a third record may have fitted both


def set_paper_removed(store: Store, paper_id: str, is_removed: bool) -> None:
    """Remove or restore `paper_id`. Its records stay, so that later imports match it and leave it out."""
    removals = [
        override.id for override in _list_active_overrides(store, paper_id) if override.kind == "remove"
    ]
    if not is_removed:
        mark_overrides_undone(store, removals)
    elif not removals:
        insert_override(store, "remove", paper_id, [list_digests(store, paper_id)])
    assign_papers(store, list_row_ids(store, [paper_id]))
    mark_papers_changed(store, [paper_id])


def undo_overrides(store: Store, paper_id: str, override_id: int | None = None) -> list[Override]:
    """Undo the override `override_id` of `paper_id`, or else all except a removal. Return those undone."""
    overrides = [
        override
        for override in _list_active_overrides(store, paper_id)
        if (override.id == override_id if override_id else override.kind != "remove")
    ]
    if not overrides:
        name = f"override {override_id}" if override_id else "edit, split or merge"
        raise NotFoundError(f"{paper_id!r} has no {name} to undo.")
    row_ids = list_row_ids(store, [paper_id])
    for override in overrides:
        query = "SELECT id FROM record JOIN override_record USING (digest) WHERE override = ?"
        row_ids += store.fetch_column(query, override.id)
    mark_overrides_undone(store, [override.id for override in overrides])
    assign_papers(store, row_ids)
    mark_papers_changed(store, [paper_id])
    return overrides


def list_digests(store: Store, paper_id: str) -> list[bytes]:
    """Return the digests of the records of `paper_id`."""
    return store.fetch_column("SELECT digest FROM record WHERE paper = ?", paper_id)


def _list_active_overrides(store: Store, paper_id: str) -> list[Override]:
    """Return the overrides of `paper_id` that are not undone."""
    return [override for override in list_overrides(store, paper_id) if not override.undone_at]


def _list_row_ids_of_distinct_papers(store: Store, paper_ids: Sequence[str]) -> list[int]:
    """Return the row ids of the records of `paper_ids`. Raise InputError if they name only one paper."""
    if len(set(paper_ids)) < 2:
        raise InputError(f"Give the ids of two or more papers. All of these name {paper_ids[0]!r}.")
    return list_row_ids(store, paper_ids)


def _get_paper_id(store: Store, row_id: int) -> str:
    return str(store.fetch_value("SELECT paper FROM record WHERE id = ?", row_id))
