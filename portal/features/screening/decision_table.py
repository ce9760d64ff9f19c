"""Reads the tables of a screening export, as written or as a spreadsheet or another tool saves them."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, get_args
from unicodedata import normalize

from facetry.column_aliases import create_header_matcher
from facetry.errors import InputError
from facetry.parameters import Parameters
from facetry.tables import MissingHeaderError, TableError, TableRow, read_table
from facetry.text.normalization import normalize_line
from facetry.text.spreadsheet import unescape_formulas
from portal.features.screening.decisions import MAX_DECISIONS, DecisionOrigin, Verdict, clean_name
from portal.features.screening.project import Judgement

COLUMN_ALIASES = {
    "decision": "decision|verdict|included|label|label included|asreview label|final included|relevant",
    "id": "id|paper id|identifier",
    "doi": "doi",
    "pmid": "pmid|pubmed id",
    "title": "title|primary title",
    "reason": "reason|exclusion reason|reason for exclusion",
    "note": "note|comment|asreview note",
    "screener": "screener|reviewer",
    "decided": "decided",
    "origin": "origin",
    "resolution": "resolution",
    "undone": "undone",
    "number": "number",
    "statement": "statement",
}
VERDICT_ALIASES: dict[Verdict, str] = {
    "include": "include|included|relevant|yes|y|true|1",
    "exclude": "exclude|excluded|irrelevant|not relevant|no|n|false|0",
    "maybe": "maybe|unsure|unclear|?",
}
UNDECIDED_VALUES = ("", "-1", "undecided", "n/a", "hidden")  # ASReview writes -1
PROTOCOL_HEADER = ("setting", "value")
UNREAD_HEADER = "unscreened id"
MAX_CLOCK_SKEW = timedelta(minutes=10)

_get_column_field = create_header_matcher(COLUMN_ALIASES)
_VERDICT_BY_ALIAS = {
    alias: verdict for verdict, aliases in VERDICT_ALIASES.items() for alias in aliases.split("|")
}
_ORIGIN_BY_NAME: dict[str, DecisionOrigin] = {origin: origin for origin in get_args(DecisionOrigin)}
_FORMATTED_NUMBER_PATTERN = re.compile(r"(\d{1,3}(?:[,. \xa0\u202f']\d{3})+|-?\d+)(?:[.,]0{1,2})?")


class DecisionRow(NamedTuple):
    """A row with a decision. A missing value is empty, and the times are ISO 8601 in UTC."""

    line_number: int
    id: str
    doi: str
    pmid: str
    title: str
    judgement: Judgement
    screener_name: str
    decided: str
    undone: str


class DecisionTable(NamedTuple):
    """The rows of a table that have a decision, and the number whose decision a blinded export hides."""

    rows: list[DecisionRow]
    hidden_count: int


def read_decision_rows(data: bytes) -> DecisionTable:
    """Return the rows with a decision in the CSV file or workbook `data`, in the order of their `number`.

    Raise InputError, naming the line, if any value is invalid.
    """
    try:
        table = read_table(data, _get_column_field, ["decision"], keep_line_breaks=True)
    except MissingHeaderError:
        aliases = COLUMN_ALIASES["decision"].replace("|", ", ")
        raise InputError(f"The file needs a header row, with a column named one of: {aliases}.") from None
    except TableError as error:
        raise InputError(f"The file cannot be read: {error}.") from error
    values = [_normalize_number(row.cells["decision"]).lower() for row in table]
    table = [row for row, value in zip(table, values, strict=True) if value not in UNDECIDED_VALUES]
    if len(table) > MAX_DECISIONS:
        raise InputError(f"The file has {len(table):,} decisions, and the limit is {MAX_DECISIONS:,}.")
    if len(statements := {row.cells.get("statement", "") for row in table} - {""}) > 1:
        raise InputError(
            f"The file has decisions under {len(statements)} values of `statement`, and a project has one. "
            "Delete the other statements' rows."
        )
    numbers = [_normalize_number(row.cells.get("number", "")) for row in table]
    if all(re.fullmatch(r"[0-9]{1,9}", number) for number in numbers):  # restores the order after a sort
        table = [
            row for _, row in sorted(zip(map(int, numbers), table, strict=True), key=lambda pair: pair[0])
        ]
    return DecisionTable(list(map(_parse_row, table)), values.count("hidden"))


def read_protocol_settings(data: bytes) -> Parameters:
    """Return the (setting, value) rows of an exported workbook `data`, or none for any other table."""
    return [(cells["setting"], cells["value"]) for cells in _read_optional_sheet(data, *PROTOCOL_HEADER)]


def read_unread_ids(data: bytes) -> list[str]:
    """Return the ids of the unscreened candidates of an exported workbook `data`."""
    return [cells[UNREAD_HEADER] for cells in _read_optional_sheet(data, UNREAD_HEADER)]


def _read_optional_sheet(data: bytes, *column_names: str) -> list[dict[str, str]]:
    """Return the rows of the sheet of `data` that has `column_names`, or none if no sheet has them."""
    fields = {name: name for name in column_names}
    try:
        rows = read_table(data, lambda cell: fields.get(cell.strip().lower()), fields, keep_line_breaks=True)
    except MissingHeaderError:
        return []
    return [row.cells for row in rows]


def _parse_row(row: TableRow) -> DecisionRow:
    """Return the decision in `row`, or raise InputError with its line number."""
    cells = dict.fromkeys(COLUMN_ALIASES, "") | {
        name: unescape_formulas(cell) for name, cell in row.cells.items()
    }
    try:
        if not any(cells[name] for name in ("id", "doi", "pmid", "title")):
            raise InputError("The row needs an `id`, a `doi`, a `pmid` or a `title`.")
        judgement = Judgement.parse(
            verdict=_parse_verdict(cells, "decision"),
            origin=_ORIGIN_BY_NAME.get(cells["origin"].lower(), "file"),
            reason=cells["reason"],
            note=cells["note"],
            is_resolution=bool(cells["resolution"]) and _parse_verdict(cells, "resolution") == "include",
        )
        return DecisionRow(
            row.line_number,
            cells["id"],
            cells["doi"],
            _normalize_number(normalize("NFKC", cells["pmid"])),
            normalize_line(cells["title"]),
            judgement,
            clean_name("screener", cells["screener"]),
            parse_time(cells, "decided"),
            parse_time(cells, "undone"),
        )
    except InputError as error:
        raise InputError(f"Line {row.line_number}: {error} Nothing was imported.") from None


def _parse_verdict(cells: Mapping[str, str], field: str) -> Verdict:
    """Return the verdict in the cell `field`, where "yes" is "include", or raise InputError."""
    if verdict := _VERDICT_BY_ALIAS.get(_normalize_number(" ".join(cells[field].lower().split()))):
        return verdict
    expected = "include, exclude or maybe" if field == "decision" else "yes or no"
    raise InputError(f"`{field}` must be {expected}, not {cells[field][:40]!r}.")


def parse_time(cells: Mapping[str, str], field: str) -> str:
    """Return the ISO 8601 time in the cell `field` in UTC, the default zone; "" if it is empty."""
    if not (text := cells.get(field)):
        return ""
    try:
        time = datetime.fromisoformat(text)
        time = time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    except ValueError, OverflowError:
        raise InputError(
            f"`{field}` must be a time such as 2024-05-17T09:30:00Z, not {text[:40]!r}. "
            "Format the column as yyyy-mm-dd hh:mm:ss."
        ) from None
    if time > datetime.now(UTC) + MAX_CLOCK_SKEW:
        raise InputError(f"`{field}` is in the future: {text}. A time without a zone is read as UTC.")
    return f"{time.replace(tzinfo=None).isoformat(timespec='seconds')}Z"


def _normalize_number(text: str) -> str:
    """Return `text` without the separators and zero decimals that a spreadsheet gives a whole number."""
    match = _FORMATTED_NUMBER_PATTERN.fullmatch(text)
    return re.sub(r"[^\d-]", "", match[1]) if match else text
