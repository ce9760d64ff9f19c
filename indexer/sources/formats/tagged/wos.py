"""Reader for Web of Science's plain-text export."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from facetry.models.record import SourceEntry
from indexer.sources.formats.tagged.parser import read_records
from indexer.sources.formats.tagged.syntax import (
    TaggedSyntax,
    ValuesByTag,
    make_tag_set,
    map_tags,
    split_lines,
)
from indexer.sources.record_builder import build_record

# Raw field -> its tags, best first.
_TAGS_BY_FIELD = {
    "title": "TI",
    "abstract": "AB",
    "groups": "CA GP",
    "date": "PY EA",
    "month": "PD",
    "doi": "DI",
    "pmid": "PM",
    "links": "UT",
    "journal": "SO",
    "volume": "VL",
    "issue": "IS",
    "first_page": "BP AR",
    "last_page": "EP",
    "language": "LA",
    "keywords": "DE",
    "subjects": "ID",
    "publication_types": "DT",
}
_SYNTAX = TaggedSyntax(
    line_pattern=re.compile(r"([A-Z][A-Z0-9])(?: |$)(.*)"),
    start_pattern=re.compile(r"FN (?:Clarivate|Thomson Reuters|ISI Export)|PT [BCJPS]\s*$"),
    second_line_prefixes=("VR ", "AU ", "BA ", "CA ", "GP ", "TI "),  # a journal's name may end in "PT B"
    start_tag="PT",
    end_tag="ER",
    title_tags=make_tag_set("TI"),
    author_tags=make_tag_set("AU AF"),
    single_tags=make_tag_set("SO PY VL BP DI UT PM"),
    read_tags=make_tag_set(*_TAGS_BY_FIELD.values(), "AF AU"),
    routine_tags=make_tag_set(
        "FN VR EF BA BE BF BN BS SE CT CY CL SP HO C1 C3 RP EM RI OI FU FP FX CR NR TC Z8 Z9 ZA ZB ZR ZS",
        "U1 U2 PU PI PA SN EI J9 JI PN SU SI MA D2 EY PG P2 WC WE SC GA OA HC HP DA ED",
    ),
    identifier_tags=make_tag_set("DI PM"),
)


def read_wos(stream: BinaryIO, location: str) -> Iterator[SourceEntry]:
    """Return an iterator over the entries of a Web of Science plain-text `stream`."""
    return read_records(stream, location, _SYNTAX, _convert_record)


def _convert_record(tags: ValuesByTag, location: str) -> SourceEntry:
    """Return the record or rejection for the `tags` of one record."""
    raw_fields = map_tags(tags, _TAGS_BY_FIELD)
    raw_fields["authors"] = split_lines(tags.get("AF") or tags.get("AU", []))
    raw_fields["groups"] = split_lines(raw_fields["groups"])
    for field in ("keywords", "subjects", "publication_types"):
        raw_fields[field] = " ".join(raw_fields[field]).split(";")
    return build_record(raw_fields, location)
