"""Mapping of the column headers of a table of papers to record fields."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

from facetry import tables
from facetry.errors import InputError

# Field -> its headers, best first. Case, spaces and punctuation are ignored.
_HEADERS_BY_FIELD = {
    "id": "id; paper id; doc id",
    "title": "title; article title; document title; item title; paper title; primary title; title primary;"
    " title of paper;"
    " display name; titel; titre; título; titolo;"
    " 标题; 题名; Title-题名",
    "abstract": "abstract; abstract note; abstract text; abstracts; summary; description; original abstract;"
    " zusammenfassung; résumé; resumen; resumo; 摘要; Summary-摘要",
    "author_list": "author full names; authors; author; author/s; author names; author name; author list;"
    " author string; first authors; creator; creators; authors, primary; contributors;"
    " authorships.author.display_name; authorships.raw_author_name; group authors; corporate authors;"
    " autor; autoren; autores; auteur; auteurs; 作者; Author-作者; first author",
    "date": "year; publication year; pub year; year published; published year; year of publication;"
    " publication date; pub date; date published; date of publication; published; publish time; cover date;"
    " date; pub date free form; pub date free from; issued;"
    " early access date; jahr; année; año; ano; 年份; Year-年",
    "month": "month; published month",
    "doi": "doi; item doi; doi link; doi url; digital object identifier",
    "pmid": "pmid; pubmed id; medline pmid; pubmed; ids.pmid",
    "pmcid": "pmcid; pmc; ids.pmcid",
    "arxiv": "arxiv; arxiv id; eprint",
    "url": "url; link; links; article url; document url; external url; source linkout;"
    " full text link; pdf link",
    "journal": "journal; source title; publication title; journal title; journal name; journal/book;"
    " pub title; secondary title; container title; periodical, full; venue; publication;"
    " primary_location.source.display_name; book title; source title/anthology title; title secondary;"
    " periodical abbrev; book series title",
    "journal_reference": "journal-ref; journal reference",
    "volume": "volume; vol; journal volume; biblio.volume",
    "issue": "issue; issue number; journal issue; biblio.issue",
    "pages": "pages; pagination; page range",
    "first_page": "start page; page start; first page; biblio.first_page; article number; art. no.",
    "last_page": "end page; page end; last page; other pages; biblio.last_page",
    "language": "language; languages; language of original document; article language; lang",
    "keywords": "author keywords; keywords; keyword; manual tags; identifier keywords; Keyword-关键词",
    "subjects": "subjects; subject; subject terms; subject headings;"
    " index keywords; keywords plus; ieee terms; inspec controlled terms; automatic tags; fields of study",
    "headings": "mesh; mesh terms; mesh headings",
    "emtree_terms": "emtree drug index terms; emtree medical index terms",
    "major_emtree_terms": "emtree drug index terms (major focus); emtree medical index terms (major focus)",
    "trial_numbers": "trial numbers; clinical trial numbers; trial registration number; nct number",
    "categories": "categories",
    "publication_types": "publication types; document type; publication type; item type; content type;"
    " doc types; reference type; type",
    "retracted": "retracted; is retracted",
    "notes": "comments; comment",
    "extra": "extra",
}
# Web of Science and Ovid use tags as headers. Their ID holds keywords, not an id.
_TAGS_BY_FIELD = {
    "title": "TI",
    "abstract": "AB",
    "author_list": "AF; AU; CA; GP",
    "date": "PY; YR; EA",
    "month": "PD",
    "doi": "DI; DO",
    "pmid": "PM",
    "journal": "JN; SO",
    "volume": "VL; VO",
    "issue": "IP",
    "first_page": "BP; AR",
    "last_page": "EP",
    "language": "LA; LG",
    "keywords": "DE; KW",
    "subjects": "ID; SH",
    "headings": "MH",
    "publication_types": "DT",
}
_FIELD_ALIASES = {"authors": "author_list", "author": "author_list", "year": "date"}
_MAPPABLE_FIELDS = sorted(
    {*_HEADERS_BY_FIELD, "authors", "year"}
    - {"author_list", "emtree_terms", "major_emtree_terms", "headings", "categories", "notes", "extra"}
)


def normalize_header(header: str) -> str:
    """Return `header` in lower case without spaces, punctuation or the suffix "(s)"."""
    return re.sub(r"\(s\)|[\W_]", "", header[:200].casefold())


def _index_headers(headers_by_field: Mapping[str, str]) -> dict[str, tuple[int, str]]:
    """Return the rank and the field of each normalized header in `headers_by_field`."""
    return {
        normalize_header(header): (rank, field)
        for field, headers in headers_by_field.items()
        for rank, header in enumerate(headers.split(";"))
    }


_RANKED_FIELD_BY_HEADER = _index_headers(_HEADERS_BY_FIELD)
_RANKED_FIELD_BY_TAG = _index_headers(_TAGS_BY_FIELD)


def get_ranked_field(header: str) -> tuple[int, str] | None:
    """Return the rank of `header` among its field's headers, and that field; None for an unknown header."""
    return _RANKED_FIELD_BY_HEADER.get(normalize_header(header))


def validate_column_overrides(overrides: Mapping[str, str]) -> dict[str, str]:
    """Return the user's `--map` of fields to headers under internal field names, or raise InputError."""
    for field in overrides:
        if field.lower() not in (*_MAPPABLE_FIELDS, *_FIELD_ALIASES):
            raise InputError(f"--map knows no field {field!r}. Choose from: {', '.join(_MAPPABLE_FIELDS)}.")
    return {_FIELD_ALIASES.get(field.lower(), field.lower()): header for field, header in overrides.items()}


def match_columns(header: Sequence[str], overrides: Mapping[str, str]) -> dict[str, list[int]]:
    """Return each field's column indexes in `header`, best first; {} if it has no title and no abstract."""
    keys = [normalize_header(cell) for cell in header]
    ranked_fields = _RANKED_FIELD_BY_TAG if "ti" in keys else _RANKED_FIELD_BY_HEADER
    if "ti" in keys and "ut" in keys:  # IS is the issue for Web of Science, and the ISSN for Ovid
        ranked_fields = ranked_fields | {"is": (0, "issue")}
    overridden_columns = {
        field: [keys.index(key)]
        for field, name in overrides.items()
        if (key := normalize_header(name)) in keys
    }
    columns_by_field: dict[str, list[int]] = {}
    ranked_columns = sorted(
        (ranked_fields[key], index) for index, key in enumerate(keys) if key in ranked_fields
    )
    for (_, field), index in ranked_columns:
        if [index] not in overridden_columns.values():
            columns_by_field.setdefault(field, []).append(index)
    if "source" in keys:  # the journal for EBSCO and Cochrane; the database where there is a better column
        columns_by_field.setdefault("journal", [keys.index("source")])
    columns_by_field |= overridden_columns
    return columns_by_field if "title" in columns_by_field or "abstract" in columns_by_field else {}


def count_matched_fields(header: Sequence[str], overrides: Mapping[str, str]) -> int:
    """Return the number of fields that `match_columns` finds in `header`."""
    return len(match_columns(header, overrides))


def has_table_header(text: str, overrides: Mapping[str, str]) -> bool:
    """Return True if one of the first lines of `text` is a delimited header that names several fields."""
    first_lines = text.split("\n", tables.MAX_HEADER_SEARCH_ROWS)[: tables.MAX_HEADER_SEARCH_ROWS]
    lines = [line for line in first_lines if not line.startswith(("{", "<"))]
    field_count, _ = tables.find_header_delimiter(lines, partial(count_matched_fields, overrides=overrides))
    return field_count > 1
