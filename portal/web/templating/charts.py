"""The geometry of bar charts over years, in an SVG view box of 100 by 100."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from portal.features.concept import YearShare
from portal.search.facets.values import FacetValue

MAX_BARS = 40
MIN_BAR_SLOTS = 6  # a chart with fewer bars uses the bar width of this many, and labels every year
MIN_BAR_HEIGHT = 3.0  # keeps the bar of a single paper visible
BAR_WIDTH_RATIO = 0.84  # of the distance between two bars


class ChartBar(NamedTuple):
    """One bar, which covers a year or a range of years."""

    years: str  # a value of the year filter
    paper_count: int
    value: float  # the paper count, or the share of all papers
    x: float
    width: float
    height: float


class YearChart(NamedTuple):
    """The bars and axis labels of a chart."""

    axis_years: list[int]  # every year if there are few, otherwise the first and the last
    bars: list[ChartBar]
    max_value: float


def build_year_count_chart(year_values: Sequence[FacetValue]) -> YearChart | None:
    """Return a chart of the paper counts in the year facet's values, or None if no paper has a year."""
    return _build_chart({int(year.value): year.count for year in year_values if year.value}, {})


def build_year_share_chart(shares: Sequence[YearShare]) -> YearChart | None:
    """Return a chart of a concept's share of each year's papers, or None if it has no papers."""
    return _build_chart(
        {share.year: share.paper_count for share in shares},
        {share.year: share.total_count for share in shares},
    )


def _build_chart(count_by_year: dict[int, int], total_by_year: dict[int, int]) -> YearChart | None:
    """Return a chart of `count_by_year`, divided by `total_by_year` unless that is empty.

    Consecutive years share a bar if there would be more than MAX_BARS.
    """
    if not any(count_by_year.values()):
        return None
    first_year, last_year = min(count_by_year), max(count_by_year)
    years_per_bar = math.ceil((last_year - first_year + 1) / MAX_BARS)
    count_by_slot: Counter[int] = Counter()
    total_by_slot: Counter[int] = Counter()
    for year, count in count_by_year.items():
        count_by_slot[(year - first_year) // years_per_bar] += count
        total_by_slot[(year - first_year) // years_per_bar] += total_by_year.get(year, 0)
    value_by_slot = {
        slot: count / (total_by_slot[slot] or 1) for slot, count in sorted(count_by_slot.items()) if count
    }
    slot_count, max_value = (last_year - first_year) // years_per_bar + 1, max(value_by_slot.values())
    slot_width = 100 / slot_count
    bar_width = BAR_WIDTH_RATIO * 100 / max(slot_count, MIN_BAR_SLOTS)

    def build_bar(slot: int, value: float) -> ChartBar:
        start_year = first_year + slot * years_per_bar
        end_year = min(start_year + years_per_bar - 1, last_year)
        years = f"{start_year:04}" if start_year == end_year else f"{start_year:04}-{end_year:04}"
        x = slot * slot_width + (slot_width - bar_width) / 2
        height = max(MIN_BAR_HEIGHT, 100 * value / max_value)
        return ChartBar(years, count_by_slot[slot], value, round(x, 2), round(bar_width, 2), round(height))

    axis_years = (
        [*range(first_year, last_year + 1)] if slot_count <= MIN_BAR_SLOTS else [first_year, last_year]
    )
    return YearChart(axis_years, [build_bar(*item) for item in value_by_slot.items()], max_value)
