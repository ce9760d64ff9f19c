"""Fits and writes a shipped multi-label text model."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from indexer.classification.text_model import FeatureCounts, TextModel

WEIGHT_STEP = 1 / 16

Example = tuple[FeatureCounts, Collection[str]]  # features and labels


def write_logistic_model(
    path: Path,
    examples: Sequence[Example],
    labels: Sequence[str],
    *,
    l2_penalty: float,
    min_feature_frequency: int,
    max_features: int,
) -> None:
    """Fit one logistic regression to `examples` for each of `labels`, and write the model to `path`."""
    targets = [[label in example_labels for label in labels] for _, example_labels in examples]
    model = TextModel.fit(
        OneVsRestClassifier(LogisticRegression(alpha=l2_penalty)),
        [features for features, _ in examples],
        np.array(targets, np.float32),
        labels,
        min_feature_frequency,
        max_features,
    )
    model.round_weights(WEIGHT_STEP)
    path.write_bytes(model.to_bytes(compress=True))
