"""Converter for OpenAlex works."""

from typing import Any

import msgspec

from facetry.models.record import SourceEntry
from indexer.sources.formats.json.values import get_objects, get_strings, get_text
from indexer.sources.metadata.headings import format_heading
from indexer.sources.record_builder import build_record

_PATHS_BY_FIELD = {
    "title": "title display_name",
    "abstract": "abstract",
    "date": "publication_year publication_date",
    "doi": "doi ids.doi",
    "pmid": "ids.pmid",
    "pmcid": "ids.pmcid",
    "url": "primary_location.landing_page_url",
    "links": "locations.landing_page_url",
    "journal": "primary_location.source.display_name host_venue.display_name",
    "volume": "biblio.volume",
    "issue": "biblio.issue",
    "first_page": "biblio.first_page",
    "last_page": "biblio.last_page",
    "language": "language",
    "subjects": "mesh.descriptor_name topics.display_name",
    "publication_types": "type",
    "retracted": "is_retracted",
}


def convert_openalex_work(work: dict[str, Any], location: str) -> SourceEntry:
    """Return the record or rejection for `work`, with the abstract rebuilt from its inverted index."""
    raw_fields = {
        field: [text for path in paths.split() for text in get_strings(work, *path.split("."))]
        for field, paths in _PATHS_BY_FIELD.items()
    }
    raw_fields["headings"] = list(map(_format_mesh_heading, get_objects(work, "mesh")))
    inverted_index = msgspec.convert(
        work.get("abstract_inverted_index") or {}, dict[str, list[int]], strict=False
    )
    words = sorted((position, word) for word, positions in inverted_index.items() for position in positions)
    raw_fields["abstract"].append(" ".join(word for _, word in words).removeprefix("Abstract "))
    raw_fields["authors"] = [
        name
        for authorship in msgspec.convert(work.get("authorships") or [], list[Any])
        for name in (
            get_strings(authorship, "author", "display_name") + get_strings(authorship, "raw_author_name")
        )[:1]
    ]
    return build_record(raw_fields, location)


def _format_mesh_heading(heading: dict[str, Any]) -> str:
    """Return an item of `mesh` in MEDLINE's notation. Its major-topic flag applies to the descriptor."""
    qualifiers = {get_text(heading, "qualifier_name"): False}
    return format_heading(
        get_text(heading, "descriptor_name"), heading.get("is_major_topic") is True, qualifiers
    )
