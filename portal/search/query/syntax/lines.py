"""Splitting a pasted search strategy into its numbered lines, and rewriting their commands as expressions."""

import re
from collections.abc import Callable
from typing import NamedTuple

from facetry.errors import InputError

MAX_LINES = 200
HEADER_NUMBER = -1  # of the text above the first numbered line
MAX_REFERENCES = 2000  # with ranges such as "or/1-9" written out

_LINE_NUMBER_PATTERN = re.compile(r"(#? ?)(\d{1,3})([.):]?)\s+(?=\S)")
_FIRST_LINE_PATTERN = re.compile(r"^#? ?1[.):]?\s+(?!(?i:and|or|not)\b)", re.MULTILINE)
_RULE_PATTERN = re.compile(r"\n[-*=_ ]{4,}$", re.MULTILINE)
_OPERATOR_PATTERN = re.compile(r"(?:and|or|not|adj\d*|to|limit|from)\b", re.IGNORECASE)
_PRECEDING_OPERATOR_PATTERN = re.compile(r"(?:\b(?:and|or|not|adj\d*|limit|from)|[,(-])\s*$", re.IGNORECASE)
_COMBINATION_PATTERN = re.compile(
    r"(?<!\S)#\d{1,3}\b(?![.):]?\s+(?!AND\b|OR\b|NOT\b))"
    r"|\b(?:and|or)/\d|\b\d{1,3} (?:and|or|not) \(?\d{1,3}\b",
    re.IGNORECASE,
)
# What databases print after a line: its number of results, and Ovid's explanation of a field code.
_ANNOTATION_PATTERN = re.compile(
    r"\s*\[\w\w=[^\]]*\]|(?<=[^\s(])(?<!\b(?i:or))(?<!\b(?i:and|not))\s+\(\d[\d,]*\)$|\t+\d[\d,]*$"
)
_DATE_TAG = r"\[(?:dp|pdat|date - publication|publication date)\]"


def _expand_line_ranges(match: re.Match[str]) -> str:
    """Return "or/1-3,5" as "(#1 or #2 or #3 or #5)"."""
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?: ?[-–] ?#?(\d+))?", match["lines"]):
        numbers += range(int(first), int(last or first) + 1) or [int(first), int(last)]
    return "(" + f" {match['operator']} ".join(f"#{number}" for number in dict.fromkeys(numbers)) + ")"


_REWRITES: list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"\b(?P<operator>and|or)/ ?(?P<lines>\d{1,3}\b(?: ?[-–,] ?\d{1,3}\b)*)", _expand_line_ranges),
        (r"\{(?P<operator>and|or) (?P<lines>#\d{1,3}\b(?: ?[-–,] ?#\d{1,3}\b)*)\}", _expand_line_ranges),
        (r'^search(?::| (?=[("#]))', ""),  # as in PubMed's history
        (r"^remove duplicates from (\d+)$", r"#\1"),  # a collection has none
        (r'\byr ?= ?"? ?(\d{4}) ?(?:([-–]) ?(?:(\d{4})|current))? ?"?', r"\1\2\3.yr."),
        (r"^limit #?(\d+) to (.+)$", r"#\1 and (\2)[filter]"),
        (rf'"?([\d/]{{4,10}})"? ?(?:{_DATE_TAG})? ?: ?"?([\d/]{{4,10}})"? ?{_DATE_TAG}', r"\1:\2[dp]"),
        (r"mesh descriptor:? \[([^\]]{1,200})\] explode all trees", r'"\1"[mh]'),
        (r"'([^']{1,100})'/exp\b", r'"\1"[mh]'),  # Embase
        (r"'([^']{1,100})'/de\b", r'"\1"[mh:noexp]'),
        (r"mesh descriptor:? \[([^\]]{1,200})\] this term only", r'"\1"[mh:noexp]'),
        # The space in ".ti, ab." and "/dt, th".
        (r"(?<=[./:,][a-z]{2},) (?=[a-z]{2}(?:[,.]|$| (?:\[|or |and |not )))", ""),
        (r"(/[a-z]{2}(?:,[a-z]{2})*) \[[^\]]+\]", r"\1"),  # "/dt [Drug Therapy]"
        (r"(?<=\S):((?:ti|ab|kw)(?:,(?:ti|ab|kw))*)\b", r".\1."),  # the Cochrane Library's fields
        (r"(?<=[a-z]{3}):(?=\.[a-z]{2}[,.])", "*"),  # Ovid's third sign for truncation
    )
]


