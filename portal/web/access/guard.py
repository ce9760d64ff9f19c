"""The checks before every request: its host name, its route and its token. An unlisted route is closed."""

from flask import Blueprint, Response, abort, current_app, g, request

from portal.web.access.connection import get_connection
from portal.web.access.identity import get_reader, pop_token_reader
from portal.web.context import is_collection_view

blueprint = Blueprint("guard", __name__)

# The routes besides those decorated with `with_collection`. Each shows no collection, or checks for itself.
OPEN_ENDPOINTS = frozenset(
    [
        "static",
        "alerts.unsubscribe",
        "branding.get_logo",
        "branding.get_theme",
        "metrics.get_metrics",
        "openapi.get_openapi_json",
        "sign_in.complete_sign_in",
        "sign_in.sign_in",
        "sign_in.sign_out",
        "site.check_health",
        "site.get_robots_txt",
        "site.show_collections",
        "sitemap.get_sitemap_index",
    ]
)
ADMIN_BLUEPRINTS = frozenset(["admin", "admin_auth"])  # they require the administrator's password
# Besides the API. Pages take no token, so a token cannot create another.
TOKEN_ENDPOINTS = frozenset(["exports.get_feed", "exports.export_papers"])
UNKNOWN_HOST_MESSAGE = (
    "This portal does not answer to that host name. Its operator can add it to FACETRY_HOSTS.\n"
)


@blueprint.before_app_request
def check_request() -> Response | None:
    """Reject a foreign host name or an unlisted route, and set `g.reader`."""
    if not get_connection().is_host_allowed:
        return Response(UNKNOWN_HOST_MESSAGE, 400, mimetype="text/plain")
    endpoint = request.endpoint
    if endpoint is None or endpoint == "static":  # routing reports its own error
        return None
    get_reader()
    if is_collection_view(current_app.view_functions[endpoint]):
        if request.path.startswith("/api/") or endpoint in TOKEN_ENDPOINTS:
            g.is_export = True
            g.reader = pop_token_reader((request.view_args or {})["name"]) or g.reader
    elif endpoint not in OPEN_ENDPOINTS and ADMIN_BLUEPRINTS.isdisjoint(request.blueprints):
        abort(403, "This route is closed, as it is not listed in OPEN_ENDPOINTS.")
    return None


@blueprint.after_app_request
def add_robots_header(response: Response) -> Response:
    """Return `response`, marked so that no search engine quotes or copies abstracts that are not exported."""
    if "profile" in g and not g.profile.export_abstracts:
        response.headers.add("X-Robots-Tag", "nosnippet, noarchive")
    return response


@blueprint.after_app_request
def add_cache_headers(response: Response) -> Response:
    """Return `response`, marked so that no cache gives a known reader's response to anyone else."""
    reader = g.get("reader")
    if reader and not reader.is_anonymous and not response.cache_control.no_store:
        # After a sign-out on a shared computer, the Back button must not show the pages.
        response.headers["Cache-Control"] = "no-store" if reader.id else "private, no-cache"
    return response
