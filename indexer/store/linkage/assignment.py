"""Assigns records to papers, and gives each paper a stable id. Callers hold the transaction.

The papers are a function of the records, their links and the overrides. So the order of imports does not
matter, and deleting a record or undoing an override gives the papers that there were without it.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from indexer.deduplication.clustering import cluster_records
from indexer.deduplication.comparison import UNIQUE_IDENTIFIER_FIELDS
from indexer.deduplication.links import Partition, RecordLink
from indexer.deduplication.matching import choose_paper_id
from indexer.store.database import IN_JSON_ARRAY, encode_json_array, format_current_time
from indexer.store.linkage.links import (
    FeatureLoader,
    create_feature_loader,
    delete_records,
    replace_migrated_links,
)
from indexer.store.overrides.table import (
    load_partitions,
    load_removal_partitions,
    load_reserved_ids,
    refresh_override_targets,
)
from indexer.store.papers import load_record
from indexer.store.store import Store

MAX_NUMBERED_SUFFIX = 9  # of an id that several papers prefer; later ones get a part of their digest


class _RecordRow(NamedTuple):
    """A row of the table `record`, without its data."""

    row_id: int
    paper_id: str  # empty for a new record
    digest: bytes


def assign_papers(store: Store, row_ids: Collection[int], get_features: FeatureLoader | None = None) -> None:
    """Recompute the papers of the records `row_ids`, and of all records that are connected to them."""
    decisions = load_partitions(store)
    rows = _load_connected_rows(store, set(row_ids), decisions)
    links: list[RecordLink] = []
    decisions = [partition for partition in decisions if partition[0][0] in rows]
    decisions += load_removal_partitions(store, rows.keys())
    query = f"SELECT * FROM link WHERE kind != 'doubtful' AND first {IN_JSON_ARRAY}"
    for first, second, kind, score in store.execute(query, encode_json_array(rows)):
        if kind == "migrated":
            decisions.append([[first, second]])
        else:
            links.append(RecordLink(first, second, kind, score))
    clusters = cluster_records(rows.keys(), links, decisions, get_features or create_feature_loader(store))
    _save_clusters(store, sorted(sorted(rows[row_id] for row_id in cluster) for cluster in clusters))


def remove_records(store: Store, row_ids: Collection[int]) -> None:
    """Delete the records `row_ids`, and recompute the papers of the records that were connected to them.

    A paper that keeps a record keeps its id, unless a librarian's merge had brought that record in.
    """
    deleted_ids = set(row_ids)
    replace_migrated_links(store, deleted_ids)
    rows = _load_connected_rows(store, deleted_ids, load_partitions(store))
    paper_ids = {rows[row_id].paper_id for row_id in deleted_ids}
    remaining_rows = sorted(row for row in rows.values() if row.row_id not in deleted_ids)
    oldest_rows = {row.paper_id: row for row in reversed(remaining_rows) if row.paper_id in paper_ids}
    for paper_id, row in oldest_rows.items():
        holder_id = store.fetch_value("SELECT record FROM paper_id WHERE id = ?", paper_id)
        if holder_id in deleted_ids and not _is_merged_with_own_id(store, row):
            store.execute("UPDATE paper_id SET record = ? WHERE id = ?", row.row_id, paper_id)
    delete_records(store, deleted_ids)
    store.execute(
        f"DELETE FROM paper WHERE id {IN_JSON_ARRAY}", encode_json_array(paper_ids - oldest_rows.keys())
    )
    assign_papers(store, [row.row_id for row in remaining_rows])
    mark_papers_changed(store, paper_ids)


def mark_papers_changed(store: Store, paper_ids: Iterable[str]) -> None:
    """Apply the overrides, recompute whether each of `paper_ids` is live, and queue it for publication."""
    changed_ids = {*paper_ids, *refresh_override_targets(store)}
    store.execute(
        "UPDATE paper SET live = NOT removed AND EXISTS (SELECT 1 FROM record WHERE record.paper = paper.id"
        " AND NOT (SELECT deleted FROM sighting WHERE sighting.record = record.id ORDER BY id DESC LIMIT 1))"
        f" WHERE id {IN_JSON_ARRAY}",
        encode_json_array(changed_ids),
    )
    store.mark_pending(changed_ids)


def list_row_ids(store: Store, paper_ids: Iterable[str]) -> list[int]:
    """Return the row ids of the records of `paper_ids`, oldest first."""
    query = f"SELECT id FROM record WHERE paper {IN_JSON_ARRAY} ORDER BY id"
    return store.fetch_column(query, encode_json_array(paper_ids))


def _is_merged_with_own_id(store: Store, row: _RecordRow) -> bool:
    """Return True if `row` holds a paper id, and is part of a librarian's merge."""
    query = (
        "SELECT 1 FROM paper_id, override_record JOIN override ON override.id = override"
        " WHERE record = ? AND digest = ? AND kind = 'merge' AND undone IS NULL"
    )
    return bool(store.fetch_value(query, row.row_id, row.digest))


