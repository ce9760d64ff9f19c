"""The geometry of the plot of papers found against papers read."""

import math
from typing import NamedTuple

from portal.features.screening.ledger import Ledger

MAX_TICK_COUNT = 5


class RecallPlot(NamedTuple):
    """A step curve in a view box of 100 by 100, with y upwards, and the values at evenly spaced ticks."""

    path: str
    read_count: int
    found_count: int
    read_ticks: range
    found_ticks: range


def build_recall_plot(ledger: Ledger) -> RecallPlot:
    """Return the plot of the visible papers of `ledger`, in reading order. All but excluded are found."""
    papers = [paper for paper in ledger.papers.values() if not paper.is_hidden]
    read_counts = [count for count, paper in enumerate(papers, 1) if paper.verdict != "exclude"]
    read_ticks, found_ticks = _choose_ticks(len(papers)), _choose_ticks(len(read_counts))
    x_scale, y_scale = 100 / read_ticks[-1], 100 / found_ticks[-1]
    steps = "".join(
        f"H{read_count * x_scale:.2f}V{100 - found_count * y_scale:.2f}"
        for found_count, read_count in enumerate(read_counts, 1)
    )
    path = f"M0 100{steps}H{len(papers) * x_scale:.2f}"
    return RecallPlot(path, len(papers), len(read_counts), read_ticks, found_ticks)


def _choose_ticks(maximum: int) -> range:
    """Return round numbers from 0 to at least `maximum`, in at most MAX_TICK_COUNT steps."""
    maximum = max(maximum, 1)
    steps = (factor * 10**exponent for exponent in range(len(str(maximum))) for factor in (1, 2, 5))
    step = next(step for step in steps if step * MAX_TICK_COUNT >= maximum)
    return range(0, math.ceil(maximum / step) * step + 1, step)
