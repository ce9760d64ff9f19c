"""Reader for Ovid's text exports, whose fields have two-letter tags or labels on lines of their own."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from facetry.models.record import SourceEntry
from indexer.sources.formats.tagged.ovid_marks import extract_amendment, extract_title_marks
from indexer.sources.formats.tagged.parser import read_records
from indexer.sources.formats.tagged.syntax import (
    TaggedSyntax,
    ValuesByTag,
    make_tag_set,
    map_tags,
    split_lines,
)
from indexer.sources.record_builder import build_record, split_terms

# Raw field -> its tags, best first.
_TAGS_BY_FIELD = {
    "title": "TI OT",
    "abstract": "AB",
    "date": "YR DP",
    "doi": "DO DI",
    "pmid": "PM",
    "pmcid": "PM",
    "url": "UR",
    "journal": "JN",
    "volume": "VO",
    "issue": "IP",
    "pages": "PG",
    "language": "LG",
    "keywords": "KW KF ID",
    "headings": "MH SH DE",
    "publication_types": "PT",
    "accession_numbers": "SA CN",
    "notes": "CM",
}
_ROUTINE_LABELS = (
    "Record Owner|Status|Version ID|Institution|Author NameID|Author Initials|Author Email|E-Mail Address"
    "|Correspondence Address|Abbreviated Source|NLM Journal Name|NLM Journal Code|ISO Journal Abbreviation"
    "|Publishing Model|Journal Subset|Country of Publication|Publisher|Publisher Information|ISSN|ISSN Print"
    "|ISSN Electronic|ISSN Linking|ISBN|CODEN|Publisher Item Identifier|Article Identifier|Publication Status"
    "|Publication History Status|Grant Information|Grant Number|Electronic Date of Publication|Entry Date"
    "|Entry Week|Entrez Date|MeSH Date|Create Date|Revision Date|Revised Date|Update Date|Date Delivered"
    "|Date Created|Indexing Method|Copyright|Summary Language|Number of References|Cited References"
    "|Registry Number/Name of Substance|CAS Registry Numbers|Secondary Source ID|Secondary Source Link"
    "|Conflict of Interest|Source Type|Embase Accession Number|Title Comment|Other ID|Format Covered|Email"
)
_LABELS_BY_TAG = {
    "UI": "Unique Identifier",
    "AN": "Accession Number",
    "DB": "Database",
    "TI": "Title",
    "OT": "Original Title",
    "AU": "Authors|Author",
    "FA": "Authors Full Name",
    "CA": "Corporate Author|Group Author",
    "SO": "Source",
    "JN": "Journal Name",
    "VO": "Volume",
    "IP": "Issue|Issue/Part",
    "PG": "Pages|Pagination",
    "AB": "Abstract",
    "YR": "Year of Publication|Year|Publication Year",
    "DP": "Date of Publication|Publication Date",
    "DO": "Digital Object Identifier|DOI",
    "PM": "PMID|PubMed ID|PMC Identifier",
    "UR": "URL",
    "LG": "Language",
    "KW": "Keyword Heading|Keyword|Keywords|Author Keywords|Key Concepts",
    "MH": "MeSH Subject Headings|Subject Headings|Emtree Heading|MeSH|Descriptors",
    "PT": "Publication Type",
    "SA": "Secondary Source AN|Clinical Trial Number",
    "CM": "Comments",
    "RO": _ROUTINE_LABELS,
}
_SYNTAX = TaggedSyntax(
    line_pattern=re.compile(
        r"(<(?=\d+\.? ?>)|[A-Z][A-Z0-9](?= {1,2}-)|[A-Z][A-Za-z/&() -]{1,60}?(?=\s*$))(?: {1,2}-)?(.*)"
    ),
    start_pattern=re.compile(r"<(?:1|\d+\. )>\s*$"),  # inside a line, "<111>" is a crystal direction
    start_tag="<",
    title_tags=make_tag_set("TI"),
    author_tags=make_tag_set("AU"),
    single_tags=make_tag_set("UI SO YR VN"),
    read_tags=make_tag_set(*_TAGS_BY_FIELD.values(), "UI SO FA AU CA"),
    routine_tags=make_tag_set(
        "VN DB AN RO ST IN AD AI AS AT CP CY CS CE CR CI DC DD DJ ED EM EN EP EZ GI GR IB IL IS IT JC MA",
        "NJ NM NR OD OI PB PH PI PP RD RF RN SB SI SL SU UP VI XL",
    ),
    identifier_tags=make_tag_set("UI PM DO DI"),
    tag_by_alias={label: tag for tag, labels in _LABELS_BY_TAG.items() for label in labels.split("|")},
    has_preamble=True,  # the search strategy
)
_ISSUE = r"(?: ?\((?!pp |no pag)(?P<issue>[^()]*)\))?"
_DATE = r"(?P<date>[\w ,./-]{0,25}?\d{4}[\w /-]*)"
_MAX_SOURCE_LENGTH = 1000
# The layouts of the Source field.
_SOURCE_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        # Embase: "Journal. Conference: Name. 12(2) (pp 100-110), 2018. Date of Publication: Feb 2018."
        rf"(?P<journal>.+?)\.(?: Conference: .*\.)? ?(?P<volume>\d[\w-]*)?{_ISSUE}"
        r" ?\((?:pp (?P<pages>[^()]+)|no pagination)\), (?P<year>\d{4})\."
        r"(?: Article Number: (?P<first_page>\S+?)\.(?= |$))?(?: Date of Publication: (?P<date>.*))?",
        # MEDLINE: "Journal. 12(2):100-10, 2018 Feb."
        rf"(?P<journal>.+?)\. (?P<volume>\d[\w-]*)?(?: (?:Suppl|Pt|Spec)[\w ]*)?{_ISSUE}"
        rf"(?::(?P<pages>[^:]+?))?, {_DATE}\.?",
        # PsycInfo: "Journal. Vol.12(2), Feb 2018, pp. 100-110."
        rf"(?P<journal>.+?)\. Vol\. ?(?P<volume>\w+),?{_ISSUE},? {_DATE}"
        r"(?:, (?:pp\.|ArtID) (?P<pages>\S+?))?\.?",
        # Journals@Ovid: "Journal February 2018;12(2):100-110"
        rf"(?P<journal>.+?)\.? (?P<date>(?:[A-Z][a-z/A-Z]+ (?:\d\d?, )?)?\d{{4}});(?P<volume>\w+){_ISSUE}"
        r":(?P<pages>\S+?)\.?",
        # Any other, such as that of a paper without an issue yet.
        r"(?P<journal>.+?)(?:[.,] (?=[\d(]|[Vv]ol\b)"
        r"(?:.*?(?P<date>\b(?:1[89]|20)\d\d\b(?: [A-Z][a-z]{2}\b)?))?.*|\.?)",
    )
]
_PMC_ID_PATTERN = re.compile(r"PMC\d+")


def read_ovid(stream: BinaryIO, location: str) -> Iterator[SourceEntry]:
    """Return an iterator over the entries of a `stream` in one of Ovid's text formats."""
    return read_records(stream, location, _SYNTAX, _convert_record)


