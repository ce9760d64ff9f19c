"""The Jinja environment: filters, global functions, facet links and chart geometry."""
