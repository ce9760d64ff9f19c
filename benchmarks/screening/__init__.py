"""Screening projects: the time to the next paper, and the recall at which the stopping rule is met."""

from pathlib import Path

from benchmarks.screening.latency import measure_latency
from benchmarks.screening.stopping import build_stopping_table, simulate_reading_orders
from benchmarks.table import ResultTable
from facetry.settings import Settings


def run(data_directory: Path, settings: Settings) -> list[ResultTable]:
    """Return both tables. It needs the collections that the benchmarks `speed` and `reviews` build."""
    return [
        measure_latency(settings),
        build_stopping_table(simulate_reading_orders(data_directory, settings)),
    ]
