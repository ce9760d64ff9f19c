"""Facet values prepared for a page: titles, labels, and the URLs that require or exclude each value."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from ontology import normalize_term
from portal.search.facets.registry import FACETS
from portal.search.facets.values import FacetValue
from portal.search.state import FacetFilter, FilterMode, Search
from portal.web.templating.formulas import escape_text, render_label
from portal.web.urls import build_page_url

_DATE_PATTERN = r"(\d{4}(?:-\d\d(?!\d))?)?"
_DATE_RANGE_PATTERN = re.compile(rf"{_DATE_PATTERN}(-|\.\.)?{_DATE_PATTERN}")


class FacetRow(NamedTuple):
    """A facet value with its label and URLs, all escaped for HTML."""

    value: FacetValue
    label_html: Markup  # the label, with a relation's verb in italics
    label: Markup
    url: Markup  # requires the value; if the value is active, removes its filter
    exclude_url: Markup


class FacetLinkBuilder:
    """Builds the URLs that add one facet filter to `search`, and the list items that have them.

    A page has about 400 of these links. A template's loop, with a `Markup` for each field, takes four times
    as long as `render_items`.
    """

    def __init__(self, search: Search) -> None:
        self.search = search
        self._page_url = build_page_url("search")
        self._active_filters = {(active.facet, active.value): active for active in search.filters}

    def build_filter_url(self, facet_name: str, value: str, mode: FilterMode = "require") -> Markup:
        """Return the escaped URL of the search with `value` required or excluded, according to `mode`."""
        return Markup(self._format_filter_url(facet_name, value, mode))

    def build_facet_page_url(self, facet_name: str) -> str:
        """Return the URL of the page that lists all values of a facet for this search."""
        return build_page_url(f"facet/{facet_name}", self.search.replace())

    def build_rows(self, values: Iterable[FacetValue]) -> list[FacetRow]:
        """Return the label and URLs of each of `values`."""
        return [FacetRow(value, *map(Markup, self._format_row(value))) for value in values]

    def render_items(
        self, values: Iterable[FacetValue], as_answers: bool = False, with_assertions: bool = True
    ) -> Markup:
        """Return a list item for each of `values`, with its count and the links that filter on it.

        With `as_answers`, a statement is shown without its anchor and its verb.
        """
        items = []
        for value in values:
            label_html, label, url, exclude_url = self._format_row(value)
            if as_answers:
                aspects = escape_text(value.anchor_aspects)
                label_html = escape_text(value.answer_label) + (aspects and f" <small>{aspects}</small>")
            count = f'<span class="count">{value.count:,}</span>'
            assertions = self._format_assertions(value) if with_assertions else ""
            items.append(
                f'<li class="chosen"><a rel="nofollow" href="{url}" title="Remove this filter">'
                f'<span class="unseen">Remove: </span>{label_html}</a> {count}{assertions}</li>\n'
                if value.filter_mode
                else f'<li><a rel="nofollow" href="{url}">{label_html}</a> {count}'
                f'<a class="not" rel="nofollow" href="{exclude_url}" title="Exclude"'
                f' aria-label="Exclude {label}"></a>{assertions}</li>\n'
            )
        return Markup("".join(items))

    def render_assertions(self, value: FacetValue) -> Markup:
        """Return a link for each other assertion with which papers have the statement `value`."""
        return Markup(self._format_assertions(value))

    def _format_assertions(self, value: FacetValue) -> str:
        """Return `render_assertions(value)` as a plain string. It is "" for fewer than two assertions."""
        if not value.statement or len(value.statement.assertions) < 2:
            return ""
        links = [
            f'<a rel="nofollow" class="{entry.assertion}"'
            f' href="{self._format_filter_url(entry.facet, entry.value)}">{entry.label}</a> '
            for entry in value.statement.assertions
            if (entry.facet, entry.value) != (value.facet, value.value)
        ]
        return f'<span class="assertions">{"".join(links)}</span>\n'

    def _format_filter_url(self, facet_name: str, value: str, mode: FilterMode = "require") -> str:
        """Return a filter's URL as HTML. It is percent-encoded, so only its ampersands need escaping."""
        query_string = self.search.to_filtered_query_string(facet_name, value, mode)
        return f"{self._page_url}?{query_string}".replace("&", "&amp;")

    def _format_row(self, value: FacetValue) -> tuple[str, str, str, str]:
        """Return the HTML of the fields of a `FacetRow` after `value`."""
        label = _format_label(value)
        if value.phrase and value.phrase[1]:
            subject, verb, object_label = map(render_label, value.phrase)
            label_html = f"{subject} <i>{verb}</i> {object_label}"
        else:
            label_html = render_label(label)
        if active_filter := self._active_filters.get((value.facet, value.value)):
            url = escape_text(build_page_url("search", self.search.without_filters(active_filter)))
        else:
            url = self._format_filter_url(value.facet, value.value)
        return (
            label_html,
            escape_text(label),
            url,
            self._format_filter_url(value.facet, value.value, "exclude"),
        )


def get_facet_title(facet_name: str, is_anchored: bool) -> str:
    """Return a facet's heading, which can differ when the search has an anchor concept."""
    return FACETS[facet_name].get_title(is_anchored)


def get_inclusive_filters(search: Search, facet_name: str) -> list[FacetFilter]:
    """Return the filters of `search` on a facet, except exclusions."""
    return [facet_filter for facet_filter in search.get_filters(facet_name) if facet_filter.mode != "exclude"]


def get_replaceable_filters(search: Search, facet_name: str) -> list[FacetFilter]:
    """Return the filters on a facet to which an alternative can be added.

    These are its alternatives, or else its only required value. Several required values all stay required.
    """
    filters = get_inclusive_filters(search, facet_name)
    alternatives = [facet_filter for facet_filter in filters if facet_filter.mode == "any"]
    return alternatives or (filters if len(filters) == 1 else [])


def get_date_bounds(search: Search) -> dict[str, str]:
    """Return the `from` and `to` of the year form for the one year filter of `search`. They can be empty."""
    values = [year_filter.value for year_filter in get_inclusive_filters(search, "year") if year_filter.value]
    match = _DATE_RANGE_PATTERN.fullmatch(values[0]) if len(values) == 1 else None
    first_date, separator, last_date = match.groups("") if match else ("", "", "")
    return {"from": first_date, "to": last_date if separator else first_date}


def build_category_tree(
    values_by_facet: Mapping[str, Sequence[FacetValue]], child_facet_name: str
) -> list[tuple[FacetValue, list[FacetValue]]]:
    """Return each value of a facet's parent facet with its children. A shared child goes under the first."""
    tree, unassigned = [], list(values_by_facet[child_facet_name])
    for parent in values_by_facet[FACETS[child_facet_name].parent_facet]:
        tree.append((parent, [child for child in unassigned if parent.value in child.parents]))
        unassigned = [child for child in unassigned if parent.value not in child.parents]
    return tree


def sort_alphabetically(values: Iterable[FacetValue]) -> list[FacetValue]:
    """Return `values` sorted by label, ignoring accents (Ångström under A), with the missing value last."""
    return sorted(
        values, key=lambda value: (not value.value, normalize_term(_format_label(value)), value.value)
    )


def _format_label(value: FacetValue) -> str:
    """Return the label that a page shows for `value`."""
    return FACETS[value.facet].format_page_label(value.value, value.label)
