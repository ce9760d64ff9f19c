"""Word2Vec training on a synthetic corpus."""

import numpy as np

from indexer.embeddings.word2vec import train_word2vec

TOPIC_COUNT, WORDS_PER_TOPIC = 8, 25
VOCABULARY_SIZE = TOPIC_COUNT * WORDS_PER_TOPIC


def generate_texts():
    """Return texts of one topic each, so that only a window that crosses into the next text mixes topics."""
    rng = np.random.default_rng(1)
    return [
        WORDS_PER_TOPIC * rng.integers(TOPIC_COUNT) + rng.integers(WORDS_PER_TOPIC, size=4)
        for _ in range(6000)
    ]


def test_nearest_neighbors_share_the_topic():
    vectors = train_word2vec(generate_texts(), VOCABULARY_SIZE, dimensions=16, window=15, epochs=10)
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    topics = np.arange(VOCABULARY_SIZE) // WORDS_PER_TOPIC
    neighbor_ids = np.argsort(-vectors @ vectors.T)[:, :WORDS_PER_TOPIC]
    assert (topics[neighbor_ids] == topics[:, None]).all()


def test_training_is_deterministic():
    first, second = (train_word2vec(generate_texts(), VOCABULARY_SIZE, 8, 3, 1) for _ in range(2))
    assert np.array_equal(first, second)


def test_vectors_are_finite_for_empty_texts_single_words_and_unused_ids():
    vectors = train_word2vec([np.array(ids, np.intp) for ids in ([], [0], [1], [0, 1, 0])], 3, 8, 5, 40)
    assert vectors.shape == (3, 8)
    assert np.isfinite(vectors).all()
