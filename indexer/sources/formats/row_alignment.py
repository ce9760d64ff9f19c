"""Alignment of table rows that have more cells than their header."""

import re
from collections.abc import Mapping, Sequence

from indexer.sources.formats.column_mapping import normalize_header

# Field, or normalized header of a column that is not read -> the form of its values.
_VALUE_PATTERNS = {
    name: re.compile(pattern, re.S)
    for name, pattern in {
        "title": r".*[^\W\d_].*",
        "author_list": r".*[^\W\d_].*",
        "abstract": r"\[No abstract available\]|.* .*(?:[.?!]|©.*)",
        "date": r"\D*(?:\d\d?\D+){0,2}\d{4}\b.*",
        "volume": r"\d.{0,10}",
        "doi": r"\S*10\.\d{4,9}/\S+",
        "pmid": r"\d{1,9}",
        "url": r"https?://\S+",
        "language": r"[A-Za-z]+(?:; [A-Za-z]+)*",
        "publication_types": r"(?i).*(?:article|review|paper|book|letter|note|editorial|erratum|survey).*",
        "issn": r"\d{4}-?\d{3}[\dX].*",
        "source": r"Scopus",
        "eid": r"2-s2\.0-\d+",
    }.items()
}
_TEXT_FIELDS = {"title", "abstract", "author_list", "journal", "keywords", "subjects", "headings"}
_SCOPUS_HEADERS = {"eid", "sourcetitle"}


class RowAligner:
    """Locates the cells that a header does not name, by the forms of the values around them.

    Scopus writes more funding cells than it has headers for, and R writes row names without a header.
    """

    def __init__(
        self,
        header: Sequence[str],
        columns_by_field: Mapping[str, list[int]],
        sample_rows: Sequence[list[str]],
    ) -> None:
        keys = list(map(normalize_header, header))
        field_by_index = {index: field for field, indexes in columns_by_field.items() for index in indexes}
        self._column_names = [field_by_index.get(index, key) for index, key in enumerate(keys)]
        # Scopus quotes its text, so its surplus cells do not come from a delimiter inside a value.
        self._is_scopus = not _SCOPUS_HEADERS.isdisjoint(keys)
        self._sample_rows = sample_rows
        self._index_by_cell_count: dict[int, int | None] = {}

    def find_surplus_index(self, cells: list[str]) -> int | None:
        """Return the index of the first surplus cell of `cells`; None if a value may have been split."""
        if len(cells) not in self._index_by_cell_count:
            rows = [row for row in self._sample_rows if len(row) == len(cells)] or [cells]
            self._index_by_cell_count[len(cells)] = self._choose_surplus_index(rows)
        return self._index_by_cell_count[len(cells)]

    def _choose_surplus_index(self, rows: Sequence[list[str]]) -> int | None:
        """Return the last index at which removing the surplus cells of `rows` fits the columns best."""
        surplus_count = len(rows[0]) - len(self._column_names)
        best_index, best_gain, gain = 0, 0, 0
        for index, name in enumerate(self._column_names):
            gain += _score_column(name, rows, index) - _score_column(name, rows, index + surplus_count)
            if gain >= best_gain:
                best_index, best_gain = index + 1, gain
        is_systematic = len(rows) > max(1, len(self._sample_rows) / 2)
        follows_text = best_index > 0 and self._column_names[best_index - 1] in _TEXT_FIELDS
        return best_index if self._is_scopus or (is_systematic and not follows_text) else None


def _score_column(name: str, rows: Sequence[list[str]], index: int) -> int:
    """Return the number of cells at `index` of `rows` that fit the column `name`, minus the others."""
    if not (pattern := _VALUE_PATTERNS.get(name)):
        return 0
    values = filter(None, (row[index].strip() for row in rows))
    return sum(1 if pattern.fullmatch(value[:100] + value[100:][-200:]) else -1 for value in values)
