"""Listing the values that the papers of a search report for one property, all in one unit."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from msgspec import Struct, field

from facetry.errors import InputError
from facetry.models.quantity import QuantityKind
from facetry.parameters import decode_parameters
from facetry.quantities.formatting import choose_unit
from facetry.quantities.units import LOGARITHM_PREFIX
from indexer.catalog.partial_papers import get_partial_papers
from indexer.catalog.reader import Paper
from portal.search.plan import SearchPlan
from portal.search.quantities.intervals import ValueInterval, parse_limit
from portal.search.quantities.lookup import find_property
from solr_config.field_values import MAX_LABEL_LENGTH, decode_row_id
from solr_config.query import MATCH_NONE, Query, TermQuery, match_all_of

MAX_VALUE_LIMIT = 1000  # on one page
MAX_PAGING_OFFSET = 100_000
MIN_CONCEPT_VALUE_COUNT = 3  # a concept's page has no plot of fewer

_CENTRE = "def(value,def(high,low))"
_SORT_BY_ORDER = {"newest": "time desc", "highest": f"{_CENTRE} desc", "lowest": f"{_CENTRE} asc"}
_ROW_FIELDS = "sentenceId,property,entity,kind,value,low,high,text,start,end,time,retracted"
_UNIT_FACETS = {
    "dimensions": {
        "type": "terms",
        "field": "baseUnit",
        "limit": 8,
        "facet": {
            "units": {"type": "terms", "field": "unit", "limit": 20, "missing": True},
            "median": f"percentile({_CENTRE},50)",
        },
    }
}


class QuantityRequest(Struct, frozen=True):
    """Which values to list. The encoded field names are the URL parameters, besides those of a search."""

    property: str = ""  # a name or a symbol
    min: str = ""
    max: str = ""
    unit: str = ""
    by: Literal["auto", "year", "entity"] = "auto"  # the other axis of the plot
    order: Literal["newest", "highest", "lowest"] = field(default="newest", name="list")
    page: int = 1
    limit: int = MAX_VALUE_LIMIT

    @classmethod
    def from_parameters(cls, parameters: Iterable[tuple[str, str]]) -> QuantityRequest:
        """Return the request in `parameters`, or raise `InputError`."""
        request = decode_parameters(cls, parameters, normalize=lambda value: " ".join(value.split()))
        for name in ("property", "min", "max", "unit"):
            if len(getattr(request, name)) > MAX_LABEL_LENGTH:
                raise InputError(f"`{name}` can have {MAX_LABEL_LENGTH} characters at most.")
        if not 0 <= request.limit <= MAX_VALUE_LIMIT:
            raise InputError(f"`limit` goes from 0 to {MAX_VALUE_LIMIT}.")
        if request.page < 1 or (request.page - 1) * max(request.limit, 1) > MAX_PAGING_OFFSET:
            raise InputError(f"`page` starts at 1, and reaches the first {MAX_PAGING_OFFSET:,} values.")
        return request


class ReportedValue(Struct, frozen=True):
    """A quantity with its numbers in the unit of a `ValueSelection`."""

    paper_id: str
    sentence_index: int
    span: tuple[int, int]
    text: str
    property: str
    entity: str
    kind: QuantityKind
    value: float | None
    low: float | None
    high: float | None
    time: float | None  # the paper's date, in years
    is_retracted: bool


@dataclass(frozen=True)
class ValueSelection:
    """The values of a property that lie in `interval` and belong to the papers of `plan`."""

    plan: SearchPlan
    interval: ValueInterval
    row_query: Query
    total: int = 0
    paper_count: int = 0
    units: tuple[str, ...] = ()  # that the values could be shown in
    other_units: tuple[tuple[str, int], ...] = ()  # (unit, value count) of each incompatible dimension

    def fetch_values(self, limit: int, offset: int = 0, order: str = "newest") -> list[ReportedValue]:
        """Return `limit` values from `offset` on, in `order`."""
        response = self.plan.collection.generation.execute_query(
            "quantity",
            filter=self.row_query,
            fields=_ROW_FIELDS,
            sort=f"{_SORT_BY_ORDER[order]}, paperId desc, sentenceId asc, start asc",
            offset=offset,
            limit=limit,
        )
        unit, values = self.interval.get_conversion(), []
        for row in response.rows:
            value, low, high = (
                unit.from_base(row[key]) if key in row else None for key in ("value", "low", "high")
            )
            paper_id, sentence_index = decode_row_id(row["sentenceId"])
            description = row["text"], row["property"], row.get("entity", ""), row["kind"]
            span = row["start"], row["end"]
            values.append(
                ReportedValue(
                    paper_id,
                    sentence_index,
                    span,
                    *description,
                    value,
                    low,
                    high,
                    row.get("time"),
                    row["retracted"],
                )
            )
        return values

    def _pair_with_papers(self, values: list[ReportedValue]) -> list[tuple[ReportedValue, Paper]]:
        """Return each of `values` with its paper."""
        papers = get_partial_papers(
            self.plan.collection.catalog, {value.paper_id for value in values}, "text"
        )
        paper_by_id = {paper.id: paper for paper in papers}
        # During an update, Solr and the catalog can hold different versions of a paper.
        return [
            (value, paper)
            for value in values
            if (paper := paper_by_id.get(value.paper_id))
            and value.sentence_index < len(paper.annotation.sentences)
        ]

    def fetch_page(self, request: QuantityRequest) -> list[tuple[ReportedValue, Paper]]:
        """Return the page of values that `request` asks for, each with its paper."""
        return self._pair_with_papers(
            self.fetch_values(request.limit, (request.page - 1) * request.limit, request.order)
        )

    def iter_values(self, order: str) -> Iterator[tuple[ReportedValue, Paper]]:
        """Yield every value with its paper, in `order`."""
        for offset in range(0, self.total, MAX_VALUE_LIMIT):
            yield from self._pair_with_papers(self.fetch_values(MAX_VALUE_LIMIT, offset, order))


def select_values(plan: SearchPlan, request: QuantityRequest) -> ValueSelection:
    """Return the values that `request` selects among the papers of `plan`.

    Raises `InputError` without a property, for a malformed limit, and for a unit that does not fit.
    """
    if not request.property:
        raise InputError("Name a `property`, such as `critical temperature` or `H0`.")
    low, high = parse_limit("min", request.min), parse_limit("max", request.max)
    reported = find_property(request.property, plan.collection.catalog, request.unit)
    if not reported:
        return ValueSelection(plan, ValueInterval(request.property, request.unit, low, high), MATCH_NONE)
    unit = "" if request.unit == "1" else request.unit
    if request.unit:
        reported.check_unit(unit)
    generation, paper_query = plan.collection.generation, plan.build_row_query("quantity")
    property_query = match_all_of([TermQuery("names", reported.name), paper_query])
    response = generation.execute_query("quantity", filter=property_query, facet=_UNIT_FACETS)
    groups = [
        _describe_dimension(reported.name, bucket)
        for bucket in response.json_facets.get("dimensions", {}).get("buckets", [])
    ]
    if not request.unit:
        # Limits without a unit must mean the same for every search.
        unit = groups[0][0] if groups and low is None and high is None else reported.default_unit
    interval = ValueInterval(reported.name, unit, low, high)
    dimension = interval.get_conversion().dimension
    row_query = match_all_of([interval.build_row_query(), paper_query])
    response = generation.execute_query("quantity", filter=row_query, facet={"papers": "unique(paperId)"})
    return ValueSelection(
        plan,
        interval,
        row_query,
        response.total,
        response.json_facets.get("papers", 0),
        tuple(dict.fromkeys([unit, *reported.count_units(dimension)])),
        tuple(
            group
            for group in groups
            if ValueInterval(reported.name, group[0]).get_conversion().dimension != dimension
        ),
    )


def select_concept_values(plan: SearchPlan, label: str) -> ValueSelection | None:
    """Return the values of the property `label`, or else the dose or mass of the entity `label`, or None."""
    for name in (label, f"{label} dose", f"{label} mass"):
        reported = find_property(name, plan.collection.catalog)
        if reported and reported.paper_count >= MIN_CONCEPT_VALUE_COUNT:
            return select_values(plan, QuantityRequest(reported.name))
    return None


def _describe_dimension(name: str, bucket: dict[str, Any]) -> tuple[str, int]:
    """Return the best unit for the rows in Solr's facet `bucket` of one dimension, and their number."""
    count_by_unit = {"": bucket["units"]["missing"]["count"]}
    for unit_bucket in bucket["units"]["buckets"]:
        unit = unit_bucket["val"].removeprefix(LOGARITHM_PREFIX.strip()).strip()
        count_by_unit[unit] = count_by_unit.get(unit, 0) + unit_bucket["count"]
    count_by_unit = {unit: row_count for unit, row_count in count_by_unit.items() if row_count}
    return choose_unit(name, count_by_unit, bucket.get("median", 0)), bucket["count"]
