"""The /admin page that starts a harvest."""

from collections.abc import Mapping

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from msgspec import structs

from facetry.errors import InputError, StoreError
from indexer.jobs.collections import require_collection
from indexer.sources.harvest.request import HarvestRequest
from portal.web.admin.import_options import build_import_options, parse_choice
from portal.web.admin.job_runner import JobRequest
from portal.web.admin.jobs import start_job
from portal.web.context import get_settings

blueprint = Blueprint("harvests", __name__, url_prefix="/collections/<name>")

SERVICE_LABELS = {"arxiv": "arXiv", "pubmed": "PubMed", "oai": "A repository (OAI-PMH)"}
# The fields of HarvestRequest that each service's command takes as text. The first is its argument.
FIELDS_BY_SERVICE = {
    "arxiv": ("query", "set", "url", "since"),
    "pubmed": ("query", "url", "since"),
    "oai": ("url", "set", "prefix", "since"),
}
MAX_LIMIT_DIGITS = 9


@blueprint.route("/harvest", methods=["GET", "POST"])
def run_harvest(name: str) -> ResponseReturnValue:
    """Render the form of the query's `service`, or start the harvest. An invalid form is shown again."""
    require_collection(get_settings().home, name)
    service, error_message = parse_choice(request.args, "service", SERVICE_LABELS) or "arxiv", ""
    if request.method == "POST":
        try:
            return start_job(name, JobRequest("Harvest", _build_arguments(service, request.form)))
        except (InputError, StoreError) as error:
            error_message = str(error).replace("--since", "The date")
    html = render_template(
        "admin/harvest.html", service=service, service_labels=SERVICE_LABELS, error_message=error_message
    )
    return html, 400 if error_message else 200


def _build_arguments(service: str, form: Mapping[str, str]) -> list[str]:
    """Return the `facetry harvest` command for `form`, or raise InputError."""
    values = {field: form.get(field, "").strip() for field in FIELDS_BY_SERVICE[service]}
    limit = form.get("limit", "").strip()
    if limit and not (limit.isdecimal() and len(limit) <= MAX_LIMIT_DIGITS):
        raise InputError(f"The limit must be a whole number of records, not {limit[:40]!r}.")
    structs.replace(HarvestRequest(service), limit=int(limit) if limit else None, **values).validate()
    if service == "arxiv" and not (values["query"] or values["set"]):
        raise InputError("Say what to fetch: give a search, or a whole archive.")
    argument = values.pop(FIELDS_BY_SERVICE[service][0])
    options = [f"--{field}={value}" for field, value in (values | {"limit": limit}).items() if value]
    if service == "pubmed" and "allow_query_changes" in form:
        options.append("--allow-query-changes")
    return ["harvest", service, *options, *build_import_options(form), "--", argument]
