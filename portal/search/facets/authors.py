"""The author facet."""

from portal.search.facets.base import Facet, FacetContext, FacetCount
from portal.search.facets.counts import (
    MISSING_VALUE,
    FieldFacetRequest,
    ValueCounts,
    count_rows_by_value,
    count_subqueries,
    get_count_sort_key,
)
from solr_config.query import TermQuery


class AuthorFacet(Facet):
    """Lists the authors who have the most papers outside large collaborations.

    Otherwise the thousand members of one collaboration would fill the list. A count includes all of an
    author's papers, and a search in the list finds every author.
    """

    has_second_request = True

    def build_request(self, context: FacetContext) -> FieldFacetRequest | None:
        if context.contains:
            return super().build_request(context)
        return FieldFacetRequest("smallTeamAuthor", context.limit, include_missing=True)

    def parse_counts(self, context: FacetContext, counts: ValueCounts) -> list[FacetCount]:
        names = [name for name, _ in counts if name != MISSING_VALUE]
        if len(names) < len(counts):  # some paper is by a collaboration, or has no author
            counts = self._count_all_papers(context, names)
        return super().parse_counts(context, counts)

    def _count_all_papers(self, context: FacetContext, names: list[str]) -> ValueCounts:
        """Return the paper counts of `names` in the whole result, or of any authors if `names` is empty."""
        generation, paper_query = context.generation, context.build_row_query("document")
        if not names:
            request = FieldFacetRequest(self.name, context.limit)
            return count_rows_by_value(generation, "document", paper_query, request)
        queries = {name: TermQuery(self.name, name) for name in names}
        counts = count_subqueries(generation, "document", paper_query, queries)
        return sorted(((name, count) for name, (count, _) in counts.items()), key=get_count_sort_key)
