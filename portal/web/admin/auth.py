"""Login, sessions and CSRF protection for /admin. A new password ends every session."""

import secrets

from flask import Blueprint, Response, abort, g, make_response, redirect, render_template, request
from flask.typing import ResponseReturnValue

from portal.access.policy import OWNER
from portal.access.sessions import RATE_LIMIT_WINDOW_SECONDS, matches_secret
from portal.web.access.identity import verify_form_token
from portal.web.context import get_portal_context, get_settings
from portal.web.urls import build_root_url

blueprint = Blueprint("admin_auth", __name__)

COOKIE_NAME = "facetry_admin"
ADMIN_DISABLED_MESSAGE = (
    "Administration is closed. To open it, set FACETRY_ADMIN_PASSWORD and start the portal again."
)


def is_authenticated() -> bool:
    """Return True if the request has a valid session cookie. Aborts with 403 if no password is configured."""
    if not get_settings().admin_password:
        abort(403, ADMIN_DISABLED_MESSAGE)
    session_id = request.cookies.get(COOKIE_NAME, "")
    return get_portal_context().sessions.find_reader(_get_session_scope(), session_id) == OWNER


def verify_csrf_token() -> None:
    """Abort with 403 unless the form's `token` is the HMAC of the cookie, which other sites cannot read."""
    verify_form_token(get_csrf_token() if request.cookies.get(COOKIE_NAME) else "")


@blueprint.app_template_global()
def get_csrf_token() -> str:
    """Return the `token` value that `verify_csrf_token` expects from this client."""
    cookie = g.get("admin_cookie") or request.cookies.get(COOKIE_NAME, "")
    return get_portal_context().sessions.sign("admin csrf", cookie)


@blueprint.after_request
def add_private_headers(response: Response) -> Response:
    """Return `response` with headers that forbid caching and indexing."""
    response.headers.update({"Cache-Control": "no-store", "X-Robots-Tag": "noindex"})
    return response


def render_login_page(error_message: str = "", status: int = 200) -> Response:
    """Return the login form, and set a cookie from which its CSRF token is derived."""
    g.admin_cookie = request.cookies.get(COOKIE_NAME) or secrets.token_urlsafe()
    response = make_response(render_template("admin/login.html", error_message=error_message), status)
    return _set_cookie(response, g.admin_cookie)


def redirect_to_admin(path: str = "") -> Response:
    """Return a 303 redirect to `path` under /admin."""
    return make_response(redirect(build_root_url(f"admin{path}"), 303))


@blueprint.route("/admin/login", methods=["GET", "POST"])
def log_in() -> ResponseReturnValue:
    """Start a session if the posted `password` is correct and the rate limits are not exceeded."""
    if is_authenticated() or request.method != "POST":
        return redirect_to_admin()
    verify_csrf_token()
    sessions = get_portal_context().sessions
    is_correct = matches_secret(request.form.get("password", ""), get_settings().admin_password)
    if not sessions.try_register_login(request.remote_addr or "", is_correct):
        response = render_login_page(
            f"Too many wrong passwords. Try again in {RATE_LIMIT_WINDOW_SECONDS // 60} minutes.", 429
        )
        response.headers["Retry-After"] = str(RATE_LIMIT_WINDOW_SECONDS)
        return response
    if not is_correct:
        return render_login_page("That is not the password.", 403)
    # Never the existing cookie, which would allow session fixation.
    return _set_cookie(redirect_to_admin(), sessions.create_session(_get_session_scope(), OWNER))


@blueprint.post("/admin/logout")
def log_out() -> ResponseReturnValue:
    """End the request's session, if it has one, and redirect to the login page."""
    if is_authenticated():
        verify_csrf_token()
        get_portal_context().sessions.delete_session(_get_session_scope(), request.cookies[COOKIE_NAME])
    return redirect_to_admin()


def _set_cookie(response: Response, value: str) -> Response:
    """Return `response` with the admin cookie set to `value`."""
    response.set_cookie(
        COOKIE_NAME,
        value,
        path=build_root_url("admin"),
        secure=request.is_secure,
        httponly=True,
        samesite="Strict",
    )
    return response


def _get_session_scope() -> str:
    """Return the scope of the administrator's sessions, which changes with the password."""
    return f"admin {get_settings().admin_password}"
