"""Collects the evidence on a pair of records, field by field, and weighs it.

As in the model of Fellegi and Sunter (1969), each field adds a weight for its level of agreement. The weights
are set by rule, not estimated: title, first author and year are just enough for a match, and a field that
disagrees is outweighed only if the page range or the abstract agrees.
"""

import hashlib
import re
from typing import Literal, NamedTuple

import msgspec

from facetry.models.record import Record
from indexer.deduplication import abstracts, authors, citations, titles

YearAgreement = Literal[
    "missing",
    "same",
    "prepublication",  # the earlier record is a preprint, or was online before it had a volume
    "adjacent",
    "different",
]

MAX_PREPRINT_LEAD_YEARS = 5

# For each field and level: the weight if the records' pages differ or are missing, if they start on the same
# page, and if they have the same page range. A level that is not listed weighs 0.
WEIGHTS: dict[str, dict[str, tuple[int, int, int]]] = {
    "title": {
        "same": (7, 7, 7),
        "misspelled": (5, 6, 6),
        "extended": (2, 3, 3),
        "generic": (1, 1, 1),
        "other_sign": (0, 1, 1),
        "similar": (-2, -2, 1),
        "different": (-8, -8, -2),
        "other_part": (-9, -9, -9),
    },
    "authors": {
        "same_team": (4, 4, 4),
        "same": (3, 3, 3),
        "reordered": (2, 2, 2),
        "missing": (-1, -1, -1),
        "different": (-9, -9, -6),
    },
    "year": {"same": (1, 1, 1), "missing": (-1, 0, 0), "adjacent": (-3, -1, 0), "different": (-7, -5, -3)},
    "journal": {"same": (1, 1, 1), "different": (-7, -2, -1)},
    "volume": {"same": (1, 1, 1), "different": (-9, -4, -3)},
    "issue": {"same": (1, 1, 1), "different": (-7, -2, -1)},
    "pages": {"same_range": (6, 6, 6), "same_start": (3, 3, 3), "different": (-7, -7, -7)},
    "abstract": {
        "same": (4, 4, 4),
        "nearly_same": (4, 4, 4),
        "other_results": (-6, -3, -1),
        "different": (-6, -5, -3),
    },
    "doi": {"different": (-12, -10, -9)},
    "publication_type": {"different": (-7, 0, 0)},
}
# What is extracted from a document's layout is often wrong or missing, so its disagreement weighs this much.
DOCUMENT_MIN_WEIGHTS = {"authors": -1, "year": -1, "journal": 0, "abstract": 0, "publication_type": 0}
DOCUMENT_WEIGHT = 4
RENAMED_JOURNAL_WEIGHT = -2
# Two errors in one citation are rare, but the instalments of a series differ in two of these fields.
SERIES_WEIGHT = -7
SERIES_FIELDS = ("year", "volume", "issue", "doi")
MAX_FRONT_PAGE = 9  # a regular column can start on the same one of these pages in every issue
REVISED_PREPRINT_WEIGHT = 4  # of a title changed in peer review; authors and abstract must match too

_ERRATUM_TYPE_PATTERN = re.compile(r"(?:published )?erratum|correction", re.I)


class MatchFeatures(NamedTuple):
    """A record in the normalized forms that comparisons use."""

    record: Record  # without its full text
    digest: bytes  # orders records by content
    is_document: bool
    is_erratum: bool
    title: titles.TitleFeatures
    authors: authors.AuthorFeatures
    citation: citations.CitationFeatures
    abstract: abstracts.AbstractFeatures


class Evidence(NamedTuple):
    """The level of agreement of two records in each field."""

    title: titles.TitleAgreement
    authors: authors.AuthorAgreement
    year: YearAgreement
    journal: citations.FieldAgreement
    volume: citations.FieldAgreement
    issue: citations.FieldAgreement
    pages: citations.PageAgreement
    abstract: abstracts.AbstractAgreement
    doi: citations.FieldAgreement
    publication_type: citations.FieldAgreement


def extract_features(record: Record) -> MatchFeatures:
    """Return the normalized fields of `record` that comparisons use."""
    return MatchFeatures(
        msgspec.structs.replace(record, full_text=()),
        hashlib.blake2b(msgspec.msgpack.encode(record), digest_size=16).digest(),
        bool(record.full_text),
        any(map(_ERRATUM_TYPE_PATTERN.fullmatch, record.publication_types)),
        titles.extract_title_features(record.title),
        authors.extract_author_features(record.authors),
        citations.extract_citation_features(record),
        abstracts.extract_abstract_features(record.abstract),
    )


