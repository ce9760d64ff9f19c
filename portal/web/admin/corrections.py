"""The /admin pages that correct one paper. Each shows what will happen, and its POST starts the job."""

from collections.abc import Mapping, Sequence

from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue
from msgspec import structs

from facetry.errors import InputError, NotFoundError, StoreError
from facetry.models.record import Record
from indexer.sources.field_edits import format_field, parse_field_edits
from indexer.store.overrides.history import PaperHistory
from indexer.store.store import Store
from portal.web.admin.auth import redirect_to_admin
from portal.web.admin.comparison import EDITABLE_FIELDS, compare_fields, get_field_label
from portal.web.admin.job_runner import JobRequest
from portal.web.admin.jobs import start_job
from portal.web.admin.navigation import build_collection_path
from portal.web.admin.papers import PaperSummary, load_requested_paper
from portal.web.context import get_settings

blueprint = Blueprint("corrections", __name__, url_prefix="/collections/<name>/paper")

# By the action in the URL: (the job's title, its command without the paper's id, the message afterwards).
PAPER_ACTIONS = {
    "split": (
        "Split the paper",
        ["record", "split"],
        "The paper is split. Its history lists the other parts.",
    ),
    "remove": ("Remove the paper", ["remove"], "The paper is removed."),
    "restore": ("Restore the paper", ["remove", "--undo"], "The paper is restored."),
    "erase": ("Erase the paper", ["remove", "--erase"], "The paper is erased."),
}


@blueprint.route("/edit", methods=["GET", "POST"])
def edit_paper(name: str) -> ResponseReturnValue:
    """Render the fields of the paper `id`, or save those that were changed. An invalid form is shown again.

    A field is compared with its value when the form was opened, so an import meanwhile is not overridden.
    """
    paper, history = _load_paper(name)
    if not history.record:
        raise InputError(f"{paper.paper_id!r} was deleted by its source, so it cannot be edited.")
    originals = {
        field: request.form.get(f"original_{field}", format_field(paper.record, field))
        for field in EDITABLE_FIELDS
    }
    values = {field: request.form.get(field, original) for field, original in originals.items()}
    errors: dict[str, str] = {}
    if request.method == "POST":
        changes = {
            field: text
            for field, value in values.items()
            if (text := _normalize_newlines(value)) != _normalize_newlines(originals[field])
        }
        if not changes:
            return redirect_to_admin(build_collection_path(name, "/paper", id=paper.paper_id))
        if not (errors := _validate_changes(changes, paper.record)):
            command = ["record", "edit", *(f"--set={field}={value}" for field, value in changes.items())]
            try:
                return _start_correction(name, "Save the changes", command, "The changes are saved.", [paper])
            except (InputError, StoreError) as error:
                errors = {"": str(error)}
    html = render_template(
        "admin/edit.html", paper=paper, history=history, values=values, originals=originals, errors=errors
    )
    return html, 400 if errors else 200


@blueprint.route(f"/<any({', '.join(PAPER_ACTIONS)}):action>", methods=["GET", "POST"])
def confirm_action(name: str, action: str) -> ResponseReturnValue:
    """Render what one of PAPER_ACTIONS does to the paper `id`, or start it."""
    paper, history = _load_paper(name)
    if action == "split" and len(history.sources) < 2:
        raise InputError(f"{paper.paper_id!r} has only one source record, so there is nothing to split.")
    if request.method == "POST":
        return _start_correction(name, *PAPER_ACTIONS[action], [paper])
    return render_template("admin/confirm.html", action=action, paper=paper, history=history)


@blueprint.route("/merge", methods=["GET", "POST"])
def merge_papers(name: str) -> ResponseReturnValue:
    """Render the papers `id` and `other` side by side, or merge them."""
    papers = [_load_paper(name, parameter)[0] for parameter in ("id", "other")]
    if papers[0].paper_id == papers[1].paper_id:
        raise InputError(f"Both ids name the paper {papers[0].paper_id!r}, so there is nothing to merge.")
    if request.method == "POST":
        return _start_correction(
            name, "Merge the papers", ["record", "merge"], "The papers are merged.", papers
        )
    rows = compare_fields(papers[0].record, papers[1].record)
    return render_template("admin/merge.html", papers=papers, rows=rows)


@blueprint.route("/undo", methods=["GET", "POST"])
def undo_override(name: str) -> ResponseReturnValue:
    """Render what undoing the `override` of the paper `id` does, or undo it."""
    paper, history = _load_paper(name)
    override_id = request.args.get("override", type=int)
    override = next(
        (item for item in history.overrides if item.id == override_id and not item.undone_at), None
    )
    if not override:
        raise NotFoundError(f"{paper.paper_id!r} has no such correction. It may have been undone already.")
    if request.method == "POST":
        command = ["record", "undo", f"--override={override.id}"]
        return _start_correction(name, "Undo the correction", command, "The correction is undone.", [paper])
    return render_template(
        "admin/confirm.html", action="undo", paper=paper, history=history, override=override
    )


def _load_paper(name: str, parameter: str = "id") -> tuple[PaperSummary, PaperHistory]:
    """Return the paper of the collection `name` that the query's `parameter` names."""
    with Store.open(get_settings().home, name) as store:
        return load_requested_paper(store, parameter)


def _start_correction(
    name: str, title: str, command: Sequence[str], message: str, papers: Sequence[PaperSummary]
) -> Response:
    """Start `command` on `papers`. Afterwards the first one's page shows `message`, unless it is erased."""
    paper_ids = [paper.paper_id for paper in papers]
    next_path = build_collection_path(name, "/paper", id=paper_ids[0])
    if "--erase" in command:
        next_path = build_collection_path(name, "/papers")
    return start_job(name, JobRequest(title, [*command, "--", *paper_ids], next_path, message))


def _normalize_newlines(text: str) -> str:
    """Return `text` stripped, with the CRLF that browsers send replaced by LF."""
    return text.replace("\r\n", "\n").strip()


def _validate_changes(changes: Mapping[str, str], record: Record) -> dict[str, str]:
    """Return an error message for each field of `changes` that cannot be applied to `record`."""
    errors = {}
    for field, value in changes.items():
        try:
            record = structs.replace(record, **parse_field_edits({field: value}, record))
        except InputError as error:
            errors[field] = str(error).replace(f"`{field}`", get_field_label(field), 1)
    if not (record.title or record.abstract or record.full_text):
        errors.setdefault("title", "A paper needs a title or an abstract.")
    return errors
