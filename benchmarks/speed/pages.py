"""The results page and the search API over HTTP, beside Meilisearch and a bare Solr query."""

import time
from collections.abc import Callable, Mapping, Sequence
from statistics import median, quantiles

import requests

from benchmarks.speed import meilisearch
from benchmarks.speed.programs import ServerProcess
from benchmarks.speed.queries import QuerySampler, SampledQuery
from benchmarks.table import ResultTable
from facetry.settings import Settings
from solr_config.client import SolrClient

QUERY_COUNT, PEER_QUERY_COUNT = 40, 100
# Solr's JIT compiler needs thousands of requests. The same queries are repeated, and never timed.
WARM_UP_QUERY_COUNT, WARM_UP_PAGE_COUNT = 100, 800

Timer = Callable[[SampledQuery], float]


def build_results_path(name: str, query: SampledQuery) -> str:
    return f"/{name}/search?q={query.url_encoded}"


def warm_up(
    server: ServerProcess, samplers: Mapping[str, QuerySampler], page_count: int = WARM_UP_PAGE_COUNT
) -> None:
    """Request `page_count` results pages, divided among the collections of `samplers`."""
    paths = [
        build_results_path(name, query)
        for name, sample_queries in samplers.items()
        for query in [*sample_queries(WARM_UP_QUERY_COUNT), *_sample_free_texts(sample_queries, 10)]
    ]
    for index in range(page_count):
        server.time_request(paths[index % len(paths)])


def time_results_pages(server: ServerProcess, samplers: Mapping[str, QuerySampler]) -> ResultTable:
    """Return the milliseconds of the results page in each collection of `samplers`."""
    columns = []
    for name, sample_queries in samplers.items():
        term_times, text_times = (
            [server.time_request(build_results_path(name, query)) for query in queries]
            for queries in (sample_queries(QUERY_COUNT), _sample_free_texts(sample_queries, QUERY_COUNT // 2))
        )
        columns.append(
            {
                "one term, median": median(term_times),
                "one broad term, median": median(term_times[::2]),
                "one narrow term, median": median(term_times[1::2]),
                "one term, 95th percentile": quantiles(term_times, n=20, method="inclusive")[-1],
                "two terms, ranked by passages, median": median(text_times),
            }
        )
    rows: list[Sequence[str | float]] = [
        [label, *(column[label] for column in columns)] for label in columns[0]
    ]
    return ResultTable("The results page, ms", ("query", *samplers), rows)


def compare_with_peers(
    server: ServerProcess, solr: SolrClient, settings: Settings, name: str, sample_queries: QuerySampler
) -> ResultTable:
    """Return the median times of Facetry and its peers on the same queries, with the same HTTP client."""
    facets = ",".join(meilisearch.FACET_NAMES)
    with meilisearch.run_meilisearch(settings, name) as peer, requests.Session() as solr_session:
        solr_session.auth, solr_session.trust_env = solr.credentials, False

        def time_page(query: SampledQuery) -> float:
            return server.time_request(build_results_path(name, query))

        def time_api(query: SampledQuery) -> float:
            return server.time_request(f"/api{build_results_path(name, query)}&facets={facets}")

        def time_meilisearch(query: SampledQuery) -> float:
            return peer.time_request(meilisearch.build_search_path(query.key))

        def time_solr(query: SampledQuery) -> float:
            return _time_bare_query(solr_session, f"{solr.url}/{name}_document/select", query)

        _compute_medians(sample_queries(WARM_UP_QUERY_COUNT), time_api, time_meilisearch, time_solr)
        page, page_peer, bare = _compute_medians(
            sample_queries(PEER_QUERY_COUNT), time_page, time_meilisearch, time_solr
        )
        api, api_peer = _compute_medians(sample_queries(PEER_QUERY_COUNT), time_api, time_meilisearch)
        text_page, text_peer = _compute_medians(
            _sample_free_texts(sample_queries, QUERY_COUNT // 2), time_page, time_meilisearch
        )
    comparisons = [
        ("results page, all facets", page, "Meilisearch, three facets", page_peer, "1"),
        ("results page, all facets", page, "bare Solr, three facets", bare, "3"),
        ("results page, two terms", text_page, "Meilisearch, three facets", text_peer, ""),
        (f"API, facets={facets}", api, "Meilisearch, three facets", api_peer, "0.5"),
    ]
    columns = ("what", "median ms", "against", "median ms", "times as long", "target, at most")
    rows = [(*row[:4], row[1] / row[3], row[4]) for row in comparisons]
    return ResultTable(f"Beside the peers, in {name}", columns, rows)


def _compute_medians(queries: Sequence[SampledQuery], *timers: Timer) -> list[float]:
    """Return the median of each of `timers`, which take turns on each of `queries`."""
    times_by_query = [[timer(query) for timer in timers] for query in queries]
    return [*map(median, zip(*times_by_query, strict=True))]


def _sample_free_texts(sample_queries: QuerySampler, count: int) -> list[SampledQuery]:
    """Return `count` queries of a broad and a narrow term, which few papers share."""
    texts = [" ".join(query.key for query in sample_queries(2)) for _ in range(count)]
    return [SampledQuery(text, text) for text in texts]


def _time_bare_query(session: requests.Session, url: str, query: SampledQuery) -> float:
    """Return the milliseconds of a keyword query with three facets, sent to the Solr handler at `url`."""
    parameters = {
        **{"q": query.key, "defType": "dismax", "qf": "title abstract", "mm": "100%"},
        **{"rows": "20", "fl": "paperId,title", "facet": "true", "facet.limit": "10", "facet.mincount": "1"},
        "facet.field": meilisearch.FACET_NAMES,
    }
    started = time.perf_counter()
    session.get(url, params=parameters).raise_for_status()
    return 1000 * (time.perf_counter() - started)
