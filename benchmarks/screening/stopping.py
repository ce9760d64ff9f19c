"""The recall and the share of candidates read when the stopping rule is first met, on SYNERGY's reviews."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean

from benchmarks.reviews.api import COLLECTION_NAME, ReviewSearch
from benchmarks.reviews.protocol import (
    BATCH_SIZE,
    START_COUNT,
    Ranker,
    Review,
    draw_prior_records,
    read_reviews,
)
from benchmarks.table import ResultTable
from facetry.settings import Settings
from indexer.store.store import Store
from portal.features.screening.stopping import SIGNIFICANCE_LEVEL, ReadingHistory, compute_p_value
from portal.web.app import create_app
from solr_config.connection import connect_to_solr

TARGETS = (95, 90, 80)  # percent
PRIOR_COUNT = 2  # one included and one excluded record start each run, and are not part of the sample


def simulate_reading_orders(data_directory: Path, settings: Settings) -> dict[str, list[list[bool]]]:
    """Return, by review and for each start, whether each record is included, in the order of reading."""
    with connect_to_solr(settings) as solr, Store.open(settings.home, COLLECTION_NAME) as store:
        client, orders = create_app(settings, solr).test_client(), {}
        for review in read_reviews(data_directory):
            rank = ReviewSearch(client, store, review).rank_with_labels
            orders[review.name] = [_simulate_reading(review, rank, seed) for seed in range(START_COUNT)]
    return orders


def build_stopping_table(orders: Mapping[str, Sequence[Sequence[bool]]]) -> ResultTable:
    """Return a row for each review at the first of TARGETS, and one for all runs at each target."""
    rows = []
    for target in TARGETS:
        groups = {
            name: [_find_stopping_point(labels, target) for labels in runs] for name, runs in orders.items()
        }
        all_stops = [stop for stops in groups.values() for stop in stops]
        for name, stops in ((groups if target == TARGETS[0] else {}) | {"all": all_stops}).items():
            recalls, read_shares = zip(*stops, strict=True)
            missed_count = sum(recall < target / 100 for recall in recalls)
            rows.append(
                (
                    name,
                    target,
                    mean(recalls),
                    min(recalls),
                    f"{missed_count} of {len(stops)}",
                    mean(read_shares),
                )
            )
    columns = ("review", "target, %", "mean recall", "lowest recall", "runs below the target", "share read")
    return ResultTable("When the stopping rule is met", columns, rows)


def _simulate_reading(review: Review, rank: Ranker, seed: int) -> list[bool]:
    """Return the labels of all records of `review` in the order of `rank`, from a random start."""
    record_ids = {record["id"] for record in review.records}
    included, excluded = draw_prior_records(review, seed)
    labels = [True, False]
    while len(included) < len(review.included_ids) and (batch := rank(included, excluded)[:BATCH_SIZE]):
        for record_id in batch:
            labels.append(record_id in review.included_ids)
            (included if labels[-1] else excluded).append(record_id)
    unranked_count = len(review.included_ids) - len(included)  # records that the import rejected
    return labels + [False] * (len(record_ids) - len(labels) - unranked_count) + [True] * unranked_count


def _find_stopping_point(labels: Sequence[bool], target: int) -> tuple[float, float]:
    """Return (recall, share read) after the first batch of `labels` that meets the rule."""
    for read_count in range(PRIOR_COUNT, len(labels), BATCH_SIZE):
        history = ReadingHistory(
            labels[PRIOR_COUNT:read_count], sum(labels[:PRIOR_COUNT]), len(labels) - read_count
        )
        if compute_p_value(history, target) < SIGNIFICANCE_LEVEL:
            return sum(labels[:read_count]) / sum(labels), read_count / len(labels)
    return 1.0, 1.0
