"""`facetry index` from an empty collection to published, with Solr already running."""

import gzip
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed.cpu_usage import CpuUsage, measure_cpu_usage
from benchmarks.speed.programs import ResourceUsage, build_facetry_command, measure_command
from benchmarks.table import ResultTable
from facetry.settings import Settings
from indexer.store.paths import list_collection_names

SMALL, MEDIUM, LARGE, PUBMED = "speed-1000", "speed-10000", "speed-100000", "pubmed"
SMALL_PAPER_COUNT, UPDATE_PAPER_COUNT = 1000, 100
ESTIMATED_CORE_COUNT = 32
STOCK, REINDEX, UPDATE = "stock spaCy parsing 10,000", "reindex 10,000 after adding UAT", "index those 100"
LABEL_BY_COLLECTION = {
    SMALL: "index 1,000",
    MEDIUM: "index 10,000",
    LARGE: "index 100,000, less 100",
    PUBMED: "index PubMed with MeSH",
}


class BuildInputs(NamedTuple):
    """The files of the benchmark collections."""

    arguments_by_collection: dict[str, list[object]]  # of `facetry index`; the first is a file of papers
    update_path: Path  # the papers that LARGE lacks


def run(data: Path, settings: Settings) -> list[ResultTable]:
    """Build the benchmark collections, and return their costs and the ratios that have targets.

    LARGE and PUBMED take long, so they are kept, and not measured, if they exist.
    """
    usages: dict[str, ResourceUsage] = {}
    cpu_usages: dict[str, CpuUsage] = {}
    existing_names = list_collection_names(settings.home)

    def measure_full_build(name: str) -> None:
        if name in existing_names:
            _measure_facetry(settings, "collections", "delete", name, "--yes")
        label, arguments = LABEL_BY_COLLECTION[name], inputs.arguments_by_collection[name]
        with measure_cpu_usage(settings) as cpu_usages[label]:
            usages[label] = _measure_facetry(settings, "index", *arguments, "-c", name)

    with _prepare_inputs(data) as inputs:
        measure_full_build(SMALL)
        medium_path = str(inputs.arguments_by_collection[MEDIUM][0])
        usages[STOCK] = measure_command(
            [sys.executable, "-m", "benchmarks.speed.stock", medium_path], settings
        )
        measure_full_build(MEDIUM)
        usages[REINDEX] = _measure_facetry(
            settings, "ontology", "add", data / "ontologies/uat.rdf", "-c", MEDIUM
        )
        if LARGE not in existing_names:
            measure_full_build(LARGE)
            usages[UPDATE] = _measure_facetry(settings, "index", inputs.update_path, "-c", LARGE)
        if PUBMED not in existing_names:
            measure_full_build(PUBMED)
    rows = [(label, usage.seconds, usage.megabytes) for label, usage in usages.items()]
    return [
        ResultTable("Indexing", ("run", "seconds", "peak MB"), rows),
        ResultTable("Indexing against its targets", ("what", "measured", "target"), _list_ratios(usages)),
        _build_cpu_table(cpu_usages),
    ]


def build_missing_collections(data: Path, settings: Settings) -> None:
    """Build each benchmark collection that the home of `settings` lacks."""
    existing_names = list_collection_names(settings.home)
    with _prepare_inputs(data) as inputs:
        for name, arguments in inputs.arguments_by_collection.items():
            if name not in existing_names:
                extra_paths = [inputs.update_path] if name == LARGE else []
                _measure_facetry(settings, "index", *extra_paths, *arguments, "-c", name)


@contextmanager
def _prepare_inputs(data: Path) -> Iterator[BuildInputs]:
    """Yield the inputs from the directory `data`. Some are temporary files."""
    shards = sorted((data / "arxiv").glob("*.jsonl.gz"))
    physh = ["--ontology", data / "ontologies" / "physh_skos_compat.ttl"]
    with tempfile.TemporaryDirectory() as temporary_directory:
        small_path, update_path, remainder_path = (
            Path(temporary_directory, f"{part}.jsonl") for part in ("first", "new", "rest")
        )
        with gzip.open(shards[-1]) as lines:
            update_path.write_bytes(b"".join(islice(lines, UPDATE_PAPER_COUNT)))
            remainder_path.write_bytes(b"".join(lines))
        with gzip.open(shards[1]) as lines:
            small_path.write_bytes(b"".join(islice(lines, SMALL_PAPER_COUNT)))
        arguments_by_collection: dict[str, list[object]] = {
            SMALL: [small_path, *physh],
            MEDIUM: [shards[0], *physh],
            LARGE: [*shards[:-1], remainder_path, *physh],
            PUBMED: [data / "pubmed", "--ontology", data / "ontologies" / "mesh2019.xml.gz"],
        }
        yield BuildInputs(arguments_by_collection, update_path)


def _measure_facetry(settings: Settings, *arguments: object) -> ResourceUsage:
    """Run `facetry` with `arguments`, and return its time and peak memory."""
    return measure_command(build_facetry_command(*arguments), settings)


def _list_ratios(usages: dict[str, ResourceUsage]) -> list[tuple[str, float, str]]:
    """Return (description, ratio, target) for each target whose runs are among `usages`."""
    medium = usages[LABEL_BY_COLLECTION[MEDIUM]]
    ratios = [
        ("index 10,000: times faster than stock spaCy", usages[STOCK].seconds / medium.seconds, "2 or more"),
        ("reindex: times faster than the first build", medium.seconds / usages[REINDEX].seconds, "2 or more"),
    ]
    if large := usages.get(LABEL_BY_COLLECTION[LARGE]):
        ratios += [
            ("100,000: times the time of 10,000", large.seconds / medium.seconds, "11 at most"),
            ("100,000: times the memory of 10,000", large.megabytes / medium.megabytes, "1.5 at most"),
            ("100 more: percent of the full build", 100 * usages[UPDATE].seconds / large.seconds, "under 1"),
        ]
    return ratios


def _build_cpu_table(cpu_usages: dict[str, CpuUsage]) -> ResultTable:
    """Return the CPU seconds by process and the serial share of each build of `cpu_usages`."""
    columns = ("run", "main process", "workers", "Solr", "serial percent")
    rows = [
        (
            *(label, usage.main_seconds, usage.worker_seconds, usage.solr_seconds),
            *(100 * usage.serial_share, usage.estimate_seconds(ESTIMATED_CORE_COUNT)),
        )
        for label, usage in cpu_usages.items()
    ]
    return ResultTable("CPU seconds", (*columns, f"estimated seconds on {ESTIMATED_CORE_COUNT} cores"), rows)
