"""Saving a search, and its page of what is new."""

from flask import Blueprint, g, redirect, render_template, request
from flask.typing import ResponseReturnValue

from facetry.errors import InputError, NotFoundError
from portal.features.alerts.changes import build_arrival_search, parse_saved_search
from portal.search.collection import Collection
from portal.search.executor import count_matching_papers, execute_search
from portal.search.facets.values import describe_active_filters
from portal.search.plan import SearchPlan
from portal.search.state import MAX_FILTERS, Search
from portal.web.access.identity import get_reader
from portal.web.context import get_settings, with_collection
from portal.web.parameters import create_request_plan
from portal.web.workspace.access import (
    build_item_url,
    create_own_item,
    get_reader_database,
    open_requested_item,
    write_transaction,
)
from portal.web.workspace.alerts import refresh_subscriber, subscribe_to_search
from portal.workspace.items import Item
from portal.workspace.limits import MAX_NAME_LENGTH, MAX_SAVED_SEARCH_LENGTH
from portal.workspace.saved_searches import insert_saved_search, load_saved_search, record_visit
from portal.workspace.subscriptions import load_watermarks

blueprint = Blueprint("saved_searches", __name__, url_prefix="/<name>/saved-search")


@blueprint.route("/new", methods=["GET", "POST"])
@with_collection
def save_search(collection: Collection) -> ResponseReturnValue:
    """Render the form that saves the requested search. A POST saves it as `name`; `mail` subscribes."""
    g.is_workspace_page = True
    requested_search = create_request_plan(collection).search
    search = _normalize_search(requested_search)
    if len(search.filters) + len(search.meaning) >= MAX_FILTERS:  # its new papers need one more
        raise InputError(f"A saved search can have {MAX_FILTERS - 1} filters at most.")
    if len(query_string := search.to_query_string()) > MAX_SAVED_SEARCH_LENGTH:
        raise InputError(f"A saved search's URL can have {MAX_SAVED_SEARCH_LENGTH:,} characters at most.")
    plan = _create_plan(collection, search)
    total = count_matching_papers(plan)  # also rejects a search that cannot be run
    if request.method == "POST":
        with write_transaction(action="create") as database:
            item = create_own_item(database, "search", request.form.get("name", ""))
            insert_saved_search(database, collection.store, item.id, query_string)
            if "mail" in request.form:
                subscribe_to_search(database, item)
        return redirect(build_item_url(item), 303)
    active_filters = describe_active_filters(plan)
    labels = ["not " * (active.filter.mode == "exclude") + active.label for active in active_filters]
    return render_template(
        "workspace/save_search.html",
        search=search,
        total=total,
        omits_related=requested_search.match != search.match,
        active_filters=active_filters,
        default_name=", ".join(filter(None, [search.q, *labels]))[:MAX_NAME_LENGTH] or "All papers",
    )


@blueprint.get("")
@with_collection
def show_saved_search(collection: Collection) -> str:
    """Render the papers that arrived since the last visit. A read-only link does not count as a visit."""
    item, database = open_requested_item("search"), get_reader_database()
    saved_search = load_saved_search(database, item.id)
    search = parse_saved_search(saved_search)
    unseen_range = saved_search.compute_unseen_range(collection.store)
    context = {"item": item, "search": search, "subscriber": refresh_subscriber()}
    plan = _create_plan(collection, search)
    try:
        results = execute_search(plan.with_search(build_arrival_search(search, unseen_range)), ())
        previous_plan = plan.with_search(build_arrival_search(search, saved_search.last_seen))
    except (InputError, NotFoundError) as error:  # its list is deleted; the page must still offer "Delete"
        return render_template("workspace/saved_search.html", **context, error=str(error))
    page = render_template(
        "workspace/saved_search.html",
        **context,
        error="",
        results=results,
        total=count_matching_papers(plan),
        active_filters=describe_active_filters(plan),
        previous_search=previous_plan.search,
        previous_total=count_matching_papers(previous_plan),
        is_subscribed=item.id in load_watermarks(database, get_reader().id),
    )
    is_prefetch = request.method == "HEAD" or "prefetch" in request.headers.get("Sec-Purpose", "")
    if item.can_edit and results.total and not is_prefetch:
        with database.transaction():
            record_visit(database, item.id, unseen_range)
    return page


def count_unseen_papers(collection: Collection, item: Item) -> int | None:
    """Return the number of new papers of the saved search `item`, or None if it cannot be run."""
    saved_search = load_saved_search(get_reader_database(), item.id)
    if (unseen_range := saved_search.compute_unseen_range(collection.store)).is_empty:
        return 0
    try:
        search = build_arrival_search(parse_saved_search(saved_search), unseen_range)
        return count_matching_papers(_create_plan(collection, search))
    except InputError, NotFoundError:
        return None


def _normalize_search(search: Search) -> Search:
    """Return `search` without its options of presentation, and without a range of arrivals, which is past.

    Related papers are dropped too: they are the best partial matches, so nearly any new paper would be one.
    """
    default = Search()
    return search.without_filters(*search.get_filters("arrival")).replace(
        match=default.match,
        view=default.view,
        engine=default.engine,
        facets=default.facets,
        limit=default.limit,
    )


def _create_plan(collection: Collection, search: Search) -> SearchPlan:
    return SearchPlan(collection, search, get_settings().cache)
