"""Filters on sets of papers that the collection's files define: a reader's list, and a range of arrivals.

They have no counted values, and no syntax in a query, where a list's key would be counted as search text.
"""

from collections.abc import Callable
from datetime import timedelta
from typing import NamedTuple

from facetry.errors import NotFoundError
from indexer.store.reader_data import ReaderDatabase
from portal.search.collection import Collection
from portal.search.conditions import (
    Condition,
    ConditionTree,
    NotCondition,
    build_conjunction,
    build_disjunction,
)
from portal.search.query.builders import build_paper_ids_condition
from portal.search.state import FacetFilter, Search
from portal.workspace.arrivals import ArrivalRange, get_watermark_time, list_later_papers_of_same_second
from portal.workspace.lists import list_paper_ids
from solr_config.query import RangeQuery


class StoredFilter(NamedTuple):
    """A filter whose functions take the collection and the filter's value."""

    title: str
    build_condition: Callable[[Collection, str], ConditionTree]
    format_label: Callable[[Collection, str], str]


def _build_list_condition(collection: Collection, filter_key: str) -> ConditionTree:
    """Return the condition that a paper is in the list with `filter_key`."""
    with ReaderDatabase.open(collection.store.path.parent) as database:
        item_id, _ = _find_list(database, filter_key)
        return build_paper_ids_condition(sorted(list_paper_ids(database, collection.store, item_id)))


def _format_list_label(collection: Collection, filter_key: str) -> str:
    """Return the name of the list with `filter_key`."""
    with ReaderDatabase.open(collection.store.path.parent) as database:
        return _find_list(database, filter_key)[1]


def _find_list(database: ReaderDatabase, filter_key: str) -> tuple[str, str]:
    """Return the id and the name of the list with `filter_key`, or raise NotFoundError."""
    query = "SELECT id, name FROM item WHERE kind = 'list' AND filter_key = ?"
    if row := database.execute(query, filter_key).fetchone():
        return row[0], row[1]
    raise NotFoundError("The filter `list` names no list. It was deleted, or its links were replaced.")


def _build_arrival_condition(collection: Collection, value: str) -> ConditionTree:
    """Return the condition that a paper arrived in the ArrivalRange `value`."""
    after, until = (_build_later_condition(collection, bound) for bound in ArrivalRange.parse(value))
    return build_conjunction([after, NotCondition(until)])


def _build_later_condition(collection: Collection, watermark: str) -> ConditionTree:
    """Return the condition that a paper arrived after `watermark`."""
    next_second = get_watermark_time(watermark) + timedelta(seconds=1)
    conditions: list[ConditionTree] = [
        Condition("document", RangeQuery("added", f"{next_second:%Y-%m-%dT%H:%M:%SZ}"))
    ]
    if paper_ids := list_later_papers_of_same_second(collection.store, watermark):
        conditions.append(build_paper_ids_condition(paper_ids))
    return build_disjunction(conditions)


def _format_arrival_label(collection: Collection, value: str) -> str:
    """Return the label of the ArrivalRange `value`, with its two times."""
    after, until = (f"{get_watermark_time(bound):%Y-%m-%d %H:%M}" for bound in ArrivalRange.parse(value))
    return f"after {after}, until {until} UTC"


STORED_FILTERS = {
    "list": StoredFilter("List", _build_list_condition, _format_list_label),
    "arrival": StoredFilter("Added", _build_arrival_condition, _format_arrival_label),
}


def get_stored_filters(search: Search) -> tuple[FacetFilter, ...]:
    """Return the filters of `search` that are among STORED_FILTERS."""
    return tuple(active for active in search.filters if active.facet in STORED_FILTERS)
