"""Converter for the results of Europe PMC's search API, of the types `lite` and `core`."""

from typing import Any

from facetry.models.record import SourceEntry
from indexer.sources.formats.json.generic import convert_generic_object
from indexer.sources.formats.json.values import get_objects, get_strings, get_text
from indexer.sources.metadata.amendments import find_amendment_kind
from indexer.sources.metadata.headings import format_heading

# Key of a generic object -> its paths in a result, best first.
_PATHS_BY_KEY = {
    "journal": "journalInfo.journal.title journalTitle bookOrReportDetails.comprisingTitle",
    "volume": "journalInfo.volume journalVolume",
    "issue": "journalInfo.issue",
    "pages": "pageInfo",
    "date": "journalInfo.dateOfPublication firstPublicationDate",
    "url": "fullTextUrlList.fullTextUrl.url",
    "keywords": "keywordList.keyword",
    "publication_types": "pubTypeList.pubType",
}


def convert_europe_pmc_result(result: dict[str, Any], location: str) -> SourceEntry:
    """Return the record or rejection for `result`, by way of the equivalent generic object."""
    item: dict[str, Any] = {
        key: [text for path in paths.split() for text in get_strings(result, *path.split("."))]
        for key, paths in _PATHS_BY_KEY.items()
    }
    item["publication_types"] += filter(None, get_text(result, "pubType").split(";"))
    authors = get_objects(result, "authorList", "author")
    item["authors"] = authors or get_text(result, "authorString").rstrip(".")
    item["mesh"] = list(map(_format_mesh_heading, get_objects(result, "meshHeadingList", "meshHeading")))
    item["amendments"] = [
        {
            "kind": kind,
            "citation": get_text(comment, "reference"),
            "pmid": get_text(comment, "id") if comment.get("source") == "MED" else "",
        }
        for comment in get_objects(result, "commentCorrectionList", "commentCorrection")
        if (kind := find_amendment_kind(get_text(comment, "type")))
    ]
    if result.get("source") == "PPR":  # the publisher of a preprint is its server
        item["journal"] += get_strings(result, "bookOrReportDetails", "publisher")
    return convert_generic_object(result | {key: value for key, value in item.items() if value}, location)


def _format_mesh_heading(heading: dict[str, Any]) -> str:
    """Return a `meshHeading` object in MEDLINE's notation."""
    qualifiers = {
        get_text(qualifier, "qualifierName"): qualifier.get("majorTopic_YN") == "Y"
        for qualifier in get_objects(heading, "meshQualifierList", "meshQualifier")
    }
    return format_heading(
        get_text(heading, "descriptorName"), heading.get("majorTopic_YN") == "Y", qualifiers
    )
