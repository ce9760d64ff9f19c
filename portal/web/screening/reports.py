"""A project's progress page, its list of decisions and its exports. A link for reading opens them too."""

from flask import Blueprint, Response, abort, render_template, request

from facetry.errors import InputError
from indexer.store.database import format_current_time
from portal.features.screening.ledger import LABEL_BY_OUTCOME
from portal.features.screening.prisma import list_prisma_rows
from portal.features.screening.project import Project, open_complete_project
from portal.features.screening.stopping import SIGNIFICANCE_LEVEL, count_papers_until_stop
from portal.render.screening import PROJECT_FORMATS, get_project_format
from portal.render.screening_plot import build_recall_plot
from portal.search.collection import Collection
from portal.web.admission import limit_concurrency
from portal.web.context import with_collection
from portal.web.downloads import create_download
from portal.web.screening.context import open_project_item, open_requested_project, parse_whole_number
from portal.web.workspace.access import get_member_ids, get_reader_database
from portal.workspace.items import can_manage_item

blueprint = Blueprint("screening_reports", __name__, url_prefix="/<name>/screening")
blueprint.add_app_template_global(LABEL_BY_OUTCOME, "LABEL_BY_OUTCOME")  # type: ignore[arg-type]

PAGE_SIZE = 50


@blueprint.get("/progress")
@with_collection
def show_progress(collection: Collection) -> str:
    """Render the plot, the stopping rule, the PRISMA counts and the screeners' agreement."""
    project = open_requested_project(collection)
    return render_template(
        "screening/progress.html",
        project=project,
        plot=build_recall_plot(project.ledger),
        prisma_rows=list_prisma_rows(project),
        count_until_stop=count_papers_until_stop(project.reading_history, project.protocol.recall_target),
        significance_level=SIGNIFICANCE_LEVEL,
        export_formats=PROJECT_FORMATS,
    )


@blueprint.get("/decisions")
@with_collection
def show_decisions(collection: Collection) -> str:
    """Render a `page` of the screened papers, latest first, by `outcome`, `reason` and `screener`."""
    project, page = open_requested_project(collection), parse_whole_number("page", 1)
    filters = {name: request.args[name] for name in ("outcome", "screener") if request.args.get(name)}
    if "reason" in request.args:  # an empty one selects the papers without a reason
        filters["reason"] = request.args["reason"]
    if filters.get("outcome", "include") not in LABEL_BY_OUTCOME:
        raise InputError(f"`outcome` must be one of {', '.join(LABEL_BY_OUTCOME)}.")
    screened_papers = project.ledger.select_papers(**filters)
    page_papers = screened_papers[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    return render_template(
        "screening/decisions.html",
        project=project,
        filters=filters,
        total_count=len(screened_papers),
        papers=collection.catalog.get_papers(paper.id for paper in page_papers),
        page=page,
        page_size=PAGE_SIZE,
    )


@blueprint.get("/export")
@with_collection
@limit_concurrency
def export_project(collection: Collection) -> Response:
    """Return the project as a file in `format`. It is blinded, unless `complete` is true."""
    export_format = get_project_format(request.args.get("format", "xlsx"))
    project = _open_exported_project(collection)
    blinding_suffix = "-blinded" if project.ledger.hidden_decision_count else ""
    file_name = f"screening-{format_current_time()[:10]}{blinding_suffix}{export_format.file_suffix}"
    return create_download(export_format.write(project), export_format.media_type, file_name)


def _open_exported_project(collection: Collection) -> Project:
    """Return the project of `key`; with `complete`, without blinding. For a non-owner, that is a 403."""
    if (complete := request.args.get("complete") or "false") not in ("true", "false"):
        raise InputError(f"`complete` must be true or false, not {complete[:40]!r}.")
    if complete == "false":
        return open_requested_project(collection)
    database, item = get_reader_database(), open_project_item()
    if not can_manage_item(database, item, get_member_ids()):
        abort(403, "Only the project's owner can export with `complete=true`, which ends the blinding.")
    return open_complete_project(database, item, collection)
