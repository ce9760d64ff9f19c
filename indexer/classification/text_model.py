"""A linear model on TF-IDF. scikit-learn trains it; prediction needs only NumPy, which loads faster."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from io import BytesIO
from itertools import pairwise, repeat
from pathlib import Path
from typing import Any, Self

import numpy as np
import Stemmer
from numpy.typing import NDArray

from facetry.caching import memoize
from facetry.text.stop_words import FUNCTION_WORDS

Matrix = NDArray[np.float32]
FeatureCounts = Mapping[str, int]

WORD_PATTERN = re.compile(r"[a-z]{2,}")
TITLE_REPETITIONS = 3
STEM_CACHE_SIZE = 1 << 16


def extract_features(title: str, abstract: str) -> Counter[str]:
    """Return the counts of the stems, and of the pairs of adjacent stems, in a paper's plain text."""
    return Counter(_list_ngrams(title) * TITLE_REPETITIONS + _list_ngrams(abstract))


class TextModel:
    """Scores `labels` from `features`. `weights` has a row for each feature, and a last row of intercepts."""

    def __init__(self, labels: Sequence[str], features: Sequence[str], idf: Matrix, weights: Matrix) -> None:
        self.labels = list(labels)
        self._index_by_feature = {feature: index for index, feature in enumerate(features)}
        self._idf = idf
        self._weights = np.ascontiguousarray(weights, np.float32)  # or `take` copies the whole matrix

    @classmethod
    def fit(
        cls,
        estimator: Any,
        samples: Sequence[FeatureCounts],
        targets: Matrix,
        labels: Sequence[str],
        min_frequency: int,
        max_features: int,
    ) -> Self:
        """Fit the scikit-learn `estimator` to `targets`, which has a column for each of `labels`.

        `estimator` is a linear regressor, or a `OneVsRestClassifier` of a linear classifier. The features are
        the `max_features` most frequent ones among those in at least `min_frequency` of the `samples`.
        """
        from sklearn.feature_extraction.text import TfidfVectorizer

        vectorizer = TfidfVectorizer(
            analyzer=lambda counts: Counter(counts).elements(),
            min_df=min_frequency,
            max_features=max_features,
            sublinear_tf=True,
            dtype=np.float32,
        )
        estimator.fit(vectorizer.fit_transform(samples), targets)
        parts = getattr(estimator, "estimators_", [estimator])
        weights = np.vstack([np.atleast_2d(part.coef_) for part in parts]).T
        intercepts = np.broadcast_to(np.hstack([part.intercept_ for part in parts]), len(labels))
        features = vectorizer.get_feature_names_out().tolist()
        return cls(labels, features, vectorizer.idf_, np.vstack([weights, intercepts]).astype(np.float32))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Return the model that `to_bytes` encoded as `data`."""
        with np.load(BytesIO(data)) as arrays:
            labels, features = (
                arrays[name].tobytes().decode().split("\n") for name in ("labels", "features")
            )
            return cls(labels, features, arrays["idf"], arrays["weights"])

    def to_bytes(self, compress: bool = False) -> bytes:
        """Return the model as an `.npz` file, with its weights in half precision."""
        file = BytesIO()
        (np.savez_compressed if compress else np.savez)(
            file,
            labels=_encode_lines(self.labels),
            features=_encode_lines(self._index_by_feature),
            idf=self._idf.astype(np.float32),
            weights=self._weights.astype(np.float16),
        )
        return file.getvalue()

    def round_weights(self, step: float) -> None:
        """Round the weights to multiples of `step`, so that they compress well."""
        self._weights = np.round(self._weights / step) * step + 0.0  # adding 0.0 turns -0.0 into 0.0

    def predict_scores(self, counts: FeatureCounts) -> dict[str, float]:
        """Return the linear score of each label, or {} if the model knows no feature of `counts`."""
        indexes = np.fromiter(map(self._index_by_feature.get, counts, repeat(-1)), np.intp, len(counts))
        is_known = indexes >= 0
        if not len(indexes := indexes[is_known]):
            return {}
        frequencies = np.fromiter(counts.values(), np.float32, len(counts))[is_known]
        vector = (1 + np.log(frequencies)) * self._idf[indexes]
        scores = vector @ self._weights.take(indexes, axis=0) / np.sqrt(vector.dot(vector))
        return dict(zip(self.labels, (scores + self._weights[-1]).tolist(), strict=True))

    def predict_probabilities(self, counts: FeatureCounts) -> dict[str, float]:
        """Return the probability of each label of a logistic model, or {} as `predict_scores` does."""
        scores = self.predict_scores(counts)
        return dict(zip(scores, (1 / (1 + np.exp(-np.array([*scores.values()])))).tolist(), strict=True))


@cache
def load_shipped_model(path: Path) -> TextModel:
    """Return the model in the file at `path`. It is read once for each process."""
    return TextModel.from_bytes(path.read_bytes())


def _list_ngrams(text: str) -> list[str]:
    """Return the stems of the content words of `text`, followed by the pairs of adjacent ones."""
    stems = [*filter(None, map(_stem_word, WORD_PATTERN.findall(text.lower())))]
    return [*stems, *map(" ".join, pairwise(stems))]


@memoize(STEM_CACHE_SIZE)
def _stem_word(word: str) -> str:
    """Return the Snowball stem of `word`, or "" for a function word. Threads cannot share a stemmer."""
    return "" if word in FUNCTION_WORDS else str(Stemmer.Stemmer("english", 0).stemWord(word))


def _encode_lines(lines: Iterable[str]) -> NDArray[np.uint8]:
    """Return `lines` as UTF-8 bytes, which take less space than NumPy's fixed-width strings."""
    return np.frombuffer("\n".join(lines).encode(), np.uint8)
