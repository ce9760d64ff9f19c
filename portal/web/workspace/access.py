"""What every view of an item needs: the request's member ids, CSRF protection, limits and private headers.

An item's key travels in the parameter `key`, never in the path, which access logs record.
"""

import hashlib
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ipaddress import IPv6Address, ip_address, ip_network

from flask import Blueprint, Response, abort, g, request
from msgspec import structs
from werkzeug.exceptions import TooManyRequests

from facetry.errors import NotFoundError, SignInRequiredError
from indexer.store.reader_data import ReaderDatabase
from portal.web.access.identity import get_reader, get_reader_csrf_token, verify_form_token
from portal.web.context import get_portal_context, get_portal_settings
from portal.web.urls import build_page_url, build_root_url
from portal.workspace import limits
from portal.workspace.items import (
    ID_BYTES,
    LABEL_BY_KIND,
    Item,
    ItemKind,
    create_item,
    format_reader_member_id,
    mark_item_updated,
    open_item,
)

blueprint = Blueprint("workspace_access", __name__)

COOKIE_NAME = "facetry_workspace"
COOKIE_LIFETIME_SECONDS = 180 * 24 * 3600  # from the last use
PAGE_BY_KIND: dict[ItemKind, str] = {"list": "list", "search": "saved-search", "screening": "screening"}
IPV6_CLIENT_PREFIX_LENGTH = 64  # one subscriber has a whole subnet
_COOKIE_PATTERN = re.compile(r"[0-9a-f]{32}")


def get_reader_database() -> ReaderDatabase:
    """Return the current collection's reader data, which stays open until the request ends."""
    if "reader_database" not in g:
        g.reader_database = ReaderDatabase.open(g.collection.store.path.parent)
    database: ReaderDatabase = g.reader_database
    return database


def get_browser_member_id() -> str:
    """Return the member id of the request's browser, or "" if it has no workspace cookie."""
    cookie = _get_cookie()
    return f"browser {hashlib.sha256(cookie.encode()).hexdigest()}" if cookie else ""


def get_member_ids() -> list[str]:
    """Return the member ids of the request: the signed-in reader's first, then the browser's."""
    reader_id = get_reader().id
    return [*filter(None, [reader_id and format_reader_member_id(reader_id), get_browser_member_id()])]


@blueprint.app_template_global()
def get_workspace_csrf_token() -> str:
    """Return the field `token` of a form that writes. For an anonymous reader, also set the cookie."""
    g.is_personalized = True
    if not get_reader().id:
        g.workspace_cookie = _get_cookie() or secrets.token_hex(16)
    return _compute_csrf_token()


def open_requested_item(kind: ItemKind | None) -> Item:
    """Return the item of `kind` that the parameter `key` opens, or raise NotFoundError.

    A POST also needs the right to edit, or it aborts with 403.
    """
    g.is_workspace_page = True
    key = request.values.get("key", "")
    try:
        item = open_item(get_reader_database(), kind, key, get_member_ids())
    except NotFoundError:
        if len(key) == 2 * ID_BYTES and get_portal_settings().has_sign_in and not get_reader().id:
            raise SignInRequiredError("This address opens only for its reader. Sign in.") from None
        raise
    if request.method == "POST" and not item.can_edit:
        abort(403, f"This link to the {LABEL_BY_KIND[item.kind]} is for reading only.")
    return item


