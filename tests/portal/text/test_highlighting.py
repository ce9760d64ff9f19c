"""Stemming, highlighting and snippets."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from facetry.models.annotation import Mention, Sentence
from portal.text.highlighting import Highlighter
from portal.text.snippets import build_snippet, select_best_sentence
from portal.text.stemming import stem_word
from portal.text.subterms import are_terms_disjoint, is_subterm


def get_highlighted_words(phrases, text):
    return [text[start:end] for start, end in Highlighter(phrases).highlight_text(text)]


def test_stem_word_equals_the_stem_that_solr_indexes(solr, sample):
    words = ["simulations", "cosmology", "biology", "possibly", "universe", "universal", "spectra", "used"]
    query = " ".join(f"content:{word}" for word in words)
    response = solr.select(f"{sample}_sentence", {"q": query, "debug": "query"})
    assert [*map(stem_word, words)] == re.findall(r"content:(\w+)", response["debug"]["parsedquery_toString"])


def test_stem_word_gives_the_same_stems_in_concurrent_threads():
    prefixes = [f"x{number}measur" for number in range(2000)]
    with ThreadPoolExecutor(8) as executor:
        assert list(executor.map(stem_word, [f"{prefix}ements" for prefix in prefixes])) == prefixes


@pytest.mark.parametrize(
    ("phrase", "text", "expected"),
    [
        ("measure", "Measurements were measured.", ["Measurements", "measured"]),
        ("universe", "A universal law of the Universe.", ["Universe"]),
        ("dark matter", "Dark-matter halos are dark.", ["Dark-matter"]),
        ("Muller", "Müller cells", ["Müller"]),
        ("tumor", "Two tumours", ["tumours"]),
        ("暗物质", "我们研究了暗物质粒子", ["暗物质"]),
        ("?", "Why?", []),
    ],
)
def test_highlight_text_marks_inflected_forms(phrase, text, expected):
    assert get_highlighted_words([phrase], text) == expected


def test_highlight_sentence_merges_mentions_with_overlapping_phrases():
    sentence = Sentence("DM halos grow.", "result", (Mention(0, 8, "dark matter halo"),))
    assert Highlighter(["halo", "grow"], {"dark matter halo"}).highlight_sentence(sentence) == (
        (0, 8),
        (9, 13),
    )


def test_select_best_sentence_discounts_repeated_matches_on_request():
    matches = [{"common": 1.0}, {"common": 1.0}, {"rare": 0.8}]
    assert select_best_sentence(matches, range(3)) == 0
    assert select_best_sentence(matches, range(3), discount_repeats=True) == 2
    assert select_best_sentence(matches, range(3), lambda index: index == 1) == 1
    assert select_best_sentence(matches, []) is None


def test_build_snippet_cuts_whole_words_around_the_best_sentence():
    text = "Stars shine. " * 20 + "Halos spin. " + "Stars shine. " * 20
    snippet = build_snippet(text, Highlighter({"halo": 2.0, "star": 1.0}), 50)
    assert snippet.text == "… Stars shine. Halos spin. Stars shine. Stars …"
    assert snippet.get_slice(*snippet.best_sentence_span) == ("Halos spin. ", [(0, 5)])


def test_subterms_are_compared_by_whole_words():
    assert is_subterm("matter", "dark matter")
    assert not is_subterm("mat", "dark matter")
    assert not are_terms_disjoint("dark matter", "matter (term)")
    assert are_terms_disjoint("dark matter", "dark energy")
