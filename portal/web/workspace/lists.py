"""A list's page, its notes and its exports."""

import re

from flask import Blueprint, Response, redirect, render_template, request
from flask.typing import ResponseReturnValue
from msgspec import structs

from facetry.errors import InputError
from portal.render.exports import EXPORT_FORMATS, get_export_format
from portal.render.exports.selection import select_references
from portal.search.collection import Collection
from portal.search.plan import SearchPlan
from portal.search.state import Search
from portal.web.admission import limit_concurrency
from portal.web.context import with_collection
from portal.web.downloads import create_download
from portal.web.parameters import parse_boolean
from portal.web.templating.filters import count_pages
from portal.web.workspace.access import (
    build_item_url,
    get_reader_database,
    open_requested_item,
    write_transaction,
)
from portal.workspace import lists
from portal.workspace.items import Item

blueprint = Blueprint("lists", __name__, url_prefix="/<name>/list")

PAGE_SIZE = 50


@blueprint.get("")
@with_collection
def show_list(collection: Collection) -> str:
    """Render page `page` of the list that `key` opens."""
    item = open_requested_item("list")
    entries = lists.load_entries(get_reader_database(), collection.store, item.id)
    page_count = max(count_pages(len(entries), PAGE_SIZE), 1)
    if (page := request.args.get("page", 0, int) if "page" in request.args else 1) < 1:
        raise InputError("`page` must be a whole number of 1 or more.")
    page = min(page, page_count)
    start = (page - 1) * PAGE_SIZE
    page_entries = entries[start : start + PAGE_SIZE]
    papers = collection.catalog.get_papers(entry.paper_id for entry in page_entries if entry.is_live)
    return render_template(
        "workspace/list.html",
        item=item,
        search=_build_list_search(item),
        entries=enumerate(page_entries, start + 1),
        paper_by_id={paper.id: paper for paper in papers},
        entry_count=len(entries),
        paper_count=sum(entry.is_live for entry in entries),
        page=page,
        page_count=page_count,
        export_formats=EXPORT_FORMATS,
    )


@blueprint.post("/entry")
@with_collection
def change_entry(collection: Collection) -> ResponseReturnValue:
    """Set the `note` of the list's `entry`, or with `remove` take that entry out."""
    item = open_requested_item("list")
    with write_transaction(item) as database:
        entries = lists.load_entries(database, collection.store, item.id)
        index = lists.find_entry_index(entries, request.form.get("entry", ""))
        if "remove" in request.form:
            lists.remove_entry(database, item.id, entries[index])
            index = max(min(index, len(entries) - 2), 0)
        elif "note" in request.form:
            lists.set_note(database, item.id, entries[index], request.form["note"])
        else:
            raise InputError("Give `note` or `remove`.")
    return redirect(f"{build_item_url(item, page=index // PAGE_SIZE + 1)}#entry-{index + 1}", 303)


@blueprint.get("/export/<format>")
@with_collection
@limit_concurrency
def export_list(collection: Collection, format: str) -> Response:
    """Return the list's papers in its order as a file in `format`, with the notes unless `notes=false`."""
    item, export_format = open_requested_item("list"), get_export_format(format)
    entries = lists.load_entries(get_reader_database(), collection.store, item.id)
    notes = {entry.paper_id: entry.note for entry in entries if entry.is_live}
    # For empty `notes`, `select_references` exports the plan's papers, so the plan must be the list's.
    paper_count, references = select_references(SearchPlan(collection, _build_list_search(item)), [*notes])
    if parse_boolean("notes", default=True):
        references = (
            structs.replace(reference, note=notes.get(reference.paper.id, "")) for reference in references
        )
    response = create_download(
        export_format.write(references),
        f"{export_format.media_type}; charset=utf-8",
        f"{'-'.join(re.findall('[A-Za-z0-9]+', item.name))[:60] or 'list'}.{export_format.suffix}",
    )
    response.headers["X-Total-Count"] = str(paper_count)
    return response


def _build_list_search(item: Item) -> Search:
    """Return the search for all papers of the list `item`."""
    return Search().with_required("list", item.filter_key)
