"""The Flask application: HTML pages and the JSON API over `portal.search` and `portal.features`."""
