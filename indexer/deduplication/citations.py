"""Compares where two records were published: journal, volume, issue and pages.

A value that only one record has is no conflict, and neither is a journal's abbreviation.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from facetry.models.record import Record
from indexer.deduplication.normalization import differs_only_in_encoding, split_folded_words

FieldAgreement = Literal["missing", "same", "different"]
PageAgreement = Literal[
    "missing",
    "same_range",  # an article of several pages, whose first page no other paper in the volume has
    "same_start",  # several letters or meeting abstracts can start on one page
    "overlapping",  # one of the page numbers is garbled
    "different",
]

MAX_FIELD_LENGTH = 200
MIN_ARTICLE_PAGE_COUNT = 3
MAX_LETTERS_PAGE_COUNT = 4  # of several letters that a journal prints under one title and page range

_PREPRINT_SERVER_PATTERN = re.compile(r"\w*rxiv\b|corr$|ssrn|research square|preprints?\b", re.I)
# arXiv, bioRxiv and medRxiv, Research Square, SSRN, Preprints.org, ChemRxiv, TechRxiv, Authorea, OSF servers
_PREPRINT_DOI_PATTERN = re.compile(
    r"10\.(?:48550/|1101/(?:\d{4}\.\d\d\.\d\d\.)?\d{6,}(?:v\d+)?$|64898/|21203/|2139/ssrn|20944/|26434/|36227/"
    r"|22541/|\d+/osf\.io/)"
)
_MEETING_TYPE_PATTERN = re.compile(r"(?:conference |meeting )?abstract", re.I)
_SUPPLEMENT_PATTERN = re.compile(r"suppl|abstract|\bs\d", re.I)
_SUPPLEMENT_PAGE_PATTERN = re.compile(r"(?:[asp]|ab)\d|\d+[as]\b", re.I)
_VOLUME_SUFFIX_PATTERN = re.compile(r"(?:\(|suppl|\bpt\b|\bpart\b).*|^\d+\)$", re.I)  # "66 (Supplement 1)"
_BRACKETED_PATTERN = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_JOURNAL_STOP_WORDS = frozenset(["the", "of", "and", "on", "in", "for", "proceedings", "proc"])
_PAGE_NUMBER_PATTERN = re.compile(r"(?:^\d+:)?(\d{1,12})")  # "140:67" is page 67 of article 140
# A spreadsheet turns the pages "9-11" into "11-Sep". A Cochrane review keeps its number in every update.
# Ovid loses the first page of some ranges: "Suppl-25".
_UNUSABLE_PAGES_PATTERN = re.compile(
    r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\b|\bcd\d{6}|^[a-z]+-\d+$", re.I
)


class CitationFeatures(NamedTuple):
    """The normalized citation of a record. That of a preprint is empty."""

    is_preprint: bool
    journal: str = ""
    volumes: frozenset[int] = frozenset()
    issues: frozenset[int] = frozenset()
    first_page: int | None = None
    last_page: int | None = None
    is_meeting_abstract: bool = False  # or another item of one or two pages in a supplement

    @property
    def page_count(self) -> int:
        """The number of pages, or 0 without a page range."""
        return (
            0 if self.first_page is None or self.last_page is None else self.last_page - self.first_page + 1
        )


def is_preprint(record: Record) -> bool:
    """Return True if `record` cites a preprint server, or is a preprint that cites no journal."""
    if record.journal:
        return bool(_PREPRINT_SERVER_PATTERN.match(record.journal))
    return (
        bool(record.arxiv)
        or is_preprint_doi(record.doi)
        or "preprint" in map(str.lower, record.publication_types)
    )


def is_preprint_doi(doi: str) -> bool:
    """Return True if a preprint server assigned `doi`."""
    return bool(_PREPRINT_DOI_PATTERN.match(doi))


def get_page_numbers(record: Record) -> tuple[int | None, int | None]:
    """Return the numbers of the first and the last page of `record`, or None for each that it lacks."""
    if _UNUSABLE_PAGES_PATTERN.search(record.pages):
        return None, None
    first, last = (_PAGE_NUMBER_PATTERN.search(page) for page in record.page_range)
    return int(first[1]) if first else None, int(last[1]) if last else None


def extract_citation_features(record: Record) -> CitationFeatures:
    """Return the normalized citation of `record`."""
    if is_preprint(record):
        return CitationFeatures(is_preprint=True)
    volumes = _find_numbers(_VOLUME_SUFFIX_PATTERN.sub("", record.volume))
    # Embase puts the article number of an unpaginated paper in place of the issue.
    issues = _find_numbers("" if "no pagination" in record.volume else record.issue)
    citation = CitationFeatures(False, record.journal, volumes, issues, *get_page_numbers(record))
    is_in_supplement = bool(
        _SUPPLEMENT_PATTERN.search(f"{record.volume} {record.issue}")
        or _SUPPLEMENT_PAGE_PATTERN.match(record.pages)
        or "[abstract" in record.title.lower()
    )
    return citation._replace(
        is_meeting_abstract=any(map(_MEETING_TYPE_PATTERN.fullmatch, record.publication_types))
        or (is_in_supplement and citation.page_count < MIN_ARTICLE_PAGE_COUNT)
    )


@lru_cache(maxsize=4096)
def compare_journals(first: str, second: str) -> FieldAgreement:
    """Return "same" if the names are equal or one abbreviates the other, with or without its subtitle."""
    first_names, second_names = _split_journal_names(first), _split_journal_names(second)
    if not (first_names and second_names):
        return "missing"
    is_same = differs_only_in_encoding(first, second) or any(
        _is_abbreviation(a, b) or _is_abbreviation(b, a) for a in first_names for b in second_names
    )
    return "same" if is_same else "different"


def compare_numbers(first: frozenset[int], second: frozenset[int]) -> FieldAgreement:
    """Return whether two volumes or issues have a number in common, as "45" and "45 Pt 1" do."""
    if not (first and second):
        return "missing"
    return "different" if first.isdisjoint(second) else "same"


def compare_pages(first: CitationFeatures, second: CitationFeatures) -> PageAgreement:
    """Return how far the pages agree."""
    if first.first_page is None or second.first_page is None:
        return "missing"
    if first.first_page == second.first_page:
        # In a journal with article numbers, every paper starts on page 1.
        shorter, longer = sorted((first.page_count, second.page_count))
        is_article = shorter >= MIN_ARTICLE_PAGE_COUNT or (shorter == 0 and longer > MAX_LETTERS_PAGE_COUNT)
        is_in_supplement = first.is_meeting_abstract or second.is_meeting_abstract
        return "same_range" if is_article and first.first_page > 1 and not is_in_supplement else "same_start"
    if _is_renumbered(first, second) or _is_renumbered(second, first):
        return "missing"
    earlier, later = (first, second) if first.first_page < second.first_page else (second, first)
    is_overlapping = earlier.page_count > abs(first.first_page - second.first_page)
    return "overlapping" if is_overlapping and not later.is_meeting_abstract else "different"


def has_citation_conflict(first: Record, second: Record) -> bool:
    """Return True if the records differ in journal, volume, issue or page, or only one is a preprint."""
    a, b = extract_citation_features(first), extract_citation_features(second)
    agreements = {
        compare_journals(first.journal, second.journal),
        compare_numbers(a.volumes, b.volumes),
        compare_numbers(a.issues, b.issues),
        compare_pages(a, b),
    }
    return a.is_preprint != b.is_preprint or not agreements.isdisjoint(["different", "overlapping"])


def _is_renumbered(provisional: CitationFeatures, final: CitationFeatures) -> bool:
    """Return True if `provisional` has pages like "1-12", and `final` an article number or print pages."""
    if provisional.first_page != 1 or not provisional.page_count or final.is_meeting_abstract:
        return False
    if provisional.volumes:
        return not final.page_count and bool(provisional.volumes & final.volumes)
    return bool(final.volumes)


def _split_journal_names(journal: str) -> list[list[str]]:
    """Return the words of `journal`, and of its part before a subtitle, without "(London)" and numbers."""
    if "://" in journal:
        return []
    name = re.sub(r"\d+(?:st|nd|rd|th)?|\\", " ", _BRACKETED_PATTERN.sub(" ", journal[:MAX_FIELD_LENGTH]))
    names = dict.fromkeys([name, re.split(r" [:=/] |\.\s*Conference\b", name)[0]])
    return [words for words in map(split_folded_words, names) if words]


def _is_abbreviation(short_words: list[str], long_words: list[str]) -> bool:
    """Return True if `short_words` abbreviate `long_words`, like "Natl", "ApJ" or "JAMA".

    Each part of an abbreviation is the first letter of a word, followed by a subsequence of that word.
    """
    letters = "".join(word for word in short_words if word not in _JOURNAL_STOP_WORDS)
    matched_lengths = {0}  # of the prefixes of `letters` that the words so far can produce
    for word in long_words:
        for length in [length for length in matched_lengths if letters.startswith(word[0], length)]:
            for letter in word:
                length += letters.startswith(letter, length)
                matched_lengths.add(length)
    return len(letters) in matched_lengths


def _find_numbers(text: str) -> frozenset[int]:
    """Return the numbers in `text`."""
    return frozenset(map(int, re.findall(r"\d+", text[:MAX_FIELD_LENGTH])))
