"""The recall, false merges and speed of deduplication, through the reader, the importer and the store."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from benchmarks.splits import is_held_out_by_sha256
from benchmarks.table import ResultTable, read_jsonl
from facetry.models.record import Author, Record
from facetry.settings import Settings
from indexer.sources.files import read_paths
from indexer.store.importer import Importer
from indexer.store.papers import load_record
from indexer.store.store import Store

GOLD_SETS = ("cytology_screening", "diabetes", "stroke")
BLOCK_SIZES = (2000, 4000, 8000)

_TITLE = "Annual report of the regional screening programme"
_RECORD_FACTORIES: dict[str, Callable[[int], Record]] = {
    "one title, different papers": lambda n: Record(
        title=_TITLE, authors=(Author("Author", "A."),), date="2020", volume=str(n), pages=str(n)
    ),
    "one title, one paper": lambda n: Record(
        title=_TITLE, authors=(Author("Author", "A."),), date="2020", url=f"https://example.org/{n}"
    ),
    "one DOI, different papers": lambda n: Record(title=f"Abstract {n} of the meeting", doi="10.1000/a"),
    "one DOI, one paper": lambda n: Record(title=_TITLE, doi="10.1000/a", url=f"https://example.org/{n}"),
}


class TimedImport(NamedTuple):
    """The result of an import: the records of each paper, the number of doubtful pairs, and the CPU time."""

    papers: list[list[Record]]
    doubtful_count: int
    cpu_seconds: float


def run(data_directory: Path, settings: Settings) -> list[ResultTable]:
    """Return tables of the accuracy on the gold sets, and of the time for records that share a key."""
    accuracy_rows = []
    for name in GOLD_SETS:
        records, cluster_by_id = load_gold_set(data_directory, name)
        blanked_records = [
            structs.replace(record, doi="", abstract="", pmid="", pmcid="") for record in records
        ]
        accuracy_rows.append((name, len(records), *_measure_accuracy(records, cluster_by_id)))
        if blanked_records != records:
            label = f"{name}, without identifiers and abstracts"
            accuracy_rows.append((label, len(records), *_measure_accuracy(blanked_records, cluster_by_id)))
    time_rows: list[tuple[str | float, ...]] = [
        (name, *(import_records([*map(create_record, range(size))]).cpu_seconds for size in BLOCK_SIZES))
        for name, create_record in _RECORD_FACTORIES.items()
    ]
    columns = ["set", "records", "recall", "recall, held-out half", "false merges", "doubtful pairs", "CPU s"]
    return [
        ResultTable("Duplicates", columns, accuracy_rows),
        ResultTable(
            "CPU seconds for records that share a key", ["records", *map(str, BLOCK_SIZES)], time_rows
        ),
    ]


def load_gold_set(data_directory: Path, name: str) -> tuple[list[Record], dict[str, str]]:
    """Return the records of the set `name`, and for each record id the lowest id in its gold cluster."""
    directory = data_directory / "duplicates"
    records = [entry for entry in read_paths([directory / f"{name}.csv.gz"]) if isinstance(entry, Record)]
    cluster_by_id = {record.id: record.id for record in records}
    for cluster in read_jsonl(directory / f"{name}.clusters.jsonl.gz"):
        cluster_by_id |= dict.fromkeys(cluster["ids"], min(cluster["ids"]))
    return records, cluster_by_id


def import_records(records: Sequence[Record]) -> TimedImport:
    """Import `records` into an empty temporary store, and return its papers."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "store.sqlite"
        Store.create(path)
        with Store.open_path(path) as store:
            start = time.process_time()
            with store.transaction():
                importer = Importer(store, "benchmark")
                importer.import_entries(records)
                importer.finish()
            cpu_seconds = time.process_time() - start
            records_by_paper = defaultdict(list)
            for row_id, paper_id in store.execute("SELECT id, paper FROM record").fetchall():
                records_by_paper[paper_id].append(load_record(store, row_id))
    return TimedImport(list(records_by_paper.values()), importer.report.doubtful, cpu_seconds)


def _measure_accuracy(
    records: list[Record], cluster_by_id: dict[str, str]
) -> tuple[float, float, int, int, float]:
    """Return the recall, that on the held-out half, the false merges, the doubtful pairs and the CPU time."""
    result = import_records(records)
    clusters_by_paper = [[cluster_by_id[record.id] for record in paper] for paper in result.papers]
    recalls = []
    for cluster_ids in (
        set(cluster_by_id.values()),
        set(filter(is_held_out_by_sha256, cluster_by_id.values())),
    ):
        merged_count = sum(
            paper.count(key) - 1 for paper in clusters_by_paper for key in cluster_ids & set(paper)
        )
        redundant_count = sum(key in cluster_ids for key in cluster_by_id.values()) - len(cluster_ids)
        recalls.append(merged_count / redundant_count)
    false_merge_count = sum(len(set(paper)) - 1 for paper in clusters_by_paper)
    return recalls[0], recalls[1], false_merge_count, result.doubtful_count, result.cpu_seconds
