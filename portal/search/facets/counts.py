"""Solr requests that count the rows or the papers for each value of a field."""

import re
import string
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from msgspec import Struct

from ontology import normalize_term
from solr_config.generation import Generation, QueryResponse
from solr_config.query import Query, TermsQuery

ValueCounts = list[tuple[str, int]]

MISSING_VALUE = ""  # the value for papers that have none
NO_LIMIT = -1
# Values requested from each shard beyond the limit: one can be frequent overall and rare in every shard.
SHARD_OVERREQUEST_COUNT = 1000

# Runs a function in a shared thread pool and returns its future, for requests that are independent.
submit_facet_task = ThreadPoolExecutor(16).submit


@cache
def _build_accent_class_table() -> dict[int, str]:
    """Return the regular expression for each ASCII letter with any accent, so "Muller" finds "Müller"."""
    variants_by_base: dict[str, str] = defaultdict(str)
    for accented in map(chr, [*range(0xC0, 0x250), *range(0x1E00, 0x1F00)]):
        variants_by_base[normalize_term(accented)] += accented
    return {ord(letter): f"[{letter}{variants_by_base[letter.lower()]}]" for letter in string.ascii_letters}


class FieldFacetRequest(Struct, frozen=True):
    """Requests the `limit` most frequent values of `field`. Equal counts are ordered by value."""

    field: str
    limit: int
    prefix: str = ""
    contains: str = ""  # must occur after the prefix; case and accents are ignored
    include_missing: bool = False

    def to_params(self) -> dict[str, str | int]:
        """Return Solr's per-field facet parameters."""
        options: dict[str, str | int] = {"limit": self.limit}
        if self.include_missing:
            options["missing"] = "true"
        if self.prefix:
            # Enumerate only the terms under the prefix, and keep them out of the filter cache.
            options |= {"prefix": self.prefix, "method": "enum", "enum.cache.minDf": 2**31 - 1}
        if self.contains:
            pattern = re.sub(r"([^\w\s])", r"\\\1", self.contains).translate(_build_accent_class_table())
            options["matches"] = f"(?iu).{{{len(self.prefix)},}}{pattern}.*"
        return {f"f.{self.field}.facet.{name}": value for name, value in options.items()}

    def parse_response(self, response: QueryResponse) -> ValueCounts:
        """Return this request's nonzero counts from `response`."""
        values_and_counts = response.field_facets[self.field]
        pairs = zip(values_and_counts[::2], values_and_counts[1::2], strict=True)
        return [(value or MISSING_VALUE, count) for value, count in pairs if count]


def build_facet_params(requests: Sequence[FieldFacetRequest]) -> dict[str, Any]:
    """Return the Solr parameters that make all `requests` in one search."""
    if not requests:
        return {}
    params: dict[str, Any] = {
        "facet": "true",
        "facet.mincount": 1,
        "facet.sort": "count",
        "facet.overrequest.count": SHARD_OVERREQUEST_COUNT,
        "facet.field": list(dict.fromkeys(request.field for request in requests)),
    }
    for request in requests:
        params |= request.to_params()
    return params


def count_rows_by_value(
    generation: Generation, core: str, row_query: Query, request: FieldFacetRequest
) -> ValueCounts:
    """Return the number of rows for each value of `request`, among `row_query`'s rows of `core`."""
    response = generation.execute_query(core, filter=row_query, params=build_facet_params([request]))
    return request.parse_response(response)


def count_prefixed_tokens(
    generation: Generation, paper_query: Query, field: str, prefixes: Sequence[str]
) -> ValueCounts:
    """Return the number of `paper_query`'s papers for each token of `field` that has one of `prefixes`."""
    if not prefixes:
        return []
    prefix_by_name = {f"p{index}": prefix for index, prefix in enumerate(prefixes)}
    params = build_facet_params([FieldFacetRequest(field, NO_LIMIT, prefixes[0])])
    del params[f"f.{field}.facet.prefix"]
    params["facet.field"] = [f"{{!key={name} facet.prefix=${name}}}{field}" for name in prefix_by_name]
    response = generation.execute_query("document", filter=paper_query, params=params | prefix_by_name)
    return [
        pair for name in prefix_by_name for pair in FieldFacetRequest(name, NO_LIMIT).parse_response(response)
    ]


