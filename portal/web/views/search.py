"""A collection's home, help, results, advanced search, facet and explanation pages."""

import re

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from facetry.errors import InputError
from indexer.catalog.reader import Sense
from ontology import normalize_term
from ontology.concept import Category
from portal.features import advanced_search
from portal.features.advanced_search import FormRow
from portal.features.answers import answer_question
from portal.features.overview import build_overview
from portal.features.quantities.histograms import QuantityPanel
from portal.features.query_relaxation import suggest_relaxations
from portal.search.collection import Collection
from portal.search.executor import SearchResults, start_search
from portal.search.explanation import explain_search
from portal.search.facets.registry import FACETS, get_facet
from portal.search.facets.values import describe_active_filters
from portal.search.query.analysis import QueryTerm
from portal.search.query.parser import rewrite_informal_operators
from portal.search.state import Search
from portal.web.access.search_counting import count_new_search
from portal.web.admission import limit_concurrency
from portal.web.context import with_collection
from portal.web.parameters import create_request_plan, list_requested_facet_values, list_ticked_filters
from portal.web.templating.facet_links import FacetLinkBuilder, get_inclusive_filters, sort_alphabetically
from portal.web.urls import build_page_url, build_parameter_url

blueprint = Blueprint("search", __name__, url_prefix="/<name>")
blueprint.add_app_template_global(QuantityPanel)

MIN_FORM_ROWS = 3
MAX_TICKED_URL_LENGTH = 3_500  # a proxy's buffer for the response headers is often 4 KB


@blueprint.get("/")
@with_collection
def show_home(collection: Collection) -> str:
    """Render the collection's overview."""
    return render_template("home.html", overview=build_overview(collection), links=FacetLinkBuilder(Search()))


@blueprint.get("/help")
@with_collection
def show_help(collection: Collection) -> str:
    """Render the guide to the query syntax."""
    return render_template("help.html")


@blueprint.route("/search", methods=["GET", "POST"])
@with_collection
def show_results(collection: Collection) -> ResponseReturnValue:
    """Render the hits and facets of the requested search, or less strict searches if nothing matches.

    `id` names the ticked papers. They are posted from page to page, and move into the URL while they fit.
    """
    plan = create_request_plan(collection, ["id"])
    ticked_ids = list(dict.fromkeys(request.values.getlist("id")))
    if request.method == "POST":
        parameters = [*plan.search.to_parameters(), *(("id", paper_id) for paper_id in ticked_ids)]
        if len(url := build_parameter_url("search", parameters)) <= MAX_TICKED_URL_LENGTH:
            return redirect(url, 303)
    results = start_search(plan)
    if plan.search.facets:  # the templates take a facet that was not counted as one without values
        results.facets.update({name: [] for name in FACETS if name not in results.facets})
    count_new_search(results)
    analyzed_query = plan.analyzed_query
    anchor_label = next(
        (term.sense.label for term in analyzed_query.terms if term.sense.key == analyzed_query.anchor), ""
    )
    return render_template(
        "search.html",
        results=results,
        ticked_ids=ticked_ids,
        answered=answer_question(plan) if results.total and plan.search.page == 1 else None,
        search=plan.search,
        analyzed_query=analyzed_query,
        anchor_label=anchor_label,
        query_with_operators=rewrite_informal_operators(plan.search.q),
        notices=plan.notices,
        links=FacetLinkBuilder(plan.search),
        relaxations=[] if results.total else suggest_relaxations(plan, results.active_filters),
    )


@blueprint.get("/advanced")
@with_collection
def show_advanced_form(collection: Collection) -> ResponseReturnValue:
    """Render the advanced form, or with `action=search` redirect to the search that its fields describe."""
    columns = [request.args.getlist(name) for name in FormRow._fields]
    if len(set(map(len, columns))) > 1:
        raise InputError("Each row of the form needs `operator`, `field`, `mode` and `text`.")
    rows, action = [*map(FormRow, *columns, strict=True)], request.args.get("action")
    query = advanced_search.build_query(
        rows, *(request.args.get(name, "").strip() for name in ("from", "to"))
    )
    if action == "search":
        return redirect(build_page_url("search", Search(query)))
    row_count = min(max(len(rows) + (action == "add"), MIN_FORM_ROWS), advanced_search.MAX_ROWS)
    return render_template(
        "advanced.html",
        rows=rows + [FormRow()] * (row_count - len(rows)),
        focused_index=len(rows) if action == "add" else None,
        can_add_row=row_count < advanced_search.MAX_ROWS,
        operators=advanced_search.LABEL_BY_OPERATOR,
        modes=advanced_search.LABEL_BY_MODE,
        text_fields=advanced_search.LABEL_BY_TEXT_FIELD,
        value_fields=advanced_search.LABEL_BY_VALUE_FIELD,
    )


