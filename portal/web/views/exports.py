"""File exports and the Atom feed of a search."""

from collections.abc import Sequence
from textwrap import shorten
from urllib.parse import quote

from flask import Blueprint, Response, request

from portal.render.exports import get_export_format
from portal.render.exports.atom import render_atom_feed
from portal.render.exports.selection import select_references
from portal.render.exports.sentences import write_sentences_csv
from portal.search.collection import Collection
from portal.web.admission import limit_concurrency
from portal.web.context import with_collection
from portal.web.downloads import create_download
from portal.web.parameters import create_request_plan
from portal.web.urls import (
    build_page_url,
    build_paper_url,
    get_request_origin,
)

blueprint = Blueprint("exports", __name__, url_prefix="/<name>")

MAX_NOTICE_HEADERS, MAX_NOTICE_LENGTH = 5, 300  # a proxy's buffer for the response headers is often 4 KB


@blueprint.route("/export/<format>", methods=["GET", "POST"])
@with_collection
@limit_concurrency
def export_papers(collection: Collection, format: str) -> Response:
    """Return a file in `format` with the papers selected by `id`, or else with all papers of the search.

    The CSV of the sentences view has a row for each sentence.
    """
    export_format = get_export_format(format)
    plan, selected_ids = create_request_plan(collection, ["id"]), request.values.getlist("id")
    if (plan.search.view, format) == ("sentences", "csv") and not selected_ids:
        row_count, lines = write_sentences_csv(plan)
    else:
        row_count, references = select_references(plan, selected_ids, export_format.detail)
        lines = export_format.write(references)
    response = create_download(
        lines,
        f"{export_format.media_type}; charset=utf-8",
        f"{collection.name}.{export_format.suffix}",
    )
    response.headers["X-Total-Count"] = str(row_count)
    _add_notice_headers(response, plan.notices)
    return response


@blueprint.get("/feed")
@with_collection
def get_feed(collection: Collection) -> Response:
    """Return the Atom feed of the requested search, or 304 if the client's ETag is current."""
    plan, origin = create_request_plan(collection), get_request_origin()
    feed_url, search_url = (
        origin + build_page_url(page, plan.search.replace()) for page in ("feed", "search")
    )
    feed = render_atom_feed(plan, feed_url, search_url, lambda paper_id: origin + build_paper_url(paper_id))
    response = Response(feed, mimetype="application/atom+xml")
    _add_notice_headers(response, plan.notices)
    response.add_etag()
    response.make_conditional(request)
    return response


def _add_notice_headers(response: Response, notices: Sequence[str]) -> None:
    """Add the start of each of the first `notices` to `response`, percent-encoded except for plain ASCII."""
    for notice in notices[:MAX_NOTICE_HEADERS]:
        text = quote(notice, safe=" `'\":,()=")
        response.headers.add("X-Notice", shorten(text, MAX_NOTICE_LENGTH, placeholder=" ..."))
