"""The input files and the result tables of the benchmarks."""

import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class ResultTable:
    """A titled table of measurements."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | int | float]]

    def to_markdown(self) -> str:
        """Return the table under a heading, with floats rounded to three decimals."""
        body = [
            [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row] for row in self.rows
        ]
        lines = [self.columns, ["---"] * len(self.columns), *body]
        return f"## {self.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def read_jsonl(path: Path) -> list[dict[str, Any]]:
    """Return the objects of the JSON Lines file at `path`, which may be gzipped."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
