"""First-stage passage retrieval and score fusion.

Solr sums the TF-IDF, BM25 and Dirichlet language model scores in one request. The cosine similarity of the
embeddings is added here.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from msgspec import Struct

from indexer.catalog.passages import PASSAGE_STORED_FIELDS, Passage
from indexer.catalog.vectors import Vectors
from indexer.embeddings.sentence_encoder import SentenceEncoder, embed_passages
from portal.search.collection import Collection
from portal.search.passages.query import PassageQuery
from portal.search.passages.weights import PassageRankingWeights
from solr_config.client import SolrParams
from solr_config.query import BoostQuery, KnnQuery, Query, TermQuery, WeightedWordsQuery, match_any_of


class ScoredPassage(Struct, frozen=True):
    """A passage with its fused score."""

    passage: Passage
    score: float  # at most 1, and comparable only within one ranking


@dataclass(frozen=True)
class PassageRetriever:
    """Retrieves passages from Solr under a fixed filter and a limit per paper."""

    collection: Collection
    filter_query: Query
    max_per_paper: int | None = None
    with_text: bool = True  # without it Solr reads no stored field, and a passage has only its identity

    def retrieve(self, query: Query, limit: int) -> dict[Passage, float]:
        """Return the top `limit` passages for `query` with their Solr scores.

        If a paper exceeds `max_per_paper`, the request is repeated with grouping, for the top `limit` papers.
        """
        # Solr can skip passages that cannot reach the top only if it need not count every match.
        scores = self._search(query, limit, {"minExactCount": limit})
        if self.max_per_paper and len(scores) == limit > len(self.limit_per_paper(scores)):
            group_params: SolrParams = {
                "group": "true",
                "group.field": "paperId",
                "group.main": "true",
                "group.limit": self.max_per_paper,
            }
            scores = self._search(query, limit * self.max_per_paper, group_params)
        return scores

    def limit_per_paper(self, passages: Iterable[Passage]) -> list[Passage]:
        """Return `passages` with only the first `max_per_paper` of each paper."""
        counts_by_paper: Counter[str] = Counter()
        allowed_passages = []
        for passage in passages:
            counts_by_paper[passage.paper_id] += 1
            if not self.max_per_paper or counts_by_paper[passage.paper_id] <= self.max_per_paper:
                allowed_passages.append(passage)
        return allowed_passages

    def _search(self, query: Query, limit: int, params: SolrParams) -> dict[Passage, float]:
        """Send one request to the passage core, and return the passages with their scores."""
        fields = [*(PASSAGE_STORED_FIELDS if self.with_text else ("paperId", "passageOrder")), "score"]
        rows = self.collection.generation.search_rows(
            "passage", query, fields=fields, filter=self.filter_query, limit=limit, params=params
        )
        if not self.with_text:
            return {Passage(row["paperId"], row["passageOrder"], "", ()): row["score"] for row in rows}
        return {Passage.from_row(row): row["score"] for row in rows}


@dataclass(frozen=True)
class DenseQuery:
    """The embedding of a query, and the passages nearest to it."""

    retriever: PassageRetriever
    model: SentenceEncoder
    vector: Vectors
    nearest_passages: list[Passage]

    @classmethod
    def from_query(
        cls, query: PassageQuery, retriever: PassageRetriever, model: SentenceEncoder, neighbour_count: int
    ) -> Self:
        """Embed `query` and retrieve its `neighbour_count` nearest passages."""
        vector = model.embed(query.text)
        knn_query = KnnQuery("embedding", tuple(vector.tolist()), neighbour_count)
        return cls(retriever, model, vector, list(retriever.retrieve(knn_query, neighbour_count)))

    def apply_feedback(self, passage_weights: Mapping[Passage, float], feedback_weight: float) -> Self:
        """Return a copy whose vector is moved toward the centroid of the weighted passages (Rocchio).

        The nearest passages are not retrieved again, so this only reranks and costs no request.
        """
        vectors = self.embed_passages(list(passage_weights))
        centroid = np.average(vectors, axis=0, weights=list(passage_weights.values()))
        return replace(self, vector=self.vector + feedback_weight * centroid)

    def embed_passages(self, passages: Sequence[Passage]) -> Vectors:
        """Return the embeddings of `passages`, one per row."""
        return embed_passages(
            [passage.text for passage in passages], self.model, self.retriever.collection.store
        )


def build_lexical_query(query: PassageQuery, weights: PassageRankingWeights) -> Query:
    """Return the Solr query that sums the weighted scores of the words and objects of `query`."""
    field_weights = {
        "content": weights.bm25,
        "contentTfidf": weights.tfidf,
        "contentDirichlet": weights.dirichlet,
        "title": weights.title,
        "sectionText": weights.section,
    }
    word_query = WeightedWordsQuery(
        tuple((field, weight) for field, weight in field_weights.items() if weight),
        tuple((word, weight**weights.word_weight_exponent) for word, weight in query.word_weights.items()),
    )
    return match_any_of([word_query, *build_object_queries(query.object_keys, weights.objects)])


def build_object_queries(keys: Sequence[str], weight: float) -> list[Query]:
    """Return one query that scores the objects `keys` with `weight`, or none if it would score nothing."""
    if not (keys and weight):
        return []
    return [BoostQuery(match_any_of(TermQuery("objects", key) for key in keys), weight)]


def fuse_scores(
    lexical_scores: Mapping[Passage, float], dense_query: DenseQuery | None, dense_weight: float
) -> list[ScoredPassage]:
    """Return the passages by normalized lexical score plus `dense_weight` times cosine similarity.

    The top score is 1. Ties are ordered by passage id.
    """
    max_score = max(lexical_scores.values(), default=0) or 1
    scores = {passage: score / max_score for passage, score in lexical_scores.items()}
    if dense_query and (scores or dense_query.nearest_passages):
        scores = _add_dense_scores(scores, dense_query, dense_weight)
    hits = [ScoredPassage(passage, score) for passage, score in scores.items()]
    return sorted(hits, key=lambda hit: (-hit.score, hit.passage.id))


def _add_dense_scores(
    lexical_scores: Mapping[Passage, float], dense_query: DenseQuery, dense_weight: float
) -> dict[Passage, float]:
    """Return the min-max normalized sums of lexical and dense scores, for the candidates of either."""
    passages = list(dict.fromkeys([*lexical_scores, *dense_query.nearest_passages]))
    cosines = (dense_query.embed_passages(passages) @ dense_query.vector).tolist()
    # A passage missing from a full lexical pool can score at most as much as the last one in that pool.
    is_pool_full = len(lexical_scores) >= len(dense_query.nearest_passages)
    default_score = min(lexical_scores.values()) if is_pool_full else 0
    scores = {
        passage: lexical_scores.get(passage, default_score) + dense_weight * cosine
        for passage, cosine in zip(passages, cosines, strict=True)
    }
    min_score = min(scores.values())
    score_range = max(scores.values()) - min_score
    return {
        passage: (score - min_score) / score_range if score_range else 1 for passage, score in scores.items()
    }
