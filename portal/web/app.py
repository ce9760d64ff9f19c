"""The Flask application factory."""

from flask import Flask
from werkzeug.routing import PathConverter

from facetry.settings import PortalSettings, Settings
from portal.access.sessions import SessionStore
from portal.web import admission, error_handlers, metrics, middleware
from portal.web.access import guard, sign_in, tokens
from portal.web.access.connection import ConnectionMiddleware
from portal.web.admin import auth as admin_auth
from portal.web.admin import views as admin_views
from portal.web.api import lookups, openapi
from portal.web.api import search as search_api
from portal.web.context import PortalContext
from portal.web.screening.blueprints import SCREENING_BLUEPRINTS
from portal.web.templating.environment import configure_templates
from portal.web.views import (
    author,
    branding,
    concept,
    evidence,
    exports,
    findings,
    paper,
    passages,
    quantities,
    search,
    site,
    sitemap,
    summary,
    thread,
)
from portal.web.workspace import access as workspace_access
from portal.web.workspace.blueprints import WORKSPACE_BLUEPRINTS
from solr_config.client import SolrClient

MAX_BODY_BYTES = 1 << 20  # a view that takes uploads raises `request.max_content_length` for itself
BLUEPRINTS = (
    middleware.blueprint,  # hooks run in this order before a request, and in the reverse after it
    guard.blueprint,
    admin_auth.blueprint,
    admin_views.blueprint,
    admission.blueprint,
    author.blueprint,
    branding.blueprint,
    concept.blueprint,
    error_handlers.blueprint,
    evidence.blueprint,
    exports.blueprint,
    findings.blueprint,
    lookups.blueprint,
    metrics.blueprint,
    openapi.blueprint,
    paper.blueprint,
    passages.blueprint,
    quantities.blueprint,
    search.blueprint,
    search_api.blueprint,
    sign_in.blueprint,
    site.blueprint,
    sitemap.blueprint,
    summary.blueprint,
    thread.blueprint,
    tokens.blueprint,
    workspace_access.blueprint,
    *SCREENING_BLUEPRINTS,
    *WORKSPACE_BLUEPRINTS,
)


class _RemainingPathConverter(PathConverter):
    """Matches the remainder of a path, even with a leading slash: a paper id can be a DOI, URL or path."""

    regex = r"[\s\S]+"
    part_isolating = False


def create_app(settings: Settings, solr: SolrClient, portal_settings: PortalSettings | None = None) -> Flask:
    """Return an application that serves the collections in `settings.home` and searches them with `solr`."""
    portal_settings = portal_settings or PortalSettings()
    app = Flask("portal.web")
    app.wsgi_app = ConnectionMiddleware(app.wsgi_app, portal_settings)  # type: ignore[method-assign]
    app.config.update(MAX_CONTENT_LENGTH=MAX_BODY_BYTES, MAX_FORM_MEMORY_SIZE=MAX_BODY_BYTES)
    app.url_map.converters["rest"] = _RemainingPathConverter
    app.extensions["facetry"] = PortalContext(
        settings, portal_settings, solr, SessionStore.load(settings.home)
    )
    configure_templates(app)
    for blueprint in BLUEPRINTS:
        app.register_blueprint(blueprint)
    return app
