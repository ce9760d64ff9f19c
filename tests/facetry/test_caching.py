"""The bounded cache of per-word functions."""

from facetry.caching import Memo


def test_memo_calls_its_function_once_for_an_argument_and_stays_bounded():
    arguments = []
    memo = Memo(lambda word: arguments.append(word) or word.upper(), max_size=2)
    assert [memo[word] for word in "aabac"] == list("AABAC")
    assert arguments == list("abc")
    assert len(memo) <= 2