def _load_connected_rows(
    store: Store, row_ids: set[int], decisions: list[Partition]
) -> dict[int, _RecordRow]:
    """Return the rows that links, `decisions` and current papers connect to `row_ids`, by row id."""
    groups = [{row_id for part in partition for row_id in part} for partition in decisions]
    rows: dict[int, _RecordRow] = {}
    while row_ids:
        id_array = encode_json_array(row_ids)
        query = f"SELECT id, paper, digest FROM record WHERE id {IN_JSON_ARRAY}"
        new_rows = [_RecordRow(*row) for row in store.execute(query, id_array)]
        rows |= {row.row_id: row for row in new_rows}
        neighbours = set(list_row_ids(store, {row.paper_id for row in new_rows} - {""}))
        for column, other_column in (("first", "second"), ("second", "first")):
            query = f"SELECT {other_column} FROM link WHERE kind != 'doubtful' AND {column} {IN_JSON_ARRAY}"
            neighbours.update(store.fetch_column(query, id_array))
        neighbours.update(*(group for group in groups if not group.isdisjoint(row_ids)))
        row_ids = neighbours - rows.keys()
    return rows


def _save_clusters(store: Store, clusters: list[list[_RecordRow]]) -> None:
    """Make each of `clusters` a paper, in place of the papers that its records were in."""
    old_ids = {row.paper_id for cluster in clusters for row in cluster} - {""}
    query = f"SELECT id, added FROM paper WHERE id {IN_JSON_ARRAY}"
    added_times = dict(store.execute(query, encode_json_array(old_ids)))
    paper_ids = _choose_paper_ids(store, clusters)
    changed_ids, current_time = old_ids.difference(paper_ids), format_current_time()
    store.execute(f"DELETE FROM paper WHERE id {IN_JSON_ARRAY}", encode_json_array(changed_ids))
    for paper_id, cluster in zip(paper_ids, clusters, strict=True):
        added_time = added_times.get(cluster[0].paper_id, current_time)
        store.execute("INSERT OR IGNORE INTO paper (id, added) VALUES (?, ?)", paper_id, added_time)
        for row in cluster:
            if row.paper_id != paper_id:
                store.execute("UPDATE record SET paper = ? WHERE id = ?", paper_id, row.row_id)
                changed_ids |= {paper_id, row.paper_id} - {""}
    mark_papers_changed(store, changed_ids)


def _choose_paper_ids(store: Store, clusters: list[list[_RecordRow]]) -> list[str]:
    """Return a paper id for each of `clusters`: the earliest id that one of its records holds, or a new one.

    A later id never displaces an earlier one, so a cluster that forms again has the id that it had.
    """
    index_by_row_id = {row.row_id: index for index, cluster in enumerate(clusters) for row in cluster}
    query = f"SELECT record, id FROM paper_id WHERE record {IN_JSON_ARRAY} ORDER BY number DESC"
    rows = store.execute(query, encode_json_array(index_by_row_id))
    earliest_ids = {index_by_row_id[row_id]: paper_id for row_id, paper_id in rows}
    reserved_ids = load_reserved_ids(store)
    reserved_id_by_digest = {digest: key for key, digests in reserved_ids.items() for digest in digests}
    paper_ids = []
    for index, cluster in enumerate(clusters):
        if index not in earliest_ids:
            previous_ids = [reserved_id_by_digest.get(row.digest) for row in cluster]
            earliest_ids[index] = _allocate_paper_id(store, cluster[0], previous_ids, reserved_ids)
        paper_ids.append(earliest_ids[index])
    return paper_ids


def _allocate_paper_id(
    store: Store, row: _RecordRow, previous_ids: list[str | None], reserved_ids: Collection[str]
) -> str:
    """Give an unused paper id to `row`, the oldest record of a new paper, and return it.

    A paper that returns after its import was undone gets one of its `previous_ids`, and so its overrides. No
    other paper gets one of the `reserved_ids`, unless it is that paper's own arXiv id, PMID or PMC id.
    """

    def try_claim(paper_id: str) -> bool:
        query = "INSERT OR IGNORE INTO paper_id VALUES (NULL, ?, ?)"
        return bool(store.execute(query, paper_id, row.row_id).rowcount)

    if paper_id := next(filter(try_claim, filter(None, previous_ids)), None):
        return paper_id
    record = load_record(store, row.row_id)
    standard_ids = [getattr(record, field) for field in UNIQUE_IDENTIFIER_FIELDS]
    paper_id = preferred_id = choose_paper_id(record, row.digest)
    suffix = 1
    while (paper_id in reserved_ids and paper_id not in standard_ids) or not try_claim(paper_id):
        # Thousands of records can prefer one id, and counting up to each one's suffix would be quadratic.
        suffix += 1
        paper_id = f"{preferred_id}-{suffix if suffix <= MAX_NUMBERED_SUFFIX else row.digest.hex()[:suffix]}"
    return paper_id
