"""The /admin pages that upload files, map the columns of tables to fields, and start the import."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from flask import Blueprint, Response, abort, render_template, request
from flask.typing import ResponseReturnValue

from facetry.errors import InputError
from indexer.jobs.collections import require_collection
from indexer.sources.table_preview import TablePreview, preview_tables
from portal.web.admin.auth import redirect_to_admin
from portal.web.admin.import_options import build_import_options, parse_choice
from portal.web.admin.job_runner import JobRequest
from portal.web.admin.jobs import get_job_runner, start_job
from portal.web.admin.navigation import build_collection_path
from portal.web.admin.upload_storage import (
    delete_expired_uploads,
    get_uploads_directory,
    list_upload_paths,
    save_upload,
)
from portal.web.context import get_settings

blueprint = Blueprint("uploads", __name__, url_prefix="/collections/<name>")

MAX_UPLOAD_MB, MAX_UPLOAD_FILES = 500, 500
MAX_PREVIEWED_TABLES = 20
ENCODING_LABELS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European (Windows-1252)",
    "mac-roman": "Western European (Mac Roman)",
    "cp1250": "Central European (Windows-1250)",
    "iso-8859-2": "Central European (ISO 8859-2)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1251": "Cyrillic (Windows-1251)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "big5": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (EUC-KR)",
}
# Fields of `--map`. The form shows the main ones at once, and the others on request.
MAIN_FIELDS = ("title", "abstract", "authors", "date", "journal", "doi")
OTHER_FIELDS = (
    *("id", "pmid", "pmcid", "arxiv", "url", "month", "volume", "issue", "pages", "first_page", "last_page"),
    *("language", "keywords", "subjects", "publication_types", "retracted"),
)
OPTION_FIELDS = (
    "encoding",
    "ontology",
    "embeddings",
    *(f"map_{name}" for name in MAIN_FIELDS + OTHER_FIELDS),
)


@blueprint.context_processor
def get_template_context() -> dict[str, object]:
    """Return the variables that the upload forms share."""
    return {"encoding_labels": ENCODING_LABELS}


@blueprint.get("/upload")
def show_upload_form(name: str) -> str:
    """Render the form that uploads files to the collection."""
    require_collection(get_settings().home, name)
    return render_template("admin/upload.html", max_mb=MAX_UPLOAD_MB, max_file_count=MAX_UPLOAD_FILES)


@blueprint.post("/upload")
def upload_files(name: str) -> Response:
    """Save the uploaded `files` and import them. If there is a table, redirect to its columns instead."""
    home, options = get_settings().home, _select_options(request.form)
    require_collection(home, name)
    if not (files := [file for file in request.files.getlist("files") if file.filename]):
        raise InputError("Choose at least one file to upload.")
    if len(files) > MAX_UPLOAD_FILES:
        abort(413)
    _build_index_options(options)  # raises before an invalid form leaves files on disk
    delete_expired_uploads(home)
    upload_id = save_upload(home, name, files)
    paths = list_upload_paths(home, name, upload_id)
    running_job = get_job_runner().get_running_job(name)
    job_request = _build_job_request(name, upload_id, options)
    # Behind another job, the files wait on the upload's page, so that they need not be sent again.
    if (running_job and running_job.request != job_request) or _preview_tables(paths, options):
        return redirect_to_admin(_build_upload_path(name, upload_id, options))
    return start_job(name, job_request)


@blueprint.get("/uploads/<upload_id>")
def show_upload(name: str, upload_id: str) -> str:
    """Render an upload's files, and how the columns of its tables are read with the options in the query."""
    paths, options = list_upload_paths(get_settings().home, name, upload_id), _select_options(request.args)
    tables = _preview_tables(paths, options)
    return render_template(
        "admin/columns.html",
        upload_id=upload_id,
        file_names=[path.name for path in paths],
        tables=tables,
        headers={column.header: column.header for table in tables for column in table.columns},
        options=options,
        main_fields=MAIN_FIELDS,
        other_fields=OTHER_FIELDS,
    )


@blueprint.post("/uploads/<upload_id>")
def submit_upload(name: str, upload_id: str) -> ResponseReturnValue:
    """Carry out the posted `action` on an upload: preview, discard, trial, or by default import."""
    home, options = get_settings().home, _select_options(request.form)
    require_collection(home, name)
    job_request = _build_job_request(name, upload_id, options)
    if request.form.get("action") == "preview":
        return redirect_to_admin(_build_upload_path(name, upload_id, options))
    if request.form.get("action") != "discard":
        return start_job(name, job_request)
    running_job = get_job_runner().get_running_job(name)
    if running_job and job_request.arguments[-1] in running_job.request.arguments:
        raise InputError("These files are being read. Stop that job, or wait until it has ended.")
    shutil.rmtree(get_uploads_directory(home, name) / upload_id, ignore_errors=True)
    return redirect_to_admin(build_collection_path(name, "/upload"))


def _select_options(parameters: Mapping[str, str]) -> dict[str, str]:
    """Return those of OPTION_FIELDS that have a value in `parameters`."""
    return {field: parameters[field] for field in OPTION_FIELDS if parameters.get(field)}


def _get_column_mapping(options: Mapping[str, str]) -> dict[str, str]:
    """Return the header that `options` choose for each field."""
    return {name.removeprefix("map_"): header for name, header in options.items() if name.startswith("map_")}


def _build_upload_path(name: str, upload_id: str, options: Mapping[str, str]) -> str:
    """Return the path under /admin of an upload's page, with `options` chosen."""
    return build_collection_path(name, f"/uploads/{upload_id}", **options)


def _build_index_options(options: Mapping[str, str]) -> list[str]:
    """Return the form's `options` as those of `facetry index`, or raise InputError."""
    arguments = [f"--map={field}={header}" for field, header in _get_column_mapping(options).items()]
    if encoding := parse_choice(options, "encoding", ENCODING_LABELS):
        arguments.append(f"--encoding={encoding}")
    return [*arguments, *build_import_options(options)]


def _build_job_request(name: str, upload_id: str, options: Mapping[str, str]) -> JobRequest:
    """Return the job that imports an upload; or, if the posted `action` is "trial", reports and keeps it."""
    home = get_settings().home
    arguments = [*_build_index_options(options), "--", *map(str, list_upload_paths(home, name, upload_id))]
    if request.form.get("action") == "trial":
        next_path = _build_upload_path(name, upload_id, options)
        return JobRequest("Trial import", ["index", "--dry-run", *arguments], next_path)
    upload_directory = get_uploads_directory(home, name) / upload_id
    return JobRequest("Import", ["index", *arguments], temporary_directory=str(upload_directory))


def _preview_tables(paths: list[Path], options: Mapping[str, str]) -> list[TablePreview]:
    """Return up to MAX_PREVIEWED_TABLES tables in `paths`. Of tables with equal headers, one is returned."""
    columns, encoding = _get_column_mapping(options), parse_choice(options, "encoding", ENCODING_LABELS)
    table_by_headers: dict[tuple[str, ...], TablePreview] = {}
    for path in paths:
        for table in preview_tables(path, columns, encoding):
            table_by_headers.setdefault(tuple(column.header for column in table.columns), table)
    return list(table_by_headers.values())[:MAX_PREVIEWED_TABLES]
