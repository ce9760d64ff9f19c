"""The evidence finder's page, exports and API route.

The page's forms use POST, because a statement with its section text can exceed the length of a URL.
A request that fits in a URL is redirected to it, so that it can be bookmarked and shared.
Marks are saved in a screening project, which the parameter `key` opens.
"""

from threading import Thread

from flask import Blueprint, Response, redirect, render_template, request
from flask.typing import ResponseReturnValue

from facetry.errors import InputError
from facetry.parameters import Parameters
from portal.features.evidence.batch import StatementResult, build_statement_result, read_statements
from portal.features.evidence.explanation.candidates import CONTRADICTION_HINT
from portal.features.evidence.finder import CAVEAT, SHORTLIST_SIZE, EvidenceFinder
from portal.features.evidence.notes import explain_empty_result
from portal.features.evidence.provenance import build_provenance, capture_snapshot
from portal.features.evidence.ranking.comparison import compare_methods
from portal.features.evidence.ranking.feature_cache import get_feature_matrix
from portal.features.evidence.request import EvidenceRequest
from portal.features.evidence.statement.annotator_cache import (
    get_statement_annotator,
    should_preload_annotator,
)
from portal.features.overview import find_example_effect
from portal.features.screening.project import Project
from portal.features.screening.protocol import list_search_parameters
from portal.render.evidence import EVIDENCE_FORMATS, get_evidence_format
from portal.render.json.evidence import serialize_evidence
from portal.render.json.search import Json
from portal.search.collection import Collection, run_on_live_generation
from portal.search.facets.counts import count_values_in_papers
from portal.search.facets.registry import FACETS
from portal.search.facets.values import describe_active_filters
from portal.search.notices import list_parameter_notices
from portal.search.plan import SearchPlan
from portal.search.state import Search
from portal.web.admission import acquire_request_slot, limit_concurrency
from portal.web.context import get_portal_context, get_settings, with_collection
from portal.web.downloads import create_download
from portal.web.evidence_parameters import (
    build_evidence_url,
    create_finder,
    digest_statement,
    is_comparison_requested,
    parse_evidence_parameters,
)
from portal.web.screening.context import get_screener, open_requested_project
from portal.web.screening.marks import list_statement_items
from portal.web.workspace.access import build_item_url

blueprint = Blueprint("evidence", __name__)

MAX_UPLOADED_STATEMENTS = 50  # each takes about a second
MAX_TOP_PARAMETER_LENGTH = 9
FILTER_FACET_NAMES = ("study", "language", "journal", "secondCategory", "author")
MAX_VALUES_PER_FACET = 8
MAX_BODY_BYTES, MAX_FORM_PARTS = 8_000_000, 210_000  # enough for the longest lists of marks


@blueprint.url_value_preprocessor
def allow_large_forms(endpoint: str | None, view_arguments: object) -> None:
    """Raise the limits on the request's body. This hook runs before any that reads the form."""
    request.max_content_length = request.max_form_memory_size = MAX_BODY_BYTES
    request.max_form_parts = MAX_FORM_PARTS


@blueprint.route("/<name>/evidence", methods=["GET", "POST"])
@with_collection
def show_evidence(collection: Collection) -> ResponseReturnValue:
    """Render the evidence form and, if the request has a `statement`, its candidate papers."""
    project, parameters = _open_project(collection, parse_evidence_parameters())
    if project and not project.item.can_edit:
        return redirect(build_item_url(project.item, "decisions"))
    if request.method == "POST" and (
        url := build_evidence_url(parameters, project.item if project else None)
    ):
        return redirect(url, 303)
    acquire_request_slot()
    evidence_request = EvidenceRequest.from_parameters(parameters)
    finder = _create_marked_finder(collection, parameters, project) if evidence_request.statement else None
    plan = finder.plan if finder else SearchPlan(collection, Search.from_parameters(parameters))
    # Before the preload, whose thread would compete with it for the interpreter.
    example = None if finder else find_example_effect(collection)
    if not finder:
        _preload_annotator(collection)
    return render_template(
        "evidence.html",
        evidence_request=evidence_request,
        search=plan.search,
        finder=finder,
        example=example,
        project=project,
        screener=get_screener(),
        statement_items=list_statement_items(evidence_request.statement) if finder and not project else [],
        search_parameters=list_search_parameters(evidence_request, plan.search),
        marks_digest=digest_statement(evidence_request.statement),
        snapshot=capture_snapshot(collection),
        active_filters=describe_active_filters(plan),
        comparison=compare_methods(finder) if finder and is_comparison_requested(parameters) else None,
        filter_options=_list_filter_options(finder) if finder else {},
        update_url=finder
        and build_evidence_url(build_provenance(finder).update_parameters, project.item if project else None),
        export_formats=EVIDENCE_FORMATS,
        explain_empty_result=explain_empty_result,
        caveat=CAVEAT,
        contradiction_hint=CONTRADICTION_HINT,
        shortlist_size=SHORTLIST_SIZE,
        max_statements=MAX_UPLOADED_STATEMENTS,
    )


