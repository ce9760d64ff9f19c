"""The page of a reader's items, and the actions that every kind of item has."""

from flask import Blueprint, abort, g, redirect, render_template, request
from flask.typing import ResponseReturnValue

from facetry.errors import InputError
from portal.search.collection import Collection
from portal.web.access.identity import get_reader
from portal.web.admission import acquire_request_slot
from portal.web.context import with_collection
from portal.web.urls import build_page_url, get_request_origin
from portal.web.workspace.access import (
    build_item_url,
    get_browser_member_id,
    get_member_ids,
    get_reader_database,
    open_requested_item,
    write_transaction,
)
from portal.web.workspace.alerts import refresh_subscriber
from portal.web.workspace.saved_searches import count_unseen_papers
from portal.workspace import items, limits
from portal.workspace.items import Item
from portal.workspace.lists import count_entries, load_entries
from portal.workspace.subscriptions import load_watermarks

blueprint = Blueprint("workspace", __name__, url_prefix="/<name>/workspace")
blueprint.record_once(
    lambda state: state.app.jinja_env.globals.update(
        workspace_limits=limits, LABEL_BY_ITEM_KIND=items.LABEL_BY_KIND
    )
)

MAX_INEXPENSIVE_SEARCHES, MAX_INEXPENSIVE_ENTRIES = 30, 20_000  # of one workspace, whose page counts them all


@blueprint.get("")
@with_collection
def show_workspace(collection: Collection) -> str:
    """Render the lists, saved searches and screening projects of the signed-in reader and of the browser."""
    g.is_workspace_page = True
    database, reader = get_reader_database(), get_reader()
    browser_item_ids = {item.id for item in items.list_items(database, [get_browser_member_id()])}
    own_items = items.list_items(database, get_member_ids())
    if sum(item.kind == "search" for item in own_items) > MAX_INEXPENSIVE_SEARCHES or (
        count_entries(database, [item.id for item in own_items]) > MAX_INEXPENSIVE_ENTRIES
    ):
        acquire_request_slot()
    return render_template(
        "workspace/home.html",
        items=own_items,
        browser_item_ids=browser_item_ids,
        paper_counts={
            item.id: sum(entry.is_live for entry in load_entries(database, collection.store, item.id))
            for item in own_items
            if item.kind == "list"
        },
        unseen_counts={
            item.id: count_unseen_papers(collection, item) for item in own_items if item.kind == "search"
        },
        subscriber=refresh_subscriber(),
        subscribed_ids=load_watermarks(database, reader.id),
    )


@blueprint.post("/item")
@with_collection
def change_item(collection: Collection) -> ResponseReturnValue:
    """Apply `action` to the item that `key` opens: rename, keep, leave, replace-links or delete."""
    item, action = open_requested_item(None), request.form.get("action")
    if action in ("replace-links", "delete") and not can_manage_item(item):
        abort(403, "Only the reader who created it can delete it or replace its links.")
    location = build_item_url(item)
    with write_transaction(item) as database:
        member_id = get_member_ids()[0]
        match action:
            case "rename":
                description = request.form.get("description", item.description)
                items.rename_item(database, item, request.form.get("name", ""), description)
            case "keep":  # a move, so that the next user of a shared browser does not find it
                items.add_member(database, item, member_id)
                if (browser_id := get_browser_member_id()) != member_id:
                    items.transfer_ownership(database, item, browser_id, member_id)
                    items.remove_member(database, browser_id, item)
            case "leave":
                for own_id in get_member_ids():
                    items.remove_member(database, own_id, item)
                location = build_page_url("workspace")
            case "replace-links":
                edit_key = items.replace_keys(database, item, get_member_ids())
                location = location if item.key == item.id else build_item_url(item, key=edit_key)
            case "delete":
                items.delete_item(database, item)
                location = build_page_url("workspace")
            case _:
                raise InputError("`action` must be rename, keep, leave, replace-links or delete.")
    return redirect(location, 303)


@blueprint.post("/forget")
@with_collection
def forget_browser(collection: Collection) -> ResponseReturnValue:
    """Empty the browser's workspace, as on a shared computer. The items' links keep working."""
    with write_transaction() as database:
        items.remove_member(database, get_browser_member_id())
    return redirect(build_page_url("workspace"), 303)


@blueprint.app_template_global()
def build_share_url(item: Item, key: str) -> str:
    """Return the absolute URL that opens `item` with `key`."""
    return get_request_origin() + build_item_url(item, key=key)


@blueprint.app_template_global()
def can_manage_item(item: Item) -> bool:
    """Return True if the request may delete `item` or replace its links."""
    return items.can_manage_item(get_reader_database(), item, get_member_ids())


@blueprint.app_template_global()
def is_in_workspace(item: Item) -> bool:
    """Return True if `item` is in the signed-in reader's workspace, or without a sign-in in the browser's."""
    own_items = items.list_items(get_reader_database(), get_member_ids()[:1], item.kind)
    return item.id in {own_item.id for own_item in own_items}
