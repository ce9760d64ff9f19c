"""The move model in NumPy, so that indexing needs no PyTorch. It mirrors `training.moves.network`."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from indexer.annotate.moves.features import WINDOW_SIZE, TokenVocabulary, compute_position_features

Array = NDArray[np.float32]


class MoveScorer:
    """Computes move probabilities with the weights in the `.npz` file at `path`."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as arrays:
            self.vocabulary = TokenVocabulary(arrays["vocabulary"].tolist())
            self._weights: dict[str, Array] = {
                name: np.ascontiguousarray(arrays[name], dtype=np.float32)
                for name in arrays
                if name != "vocabulary"
            }

    def predict_probabilities(self, papers: Sequence[tuple[str, list[str]]]) -> list[Array]:
        """Return the probabilities by sentence and move, for each (title, one or more sentences) of `papers`.

        Each research field has an output layer, weighted by the probability that the paper is in that field.
        """
        if not papers:
            return []
        weights, encode_sentence = self._weights, self.vocabulary.encode_sentence
        ids_by_paper = [[*map(encode_sentence, sentences)] for _, sentences in papers]
        field_scores = [
            weights["gate"][list(set(chain(encode_sentence(title), *token_ids)))].sum(axis=0)
            for (title, _), token_ids in zip(papers, ids_by_paper, strict=True)
        ]
        field_probabilities = _apply_softmax(np.array(field_scores) + weights["gate_bias"])
        lengths = np.array([*map(len, ids_by_paper)])
        vectors = np.concatenate([*map(self._encode_sentences, ids_by_paper)])
        positions = np.concatenate([*map(compute_position_features, map(len, ids_by_paper))])
        contexts = self._run_gru(np.hstack([vectors, positions]), lengths)
        scores = np.hstack([vectors, contexts]) @ weights["output"] + weights["output_bias"]
        by_field = _apply_softmax(scores.reshape(len(vectors), field_probabilities.shape[1], -1))
        probabilities = np.einsum("sf,sfm->sm", field_probabilities.repeat(lengths, axis=0), by_field)
        return np.split(probabilities, lengths.cumsum()[:-1])

    def _encode_sentences(self, token_ids: list[list[int]]) -> Array:
        """Return a vector for each sentence: a convolution over `token_ids`, with ReLU and max pooling."""
        lengths = np.array([len(sentence) for sentence in token_ids])
        starts, token_count = lengths.cumsum() - lengths, lengths.sum()
        embeddings = self._weights["words"][list(chain(*token_ids, [0] * (WINDOW_SIZE - 1)))]
        windows = np.hstack([embeddings[shift : shift + token_count] for shift in range(WINDOW_SIZE)])
        activations = windows @ self._weights["filters"]
        activations += self._weights["offsets"][np.arange(token_count) - starts.repeat(lengths)]
        return np.stack(
            [
                activations[start : start + length].max(axis=0, initial=0)
                for start, length in zip(starts, lengths, strict=True)
            ]
        )

    def _run_gru(self, vectors: Array, lengths: NDArray[np.intp]) -> Array:
        """Return the state of a bidirectional GRU at each of the sentence `vectors`.

        These are the rows of consecutive papers, which have `lengths` sentences each.
        """
        # The first axis of each array is the direction.
        inputs = vectors @ self._weights["input"] + self._weights["input_bias"]
        recurrent_weights, recurrent_bias = self._weights["recurrent"], self._weights["recurrent_bias"]
        size, directions = recurrent_weights.shape[1], np.array([[0], [1]])
        order = np.argsort(-lengths)  # so that the unfinished papers are a prefix
        first_rows, last_rows = (lengths.cumsum() - lengths)[order], (lengths.cumsum() - 1)[order]
        state = np.zeros((2, len(lengths), size), np.float32)
        states = np.empty((2, len(vectors), size), np.float32)
        for step in range(lengths.max()):
            paper_count = np.count_nonzero(lengths > step)
            rows = np.array([first_rows[:paper_count] + step, last_rows[:paper_count] - step])
            state = state[:, :paper_count]
            input_term, state_term = inputs[directions, rows], state @ recurrent_weights + recurrent_bias
            gates = 0.5 + 0.5 * np.tanh(0.5 * (input_term + state_term))  # the sigmoid, without overflow
            reset_gate, update_gate = gates[..., :size], gates[..., size : 2 * size]
            new_state = np.tanh(input_term[..., 2 * size :] + reset_gate * state_term[..., 2 * size :])
            states[directions, rows] = state = new_state + update_gate * (state - new_state)
        return np.concatenate(states, axis=1)


def _apply_softmax(scores: Array) -> Array:
    """Return the softmax of `scores` along the last axis."""
    exponentials = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return exponentials / exponentials.sum(axis=-1, keepdims=True)
