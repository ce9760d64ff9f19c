"""Exports of whole collections over HTTP, and the comparison with an earlier release."""

import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

from benchmarks.speed.pages import QUERY_COUNT, WARM_UP_PAGE_COUNT, build_results_path, warm_up
from benchmarks.speed.programs import ServerProcess, measure_command, run_server_process
from benchmarks.speed.queries import QuerySampler
from benchmarks.table import ResultTable
from facetry.settings import Settings
from indexer.store.paths import list_collection_names

FORMATS = ("ris", "csv")
CHUNK_BYTES = 1 << 20


def time_exports(server: ServerProcess, names: Sequence[str]) -> ResultTable:
    """Return the papers a second of each of FORMATS, for the whole of each collection of `names`."""
    rows: list[Sequence[str | float]] = [
        [format_name, *(round(_measure_export_rate(server, name, format_name)) for name in names)]
        for format_name in FORMATS
    ]
    return ResultTable("Export of a whole collection, papers a second", ("format", *names), rows)


def compare_with_baseline(
    server: ServerProcess,
    data: Path,
    settings: Settings,
    checkout: Path,
    name: str,
    sample_queries: QuerySampler,
) -> ResultTable:
    """Return the times of the exports and the results page of `name`, here and in the release at `checkout`.

    That release has its own home. If `name` is missing there, it indexes the first 10,000 papers of `data`.
    """
    baseline_settings = replace(settings, home=settings.home / "baseline")
    command = ["env", "-C", str(checkout), "PYTHONPATH=.", sys.executable, "-m", "portal.cli"]
    if name not in list_collection_names(baseline_settings.home):
        papers_path = min((data / "arxiv").resolve().glob("*.jsonl.gz"))
        ontology_path = (data / "ontologies" / "physh_skos_compat.ttl").resolve()
        arguments = ["index", str(papers_path), "-c", name, "--ontology", str(ontology_path)]
        measure_command([*command, *arguments], baseline_settings)
    with run_server_process([*command, "serve"], baseline_settings) as baseline:
        servers = server, baseline
        warm_up(baseline, {name: sample_queries}, WARM_UP_PAGE_COUNT // 2)
        paths = [build_results_path(name, query) for query in sample_queries(QUERY_COUNT)]
        times = [[each.time_request(path) for each in servers] for path in paths]
        times_by_label = {"results page, median ms": [*map(median, zip(*times, strict=True))]}
        for format_name in FORMATS:
            times_by_label[f"{format_name} export, ms for 1,000 papers"] = [
                1e6 / median(_measure_export_rate(each, name, format_name) for _ in range(3))
                for each in servers
            ]
    rows = [(label, now, before, now / before) for label, (now, before) in times_by_label.items()]
    return ResultTable(f"Beside the baseline, in {name}", ("what", "now", "baseline", "times as long"), rows)


def _measure_export_rate(server: ServerProcess, name: str, format_name: str) -> float:
    """Return the papers a second at which the whole collection `name` is downloaded."""
    started = time.perf_counter()
    with server.session.get(f"{server.address}/{name}/export/{format_name}", stream=True) as response:
        response.raise_for_status()
        for _ in response.iter_content(CHUNK_BYTES):
            pass
    return int(response.headers["X-Total-Count"]) / (time.perf_counter() - started)
