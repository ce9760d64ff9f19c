"""The evidence finder's parameters, which its page, its API route and the screening forms share."""

import hashlib

from flask import request

from facetry.errors import InputError
from facetry.parameters import Parameters
from portal.features.evidence.finder import EvidenceFinder
from portal.features.evidence.request import EvidenceRequest
from portal.features.screening.project import load_protocol
from portal.features.screening.protocol import list_search_parameters
from portal.search.collection import Collection
from portal.search.plan import SearchPlan
from portal.search.state import Search
from portal.web.context import get_settings
from portal.web.parameters import list_request_parameters
from portal.web.urls import build_parameter_url
from portal.web.workspace.access import get_reader_database
from portal.workspace.items import Item

MAX_URL_LENGTH = 2000  # accepted by every browser, proxy and mail client
MARK_PARAMETERS = ("relevant", "irrelevant", "key")


def parse_evidence_parameters() -> Parameters:
    """Return the non-empty parameters of the query string, and of the form or JSON body.

    A button's `undo=NAME=VALUE` removes that parameter. A form's `marks_digest` is that of the statement
    that its marks were made under, and they are removed if another statement has been typed.
    """
    parameters = list_request_parameters()
    if request.is_json and request.method == "POST":
        parameters += _parse_json_parameters()
    values = dict(parameters)
    if values.get("marks_digest") not in (None, digest_statement(values.get("statement", ""))):
        parameters = [(name, value) for name, value in parameters if name not in MARK_PARAMETERS]
    removed_pairs = {value for name, value in parameters if name == "undo"}
    return [(name, value) for name, value in parameters if value and f"{name}={value}" not in removed_pairs]


def digest_statement(statement: str) -> str:
    """Return a short digest of `statement` that ignores differences in whitespace."""
    return hashlib.sha256(" ".join(statement.split()).encode()).hexdigest()[:16]


def is_comparison_requested(parameters: Parameters) -> bool:
    """Return True if the `compare` parameter asks for the comparison of methods."""
    return dict(parameters).get("compare", "").lower() in ("true", "1")


def create_finder(collection: Collection, parameters: Parameters) -> EvidenceFinder:
    """Return a finder for the statement and the search filters in `parameters`."""
    plan = SearchPlan(collection, Search.from_parameters(parameters))
    return EvidenceFinder(plan, EvidenceRequest.from_parameters(parameters), get_settings().cache)


def build_evidence_url(parameters: Parameters, item: Item | None = None) -> str | None:
    """Return the URL of the evidence page with `parameters`, or None if it exceeds MAX_URL_LENGTH.

    The key of the project `item` replaces the marks, and also the search if that is long and the project's.
    """
    evidence_request, search = EvidenceRequest.from_parameters(parameters), Search.from_parameters(parameters)
    if item:
        evidence_request = evidence_request.replace(relevant=(), irrelevant=())
    canonical_parameters = [*evidence_request.to_parameters(), *search.to_parameters()]
    canonical_parameters += [("compare", "true")] if is_comparison_requested(parameters) else []
    canonical_parameters += [("key", item.key)] if item else []
    url = build_parameter_url("evidence", canonical_parameters)
    if item and len(url) > MAX_URL_LENGTH:
        project_parameters = load_protocol(get_reader_database(), item).search_parameters
        if project_parameters == list_search_parameters(evidence_request, search):
            other_parameters = [pair for pair in canonical_parameters if pair not in project_parameters]
            url = build_parameter_url("evidence", other_parameters)
    return url if len(url) <= MAX_URL_LENGTH else None


def _parse_json_parameters() -> Parameters:
    """Return the members of the JSON body as parameters. A list gives one per item, and null gives none."""
    try:
        body = request.get_json(silent=True)
    except RecursionError:
        body = None
    if not isinstance(body, dict):
        raise InputError('The body must be a JSON object, such as {"statement": "..."}.')
    parameters: Parameters = []
    for name, member in body.items():
        values = [value for value in (member if isinstance(member, list) else [member]) if value is not None]
        if any(isinstance(value, list | dict) for value in values):
            raise InputError(f"`{name}` must be a text, a number, or a list of them.")
        # JSON can contain lone surrogates, which cannot be encoded as UTF-8.
        parameters += [(name, str(value).encode(errors="replace").decode()) for value in values]
    return parameters
