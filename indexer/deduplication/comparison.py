"""Decides from their identifiers and all other evidence whether two records are one paper.

The rules are conservative: a missed match leaves a duplicate, but a false match hides a paper.
"""

from msgspec import structs

from facetry.models.record import Record
from indexer.deduplication.evidence import Evidence, MatchFeatures, collect_evidence, weigh_evidence
from indexer.deduplication.links import MatchResult
from indexer.deduplication.titles import compute_word_overlap

UNIQUE_IDENTIFIER_FIELDS = ("arxiv", "pmid", "pmcid")  # a paper can have two DOIs, and be in two repositories
PUBMED_FIELDS = ("pmid", "pmcid")
MATCH_THRESHOLD, REVIEW_THRESHOLD = 10, 7
IDENTIFIER_WEIGHT = 100  # ranks a match by identifier above every other
DOI_WEIGHT = 9
SUPPLEMENT_DOI_WEIGHT = 0  # all abstracts of a meeting may have the DOI of their supplement
MIN_REVISED_TITLE_OVERLAP = 0.3
MIN_COPIED_ABSTRACT_LENGTH = 20  # letters

_AGREEING_AUTHORS = ("same_team", "same", "reordered")
_AGREEING_ABSTRACTS = ("same", "nearly_same")
_CONFLICTING_LEVELS = frozenset(
    ["different", "other_part", "other_sign", "other_results", "similar", "adjacent"]
)


def compare_records(first: MatchFeatures, second: MatchFeatures) -> MatchResult | None:
    """Return how the two records match, or None if they are different papers. It is symmetric.

    The integer part of the score is the weight of the evidence, and its fraction the share of equal fields.
    """
    return _classify_pair(collect_evidence(first, second), first, second)


def has_conflict(first: MatchFeatures, second: MatchFeatures, is_identifier_link: bool) -> bool:
    """Return True if the records must not become one paper through a third record.

    A lack of evidence is no conflict. With `is_identifier_link`, the only conflict is that of two papers
    with one DOI or PMID. The caller checks `UNIQUE_IDENTIFIER_FIELDS`.
    """
    if is_identifier_link and not _has_same_value(first.record, second.record, "doi", *PUBMED_FIELDS):
        return False
    evidence = collect_evidence(first, second)
    result = _classify_pair(evidence, first, second)
    if result and result.kind != "doubtful":
        return False
    if first.citation.is_preprint != second.citation.is_preprint:
        # Peer review can change the title, the authors and the abstract.
        return evidence.title == "other_part" or "different" in (evidence.doi, evidence.publication_type)
    return _has_disagreement(evidence) or _are_separate_entries(evidence, first, second)


def _classify_pair(evidence: Evidence, first: MatchFeatures, second: MatchFeatures) -> MatchResult | None:
    """Return the result of `compare_records`, given the `evidence` on the records."""
    weight = weigh_evidence(evidence, first, second)
    if _is_copy(evidence, first, second):
        weight = max(weight, MATCH_THRESHOLD)
    has_identifier_conflict = any(
        _has_different_values(first.record, second.record, field) for field in UNIQUE_IDENTIFIER_FIELDS
    )
    if not has_identifier_conflict and _matches_by_identifier(evidence, weight, first, second):
        weight += IDENTIFIER_WEIGHT + _has_same_value(first.record, second.record, "id")
        return MatchResult("identifier", weight + _compute_equal_field_ratio(first, second))
    if weight < (MATCH_THRESHOLD if has_identifier_conflict else REVIEW_THRESHOLD):
        has_same_pmid = _has_same_value(first.record, second.record, *PUBMED_FIELDS)
        return MatchResult("doubtful", REVIEW_THRESHOLD) if has_same_pmid else None
    is_doubtful = (
        weight < MATCH_THRESHOLD or has_identifier_conflict or _are_separate_entries(evidence, first, second)
    )
    return MatchResult(
        "doubtful" if is_doubtful else "metadata", weight + _compute_equal_field_ratio(first, second)
    )


def _matches_by_identifier(
    evidence: Evidence, weight: int, first: MatchFeatures, second: MatchFeatures
) -> bool:
    """Return True if a shared identifier, with the `evidence` and its `weight`, shows one paper."""
    if _has_same_value(first.record, second.record, "arxiv", "oai"):
        return True
    if _has_same_value(first.record, second.record, *PUBMED_FIELDS):
        # Aggregators assign some PMIDs by a fuzzy match of the title, and people mistype them.
        is_contradicted = evidence.doi == "different" or evidence.title == evidence.authors == "different"
        return not (is_contradicted and weight <= -MATCH_THRESHOLD)
    if evidence.doi == "same":
        return _matches_by_doi(evidence, weight, first, second)
    if evidence.doi == "different" or not _has_same_value(first.record, second.record, "id"):
        return False
    return _is_revision(evidence, first, second)


