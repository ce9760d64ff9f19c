"""The stemmer of the Solr schema's English analyzer, so that highlights agree with matches."""

import re
from functools import lru_cache
from threading import Lock

import Stemmer

from ontology import normalize_term
from solr_config.configset import read_stem_overrides

_STEM_OVERRIDES = read_stem_overrides()
_STEMMER = Stemmer.Stemmer("porter", 0)  # no internal cache: `stem_word` has one
_STEMMER_LOCK = Lock()  # a Stemmer is not thread-safe
# Lucene follows Porter's reference implementation, which adds two rules to the published algorithm.
_LOGY_PATTERN = re.compile(r"(.*[aeiouy][^aeiou].*log)(?:y|ies)")
_BLY_PATTERN = re.compile(r"(.*[aeiouy][^aeiou].*bl)(?:y|ies)")


@lru_cache(maxsize=1 << 16)
def stem_word(word: str) -> str:
    """Return the Porter stem of `word`: "Simulations" gives "simul".

    The word is normalized first, which also folds accents, Greek letters and British spellings.
    """
    if stem := _STEM_OVERRIDES.get(word.lower()):
        return stem
    normalized = normalize_term(word)
    return _STEM_OVERRIDES.get(normalized) or _apply_porter_stemmer(normalized)


def _apply_porter_stemmer(word: str) -> str:
    """Return the stem that Lucene's PorterStemFilter gives for the lowercase `word`."""
    if len(word) <= 2:
        return word
    if match := _LOGY_PATTERN.fullmatch(word):
        return match[1]
    if match := _BLY_PATTERN.fullmatch(word):
        word = f"{match[1]}e"
    with _STEMMER_LOCK:
        return str(_STEMMER.stemWord(word))
