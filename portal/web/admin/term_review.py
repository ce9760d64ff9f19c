"""The /admin pages for reviewing suggested terms. Nested in the admin blueprint, which requires a login."""

import threading
from bisect import bisect_left

from cachetools import LRUCache, cached
from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue

from facetry.errors import InputError, StoreError
from facetry.models.term_review import DecisionInput, TermSuggestion
from indexer.catalog.queries import find_nodes_by_name
from indexer.catalog.reader import Catalog, open_live_catalog
from indexer.curation.decisions import UNDO, get_unambiguous_name
from indexer.curation.local_vocabulary import export_local_vocabulary
from indexer.curation.term_suggestions import suggest_terms
from indexer.jobs.fingerprint import list_reindex_reasons
from indexer.jobs.term_decisions import record_decisions
from indexer.store.decisions import list_decisions
from indexer.store.store import Store
from ontology import normalize_term
from portal.render.exports.decisions import render_decision_sheet
from portal.web.admin.auth import redirect_to_admin
from portal.web.admin.jobs import MAINTENANCE_TASKS, start_job
from portal.web.admin.navigation import build_collection_path
from portal.web.context import get_settings
from portal.web.downloads import create_download
from portal.web.parameters import validate_label_length

blueprint = Blueprint("term_review", __name__, url_prefix="/collections/<name>")

MAX_SUGGESTIONS = 1000
PAGE_SIZE = 25
MAX_LISTED_CONCEPTS = 1000  # in the page, for completion without JavaScript
MAX_COMPLETIONS = 50


@blueprint.route("/suggestions", methods=["GET", "POST"])
def review_suggestions(name: str) -> ResponseReturnValue:
    """Render a page of undecided terms, or save posted decisions. An invalid form is shown again as sent.

    Every button of the form saves. A page begins at the rank `start`, which decisions do not shift.
    """
    home, error_message = get_settings().home, ""
    form_columns = map(request.form.getlist, DecisionInput._fields)
    submitted_rows = [DecisionInput(*row) for row in zip(*form_columns, strict=False)]
    start = request.args.get("start", 0, type=int)
    if request.method == "POST":
        undone_rows = [DecisionInput(term, UNDO) for term in request.form.getlist("undo")]
        try:
            if decided_rows := undone_rows + [row for row in submitted_rows if row.decision]:
                record_decisions(home, name, decided_rows)
            if "reindex" in request.form:
                return start_job(name, MAINTENANCE_TASKS["reindex"])
        except (InputError, StoreError) as error:
            error_message = str(error)
        else:
            next_start = request.form.get("start", start, type=int)
            return redirect_to_admin(build_collection_path(name, "/suggestions", start=next_start))
    with Store.open(home, name) as store:
        if not store.generation:
            return render_template("admin/no_suggestions.html")
        decisions, reindex_reasons = list_decisions(store), list_reindex_reasons(store)
        with open_live_catalog(store) as catalog:
            ranking = _rank_suggestions(store, catalog)
            concept_names = _list_concept_names(store, catalog, "", MAX_LISTED_CONCEPTS)
    decided_keys = {decision.key for decision in decisions}
    ranks = [rank for rank, suggestion in enumerate(ranking) if suggestion.key not in decided_keys]
    index = bisect_left(ranks, start)
    html = render_template(
        "admin/suggestions.html",
        suggestions=[ranking[rank] for rank in ranks[index : index + PAGE_SIZE]],
        previous_start=ranks[max(0, index - PAGE_SIZE)] if index else None,
        next_start=ranks[index + PAGE_SIZE] if index + PAGE_SIZE < len(ranks) else None,
        concept_names=concept_names,
        decisions=decisions,
        reindex_reasons=reindex_reasons,
        error_message=error_message,
        submitted_rows=submitted_rows,
    )
    return html, 400 if error_message else 200


@blueprint.get("/concepts.json")
def complete_concept(name: str) -> list[str]:
    """Return the names of the concepts and accepted terms that complete `q`."""
    prefix = request.args.get("q", "")
    validate_label_length("q", prefix)
    with Store.open(get_settings().home, name) as store, open_live_catalog(store) as catalog:
        return _list_concept_names(store, catalog, prefix, MAX_COMPLETIONS)


@blueprint.get("/decisions.csv")
def download_decisions(name: str) -> Response:
    """Return a collection's term decisions as a CSV file."""
    with Store.open(get_settings().home, name) as store:
        sheet = render_decision_sheet(list_decisions(store))
    return create_download(sheet, "text/csv; charset=utf-8", f"{name}-decisions.csv")


@blueprint.get("/local.ttl")
def download_local_vocabulary(name: str) -> Response:
    """Return a collection's accepted terms and synonyms as a SKOS file."""
    with Store.open(get_settings().home, name) as store:
        return create_download(
            export_local_vocabulary(store), "text/turtle; charset=utf-8", f"{name}-local.ttl"
        )


def _list_concept_names(store: Store, catalog: Catalog, prefix: str, limit: int) -> list[str]:
    """Return up to `limit` accepted terms and concepts in which a word starts with `prefix`.

    Concepts come in the order of their paper counts, each under a name that a decision resolves to it.
    """
    form = normalize_term(prefix)
    names = [
        decision.term
        for decision in list_decisions(store)
        if decision.action == "accept" and f" {form}" in f" {decision.key}"
    ]
    nodes = sorted(find_nodes_by_name(catalog, form), key=lambda node: (-node.paper_count, len(node.key)))
    names += [
        get_unambiguous_name(node.key, concept)
        for node in nodes[:limit]
        if (concept := catalog.get_concept(node.key))
    ]
    return list(dict.fromkeys(names))[:limit]


@cached(LRUCache(4), lambda store, catalog: (store.id, catalog.path, catalog.revision), threading.Lock())
def _rank_suggestions(store: Store, catalog: Catalog) -> list[TermSuggestion]:
    """Return the suggestions, best first. Decided terms are included, so a decision keeps the cache valid."""
    return suggest_terms(catalog, frozenset(), MAX_SUGGESTIONS + len(list_decisions(store)))