@blueprint.route("/api/<name>/evidence", methods=["GET", "POST"])
@with_collection
@limit_concurrency
def get_evidence_json(collection: Collection) -> Json:
    """Return the candidate papers for the request's `statement`. Its `notes` name unknown parameters."""
    parameters = parse_evidence_parameters()
    result = serialize_evidence(create_finder(collection, parameters), is_comparison_requested(parameters))
    notices = list_parameter_notices(parameters, {*EvidenceRequest.__struct_fields__, "compare"})
    return result | {"notes": [*notices, *result["notes"]]}


@blueprint.route("/<name>/evidence/export", methods=["GET", "POST"])
@with_collection
@limit_concurrency
def export_evidence(collection: Collection) -> Response:
    """Return a file in `format` with the `top` candidates of `statement`, or of each row of `sheet`."""
    parameters = parse_evidence_parameters()
    suffix = dict(parameters).get("format", "xlsx")
    limit_text = dict(parameters).get("top") or str(SHORTLIST_SIZE)
    export_format = get_evidence_format(suffix)
    if not limit_text.isdecimal() or len(limit_text) > MAX_TOP_PARAMETER_LENGTH:
        raise InputError(f"`top` must be a whole number, not {limit_text!r}.")
    results = _build_statement_results(collection, parameters, int(limit_text))
    file_name = f"evidence-{results[0].provenance.searched_at[:10]}.{suffix}"
    return create_download(export_format.write(results), export_format.media_type, file_name)


def _build_statement_results(
    collection: Collection, parameters: Parameters, limit: int
) -> list[StatementResult]:
    """Return a result with `limit` candidates for each uploaded statement, or for the one in `parameters`."""
    if "sheet" not in request.files:
        project, parameters = _open_project(collection, parameters)
        return [build_statement_result(_create_marked_finder(collection, parameters, project), limit)]
    sheet = request.files["sheet"]
    sheet.seek(0)  # the view is retried if a reindex switches the generation during the request
    statements = read_statements(
        sheet.read(), EvidenceRequest.from_parameters(parameters), MAX_UPLOADED_STATEMENTS
    )
    plan = SearchPlan(collection, Search.from_parameters(parameters))
    return [
        build_statement_result(
            EvidenceFinder(plan, statement.request, get_settings().cache),
            limit,
            statement.name,
            statement.known_identifiers,
        )
        for statement in statements
    ]


def _open_project(collection: Collection, parameters: Parameters) -> tuple[Project | None, Parameters]:
    """Return (the project of `key`, `parameters`). Without a `statement`, the project's search is added.

    The project is None if there is no `key`, or if it is about another statement.
    """
    if "key" not in (values := dict(parameters)):
        return None, parameters
    project = open_requested_project(collection)
    if "statement" not in values:
        return project, [*project.protocol.search_parameters, *parameters]
    return project if project.protocol.has_statement(values["statement"]) else None, parameters


def _create_marked_finder(
    collection: Collection, parameters: Parameters, project: Project | None
) -> EvidenceFinder:
    """Return a finder for `parameters`. The decisions of `project` replace their marks."""
    finder = create_finder(collection, parameters)
    return project.add_marks(finder) if project else finder


def _list_filter_options(finder: EvidenceFinder) -> dict[str, list[tuple[str, str]]]:
    """Return the filters that would narrow the shortlist, as (`f` value, label) pairs by facet title."""
    shortlist = finder.ranking.get_paper_ids(0, SHORTLIST_SIZE)
    counts_by_facet = count_values_in_papers(
        finder.collection.generation, FILTER_FACET_NAMES, shortlist, MAX_VALUES_PER_FACET
    )
    return {
        FACETS[name].title: [(f"{name}:{value}", value) for value, _ in counts]
        for name, counts in counts_by_facet.items()
        if len(counts) > 1
    }


def _preload_annotator(collection: Collection) -> None:
    """Load the annotator and the papers' features in a background thread while the user fills in the form.

    The parser and a large ontology take seconds to load.
    """
    if not should_preload_annotator(collection):
        return
    context = get_portal_context()

    def load_annotator(reopened_collection: Collection) -> None:
        get_statement_annotator(reopened_collection)
        get_feature_matrix(reopened_collection)

    arguments = context.settings.home, context.solr, collection.name, load_annotator
    Thread(target=run_on_live_generation, args=arguments, daemon=True).start()
