"""What the screening views share: the request's screener and project, and retraining in the background."""

import logging
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from urllib.parse import quote, unquote

from flask import Response, g, request
from msgspec import structs

from facetry.errors import FacetryError, InputError, SignInRequiredError
from indexer.store.reader_data import ReaderDatabase
from portal.features.screening.decisions import Screener, claim_decisions, reassign_decisions
from portal.features.screening.project import (
    Project,
    load_protocol,
    open_project,
    save_candidates,
    save_protocol,
)
from portal.features.screening.protocol import ScreeningProtocol
from portal.features.screening.queue import ScreeningQueue
from portal.features.screening.retraining import is_ranking_due, is_ranking_running, retrain_queue
from portal.search.collection import Collection, run_on_live_generation
from portal.web.access.identity import get_reader, verify_form_token
from portal.web.admission import run_in_background
from portal.web.context import get_portal_context, get_portal_settings
from portal.web.workspace.access import (
    create_own_item,
    get_browser_member_id,
    get_reader_database,
    get_workspace_csrf_token,
    open_requested_item,
    set_persistent_cookie,
    write_transaction,
)
from portal.workspace.items import Item, can_manage_item, format_reader_member_id
from portal.workspace.limits import MAX_NAME_LENGTH

logger = logging.getLogger("portal.failures")

NAME_COOKIE = "facetry_screener"


def require_form_token[**P, R](view: Callable[P, R]) -> Callable[P, R]:
    """Decorate a view that writes, below `with_collection`, to check the CSRF token before costly work."""

    @wraps(view)
    def call_with_valid_token(*args: P.args, **kwargs: P.kwargs) -> R:
        verify_form_token(get_workspace_csrf_token())
        return view(*args, **kwargs)

    return call_with_valid_token


def get_screener() -> Screener:
    """Return the signed-in reader, or else the name typed in this browser, or else the browser."""
    reader = get_reader()
    if reader.id:
        return Screener(format_reader_member_id(reader.id), reader.name or reader.id, "signed in")
    try:
        return Screener.from_name(unquote(request.cookies.get(NAME_COOKIE, "")))
    except InputError:
        return Screener.from_browser(get_browser_member_id())


def set_name_cookie(response: Response, screener: Screener) -> None:
    """Make `response` store the typed name of `screener` in the browser."""
    set_persistent_cookie(response, NAME_COOKIE, quote(screener.name))


def has_signed_in_owner(item: Item) -> bool:
    """Return True if `item`, opened for editing, belongs to an account and not to its link for editing."""
    return not can_manage_item(get_reader_database(), item, member_ids=())


def open_project_item() -> Item:
    """Return the project that the parameter `key` opens.

    With two screeners and a signed-in owner, a request without a sign-in gets it for reading only, and
    a POST raises SignInRequiredError: a vote under any typed name would reveal the first decision.
    """
    item = open_requested_item("screening")
    g.is_screening_sign_in_required = (
        item.can_edit
        and get_portal_settings().has_sign_in
        and not get_reader().id
        and has_signed_in_owner(item)
        and load_protocol(get_reader_database(), item).screeners_per_paper > 1
    )
    if not g.is_screening_sign_in_required:
        return item
    if request.method == "POST":
        raise SignInRequiredError("This project has two screeners for each paper. Sign in to change it.")
    return structs.replace(item, edit_key="")


def open_requested_project(collection: Collection) -> Project:
    """Return the project that the parameter `key` opens, blinded for the request's screener."""
    return open_project(get_reader_database(), open_project_item(), collection, get_screener())


@contextmanager
def decision_transaction(item: Item, screener: Screener) -> Iterator[ReaderDatabase]:
    """Run the block as one write to `item`. `screener` first gets the decisions stored under their name.

    A named `screener` also gets the browser's unnamed decisions.
    """
    with write_transaction(item, "decide") as database:
        claim_decisions(database, item.id, screener)
        if screener.is_named:
            browser_screener = Screener.from_browser(get_browser_member_id())
            claim_decisions(database, item.id, browser_screener)
            reassign_decisions(database, item.id, browser_screener, screener)
        yield database


def create_project_item(
    database: ReaderDatabase, protocol: ScreeningProtocol, queue: ScreeningQueue, name: str = ""
) -> Item:
    """Create a project in the request's workspace and transaction. `name` defaults to its statement."""
    statement = protocol.statement[: 2 * MAX_NAME_LENGTH]
    name = name or textwrap.wrap(statement, MAX_NAME_LENGTH, max_lines=1, placeholder=" …")[0]
    item = create_own_item(database, "screening", name)
    save_protocol(database, item, protocol)
    save_candidates(database, item, g.collection, queue)
    return item


def schedule_ranking(project: Project) -> None:
    """Retrain the queue of `project` in the background, if a batch of decisions is complete."""
    if not is_ranking_due(project) or is_ranking_running(get_reader_database(), project.item):
        return
    context, name, reader = get_portal_context(), project.collection.name, get_reader()
    retrain = partial(retrain_queue, item=project.item, model_directory=context.settings.cache)

    def run_retraining() -> None:
        try:
            run_on_live_generation(context.settings.home, context.solr, name, retrain, reader)
        except FacetryError as error:
            logger.warning("Retraining a screening queue of %s failed: %r", name, str(error))

    run_in_background(run_retraining)


def parse_whole_number(name: str, default: int | None = None) -> int:
    """Return the parameter `name`, or `default` if it is absent. Raise InputError if it is invalid."""
    text = request.values.get(name, "")
    if not text and default is not None:
        return default
    if not (text.isascii() and text.isdecimal() and len(text) < 10 and int(text)):
        raise InputError(f"`{name}` must be a whole number from 1, not {text[:40]!r}.")
    return int(text)
