"""Sign-in by OpenID Connect (the authorization code flow with PKCE) or at the proxy, and sign-out."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, cast
from urllib.parse import quote, urlencode

import requests
from flask import Blueprint, Flask, abort, current_app, redirect, request, session, url_for
from flask.blueprints import BlueprintSetupState
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue

from facetry.errors import NotFoundError, SignInRequiredError
from facetry.mail_settings import is_email_address
from facetry.settings import PortalSettings
from portal.access.policy import Reader
from portal.web.access.identity import (
    SESSION_ID_KEY,
    get_reader,
    get_reader_csrf_token,
    get_session_scope,
    require_signed_in_reader,
)
from portal.web.context import get_portal_context, get_portal_settings
from portal.web.urls import build_root_url

blueprint = Blueprint("sign_in", __name__)
blueprint.add_app_template_global(get_reader)
blueprint.add_app_template_global(get_reader_csrf_token)
logger = logging.getLogger("portal.failures")

PROVIDER_TIMEOUT_SECONDS = 10
MAX_NEXT_PATH_LENGTH = 1500  # it is stored in the cookie, which holds 4 KB
NAME_CLAIMS = ("email", "preferred_username", "name", "sub")  # the first that is present is displayed
# Relative to the portal's root. It starts with a collection's name, so it cannot name another host.
_NEXT_PATH_PATTERN = re.compile(r"[a-z0-9][!-~]*")


class _ReaderSessionInterface(SecureCookieSessionInterface):
    """Flask's signed cookie, limited to the portal's path prefix, and to TLS if the request used it."""

    def get_cookie_path(self, app: Flask) -> str:
        return build_root_url()

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


@blueprint.record_once
def configure_sign_in(state: BlueprintSetupState) -> None:
    """Give the application its session cookie and, if one is configured, its OpenID Connect client."""
    app, context = cast(Flask, state.app), state.app.extensions["facetry"]
    app.secret_key, app.session_interface = context.sessions.sign("cookie"), _ReaderSessionInterface()
    app.config.update(SESSION_COOKIE_NAME="facetry_reader", SESSION_COOKIE_SAMESITE="Lax")
    if context.portal_settings.oidc_issuer:
        app.extensions["facetry.oidc"] = _create_oidc_client(app, context.portal_settings)


@blueprint.get("/sign-in")
def sign_in() -> ResponseReturnValue:
    """Redirect to the provider or, if the reader is known, to `next`. A proxy can protect this path."""
    settings, next_path = get_portal_settings(), request.args.get("next", "")
    if len(next_path) > MAX_NEXT_PATH_LENGTH or not _NEXT_PATH_PATTERN.fullmatch(next_path):
        next_path = ""
    if get_reader().id:
        return redirect(build_root_url(next_path))
    if settings.reader_header and not settings.oidc_issuer:
        raise SignInRequiredError("The library's proxy did not say who you are.")
    client = _get_oidc_client()
    # The provider's own session outlasts a sign-out, and would admit the next user of a shared computer.
    options = {"prompt": "login"} if session.get("has_signed_out") else {}
    session["next"] = next_path
    with _translate_provider_errors():
        response: ResponseReturnValue = client.authorize_redirect(
            url_for(".complete_sign_in", _external=True), **options
        )
    return response


@blueprint.get("/sign-in/callback")
def complete_sign_in() -> ResponseReturnValue:
    """Exchange the provider's code for an ID token, start a session, and redirect to `next`."""
    settings, client = get_portal_settings(), _get_oidc_client()
    with _translate_provider_errors():
        token = client.authorize_access_token()
        if not (claims := token.get("userinfo")):
            abort(502, "The sign-in service sent no ID token. Tell the library.")
        required_claim = settings.oidc_claim
        lacks_claim = required_claim and required_claim[0] not in claims
        lacks_email = "email" in settings.oidc_scopes and "email" not in claims
        if (lacks_claim or lacks_email) and "userinfo_endpoint" in client.server_metadata:
            with nullcontext() if lacks_claim else suppress(requests.RequestException):  # mail is optional
                claims = {**client.userinfo(token=token), **claims}
    if required_claim and not _has_claim(claims, *required_claim):
        session["has_signed_out"] = True  # so that another account can be chosen
        abort(403, "You are signed in, but your account has no access to this portal. Ask the library.")
    name = next(str(claims[claim]) for claim in NAME_CLAIMS if claims.get(claim))
    reader_id = f"{claims['iss']}#{claims['sub']}"  # `sub` is unique only in its issuer
    reader = Reader("oidc", reader_id, name, _get_verified_email(claims))
    next_path = session.get("next", "")
    session.clear()
    session[SESSION_ID_KEY] = get_portal_context().sessions.create_session(get_session_scope(), reader)
    return redirect(build_root_url(next_path))


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    """End the reader's session, if there is one, and redirect to the portal's root."""
    if get_reader().method == "oidc":
        require_signed_in_reader()
        get_portal_context().sessions.delete_session(get_session_scope(), session[SESSION_ID_KEY])
        session.clear()
        session["has_signed_out"] = True
    return redirect(build_root_url(), 303)


