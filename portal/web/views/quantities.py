"""The page, the downloads and the API route of reported values, and the range form of their facet."""

from flask import Blueprint, Response, redirect, render_template, request
from flask.typing import ResponseReturnValue
from msgspec import structs

from facetry.errors import InputError, NotFoundError
from facetry.parameters import encode_parameters
from facetry.quantities.formatting import append_unit, format_magnitude
from portal.features.quantities.service import (
    QuantityRequest,
    ReportedValue,
    ValueSelection,
    select_concept_values,
    select_values,
)
from portal.render.json.quantities import serialize_values, write_values_csv
from portal.render.json.search import Json
from portal.render.quantity_plot import build_quantity_plot
from portal.search.collection import Collection
from portal.search.executor import list_facet_values
from portal.search.facets.values import describe_active_filters
from portal.search.notices import list_parameter_notices
from portal.search.plan import SearchPlan
from portal.search.state import Search
from portal.web.admission import limit_concurrency
from portal.web.context import get_settings, with_collection
from portal.web.downloads import create_download
from portal.web.parameters import list_request_parameters
from portal.web.templating.plot_marks import render_plot_marks
from portal.web.urls import build_page_url, build_paper_url, build_parameter_url
from solr_config.field_values import build_prefix

OWN_PARAMETER_NAMES = (*QuantityRequest.__struct_encode_fields__, "format")
TABLE_ROW_COUNT = 50
MAX_LISTED_PROPERTIES = 60

blueprint = Blueprint("quantities", __name__)
for function in (build_quantity_plot, render_plot_marks, format_magnitude, append_unit):
    blueprint.add_app_template_global(function)


@blueprint.get("/<name>/quantities")
@with_collection
def show_quantities(collection: Collection) -> ResponseReturnValue:
    """Render the plot and the table of a property's values, or without a property the list of properties."""
    plan, quantity_request = _parse_request(collection)
    quantity_request = structs.replace(quantity_request, limit=TABLE_ROW_COUNT)
    selection = select_values(plan, quantity_request) if quantity_request.property else None
    has_values = selection is not None and selection.total > 0
    return render_template(
        "quantities.html",
        search=plan.search,
        notices=plan.notices,
        active_filters=describe_active_filters(plan),
        options=quantity_request,
        selection=selection,
        plot=build_quantity_plot(selection, quantity_request.by) if selection else None,
        rows=selection.fetch_page(quantity_request) if selection and has_values else [],
        properties=[] if has_values else list_facet_values(plan, "quantity", limit=MAX_LISTED_PROPERTIES),
    )


@blueprint.get("/<name>/quantities/export")
@with_collection
@limit_concurrency
def export_quantities(collection: Collection) -> Response:
    """Return all values of the request as CSV, or with `format=svg` their plot."""
    plan, quantity_request = _parse_request(collection)
    selection, format_name = select_values(plan, quantity_request), request.args.get("format", "csv")
    if format_name == "csv":
        lines = list(write_values_csv(selection, quantity_request.order))
        return create_download(lines, "text/csv; charset=utf-8", "quantities.csv")
    if format_name != "svg":
        raise InputError("`format` must be csv or svg.")
    if not (plot := build_quantity_plot(selection, quantity_request.by)):
        raise NotFoundError("There are no values to plot.")
    svg = render_template("quantity_plot.svg", plot=plot, selection=selection, is_standalone=True)
    return create_download(svg, "image/svg+xml; charset=utf-8", "quantities.svg")


@blueprint.get("/<name>/quantities/filter")
@with_collection
def apply_value_range(collection: Collection) -> ResponseReturnValue:
    """Redirect to the search with its filters on `property` replaced by the range `min` to `max`."""
    plan, quantity_request = _parse_request(collection)
    interval = select_values(plan, quantity_request).interval
    replaced_filters = [
        active
        for active in plan.search.get_filters("quantity")
        if active.mode != "exclude" and build_prefix(active.value).startswith(build_prefix(interval.name))
    ]
    value = interval.to_filter_value() if quantity_request.min or quantity_request.max else interval.name
    return redirect(
        build_page_url(
            "search", plan.search.without_filters(*replaced_filters).with_required("quantity", value)
        )
    )


@blueprint.get("/api/<name>/quantities")
@with_collection
def get_quantities_json(collection: Collection) -> Json:
    """Return the values that the papers of the requested search report for `property`."""
    plan, quantity_request = _parse_request(collection)
    return serialize_values(select_values(plan, quantity_request), quantity_request)


@blueprint.app_template_global()
def build_quantities_url(
    search: Search, options: QuantityRequest | None = None, path: str = "quantities", **changes: object
) -> str:
    """Return the URL of `path` for `search`, with `changes` to `options`. By default it is the first page."""
    defaults = {"page": 1, "limit": QuantityRequest().limit}
    changed_options = structs.replace(options or QuantityRequest(), **(defaults | changes))
    search_parameters = search.replace(view="papers", limit=Search().limit).to_parameters()
    return build_parameter_url(path, [*encode_parameters(changed_options), *search_parameters])


@blueprint.app_template_global()
def build_value_url(value: ReportedValue) -> str:
    """Return the URL of the sentence of `value` on its paper's page."""
    return f"{build_paper_url(value.paper_id)}#s{value.sentence_index}"


@blueprint.app_template_global()
def find_concept_values(collection: Collection, label: str) -> ValueSelection | None:
    """Return the values to plot on the page of the concept `label`, or None."""
    return select_concept_values(SearchPlan(collection, Search()), label)


def _parse_request(collection: Collection) -> tuple[SearchPlan, QuantityRequest]:
    """Return the search and the options in the request. `page` and `limit` count values, not papers."""
    parameters = list_request_parameters()
    search_parameters = [pair for pair in parameters if pair[0] not in OWN_PARAMETER_NAMES]
    search = Search.from_parameters(search_parameters).replace(view="papers")
    notices = tuple(list_parameter_notices(search_parameters, set()))
    if search.sort != Search().sort:
        notices += (
            "`sort` orders papers, so it was left out. For values, use list=newest, highest or lowest.",
        )
    plan = SearchPlan(collection, search, get_settings().cache, notices)
    return plan, QuantityRequest.from_parameters(parameters)
