"""The notes that tell the user how an evidence request was interpreted."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from portal.features.evidence.ranking.baselines import build_relation_query, has_recognized_terms
from portal.features.evidence.request import EvidenceMethod
from portal.features.evidence.statement.analyzer import MAX_PRIMARY_TERMS, MAX_SENTENCES
from solr_config.query import MATCH_ALL, RangeQuery, match_all_of, match_any_of

if TYPE_CHECKING:
    from portal.features.evidence.finder import EvidenceFinder

MAX_LISTED_ITEMS = 20
MIN_RELATED_COUNT = 20  # a page of candidates


def list_notes(finder: EvidenceFinder) -> list[str]:
    """Return a note on each part of the request of `finder` that was not used as written."""
    statement, notes = finder.analyzed_statement, []
    if not has_recognized_terms(statement):
        notes.append("No term was recognised in the statement, so these are keyword results.")
    elif finder.request.method != "fusion" and not finder.total_count:
        notes.append(explain_empty_result(finder, finder.request.method))
    elif finder.request.method == "fusion":
        notes += _explain_unrelated_candidates(finder)
    if statement.is_truncated:
        notes.append(
            f"The statement is long: its {MAX_PRIMARY_TERMS} most frequent terms are used, from its "
            f"first {MAX_SENTENCES} sentences. One recommendation at a time works best."
        )
    retracted_ids = [paper.id for paper in finder.cited.papers if paper.record.retracted]
    unresolved_marks = [*finder.relevant.unresolved_items, *finder.irrelevant.unresolved_items]
    return [
        *notes,
        *format_list_note("Cited, and since retracted or withdrawn", retracted_ids),
        *format_list_note(
            "Cited without a PMID, DOI or other id, and ignored", finder.cited.unrecognized_texts
        ),
        *format_list_note("Marked, but not in this collection", unresolved_marks),
    ]


def _explain_unrelated_candidates(finder: EvidenceFinder) -> list[str]:
    """Return a note if few of the many candidates of `finder` name a term: the fusion lists them all."""
    is_split = finder.undated_start is not None
    leading_count = finder.undated_start if is_split else finder.total_count
    if not leading_count or leading_count <= MIN_RELATED_COUNT:
        return []
    terms = finder.analyzed_statement.primary_terms or finder.analyzed_statement.terms
    term_query = match_any_of(term.to_query(include_narrower=True) for term in terms)
    queries = [finder.candidate_filter, term_query, RangeQuery("year") if is_split else MATCH_ALL]
    related_count = finder.collection.generation.count_rows("document", match_all_of(queries))
    if related_count >= MIN_RELATED_COUNT:
        return []
    return [
        f"Of the {leading_count:,} {'dated ' * is_split}candidates, {related_count} "
        f"{'names' if related_count == 1 else 'name'} a term of the statement. "
        "The others are probably unrelated."
    ]


def explain_empty_result(finder: EvidenceFinder, method: EvidenceMethod) -> str:
    """Return why the published `method` finds no candidate for the request of `finder`."""
    statement, generation = finder.analyzed_statement, finder.collection.generation
    if method == "relation" and not statement.claims:
        return "No relation was recognised, so the relation method finds nothing. A section may give one."
    if paper_count := generation.count_rows("document", finder.baseline_queries[method]):
        reason = f"its papers ({paper_count:,}) are cited, marked or outside the dates and filters"
    elif method == "relation":
        claims = " or ".join(f"“{claim.label}”" for claim in statement.claims)
        reason = f"no paper asserts or denies {claims} in those very terms"
    else:
        reason = (
            f"no paper {'names' if method == 'keyword' else 'states a relation of'} the statement's terms"
        )
    note = f"The {method} method finds nothing: {reason}."
    if method == "relation":
        narrower_query = build_relation_query(statement, finder.collection, include_narrower=True)
        if paper_count := generation.count_rows(
            "document", match_all_of([finder.candidate_filter, narrower_query])
        ):
            note += f" With narrower terms, which only the fusion uses, it would find {paper_count:,}."
    return note


def format_list_note(label: str, items: Sequence[str]) -> list[str]:
    """Return one note with `label` and the first of `items`, or none if `items` is empty."""
    listed = "; ".join(item.rstrip(".") for item in items[:MAX_LISTED_ITEMS])
    remainder = f"; and {len(items) - MAX_LISTED_ITEMS:,} more" if len(items) > MAX_LISTED_ITEMS else ""
    return [f"{label}: {listed}{remainder}."] if items else []
