"""The small histograms of the facet "Reported values", counted from the tokens on the document rows."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from facetry.quantities.formatting import choose_unit
from indexer.catalog.quantities import list_property_units
from portal.features.quantities.scales import Scale, fit_scale, round_step
from portal.search.executor import SearchResults
from portal.search.facets.counts import submit_facet_task
from portal.search.facets.values import SUBSUMPTION_RATIO, FacetValue
from portal.search.quantities.intervals import ValueInterval
from portal.search.quantities.lookup import ReportedProperty
from solr_config.generation import Generation
from solr_config.quantity_values import build_bin_prefix, decode_bin
from solr_config.query import Query

MAX_PROPERTIES = 2
MAX_PROPERTIES_IF_FIRST = 4  # if the search is about values, and the panel leads the sidebar
MAX_BAR_COUNT = 16
MAX_TOKEN_COUNT = 300  # the most frequent rounded values of a property
MAX_SAMPLE_COUNT = 400  # values from which the scale is fitted


class HistogramBar(NamedTuple):
    """The values in `interval`. `height` is relative to the highest bar."""

    interval: ValueInterval
    height: float


class Histogram(NamedTuple):
    """The distribution of a property's values in `unit`. Ranges and bounds are not counted."""

    unit: str
    bars: list[HistogramBar]


def _remove_subsumed_properties(values: Sequence[FacetValue]) -> list[FacetValue]:
    """Return the facet's `values` without a broader name that mostly repeats a narrower one."""
    return [
        value
        for value in values
        if value.filter_mode
        or not any(
            other.value.endswith(f" {value.value}") and other.count >= SUBSUMPTION_RATIO * value.count
            for other in values
        )
    ]


class QuantityPanel:
    """The properties that a results page shows. Solr counts their histograms while the page is rendered."""

    def __init__(self, results: SearchResults) -> None:
        plan = results.plan
        self.is_first = bool(plan.analyzed_query.comparisons or plan.search.get_filters("quantity"))
        limit = MAX_PROPERTIES_IF_FIRST if self.is_first else MAX_PROPERTIES
        self.values = _remove_subsumed_properties(results.facets.get("quantity", ()))[:limit]
        names = [value.value for value in self.values]
        units_by_name = list_property_units(plan.collection.catalog, names)
        self._properties = [ReportedProperty(name, units_by_name.get(name, ())) for name in names]
        self._future = submit_facet_task(
            _count_bins, plan.collection.generation, plan.paper_query, self._properties
        )

    def wait_for_histograms(self) -> dict[str, Histogram]:
        """Block until Solr has answered, and return the histogram of each of `values` by its name."""
        return {
            reported.name: _build_histogram(reported, counts)
            for reported, counts in zip(self._properties, self._future.result(), strict=True)
        }


def _count_bins(
    generation: Generation, paper_query: Query, properties: Sequence[ReportedProperty]
) -> list[list[tuple[float, int]]]:
    """Return the sorted (value in base units, paper count) of each of `properties` in `paper_query`."""
    if not properties:
        return []
    facets = {
        f"p{index}": {
            "type": "terms",
            "field": "quantityBins",
            "prefix": build_bin_prefix(reported.name, reported.main_dimension),
            "limit": MAX_TOKEN_COUNT,
        }
        for index, reported in enumerate(properties)
    }
    response = generation.execute_query("document", filter=paper_query, facet=facets)
    bucket_lists = (response.json_facets.get(key, {}).get("buckets", []) for key in facets)
    return [
        sorted((decode_bin(bucket["val"]), bucket["count"]) for bucket in buckets) for buckets in bucket_lists
    ]


def _build_histogram(reported: ReportedProperty, counts: list[tuple[float, int]]) -> Histogram:
    """Return the histogram for `counts`, which are sorted (value in base units, paper count)."""
    if not counts:
        return Histogram(reported.default_unit, [])
    stride = math.ceil(sum(count for _, count in counts) / MAX_SAMPLE_COUNT)
    sample = [value for value, count in counts for _ in range(count)][::stride]
    unit = choose_unit(reported.name, reported.count_units(reported.main_dimension), sample[len(sample) // 2])
    conversion = ValueInterval(reported.name, unit).get_conversion()

    @cache
    def convert_value(base_value: float) -> float:
        return float(f"{conversion.from_base(base_value):.4g}")  # a token has six digits

    edges = _list_edges(fit_scale([*map(convert_value, sample)], outlier_factor=0.6))
    count_by_bar = Counter[int]()
    for value, count in counts:
        count_by_bar[bisect_right(edges, convert_value(value)) - 1] += count
    max_count = max(count_by_bar[index] for index in range(len(edges) - 1)) or 1
    bars = [
        HistogramBar(ValueInterval(reported.name, unit, low, high), count_by_bar[index] / max_count)
        for index, (low, high) in enumerate(pairwise(edges))
    ]
    return Histogram(unit, bars)


def _list_edges(scale: Scale) -> list[float]:
    """Return the round, ascending edges of at most about MAX_BAR_COUNT bars that cover `scale`."""
    if not scale.is_logarithmic:
        step = round_step((scale.high - scale.low) / MAX_BAR_COUNT)
        indexes = range(math.floor(scale.low / step + 1e-9), math.floor(scale.high / step + 1e-9) + 2)
        return [float(f"{index * step:.10g}") for index in indexes]
    first, last = math.floor(math.log10(scale.low)), math.floor(math.log10(scale.high) + 1e-9) + 1
    factors = next(
        (steps for steps in ((1, 2, 5), (1, 3)) if (last - first) * len(steps) <= MAX_BAR_COUNT), (1,)
    )
    stride = math.ceil((last - first) / MAX_BAR_COUNT)
    powers = range(first, last + stride, stride)
    lower_edges = [float(f"{factor}e{power}") for power in powers[:-1] for factor in factors]
    return [*lower_edges, float(f"1e{powers[-1]}")]
