"""The table of a librarian's corrections, which are kept apart from the source records.

An edit belongs to a paper id and follows it through merges. The other kinds name records by digest.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct

from facetry.models.record import Record
from indexer.deduplication.links import Partition
from indexer.store.database import IN_JSON_ARRAY, encode_json_array, format_current_time
from indexer.store.store import Store

OverrideKind = Literal["edit", "split", "merge", "distinct", "remove", "erase"]


class Override(Struct, frozen=True):
    """One correction in a paper's history."""

    id: int
    kind: OverrideKind
    paper_id: str = msgspec.field(name="paper")  # at the time
    fields: dict[str, Any]  # of an edit: the new values, as JSON
    created_at: str = msgspec.field(name="made")
    undone_at: str | None = msgspec.field(name="undone")


def insert_override(
    store: Store,
    kind: OverrideKind,
    paper_id: str,
    parts: Sequence[Iterable[bytes]],
    fields: Mapping[str, Any] | None = None,
) -> int:
    """Save an override of `paper_id` and return its id. `parts` holds the digests of each resulting paper."""
    row = (kind, paper_id, msgspec.json.encode(fields or {}).decode(), format_current_time())
    query = (
        "INSERT INTO override SELECT NULL, ?1, ?2, ?2, ?3, ?4, NULL, coalesce(max(id), 0) FROM import"
        " RETURNING id"
    )
    override_id: int = store.fetch_value(query, *row)
    store.connection.executemany(
        "INSERT INTO override_record VALUES (?, ?, ?)",
        [(digest, override_id, index) for index, part in enumerate(parts) for digest in part],
    )
    return override_id


def mark_overrides_undone(store: Store, override_ids: Iterable[int]) -> None:
    """Deactivate `override_ids`. They stay in the history."""
    query = f"UPDATE override SET undone = ? WHERE id {IN_JSON_ARRAY}"
    store.execute(query, format_current_time(), encode_json_array(override_ids))


def list_overrides(store: Store, paper_id: str) -> list[Override]:
    """Return the overrides that concern `paper_id`, undone ones included, oldest first."""
    rows = store.execute(
        "SELECT id, kind, paper, fields, made, undone FROM override WHERE current_paper = ?1"
        " AND kind IN ('edit', 'remove') OR kind NOT IN ('edit', 'erase') AND id IN"
        " (SELECT override FROM record JOIN override_record USING (digest) WHERE paper = ?1) ORDER BY id",
        paper_id,
    )
    return [
        Override(override_id, kind, original_id, msgspec.json.decode(fields), created_at, undone_at)
        for override_id, kind, original_id, fields, created_at, undone_at in rows
    ]


def load_edited_fields(store: Store, paper_id: str) -> dict[str, Any]:
    """Return the Record fields that the edits of `paper_id` set. The latest edit of a field applies."""
    query = (
        "SELECT fields FROM override WHERE current_paper = ? AND kind = 'edit' AND undone IS NULL ORDER BY id"
    )
    values: dict[str, Any] = {}
    for fields in store.fetch_column(query, paper_id):
        values |= msgspec.json.decode(fields)
    if not values:
        return {}
    record = msgspec.convert(values, Record)
    return {field: getattr(record, field) for field in values}


def find_papers_by_edited_field(store: Store, field: str, value: str) -> list[str]:
    """Return the ids of the papers in which an edit has set `field` to `value`."""
    return store.fetch_column(
        "SELECT DISTINCT current_paper FROM override WHERE kind = 'edit' AND undone IS NULL"
        " AND current_paper IS NOT NULL AND fields ->> ? = ? AND ?2 != ''",
        field,
        value,
    )


def load_partitions(store: Store) -> list[Partition]:
    """Return the active splits, merges and distinctions as row ids of existing records, newest first."""
    rows = store.execute(
        "SELECT override.id, part, record.id FROM override"
        " JOIN override_record ON override = override.id JOIN record USING (digest)"
        " WHERE kind IN ('split', 'merge', 'distinct') AND undone IS NULL"
        " ORDER BY override.id DESC, part, digest"
    )
    parts_by_override: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for override_id, part, row_id in rows:
        parts_by_override[override_id][part].append(row_id)
    return [list(parts.values()) for parts in parts_by_override.values()]


def load_removal_partitions(store: Store, row_ids: Collection[int]) -> list[Partition]:
    """Return pairs of `row_ids` that stay apart because the librarian removed one and left the other.

    Without them, a later record that matches both a paper and its removed duplicate would remove the paper.
    """
    rows = store.execute(
        "SELECT override.id, last_import, record.id FROM override"
        " JOIN override_record ON override = override.id JOIN record USING (digest)"
        " WHERE kind = 'remove' AND undone IS NULL ORDER BY override.id, digest"
    )
    removals: dict[tuple[int, int], list[int]] = defaultdict(list)
    for override_id, last_import, row_id in rows:
        if row_id in row_ids:
            removals[override_id, last_import].append(row_id)
    # The records that links connect to a removed one, and that were imported before its removal.
    query = (
        "WITH RECURSIVE connected(id) AS (SELECT value FROM json_each(?) UNION"
        " SELECT iif(first = id, second, first) FROM connected JOIN link ON (first = id OR second = id)"
        " WHERE kind != 'doubtful')"
        " SELECT id FROM connected WHERE (SELECT min(import) FROM sighting WHERE record = connected.id) <= ?"
    )
    return [
        [[removed_id], [other_id]]
        for (_, last_import), removed_ids in removals.items()
        for other_id in store.fetch_column(query, encode_json_array(removed_ids), last_import)
        if other_id not in removed_ids
        for removed_id in removed_ids
    ]


def load_reserved_ids(store: Store) -> dict[str, set[bytes]]:
    """Return each paper id that has an active edit or removal, with the digests of its records then."""
    rows = store.execute(
        "SELECT paper, digest FROM override JOIN override_record ON override = override.id"
        " WHERE kind IN ('edit', 'remove') AND undone IS NULL"
    )
    digests_by_paper_id: dict[str, set[bytes]] = defaultdict(set)
    for paper_id, digest in rows:
        digests_by_paper_id[paper_id].add(digest)
    return dict(digests_by_paper_id)


def refresh_override_targets(store: Store) -> set[str]:
    """Point each override at the paper that now has or had its id, and update which papers are removed.

    Return the ids of the papers that were removed or restored by that.
    """
    store.execute(
        "UPDATE override SET current_paper = (SELECT record.paper FROM paper_id"
        " JOIN record ON record.id = paper_id.record WHERE paper_id.id = override.paper)"
    )
    removed_ids = set(
        store.fetch_column(
            "WITH removal AS (SELECT * FROM override WHERE kind = 'remove' AND undone IS NULL)"
            " SELECT current_paper FROM removal WHERE current_paper IS NOT NULL UNION SELECT record.paper"
            " FROM override_record JOIN record USING (digest) WHERE override IN (SELECT id FROM removal)"
        )
    )
    changed_ids = removed_ids ^ set(store.fetch_column("SELECT id FROM paper WHERE removed"))
    query = f"UPDATE paper SET removed = NOT removed WHERE id {IN_JSON_ARRAY}"
    store.execute(query, encode_json_array(changed_ids))
    return changed_ids
