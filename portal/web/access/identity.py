"""The reader of the current request, and the CSRF protection of that reader's forms."""

from flask import abort, g, request, session

from facetry.errors import SignInRequiredError
from facetry.mail_settings import is_email_address
from portal.access.policy import ANONYMOUS_READER, NETWORK_READER, Reader
from portal.access.sessions import matches_secret
from portal.access.tokens import TOKEN_PREFIX, authenticate_token
from portal.web.access.connection import get_connection
from portal.web.context import get_portal_context, get_portal_settings, get_settings

SESSION_ID_KEY = "id"  # in Flask's signed session cookie
TOKEN_PARAMETER = "access_token"
UNSET_HEADER_VALUES = ("", "(null)")  # Apache expands an unset variable to the second
INVALID_CSRF_TOKEN_MESSAGE = (
    "This form is too old, or it came from another site. Go back, reload the page and try again."
)


def get_reader() -> Reader:
    """Return the reader that the proxy's header, the session cookie or the client's network identifies."""
    if "reader" not in g:
        default_reader = NETWORK_READER if get_connection().is_in_allowed_network else ANONYMOUS_READER
        g.reader = _find_header_reader() or _find_session_reader() or default_reader
    reader: Reader = g.reader
    return reader


def pop_token_reader(collection_name: str) -> Reader | None:
    """Return the reader of the request's token, or None if it has none. An invalid one is an error.

    TOKEN_PARAMETER is removed from the request, so that no view repeats it in a link or a notice.
    """
    parameters = request.args.copy()
    parameter_token = parameters.pop(TOKEN_PARAMETER, "")
    request.args = request.parameter_storage_class(parameters)
    bearer_token = get_bearer_token()
    secret = bearer_token if bearer_token.startswith(TOKEN_PREFIX) else parameter_token
    return authenticate_token(get_settings().home, collection_name, secret) if secret else None


def get_bearer_token() -> str:
    """Return the token in the request's `Authorization: Bearer` header, or ""."""
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def require_signed_in_reader() -> Reader:
    """Return the signed-in reader, or raise SignInRequiredError. A POST needs the reader's CSRF token."""
    reader = get_reader()
    if not reader.id:
        raise SignInRequiredError("This page is for readers who have signed in.")
    if request.method not in ("GET", "HEAD"):
        verify_form_token(get_reader_csrf_token())
    return reader


def get_reader_csrf_token() -> str:
    """Return the value of the field `token` in this reader's forms, which other sites cannot read."""
    return get_portal_context().sessions.sign("csrf", get_reader().id, session.get(SESSION_ID_KEY, ""))


def verify_form_token(expected_token: str) -> None:
    """Abort with 403 unless the form's `token` is the non-empty `expected_token`."""
    if not (expected_token and matches_secret(request.form.get("token", ""), expected_token)):
        abort(403, INVALID_CSRF_TOKEN_MESSAGE)


def get_session_scope() -> str:
    """Return the scope of readers' sessions, which a change of the provider or the required claim ends."""
    settings = get_portal_settings()
    return f"reader {settings.oidc_issuer} {settings.oidc_client_id} {settings.oidc_claim}"


def _find_header_reader() -> Reader | None:
    """Return the reader that the trusted proxy names in the configured header, if any."""
    header_name = get_portal_settings().reader_header
    if not (header_name and get_connection().is_from_proxy):
        return None
    # WSGI decodes headers as Latin-1, and proxies send UTF-8.
    value = request.headers.get(header_name, "").encode("latin-1").decode(errors="backslashreplace").strip()
    email = value if is_email_address(value) else ""
    return None if value in UNSET_HEADER_VALUES else Reader("header", value, value, email)


def _find_session_reader() -> Reader | None:
    """Return the reader of the request's OpenID Connect session, if it has a valid one."""
    if get_portal_settings().oidc_issuer and (session_id := session.get(SESSION_ID_KEY)):
        return get_portal_context().sessions.find_reader(get_session_scope(), session_id)
    return None
