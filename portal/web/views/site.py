"""The routes outside any collection: the collection list, the health check and robots.txt."""

from flask import Blueprint, Response, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from facetry.errors import SolrError, SolrUnavailableError
from portal.search.collection import list_readable_collections
from portal.web.context import get_portal_context
from portal.web.error_handlers import DAMAGED_COLLECTION_MESSAGE
from portal.web.health import list_damaged_collections
from portal.web.urls import build_root_url

blueprint = Blueprint("site", __name__)


@blueprint.get("/")
def show_collections() -> ResponseReturnValue:
    """Render the list of the collections that the reader can open, or redirect to the only one."""
    context = get_portal_context()
    collections = list_readable_collections(context.settings.home, context.solr, g.reader)
    if len(collections) == 1:
        return redirect(build_root_url(f"{next(iter(collections))}/"))
    return render_template("collections.html", collections=collections)


@blueprint.get("/healthz")
def check_health() -> ResponseReturnValue:
    """Return the names of the reader's collections. The status is 503 if a published one is unusable."""
    context = get_portal_context()
    try:
        if list_damaged_collections(context.settings.home, context.solr):
            abort(503, DAMAGED_COLLECTION_MESSAGE)  # without names: the collection may be restricted
    except SolrError as error:
        raise SolrUnavailableError(str(error)) from None
    return {
        "status": "ok",
        "collections": list(list_readable_collections(context.settings.home, context.solr, g.reader)),
    }


@blueprint.get("/robots.txt")
def get_robots_txt() -> Response:
    """Return rules that let crawlers index papers and concepts, but not the unbounded set of searches."""
    disallowed_paths = ("/*?", "/api/", "/admin", "/*/export/")
    lines = ["User-agent: *", *(f"Disallow: {request.script_root}{path}" for path in disallowed_paths)]
    lines.append(f"Sitemap: {url_for('sitemap.get_sitemap_index', _external=True)}")
    return Response("\n".join(lines) + "\n", mimetype="text/plain")
