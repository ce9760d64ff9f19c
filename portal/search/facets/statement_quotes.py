"""Selecting one sentence for each of several statements, with one Solr request for all of them."""

from collections.abc import Sequence

from indexer.catalog.reader import Paper
from indexer.catalog.statements.phrases import INFERRED_PREDICATES
from portal.search.facets.statement_filters import StatementFilter
from portal.search.hits import HitBuilder, SearchHit
from portal.search.plan import SearchPlan
from solr_config.query import Query, TermQuery, match_all_of

CANDIDATE_COUNT = 3  # papers among which a statement's sentence is selected
# Sorts the sentences of a statement: a paper's own finding before what it repeats as background.
RANK_BY_MOVE = {"conclusion": 0, "result": 0, "title": 1, "background": 2}
OTHER_MOVE_RANK = 3

_NOT_RETRACTED_QUERY = TermQuery("retracted", "false")


def select_quotes(plan: SearchPlan, statements: Sequence[StatementFilter]) -> list[SearchHit | None]:
    """Return the hit with the best sentence for each of `statements`, or None if `plan` has no paper for it.

    The best is not retracted, names both arguments itself, is a finding, and is short.
    """
    id_lists = _fetch_candidate_ids(plan, statements)
    papers = plan.collection.catalog.get_papers({paper_id for ids in id_lists for paper_id in ids})
    paper_by_id = {paper.id: paper for paper in papers}
    quotes: list[SearchHit | None] = []
    for statement, paper_ids in zip(statements, id_lists, strict=True):
        candidates = [
            (_rank_relation(paper, index), paper.id, paper.annotation.relations[index].sentence_index)
            for paper in filter(None, map(paper_by_id.get, paper_ids))
            for index in statement.find_relation_indexes(paper.annotation)
        ]
        if not candidates:
            quotes.append(None)
            continue
        _, paper_id, sentence_index = min(candidates)
        builder = HitBuilder(plan)
        builder.object_keys.update(filter(None, (statement.subject, statement.object)))
        quotes.append(builder.build_hit(paper_by_id[paper_id], sentence_index))
    return quotes


def _fetch_candidate_ids(plan: SearchPlan, statements: Sequence[StatementFilter]) -> list[list[str]]:
    """Return up to CANDIDATE_COUNT paper ids for each of `statements`, from its best tier that has any."""
    queries: dict[str, Query] = {}
    for index, statement in enumerate(statements):
        tiers = (
            match_all_of([statement.build_document_query(is_finding=True), _NOT_RETRACTED_QUERY]),
            match_all_of([statement.build_document_query(), _NOT_RETRACTED_QUERY]),
            statement.build_document_query(),
        )
        queries |= {f"s{index}t{tier}": query for tier, query in enumerate(tiers)}
    if not queries:
        return []
    id_facet = {"type": "terms", "field": "paperId", "limit": CANDIDATE_COUNT, "method": "dvhash"}
    response = plan.collection.generation.execute_query(
        "document",
        filter=plan.paper_query,
        queries={name: query.as_json() for name, query in queries.items()},
        facet={
            name: {"type": "query", "q": f"{{!bool cache=false filter=${name}}}", "facet": {"ids": id_facet}}
            for name in queries
        },
    )
    ids_by_index: dict[str, list[str]] = {}
    for name in queries:
        buckets = response.json_facets.get(name, {}).get("ids", {}).get("buckets", [])
        if not ids_by_index.get(index_name := name.partition("t")[0]):
            ids_by_index[index_name] = [bucket["val"] for bucket in buckets]
    return list(ids_by_index.values())


def _rank_relation(paper: Paper, index: int) -> tuple[bool, int, int]:
    """Return the sort key of the sentence that has the relation `index` of `paper`."""
    relation = paper.annotation.relations[index]
    sentence = paper.annotation.sentences[relation.sentence_index]
    move_rank = RANK_BY_MOVE.get(sentence.move or "", OTHER_MOVE_RANK)
    return relation.predicate in INFERRED_PREDICATES, move_rank, len(sentence.text)
