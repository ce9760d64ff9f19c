"""Starting a job from an /admin page, following its progress and stopping it."""

from datetime import timedelta

from flask import Blueprint, Response, make_response, render_template, request
from flask.typing import ResponseReturnValue

from facetry.errors import NotFoundError
from facetry.progress import ProgressEvent
from indexer.jobs.collections import require_collection
from indexer.store.imports import ImportLogEntry, list_imports
from indexer.store.paths import list_collection_names
from indexer.store.store import Store
from portal.web.admin.auth import redirect_to_admin
from portal.web.admin.job_runner import AdminJob, JobRequest, JobRunner
from portal.web.admin.navigation import build_collection_path
from portal.web.context import get_settings

blueprint = Blueprint("jobs", __name__, url_prefix="/collections/<name>")

REFRESH_SECONDS = 2
MAX_EVENTS = 200  # on the progress page, unless it is asked for `all`
# By the task's name in the URL.
MAINTENANCE_TASKS = {
    "reindex": JobRequest("Reindex", ["reindex"]),
    "verify": JobRequest("Verify and repair", ["verify", "--repair"]),
    "finish": JobRequest("Finish publishing", ["reindex", "--pending"]),
}


def get_job_runner() -> JobRunner:
    """Return the JobRunner of the current application."""
    return JobRunner(get_settings())


def start_job(name: str, job_request: JobRequest) -> Response:
    """Start `job_request` on the collection `name`, and return a redirect to its progress page."""
    get_job_runner().start_job(name, job_request)
    return redirect_to_admin(build_collection_path(name, "/progress"))


@blueprint.app_template_filter()
def format_progress(event: ProgressEvent) -> str:
    """Return the counts and remaining time of `event`: "1,200 of 5,000 papers, 0:01:05 left"."""
    counts = f"{event.completed:,.0f} of {event.total:,.0f}" if event.total else f"{event.completed:,.0f}"
    remaining_time = timedelta(seconds=round(event.remaining_seconds or 0))
    return f"{counts} {event.unit}, {remaining_time} left" if remaining_time else f"{counts} {event.unit}"


@blueprint.post(f"/<any({', '.join(MAINTENANCE_TASKS)}):task>")
def start_maintenance_task(name: str, task: str) -> Response:
    """Start one of MAINTENANCE_TASKS as a job."""
    require_collection(get_settings().home, name)
    return start_job(name, MAINTENANCE_TASKS[task])


@blueprint.post("/stop")
def stop_job(name: str) -> Response:
    """Terminate the collection's running job, if it is the one that began at the posted `start_time`."""
    job = get_job_runner().get_running_job(name)
    if job and job.start_time == request.form.get("start_time"):
        job.terminate()
    return redirect_to_admin(build_collection_path(name, "/progress"))


@blueprint.get("/progress")
def show_progress(name: str) -> ResponseReturnValue:
    """Render the log of a collection's latest job. The page reloads while the job runs, unless `paused`."""
    if not (job := get_job_runner().get_latest_job(name)):
        raise NotFoundError(f"No job has been started for {name!r}.")
    is_running = job.is_running  # checked before the log is read, so that the final page has the complete log
    if job.has_succeeded and job.request.success_message:
        separator = "&" if "?" in job.request.next_path else "?"
        return redirect_to_admin(f"{job.request.next_path}{separator}done={name}")
    events = job.read_events()
    shown_events = events if "all" in request.args else events[-MAX_EVENTS:]
    collection_exists = name in list_collection_names(get_settings().home)
    html = render_template(
        "admin/progress.html",
        job=job,
        is_running=is_running,
        events=shown_events,
        omitted_count=len(events) - len(shown_events),
        import_entry=_find_import_of_job(name, job) if collection_exists and not is_running else None,
    )
    response = make_response(html)
    if is_running and "paused" not in request.args:
        response.headers["Refresh"] = str(REFRESH_SECONDS)
    return response


def _find_import_of_job(name: str, job: AdminJob) -> ImportLogEntry | None:
    """Return the import that `job` added to the collection `name`, if any."""
    if job.request.arguments[0] not in ("index", "harvest") or "--dry-run" in job.request.arguments:
        return None
    with Store.open(get_settings().home, name) as store:
        return next((entry for entry in list_imports(store, 1) if entry.started >= job.start_time), None)
