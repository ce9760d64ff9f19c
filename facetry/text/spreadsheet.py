"""Escaping of the text in a CSV cell that a spreadsheet would evaluate as a formula.

A spreadsheet may split a comma-separated file on semicolons or tabs. It then ignores the quotation marks, so
a cell can start after any of those characters or after a line break.
"""

import re
from collections.abc import Sequence

_CELL_START = r"(?:\A|(?<=[;\t\r\n]))"
# Apostrophes are skipped too, so that text that already looks escaped is restored exactly.
_BEFORE_FORMULA = r"""(?=(?:[^\S\t\r\n]|["'])*+[-=+@＝＋－＠])"""
_UNESCAPED_PATTERN = re.compile(rf"{_CELL_START}{_BEFORE_FORMULA}|\A(?='*[\t\r])")
_ESCAPED_PATTERN = re.compile(rf"{_CELL_START}'{_BEFORE_FORMULA}|\A'(?='*[\t\r])")
# A pattern that starts with one literal character is searched for several times faster.
_FORMULA_LINE_PATTERN = re.compile(rf"\n{_BEFORE_FORMULA}")


def escape_row_formulas(cells: Sequence[str]) -> Sequence[str]:
    """Return `escape_formulas` of each of `cells`. Most rows need none, which one search shows."""
    lines = "\n".join(["", *cells]).replace(";", "\n")
    may_have_formula = "\t" in lines or "\r" in lines or _FORMULA_LINE_PATTERN.search(lines)
    return [*map(escape_formulas, cells)] if may_have_formula else cells


def escape_formulas(cell: str) -> str:
    """Return `cell` with an apostrophe wherever a formula could start."""
    return _UNESCAPED_PATTERN.sub("'", cell)


def unescape_formulas(cell: str) -> str:
    """Return `cell` without the apostrophes that `escape_formulas` adds."""
    return _ESCAPED_PATTERN.sub("", cell) if "'" in cell else cell