@contextmanager
def write_transaction(
    item: Item | None = None, action: limits.WriteAction = "edit", row_count: int = 0
) -> Iterator[ReaderDatabase]:
    """Run the block in a transaction of the reader data, after the CSRF check and within the limits.

    The write counts as one `action` and `row_count` bulk rows, and sets the time at which `item` changed.
    """
    g.is_workspace_page = True
    verify_form_token(_compute_csrf_token() if request.method == "POST" else "")
    database, client = get_reader_database(), _identify_client()
    with database.transaction():
        try:
            limits.count_write(database, client, action)
            limits.count_write(database, client, "rows", row_count)
            limits.count_write(database, client, "bytes", request.content_length or 0)
        except limits.RateLimitError as error:
            raise TooManyRequests(str(error), retry_after=error.retry_after_seconds) from None
        if item:
            mark_item_updated(database, item)
        initial_bytes = limits.get_used_bytes(database)
        yield database
        max_bytes = max(initial_bytes, limits.MAX_ANONYMOUS_FILE_BYTES)
        if not client.is_signed_in and limits.get_used_bytes(database) > max_bytes:
            abort(403, "The storage for readers who have not signed in is full. Tell the library.")


def create_own_item(database: ReaderDatabase, kind: ItemKind, name: str, description: str = "") -> Item:
    """Create an item in the request's workspace, inside `write_transaction(action="create")`.

    Its `key` is the edit key for an anonymous reader, whose address bar is then the link to keep. For a
    signed-in reader it is the id, so that the browser's history opens nothing after a sign-out.
    """
    item = create_item(database, kind, name, get_member_ids()[0], description)
    return structs.replace(item, key=item.id) if get_reader().id else item


@blueprint.app_template_global()
def build_item_url(item: Item, page: str = "", /, **parameters: str | int) -> str:
    """Return the URL of `item`, or of its sub-page `page`, with `item.key` unless `key` is given."""
    path = f"{PAGE_BY_KIND[item.kind]}/{page}" if page else PAGE_BY_KIND[item.kind]
    return build_page_url(path, None, **{"key": item.key, **parameters})


def set_persistent_cookie(response: Response, name: str, value: str) -> None:
    """Make `response` set the HTTP-only cookie `name` on the portal's path, for COOKIE_LIFETIME_SECONDS."""
    response.set_cookie(
        name,
        value,
        COOKIE_LIFETIME_SECONDS,
        path=build_root_url(),
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )


@blueprint.after_app_request
def add_workspace_headers(response: Response) -> Response:
    """Return `response` with the workspace cookie, and closed to caches and crawlers if it is personal."""
    if cookie := g.get("workspace_cookie"):
        set_persistent_cookie(response, COOKIE_NAME, cookie)
    if g.get("is_workspace_page"):
        response.headers.update({"Cache-Control": "no-store", "X-Robots-Tag": "noindex, nofollow"})
        response.headers["Referrer-Policy"] = "no-referrer"
    elif g.get("is_personalized"):
        response.headers.setdefault("Cache-Control", "private, no-cache")
    return response


@blueprint.teardown_app_request
def close_reader_database(error: BaseException | None) -> None:
    """Close the database of `get_reader_database`, if the request opened it."""
    if database := g.pop("reader_database", None):
        database.close()


def _get_cookie() -> str:
    """Return the workspace cookie that this response sets or that the request has, or ""."""
    cookie: str = g.get("workspace_cookie") or request.cookies.get(COOKIE_NAME, "")
    return cookie if _COOKIE_PATTERN.fullmatch(cookie) else ""


def _compute_csrf_token() -> str:
    """Return the signed-in reader's CSRF token, or else the browser's. It is "" without a cookie."""
    if get_reader().id:
        return get_reader_csrf_token()
    cookie = _get_cookie()
    return cookie and get_portal_context().sessions.sign("workspace csrf", cookie)


def _identify_client() -> limits.Client:
    """Return the client whose writes are counted: the signed-in reader, or else the address."""
    reader_id, address = get_reader().id, request.remote_addr or ""
    with suppress(ValueError):
        if isinstance(parsed := ip_address(address), IPv6Address):
            address = str(parsed.ipv4_mapped or ip_network((parsed, IPV6_CLIENT_PREFIX_LENGTH), strict=False))
    digest = get_portal_context().sessions.sign("client", reader_id, "" if reader_id else address)
    return limits.Client(digest, bool(reader_id))
