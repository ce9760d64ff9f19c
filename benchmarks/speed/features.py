"""Every feature that reads, through its page, its API route and its command."""

import random
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from statistics import median
from urllib.parse import quote

from benchmarks.speed.programs import ServerProcess, build_environment, build_facetry_command
from benchmarks.speed.queries import QuerySampler
from benchmarks.table import ResultTable
from facetry.settings import Settings
from indexer.catalog.statements.general_terms import is_general_term
from portal.search.collection import Collection
from portal.search.facets.counts import FieldFacetRequest, count_rows_by_value
from portal.text.subterms import are_terms_disjoint
from solr_config.client import SolrClient
from solr_config.query import TermQuery

Inputs = dict[str, str]

ROUTE_SAMPLE_COUNT, TARGET_SAMPLE_COUNT, COMMAND_SAMPLE_COUNT = 6, 16, 2
PROPERTY_COUNT = 40  # the most reported ones

# The page of each feature below /NAME/, and whether /api/NAME/ has the same route.
ROUTES = {
    "results": ("search?q={query}", True),
    "sentences": ("search?q={query}&view=sentences", True),
    "all papers": ("search", True),
    "a question's answers": ("search?q=what+causes+{key}", True),
    "a facet's list": ("facet/compound?q={query}", True),
    "findings": ("findings?subject={key}&object={related_key}", True),
    "quantities": ("quantities?property={property}", True),
    "evidence": ("evidence?statement={key}+affects+{related_key}", True),
    "passages": ("passages?q={query}", True),
    "summary": ("summary?concept={key}", True),
    "research thread": ("thread?q={query}", True),
    "paper": ("paper/{paper_id}", True),
    "concept": ("concept/{key}", False),
    "author": ("author/{author}", False),
    "ontology tree": ("ontology/{concept_key}", False),
    "feed": ("feed?q={query}", False),
    "home": ("", False),
}
SUGGESTION_PATHS = {
    "autocomplete, the list": "/api/{name}/suggest?q={prefix}&counts=false",
    "autocomplete, with counts": "/api/{name}/suggest?q={prefix}",
}
# The greatest multiple of a results page.
TARGETS = {
    "findings": 3,
    "quantities": 3,
    "a question's answers": 3,
    "evidence": 5,
    **dict.fromkeys(SUGGESTION_PATHS, 0.25),
}
COMMANDS = (
    ("search", "{query}"),
    ("search", "{key} {related_key}"),
    ("passages", "{key}"),
    ("summarize", "{key}"),
    ("findings", "{key}", "{related_key}"),
    ("quantities", "{property}"),
    ("evidence", "{key} affects {related_key}"),
    ("export", "{query}"),
    ("status",),
)


def time_routes(
    server: ServerProcess, solr: SolrClient, settings: Settings, samplers: Mapping[str, QuerySampler]
) -> ResultTable:
    """Return the median milliseconds of each page and API route, in each collection of `samplers`."""
    inputs = [_iter_inputs(solr, settings, *item) for item in samplers.items()]
    rows: list[Sequence[str | float]] = []
    for label, template in _list_path_templates().items():
        # The first request compiles templates and loads models.
        times = [
            [server.time_request(_format_path(template, next(stream))) for _ in range(ROUTE_SAMPLE_COUNT + 1)]
            for stream in inputs
        ]
        rows.append([label, *(median(collection_times[1:]) for collection_times in times)])
    return ResultTable("Every feature, median ms", ("feature", *samplers), rows)


def compare_with_results_page(
    server: ServerProcess,
    solr: SolrClient,
    settings: Settings,
    name: str,
    samplers: Mapping[str, QuerySampler],
) -> ResultTable:
    """Return the features of TARGETS as multiples of the results page, which goes second on each query."""
    templates, inputs = _list_path_templates(), _iter_inputs(solr, settings, name, samplers[name])
    rows = []
    for label, target in TARGETS.items():
        pairs = [
            [server.time_request(_format_path(templates[route], values)) for route in (label, "results")]
            for _, values in zip(range(TARGET_SAMPLE_COUNT), inputs, strict=False)
        ]
        feature_ms, page_ms = map(median, zip(*pairs, strict=True))
        rows.append((label, feature_ms, page_ms, feature_ms / page_ms, str(target)))
    columns = ("feature", "median ms", "results page", "times as long", "target, at most")
    return ResultTable(f"Features against the results page, in {name}", columns, rows)


def time_commands(solr: SolrClient, settings: Settings, samplers: Mapping[str, QuerySampler]) -> ResultTable:
    """Return the milliseconds of each command from start to exit, in each collection of `samplers`."""
    environment = build_environment(settings)
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode

    def time_command(command: tuple[str, ...], values: Inputs) -> float:
        arguments = build_facetry_command(
            *(word.format_map(values) for word in command), "-c", values["name"]
        )
        started = time.perf_counter()
        subprocess.run(arguments, env=environment, capture_output=True, check=True)
        return 1000 * (time.perf_counter() - started)

    inputs = [_iter_inputs(solr, settings, *item) for item in samplers.items()]
    for command in COMMANDS:  # writes the bytecode
        time_command(command, next(inputs[0]))
    rows: list[Sequence[str | float]] = [
        [
            f"`facetry {' '.join(command)}`",
            *(
                median(time_command(command, next(stream)) for _ in range(COMMAND_SAMPLE_COUNT))
                for stream in inputs
            ),
        ]
        for command in COMMANDS
    ]
    return ResultTable("Commands with Solr running, median ms", ("command", *samplers), rows)


def _list_path_templates() -> dict[str, str]:
    """Return the path template of each page and API route, by its label."""
    templates = {}
    for label, (path, has_api) in ROUTES.items():
        templates[label] = f"/{{name}}/{path}"
        if has_api:
            templates[f"{label}, API"] = f"/api/{{name}}/{path}"
    return templates | SUGGESTION_PATHS


def _format_path(template: str, values: Inputs) -> str:
    return template.format_map({name: quote(value) for name, value in values.items()})


def _iter_inputs(
    solr: SolrClient, settings: Settings, name: str, sample_queries: QuerySampler
) -> Iterator[Inputs]:
    """Yield the values for the templates, each time with an unused query and a term that its papers share."""
    with Collection.open(settings.home, solr, name) as collection:
        catalog, paper_ids = collection.catalog, collection.catalog.list_paper_ids()
        concept_keys = catalog.fetch_column(
            "SELECT key FROM concept CROSS JOIN object USING (key) WHERE papers"
        )
        properties = catalog.fetch_column(
            "SELECT name FROM quantity_usage WHERE symbol = '' AND length(name) > 2"
            " GROUP BY name ORDER BY sum(papers) DESC LIMIT ?",
            PROPERTY_COUNT,
        )
        property_stream = cycle(random.sample(properties, len(properties)))
        while True:
            for query in sample_queries(2):
                counts = count_rows_by_value(
                    collection.generation,
                    "document",
                    TermQuery("objects", query.key),
                    FieldFacetRequest("objects", 30),
                )
                related_keys = (
                    key
                    for key, _ in counts
                    if are_terms_disjoint(key, query.key) and not is_general_term(key)
                )
                papers = catalog.get_papers(random.sample(paper_ids, 10))
                yield {
                    "name": name,
                    "query": query.text,
                    "key": query.key,
                    "prefix": query.key[:4],
                    "related_key": next(related_keys, "outcome"),
                    "concept_key": random.choice(concept_keys),
                    "property": next(property_stream),
                    "paper_id": papers[0].id,
                    "author": next((author.name for paper in papers for author in paper.record.authors), ""),
                }
