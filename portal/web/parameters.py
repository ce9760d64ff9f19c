"""Parsing of the request parameters that several views share."""

from collections.abc import Iterable

from flask import request

from facetry.errors import InputError
from ontology import normalize_term
from portal.features.facet_lookup import LABELLED_VALUE_LIMIT, find_facet_values
from portal.search.collection import Collection
from portal.search.facets.registry import get_facet
from portal.search.facets.values import FacetValue, build_facet_values
from portal.search.notices import list_parameter_notices
from portal.search.plan import SearchPlan
from portal.search.sentence_results import count_sentence_facets
from portal.search.state import FacetFilter, Search
from portal.web.context import get_settings
from portal.web.templating.facet_links import get_replaceable_filters
from solr_config.field_values import MAX_LABEL_LENGTH

# Values on a facet's page, without and with `long=true`. The others are found with `contains`.
SHORT_LIST_LIMIT, LONG_LIST_LIMIT = 100, 1000


def list_request_parameters() -> list[tuple[str, str]]:
    """Return every (name, value) pair of the query string and the form."""
    return [(name, value) for name, values in request.values.lists() for value in values]


def create_request_plan(collection: Collection, page_parameters: Iterable[str] = ()) -> SearchPlan:
    """Return the plan for the query and filters in the request's parameters.

    Its notices name every other parameter, except the page's own `page_parameters`.
    """
    parameters = list_request_parameters()
    notices = tuple(list_parameter_notices(parameters, set(page_parameters)))
    return SearchPlan(collection, Search.from_parameters(parameters), get_settings().cache, notices)


def list_requested_facet_values(
    request_plan: SearchPlan, facet_name: str
) -> tuple[SearchPlan, list[FacetValue], bool]:
    """Return (the plan that was counted, a facet's values, whether they are truncated).

    Reads `contains`, `long` and `alternatives`. Alternatives are counted without the facet's own filters.
    With `view=sentences` the counts are sentences.
    """
    contains = request.args.get("contains", "")
    validate_label_length("contains", contains)
    search = request_plan.search
    ignored_filters = get_replaceable_filters(search, facet_name) if parse_boolean("alternatives") else []
    plan = request_plan.with_search(search.without_filters(*ignored_filters))
    limit = LONG_LIST_LIMIT if parse_boolean("long") else SHORT_LIST_LIMIT
    find_values = _find_sentence_facet_values if search.view == "sentences" else find_facet_values
    values = find_values(plan, facet_name, contains, limit + 1)
    present_values = [value for value in values if value.value]
    missing_values = [value for value in values if not value.value]
    return plan, present_values[:limit] + missing_values, len(present_values) > limit


def list_ticked_filters(search: Search, facet_name: str) -> list[FacetFilter]:
    """Return an alternative for each value that is ticked on a facet's page.

    Until its form is submitted, which sets `ticks`, these are the values that `search` already has.
    """
    values = request.args.getlist("tick")
    if "ticks" not in request.args:
        values += [facet_filter.value for facet_filter in get_replaceable_filters(search, facet_name)]
    return [FacetFilter(facet_name, value, "any") for value in dict.fromkeys(values)]


def validate_label_length(name: str, value: str) -> None:
    """Raise InputError if `value`, of the parameter `name`, is longer than any label that it could match."""
    if len(value) > MAX_LABEL_LENGTH:
        raise InputError(f"`{name}` has {len(value):,} characters, and the limit is {MAX_LABEL_LENGTH}.")


def _find_sentence_facet_values(plan: SearchPlan, facet_name: str, text: str, limit: int) -> list[FacetValue]:
    """Return up to `limit` values of a facet whose label contains `text`, with their sentence counts.

    Raise InputError if the facet counts only papers.
    """
    facet = get_facet(facet_name)
    counts = count_sentence_facets(plan, [facet.name], LABELLED_VALUE_LIMIT if text else limit)
    if facet.name not in counts:
        raise InputError(f"The facet {facet.name!r} counts only papers. Remove `view=sentences`.")
    return [
        value
        for value in build_facet_values(plan, counts)[facet.name]
        if normalize_term(text) in normalize_term(facet.format_page_label(value.value, value.label))
    ][:limit]


def parse_boolean(name: str, default: bool = False) -> bool:
    """Return the query parameter `name` as a boolean; `default` if it is absent."""
    value = request.args.get(name) or str(default).lower()
    if value not in ("true", "false"):
        raise InputError(f"`{name}` must be true or false, not {value!r}.")
    return value == "true"
