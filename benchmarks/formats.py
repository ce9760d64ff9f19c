"""The accuracy and speed of the file readers on real exports, against `formats/expected.json`."""

import json
import time
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import Any

from benchmarks.table import ResultTable
from facetry.models.record import Record
from facetry.settings import Settings
from indexer.sources.files import read_paths

_EXCLUDED_PREFIXES = ("pdf/", "esearch/")
_TIMED_FILES = ("arxiv/physics-00.jsonl.gz", "pubmed/pubmed-0.jsonl.gz")


def run(data_directory: Path, settings: Settings) -> list[ResultTable]:
    """Return tables of the files read as expected, of the differences, and of reading speed."""
    formats_directory = data_directory / "formats"
    results_by_format: dict[str, list[tuple[int, bool]]] = defaultdict(list)
    differences = []
    for expected in json.loads((formats_directory / "expected.json").read_text(encoding="utf-8")):
        name = expected["file"]
        if not name.startswith(_EXCLUDED_PREFIXES):
            records = [entry for entry in read_paths([formats_directory / name]) if isinstance(entry, Record)]
            file_differences = _find_differences(records, expected)
            differences += [(name, *difference) for difference in file_differences]
            results_by_format[name.partition("/")[0]].append((len(records), not file_differences))
    totals: list[tuple[str, int, int, int]] = [
        (
            name,
            len(files),
            sum(is_as_expected for _, is_as_expected in files),
            sum(count for count, _ in files),
        )
        for name, files in results_by_format.items()
    ]
    return [
        ResultTable("Files read as expected", ["format", "files", "as expected", "records"], totals),
        ResultTable("Differences", ["file", "value", "expected", "read"], differences),
        ResultTable(
            "Reading speed",
            ["file", "records", "CPU ms a record"],
            [_measure_reading_speed(data_directory, name) for name in _TIMED_FILES],
        ),
    ]


def _find_differences(records: list[Record], expected: dict[str, Any]) -> list[tuple[str, str, str]]:
    """Return (property, expected value, actual value) for each mismatch of `records` with `expected`."""
    first_record = records[0] if records else Record()
    actual = {
        "records": len(records),
        "with_abstract": sum(bool(record.abstract) for record in records),
        "first_title": first_record.title,
        "first_author_family": first_record.authors[0].family if first_record.authors else None,
        "first_year": first_record.year,
    }
    return [
        (name, str(expected[name]), str(value))
        for name, value in actual.items()
        if _normalize_value(value)
        not in map(_normalize_value, [expected[name], *expected.get(f"{name}_alternatives", ())])
    ]


def _normalize_value(value: object) -> str:
    """Return `value` as text without case, spaces or punctuation."""
    text = unicodedata.normalize("NFC", "" if value is None else str(value))
    return "".join(filter(str.isalnum, text.casefold()))


def _measure_reading_speed(data_directory: Path, name: str) -> tuple[str, int, float]:
    """Return the file's `name`, its record count, and the CPU milliseconds to read one record."""
    start = time.process_time()
    record_count = sum(1 for _ in read_paths([data_directory / name]))
    return name, record_count, (time.process_time() - start) * 1000 / record_count
