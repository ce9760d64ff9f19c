"""Recognition of text files that list references, and so must not be read as the text of one paper."""

import re

from indexer.sources.formats.sections import REFERENCES_HEADING_PATTERN

_RECORD_NUMBER_PATTERN = re.compile(r"(?mi)^\W{0,3}(?:record|document|citation)[ :#]+\d+(?: of \d+)?\W*$")
_TITLE_LABEL_PATTERN = re.compile(
    r"(?m)^[ {]?(?:(?:Article |Document )?Title|TITLE|TI|T1)(?:-\w+|\})?(?: *[:\t]| +- | *$)"
)
_AUTHOR_LABEL_PATTERN = re.compile(r"(?m)^[ {]?(?:Author|AUTHOR|AU|A1|By)[\w ()}-]{0,12}(?:[:\t]| - |$)")
_MAX_FIRST_TITLE_OFFSET = 3000  # later labels may be the column headers of a paper's tables
_TAGGED_LINE_PATTERN = re.compile(r"(?m)^(%\w|[A-Z][A-Z0-9])(?::| +-)? ")
_MIN_DISTINCT_TAG_COUNT = 3
# The lines that some citation exports add below each citation.
_ANNOTATION_PATTERN = re.compile(r"(?mi)^(?:abstract|keywords|url): .*\n?")
# Lists separate their items by blank lines, by numbers, or by line breaks.
_ITEM_SEPARATORS = (r"\n\s*\n", r"\n(?= *\[?\d+[.\])]\s)", r"\n")
_CITATION_START_PATTERN = re.compile(r"(?:\[?\d+[.\])]\s*|[-*•] )?[^\W\d]\S*(?: \S+){0,3}(?:[,.]| and | &)")
_YEAR_PATTERN = re.compile(r"\b(?:1[89]|20)\d\d[a-z]?\b")
_LOCATOR_PATTERN = re.compile(
    r"\b10\.\d{4,9}/|\d ?\(\d[\d-]*\)[:,] ?\w?\d|[.,;] ?\d+[:,] ?\w?\d+[-–]\w?\d"
    r"|\b(?:[Vv]ol(?:ume|\.)|pp\.) ?\d|\. \(\d{4}[a-z]?\)\. |arXiv:\d"
)
_MAX_CITATION_LENGTH = 1000
_MAX_HEADER_LENGTH = 200  # of the text before the first citation
_MIN_CITATION_SHARE = 0.6


def describe_reference_list(text: str) -> str:
    """Return a noun phrase for the kind of reference list that `text` is, or "" if it is none."""
    title_offsets = [match.start() for match in _TITLE_LABEL_PATTERN.finditer(text)]
    if title_offsets and (
        _RECORD_NUMBER_PATTERN.search(text, 0, title_offsets[0])
        or (
            title_offsets[0] < _MAX_FIRST_TITLE_OFFSET
            and min(len(title_offsets), len(_AUTHOR_LABEL_PATTERN.findall(text))) > 1
        )
    ):
        return "a list of records with labelled fields"
    tags = _TAGGED_LINE_PATTERN.findall(text)
    if len(set(tags)) >= _MIN_DISTINCT_TAG_COUNT and 2 * len(tags) > len(re.findall(r"(?m)^\S", text)):
        return "a tagged export of an unknown kind"
    text = _ANNOTATION_PATTERN.sub("", text).strip()
    if any(_is_citation_list(re.split(separator, text)) for separator in _ITEM_SEPARATORS):
        return "a list of formatted citations"
    return ""


def _is_citation_list(items: list[str]) -> bool:
    """Return True if citations make up most of `items`, and no paper's text precedes the first."""
    items = [" ".join(item.split()) for item in items if item.strip()]
    first_index = next((index for index, item in enumerate(items) if _is_citation(item)), None)
    if first_index is None or sum(map(len, items[:first_index])) > _MAX_HEADER_LENGTH:
        return False
    if any(map(REFERENCES_HEADING_PATTERN.fullmatch, items[1:])):
        return False
    citation_length = sum(len(item) for item in items if _is_citation(item))
    return citation_length > _MIN_CITATION_SHARE * sum(map(len, items))


def _is_citation(item: str) -> bool:
    """Return True if `item` has the parts of a citation: a name, a year, and a DOI, volume or page range."""
    return len(item) <= _MAX_CITATION_LENGTH and bool(
        _CITATION_START_PATTERN.match(item) and _YEAR_PATTERN.search(item) and _LOCATOR_PATTERN.search(item)
    )
