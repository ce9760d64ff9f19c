"""Indexes records by their keys, compares those that share one, and stores the links between them."""

from collections.abc import Callable, Collection, Iterator
from functools import lru_cache

from facetry.models.record import Record
from indexer.deduplication.blocking import build_blocking_keys, iter_candidate_pairs
from indexer.deduplication.comparison import compare_records
from indexer.deduplication.evidence import MatchFeatures, extract_features
from indexer.deduplication.matching import build_match_keys, is_reimported_export
from indexer.store.database import IN_JSON_ARRAY, encode_json_array
from indexer.store.papers import find_papers_by_former_id, load_record, load_record_versions
from indexer.store.store import Store

FEATURE_CACHE_SIZE = 20_000  # records
EXPORT_LINK_SCORE = 1e6  # above that of any comparison

FeatureLoader = Callable[[int], MatchFeatures]


def create_feature_loader(store: Store) -> FeatureLoader:
    """Return a cached function from a record's row id to its match features."""
    return lru_cache(FEATURE_CACHE_SIZE)(lambda row_id: extract_features(load_record(store, row_id)))


def index_record(store: Store, row_id: int, record: Record) -> None:
    """Save the identifiers and the blocking keys of `record`, which is in the row `row_id`."""
    insert_rows = store.connection.executemany
    insert_rows(
        "INSERT OR IGNORE INTO identifier VALUES (?, ?)", [(key, row_id) for key in build_match_keys(record)]
    )
    insert_rows("INSERT INTO block VALUES (?, ?)", [(key, row_id) for key in build_blocking_keys(record)])


def link_to_exported_paper(store: Store, row_id: int, record: Record) -> None:
    """Link `record` to the paper that it is an export of, if its id is that paper's id."""
    for paper_id in find_papers_by_former_id(store, record.id) if record.id else ():
        for version in load_record_versions(store, paper_id):
            if is_reimported_export(record, version.record):
                row = (version.row_id, row_id, EXPORT_LINK_SCORE)
                store.execute("INSERT INTO link VALUES (?, ?, 'identifier', ?)", *row)


def insert_links(store: Store, row_ids: Collection[int], get_features: FeatureLoader) -> None:
    """Compare each of `row_ids` with the records that share a blocking key, and save the matches."""
    rows = [
        (first, second, *result)
        for first, second in sorted(set(_iter_pairs_to_compare(store, set(row_ids), get_features)))
        if (result := compare_records(get_features(first), get_features(second)))
    ]
    store.connection.executemany("INSERT OR IGNORE INTO link VALUES (?, ?, ?, ?)", rows)


def replace_migrated_links(store: Store, row_ids: Collection[int]) -> None:
    """Replace by comparisons the merges that format 1 made in the papers of the records `row_ids`.

    Such a merge does not say which record caused it, so it cannot outlast the deletion of one.
    """
    member_ids = store.fetch_column(
        "SELECT id FROM record WHERE paper IN (SELECT paper FROM link JOIN record ON id IN (first, second)"
        f" WHERE kind = 'migrated' AND id {IN_JSON_ARRAY})",
        encode_json_array(row_ids),
    )
    query = f"DELETE FROM link WHERE kind = 'migrated' AND first {IN_JSON_ARRAY}"
    if store.execute(query, encode_json_array(member_ids)).rowcount:
        insert_links(store, member_ids, create_feature_loader(store))


def delete_records(store: Store, row_ids: Collection[int]) -> None:
    """Delete the records `row_ids` with their keys, paper ids, links and occurrences."""
    id_array = encode_json_array(row_ids)
    query = f"SELECT first, second FROM link WHERE first {IN_JSON_ARRAY} OR second {IN_JSON_ARRAY}"
    neighbour_ids = set().union(*store.execute(query, id_array, id_array)).difference(row_ids)
    for table, column in (
        ("identifier", "record"),
        ("block", "record"),
        ("paper_id", "record"),
        ("link", "first"),
        ("link", "second"),
        ("sighting", "record"),
        ("record", "id"),
    ):
        store.execute(f"DELETE FROM {table} WHERE {column} {IN_JSON_ARRAY}", id_array)
    # In a large block only adjacent records are compared, and the deletion has made others adjacent.
    insert_links(store, neighbour_ids, create_feature_loader(store))


def _iter_pairs_to_compare(
    store: Store, row_ids: set[int], get_features: FeatureLoader
) -> Iterator[tuple[int, int]]:
    """Yield the candidate pairs that include one of `row_ids`, each with the lower row id first."""
    blocks = store.fetch_column(
        "SELECT DISTINCT group_concat(record) FROM block WHERE key IN"
        f" (SELECT key FROM block WHERE record {IN_JSON_ARRAY}) GROUP BY key HAVING count(*) > 1",
        encode_json_array(row_ids),
    )
    for block in blocks:
        for first, second in iter_candidate_pairs([*map(int, block.split(","))], get_features):
            if first in row_ids or second in row_ids:
                yield min(first, second), max(first, second)
