"""spaCy's greedy arc-eager dependency parser, vectorized over many sentences.

The transitions, their preconditions and the eight context tokens are spaCy's, for sentences with known
boundaries. spaCy scores a few states at a time, which takes longer than the rest of the pipeline.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float32]
IndexArray = NDArray[np.intp]

_SHIFT, _REDUCE, _LEFT_ARC, _RIGHT_ARC = range(4)


class ArcEagerParser:
    """Predicts dependency arcs with the weights of `parser`, the component of a loaded spaCy pipeline."""

    def __init__(self, parser: Any) -> None:
        tok2vec, lower, upper = parser.model.layers
        self._projection = tok2vec.layers[-1].get_param("W").T, tok2vec.layers[-1].get_param("b")
        # An extra input, set only for a missing token, selects the model's padding vector.
        weights = np.concatenate([lower.get_param("W"), lower.get_param("pad")[0, ..., None]], axis=-1)
        feature_count, self._width, piece_count, input_width = weights.shape
        self._hidden_weights = weights.transpose(0, 3, 2, 1).reshape(
            feature_count * input_width, piece_count * self._width
        )
        self._hidden_bias = lower.get_param("b").T.ravel()
        self._output_weights = np.ascontiguousarray(upper.get_param("W").T)

        names = [parser.moves.get_class_name(transition) for transition in range(parser.moves.n_moves)]
        self._transition_kinds = np.array(["SDLRB".index(name[0]) for name in names])
        # "||" marks a non-projective arc, which is attached to a substitute for its real head.
        labels = ["dep" if "||" in name else name[2:] for name in names]
        self._labels = np.array([*labels, "ROOT"], dtype=object)
        # Row n has the biases for validity mask n, whose bits allow shift, reduce and the arcs.
        is_valid = (np.arange(8)[:, None] >> np.array([0, 1, 2, 2, 3])[self._transition_kinds]) & 1
        self._output_bias_by_mask = np.where(is_valid, upper.get_param("b"), -np.inf).astype(np.float32)

    def parse(self, encodings: FloatArray, lengths: IndexArray) -> tuple[list[int], list[str]]:
        """Return each token's head (its index in the sentence, or -1 for a root) and dependency label.

        `encodings` has one row per token of consecutive sentences, which have `lengths` tokens each.
        """
        null_token = len(encodings)
        weights, bias = self._projection
        vectors = np.zeros((null_token + 1, len(bias) + 1), np.float32)
        vectors[:null_token, :-1], vectors[null_token, -1] = encodings @ weights + bias, 1
        starts = np.cumsum(lengths) - lengths
        state = _ParserState(starts, lengths, null_token)
        while len(state.stack_top):
            context, validity_masks = state.get_context()
            hidden = vectors.take(context, axis=0).reshape(len(context), -1) @ self._hidden_weights
            hidden += self._hidden_bias
            scores = np.maximum(hidden[:, : self._width], hidden[:, self._width :]) @ self._output_weights
            scores += self._output_bias_by_mask.take(validity_masks, axis=0)
            transitions = scores.argmax(axis=1)
            state.apply_transitions(self._transition_kinds[transitions], transitions)
        heads = state.heads[:null_token]
        relative_heads = np.where(heads == null_token, -1, heads - np.repeat(starts, lengths))
        return relative_heads.tolist(), self._labels[state.arc_transitions[:null_token]].tolist()


class _ParserState:
    """The stack and the buffer of each unfinished sentence, as linked lists that share the array `next`."""

    def __init__(self, starts: IndexArray, lengths: IndexArray, null_token: int) -> None:
        self.null_token = null_token  # the index that stands for a missing token
        self.stack_top, self.buffer_front = np.full(len(starts), null_token), starts.copy()
        self.next = np.minimum(np.arange(1, null_token + 2), null_token)
        self.next[starts + lengths - 1] = null_token
        self.heads, self.last_left_child, self.last_right_child, self.left_sibling = np.full(
            (4, null_token + 1), null_token
        )
        self.arc_transitions = np.full(null_token + 1, -1)  # the transition that gave each token its head
        self.is_unshifted = np.zeros(null_token + 1, bool)  # moved back to the buffer, as it had no head

    def get_context(self) -> tuple[IndexArray, IndexArray]:
        """Return each sentence's eight context tokens, and its bit mask of valid transition kinds."""
        top, front, null_token = self.stack_top, self.buffer_front, self.null_token
        buffer_second, stack_second = self.next[front], self.next[top]
        children = self.last_left_child[front], self.last_left_child[top], self.last_right_child[top]
        context = np.array([front, buffer_second, top, stack_second, self.next[stack_second], *children]).T
        has_stack, has_buffer = top != null_token, front != null_token
        can_shift = ~has_stack | ((buffer_second != null_token) & ~self.is_unshifted[front])
        can_reduce = has_stack & (~has_buffer | (stack_second != null_token))
        return context, can_shift + 2 * can_reduce + 4 * (has_stack & has_buffer)

    def apply_transitions(self, kinds: IndexArray, transitions: IndexArray) -> None:
        """Apply one of `transitions`, of the given `kinds`, to each sentence, and drop finished sentences."""
        top, front, null_token = self.stack_top, self.buffer_front, self.null_token
        buffer_second, stack_second = self.next[front], self.next[top]

        is_left_arc = kinds == _LEFT_ARC
        head, child = front[is_left_arc], top[is_left_arc]
        self.last_right_child[self.heads[child]] = self.left_sibling[child]  # it leaves any former head
        self.heads[child], self.last_left_child[head] = head, child
        self.arc_transitions[child] = transitions[is_left_arc]
        self.is_unshifted[head] = False

        is_right_arc = kinds == _RIGHT_ARC
        head, child = top[is_right_arc], front[is_right_arc]
        self.left_sibling[child] = self.last_right_child[head]
        self.heads[child], self.last_right_child[head] = head, child
        self.arc_transitions[child] = transitions[is_right_arc]

        is_push = is_right_arc | (kinds == _SHIFT)
        is_unshift = (kinds == _REDUCE) & (self.heads[top] == null_token) & (stack_second != null_token)
        self.is_unshifted[top[is_unshift]] = True
        self.next[front[is_push]], self.next[top[is_unshift]] = top[is_push], front[is_unshift]
        top, front = (
            np.where(is_push, front, stack_second),
            np.where(is_push, buffer_second, np.where(is_unshift, top, front)),
        )
        is_unfinished = (top != null_token) | (front != null_token)
        self.stack_top, self.buffer_front = top[is_unfinished], front[is_unfinished]