@blueprint.get("/years")
@with_collection
def apply_year_range(collection: Collection) -> ResponseReturnValue:
    """Redirect to the search with its inclusive year filters replaced by the range `from` to `to`."""
    first_date, last_date = (request.args.get(name, "").strip() for name in ("from", "to"))
    for name, date in (("from", first_date), ("to", last_date)):
        if date and not re.fullmatch(r"[0-9]{4}(-(0[1-9]|1[0-2]))?", date):
            raise InputError(f"`{name}` must be a year or a month, such as 2020 or 2020-03, not {date!r}.")
    search = create_request_plan(collection).search
    search = search.without_filters(*get_inclusive_filters(search, "year"))
    separator = ".." if "-" in first_date + last_date else "-"
    date_range = first_date if first_date == last_date else f"{first_date}{separator}{last_date}"
    return redirect(
        build_page_url("search", search.with_required("year", date_range) if date_range else search)
    )


@blueprint.get("/facet/<facet>")
@with_collection
def show_facet_values(collection: Collection, facet: str) -> ResponseReturnValue:
    """Render the values of `facet` and their counts in the requested search.

    `tick` names the ticked values. With `apply`, it redirects to the search for papers with any of them.
    """
    request_plan = create_request_plan(collection)
    counted_plan, values, is_truncated = list_requested_facet_values(request_plan, facet)
    ticks = list_ticked_filters(request_plan.search, facet)
    if "apply" in request.args:
        filters = (*counted_plan.search.filters, *ticks)
        return redirect(build_page_url("search", request_plan.search.replace(filters=filters)))
    listed_values = {value.value for value in values}
    unlisted_ticks = tuple(tick for tick in ticks if tick.value not in listed_values)
    is_alphabetical = request.args.get("list") == "alphabetical"
    return render_template(
        "facet.html",
        facet=get_facet(facet),
        search=request_plan.search,
        counted_search=counted_plan.search,
        is_anchored=bool(counted_plan.analyzed_query.anchor),
        active_filters=describe_active_filters(request_plan),
        values=sort_alphabetically(values) if is_alphabetical else values,
        is_alphabetical=is_alphabetical,
        is_truncated=is_truncated,
        ticked_values=[tick.value for tick in ticks],
        unlisted_ticks=describe_active_filters(request_plan.with_search(Search(filters=unlisted_ticks))),
        links=FacetLinkBuilder(counted_plan.search),
    )


@blueprint.get("/explain")
@with_collection
@limit_concurrency
def show_explanation(collection: Collection) -> str:
    """Render the Solr queries behind the requested search, with the number of papers that each selects."""
    plan = create_request_plan(collection)
    return render_template("explain.html", search=plan.search, explanation=explain_search(plan))


@blueprint.app_template_global()
def list_alternative_senses(term: QueryTerm) -> list[Sense]:
    """Return the other senses of `term`, except an unlinked one that would read "DM can also mean DM"."""
    term_names = {normalize_term(term.text), normalize_term(term.sense.label)}
    return [
        sense
        for sense in term.other_senses
        if sense.is_concept or normalize_term(sense.label) not in term_names
    ]


@blueprint.app_template_global()
def replace_sense(search: Search, term: QueryTerm, sense_key: str) -> Search:
    """Return `search` with the ambiguous `term` resolved to `sense_key`, in the anchor too."""
    term_sense_keys = {term.sense.key, *(sense.key for sense in term.other_senses)}
    return search.replace(
        meaning=(*(key for key in search.meaning if key not in term_sense_keys), sense_key),
        anchor=sense_key if search.anchor in term_sense_keys else search.anchor,
    )


@blueprint.app_template_global()
def select_anchor_category(results: SearchResults) -> Category | None:
    """Return the anchor's category with the most papers in `results`, or None if it has no category."""
    anchor = results.plan.analyzed_query.anchor
    categories = results.plan.collection.catalog.get_categories([anchor]).get(anchor, [])
    count_by_category = {value.value: value.count for value in results.facets.get("topCategory", ())}
    return max(categories, key=lambda category: count_by_category.get(category.top, 0), default=None)
