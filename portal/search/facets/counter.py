"""Counting the papers of a result for several facets, with concurrent Solr requests."""

import math
from collections.abc import Sequence
from dataclasses import replace
from threading import Lock

from cachetools import LRUCache, cached

from indexer.catalog.reader import Catalog
from ontology import normalize_term
from portal.search.facets.base import Facet, FacetContext, FacetCount
from portal.search.facets.counts import FieldFacetRequest, ValueCounts, build_facet_params, submit_facet_task
from portal.search.facets.registry import FACETS, get_facet
from portal.search.facets.values import EXTRA_VALUE_COUNT
from portal.search.plan import SearchPlan

DISTINCTIVE_POOL_SIZE = 100  # the most frequent terms, among which the most distinctive are selected


class FacetCounter:
    """Sends the requests when it is created, so that the caller can do other work until it needs the counts.

    One request covers all facets that the document core can count. Each other facet has its own task.
    """

    def __init__(
        self,
        plan: SearchPlan,
        facet_names: Sequence[str],
        limit: int,
        contains: str = "",
        extra_term_count: int = EXTRA_VALUE_COUNT,
    ) -> None:
        """Count up to `limit` values that contain `contains`, plus `extra_term_count` in term facets."""
        self._plan = plan
        self._facets = [FACETS[name] for name in facet_names]
        self._term_limit = limit + extra_term_count
        self._sorts_by_distinctiveness = plan.search.order == "distinctive"
        context = create_counting_context(plan, limit, contains)
        pool_size = DISTINCTIVE_POOL_SIZE if self._sorts_by_distinctiveness else 0
        term_context = replace(context, limit=max(self._term_limit, pool_size))
        self._contexts = {
            facet.name: term_context if facet.has_term_values else context for facet in self._facets
        }
        self._requests = {
            facet.name: request
            for facet in self._facets
            if plan.search.engine == "fast" or facet.core == "document"
            if (request := facet.build_request(self._contexts[facet.name]))
        }
        self._counts_by_request: dict[FieldFacetRequest, ValueCounts] = {}
        self._document_future = submit_facet_task(
            context.generation.execute_query,
            "document",
            filter=plan.paper_query,
            params=build_facet_params(list(self._requests.values())),
        )
        self._futures = {
            facet.name: submit_facet_task(facet.count_in_core, self._contexts[facet.name])
            for facet in self._facets
            if facet.name not in self._requests and not facet.reads_catalog
        }
        self._futures |= {
            facet.name: submit_facet_task(self._parse_counts, facet)
            for facet in self._facets
            if facet.name in self._requests and facet.has_second_request
        }

    def wait_for_counts(self) -> dict[str, list[FacetCount]]:
        """Block until Solr has answered, and return the counts by facet name."""
        response, catalog = self._document_future.result(), self._plan.collection.catalog
        counts_by_name = {}
        for facet in sorted(self._facets, key=lambda facet: facet.name in self._futures):  # the tasks last
            if future := self._futures.get(facet.name):
                counts = future.result()
            elif facet.name in self._requests:
                counts = self._parse_counts(facet)
            else:
                counts = facet.count_in_core(self._contexts[facet.name])
            if self._sorts_by_distinctiveness and facet.has_term_values:
                counts = _sort_by_distinctiveness(facet, counts, response.total, catalog)[: self._term_limit]
            counts_by_name[facet.name] = counts
        return {facet.name: counts_by_name[facet.name] for facet in self._facets}

    def _parse_counts(self, facet: Facet) -> list[FacetCount]:
        """Block until the document core has answered, and return the counts of `facet`."""
        request = self._requests[facet.name]
        if request not in self._counts_by_request:  # facets can share a request
            self._counts_by_request[request] = request.parse_response(self._document_future.result())
        return facet.parse_counts(self._contexts[facet.name], self._counts_by_request[request])


@cached(
    LRUCache(64),
    key=lambda plan, facet_names, limit: (plan.collection.cache_key, plan.search.order, facet_names, limit),
    lock=Lock(),
)
def count_collection_facets(
    plan: SearchPlan, facet_names: tuple[str, ...], limit: int
) -> dict[str, list[FacetCount]]:
    """Return the counts for a `plan` that matches every paper.

    These are the most expensive and the most requested counts, so they are cached until the next publication.
    """
    return FacetCounter(plan, facet_names, limit).wait_for_counts()


def create_counting_context(plan: SearchPlan, limit: int, contains: str = "") -> FacetContext:
    """Return `plan.create_facet_context`, plus the anchor's label and the statements that filters require."""
    context, catalog = plan.create_facet_context(limit, contains), plan.collection.catalog
    required_statements = tuple(
        statement
        for active in plan.search.filters
        if active.mode == "require"
        and active.facet in FACETS
        and (statement := get_facet(active.facet).parse_statement(active.value))
    )
    anchor_label = normalize_term(catalog.get_labels([context.anchor])[context.anchor])
    return replace(context, anchor_label=anchor_label, required_statements=required_statements)


def _sort_by_distinctiveness(
    facet: Facet, counts: Sequence[FacetCount], result_size: int, catalog: Catalog
) -> list[FacetCount]:
    """Return `counts` with the terms first that are frequent in the result and rare in the collection.

    The score is the term's contribution to the result's Kullback-Leibler divergence from the collection.
    """
    key_by_count = {count: facet.get_object_keys(count.value)[-1] for count in counts}
    collection_counts, collection_size = catalog.get_paper_counts(key_by_count.values()), catalog.paper_count

    def compute_divergence(count: FacetCount) -> float:
        collection_count = max(collection_counts.get(key_by_count[count], 0), count.paper_count)
        collection_share = collection_count / max(collection_size, 1)
        return count.paper_count * math.log(count.paper_count / max(result_size, 1) / collection_share)

    return sorted(counts, key=compute_divergence, reverse=True)
