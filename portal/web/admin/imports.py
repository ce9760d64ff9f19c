"""The /admin pages that list a collection's imports, show the report of one, and undo it."""

from collections.abc import Sequence
from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from facetry.errors import NotFoundError
from indexer.curation.ontology_coverage import check_ontology_coverage
from indexer.jobs.status import has_interrupted_changes
from indexer.store.imports import ImportLogEntry, list_imported_papers, list_imports
from indexer.store.lookup import count_imports, count_papers_of_import
from indexer.store.store import Store
from portal.web.admin.job_runner import JobRequest
from portal.web.admin.jobs import get_job_runner, start_job
from portal.web.admin.navigation import PAGE_SIZE, build_collection_path, get_pagination
from portal.web.admin.papers import load_paper_summary
from portal.web.context import get_settings

blueprint = Blueprint("imports", __name__, url_prefix="/collections/<name>/imports")

MAX_IMPORT_ID = 2**62  # fits SQLite's integer type
# The lists of a report that hold paper ids. An import of store format 1 has no outcomes, and is "papers".
PAPER_LISTS = ("added", "updated", "unchanged", "papers")


@blueprint.get("")
def show_imports(name: str) -> str:
    """Render a page of the collection's imports, newest first."""
    with Store.open(get_settings().home, name) as store:
        pagination = get_pagination(count_imports(store))
        entries = list_imports(store, PAGE_SIZE, offset=pagination.offset)
        is_interrupted = _is_interrupted(store)
    return render_template(
        "admin/imports.html", entries=entries, pagination=pagination, is_interrupted=is_interrupted
    )


@blueprint.get("/<int:import_id>")
def show_import_report(name: str, import_id: int) -> str:
    """Render a page of the list `show` of an import's report; by default of the first that is not empty."""
    with Store.open(get_settings().home, name) as store:
        entry = _load_import(store, import_id)
        rows_by_list = _collect_report_lists(store, entry)
        list_name = request.args.get("show", "")
        if list_name not in rows_by_list:
            list_name = next(iter(rows_by_list), "")
        pagination = get_pagination(len(rows_by_list.get(list_name, ())))
        rows = pagination.select_items(rows_by_list.get(list_name, ()))
        if list_name in PAPER_LISTS:
            rows = [load_paper_summary(store, paper_id) for paper_id in rows]
        is_latest = list_imports(store, 1)[0].id == import_id
        coverage_warning = check_ontology_coverage(store) if is_latest else ""
        is_interrupted = _is_interrupted(store)
    return render_template(
        "admin/report.html",
        entry=entry,
        counts={key: len(value) for key, value in rows_by_list.items()},
        list_name=list_name,
        rows=rows,
        pagination=pagination,
        coverage_warning=coverage_warning,
        is_interrupted=is_interrupted,
    )


@blueprint.route("/<int:import_id>/undo", methods=["GET", "POST"])
def undo_import(name: str, import_id: int) -> ResponseReturnValue:
    """Render what undoing an import does, or start the job that undoes it."""
    with Store.open(get_settings().home, name) as store:
        entry = _load_import(store, import_id)
        own_count, shared_count = count_papers_of_import(store, import_id)
    if request.method == "POST":
        arguments = ["remove", f"--import={import_id}"]
        next_path, message = build_collection_path(name, "/imports"), f"Import {import_id} is undone."
        return start_job(name, JobRequest(f"Undo import {import_id}", arguments, next_path, message))
    return render_template(
        "admin/undo_import.html", entry=entry, own_count=own_count, shared_count=shared_count
    )


def _is_interrupted(store: Store) -> bool:
    """Return True if `store` has unpublished changes, and no job has been started that publishes them."""
    return not get_job_runner().get_running_job(store.name) and has_interrupted_changes(store)


def _load_import(store: Store, import_id: int) -> ImportLogEntry:
    """Return the import `import_id`, or raise NotFoundError."""
    if not (entries := list_imports(store, import_id=min(import_id, MAX_IMPORT_ID))):
        raise NotFoundError(f"There is no import {import_id}. It may have been undone.")
    return entries[0]


def _collect_report_lists(store: Store, entry: ImportLogEntry) -> dict[str, Sequence[Any]]:
    """Return the lists of the report of `entry` that are not empty, by name, in the order of their tabs."""
    report, paper_ids = entry.report, {name: list[str]() for name in (*PAPER_LISTS, "merged")}
    for paper_id, outcome in list_imported_papers(store, entry.id):
        paper_ids[outcome or "papers"].append(paper_id)
    merges = [(*merge, "Title and other details") for merge in report.by_title]
    merges += [(*merge, "An identifier") for merge in report.by_identifier]
    rows_by_list: dict[str, Sequence[Any]] = {
        "papers": paper_ids["papers"],
        "added": paper_ids["added"],
        "updated": paper_ids["updated"],
        "merged": merges,
        "unchanged": paper_ids["unchanged"],
        "rejected": report.rejected,
        "notices": report.notices,
        "renamed": report.renamed,
    }
    return {name: rows for name, rows in rows_by_list.items() if rows}
