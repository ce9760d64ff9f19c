"""The search route of the JSON API."""

import msgspec
from flask import Blueprint, Response

from portal.render.json.search import serialize_results
from portal.search.collection import Collection
from portal.search.executor import start_search
from portal.web.access.search_counting import count_new_search
from portal.web.context import with_collection
from portal.web.parameters import create_request_plan
from portal.web.urls import build_search_api_url

blueprint = Blueprint("search_api", __name__, url_prefix="/api/<name>")


@blueprint.get("/search")
@with_collection
def get_search_json(collection: Collection) -> Response:
    """Return the hits and facets of the requested search."""
    results = start_search(create_request_plan(collection))
    count_new_search(results)
    content = serialize_results(results, build_search_api_url())
    return Response(msgspec.json.encode(content, order="sorted"), mimetype="application/json")
