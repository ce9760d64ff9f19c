"""Reader for OAI-PMH responses, with records in Dublin Core, arXiv's formats, or MARCXML."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from msgspec import structs

from facetry.models.record import Author, Deletion, Record, Rejection, SourceEntry
from facetry.text.normalization import normalize_line
from indexer.sources.formats.marc import convert_marcxml_record
from indexer.sources.formats.xml.reader import (
    LANGUAGE_ATTRIBUTE,
    Element,
    find_all,
    find_joined_text,
    find_texts,
    format_location,
    get_local_name,
    get_text,
    iter_elements,
)
from indexer.sources.metadata.authors import make_author
from indexer.sources.metadata.identifiers import get_arxiv_month, normalize_arxiv_id
from indexer.sources.metadata.names import is_group_name, parse_name
from indexer.sources.record_builder import build_record, split_terms

_ARXIV_PATH_BY_FIELD = {
    "title": "title",
    "abstract": "abstract",
    "arxiv": "id",
    "doi": "doi",
    "journal_reference": "journal-ref",
    "categories": "categories",
    "notes": "comments",
}


def read_oai_pmh(stream: BinaryIO, location: str) -> Iterator[SourceEntry]:
    """Yield an entry for each <record> of the response `stream`, and a Rejection for each <error>."""
    for record_number, element in enumerate(iter_elements(stream, "record", "error"), 1):
        if get_local_name(element) == "record":
            yield convert_oai_record(element, format_location(element, location, record_number))
        elif element.get("code") != "noRecordsMatch":
            yield Rejection(
                location, f"it is an error message from the repository: {format_oai_error(element)}"
            )


def format_oai_error(error: Element) -> str:
    """Return an <error> element as "code (message)"."""
    return normalize_line(f"{error.get('code')} ({get_text(error).strip()})")


def convert_oai_record(record: Element, location: str) -> SourceEntry:
    """Return the record, deletion or rejection for a <record> element."""
    oai_id = normalize_line(find_joined_text(record, "header/identifier"))
    arxiv_id = normalize_arxiv_id(oai_id) if oai_id.lower().startswith("oai:arxiv") else ""
    if oai_id and find_all(record, "header[@status='deleted']"):
        return Deletion(Record(oai=oai_id, arxiv=arxiv_id))
    metadata = next(iter(find_all(record, "metadata/*")), None)
    if metadata is None:
        return Rejection(location, f"record {oai_id} has no metadata")
    format_name = get_local_name(metadata)
    if format_name not in _CONVERTER_BY_FORMAT:
        return Rejection(
            location, f"its metadata format, {format_name}, is not one that Facetry reads; ask for oai_dc"
        )
    converter = (
        _convert_arxiv_dublin_core if arxiv_id and format_name == "dc" else _CONVERTER_BY_FORMAT[format_name]
    )
    entry = converter(metadata, f"{location} ({oai_id})")
    return (
        structs.replace(entry, oai=oai_id, arxiv=entry.arxiv or arxiv_id)
        if isinstance(entry, Record)
        else entry
    )


def _convert_dublin_core(metadata: Element, location: str) -> SourceEntry:
    """Return the record or rejection for `metadata` in simple or qualified Dublin Core."""
    return build_record(_extract_dublin_core_fields(metadata), location)


def _convert_arxiv_dublin_core(metadata: Element, location: str) -> SourceEntry:
    """Return the record or rejection for arXiv's Dublin Core, which identifies some fields by position.

    The first description is the abstract, and the second the authors' comment. An identifier that is neither
    a URL nor a DOI is the journal reference.
    """
    descriptions = find_texts(metadata, "description")
    raw_fields = _extract_dublin_core_fields(metadata)
    if descriptions and not descriptions[0].startswith("Comment:"):
        raw_fields["abstract"] = descriptions[:1]
        raw_fields["notes"] = [comment.removeprefix("Comment:") for comment in descriptions[1:]]
    raw_fields["journal_reference"] = [
        link for link in raw_fields["links"] if not re.match(r"\s*(?:https?|doi):", link)
    ]
    return build_record(raw_fields, location)


def _extract_dublin_core_fields(metadata: Element) -> dict[str, list[str]]:
    """Return the raw fields of `metadata` in simple or qualified Dublin Core."""
    descriptions = find_all(metadata, "abstract") or find_all(metadata, "description")
    # The abstract is the longest English description. Others are translations or short notes.
    descriptions.sort(
        key=lambda element: (
            not element.get(LANGUAGE_ATTRIBUTE, "en").startswith("en"),
            -len(get_text(element)),
        )
    )
    comments = [value for value in map(get_text, descriptions) if value.startswith("Comment:")]
    links = find_texts(metadata, "identifier")
    return {
        "title": find_texts(metadata, "title"),
        "abstract": [value for value in map(get_text, descriptions) if value not in comments],
        "notes": [comment.removeprefix("Comment:") for comment in comments],
        "authors": find_texts(metadata, "creator"),
        # Repositories add deposit timestamps, which have a time of day; arXiv adds the date of each version.
        "date": sorted(
            find_texts(metadata, "issued") or find_texts(metadata, "date"),
            key=lambda date: ("T" in date, date),
        )[:1],
        "links": links,
        "url": links,
        "journal": [
            re.split(r"[;,]", source)[0]
            for source in find_texts(metadata, "source")
            if re.search("[;,]", source)
        ],
        "language": find_texts(metadata, "language"),
        "subjects": [term for value in find_texts(metadata, "subject") for term in split_terms(value)],
        "publication_types": [
            value.rpartition("/")[2] for value in find_texts(metadata, "type") if "://" not in value
        ],
    }


def _convert_arxiv_metadata(metadata: Element, location: str) -> SourceEntry:
    """Return the record or rejection for `metadata` in the format arXiv, arXivOld or arXivRaw."""
    raw_fields = {field: find_texts(metadata, path) for field, path in _ARXIV_PATH_BY_FIELD.items()}
    authors = map(_convert_arxiv_author, find_all(metadata, "authors/author"))
    raw_fields["author_list"] = find_texts(metadata, "authors")
    # `created` may be the date of the latest version, so it is used only if it agrees with the id.
    month = (
        get_arxiv_month(arxiv_id) if (arxiv_id := normalize_arxiv_id("".join(raw_fields["arxiv"]))) else ""
    )
    raw_fields["date"] = [month, *find_texts(metadata, "created", "version/date")]
    raw_fields["retracted"] = [str(_is_withdrawn(version)) for version in find_all(metadata, "version")[-1:]]
    return build_record(raw_fields, location, authors)


def _convert_arxiv_author(author: Element) -> Author:
    """Return the Author for an <author> element. arXiv splits a collaboration's name like a person's."""
    family, given, suffix = (find_joined_text(author, part) for part in ("keyname", "forenames", "suffix"))
    name = f"{given} {family}"
    return (is_group_name(name) and parse_name(name)) or make_author(family, given, suffix)


def _is_withdrawn(version: Element) -> bool:
    """Return True if arXivRaw's <version> is a withdrawal: it has the source type I, or no source at all.

    Sizes are rounded down, so 0kb with the type of a real source (pdfTeX, HTML, PostScript, Word) is not one.
    """
    source_types = set(find_joined_text(version, "source_type"))
    is_empty = find_joined_text(version, "size").strip().lower() == "0kb"
    return "I" in source_types or (is_empty and source_types.isdisjoint("DHPX"))


_CONVERTER_BY_FORMAT = {
    "dc": _convert_dublin_core,
    "qualifieddc": _convert_dublin_core,
    "arXiv": _convert_arxiv_metadata,
    "arXivOld": _convert_arxiv_metadata,
    "arXivRaw": _convert_arxiv_metadata,
    "record": convert_marcxml_record,
}
