"""Readers for RIS, and for the tagged formats of EndNote and RefWorks, whose tags have RIS equivalents."""

import re
from collections.abc import Iterator
from dataclasses import replace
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
from indexer.sources.record_builder import build_record, find_labelled_identifiers, split_terms

# Raw field -> its tags, best first. Y2 is the date of access, never of publication.
_RIS_TAGS = {
    "title": "TI T1 CT BT ST TT",
    "abstract": "AB N2",
    "authors": "AU A1",
    "date": "PY Y1 DA YR",
    "month": "DA",
    "doi": "DO DI DOI M3",
    "pmid": "PM PMID",
    "pmcid": "PMC PMCID",
    "url": "UR URL",
    "links": "UR L2 L3 LK AN C2 C3 U1 U2 M1",
    "journal": "JF T2 JO JA J2 J1",
    "volume": "VL VO",
    "issue": "IS IP CP",
    "first_page": "SP BP C7",
    "last_page": "EP",
    "pages": "PG",
    "language": "LA",
    "keywords": "KW",
    "headings": "MH",
    "notes": "N1",
}
_RIS_TYPES = (
    "ABST|ADVS|ART|BILL|BLOG|BOOK|CASE|CHAP|COMP|CONF|CPAPER|DATA|DBASE|EBOOK|ECHAP|EDBOOK|EJOUR|ELEC"
    "|GEN|GOVDOC|INPR|JFULL|JOUR|MANSCPT|MGZN|NEWS|PAMP|PAT|RPRT|SER|STAND|STD|THES|UNPB|UNPD|WEB"
)
_RIS_SYNTAX = TaggedSyntax(
    line_pattern=re.compile(
        r" ?([A-Z][A-Z0-9]|DOI|PMC|PMC?ID|IS[BS]N|URL)(?: {2,3}-| -(?= |$)|(?<=^ER)\s*$|(?<=PMID)-)(.*)"
    ),
    start_pattern=re.compile(rf"TY {{1,3}}- (?:{_RIS_TYPES}|Journal Article)\s*$"),
    start_tag="TY",
    end_tag="ER",
    title_tags=make_tag_set("TI T1"),
    author_tags=make_tag_set("AU A1"),
    single_tags=make_tag_set("PY Y1 DO VL SP PM PMID"),
    read_tags=make_tag_set(*_RIS_TAGS.values(), "ED"),
    routine_tags=make_tag_set(
        "A2 A3 A4 AD AI AV CA CN CY DB DP ET FU FX ID J9 JI L1 L4 LB NL NV OP PA PB PI PP PU RI RN RP",
        "SE SN SV T3 TA WE Y2 ISSN ISBN",
    ),
    identifier_tags=make_tag_set("DO DI DOI PM PMID PMC PMCID AN ID C2 C5 UR L2 L3"),
    custom_tags=make_tag_set("C1 C2 C3 C4 C5 C6 C8 M1 M2 U1 U2 U3 U4 U5"),
)
_ENDNOTE_SYNTAX = replace(
    _RIS_SYNTAX,
    line_pattern=re.compile(r"(%\S)(?: |$)(.*)"),
    start_pattern=re.compile(r"%0 [A-Z][a-z]+(?: [A-Za-z]+){0,3}\s*$"),
    end_tag="",
    routine_tags=_RIS_SYNTAX.routine_tags | {f"%{tag}" for tag in "CFHILOSY67@!+()>[=<^?*&#$]"},
    tag_by_alias={
        **{"%0": "TY", "%T": "TI", "%Q": "TT", "%X": "AB", "%A": "AU", "%E": "ED", "%D": "PY", "%8": "DA"},
        **{"%R": "DO", "%U": "UR", "%J": "JF", "%B": "T2", "%V": "VL", "%N": "IS", "%P": "SP", "%G": "LA"},
        **{"%K": "KW", "%M": "AN", "%9": "M3", "%Z": "N1", "%~": "DB", "%W": "DP"},
        **{"%1": "C1", "%2": "C2", "%3": "C3", "%4": "C4"},
    },
)
_REFWORKS_TAGS = (
    "RT|SR|ID|A[1-6]|T[1-3]|JF|JO|YR|FD|VO|IS|SP|OP|K1|AB|NO|ED|PB|PP|SN|AV|AD|AN|LA|CL|SF|OT|LK|DO|CN|DB|DS|IP|RD"
    r"|ST|U\d\d?|UL|SL|LL|CR|WT|WV|WP|OL|PMID|PMCID|PM"
)
_REFWORKS_SYNTAX = replace(
    _RIS_SYNTAX,
    # Only the defined tags, since a value's later lines are not indented and may start with "UK ".
    line_pattern=re.compile(rf"({_REFWORKS_TAGS})(?: |$)(.*)"),
    start_pattern=re.compile(
        r"RT (?:Journal Article|Journal, Electronic|Book, \w+|Conference Proceedings|Dissertation(?:/Thesis)?"
        r"|Generic|Report|Web Page)\s*$"
    ),
    end_tag="",
    routine_tags=_RIS_SYNTAX.routine_tags | make_tag_set("SR A5 A6 CL SF RD SL LL CR WT WV WP OL"),
    tag_by_alias={
        **{"RT": "TY", "YR": "PY", "FD": "DA", "VO": "VL", "OP": "EP", "K1": "KW", "NO": "N1", "UL": "UR"},
        **{"LK": "UR", "OT": "TT", "DS": "DP", "ED": "ET", "IP": "ID"},
    },
)
_RIS_TYPE_BY_REFWORKS_TYPE = {
    "Book, Whole": "BOOK",
    "Book, Edited": "EDBOOK",
    "Book, Section": "CHAP",
    "Book, Chapter": "CHAP",
    "Conference Proceedings": "CPAPER",
    "Dissertation/Thesis": "THES",
    "Journal, Electronic": "EJOUR",
}
# Tags that hold a record's PMID among other text: in Cochrane's exports, then in CINAHL's.
_PMID_PATTERN_BY_TAG = {"C3": re.compile(r"PUBMED:? ?(\d+)", re.I), "N1": re.compile(r"PMID:\s*NLM(\d+)")}
# A heading among the keywords has Ovid's subheadings, a marked subheading, or a mark before its capital.
_MARKED_HEADING_PATTERN = re.compile(r"^\*[A-Z]|/ ?\*[a-z]|/ ?[a-z]{2}(?:, ?[a-z]{2})* \[")
_UNMARKED_SUBHEADING_PATTERN = re.compile(r"[A-Z][^/]+/[a-z]{3}")
_MEDLINE_NAME_PATTERN = re.compile(r"pubmed|medline|\bnlm\b|cmedm")
_TRIAL_NUMBER_PATTERN = re.compile(r"(?:ClinicalTrials\.gov/|CTgov |ISRCTN/)((?:NCT|ISRCTN)\d{8})\b")