def _matches_by_doi(evidence: Evidence, weight: int, first: MatchFeatures, second: MatchFeatures) -> bool:
    """Return True unless records with one DOI are different parts of a book or of a journal's supplement."""
    if evidence.title == "missing":
        return True
    if evidence.title == "generic":
        return "different" not in (evidence.authors, evidence.pages)
    if evidence.title in ("same", "misspelled", "other_sign"):
        return not evidence.authors == evidence.pages == "different"
    if evidence.title == "other_part":
        return False
    if evidence.title == "extended" and "different" not in (
        evidence.authors,
        evidence.pages,
        evidence.abstract,
    ):
        return True
    if evidence.authors in _AGREEING_AUTHORS and bool(first.record.arxiv) != bool(second.record.arxiv):
        return True  # the authors gave arXiv the DOI of their retitled article
    if (first.is_document or second.is_document) and evidence.title != "different":
        return True
    is_supplement = first.citation.is_meeting_abstract or second.citation.is_meeting_abstract
    return weight + (SUPPLEMENT_DOI_WEIGHT if is_supplement else DOI_WEIGHT) >= MATCH_THRESHOLD


def _is_revision(evidence: Evidence, first: MatchFeatures, second: MatchFeatures) -> bool:
    """Return True if records with the same source id are versions of one record.

    The id alone proves little: two files may both number their records from 1.
    """
    has_same_title = evidence.title in ("same", "generic") or first.title.text == second.title.text
    has_related_title = compute_word_overlap(first.title, second.title) >= MIN_REVISED_TITLE_OVERLAP
    has_same_abstract = evidence.abstract in _AGREEING_ABSTRACTS or (
        first.abstract.letters == second.abstract.letters != ""
    )
    if not (first.record.id.isdigit() or evidence.authors == "different"):
        has_same_byline = evidence.authors in _AGREEING_AUTHORS and first.record.year == second.record.year
        return has_same_title or has_same_abstract or (has_related_title and has_same_byline)
    if has_same_title:  # sources rewrite abstracts
        return has_same_abstract or not _has_disagreement(evidence._replace(abstract="missing"))
    return (
        has_same_abstract
        and has_related_title
        and evidence.authors != "different"
        and evidence.title not in ("other_part", "other_sign")
    )


def _is_copy(evidence: Evidence, first: MatchFeatures, second: MatchFeatures) -> bool:
    """Return True if title and abstract differ at most in markup, and no other field disagrees.

    This matches a record that has little else with its earlier, flattened version.
    """
    return (
        first.title.letters == second.title.letters
        and first.abstract.letters == second.abstract.letters
        and len(first.abstract.letters) >= MIN_COPIED_ABSTRACT_LENGTH
        and (first.record.id, first.record.year) == (second.record.id, second.record.year)
        and bool(first.record.authors) == bool(second.record.authors)
        and bool(first.record.journal) == bool(second.record.journal)
        and not _has_disagreement(evidence)
    )


def _has_disagreement(evidence: Evidence) -> bool:
    """Return True if any field of `evidence` suggests two papers."""
    return evidence.authors == "overlapping" or not _CONFLICTING_LEVELS.isdisjoint(evidence)


def _are_separate_entries(evidence: Evidence, first: MatchFeatures, second: MatchFeatures) -> bool:
    """Return True if the records have their own ids and abstracts, and no citation shows them to be one.

    Reports from one office often share title, author and year, and differ only in a few words of the results.
    """
    return (
        _has_different_values(first.record, second.record, "id")
        and evidence.abstract in ("nearly_same", "related", "other_results")
        and evidence.pages == "missing"
        and not (evidence.journal == "same" and evidence.abstract == "nearly_same")
        and evidence.volume != "same"
        and first.citation.is_preprint == second.citation.is_preprint
        and not (first.is_document or second.is_document)
    )


def _compute_equal_field_ratio(first: MatchFeatures, second: MatchFeatures) -> float:
    """Return the share of fields that have exactly the same non-empty value, which is less than 1."""
    values = list(zip(structs.astuple(first.record), structs.astuple(second.record), strict=True))
    return sum(a == b for a, b in values if a) / len(values)


def _has_same_value(first: Record, second: Record, *fields: str) -> bool:
    """Return True if both records have the same non-empty value of one of `fields`."""
    return any(getattr(first, field) == getattr(second, field) != "" for field in fields)


def _has_different_values(first: Record, second: Record, field: str) -> bool:
    """Return True if both records have a value of `field`, and the values differ."""
    first_value, second_value = getattr(first, field), getattr(second, field)
    return bool(first_value and second_value and first_value != second_value)
