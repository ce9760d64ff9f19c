"""The geometry of the plot of a property's values, by year or by entity, in SVG user units."""

import calendar
import math
import re
import statistics
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from facetry.quantities.formatting import format_magnitude
from portal.features.quantities.scales import Scale, fit_scale, pad_scale
from portal.features.quantities.service import ReportedValue, ValueSelection

MAX_PLOTTED_COUNT = 2000
MAX_ENTITY_COUNT = 20
MAX_ENTITY_LABEL_LENGTH = 26
MIN_ENTITY_SHARE = 0.7  # of values with an entity, for the plot by entity to be the default
MIN_MEDIAN_COUNT = 5

WIDTH, YEAR_PLOT_HEIGHT, ROW_HEIGHT = 860, 400, 26
TOP, RIGHT, BOTTOM = 34, 24, 56
YEAR_PLOT_LEFT, ENTITY_PLOT_LEFT = 84, 200
ARROW_LENGTH = 13

Point = tuple[float, float]


class PlotMark(NamedTuple):
    """A value as a dot at `centre`, with `path` as its error bar. A range or a bound has only a path."""

    value: ReportedValue
    centre: Point
    path: str


class Tick(NamedTuple):
    """A label at the coordinate `position` of an axis."""

    position: float
    label: str


class QuantityPlot(NamedTuple):
    """A plot whose data area is from (`left`, `top`) to (`right`, `bottom`)."""

    by: str  # "year" or "entity"
    left: float
    bottom: float
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    marks: list[PlotMark]
    is_logarithmic: bool
    median: Tick | None
    top: float = TOP
    right: float = WIDTH - RIGHT
    width: float = WIDTH

    @property
    def height(self) -> float:
        return self.bottom + BOTTOM

    @property
    def kinds(self) -> set[str]:
        return {mark.value.kind for mark in self.marks}


def build_quantity_plot(selection: ValueSelection, by: str = "auto") -> QuantityPlot | None:
    """Return the plot of the newest values of `selection`, or None if it would be empty.

    Excluded ranges, the values of retracted papers and far outliers are left out.
    """
    fetched_values = selection.fetch_values(MAX_PLOTTED_COUNT) if selection.total else []
    values = [value for value in fetched_values if value.kind != "excluded" and not value.is_retracted]
    dated_values = [value for value in values if value.time is not None]
    has_entities = sum(bool(value.entity) for value in values) >= MIN_ENTITY_SHARE * len(values)
    entity_groups = _group_by_entity(values) if by == "entity" or has_entities or not dated_values else {}
    if by == "auto":
        by = "entity" if not dated_values or len(entity_groups) > 2 else "year"
    if by == "entity":
        return _plot_by_entity(entity_groups) if entity_groups else None
    return _plot_by_year(dated_values) if dated_values else None


def _plot_by_year(values: list[ReportedValue]) -> QuantityPlot:
    """Return the plot of `values` against the dates of their papers."""
    scale, bottom = _fit_value_scale(values), TOP + YEAR_PLOT_HEIGHT
    times = [value.time or 0 for value in values]
    middle, span = (min(times) + max(times)) / 2, max(max(times) - min(times), 0.5)
    time_scale = pad_scale(Scale(middle - span / 2, middle + span / 2), 0.04)
    get_x = _create_projection(time_scale, YEAR_PLOT_LEFT, WIDTH - RIGHT)
    get_y = _create_projection(scale, bottom, TOP)
    # Papers with the same date, as when only the year is known, are spread over a part of their interval.
    jitters = _compute_jitter(times)
    jitter_width = min(0.6 if all(time % 1 == 0.5 for time in times) else 1 / 14, span / 12)
    marks = [
        _build_mark(value, get_y, get_x(time + jitter * jitter_width), is_vertical=True)
        for value, time, jitter in zip(values, times, jitters, strict=True)
        if _is_visible(value, scale)
    ]
    return QuantityPlot(
        "year",
        YEAR_PLOT_LEFT,
        bottom,
        [Tick(get_x(time), label) for time, label in _list_time_ticks(time_scale)],
        [Tick(get_y(tick), format_magnitude(tick)) for tick in scale.list_ticks(8)],
        _sort_marks(marks),
        scale.is_logarithmic,
        _build_median_tick(values, get_y),
    )


def _plot_by_entity(groups: dict[str, list[ReportedValue]]) -> QuantityPlot:
    """Return the plot with one row for each of `groups`, the highest median first."""
    values = [value for group in groups.values() for value in group]
    scale = _fit_value_scale(values)
    get_x = _create_projection(scale, ENTITY_PLOT_LEFT, WIDTH - RIGHT)
    labels = sorted(groups, key=lambda label: -statistics.median(map(_get_centre, groups[label])))
    row_height = max(ROW_HEIGHT, 120 / len(labels))
    marks, rows = [], []
    for index, label in enumerate(labels):
        y = round(TOP + (index + 0.5) * row_height, 1)
        is_long = len(label) > MAX_ENTITY_LABEL_LENGTH
        rows.append(Tick(y, label[: MAX_ENTITY_LABEL_LENGTH - 1] + "…" if is_long else label))
        jitters = _compute_jitter([*map(_get_centre, groups[label])])
        marks += [
            _build_mark(value, get_x, round(y + jitter * ROW_HEIGHT * 0.6, 1), is_vertical=False)
            for value, jitter in zip(groups[label], jitters, strict=True)
            if _is_visible(value, scale)
        ]
    ticks = [Tick(get_x(tick), format_magnitude(tick)) for tick in scale.list_ticks(9)]
    bottom = TOP + len(labels) * row_height
    return QuantityPlot(
        "entity", ENTITY_PLOT_LEFT, bottom, ticks, rows, _sort_marks(marks), scale.is_logarithmic, None
    )