def read_ris(stream: BinaryIO, location: str) -> Iterator[SourceEntry]:
    """Return an iterator over the entries of a RIS `stream`."""
    return read_records(stream, location, _RIS_SYNTAX, convert_ris_record)


def read_endnote(stream: BinaryIO, location: str) -> Iterator[SourceEntry]:
    """Return an iterator over the entries of a `stream` in EndNote's tagged format."""
    return read_records(stream, location, _ENDNOTE_SYNTAX, convert_ris_record)


def read_refworks(stream: BinaryIO, location: str) -> Iterator[SourceEntry]:
    """Return an iterator over the entries of a `stream` in RefWorks' tagged format."""
    return read_records(stream, location, _REFWORKS_SYNTAX, _convert_refworks_record)


def _convert_refworks_record(tags: ValuesByTag, location: str) -> SourceEntry:
    """Return the record or rejection for the `tags` of a RefWorks record, which have their RIS names."""
    types = [_RIS_TYPE_BY_REFWORKS_TYPE.get(name, name) for name in tags.get("TY", ())]
    return convert_ris_record(tags | {"TY": types}, location)


def convert_ris_record(tags: ValuesByTag, location: str) -> SourceEntry:
    """Return the record or rejection for the RIS `tags` of one record."""
    raw_fields = map_tags(tags, _RIS_TAGS)
    raw_fields["abstract"] = ["\n".join(dict.fromkeys(tags.get(tag, ()))) for tag in ("AB", "N2")]
    raw_fields["authors"] = split_lines(raw_fields["authors"] or tags.get("ED", []))
    notes = " ".join(raw_fields["notes"])
    raw_fields["links"] = split_lines(raw_fields["links"])
    if any(label in notes.lower() for label in ("id:", "doi:", "arxiv:")):  # faster than the patterns
        raw_fields["links"] += find_labelled_identifiers(notes, skip_cross_references=True)
    raw_fields["pmid"] += _find_unlabelled_pmids(tags)
    raw_fields["pmid"] += [
        pmid
        for tag, pattern in _PMID_PATTERN_BY_TAG.items()
        for pmid in pattern.findall(" ".join(tags.get(tag, ())))
    ]
    raw_fields["keywords"] = _split_keywords(raw_fields["keywords"])
    # M3 is the type of work, except where an exporter has put a DOI or a class number there.
    work_types = [
        term for value in tags.get("M3", ()) if not re.search(r"\d", value) for term in split_terms(value)
    ]
    raw_fields["publication_types"] = work_types or split_lines(tags.get("TY", []))[:1]
    if tags.keys() & {"SP", "BP"}:  # PG is then the page count, as in Web of Science
        raw_fields["pages"] = []
    if raw_fields["last_page"] == ["Specified"]:  # Ovid splits "No Pagination Specified"
        raw_fields["first_page"] = raw_fields["last_page"] = []
    _extract_headings(raw_fields, _get_database(tags))
    raw_fields["trial_numbers"] = _TRIAL_NUMBER_PATTERN.findall(
        " ".join(raw_fields["notes"] + tags.get("C3", []))
    )
    for note in split_lines(raw_fields["notes"]):
        extract_amendment(note, raw_fields)
    extract_title_marks(raw_fields)
    return build_record(raw_fields, location)


