"""The evidence finder's marks, which are decisions in a project. The first mark creates that project."""

from collections.abc import Mapping

from flask import Blueprint, redirect, request
from flask.typing import ResponseReturnValue

from portal.features.evidence.finder import EvidenceFinder
from portal.features.screening.decisions import insert_decisions, undo_decision
from portal.features.screening.project import (
    Judgement,
    build_mark_decisions,
    identify_candidates,
    load_protocol,
    record_decision,
)
from portal.features.screening.protocol import ScreeningProtocol, list_search_parameters
from portal.search.collection import Collection
from portal.web.admission import acquire_request_slot
from portal.web.context import with_collection
from portal.web.evidence_parameters import build_evidence_url, create_finder, parse_evidence_parameters
from portal.web.screening.context import (
    create_project_item,
    decision_transaction,
    get_screener,
    open_project_item,
    parse_whole_number,
    require_form_token,
)
from portal.web.urls import build_page_url
from portal.web.workspace.access import (
    get_member_ids,
    get_reader_database,
    write_transaction,
)
from portal.workspace.items import Item, list_items

blueprint = Blueprint("evidence_marks", __name__)


@blueprint.post("/<name>/evidence/mark")
@with_collection
@require_form_token
def mark_paper(collection: Collection) -> ResponseReturnValue:
    """Record `mark`, which is "VERDICT:PAPER", or undo the decision `unmark`. Redirect to the same page.

    The browser keeps the fragment of the form's action, and so returns to the same position in the list.
    """
    parameters, screener = parse_evidence_parameters(), get_screener()
    finder = create_finder(collection, parameters)
    if "unmark" in request.form:
        item = open_project_item()
        with decision_transaction(item, screener) as database:
            undo_decision(database, item.id, parse_whole_number("unmark"), screener)
    else:
        verdict, _, identifier = request.form.get("mark", "").partition(":")
        judgement, paper = Judgement.parse(verdict, "finder"), collection.get_paper(identifier)
        item = _open_marks_item(finder) or start_project(finder, {})
        with decision_transaction(item, screener) as database:
            record_decision(database, item, collection, paper.id, screener, judgement)
    if url := build_evidence_url(parameters, item):
        return redirect(url, 303)
    return redirect(build_page_url("evidence", key=item.key), 307)  # posts the long statement again


def start_project(finder: EvidenceFinder, rules: Mapping[str, str]) -> Item:
    """Create a project with `rules` for the search of `finder`, whose marks become its first decisions."""
    acquire_request_slot()
    protocol, queue = identify_candidates(finder, ScreeningProtocol().with_rules(rules))
    decisions = build_mark_decisions(finder, get_screener())
    with write_transaction(None, "create", len(decisions)) as database:
        item = create_project_item(database, protocol, queue)
        insert_decisions(database, item.id, decisions)
    return item


def list_statement_items(statement: str) -> list[Item]:
    """Return the projects about `statement` in the request's workspace, the most recently changed first."""
    if not (member_ids := get_member_ids()):
        return []
    database = get_reader_database()
    items = list_items(database, member_ids, "screening")
    return [item for item in items if load_protocol(database, item).has_statement(statement)]


def _open_marks_item(finder: EvidenceFinder) -> Item | None:
    """Return the existing project that a mark under `finder` belongs to, or None.

    That is the one of `key`, if it has this statement. Without `key`, as after the browser's Back button,
    it is the workspace's project with the same search, unless the address has marks of its own.
    """
    evidence_request, database = finder.request, get_reader_database()
    if request.values.get("key"):
        item = open_project_item()
        return item if load_protocol(database, item).has_statement(evidence_request.statement) else None
    if evidence_request.relevant or evidence_request.irrelevant:
        return None
    parameters = list_search_parameters(evidence_request, finder.plan.search)
    items = list_statement_items(evidence_request.statement)
    return next(
        (item for item in items if load_protocol(database, item).search_parameters == parameters), None
    )
