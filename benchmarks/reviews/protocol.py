"""The reviews, prior records and metrics that Facetry and ASReview share. It needs no other package."""

import hashlib
import math
import random
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from benchmarks.table import ResultTable, read_jsonl

START_COUNT = 3
BATCH_SIZE = 10
TARGET_RECALL = 0.95
RECALL_DEPTHS = (0.1, 0.2)  # as fractions of the candidates
SCREENING_COLUMNS = ("WSS@95", *(f"recall at {depth:.0%}" for depth in RECALL_DEPTHS))

# Takes the included and the excluded ids, and returns at least BATCH_SIZE of the other ids, best first.
type Ranker = Callable[[list[str], list[str]], Sequence[str]]


class Review(NamedTuple):
    """A systematic review with its candidate records."""

    name: str
    title: str
    records: list[dict[str, Any]]
    included_ids: frozenset[str]
    is_held_out: bool  # from all tuning


def read_reviews(data_directory: Path) -> list[Review]:
    """Return the reviews in the order of the SHA-256 of their names. The second half is held out."""
    directory = data_directory / "reviews"
    queries = read_jsonl(directory / "queries.jsonl.gz")
    queries.sort(key=lambda query: hashlib.sha256(query["review"].encode()).digest())
    return [
        Review(
            name=query["review"],
            title=query["title"],
            records=read_jsonl(directory / f"{query['review']}.jsonl.gz"),
            included_ids=frozenset(query["included"]),
            is_held_out=index >= len(queries) / 2,
        )
        for index, query in enumerate(queries)
    ]


def draw_prior_records(review: Review, seed: int) -> tuple[list[str], list[str]]:
    """Return the included and the excluded ids that start a simulation: one random record each."""
    excluded_ids = {record["id"] for record in review.records} - review.included_ids
    generator = random.Random(seed)
    return [generator.choice(sorted(review.included_ids))], [generator.choice(sorted(excluded_ids))]


def simulate_screening(review: Review, rank: Ranker, seed: int) -> list[float]:
    """Return the SCREENING_COLUMNS of screening `review` from one included and one excluded random record."""
    candidate_ids = {record["id"] for record in review.records}
    included, excluded = draw_prior_records(review, seed)
    screened = [*included, *excluded]
    target_count = math.ceil(TARGET_RECALL * len(review.included_ids))
    min_screened_count = max(RECALL_DEPTHS) * len(candidate_ids)
    while len(included) < target_count or (
        len(included) < len(review.included_ids) and len(screened) < min_screened_count
    ):
        if not (batch := rank(included, excluded)[:BATCH_SIZE]):
            raise RuntimeError(f"The ranking of {review.name} ended after {len(screened)} records.")
        for record_id in batch:
            (included if record_id in review.included_ids else excluded).append(record_id)
        screened += batch
    read_fraction = (screened.index(included[target_count - 1]) + 1) / len(candidate_ids)
    recalls = [compute_recall(review, screened, depth) for depth in RECALL_DEPTHS]
    return [TARGET_RECALL - read_fraction, *recalls]


def evaluate_ranker(review: Review, rank: Ranker) -> list[float]:
    """Return the mean of each of SCREENING_COLUMNS over START_COUNT starts."""
    runs = [simulate_screening(review, rank, seed) for seed in range(START_COUNT)]
    return [mean(column) for column in zip(*runs, strict=True)]


def compute_recall(review: Review, ranking: Sequence[str], depth: float) -> float:
    """Return the recall of `ranking` after the fraction `depth` of the candidates of `review`."""
    top_ids = ranking[: round(depth * len(review.records))]
    return len(review.included_ids.intersection(top_ids)) / len(review.included_ids)


def build_review_table(
    title: str, columns: Sequence[str], reviews: Sequence[Review], scores: Mapping[str, Sequence[float]]
) -> ResultTable:
    """Return a table of `scores` by review name, with the means of the tuned and the held-out reviews."""
    groups = {review.name: [review] for review in reviews} | {
        "tuned on": [review for review in reviews if not review.is_held_out],
        "held out": [review for review in reviews if review.is_held_out],
    }
    rows = [
        [name, *map(mean, zip(*(scores[review.name] for review in group), strict=True))]
        for name, group in groups.items()
    ]
    return ResultTable(title, ["review", *columns], rows)
