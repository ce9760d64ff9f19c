"""Counts the papers of several queries in one Solr request."""

from collections.abc import Hashable, Mapping

from portal.search.collection import Collection
from portal.search.facets.counts import count_subqueries
from solr_config.query import Query


def count_papers_by_query[Key: Hashable](
    collection: Collection, queries: Mapping[Key, Query], paper_filter: Query
) -> dict[Key, int]:
    """Return, under the key of each of `queries`, the number of papers that match it and `paper_filter`."""
    subqueries = {str(index): query for index, query in enumerate(queries.values())}
    counts = count_subqueries(collection.generation, "document", paper_filter, subqueries)
    return {key: counts[name][0] for key, name in zip(queries, subqueries, strict=True)}
