"""Trains Word2Vec vectors for a collection's frequent objects, on the order of their mentions in passages."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from indexer.catalog.passages import Passage
from indexer.catalog.vectors import Vectors
from indexer.embeddings.word2vec import train_word2vec

MIN_TOTAL_MENTIONS = 500  # with fewer there is nothing to learn
TRAINING_MENTIONS = 2_000_000  # over all epochs, so that a small sample gets more epochs
MAX_EPOCHS = 40
MAX_VOCABULARY_SIZE = 30_000
MIN_MENTIONS_PER_OBJECT = 3
DIMENSIONS = 64
WINDOW_SIZE = 15  # wide, to learn topical relatedness rather than substitutability


def train_term_vectors(passages: Sequence[Passage]) -> dict[str, Vectors]:
    """Return a unit vector for each frequent object of `passages`, by key; none for too small a sample."""
    mention_counts = Counter(chain.from_iterable(passage.objects for passage in passages))
    keys = [
        key
        for key, count in mention_counts.most_common(MAX_VOCABULARY_SIZE)
        if count >= MIN_MENTIONS_PER_OBJECT
    ]
    if mention_counts.total() < MIN_TOTAL_MENTIONS or len(keys) < 2:
        return {}
    id_by_key = {key: word_id for word_id, key in enumerate(keys)}
    texts = [
        np.array([id_by_key[key] for key in passage.objects if key in id_by_key], np.intp)
        for passage in passages
    ]
    epochs = min(math.ceil(TRAINING_MENTIONS / mention_counts.total()), MAX_EPOCHS)
    vectors = train_word2vec(texts, len(keys), DIMENSIONS, WINDOW_SIZE, epochs)
    # After a short training all vectors share one direction, which would make every pair similar.
    centered = vectors - vectors.mean(axis=0)
    return dict(zip(keys, centered / np.linalg.norm(centered, axis=1)[:, None], strict=True))
