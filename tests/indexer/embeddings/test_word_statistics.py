"""The IDF and the query weight of words."""

import math

import pytest

from indexer.catalog.passages import Passage
from indexer.embeddings.word_statistics import compute_word_statistics


def test_topic_words_outweigh_words_of_equal_idf():
    abstract = "Halos\nWhether halos form halos."
    passages = [
        Passage("a", 0, abstract, ()),
        Passage("b", 0, abstract, ()),
        Passage("b", 1, "Stars form.", ()),
    ]
    statistics = compute_word_statistics(passages)
    assert statistics.keys() == {"halo", "whether", "form"}
    assert statistics["halo"].normalized_idf == pytest.approx(1 - math.log(3, 4))
    assert statistics["whether"].normalized_idf == statistics["halo"].normalized_idf
    assert statistics["form"].normalized_idf == pytest.approx(0)
    assert statistics["halo"].weight > 1 > statistics["whether"].weight


@pytest.mark.parametrize("passages", [[], [Passage("a", 0, "\n", ())]])
def test_passages_without_words_give_no_statistics(passages):
    assert compute_word_statistics(passages) == {}
