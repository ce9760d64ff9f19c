"""Screens the reviews with ASReview's default model. Run it in a virtual environment that has `asreview`:

python -m benchmarks.reviews.asreview_peer DATA
"""

import sys
from pathlib import Path

import asreview
import numpy as np
import pandas as pd
from asreview.models.models import get_ai_config

from benchmarks.reviews.protocol import (
    SCREENING_COLUMNS,
    Ranker,
    Review,
    build_review_table,
    evaluate_ranker,
    read_reviews,
)


def create_ranker(review: Review) -> Ranker:
    """Return a function that trains ASReview's model on the labelled records and ranks the others."""
    cycle = asreview.ActiveLearningCycle.from_meta(get_ai_config()["value"])
    records = pd.DataFrame(review.records).fillna({"title": "", "abstract": ""})
    features = cycle.transform(records[["title", "abstract"]])
    record_ids = records["id"].to_numpy()
    row_by_id = {record_id: row for row, record_id in enumerate(record_ids)}

    def rank(included: list[str], excluded: list[str]) -> list[str]:
        rows = [row_by_id[record_id] for record_id in (*included, *excluded)]
        cycle.fit(features[rows], np.array([1] * len(included) + [0] * len(excluded)))
        pool = np.setdiff1d(np.arange(len(record_ids)), rows)
        return list(record_ids[pool[cycle.rank(features[pool])]])

    return rank


if __name__ == "__main__":
    reviews = read_reviews(Path(sys.argv[1]))
    scores = {review.name: evaluate_ranker(review, create_ranker(review)) for review in reviews}
    title = f"ASReview {asreview.__version__}"
    sys.stdout.write(build_review_table(title, SCREENING_COLUMNS, reviews, scores).to_markdown())
