"""Hooks that run for every request: security headers and the access log."""

import logging
import time
from urllib.parse import quote

from flask import Blueprint, Response, g, request

blueprint = Blueprint("middleware", __name__)
logger = logging.getLogger("portal.requests")

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
DEFAULT_HEADERS = {
    "Content-Security-Policy": CONTENT_SECURITY_POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-cache",  # counts change with every import
}
MAX_LOGGED_PATH_LENGTH = 300


@blueprint.before_app_request
def record_start_time() -> None:
    """Store the time at which the request began, for `log_request`."""
    g.start_time = time.perf_counter()


@blueprint.after_app_request
def add_default_headers(response: Response) -> Response:
    """Return `response` with each of DEFAULT_HEADERS that the view did not set."""
    for name, value in DEFAULT_HEADERS.items():
        response.headers.setdefault(name, value)
    return response


@blueprint.after_app_request
def log_request(response: Response) -> Response:
    """Log the request with its status and duration, and return `response` unchanged."""
    now = time.perf_counter()
    duration_ms = 1000 * (now - g.get("start_time", now))
    logger.info("%s %d %.0f ms", format_request_line(), response.status_code, duration_ms)
    return response


def format_request_line() -> str:
    """Return the client address, method and path, percent-encoded for a log.

    The query string is omitted, because it can contain a token or a user's unpublished idea.
    """
    path = (request.script_root + request.path)[:MAX_LOGGED_PATH_LENGTH]
    return " ".join(quote(part, safe="/:") for part in (request.remote_addr or "-", request.method, path))
