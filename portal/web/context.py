"""What a view gets from the running application: settings, the Solr client and the requested collection."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Concatenate

from flask import current_app, g, request
from flask.typing import ResponseReturnValue

from facetry.errors import InputError
from facetry.settings import PortalSettings, Settings
from indexer.store.imports import is_sample_published
from portal.access.sessions import SessionStore
from portal.search.collection import Collection, run_on_live_generation
from portal.search.database_pool import DatabasePool
from solr_config.client import SolrClient


@dataclass(frozen=True)
class PortalContext:
    """The objects that all requests of one application share."""

    settings: Settings
    portal_settings: PortalSettings
    solr: SolrClient
    sessions: SessionStore
    database_pool: DatabasePool = field(default_factory=DatabasePool, kw_only=True)


def get_portal_context() -> PortalContext:
    """Return the context of the current application."""
    context: PortalContext = current_app.extensions["facetry"]
    return context


def get_settings() -> Settings:
    """Return the settings of the current application."""
    return get_portal_context().settings


def get_portal_settings() -> PortalSettings:
    """Return the access and branding settings of the current application."""
    return get_portal_context().portal_settings


def with_collection[**P](
    view: Callable[Concatenate[Collection, P], ResponseReturnValue],
) -> Callable[..., Any]:
    """Decorate a view whose route has `<name>`, so that it receives that collection, opened for `g.reader`.

    Sets `g.collection`, `g.collection_name`, `g.profile` and `g.is_sample` for the templates.
    """

    @wraps(view)
    def open_collection(name: str, *args: P.args, **kwargs: P.kwargs) -> ResponseReturnValue:
        def call_view(collection: Collection) -> ResponseReturnValue:
            g.collection_name, g.profile, g.collection = name, collection.store.profile, collection
            g.is_sample = is_sample_published(collection.store)
            _validate_page_size(collection)
            return view(collection, *args, **kwargs)

        context = get_portal_context()
        return run_on_live_generation(
            context.settings.home, context.solr, name, call_view, g.reader, context.database_pool
        )

    open_collection.__dict__["is_collection_view"] = True
    return open_collection


def is_collection_view(view: Callable[..., Any]) -> bool:
    """Return True if `view` is decorated with `with_collection`, and so authorizes its reader."""
    return hasattr(view, "is_collection_view")


def _validate_page_size(collection: Collection) -> None:
    """Raise InputError if a page's `limit` would make it an export of abstracts that are withheld."""
    max_size = collection.permissions.max_page_size
    if (
        max_size
        and not g.get("is_export")
        and max(request.values.getlist("limit", float), default=0) > max_size
    ):
        raise InputError(
            f"This collection's abstracts are licensed, so a page's `limit` goes up to {max_size}."
        )
