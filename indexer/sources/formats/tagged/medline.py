"""Reader for the MEDLINE format, which PubMed calls "PubMed" and saves as .nbib."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from facetry.models.record import SourceEntry
from indexer.sources.formats.tagged.parser import read_records
from indexer.sources.formats.tagged.syntax import TaggedSyntax, ValuesByTag, make_tag_set, map_tags
from indexer.sources.record_builder import build_record

# Raw field -> its tags, best first.
_TAGS_BY_FIELD = {
    "title": "TI TT BTI",
    "abstract": "AB OAB",
    "groups": "CN",
    "date": "DP DEP",
    "doi": "LID AID",
    "pmid": "PMID",
    "pmcid": "PMC",
    "journal": "JT TA BTI",
    "volume": "VI",
    "issue": "IP",
    "pages": "PG",
    "language": "LA",
    "keywords": "OT",
    "publication_types": "PT",
    "headings": "MH",
    "accession_numbers": "SI",
    "errata": "EIN",
    "concerns": "ECI",
    "retractions": "RIN",
}
_SYNTAX = TaggedSyntax(
    line_pattern=re.compile(r"(?=.{4}-)([A-Z]{2,4}) *-(.*)"),
    start_pattern=re.compile(r"PMID- \d+\s*$"),
    start_tag="PMID",
    title_tags=make_tag_set("TI"),
    author_tags=make_tag_set("FAU"),
    single_tags=make_tag_set("PMID OWN STAT DP VI PG JT TA SO EDAT"),
    read_tags=make_tag_set(*_TAGS_BY_FIELD.values(), "FAU AU"),
    routine_tags=make_tag_set(
        "OWN STAT DA DCOM LR IS ISBN AD AUID CI COIS CRDT CTDT CTI DRDT EDAT MHDA PHST PST PUBM PL PB JID",
        "SB SO RN NM GR GS GN MID OID OTO OCI OABL PMCR RF SFM PS FPS IR FIR IRAD ED FED EN VTI TT UI",
        "CIN CON EFR ECF CRI CRF RPI RPF RRI RRF ROF UIN UOF SPIN ORI DDIN DRIN",
    ),
    identifier_tags=make_tag_set("PMID PMC"),
)


def read_medline(stream: BinaryIO, location: str) -> Iterator[SourceEntry]:
    """Return an iterator over the entries of a `stream` in MEDLINE format."""
    return read_records(stream, location, _SYNTAX, _convert_record)


def _convert_record(tags: ValuesByTag, location: str) -> SourceEntry:
    """Return the record or rejection for the `tags` of one record."""
    raw_fields = map_tags(tags, _TAGS_BY_FIELD)
    raw_fields["authors"] = [" ".join(name.split()) for name in tags.get("FAU") or tags.get("AU", [])]
    raw_fields["doi"] = [value for value in raw_fields["doi"] if value.endswith("[doi]")]
    return build_record(raw_fields, location)
