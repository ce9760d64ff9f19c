"""Suggestions and decisions as a spreadsheet, in the columns that `facetry ontology decide` reads."""

from collections.abc import Iterable

from facetry.models.term_review import MAX_USAGE_EXAMPLES, DecisionInput, TermSuggestion
from indexer.store.decisions import Decision
from portal.render.exports.spreadsheet import write_csv_table


def render_suggestion_sheet(suggestions: Iterable[TermSuggestion]) -> bytes:
    """Return `suggestions` as CSV.

    The decision column is empty: a proposal applies only once it is written there.
    """
    header = [
        *DecisionInput._fields,
        "proposed",
        "why",
        "papers",
        *(f"example {index + 1}" for index in range(MAX_USAGE_EXAMPLES)),
    ]
    rows = (
        [
            suggestion.term,
            "",
            suggestion.proposal.concept,
            suggestion.proposal.decision,
            suggestion.proposal.reason,
            str(suggestion.paper_count),
        ]
        + [example.text + " [Retracted]" * example.is_retracted for example in suggestion.examples]
        + [""] * (MAX_USAGE_EXAMPLES - len(suggestion.examples))
        for suggestion in suggestions
    )
    return "".join(write_csv_table(header, rows)).encode()


def render_decision_sheet(decisions: Iterable[Decision]) -> bytes:
    """Return `decisions` as CSV."""
    rows = ([decision.term, decision.action, decision.concept_name] for decision in decisions)
    return "".join(write_csv_table(DecisionInput._fields, rows)).encode()
