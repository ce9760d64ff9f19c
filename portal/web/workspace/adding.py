"""Adding papers to a list from any page.

Every paper has a button of one form, which `base.html` renders. For a reader who has a list, the button adds
the paper to the list that was changed last. Otherwise, and for several papers, a page asks for the list.
"""

import re
import sqlite3
import zlib
from contextlib import suppress
from urllib.parse import quote

from flask import Blueprint, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from facetry.errors import StoreError
from facetry.parameters import quote_path
from indexer.catalog.reader import Paper
from indexer.store.database import IN_JSON_ARRAY, encode_json_array
from portal.features.alerts.changes import find_retracted_ids
from portal.features.evidence.identifiers import parse_identifier_list
from portal.search.collection import Collection
from portal.search.executor import count_matching_papers, iter_paper_ids
from portal.web.context import with_collection
from portal.web.parameters import create_request_plan
from portal.web.templating.formulas import escape_text
from portal.web.urls import build_page_url
from portal.web.workspace.access import (
    build_item_url,
    create_own_item,
    get_member_ids,
    get_reader_database,
    open_requested_item,
    write_transaction,
)
from portal.workspace import lists
from portal.workspace.items import KEY_BYTES, Item, list_items

blueprint = Blueprint("list_additions", __name__, url_prefix="/<name>/list")

MAX_PREVIEWED_PAPERS = 5
MAX_BUTTON_NAME_LENGTH = 24
MAX_RETURN_PATH_LENGTH = 3_000  # a proxy's buffer for the response headers is often 4 KB
# Relative to the collection's URL, so it cannot name another host.
_RETURN_PATH_PATTERN = re.compile(r"(?:[a-z?][!-~]*)?")
_KEY_PATTERN = re.compile(f"[0-9a-f]{{{2 * KEY_BYTES}}}")


@blueprint.route("/choose", methods=["GET", "POST"])
@with_collection
def choose_list(collection: Collection) -> str:
    """Render the form that adds the requested papers to a list. It changes nothing."""
    g.is_workspace_page = True
    paper_ids = _list_requested_paper_ids(collection)
    return render_template(
        "workspace/choose.html",
        paper_ids=paper_ids,
        papers=collection.catalog.get_papers(paper_ids[:MAX_PREVIEWED_PAPERS]),
        lists=list_items(get_reader_database(), get_member_ids(), "list"),
    )


@blueprint.post("/add")
@with_collection
def add_to_list(collection: Collection) -> ResponseReturnValue:
    """Add the papers `paper` to the list that `key` opens, or without `key` to a new one called `name`.

    `identifiers` names further papers, as a free-form list of DOIs, PMIDs or other ids.
    Redirect to `return`, or else to the list. A new list is shown first, as its link is to be kept.
    """
    item = open_requested_item("list") if request.values.get("key") else None
    identifiers = request.form.getlist("paper")
    if text := request.form.get("identifiers"):
        identifiers += parse_identifier_list(text) or [text]
    paper_ids = _resolve_paper_ids(collection, identifiers)
    retracted_ids = find_retracted_ids(collection, paper_ids)
    with write_transaction(item, "edit" if item else "create", len(paper_ids)) as database:
        target = item or create_own_item(database, "list", request.form.get("name", ""))
        lists.add_papers(database, collection.store, target.id, paper_ids, retracted_ids)
    if (return_path := get_requested_return_path()) is None:
        return redirect(build_item_url(target), 303)
    if len(paper_ids) == 1:
        return_path += f"#{_format_anchor(paper_ids[0])}"
    if item:
        return redirect(build_page_url(return_path), 303)
    has_key = _KEY_PATTERN.search(return_path)  # the new list's URL may be shared, and must open no other
    return redirect(build_item_url(target, **({} if has_key else {"return": return_path})), 303)


@blueprint.app_template_global()
def get_current_list() -> Item | None:
    """Return the list of the request's workspace that was changed last, or None."""
    if "current_list" not in g:
        g.current_list = None
        if member_ids := get_member_ids():
            with suppress(StoreError, sqlite3.DatabaseError):  # searching must not depend on that file
                g.current_list = next(iter(list_items(get_reader_database(), member_ids, "list")), None)
    current_list: Item | None = g.current_list
    return current_list


@blueprint.app_template_global()
def render_list_button(paper: Paper) -> Markup:
    """Return the button that adds `paper` to a list. It is in Python, as a page has many."""
    anchor = _format_anchor(paper.id)
    rendered_anchors = g.setdefault("list_button_anchors", set())
    attributes = "" if anchor in rendered_anchors else f' id="{anchor}"'
    rendered_anchors.add(anchor)
    if not (item := get_current_list()):
        return _format_button("", paper.id, attributes, "Add to a list")
    name = (
        item.name
        if len(item.name) <= MAX_BUTTON_NAME_LENGTH
        else f"{item.name[:MAX_BUTTON_NAME_LENGTH].rstrip()}…"
    )
    if "is_in_current_list" not in g:
        g.is_in_current_list = lists.create_membership_test(
            get_reader_database(), g.collection.store, item.id
        )
    if not g.is_in_current_list(paper.id):
        return _format_button("", paper.id, attributes, f"Add to “{name}”")
    attributes += f' formaction="{escape_text(build_page_url("list/choose"))}" title="Add to another list"'
    return _format_button(" listed", paper.id, attributes, f"In “{name}”")


@blueprint.app_template_global()
def build_return_path() -> str:
    """Return the current page's URL relative to its collection."""
    path = quote_path(request.path.split("/", 2)[2])
    query = quote(request.query_string, safe="%&=+:")
    return f"{path}?{query}" if query else path


@blueprint.app_template_global()
def get_requested_return_path() -> str | None:
    """Return the parameter `return`, a URL relative to the collection, or None if it is absent or invalid."""
    path = request.values.get("return")
    is_valid = (
        path is not None and len(path) <= MAX_RETURN_PATH_LENGTH and _RETURN_PATH_PATTERN.fullmatch(path)
    )
    return path if is_valid else None


def _list_requested_paper_ids(collection: Collection) -> list[str]:
    """Return the papers that `paper` or the ticks `id` name, or else all papers of the requested search."""
    if identifiers := [*request.values.getlist("paper"), *request.values.getlist("id")]:
        return _resolve_paper_ids(collection, identifiers)
    plan = create_request_plan(collection)
    lists.validate_list_size(count_matching_papers(plan))
    return list(iter_paper_ids(plan))


def _resolve_paper_ids(collection: Collection, identifiers: list[str]) -> list[str]:
    """Return the distinct current ids of `identifiers`, or raise NotFoundError if one names no live paper."""
    lists.validate_list_size(len(identifiers))
    query = f"SELECT id FROM paper WHERE live AND id {IN_JSON_ARRAY}"
    current_ids = set(collection.store.fetch_column(query, encode_json_array(identifiers)))
    return list(
        dict.fromkeys(
            identifier if identifier in current_ids else collection.get_paper(identifier).id
            for identifier in identifiers
        )
    )


def _format_button(css_class: str, paper_id: str, attributes: str, label: str) -> Markup:
    """Return a list button. `attributes` is HTML. `Markup.format` would be ten times slower."""
    return Markup(
        f'&ensp; <button class="list-button{css_class}" form="list-add" name="paper"'
        f' value="{escape_text(paper_id)}"{attributes}>{escape_text(label)}</button>'
    )


def _format_anchor(paper_id: str) -> str:
    """Return the id of the first button of `paper_id` on a page."""
    return f"add-{zlib.crc32(paper_id.encode()):x}"