def _split_keywords(values: list[str]) -> list[str]:
    """Return the terms of `values`. Most exporters put one in each, which needs no splitting."""
    text = "".join(values)
    has_lists = ";" in text or "|" in text or "\n" in text
    return [term for value in values for term in split_terms(value)] if has_lists else values


def _get_database(tags: ValuesByTag) -> str:
    """Return the names of the record's database and its provider, in lower case."""
    return " ".join(tags.get("DB", []) + tags.get("DP", [])).lower()


def _extract_headings(raw_fields: dict[str, list[str]], database: str) -> None:
    """Copy the keywords that are subject headings to `headings`. One with subheadings is moved instead."""
    text = "".join(raw_fields["keywords"])
    if "*" not in text and "/" not in text:
        return
    is_medline = _MEDLINE_NAME_PATTERN.search(database)
    keywords = []
    for keyword in map(str.strip, raw_fields["keywords"]):
        is_heading = (
            _MARKED_HEADING_PATTERN.search(keyword)
            or (is_medline and _UNMARKED_SUBHEADING_PATTERN.match(keyword))
            or ("embase" in database and keyword.startswith("*"))
        )
        if is_heading:
            raw_fields["headings"].append(keyword)
        if not (is_heading and "/" in keyword):
            keywords.append(keyword)
    raw_fields["keywords"] = keywords


def _find_unlabelled_pmids(tags: ValuesByTag) -> list[str]:
    """Return the values of the tag in which the exporting database puts the PMID. RIS defines no such tag."""
    origin = " ".join(value for tag in ("DB", "DP", "UR") for value in tags.get(tag, ())).lower()
    database = _get_database(tags)
    if "scopus" in origin:
        pmid_tag = "C2"
    elif "embase" in origin:
        pmid_tag = "C5"
    elif "ovid medline" in database and "AN" not in tags and "T1" in tags:
        pmid_tag = "ID"
    elif _MEDLINE_NAME_PATTERN.search(database) and "proquest" not in origin:
        pmid_tag = "AN"
    else:
        return []
    return [value for value in tags.get(pmid_tag, ()) if len(value) <= 8]