def _convert_record(tags: ValuesByTag, location: str) -> SourceEntry:
    """Return the record or rejection for the `tags` of one record."""
    raw_fields = map_tags(tags, _TAGS_BY_FIELD)
    source = " ".join("".join(tags.get("SO", [])[:1]).split())
    for field, value in _parse_source(source).items():
        raw_fields.setdefault("date" if field == "year" else field, []).append(value)
    # The PM tag is the PMID in Embase, and the PMCID in MEDLINE.
    raw_fields["pmcid"] = _PMC_ID_PATTERN.findall(" ".join(raw_fields["pmcid"]))
    raw_fields["pmid"] = [value for value in raw_fields["pmid"] if not _PMC_ID_PATTERN.search(value)]
    raw_fields["authors"] = _split_list(tags.get("FA") or tags.get("AU", []))
    if _is_medline_record(tags, source):
        raw_fields["pmid"] += [value for value in tags.get("UI", ()) if len(value) <= 8]
        raw_fields["authors"] = [name.removesuffix(".") for name in raw_fields["authors"]]
    raw_fields["groups"] = _split_list(tags.get("CA", []))
    for field in ("keywords", "headings"):
        raw_fields[field] = _split_list(raw_fields[field])
    raw_fields["publication_types"] = [
        name.strip(". ")
        for value in _split_list(raw_fields["publication_types"])
        for name in value.split(".  ")
    ]
    # Embase puts the registry after the number, and MEDLINE before it.
    raw_fields["accession_numbers"] = [
        re.sub(r"(?<=\d)/[A-Za-z. ]+$", "", number) for number in _split_list(raw_fields["accession_numbers"])
    ]
    for comment in split_lines(raw_fields["notes"]):
        extract_amendment(comment, raw_fields)
    extract_title_marks(raw_fields)
    return build_record(raw_fields, location)


def _parse_source(source: str) -> dict[str, str]:
    """Return the non-empty raw fields in the citation `source`."""
    matches = (pattern.fullmatch(source[:_MAX_SOURCE_LENGTH]) for pattern in _SOURCE_PATTERNS)
    match = next(filter(None, matches), None)
    return {field: value for field, value in match.groupdict().items() if value} if match else {}


def _is_medline_record(tags: ValuesByTag, source: str) -> bool:
    """Return True if the record is from MEDLINE, whose unique identifier is the PMID."""
    if "DB" in tags:
        return "medline" in tags["DB"][0].lower()
    return "AN" not in tags and not re.search(r"\(pp |no pagination|Date of Publication|\bVol\.", source)


def _split_list(values: list[str]) -> list[str]:
    """Return the items of `values`, which line breaks or semicolons separate, without the list's period."""
    return [
        re.sub(r"(?<=[\w\]]{2})\.$", "", item.strip())
        for line in split_lines(values)
        for item in split_terms(line)
        if item.strip()
    ]
