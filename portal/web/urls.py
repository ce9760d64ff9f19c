"""URL builders that respect the portal's path prefix."""

from collections.abc import Sequence
from urllib.parse import quote, urlencode

from flask import g, request, url_for

from facetry.parameters import quote_path
from portal.search.state import Search
from solr_config.field_values import normalize_label


def build_root_url(path: str = "") -> str:
    """Return the URL of `path`, which is relative to the portal's root."""
    return f"{quote(request.script_root)}/{path}"


def build_static_url(file_name: str) -> str:
    """Return the URL of a file in the static directory."""
    return build_root_url(f"static/{file_name}")


def build_page_url(page: str = "", search: Search | None = None, /, **parameters: str | int) -> str:
    """Return the URL of `page` in the current collection, with `search` and `parameters` as its query.

    Examples: `build_page_url("export/ris", search)`, `build_page_url("passages", q="dark matter")`.
    """
    if "collection_url" not in g:  # url_for would take longer than everything else in building a link
        g.collection_url = build_root_url(f"{g.collection_name}/")
    search_query = search.to_query_string() if search else ""
    extra_query = urlencode(parameters) if parameters else ""
    query = f"{search_query}&{extra_query}" if search_query and extra_query else search_query or extra_query
    return f"{g.collection_url}{page}?{query}" if query else f"{g.collection_url}{page}"


def build_parameter_url(page: str, parameters: Sequence[tuple[str, str]]) -> str:
    """Return the URL of `page` in the current collection, with `parameters`, whose names can repeat."""
    return f"{build_page_url(page)}?{urlencode(parameters, safe=':')}"


def build_search_api_url() -> str:
    """Return the URL of the current collection's search API, without a query."""
    return url_for("search_api.get_search_json", name=g.collection_name)


def get_request_origin() -> str:
    """Return the scheme and host of the request, which make the other URLs absolute."""
    return request.host_url.rstrip("/")


def build_paper_url(paper_id: str, page: str = "paper") -> str:
    """Return the URL of a paper's `page`: "paper", "text" or "figure/NUMBER"."""
    return build_page_url(f"{page}/{quote_path(paper_id)}")


def build_concept_url(key: str) -> str:
    """Return the URL of the page of the concept or term `key`."""
    return build_page_url(f"concept/{quote_path(key)}")


def build_author_url(name: str) -> str:
    """Return the URL of the page of the author `name`, written as "Family, Given"."""
    return build_page_url(f"author/{quote_path(normalize_label(name))}")


def build_ontology_url(key: str) -> str:
    """Return the URL of the ontology tree, expanded down to the concept `key`."""
    return build_page_url(f"ontology/{quote_path(key)}")
