"""Reader for the XML that EndNote, Mendeley and Zotero export."""

from collections.abc import Iterator
from typing import BinaryIO

from facetry.models.record import SourceEntry
from indexer.sources.formats.tagged.ris import convert_ris_record
from indexer.sources.formats.xml.reader import find_texts, format_location, iter_elements

_PATH_BY_RIS_TAG = {
    "TI": "titles/title",
    "T2": "titles/secondary-title",
    "JF": "periodical/full-title",
    "AB": "abstract",
    "AU": "contributors/authors/author",
    "PY": "dates/year",
    "DA": "dates/pub-dates/date",
    "DO": "electronic-resource-num",
    "UR": "urls/*/url",
    "VL": "volume",
    "IS": "number",
    "SP": "pages",
    "LA": "language",
    "KW": "keywords/keyword",
    "AN": "accession-num",
    "C2": "custom2",
    "M3": "work-type",
    "N1": "notes",
    "DB": "remote-database-name",
    "DP": "remote-database-provider",
}


def read_endnote_xml(stream: BinaryIO, location: str) -> Iterator[SourceEntry]:
    """Yield an entry for each <record> of `stream`, converted through the equivalent RIS tags."""
    for record_number, element in enumerate(iter_elements(stream, "record"), 1):
        tags = {
            tag: values for tag, path in _PATH_BY_RIS_TAG.items() if (values := find_texts(element, path))
        }
        tags["TY"] = [reference_type.get("name", "") for reference_type in element.findall("ref-type")]
        yield convert_ris_record(tags, format_location(element, location, record_number))
