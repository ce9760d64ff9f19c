"""The input of the move model: a sentence's tokens, and its position in the abstract."""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

TOKEN_PATTERN = re.compile(r"[a-z]+|\d[\d.,]*+|[%=<±,;:?(]")
MAX_TOKENS = 40  # the start of a sentence determines its move
UNKNOWN_TOKEN, START_TOKEN, NUMBER_TOKEN = "", "^", "0"
WINDOW_SIZE = 3  # tokens in one convolution window
POSITION_FEATURE_COUNT = 8


def tokenize_sentence(sentence: str) -> list[str]:
    """Return `START_TOKEN` and the first `MAX_TOKENS` tokens of `sentence`, in lower case."""
    return [START_TOKEN, *TOKEN_PATTERN.findall(sentence.lower())[:MAX_TOKENS]]


def get_fallback_token(token: str) -> str:
    """Return the substitute for an out-of-vocabulary `token`. Its suffix keeps tense and part of speech."""
    return NUMBER_TOKEN if token[0].isdigit() else "-" + token[-2:]


class TokenVocabulary:
    """Maps each of `tokens` to its index. The first must be `UNKNOWN_TOKEN`."""

    def __init__(self, tokens: Iterable[str]) -> None:
        self._ids_by_token = {token: index for index, token in enumerate(tokens)}

    def encode_sentence(self, sentence: str) -> list[int]:
        """Return the token ids of `sentence`."""
        get_id = self._ids_by_token.get
        return [
            get_id(token) or get_id(get_fallback_token(token), 0) for token in tokenize_sentence(sentence)
        ]


@lru_cache(maxsize=64)
def compute_position_features(sentence_count: int) -> NDArray[np.float32]:
    """Return a row of `POSITION_FEATURE_COUNT` features for each sentence position in an abstract."""
    from_start = np.arange(sentence_count)
    from_end = from_start[::-1]
    features = [
        from_start / sentence_count,
        from_start == 0,
        from_start == 1,
        from_end == 0,
        from_end == 1,
        0.7**from_start,
        0.7**from_end,
        np.full(sentence_count, min(sentence_count, 25) / 10),
    ]
    return np.stack(features, axis=1).astype(np.float32)
