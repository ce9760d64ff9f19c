"""The lemmas of a clause's tokens."""

from collections.abc import Callable
from functools import lru_cache

from indexer.annotate.syntax.tree import VERB_TAGS, DependencyTree
from indexer.annotate.terms.keys import get_key
from ontology.normalization.spelling import convert_to_american

_get_american_spelling = lru_cache(maxsize=1 << 14)(convert_to_american)


class LemmaTable(dict[int, str]):
    """By token of `tree`: its lemma in American spelling, or its key if it is not a verb.

    Each is computed on first use.
    """

    def __init__(self, tree: DependencyTree, lemmatize_verb: Callable[[str], str]) -> None:
        self._tree, self._lemmatize_verb = tree, lemmatize_verb

    def __missing__(self, token: int) -> str:
        word, tag = self._tree.words[token], self._tree.tags[token]
        if tag not in VERB_TAGS:
            lemma = get_key(word)
        else:
            is_base_form = tag in ("VB", "VBP") and word not in ("are", "am")
            lemma = _get_american_spelling(word if is_base_form else self._lemmatize_verb(word))
        self[token] = lemma
        return lemma
