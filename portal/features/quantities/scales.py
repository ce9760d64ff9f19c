"""The axis for a set of values: linear or logarithmic, with round ticks, and not stretched by outliers."""

import math
from collections.abc import Sequence
from typing import NamedTuple

MIN_LOGARITHMIC_RATIO = 30  # between the ends of the values' trimmed range
MIN_POSITIVE_SHARE = 0.8  # for a logarithmic axis, which cannot show the other values
MIN_TRIMMED_COUNT = 20  # with fewer values, none is an outlier
TRIMMED_SHARE = 0.1  # of the values, removed at each end to give the trimmed range
_ROUND_STEPS = (1, 2, 5, 10)


class Scale(NamedTuple):
    """An axis from `low` to `high`."""

    low: float
    high: float
    is_logarithmic: bool = False

    def get_position(self, value: float) -> float:
        """Return the position of `value`: 0 at `low`, 1 at `high`, and outside these for other values."""
        if not self.is_logarithmic:
            return (value - self.low) / (self.high - self.low)
        return math.log(value / self.low) / math.log(self.high / self.low) if value > 0 else -math.inf

    def list_ticks(self, max_count: int) -> list[float]:
        """Return up to about `max_count` round values on this axis, in ascending order."""
        if not self.is_logarithmic:
            step = round_step((self.high - self.low) / max_count)
            indexes = range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
            return [float(f"{index * step:.10g}") for index in indexes]
        first, last = math.floor(math.log10(self.low)), math.ceil(math.log10(self.high))
        factors = next(
            (steps for steps in ((1, 2, 5), (1, 3)) if (last - first - 1) * len(steps) <= max_count), (1,)
        )
        stride = math.ceil((last - first) / (max_count + 1))
        ticks = (
            float(f"{factor}e{power}")
            for power in range(first, last + 1)
            if not power % stride
            for factor in factors
        )
        return [tick for tick in ticks if self.low <= tick <= self.high]


def fit_scale(values: Sequence[float], outlier_factor: float = 2.0) -> Scale:
    """Return the scale for `values`, which must not be empty.

    It covers their trimmed range, and the values within `outlier_factor` times its width from it.
    """
    ordered = sorted(values)
    positive = [value for value in ordered if value > 0]
    is_logarithmic = False
    if len(positive) >= MIN_POSITIVE_SHARE * len(ordered):
        low, high = _get_trimmed_range(positive)
        is_logarithmic = high / low >= MIN_LOGARITHMIC_RATIO
    positions = [*map(math.log10, positive)] if is_logarithmic else ordered
    low, high = _get_trimmed_range(positions)
    margin = outlier_factor * (high - low) if high > low else math.inf
    inliers = [position for position in positions if low - margin <= position <= high + margin]
    low, high = inliers[0], inliers[-1]
    if high - low <= abs(high) * 1e-6:
        low, high = low - (abs(low) / 10 or 1), high + (abs(high) / 10 or 1)
    return Scale(10**low, 10**high, True) if is_logarithmic else Scale(low, high)


def pad_scale(scale: Scale, share: float) -> Scale:
    """Return `scale` extended at both ends by `share` of its length."""
    if scale.is_logarithmic:
        factor = (scale.high / scale.low) ** share
        return Scale(scale.low / factor, scale.high * factor, True)
    margin = (scale.high - scale.low) * share
    return Scale(scale.low - margin, scale.high + margin)


def round_step(step: float) -> float:
    """Return the least of 1, 2 or 5 times a power of ten that is at least `step`."""
    power = 10.0 ** math.floor(math.log10(step))
    return next(factor * power for factor in _ROUND_STEPS if factor * power >= step * (1 - 1e-9))


def _get_trimmed_range(ordered: Sequence[float]) -> tuple[float, float]:
    """Return the ends of the sorted values `ordered` without TRIMMED_SHARE at each end."""
    trimmed_count = round(len(ordered) * TRIMMED_SHARE) if len(ordered) >= MIN_TRIMMED_COUNT else 0
    return ordered[trimmed_count], ordered[-1 - trimmed_count]