class StrategyLine(NamedTuple):
    """One line of a strategy, without its number and annotations."""

    number: int
    text: str


def split_lines(query: str, has_syntax: Callable[[str], bool]) -> list[StrategyLine]:
    """Return the lines of the strategy `query`, or an empty list if it is a single expression.

    A strategy combines lines by number, or has numbered lines with database syntax, which `has_syntax`
    detects. Its line breaks may be missing, since a browser removes them from a one-line input.
    """
    if not (_LINE_NUMBER_PATTERN.match(query) or "\n" in query):
        return []
    query = _RULE_PATTERN.sub("", query)
    numbered_lines = _split_history(query) or _split_numbered_lines(query)
    if not numbered_lines and (first_line := _FIRST_LINE_PATTERN.search(query, 1)):
        later_lines = _split_numbered_lines(query[first_line.start() :])
        if len(later_lines) > 1:
            numbered_lines = [StrategyLine(HEADER_NUMBER, query[: first_line.start()]), *later_lines]
    lines = numbered_lines or [StrategyLine(*line) for line in enumerate(query.split("\n"), 1)]
    lines = [
        StrategyLine(number, " ".join(_ANNOTATION_PATTERN.sub("", text.strip()).split()))
        for number, text in lines
    ]
    is_combined = any(_COMBINATION_PATTERN.search(text) or text.startswith("limit ") for _, text in lines[1:])
    return lines if is_combined or (numbered_lines and has_syntax(query)) else []


def rewrite_commands(text: str) -> str:
    """Return the line `text` with line ranges, limits and date ranges in the syntax that the lexer reads."""
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
        if text.count(" #") > MAX_REFERENCES:
            raise InputError(f"A strategy can have {MAX_REFERENCES:,} references at most.")
    return text


def _split_history(query: str) -> list[StrategyLine]:
    """Return the lines of `query` in order if each has a number of its own, and otherwise an empty list.

    PubMed lists the latest search first, and a published history may skip numbers.
    """
    texts_by_number = {}
    for line in query.split("\n"):
        match = _LINE_NUMBER_PATTERN.match(line)
        if (
            not match
            or int(match[2]) in texts_by_number
            or re.match(r"(?i)(?:and|or|not) ", line[match.end() :])
        ):
            return []
        texts_by_number[int(match[2])] = line[match.end() :]
    return (
        [StrategyLine(*line) for line in sorted(texts_by_number.items())] if len(texts_by_number) > 1 else []
    )


def _split_numbered_lines(query: str) -> list[StrategyLine]:
    """Return the lines of `query` if it starts with a line number, and otherwise an empty list.

    A line ends where the next number stands in the style of the first, so a wrapped line stays whole.
    """
    if not (first := _LINE_NUMBER_PATTERN.match(query)) or _OPERATOR_PATTERN.match(query, first.end()):
        return []
    prefix, number, suffix = first[1], int(first[2]), first[3]
    lines, start = [], first.end()
    while marker := _find_line_number(query, start, f"{prefix}{number + 1}{suffix}"):
        lines.append(StrategyLine(number, query[start : marker.start()]))
        number, start = number + 1, marker.end()
    return [*lines, StrategyLine(number, query[start:])]


def _find_line_number(query: str, start: int, label: str) -> re.Match[str] | None:
    """Return the first occurrence of `label` in `query` after `start` that begins a line, or None."""
    if "\n" in query:
        return re.compile(rf"\n{re.escape(label)}\s+(?=\S)").search(query, start)
    for match in re.compile(rf"\s{re.escape(label)}\s+(?=\S)").finditer(query, start):
        text = query[start : match.start()]
        is_operand = _PRECEDING_OPERATOR_PATTERN.search(text[-10:]) or _OPERATOR_PATTERN.match(
            query, match.end()
        )
        is_range_command = query[match.end() :].lower().startswith(("or/", "and/", "limit "))
        is_closed = text.count("(") <= text.count(")") and text.count('"') % 2 == 0
        # A bare number may be part of a term, as in "type 2 diabetes", so it must follow the end of one.
        can_end_line = not label.isdigit() or not text[-1:].isalpha()
        if is_closed and can_end_line and (is_range_command or not is_operand):
            return match
    return None
