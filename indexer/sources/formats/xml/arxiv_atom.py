"""Reader for the Atom feeds of arXiv's API."""

from collections.abc import Iterator
from typing import BinaryIO

from facetry.models.record import Rejection, SourceEntry
from indexer.sources.formats.xml.reader import (
    Element,
    find_all,
    find_joined_text,
    find_texts,
    format_location,
    iter_elements,
)
from indexer.sources.record_builder import build_record

_PATH_BY_FIELD = {
    "title": "title",
    "abstract": "summary",
    "authors": "author/name",
    "date": "published",
    "arxiv": "id",
    "doi": "doi",
    "journal_reference": "journal_ref",
    "notes": "comment",
}


def read_arxiv_atom(stream: BinaryIO, location: str) -> Iterator[SourceEntry]:
    """Yield a record or rejection for each <entry> of the feed `stream`."""
    for record_number, entry in enumerate(iter_elements(stream, "entry"), 1):
        yield convert_atom_entry(entry, format_location(entry, location, record_number))


def convert_atom_entry(entry: Element, location: str) -> SourceEntry:
    """Return the record or rejection for an Atom `entry`."""
    if message := get_error_message(entry):
        return Rejection(location, f"it is an error message from arXiv: {message}")
    raw_fields = {field: find_texts(entry, path) for field, path in _PATH_BY_FIELD.items()}
    categories = find_all(entry, "primary_category") + find_all(entry, "category")
    raw_fields["subjects"] = [category.get("term", "") for category in categories]
    return build_record(raw_fields, location)


def get_error_message(entry: Element) -> str:
    """Return the error that `entry` reports, or "" for a paper. arXiv sends errors as feed entries."""
    is_error = "/api/errors" in find_joined_text(entry, "id")
    return " ".join(find_texts(entry, "summary")).strip() if is_error else ""
