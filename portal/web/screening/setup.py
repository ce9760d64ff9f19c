"""The forms that start a project, change its protocol and import decisions."""

from flask import Blueprint, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue

from facetry.errors import InputError, NotFoundError
from indexer.store.reader_data import ReaderDatabase
from portal.features.overview import find_example_effect
from portal.features.screening.decision_table import read_decision_rows
from portal.features.screening.decisions import claim_decisions
from portal.features.screening.importing import (
    DecisionImportReport,
    ImporterRole,
    ImportPermissionError,
    MatchedRow,
    import_rows,
    match_rows,
    restore_project,
)
from portal.features.screening.project import (
    identify_candidates,
    load_protocol,
    open_complete_project,
    open_project,
    save_candidates,
    save_protocol,
)
from portal.features.screening.stopping import RECALL_TARGETS
from portal.render.evidence.report import describe_filters
from portal.search.collection import Collection
from portal.search.facets.values import describe_active_filters
from portal.web.admission import limit_concurrency
from portal.web.context import get_settings, with_collection
from portal.web.evidence_parameters import create_finder, parse_evidence_parameters
from portal.web.parameters import create_request_plan
from portal.web.screening.context import (
    create_project_item,
    get_screener,
    has_signed_in_owner,
    open_project_item,
    open_requested_project,
    require_form_token,
)
from portal.web.screening.marks import start_project
from portal.web.workspace.access import (
    build_item_url,
    get_member_ids,
    get_reader_database,
    write_transaction,
)
from portal.workspace.items import Item, can_manage_item, list_items

blueprint = Blueprint("screening_setup", __name__, url_prefix="/<name>/screening")

MAX_UPLOAD_BYTES = 20_000_000
CONCURRENT_EDIT_MESSAGE = (
    "Someone changed the criteria or the settings after you opened the form. Nothing was saved. "
    "Go back, copy your text, and reload the page."
)


def render_start_page(collection: Collection) -> str:
    """Render the workspace's projects and the forms for a new one, with the request's search.

    The parameter `statement` fills the form's review question.
    """
    plan = create_request_plan(collection, ("statement",))
    statement = request.args.get("statement", "")
    return render_template(
        "screening/new.html",
        items=list_items(get_reader_database(), get_member_ids(), "screening"),
        statement=statement,
        example=None if statement else find_example_effect(collection),
        search=plan.search,
        active_filters=describe_active_filters(plan),
    )


@blueprint.post("/new")
@with_collection
@require_form_token
@limit_concurrency
def create_project(collection: Collection) -> ResponseReturnValue:
    """Create a project from the evidence finder's parameters and the form's rules, and redirect to it."""
    item = start_project(create_finder(collection, parse_evidence_parameters()), request.form)
    return redirect(build_item_url(item), 303)


@blueprint.get("/settings")
@with_collection
def show_settings(collection: Collection) -> str:
    """Render the protocol, the import form and the project's links."""
    project = open_requested_project(collection)
    finder = project.protocol.create_finder(collection, get_settings().cache)
    try:
        restrictions = list(describe_filters(finder))
    except (InputError, NotFoundError) as error:  # a filter can name a list that has been deleted
        restrictions = [str(error)]
    return render_template(
        "screening/settings.html",
        project=project,
        restrictions=restrictions,
        recall_targets=RECALL_TARGETS,
    )


@blueprint.post("/settings")
@with_collection
@require_form_token
def change_rules(collection: Collection) -> ResponseReturnValue:
    """Save the rules that the form has, unless they have changed since `rules_digest`."""
    item, form = open_project_item(), request.form
    with write_transaction(item) as database:
        stored_protocol = load_protocol(database, item)
        protocol = stored_protocol.with_rules(form)
        if protocol != stored_protocol and form.get("rules_digest") != stored_protocol.rules_digest:
            abort(409, CONCURRENT_EDIT_MESSAGE)
        ends_blinding = protocol.screeners_per_paper < stored_protocol.screeners_per_paper
        if ends_blinding and not can_manage_item(database, item, get_member_ids()):
            abort(403, "Only the project's owner can lower `screeners_per_paper`, which ends the blinding.")
        save_protocol(database, item, protocol)
    position = {name: form[name] for name in ("paper", "origin", "review") if form.get(name)}
    return redirect(build_item_url(item, **position), 303)


@blueprint.post("/search")
@with_collection
@require_form_token
@limit_concurrency
def repeat_search(collection: Collection) -> ResponseReturnValue:
    """Replace the candidates by those that the form's search, or else the project's, finds now."""
    item = open_project_item()
    protocol = load_protocol(get_reader_database(), item)
    parameters = parse_evidence_parameters()
    finder = create_finder(
        collection, parameters if "statement" in dict(parameters) else protocol.search_parameters
    )
    if not protocol.has_statement(finder.request.statement):
        raise InputError(
            "A project keeps its `statement`, as its decisions are about it. Start a new project."
        )
    protocol, queue = identify_candidates(finder, protocol)
    with write_transaction(item, "create") as database:
        save_protocol(database, item, protocol.with_rules(load_protocol(database, item).rules))
        save_candidates(database, item, collection, queue)
    return redirect(build_item_url(item, "progress"), 303)


@blueprint.url_value_preprocessor
def allow_large_upload(endpoint: str | None, view_arguments: object) -> None:
    """Raise the size limit of the import form. This hook runs before any that reads the form."""
    if request.path.endswith("/import"):
        request.max_content_length = MAX_UPLOAD_BYTES


@blueprint.post("/import")
@with_collection
@require_form_token
@limit_concurrency
def import_decisions(collection: Collection) -> ResponseReturnValue:
    """Add the decisions in `file` to the project, or without `key` to a new one, and render a report."""
    item = open_project_item() if "key" in request.args else None
    data = _read_upload()
    rows, hidden_count = read_decision_rows(data)
    matched_rows, unmatched_rows = match_rows(rows, collection)
    if item:
        transaction = write_transaction(item, row_count=len(matched_rows))
    else:
        name, protocol, queue = restore_project(data, matched_rows, collection, get_settings().cache)
        transaction = write_transaction(None, "create", len(matched_rows))
    with transaction as database:
        item = item or create_project_item(database, protocol, queue, name)
        added_count = _import_permitted_rows(database, item, collection, matched_rows)
    report = DecisionImportReport(added_count, len(matched_rows) - added_count, unmatched_rows, hidden_count)
    project = open_project(database, item, collection, get_screener())
    return render_template("screening/imported.html", project=project, report=report)


def _import_permitted_rows(
    database: ReaderDatabase, item: Item, collection: Collection, rows: list[MatchedRow]
) -> int:
    """Import `rows` as the request's screener and return the number added, or abort with 403."""
    screener = get_screener()
    claim_decisions(database, item.id, screener)
    role: ImporterRole
    if can_manage_item(database, item, get_member_ids()):
        role = "owner" if has_signed_in_owner(item) else "manager"
        project = open_complete_project(database, item, collection)
    else:
        role, project = "editor", open_project(database, item, collection, screener)
    try:
        return import_rows(database, project, rows, screener, role)
    except ImportPermissionError as error:
        abort(403, str(error))


def _read_upload() -> bytes:
    """Return the content of the form's `file`."""
    if not (upload := request.files.get("file")):
        raise InputError("Choose a `file` with decisions: a workbook or a CSV file.")
    upload.seek(0)  # the view is retried if a reindex switches the generation during the request
    return upload.read()
