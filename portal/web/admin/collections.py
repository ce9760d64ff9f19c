"""The /admin pages that list, create, configure, back up and delete collections."""

import tempfile
from datetime import UTC, datetime
from pathlib import Path

from flask import Blueprint, Response, render_template, request, send_file
from flask.typing import ResponseReturnValue
from msgspec import structs

from facetry.errors import InputError
from indexer.curation.ontology_coverage import check_ontology_coverage
from indexer.jobs.backup import create_backup
from indexer.jobs.collections import (
    list_collections,
    read_collection_info,
    require_collection,
    update_profile,
)
from indexer.jobs.status import get_collection_status
from indexer.store.linkage.review import count_doubtful_pairs
from indexer.store.paths import list_collection_names
from indexer.store.store import Store
from indexer.store.vocabularies import list_vocabularies
from portal.web.admin.auth import redirect_to_admin
from portal.web.admin.import_options import parse_ontology
from portal.web.admin.job_runner import JobRequest
from portal.web.admin.jobs import start_job
from portal.web.admin.navigation import build_collection_path
from portal.web.admin.upload_storage import delete_expired_uploads, get_uploads_directory
from portal.web.admission import limit_concurrency
from portal.web.context import get_portal_context, get_settings

blueprint = Blueprint("collections", __name__)

PROFILE_TEXT_FIELDS = ("title", "contact")
PROFILE_CHECKBOX_FIELDS = ("published", "restricted", "export_abstracts", "open_full_text")


@blueprint.get("/", strict_slashes=False)
def show_dashboard(error_message: str = "") -> str:
    """Render the list of collections and the form that creates one."""
    delete_expired_uploads(get_settings().home)
    collections = list_collections(get_settings().home)
    return render_template("admin/home.html", collections=collections, error_message=error_message)


@blueprint.post("/collections")
def create_collection() -> ResponseReturnValue:
    """Create an empty, unpublished collection with the posted `name` and `title`."""
    home, name = get_settings().home, request.form.get("name", "").strip()
    title = " ".join(request.form.get("title", "").split())
    try:
        if name not in list_collection_names(home):
            update_profile(home, name, {"title": title, "published": False})
        else:
            existing = read_collection_info(home, name)
            is_resubmitted_form = existing.paper_count == 0 and existing.profile.title == title
            if not is_resubmitted_form:
                raise InputError(f"There is a collection {name!r} already. Choose another name.")
    except InputError as error:
        return show_dashboard(str(error)), 400
    return redirect_to_admin(build_collection_path(name))


@blueprint.get("/collections/<name>")
def show_collection(name: str) -> str:
    """Render a collection's status, what needs attention, and its latest imports."""
    with Store.open(get_settings().home, name) as store:
        return render_template(
            "admin/collection.html",
            status=get_collection_status(store, get_portal_context().solr),
            coverage_warning=check_ontology_coverage(store),
            doubtful_count=count_doubtful_pairs(store),
        )


@blueprint.post("/collections/<name>/<any(publish, unpublish):action>")
def set_published(name: str, action: str) -> Response:
    """Show the collection on the portal, or hide it."""
    require_collection(get_settings().home, name)
    update_profile(get_settings().home, name, {"published": action == "publish"})
    return redirect_to_admin(build_collection_path(name))


@blueprint.route("/collections/<name>/settings", methods=["GET", "POST"])
def edit_settings(name: str) -> ResponseReturnValue:
    """Render the collection's profile, or save the posted one. An invalid form is shown again as sent."""
    home, error_message = get_settings().home, ""
    with Store.open(home, name) as store:
        profile, ontologies = store.profile, list_vocabularies(store)
    if request.method == "POST":
        changes: dict[str, str | bool] = {field: request.form.get(field, "") for field in PROFILE_TEXT_FIELDS}
        changes |= {field: field in request.form for field in PROFILE_CHECKBOX_FIELDS}
        if "drop_embeddings" in request.form:
            changes["embedding_model"] = ""
        try:
            update_profile(home, name, changes)
        except InputError as error:
            profile, error_message = structs.replace(profile, **changes), str(error)
        else:
            return redirect_to_admin(build_collection_path(name, "/settings", saved="true"))
    html = render_template(
        "admin/settings.html", profile=profile, ontologies=ontologies, error_message=error_message
    )
    return html, 400 if error_message else 200


@blueprint.post("/collections/<name>/ontologies")
def add_ontology(name: str) -> Response:
    """Start a job that adds the posted `ontology` and reindexes."""
    require_collection(get_settings().home, name)
    if not (ontology := parse_ontology(request.form)):
        raise InputError("Choose the ontology to add.")
    return start_job(name, JobRequest("Add an ontology", ["ontology", "add", ontology]))


@blueprint.post("/collections/<name>/backup")
@limit_concurrency
def download_backup(name: str) -> Response:
    """Return a new backup of the collection as an attachment. No copy stays on the server."""
    settings = get_settings()
    with tempfile.TemporaryDirectory(dir=settings.home, prefix=".download-") as directory:
        path = Path(directory, "backup")
        create_backup(settings, name, path)
        file_name = f"{name}-{datetime.now(UTC):%Y-%m-%d}.facetry"
        # `send_file` opens the file at once, so it stays readable after its directory is deleted.
        return send_file(path, "application/octet-stream", as_attachment=True, download_name=file_name)


@blueprint.route("/collections/<name>/delete", methods=["GET", "POST"])
def delete_collection(name: str) -> ResponseReturnValue:
    """Render what deleting the collection does, or delete it if its name is posted as `confirmation`."""
    home = get_settings().home
    require_collection(home, name)
    if request.form.get("confirmation", "").strip() == name:
        job_request = JobRequest(
            "Delete the collection",
            ["collections", "delete", "--yes", name],
            success_message=f"The collection {name} is deleted.",
            temporary_directory=str(get_uploads_directory(home, name)),
        )
        return start_job(name, job_request)
    error_message = f"Nothing was deleted. To confirm, type {name}." if request.method == "POST" else ""
    collection = read_collection_info(home, name)
    html = render_template("admin/delete.html", collection=collection, error_message=error_message)
    return html, 400 if error_message else 200
