"""Lays out the fields of records for /admin, and marks the words in which two records differ."""

import re
from typing import NamedTuple

from markupsafe import Markup
from rapidfuzz.distance import Indel

from facetry.models.record import Record
from indexer.sources.field_edits import RECORD_FIELD_BY_NAME, format_field
from portal.web.templating.filters import highlight_spans

EDITABLE_FIELDS = tuple(dict.fromkeys(RECORD_FIELD_BY_NAME.values()))
COMPARED_FIELDS = (
    *("title", "authors", "date", "journal", "volume", "issue", "pages", "doi", "pmid", "pmcid", "arxiv"),
    *("publication_types", "retracted", "abstract"),
)
# For the fields whose label is not their capitalized name.
LABEL_BY_FIELD = {
    "doi": "DOI",
    "pmid": "PMID",
    "pmcid": "PMC id",
    "arxiv": "arXiv id",
    "url": "Web address",
    "id": "Own id",
    "author_list": "Authors",
    "comma_subjects": "Subjects",
}
# A word or a sign. Punctuation is not compared, as databases differ in it.
_WORD_PATTERN = re.compile(r"""\w+|[^\w\s.,;:'"(){}\[\]]""")
_IDENTIFIER_PATTERN = re.compile(r".+")


class FieldComparison(NamedTuple):
    """One field of two records as HTML. A value that a record lacks is empty."""

    field: str
    values: tuple[Markup, Markup]
    is_different: bool  # both records have the field, and its words differ


def get_field_label(field: str) -> str:
    """Return the name of a record's `field` on a page."""
    return LABEL_BY_FIELD.get(field) or field.replace("_", " ").capitalize()


def compare_fields(first: Record, second: Record) -> list[FieldComparison]:
    """Return the comparison of each of COMPARED_FIELDS that `first` or `second` has."""
    return [
        _compare_texts(field, format_field(first, field), format_field(second, field))
        for field in COMPARED_FIELDS
        if getattr(first, field) or getattr(second, field)
    ]


def _compare_texts(field: str, first: str, second: str) -> FieldComparison:
    """Return both texts with the words marked that are not in their common subsequence, ignoring case."""
    first_spans: list[tuple[int, int]] = []
    second_spans: list[tuple[int, int]] = []
    if first and second:
        pattern = _IDENTIFIER_PATTERN if field in ("doi", "arxiv") else _WORD_PATTERN
        first_words, second_words = list(pattern.finditer(first)), list(pattern.finditer(second))
        keys = ([word[0].casefold() for word in words] for words in (first_words, second_words))
        for tag, first_start, first_end, second_start, second_end in Indel.opcodes(*keys).as_list():
            if tag == "delete":
                first_spans.append((first_words[first_start].start(), first_words[first_end - 1].end()))
            elif tag == "insert":
                second_spans.append((second_words[second_start].start(), second_words[second_end - 1].end()))
    values = highlight_spans(first, first_spans), highlight_spans(second, second_spans)
    return FieldComparison(field, values, bool(first_spans or second_spans))
