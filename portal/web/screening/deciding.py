"""The page that shows one paper at a time, and the forms that decide on it."""

from flask import Blueprint, make_response, redirect, render_template, request
from flask.typing import ResponseReturnValue

from indexer.catalog.reader import Paper
from portal.features.screening.decisions import DecisionOrigin, Screener, undo_decision
from portal.features.screening.project import Judgement, Project, load_current_queue, record_decision
from portal.features.screening.stopping import SIGNIFICANCE_LEVEL
from portal.search.collection import Collection
from portal.text.highlighting import Highlighter
from portal.web.context import with_collection
from portal.web.screening.context import (
    decision_transaction,
    get_screener,
    open_project_item,
    open_requested_project,
    parse_whole_number,
    require_form_token,
    schedule_ranking,
    set_name_cookie,
)
from portal.web.screening.setup import render_start_page
from portal.web.workspace.access import build_item_url

blueprint = Blueprint("screening", __name__, url_prefix="/<name>/screening")

REVIEW_OUTCOMES = ("conflict", "maybe")  # the values of `review`, which goes through those papers in turn


@blueprint.get("")
@with_collection
def show_paper(collection: Collection) -> ResponseReturnValue:
    """Render the screener's next paper, or else `paper`. Without `key`, render the start page."""
    if "key" not in request.args:
        return render_start_page(collection)
    project, screener = open_requested_project(collection), get_screener()
    review = request.args.get("review") if request.args.get("review") in REVIEW_OUTCOMES else ""
    paper: Paper | None
    if identifier := request.args.get("paper") or (review and _find_next_reviewed_id(project, review)):
        paper = collection.get_paper(identifier)
    elif review or not project.item.can_edit:
        return redirect(build_item_url(project.item, "progress"))
    else:
        paper = project.get_next_paper(screener)
    last_decision = project.ledger.get_last_decision(screener)
    last_papers = collection.catalog.get_papers([last_decision.paper_id] if last_decision else [])
    page = render_template(
        "screening/paper.html",
        project=project,
        screener=screener,
        paper=paper,
        screened_paper=paper and project.ledger.papers.get(paper.id),
        origin="lookup" if identifier and request.args.get("origin") != "queue" else "queue",
        review=review,
        highlighter=Highlighter(project.protocol.highlights.splitlines(), set(project.queue.highlight_keys)),
        last_decision=last_decision,
        last_paper=next(iter(last_papers), None),
        is_stop_suggested=project.p_value < SIGNIFICANCE_LEVEL,
    )
    schedule_ranking(project)
    return page


@blueprint.post("/decide")
@with_collection
@require_form_token
def decide_on_paper(collection: Collection) -> ResponseReturnValue:
    """Record the form's `verdict` on `paper`, or its "VERDICT:REASON", and go to the next paper."""
    item, screener, form = open_project_item(), get_screener(), request.form
    paper = collection.get_paper(form.get("paper", ""))
    verdict, _, reason = form.get("verdict", "").partition(":")
    origin: DecisionOrigin = "queue" if form.get("origin") == "queue" else "lookup"
    judgement = Judgement.parse(
        verdict, origin, reason, form.get("note", ""), form.get("resolution") == "true"
    )
    with decision_transaction(item, screener) as database:
        record_decision(database, item, collection, paper.id, screener, judgement)
    if form.get("review") in REVIEW_OUTCOMES:
        return redirect(build_item_url(item, review=form["review"], after=paper.id), 303)
    return redirect(build_item_url(item), 303)


@blueprint.post("/undo")
@with_collection
@require_form_token
def undo_own_decision(collection: Collection) -> ResponseReturnValue:
    """Undo the screener's `decision`, and redirect to its paper."""
    item, screener = open_project_item(), get_screener()
    with decision_transaction(item, screener) as database:
        load_current_queue(database, item, collection)
        paper_id, origin = undo_decision(database, item.id, parse_whole_number("decision"), screener)
    review = {"review": request.form["review"]} if request.form.get("review") in REVIEW_OUTCOMES else {}
    return redirect(build_item_url(item, paper=paper_id, origin=origin, **review), 303)


@blueprint.post("/screener")
@with_collection
@require_form_token
def set_screener_name(collection: Collection) -> ResponseReturnValue:
    """Keep the typed name `screener` in this browser, and redirect to that screener's next paper."""
    item, screener = open_project_item(), Screener.from_name(request.form.get("screener", ""))
    with decision_transaction(item, screener):
        response = make_response(redirect(build_item_url(item), 303))
    set_name_cookie(response, screener)
    return response


def _find_next_reviewed_id(project: Project, outcome: str) -> str | None:
    """Return the first paper with `outcome` that was read after the request's `after`, if any."""
    papers = list(project.ledger.papers.values())
    start = next((index for index, paper in enumerate(papers, 1) if paper.id == request.args.get("after")), 0)
    return next((paper.id for paper in papers[start:] if paper.outcome == outcome), None)
