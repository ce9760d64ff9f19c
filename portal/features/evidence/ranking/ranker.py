"""Orders all papers that pass a filter for one statement."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from portal.features.evidence.ranking.candidate_rows import select_rows
from portal.features.evidence.ranking.feature_cache import get_feature_matrix
from portal.features.evidence.ranking.features import FeatureMatrix, Indexes
from portal.features.evidence.ranking.feedback import Labels, apply_feedback
from portal.features.evidence.ranking.fusion import fuse_scores, score_words
from portal.features.evidence.statement.analyzer import AnalyzedStatement
from portal.search.collection import Collection
from portal.search.passages.ranking import rank_passages
from portal.search.plan import SearchPlan
from portal.search.state import Search
from solr_config.query import Query

PASSAGE_DEPTH = 100  # the papers that get a score from passage search


class Decisions(NamedTuple):
    """The ids of the papers whose relevance is known. They train the classifier, and are not ranked."""

    positive_ids: tuple[str, ...]
    negative_ids: tuple[str, ...]


@dataclass(frozen=True)
class Ranking:
    """The candidates of a request, best first."""

    matrix: FeatureMatrix
    rows: Indexes
    undated_start: int | None = None  # the index of the first undated paper, if they follow the dated ones

    def get_paper_ids(self, start: int = 0, stop: int | None = None) -> list[str]:
        """Return the ids of the papers from the index `start` to `stop`."""
        return list(map(self.matrix.paper_ids.__getitem__, self.rows[start:stop].tolist()))

    def move_undated_last(self) -> Ranking:
        """Return the ranking with its undated papers after the dated ones."""
        is_dated = self.matrix.papers["is_dated"][self.rows]
        rows = np.r_[self.rows[is_dated], self.rows[~is_dated]]
        return Ranking(self.matrix, rows, None if is_dated.all() else int(is_dated.sum()))


def rank_candidates(
    collection: Collection,
    statement: AnalyzedStatement,
    paper_filter: Query,
    decisions: Decisions,
    *,
    is_fused: bool,
    model_directory: Path | None,
) -> Ranking:
    """Return every paper of `paper_filter` that is not in `decisions`, best first.

    The statement's score is the fusion if `is_fused`, and else BM25. With `model_directory`, the fusion uses
    the collection's embeddings, if it has any.
    """
    matrix, rows = get_feature_matrix(collection), select_rows(collection, paper_filter)
    if not len(rows):
        return Ranking(matrix, rows)
    scores = score_words(matrix, rows, statement.text)
    if is_fused:
        passage_scores = _search_passages(collection, statement, paper_filter, model_directory)
        scores = fuse_scores(matrix, rows, statement, scores, passage_scores)
    labels = Labels(*map(matrix.get_rows, decisions))
    is_unlabelled = ~np.isin(rows, np.concatenate(labels))
    rows = rows[is_unlabelled]
    scores = apply_feedback(matrix, rows, scores[is_unlabelled], labels)
    return Ranking(matrix, rows[np.argsort(-scores, kind="stable")])


def _search_passages(
    collection: Collection, statement: AnalyzedStatement, paper_filter: Query, model_directory: Path | None
) -> dict[str, float]:
    """Return the top papers' scores by id, if embeddings or full texts add to what the matrix has."""
    has_embeddings = model_directory and collection.catalog.fingerprint.embeddings
    if not (has_embeddings or get_feature_matrix(collection).papers["has_full_text"].any()):
        return {}
    return rank_passages(
        SearchPlan(collection, Search()),
        statement.text,
        PASSAGE_DEPTH,
        expand=False,
        model_directory=model_directory,
        paper_filter=paper_filter,
        max_per_paper=1,
    ).paper_scores