def _group_by_entity(values: list[ReportedValue]) -> dict[str, list[ReportedValue]]:
    """Return the values of the MAX_ENTITY_COUNT entities that most papers name, by a spelling of each."""
    groups: dict[str, list[ReportedValue]] = defaultdict(list)
    for value in values:
        if value.entity:
            groups[re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", value.entity)).casefold()].append(value)
    ranked_groups = sorted(
        groups.values(),
        key=lambda group: (len({value.paper_id for value in group}), _get_centre(group[0])),
        reverse=True,
    )
    return {
        statistics.mode(value.entity for value in group): group for group in ranked_groups[:MAX_ENTITY_COUNT]
    }


def _get_centre(value: ReportedValue) -> float:
    """Return the number that stands for `value`: itself, its bound, or the middle of its range."""
    if value.value is not None:
        return value.value
    if value.low is None or value.high is None:
        return value.low or value.high or 0.0
    return (
        math.sqrt(value.low) * math.sqrt(value.high)
        if min(value.low, value.high) > 0
        else (value.low + value.high) / 2
    )


def _fit_value_scale(values: Sequence[ReportedValue]) -> Scale:
    """Return the scale for `values`. If they are few, it also has room for their error bars."""
    numbers = [*map(_get_centre, values)]
    if len(values) < 20:
        numbers += [end for value in values for end in (value.low, value.high) if end is not None]
    return pad_scale(fit_scale(numbers), 0.05)


def _is_visible(value: ReportedValue, scale: Scale) -> bool:
    return 0 <= scale.get_position(_get_centre(value)) <= 1


def _create_projection(scale: Scale, start: float, end: float) -> Callable[[float], float]:
    """Return the function from a value on `scale` to its coordinate, clamped to `start` and `end`."""

    @cache
    def project(value: float) -> float:
        position = min(max(scale.get_position(value), 0), 1)
        return round(10 * (start + (end - start) * position)) / 10  # `ndigits` is several times slower

    return project


def _compute_jitter(keys: Sequence[float]) -> list[float]:
    """Return an offset between -0.5 and 0.5 for each of `keys`, such that equal keys get different ones."""
    seen_counts: dict[float, int] = defaultdict(int)
    offsets = []
    for key in keys:
        offsets.append((seen_counts[key] * 0.618034 + 0.5) % 1 - 0.5)  # the golden ratio jitters evenly
        seen_counts[key] += 1
    return offsets


def _build_mark(
    value: ReportedValue, project: Callable[[float], float], cross_position: float, is_vertical: bool
) -> PlotMark:
    """Return the mark of `value`. `cross_position` is its coordinate on the other axis."""

    def format_point(position: float, offset: float = 0) -> str:
        x, y = (cross_position + offset, position) if is_vertical else (position, cross_position + offset)
        return f"{x:.1f} {y:.1f}"

    centre, path = project(_get_centre(value)), ""
    if value.low is not None and value.high is not None:
        path = f"M{format_point(project(value.low))}L{format_point(project(value.high))}"
    elif value.value is None:
        direction = 1 if (value.low is None) == is_vertical else -1
        tip, head_base = centre + direction * ARROW_LENGTH, centre + direction * (ARROW_LENGTH - 4)
        path = (
            f"M{format_point(centre, -4)}L{format_point(centre, 4)}"
            f"M{format_point(centre)}L{format_point(tip)}"
            f"M{format_point(head_base, -3)}L{format_point(tip)}L{format_point(head_base, 3)}"
        )
    return PlotMark(value, (cross_position, centre) if is_vertical else (centre, cross_position), path)


def _sort_marks(marks: list[PlotMark]) -> list[PlotMark]:
    """Return `marks` in the order of drawing: measured values are on top."""
    return sorted(marks, key=lambda mark: mark.value.kind == "value")


def _build_median_tick(values: Sequence[ReportedValue], project: Callable[[float], float]) -> Tick | None:
    """Return the position of the median of the measured `values`, or None if they are few."""
    numbers = [value.value for value in values if value.value is not None]
    if len(numbers) < MIN_MEDIAN_COUNT:
        return None
    return Tick(project(median := statistics.median(numbers)), format_magnitude(median, 3))


def _list_time_ticks(scale: Scale) -> list[tuple[float, str]]:
    """Return (time, label) for the starts of round years, or of months if `scale` is short."""
    span = scale.high - scale.low
    if span >= 2.5:
        return [(year, f"{year:.0f}") for year in scale.list_ticks(10) if year % 1 == 0]
    step = 1 if span < 0.7 else 3 if span < 1.8 else 6
    months = range(math.ceil(scale.low * 12), math.floor(scale.high * 12) + 1)
    return [
        (month / 12, f"{calendar.month_abbr[month % 12 + 1]} {month // 12}")
        for month in months
        if not month % step
    ]
