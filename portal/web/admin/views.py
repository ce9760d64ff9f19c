"""The /admin blueprint: its login check, error pages and template variables. Every page is nested in it."""

import sqlite3
from datetime import datetime

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from facetry.errors import InputError, NotFoundError, StoreError
from facetry.system_errors import describe_failure
from indexer.sources.field_edits import format_field
from indexer.store.paths import list_collection_names
from portal.web.admin import (
    collections,
    corrections,
    duplicates,
    harvests,
    imports,
    jobs,
    papers,
    readers,
    term_review,
    uploads,
)
from portal.web.admin.auth import (
    add_private_headers,
    is_authenticated,
    redirect_to_admin,
    render_login_page,
    verify_csrf_token,
)
from portal.web.admin.comparison import get_field_label
from portal.web.admin.import_options import ONTOLOGY_LABELS
from portal.web.admin.navigation import build_admin_url
from portal.web.admin.upload_storage import strip_upload_paths
from portal.web.context import get_settings

blueprint = Blueprint("admin", __name__, url_prefix="/admin")
for module in (
    collections,
    corrections,
    duplicates,
    harvests,
    imports,
    jobs,
    papers,
    readers,
    term_review,
    uploads,
):
    blueprint.register_blueprint(module.blueprint)
blueprint.after_request(add_private_headers)
for function in (build_admin_url, format_field, get_field_label):
    blueprint.add_app_template_global(function)

FORM_PHRASE_BY_OPTION_PHRASE = {
    'use --map title="HEADER"': "upload the file again and choose its title column",
    "with --map": "under “Check the columns” when you upload it",
    "with --encoding": "under “Text encoding” when you upload it",
    "give --allow-query-changes": "tick “Allow query changes”",
}


@blueprint.before_request
def require_login() -> ResponseReturnValue | None:
    """Return the login page or a redirect to it if there is no session; otherwise check a POST's CSRF token.

    The body size limit for uploads is raised only after authentication.
    """
    if not is_authenticated():
        if request.method == "POST":
            return render_login_page("Your session has ended, and nothing was changed.", 403)
        is_dashboard = request.endpoint == "admin.collections.show_dashboard"
        return render_login_page() if is_dashboard else redirect_to_admin()
    if request.endpoint == "admin.uploads.upload_files":
        request.max_content_length = uploads.MAX_UPLOAD_MB * 1_000_000
    if request.method == "POST":
        verify_csrf_token()
    return None


@blueprint.errorhandler(InputError)
def handle_input_error(error: InputError) -> ResponseReturnValue:
    """Return a 400 page with the message of `error`."""
    return _render_error("That cannot be used as given", error), 400


@blueprint.errorhandler(NotFoundError)
def handle_not_found(error: NotFoundError) -> ResponseReturnValue:
    """Return a 404 page with the message of `error`."""
    return _render_error("Not found", error), 404


@blueprint.errorhandler(StoreError)
def handle_store_error(error: StoreError) -> ResponseReturnValue:
    """Return a 409 page with the message of `error`, which public pages hide but an administrator needs."""
    return _render_error("That is not possible just now", describe_failure(error, get_settings().home)), 409


@blueprint.errorhandler(sqlite3.DatabaseError)
def handle_database_error(error: sqlite3.DatabaseError) -> ResponseReturnValue:
    """Return a 409 page that reports a damaged store or catalog, or a full disk."""
    return handle_store_error(StoreError(describe_failure(error, get_settings().home)))


@blueprint.errorhandler(413)
def handle_upload_too_large(error: Exception) -> ResponseReturnValue:
    """Return a 413 page that states the upload limits."""
    message = (
        f"An upload takes up to {uploads.MAX_UPLOAD_MB} MB in up to {uploads.MAX_UPLOAD_FILES} files. "
        "Send less at once, or give the files to `facetry index`."
    )
    return _render_error("That is too large", message), 413


@blueprint.context_processor
def get_template_context() -> dict[str, object]:
    """Return the variables of every admin template. `name` is the collection in the URL, or ""."""
    name = (request.view_args or {}).get("name", "")
    return {
        "name": name,
        "collection_exists": name in list_collection_names(get_settings().home),
        "job_runner": jobs.get_job_runner(),
        "ontology_labels": ONTOLOGY_LABELS,
    }


@blueprint.app_template_filter()
def hide_upload_paths(text: str) -> str:
    """Return `text` with the path of each uploaded file reduced to its file name."""
    return strip_upload_paths(text, get_settings().home)


@blueprint.app_template_filter()
def format_message(text: str) -> str:
    """Return a command's message without upload paths, and with form fields in place of its options."""
    for option_phrase, form_phrase in FORM_PHRASE_BY_OPTION_PHRASE.items():
        text = text.replace(option_phrase, form_phrase)
    return hide_upload_paths(text)


@blueprint.app_template_filter()
def format_time(iso_time: str) -> str:
    """Return a stored time in words: "7 May 2024, 09:30 UTC"."""
    return f"{datetime.fromisoformat(iso_time):%d %B %Y, %H:%M} UTC".lstrip("0")


def _render_error(heading: str, message: object) -> str:
    """Return an error page with the navigation of /admin."""
    return render_template("admin/error.html", heading=heading, message=str(message))
