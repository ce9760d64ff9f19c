"""The plain-text record of an evidence search, which every export format includes."""

import shlex
from collections.abc import Iterable, Iterator, Sequence

from facetry.text.normalization import normalize_line
from indexer.catalog.reader import Catalog
from portal.features.evidence.batch import StatementResult
from portal.features.evidence.finder import CAVEAT, EvidenceFinder
from portal.features.evidence.provenance import CollectionSnapshot
from portal.features.evidence.statement.terms import StatementTerm
from portal.search.facets.values import describe_active_filters

SCORE_COLUMNS = ("statement", "method", "goal", "hits", "count", "recall")


def write_report(results: Sequence[StatementResult]) -> bytes:
    """Return the search records of `results` as UTF-8 text, separated by blank lines."""
    records = (
        "".join(f"{label}: {value}\n" for label, value in build_report_entries(result)) for result in results
    )
    return "\n".join(records).encode()


def build_report_entries(result: StatementResult) -> list[tuple[str, str]]:
    """Return the non-empty (label, value) entries of the search record of `result`, each on one line."""
    finder, provenance = result.finder, result.provenance
    request, statement, snapshot = finder.request, finder.analyzed_statement, provenance.snapshot
    catalog = finder.collection.catalog
    uses_embeddings = request.embeddings and request.method == "fusion"
    entries = {
        f"Statement {result.name}": request.statement,
        "Heading": request.heading,
        "Section text": request.section,
        "Searched": f"{provenance.searched_at}, with {provenance.software}",
        "Collection": _describe_snapshot(snapshot),
        "Ontologies": "; ".join(snapshot.ontologies),
        "Method": request.method,
        "Embeddings": snapshot.fingerprint.embeddings if uses_embeddings else "",
        "Terms used": "; ".join(_describe_term(term, catalog) for term in finder.searched_terms) or "none",
        "Keyword method requires": "; ".join(
            " or ".join(alternative.label for alternative in statement.get_alternatives(term))
            for term in finder.keyword_selection.terms
        ),
        "Relations used": "; ".join(claim.label for claim in statement.claims) or "none",
        "Dropped": "; ".join(item.label for item in statement.dropped) or "none",
        "Filters": "; ".join(describe_filters(finder)),
        "Cited": "; ".join(request.cited),
        "Cited, but not in the collection": "; ".join(finder.cited.missing_identifiers),
        "Known evidence, but not in the collection": "; ".join(result.missing_known_identifiers),
        "Marked relevant": "; ".join(request.relevant),
        "Marked not relevant": "; ".join(request.irrelevant),
        "Counts": "; ".join(f"{method} {count:,}" for method, count in result.count_by_method.items())
        + " (only the fusion uses narrower terms)",
        "Listed": f"the first {len(result.candidate_ids):,} of {finder.total_count:,}",
        "PubMed query": finder.pubmed_query,
        "Notes": " ".join([*result.notes, CAVEAT]),
        "To repeat": format_command(snapshot.name, provenance.parameters),
        "For papers added since": format_command(snapshot.name, provenance.update_parameters),
    }
    return [(normalize_line(label), normalize_line(value)) for label, value in entries.items() if value]


def build_score_rows(results: Iterable[StatementResult]) -> list[tuple[str, str, int, int, int, float]]:
    """Return one row of SCORE_COLUMNS for each recall score in `results`."""
    return [
        (
            result.name,
            score.method,
            score.known_count,
            score.hit_count,
            score.retrieved_count,
            round(score.recall, 3),
        )
        for result in results
        for score in result.recall_scores
    ]


def format_command(collection_name: str, parameters: Sequence[tuple[str, str]]) -> str:
    """Return the `facetry evidence` shell command that is equivalent to the URL `parameters`."""
    options = [
        f"--{'filter' if name == 'f' else name}={value}" for name, value in parameters if name != "statement"
    ]
    statement = dict(parameters)["statement"]
    return shlex.join(["facetry", "evidence", "-c", collection_name, *options, "--", statement])


def _describe_snapshot(snapshot: CollectionSnapshot) -> str:
    """Return the name, size, dates and index version of a collection as one line."""
    return (
        f"{snapshot.name}: {snapshot.paper_count:,} papers; "
        f"newest published {snapshot.newest_date or 'unknown'}; last added {snapshot.last_added or 'never'}; "
        f"generation {snapshot.generation}, revision {snapshot.revision}"
    )


def describe_filters(finder: EvidenceFinder) -> Iterator[str]:
    """Yield a description of each restriction on the papers that `finder` searched."""
    request, plan = finder.request, finder.plan
    if plan.search.q:
        yield f"query: {plan.search.q}"
    for active_filter in describe_active_filters(plan):
        yield f"{active_filter.facet_title} ({active_filter.filter.mode}): {active_filter.label}"
    if request.since:
        yield f"published in {request.since} or later"
    if request.added:
        yield f"added after {request.added_cutoff}"
    yield f"undated papers {'included' if request.undated else 'excluded'}"
    yield f"retracted papers {'included' if request.retracted else 'excluded'}"


def _describe_term(term: StatementTerm, catalog: Catalog) -> str:
    """Return the label of `term`, with its source if it is from the context, and its narrower terms."""
    narrower_labels = ", ".join(catalog.get_labels(term.narrower).values())
    source_note = "" if term.is_primary else f" [from the {term.source}]"
    return f"{term.label}{source_note}" + (f" (with {narrower_labels})" if narrower_labels else "")
