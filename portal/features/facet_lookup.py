"""Finding values in a facet's list by the labels that the page shows."""

import re

from ontology import normalize_term
from portal.search.executor import list_facet_values
from portal.search.facets.registry import get_facet
from portal.search.facets.values import FacetValue
from portal.search.plan import SearchPlan

LABELLED_VALUE_LIMIT = 1_001  # covers the longest list that a page shows


def find_facet_values(plan: SearchPlan, facet_name: str, text: str, limit: int) -> list[FacetValue]:
    """Return up to `limit` values of a facet whose stored value or label contains `text`, by paper count.

    Solr can only match stored values, so labels are compared here, for the most frequent values.
    """
    values = list_facet_values(plan, facet_name, text, limit)
    if not (key := _normalize_label(text)):
        return values
    facet = get_facet(facet_name)
    value_by_filter = {value.value: value for value in values} | {
        value.value: value
        for value in list_facet_values(plan, facet_name, "", LABELLED_VALUE_LIMIT)
        if key in _normalize_label(facet.format_page_label(value.value, value.label))
    }
    if len(value_by_filter) == len(values):
        return values
    return sorted(value_by_filter.values(), key=lambda value: -value.count)[:limit]


def _normalize_label(text: str) -> str:
    """Return `text` without accents, case, spaces and signs, so a rendered formula matches its source."""
    # The appended letter prevents singularization of the last word, which may be incomplete.
    return "".join(re.findall(r"[^\W_]", normalize_term(re.sub(r"[_^{}()]", "", text) + "q")[:-1]))