def count_values_in_papers(
    generation: Generation, field_names: Sequence[str], paper_ids: Sequence[str], limit: int
) -> dict[str, ValueCounts]:
    """Return the `limit` most frequent values of each of the document fields among the papers `paper_ids`."""
    requests = [FieldFacetRequest(name, limit) for name in field_names]
    response = generation.execute_query(
        "document", filter=TermsQuery("paperId", tuple(paper_ids)), params=build_facet_params(requests)
    )
    return {request.field: request.parse_response(response) for request in requests}


def count_subqueries(
    generation: Generation, core: str, row_query: Query, subqueries: Mapping[str, Query]
) -> dict[str, tuple[int, int]]:
    """Return (paper count, row count) for each of `subqueries`, among `row_query`'s rows of `core`."""
    if not subqueries:
        return {}
    queries = {f"q{index}": query.as_json() for index, query in enumerate(subqueries.values())}
    aggregations = {} if core == "document" else {"papers": "unique(paperId)"}
    facets = {
        name: {"type": "query", "q": f"{{!bool cache=false filter=${name}}}", "facet": aggregations}
        for name in queries
    }
    response = generation.execute_query(core, filter=row_query, queries=queries, facet=facets)
    buckets = [response.json_facets.get(name, {"count": 0}) for name in queries]
    return {
        key: (bucket.get("papers", bucket["count"]), bucket["count"])
        for key, bucket in zip(subqueries, buckets, strict=True)
    }


def count_papers_by_value(
    generation: Generation,
    core: str,
    row_query: Query,
    request: FieldFacetRequest,
    build_value_query: Callable[[str], Query],
    is_eligible: Callable[[str], bool] = bool,
) -> ValueCounts:
    """Return the eligible values that the most papers have, among `row_query`'s rows of `core`.

    A paper can have a value in several rows, and to sort by papers Solr would need a set for every value.
    The row count is an upper bound of the paper count, so values are counted exactly in descending order of
    rows until no further value can enter the list. `build_value_query` returns the query for a value's rows.
    """

    def fetch_row_counts(limit: int) -> ValueCounts:
        row_request = FieldFacetRequest(request.field, limit, contains=request.contains)
        return count_rows_by_value(generation, core, row_query, row_request)

    paper_counts: dict[str, int] = {}
    fetch_limit = 4 * request.limit + 40
    row_counts = fetch_row_counts(fetch_limit)
    while True:
        eligible_counts = [(value, count) for value, count in row_counts if is_eligible(value)]
        batch_end = 2 * (len(paper_counts) + request.limit)
        batch = {value: count for value, count in eligible_counts[:batch_end] if value not in paper_counts}
        # A value with one row has one paper.
        subqueries = {value: build_value_query(value) for value, count in batch.items() if count > 1}
        exact_counts = count_subqueries(generation, core, row_query, subqueries)
        paper_counts |= batch | {value: paper_count for value, (paper_count, _) in exact_counts.items()}
        top_counts = sorted(paper_counts.items(), key=get_count_sort_key)[: request.limit]

        if len(paper_counts) < len(eligible_counts):
            upper_bound = eligible_counts[len(paper_counts)]
        elif len(row_counts) == fetch_limit:  # Solr has more values, none with more rows than the last
            upper_bound = row_counts[-1]
        else:
            return top_counts
        is_full = len(top_counts) == request.limit
        if is_full and get_count_sort_key(top_counts[-1]) <= get_count_sort_key(upper_bound):
            return top_counts
        if len(paper_counts) == len(eligible_counts):
            fetch_limit *= 4
            row_counts = fetch_row_counts(fetch_limit)


def get_count_sort_key(value_and_count: tuple[str, int]) -> tuple[int, str]:
    """Return the key that sorts as Solr's facets do: by descending count, then by value."""
    value, count = value_and_count
    return -count, value
