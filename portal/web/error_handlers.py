"""Converts exceptions to error pages, or to JSON under /api. Only messages written for users are shown."""

import logging

from flask import Blueprint, Response, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException

from facetry.cancellation import RequestCancelledError
from facetry.errors import FacetryError, InputError, NotFoundError, SignInRequiredError, SolrUnavailableError
from facetry.system_errors import describe_failure, is_caused_by_damage, is_caused_by_full_disk
from portal.web.context import get_settings
from portal.web.middleware import format_request_line

blueprint = Blueprint("error_handlers", __name__)
logger = logging.getLogger("portal.failures")

RETRY_AFTER_SECONDS = 5
CLIENT_CLOSED_STATUS = 499  # as in nginx's log
DISK_FULL_MESSAGE = "The disk of this portal is full. Try again when its operator has freed some space."
DAMAGED_COLLECTION_MESSAGE = (
    "A collection's files are damaged or missing. The portal's log names it: run `facetry verify`."
)
HEADING_BY_STATUS = {
    400: "That cannot be used as given",
    401: "For the library's readers",
    404: "Not found",
    413: "That is too large",
    500: "Something went wrong",
    503: "Not available just now",
}
MESSAGE_BY_STATUS = {
    404: "There is no page at this address.",
    413: "The request is larger than this page takes. Send less at once.",
    500: "The portal could not answer this request. The cause is in its log.",
    503: "Solr, the search engine behind this portal, is not answering. Try again in a few seconds.",
}


@blueprint.app_errorhandler(InputError)
def handle_input_error(error: InputError) -> Response:
    """Return a 400 response with the message of `error`."""
    return _create_error_response(400, str(error))


@blueprint.app_errorhandler(NotFoundError)
def handle_not_found(error: NotFoundError) -> Response:
    """Return a 404 response with the message of `error`."""
    return _create_error_response(404, str(error))


@blueprint.app_errorhandler(SignInRequiredError)
def handle_sign_in_required(error: SignInRequiredError) -> Response:
    """Return a 401 response with the message of `error`. Its page offers the sign-in."""
    response = _create_error_response(401, str(error))
    response.headers["WWW-Authenticate"] = 'Bearer realm="Facetry"'
    return response


@blueprint.app_errorhandler(SolrUnavailableError)
def handle_solr_unavailable(error: SolrUnavailableError) -> Response:
    """Log `error` and return a 503 response with a Retry-After header."""
    logger.warning("%s: %r", format_request_line(), str(error))
    response = _create_error_response(503, MESSAGE_BY_STATUS[503])
    response.headers["Retry-After"] = str(RETRY_AFTER_SECONDS)
    return response


@blueprint.app_errorhandler(RequestCancelledError)
def handle_cancellation(error: RequestCancelledError) -> Response:
    """Return an empty response, whose status only the log and the metrics receive."""
    return Response(status=f"{CLIENT_CLOSED_STATUS} Client Closed Request")


@blueprint.app_errorhandler(HTTPException)
def handle_http_exception(error: HTTPException) -> Response:
    """Return a response with the status and headers of `error`. MESSAGE_BY_STATUS replaces a default text."""
    status = error.code or 500
    has_custom_description = error.description != type(error).description
    message = (
        error.description if has_custom_description else MESSAGE_BY_STATUS.get(status, error.description)
    )
    response = _create_error_response(status, message or error.name, error.name)
    response.headers.extend(header for header in error.get_headers() if header[0] != "Content-Type")
    return response


@blueprint.app_errorhandler(Exception)
def handle_unexpected_error(error: Exception) -> Response:
    """Log `error` and return a response without its message, which can name a file or Solr's URL."""
    home = get_settings().home
    if (is_disk_full := is_caused_by_full_disk(error, home)) or is_caused_by_damage(error):
        logger.error("%s: %r", format_request_line(), describe_failure(error, home))
        return _create_error_response(503, DISK_FULL_MESSAGE if is_disk_full else DAMAGED_COLLECTION_MESSAGE)
    exception_info = None if isinstance(error, FacetryError) else error
    logger.error("%s: %r", format_request_line(), error, exc_info=exception_info)
    return _create_error_response(500, MESSAGE_BY_STATUS[500])


def _create_error_response(status: int, message: str, default_heading: str = "") -> Response:
    """Return `message` as JSON for the API and the health check, and as a page for other paths."""
    if request.path.startswith("/api/") or request.path in ("/healthz", "/metrics"):
        return make_response(jsonify(error=message), status)
    heading = HEADING_BY_STATUS.get(status, default_heading)
    return make_response(
        render_template("error.html", status=status, heading=heading, message=message), status
    )