@blueprint.app_template_global()
def build_sign_in_url() -> str:
    """Return the URL that signs the reader in and returns to the current page."""
    path = "" if request.blueprint == blueprint.name else quote(request.path.lstrip("/"), safe="/:")
    path_and_query = (
        f"{path}?{quote(request.query_string, safe='%&=+:')}" if path and request.query_string else path
    )
    next_path = path_and_query if len(path_and_query) <= MAX_NEXT_PATH_LENGTH else path
    return build_root_url(f"sign-in?{urlencode({'next': next_path})}" if next_path else "sign-in")


def _create_oidc_client(app: Flask, settings: PortalSettings) -> Any:
    """Return Authlib's client of the provider in `settings`, which it contacts at the first sign-in."""
    from authlib.integrations.flask_client import OAuth

    return OAuth(app).register(
        "provider",
        client_id=settings.oidc_client_id,
        client_secret=settings.oidc_client_secret or None,
        server_metadata_url=f"{settings.oidc_issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": " ".join(dict.fromkeys(["openid", *settings.oidc_scopes])),
            "code_challenge_method": "S256",
            "default_timeout": PROVIDER_TIMEOUT_SECONDS,
        },
    )


def _get_oidc_client() -> Any:
    """Return the application's OpenID Connect client, or raise NotFoundError if it has none."""
    if client := current_app.extensions.get("facetry.oidc"):
        return client
    raise NotFoundError("This portal has no sign-in service.")


@contextmanager
def _translate_provider_errors() -> Iterator[None]:
    """Log an error of the block, and abort with 502 if the provider is unreachable, or else with 400."""
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError

    try:
        yield
    except requests.RequestException as error:
        logger.error("The OpenID Connect provider cannot be used: %r", str(error))
        abort(502, "The sign-in service is not answering. Try again in a few minutes.")
    except (AuthlibBaseError, JoseError) as error:
        logger.warning("A sign-in failed: %r", str(error)[:300])
        abort(
            400,
            "The sign-in was cancelled, refused or too slow. Sign in again; if it recurs, tell the library.",
        )


def _get_verified_email(claims: Mapping[str, Any]) -> str:
    """Return the address in `claims`, or "" if it is invalid or the provider marks it as unverified."""
    email = str(claims.get("email", ""))
    return email if is_email_address(email) and not _has_claim(claims, "email_verified", "false") else ""


def _has_claim(claims: Mapping[str, Any], name: str, expected_value: str) -> bool:
    """Return True if the claim `name` is `expected_value`, or is a list that contains it."""
    claim = claims.get(name, [])
    return any(
        (str(value).lower() if isinstance(value, bool) else str(value)) == expected_value
        for value in (claim if isinstance(claim, list) else [claim])
    )
