"""The blueprints of screening projects."""

from portal.web.screening import deciding, marks, reports, setup

SCREENING_BLUEPRINTS = tuple(module.blueprint for module in (deciding, marks, reports, setup))
