"""Word2Vec (Mikolov et al. 2013): the continuous bag-of-words model with negative sampling.

It is implemented here because gensim has no build for Python 3.14. It trains on minibatches, with Adagrad to
limit the updates of frequent words. Training is deterministic.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit

IntArray = NDArray[np.intp]
FloatArray = NDArray[np.float32]

BATCH_SIZE = 2048  # tokens
LEARNING_RATE = 0.2
NEGATIVE_SAMPLE_COUNT = 5
NOISE_EXPONENT = 0.75
NOISE_TABLE_SIZE = 1_000_000
SUBSAMPLING_THRESHOLD = 1e-3  # the relative frequency from which a word is increasingly often skipped


def train_word2vec(
    texts: Sequence[IntArray], vocabulary_size: int, dimensions: int, window: int, epochs: int
) -> FloatArray:
    """Return a matrix with one vector for each word id below `vocabulary_size`. `texts` hold word ids."""
    rng = np.random.default_rng(0)
    word_ids = np.concatenate(texts)
    text_indexes = np.repeat(np.arange(len(texts)), list(map(len, texts)))
    frequencies = np.bincount(word_ids, minlength=vocabulary_size) / len(word_ids)
    threshold_ratios = SUBSAMPLING_THRESHOLD / frequencies[word_ids]
    keep_probabilities = np.sqrt(threshold_ratios) + threshold_ratios
    noise_weights = frequencies**NOISE_EXPONENT
    noise_table = rng.choice(vocabulary_size, NOISE_TABLE_SIZE, p=noise_weights / np.sum(noise_weights))
    input_layer = _AdagradMatrix((rng.random((vocabulary_size, dimensions), np.float32) - 0.5) / dimensions)
    output_layer = _AdagradMatrix(np.zeros_like(input_layer.rows))
    for _ in range(epochs):
        sampled_positions = np.flatnonzero(rng.random(len(word_ids)) < keep_probabilities)
        for start in range(0, len(sampled_positions), BATCH_SIZE):
            positions = sampled_positions[start : start + BATCH_SIZE]
            window_sizes = rng.integers(window, size=len(positions)) + 1
            context = _build_context_matrix(text_indexes[positions], window_sizes)
            negative_ids = rng.choice(noise_table, (len(positions), NEGATIVE_SAMPLE_COUNT))
            _train_batch(
                input_layer, output_layer, context, np.column_stack([word_ids[positions], negative_ids])
            )
    return input_layer.rows


class _AdagradMatrix:
    """A weight matrix with one Adagrad accumulator for each row."""

    def __init__(self, rows: FloatArray) -> None:
        self.rows = rows
        self._squared_gradients = np.full(len(rows), 1e-3, np.float32)

    def update(self, row_ids: IntArray, factors: FloatArray, directions: FloatArray) -> None:
        """Take one step, in which `factors[i, j] * directions[i]` is a gradient for row `row_ids[i, j]`."""
        is_used = np.zeros(len(self.rows), bool)  # quicker than `np.unique`, which sorts
        is_used[row_ids] = True
        unique_ids, inverse = np.flatnonzero(is_used), np.cumsum(is_used)[row_ids] - 1
        row_offsets = np.arange(0, row_ids.size + 1, row_ids.shape[1])
        gradients = csr_array((factors.ravel(), inverse.ravel(), row_offsets)).T @ directions
        self._squared_gradients[unique_ids] += (
            np.einsum("ij,ij->i", gradients, gradients) / gradients.shape[1]
        )
        step_sizes = LEARNING_RATE / np.sqrt(self._squared_gradients[unique_ids])
        self.rows[unique_ids] += gradients * step_sizes[:, None]


def _build_context_matrix(text_indexes: IntArray, window_sizes: IntArray) -> csr_array:
    """Return a matrix whose row i averages the other tokens of text `text_indexes[i]` within the window."""
    positions = np.arange(len(text_indexes))
    starts = np.maximum(positions - window_sizes, np.searchsorted(text_indexes, text_indexes))
    ends = np.minimum(positions + window_sizes + 1, np.searchsorted(text_indexes, text_indexes, "right"))
    context_sizes = ends - starts - 1
    row_offsets = np.concatenate([[0], np.cumsum(context_sizes)])
    columns = np.arange(row_offsets[-1]) + np.repeat(starts - row_offsets[:-1], context_sizes)
    columns += columns >= np.repeat(positions, context_sizes)  # skips the token itself
    weights = np.repeat(1 / np.maximum(context_sizes, 1), context_sizes).astype(np.float32)
    return csr_array((weights, columns, row_offsets), shape=(len(positions), len(positions)))


def _train_batch(
    input_layer: _AdagradMatrix, output_layer: _AdagradMatrix, context: csr_array, target_ids: IntArray
) -> None:
    """Update both layers once. Each row of `target_ids` holds the true word, then its negative samples."""
    context_vectors = context @ input_layer.rows.take(target_ids[:, 0], axis=0)
    target_vectors = output_layer.rows.take(target_ids, axis=0)
    errors = -expit(np.einsum("id,ijd->ij", context_vectors, target_vectors))
    errors[:, 0] += 1
    output_layer.update(target_ids, errors, context_vectors)
    directions = context.T @ np.einsum("ij,ijd->id", errors, target_vectors)
    input_layer.update(target_ids[:, :1], np.ones(len(target_ids), np.float32), directions)
