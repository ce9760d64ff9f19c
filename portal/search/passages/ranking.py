"""Ranks passages for a free text: an initial retrieval, query expansion, and a second retrieval."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from indexer.catalog.partial_papers import get_partial_papers
from portal.search.conditions import join_from_documents
from portal.search.passages.dense_retrieval import get_embedding_model
from portal.search.passages.expansion import (
    FEEDBACK_DEPTH,
    QueryExpansion,
    compute_feedback_weights,
    expand_query,
)
from portal.search.passages.query import PassageQuery, parse_passage_query
from portal.search.passages.retrieval import (
    DenseQuery,
    PassageRetriever,
    ScoredPassage,
    build_lexical_query,
    build_object_queries,
    fuse_scores,
)
from portal.search.passages.weights import DEFAULT_WEIGHTS, PassageRankingWeights
from portal.text.stemming import stem_word
from solr_config.query import (
    MATCH_ALL,
    NotQuery,
    Query,
    RangeQuery,
    TermsQuery,
    WeightedWordsQuery,
    match_all_of,
    match_any_of,
)

if TYPE_CHECKING:  # a plan ranks its papers with this module
    from portal.search.plan import SearchPlan

MIN_POOL_SIZE = 60  # the minimum number of lexical and of dense candidates, if the two are fused


class PassageRanking(Struct, frozen=True):
    """The ranked passages of a search, with the query and the expansion that produced them."""

    query: PassageQuery
    passages: list[ScoredPassage]  # by descending score
    expansion: QueryExpansion = QueryExpansion()
    has_dense_scores: bool = False

    @property
    def added_words(self) -> list[str]:
        """The expansion words whose stems are in neither the query nor an added concept."""
        known_stems = set(map(stem_word, [*self.query.word_weights, *self.expansion.concepts]))
        return [word for word in self.expansion.word_weights if stem_word(word) not in known_stems]

    @property
    def paper_scores(self) -> dict[str, float]:
        """The score of each paper's best passage, by paper id, in descending order."""
        scores: dict[str, float] = {}
        for hit in self.passages:
            scores.setdefault(hit.passage.paper_id, hit.score)
        return scores


def rank_passages(
    plan: SearchPlan,
    text: str,
    limit: int,
    *,
    expand: bool = True,
    model_directory: Path | None = None,
    paper_filter: Query = MATCH_ALL,
    passage_filter: Query = MATCH_ALL,
    max_per_paper: int | None = None,
    with_text: bool = True,
    dropped: Collection[str] = (),
    weights: PassageRankingWeights = DEFAULT_WEIGHTS,
) -> PassageRanking:
    """Return the top `limit` passages for `text` under the filters of `plan`, whose own query is ignored.

    With `model_directory` (`Settings.cache`), the collection's embeddings are used, if it has any.
    `paper_filter` and `passage_filter` are further queries of the document core and the passage core.
    `max_per_paper=1` ranks `limit` papers. `dropped` are terms that the expansion must not add.
    Without `with_text`, the passages of the result can lack their text and objects.
    """
    collection = plan.collection
    query = parse_passage_query(text, collection.catalog)
    paper_query = match_all_of([plan.with_search(plan.search.replace(q="")).paper_query, paper_filter])
    if not (query.word_weights and limit):
        return PassageRanking(query, [])
    passage_filter = match_all_of(
        [
            join_from_documents(paper_query, "passage", collection.generation),
            _build_access_filter(plan, query),
            passage_filter,
        ]
    )
    retriever = PassageRetriever(collection, passage_filter, max_per_paper)
    model = get_embedding_model(collection, model_directory)
    dense_query = DenseQuery.from_query(query, retriever, model, max(limit, MIN_POOL_SIZE)) if model else None

    def retrieve_and_fuse(
        lexical_query: Query, dense_query: DenseQuery | None, depth: int, needs_text: bool = with_text
    ) -> list[ScoredPassage]:
        scores = replace(retriever, with_text=needs_text or bool(dense_query)).retrieve(
            lexical_query, max(depth, MIN_POOL_SIZE) if dense_query else depth
        )
        return fuse_scores(scores, dense_query, weights.embedding)

    lexical_query, expansion = build_lexical_query(query, weights), QueryExpansion()
    hits = retrieve_and_fuse(
        lexical_query, dense_query, FEEDBACK_DEPTH if expand else limit, expand or with_text
    )
    if expand and (passage_weights := compute_feedback_weights(_select_readable_hits(hits, plan))):
        expansion = expand_query(query, passage_weights, collection.catalog, dropped)
        if dense_query:
            dense_query = dense_query.apply_feedback(passage_weights, weights.embedding_feedback)
        expanded_query = match_any_of([lexical_query, *_build_expansion_queries(expansion, weights)])
        hits = _pin_passages(
            hits[: weights.pinned_count], retrieve_and_fuse(expanded_query, dense_query, limit)
        )
    elif expand and hits:
        hits = retrieve_and_fuse(lexical_query, dense_query, limit)
    allowed_passages = set(retriever.limit_per_paper(hit.passage for hit in hits))
    hits = [hit for hit in hits if hit.passage in allowed_passages]
    return PassageRanking(query, hits[:limit], expansion, has_dense_scores=bool(dense_query))


def _select_readable_hits(hits: list[ScoredPassage], plan: SearchPlan) -> list[ScoredPassage]:
    """Return the `hits` whose text the reader may see. Expansion terms are shown, so only these give any."""
    paper_ids = {hit.passage.paper_id for hit in hits if hit.passage.number}
    papers = get_partial_papers(plan.collection.catalog, paper_ids, "text")
    can_read_passages = plan.collection.permissions.can_read_passages
    readable_ids = {paper.id for paper in papers if can_read_passages(paper.record)}
    return [hit for hit in hits if not hit.passage.number or hit.passage.paper_id in readable_ids]


def _build_access_filter(plan: SearchPlan, query: PassageQuery) -> Query:
    """Return a filter that admits closed full-text paragraphs only if they match the unexpanded `query`."""
    if plan.collection.permissions.are_all_texts_open:
        return MATCH_ALL
    word_query = WeightedWordsQuery((("content", 1), ("sectionText", 1)), tuple(query.word_weights.items()))
    unexpanded_query = match_any_of([word_query, TermsQuery("objects", query.object_keys)])
    return NotQuery(match_all_of([RangeQuery("passageOrder", 1), NotQuery(unexpanded_query)]))


def _build_expansion_queries(expansion: QueryExpansion, weights: PassageRankingWeights) -> list[Query]:
    """Return the weighted queries for the words and the concepts of `expansion`."""
    words = tuple(
        (word, weight * weights.feedback)
        for word, weight in expansion.word_weights.items()
        if weights.feedback
    )
    concept_queries = build_object_queries(expansion.concepts, weights.concept_graph)
    return [WeightedWordsQuery((("content", 1),), words), *concept_queries]


def _pin_passages(pinned_hits: list[ScoredPassage], hits: list[ScoredPassage]) -> list[ScoredPassage]:
    """Return `hits` with `pinned_hits` at the top. Each rank keeps its score, so that scores descend."""
    passages = {hit.passage.id: hit.passage for hit in [*pinned_hits, *hits]}.values()
    return list(map(ScoredPassage, passages, (hit.score for hit in hits), strict=False))
