"""Three logistic regressions that read a comparison of groups. `training.findings` fits their weights.

They score a sentence's relevance, whether it reports a difference, and the direction of that difference.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from portal.features.findings.comparison_features import (
    ComparisonSentence,
    Features,
    compare_arm_values,
    extract_direction_features,
    extract_effect_features,
    extract_relevance_features,
)
from portal.features.findings.stated_effects import Finding
from portal.features.findings.terms import FindingTerm

WEIGHTS_PATH = Path(__file__).with_name("comparison_weights.tsv")
MAX_SENTENCES = 3  # the most relevant ones are read
MIN_DIRECTION_PROBABILITY = 0.65  # below it, a difference is reported as an association
ARM_VALUE_PROBABILITY = 0.8  # of the direction of "12% with S versus 18% with C", where the model has none

Weights = Mapping[str, Mapping[str, float]]  # by classifier and feature


class ComparisonReading(NamedTuple):
    """The probabilities that a sentence, or a paper, gives to each result."""

    sentence_index: int
    relevance: float
    increase: float
    decrease: float

    @property
    def confidence(self) -> float:
        """The probability of the likeliest result."""
        return max(self.increase, self.decrease, 1 - self.increase - self.decrease)

    @property
    def finding(self) -> Finding:
        difference = self.increase + self.decrease
        if difference < 0.5:
            return "no_effect"
        if max(self.increase, self.decrease) < MIN_DIRECTION_PROBABILITY * difference:
            return "association"
        return "increase" if self.increase > self.decrease else "decrease"


@cache
def load_weights() -> Weights:
    """Return the shipped weights, from lines of classifier, feature and weight."""
    weights: dict[str, dict[str, float]] = defaultdict(dict)
    for line in WEIGHTS_PATH.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            classifier, feature, weight = line.split("\t")
            weights[classifier][feature] = float(weight)
    return weights


def read_comparison(sentences: Sequence[ComparisonSentence], outcome: FindingTerm) -> ComparisonReading:
    """Return the mean reading of `sentences` by relevance, with the sentence that supports it best."""
    weights = load_weights()
    relevances = [
        _score_features(extract_relevance_features(sentence), weights["relevance"]) if sentences[1:] else 0
        for sentence in sentences
    ]
    readings = []
    for relevance, sentence in sorted(zip(relevances, sentences, strict=True), reverse=True)[:MAX_SENTENCES]:
        effect = _apply_sigmoid(
            _score_features(extract_effect_features(sentence, outcome), weights["effect"])
        )
        increase = _apply_sigmoid(
            _score_features(extract_direction_features(sentence, outcome), weights["direction"])
        )
        if max(increase, 1 - increase) < MIN_DIRECTION_PROBABILITY and (sign := compare_arm_values(sentence)):
            increase = ARM_VALUE_PROBABILITY if sign > 0 else 1 - ARM_VALUE_PROBABILITY
        readings.append(
            ComparisonReading(
                sentence.sentence_index, math.exp(relevance), effect * increase, effect * (1 - increase)
            )
        )
    total = sum(reading.relevance for reading in readings)
    mean = ComparisonReading(
        readings[0].sentence_index,
        1,
        sum(reading.relevance * reading.increase for reading in readings) / total,
        sum(reading.relevance * reading.decrease for reading in readings) / total,
    )
    supporting = next((reading for reading in readings if reading.finding == mean.finding), mean)
    return mean._replace(sentence_index=supporting.sentence_index)


def _score_features(features: Features, weights: Mapping[str, float]) -> float:
    return sum([weights[name] * value for name, value in features.items() if name in weights])


def _apply_sigmoid(score: float) -> float:
    return 0.5 + 0.5 * math.tanh(score / 2)