def collect_evidence(first: MatchFeatures, second: MatchFeatures) -> Evidence:
    """Return the level of agreement of the records in each field."""
    return Evidence(
        titles.compare_titles(first.title, second.title),
        authors.compare_authors(first.authors, second.authors),
        _compare_years(first, second),
        citations.compare_journals(first.citation.journal, second.citation.journal),
        citations.compare_numbers(first.citation.volumes, second.citation.volumes),
        citations.compare_numbers(first.citation.issues, second.citation.issues),
        citations.compare_pages(first.citation, second.citation),
        abstracts.compare_abstracts(first.abstract, second.abstract),
        _compare_dois(first.record.doi, second.record.doi),
        "different" if _is_ancillary_to(first, second) or _is_ancillary_to(second, first) else "missing",
    )


def weigh_evidence(evidence: Evidence, first: MatchFeatures, second: MatchFeatures) -> int:
    """Return the total weight of the `evidence` on the records, apart from their shared identifiers."""
    column = _select_weight_column(evidence, first.citation, second.citation)
    series_difference_count = sum(
        getattr(evidence, field) in ("different", "adjacent") for field in SERIES_FIELDS
    )
    weights = {
        field: WEIGHTS[field].get(level, (0, 0, 0))[column]
        for field, level in zip(evidence._fields, evidence, strict=True)
    }
    if evidence.journal == "different" and evidence.volume == "same":  # probably its other name
        weights["journal"] = max(weights["journal"], RENAMED_JOURNAL_WEIGHT)
    if series_difference_count > (0 if evidence.title == "generic" else 1):
        weights["series"] = SERIES_WEIGHT
    if (first.is_document or second.is_document) and evidence.title == "same":
        for field, min_weight in DOCUMENT_MIN_WEIGHTS.items():
            weights[field] = 0 if getattr(evidence, field) == "missing" else max(weights[field], min_weight)
        weights["document"] = DOCUMENT_WEIGHT
    if first.citation.is_preprint != second.citation.is_preprint:
        if evidence.abstract == "other_results":  # peer review can change the numbers
            weights["abstract"] = 0
        if evidence.title in ("extended", "similar") or (
            evidence.title == "different" and weights["abstract"] > 0
        ):
            weights["title"] = REVISED_PREPRINT_WEIGHT
    return sum(weights.values())


def _select_weight_column(
    evidence: Evidence, first: citations.CitationFeatures, second: citations.CitationFeatures
) -> int:
    """Return the index into the values of `WEIGHTS`: how far the pages make up for another field."""
    if evidence.pages == "same_range":
        may_be_letters = max(first.page_count, second.page_count) <= citations.MAX_LETTERS_PAGE_COUNT
        return 0 if may_be_letters and evidence.authors == "different" else 2
    is_other_issue = "different" in (evidence.volume, evidence.issue)
    may_be_column = is_other_issue and (first.first_page or 0) <= MAX_FRONT_PAGE
    return int(evidence.pages == "same_start" and not may_be_column)


def _compare_years(first: MatchFeatures, second: MatchFeatures) -> YearAgreement:
    """Return how far the years agree."""
    first_year, second_year = first.record.year, second.record.year
    if first_year is None or second_year is None:
        return "missing"
    if first_year == second_year:
        return "same"
    earlier, later = (first, second) if first_year < second_year else (second, first)
    gap = abs(first_year - second_year)
    if _is_dated_as_preprint(earlier) != _is_dated_as_preprint(later):
        max_gap = MAX_PREPRINT_LEAD_YEARS if _is_dated_as_preprint(earlier) else 1
        return "prepublication" if gap <= max_gap else "different"
    if gap > 1 or "cochrane" in earlier.citation.journal.lower():  # its reviews are updated under one title
        return "different"
    is_online_first = earlier.citation.journal and later.citation.volumes and not earlier.citation.volumes
    return "prepublication" if is_online_first else "adjacent"


def _is_dated_as_preprint(features: MatchFeatures) -> bool:
    """Return True for a preprint, and for an arXiv record, which keeps its date when it cites a journal."""
    return features.citation.is_preprint or bool(features.record.arxiv)


def _compare_dois(first: str, second: str) -> citations.FieldAgreement:
    """Return whether the DOIs are equal. A preprint's DOI is not comparable with a journal's."""
    if not (first and second) or citations.is_preprint_doi(first) != citations.is_preprint_doi(second):
        return "missing"
    return "same" if first == second else "different"


def _is_ancillary_to(ancillary: MatchFeatures, article: MatchFeatures) -> bool:
    """Return True if `ancillary` is a meeting abstract or an erratum, and `article` is evidently not one."""
    if ancillary.is_erratum:
        is_same_type = article.is_erratum or bool(article.title.notice_kind)
    elif ancillary.citation.is_meeting_abstract:
        is_same_type = article.citation.is_meeting_abstract
    else:
        return False
    return not is_same_type and (
        article.citation.is_preprint
        or article.citation.page_count >= citations.MIN_ARTICLE_PAGE_COUNT
        or bool(ancillary.record.publication_types and article.record.publication_types)
    )
