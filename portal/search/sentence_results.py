"""The sentences view, in which hits, totals and facet counts are sentences."""

from collections.abc import Sequence

from portal.search.facets.base import FacetCount
from portal.search.facets.counter import create_counting_context
from portal.search.facets.registry import FACETS
from portal.search.facets.values import EXTRA_VALUE_COUNT
from portal.search.hits import HitBuilder, SearchHit, load_hit_papers
from portal.search.plan import SearchPlan
from portal.search.ranking import build_sentence_ranking_query, build_sort_clause


def search_sentences(plan: SearchPlan) -> tuple[list[SearchHit], int, int]:
    """Return the hits on the page that `plan` requests, and the numbers of matching sentences and papers."""
    search = plan.search
    response = plan.collection.generation.execute_query(
        "sentence",
        build_sentence_ranking_query(plan.analyzed_query),
        filter=plan.sentence_query,
        sort=f"{build_sort_clause(search.sort, plan.analyzed_query)}, sentenceOrder asc",
        fields="paperId,sentenceOrder",
        offset=search.offset,
        limit=search.limit,
        facet={"papers": "unique(paperId)"},
    )
    papers_by_id = {paper.id: paper for paper in load_hit_papers(plan, {*response.paper_ids})}
    hit_builder, hits = HitBuilder(plan, list(papers_by_id)), []
    for row in response.rows:
        paper, sentence_index = papers_by_id.get(row["paperId"]), row["sentenceOrder"]
        # During an update, Solr and the catalog can hold different versions of a paper.
        if paper and sentence_index < len(paper.annotation.sentences):
            hits.append(hit_builder.build_hit(paper, sentence_index))
    return hits, response.total, response.json_facets.get("papers", 0)


def count_sentence_facets(
    plan: SearchPlan, facet_names: Sequence[str], limit: int
) -> dict[str, list[FacetCount]]:
    """Return the counts of matching sentences for those of `facet_names` that apply to sentences."""
    context = create_counting_context(plan, limit + EXTRA_VALUE_COUNT)
    return {
        name: counts
        for name, facet in FACETS.items()
        if name in facet_names and (counts := facet.count_sentences(context, plan.sentence_query)) is not None
    }
