"""Asking for mail, and the unsubscribe link, which needs no sign-in."""

from flask import Blueprint, g, redirect, render_template, request
from flask.typing import ResponseReturnValue

from facetry.errors import InputError
from indexer.store.database import format_current_time
from indexer.store.paths import get_collection_directory, list_collection_names
from indexer.store.reader_data import ReaderDatabase
from portal.search.collection import Collection
from portal.web.access.identity import get_reader, require_signed_in_reader
from portal.web.context import get_settings, with_collection
from portal.web.urls import build_page_url, get_request_origin
from portal.web.workspace.access import (
    build_item_url,
    get_reader_database,
    open_requested_item,
    write_transaction,
)
from portal.workspace import subscriptions
from portal.workspace.arrivals import compute_watermark
from portal.workspace.items import Item, add_member, format_reader_member_id
from portal.workspace.subscriptions import Subscriber

blueprint = Blueprint("alerts", __name__, url_prefix="/<name>")


@blueprint.post("/workspace/mail")
@with_collection
def change_subscription(collection: Collection) -> ResponseReturnValue:
    """Turn `mail` "on" or "off", for the saved search that `key` opens, or without `key` altogether."""
    reader = require_signed_in_reader()
    if (state := request.form.get("mail")) not in ("on", "off"):
        raise InputError("`mail` must be on or off.")
    item = open_requested_item("search") if request.values.get("key") else None
    with write_transaction(item) as database:
        if item and state == "on":
            subscribe_to_search(database, item)
        elif item:
            subscriptions.delete_subscription(database, reader.id, item.id)
        elif state == "on":
            _save_subscriber(database)
        else:
            subscriptions.delete_subscriber(database, reader.id)
    return redirect(build_item_url(item) if item else build_page_url("workspace"), 303)


@blueprint.route("/unsubscribe", methods=["GET", "POST"])
def unsubscribe(name: str) -> str:
    """Ask whether to end all mail to the subscriber with `key`. A POST ends it (RFC 8058).

    The key authorizes it. The page shows nothing of the collection, which may be restricted or missing.
    """
    g.is_workspace_page = True
    home, subscriber = get_settings().home, None
    if name in list_collection_names(home):
        with ReaderDatabase.open(get_collection_directory(home, name)) as database:
            subscriber = subscriptions.find_subscriber(
                database, "unsubscribe_key", request.args.get("key", "")
            )
            if subscriber and request.method == "POST":
                with database.transaction():
                    subscriptions.delete_subscriber(database, subscriber.reader_id)
    return render_template("workspace/unsubscribe.html", subscriber=subscriber)


def subscribe_to_search(database: ReaderDatabase, item: Item) -> None:
    """Subscribe the signed-in reader to the saved search `item`, which joins their workspace."""
    reader = require_signed_in_reader()
    _save_subscriber(database)
    add_member(database, item, format_reader_member_id(reader.id))
    subscriptions.add_subscription(database, reader.id, item.id, compute_watermark(g.collection.store))


def refresh_subscriber() -> Subscriber | None:
    """Return the request's reader as a subscriber, if they are one, with today's visit and address saved."""
    database, reader = get_reader_database(), get_reader()
    subscriber = subscriptions.find_subscriber(database, "reader_id", reader.id)
    if not (subscriber and reader.email):
        return subscriber
    is_seen_today = subscriber.last_seen[:10] == format_current_time()[:10]
    if reader.email != subscriber.email or not is_seen_today:
        with database.transaction():
            subscriptions.update_last_seen(database, reader)
        return subscriber._replace(email=reader.email)
    return subscriber


def _save_subscriber(database: ReaderDatabase) -> None:
    """Make the request's reader a subscriber, whose links lead to the portal's URL in this request."""
    subscriptions.save_subscriber(database, get_reader(), get_request_origin() + build_page_url())
