"""Serves openapi.yaml, the description of the API, as JSON."""

from functools import cache
from importlib.metadata import version
from importlib.resources import files

from flask import Blueprint

from portal.render.json.search import Json
from portal.web.urls import build_root_url

blueprint = Blueprint("openapi", __name__)


@blueprint.get("/api/openapi.json")
def get_openapi_json() -> Json:
    """Return the OpenAPI document, with the portal's path prefix as its server URL."""
    return _load_document() | {"servers": [{"url": build_root_url().rstrip("/") or "/"}]}


@cache
def _load_document() -> Json:
    """Return openapi.yaml with the package version, and with nested parameter lists flattened."""
    import yaml

    document: Json = yaml.safe_load(files(__package__).joinpath("openapi.yaml").read_bytes())
    document["info"]["version"] = version("facetry")
    for path_item in document["paths"].values():
        for operation in path_item.values():
            groups = [item if isinstance(item, list) else [item] for item in operation.get("parameters", ())]
            operation["parameters"] = [parameter for group in groups for parameter in group]
    return document
