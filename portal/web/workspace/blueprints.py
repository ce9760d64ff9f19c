"""The blueprints of lists, saved searches and alerts."""

from portal.web.workspace import adding, alerts, items, lists, saved_searches

WORKSPACE_BLUEPRINTS = tuple(module.blueprint for module in (adding, alerts, items, lists, saved_searches))
