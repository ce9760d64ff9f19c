"""Speed and scale: indexing, the results page beside its peers, every feature, exports and load.

`python -m benchmarks.speed` runs single parts. Collections that exist in FACETRY_HOME are reused.
"""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.speed import exports, features, indexing, load, meilisearch, pages
from benchmarks.speed.indexing import LARGE, MEDIUM, PUBMED, SMALL
from benchmarks.speed.programs import build_facetry_command, run_server_process
from benchmarks.speed.queries import create_query_sampler
from benchmarks.table import ResultTable
from facetry.settings import Settings
from solr_config.connection import connect_to_solr

PARTS = ("indexing", "meilisearch", "pages", "features", "commands", "exports", "load")
COLLECTION_NAMES = (SMALL, MEDIUM, PUBMED, LARGE)
BASELINE_VARIABLE = "FACETRY_BASELINE"  # a checkout of an earlier release, to compare with


def run(data: Path, settings: Settings) -> Iterator[ResultTable]:
    """Yield the tables of every part."""
    return run_parts(data, settings, PARTS)


def run_parts(
    data: Path, settings: Settings, parts: Sequence[str], names: Sequence[str] = ()
) -> Iterator[ResultTable]:
    """Yield the tables of `parts` for the collections `names`. The targets are measured on the last of them.

    By default these are COLLECTION_NAMES, which are built from `data` where they are missing.
    """
    with connect_to_solr(settings) as solr:
        if "indexing" in parts:
            yield from indexing.run(data, settings)
        if not names:
            indexing.build_missing_collections(data, settings)
        samplers = {name: create_query_sampler(settings, name) for name in names or COLLECTION_NAMES}
        *_, main_name = samplers
        if "meilisearch" in parts:
            with meilisearch.run_meilisearch(settings, main_name):
                pass  # builds the index, which the part "pages" would otherwise wait for
        if not {"pages", "features", "exports"}.isdisjoint(parts):
            with run_server_process(build_facetry_command("serve"), settings) as server:
                pages.warm_up(server, samplers)
                if "features" in parts:
                    yield features.time_routes(server, solr, settings, samplers)
                    yield features.compare_with_results_page(server, solr, settings, main_name, samplers)
                if "pages" in parts:
                    yield pages.time_results_pages(server, samplers)
                    yield pages.compare_with_peers(server, solr, settings, main_name, samplers[main_name])
                if "exports" in parts:
                    yield exports.time_exports(server, list(samplers))
                    if baseline := os.environ.get(BASELINE_VARIABLE):
                        name = MEDIUM if MEDIUM in samplers else main_name
                        yield exports.compare_with_baseline(
                            server, data, settings, Path(baseline), name, samplers[name]
                        )
        if "commands" in parts:
            yield features.time_commands(solr, settings, samplers)
        if "load" in parts:
            yield from load.run(settings, main_name)
