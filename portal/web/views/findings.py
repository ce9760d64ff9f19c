"""The findings on a subject and an object: as a page, as JSON and as CSV."""

from flask import Blueprint, Response, render_template, request
from msgspec import structs

from facetry.parameters import encode_parameters
from portal.features.findings.service import (
    CAVEAT,
    LABEL_BY_FINDING,
    MAX_WORDING_LENGTH,
    FindingsRequest,
    report_findings,
)
from portal.features.overview import find_example_effect
from portal.render.exports.findings import write_findings_csv
from portal.render.json.findings import serialize_findings
from portal.render.json.search import Json
from portal.search.collection import Collection
from portal.search.facets.values import describe_active_filters
from portal.search.plan import SearchPlan
from portal.search.state import Search
from portal.web.admission import limit_concurrency
from portal.web.context import with_collection
from portal.web.downloads import create_download
from portal.web.parameters import create_request_plan, list_request_parameters
from portal.web.urls import build_page_url

blueprint = Blueprint("findings", __name__)


@blueprint.get("/<name>/findings")
@with_collection
def show_findings(collection: Collection) -> str:
    """Render the form and, once it has a subject and an object, the bar of counts and the table."""
    findings_request, plan = _parse_request(collection)

    def build_url(page: str = "findings", search: Search | None = None, **changes: str) -> str:
        parameters = encode_parameters(structs.replace(findings_request, **changes))
        return build_page_url(page, search or plan.search.replace(), **dict(parameters))

    is_complete = findings_request.subject and findings_request.object
    return render_template(
        "findings.html",
        question=findings_request,
        question_parameters=dict(encode_parameters(findings_request)),
        report=report_findings(findings_request, plan) if is_complete else None,
        example=None if is_complete else find_example_effect(collection),
        search=plan.search,
        notices=plan.notices,
        active_filters=describe_active_filters(plan),
        build_url=build_url,
        labels=LABEL_BY_FINDING,
        caveat=CAVEAT,
        max_length=MAX_WORDING_LENGTH,
    )


@blueprint.get("/api/<name>/findings")
@with_collection
def get_findings_json(collection: Collection) -> Json:
    """Return the counts and the papers: all of them, unless `limit` or `page` is given."""
    findings_request, plan = _parse_request(collection)
    is_paged = any(request.args.get(name) for name in ("limit", "page"))
    report = report_findings(findings_request, plan, is_paged)
    return serialize_findings(report, findings_request, plan, request.script_root + request.path)


@blueprint.get("/<name>/findings.csv")
@with_collection
@limit_concurrency
def download_findings(collection: Collection) -> Response:
    """Return the whole table as a CSV file."""
    findings_request, plan = _parse_request(collection)
    lines = write_findings_csv(report_findings(findings_request, plan, is_paged=False), plan)
    return create_download(lines, "text/csv; charset=utf-8", f"{collection.name}-findings.csv")


def _parse_request(collection: Collection) -> tuple[FindingsRequest, SearchPlan]:
    plan = create_request_plan(collection, FindingsRequest.__struct_fields__)
    return FindingsRequest.from_parameters(list_request_parameters()), plan
