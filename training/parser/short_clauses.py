"""Prunes training trees to short clauses, such as "Vitamin D decreased mortality."

Abstracts have few of them and many short titles, so a parser would otherwise parse them as noun phrases.
"""

import random
from collections.abc import Iterable, Iterator

from training.parser.trees import Tree

_NOUN_DEPS = frozenset(["compound", "amod", "nmod"])
_VERB_DEPS = frozenset(["nsubj", "dobj", "aux", "neg", "prt"])
_DETERMINER_PROBABILITY = 0.25
_PREPOSITION_PROBABILITY = 0.3
_MAX_WORDS = 12


def iter_short_clauses(trees: Iterable[Tree]) -> Iterator[Tree]:
    """Yield a short sentence for each finite clause of `trees` that has nouns as subject and object."""
    for tree in trees:
        children: list[list[int]] = [[] for _ in tree.words]
        for token, head in enumerate(tree.heads):
            if head != token:
                children[head].append(token)
        for verb, verb_children in enumerate(children):
            noun_deps = {tree.deps[child] for child in verb_children if tree.tags[child].startswith("NN")}
            is_finite = tree.tags[verb] in ("VBD", "VBZ", "VBP") or any(
                tree.deps[child] == "aux" and tree.tags[child] != "TO" for child in verb_children
            )
            if is_finite and {"nsubj", "dobj"} <= noun_deps:
                tokens = sorted(_select_tokens(tree, children, verb, _VERB_DEPS))
                if len(tokens) <= _MAX_WORDS and all(tree.words[token][0].isalnum() for token in tokens):
                    yield _build_sentence(tree, tokens, verb)


def _select_tokens(tree: Tree, children: list[list[int]], head: int, deps: frozenset[str]) -> Iterator[int]:
    """Yield `head` and its descendants by `deps`, with some of their determiners and prepositions."""
    yield head
    for child in children[head]:
        dep = tree.deps[child]
        if dep in deps or (dep == "det" and random.random() < _DETERMINER_PROBABILITY):
            yield from _select_tokens(tree, children, child, _NOUN_DEPS)
        elif (
            dep == "prep"
            and child > head
            and any(tree.deps[token] == "pobj" for token in children[child])
            and random.random() < _PREPOSITION_PROBABILITY
        ):
            yield from _select_tokens(tree, children, child, frozenset(["pobj"]))


def _build_sentence(tree: Tree, tokens: list[int], verb: int) -> Tree:
    """Return the `tokens` of `tree` as a capitalized sentence with the root `verb` and a full stop."""
    first_word, *other_words = (tree.words[token] for token in tokens)
    root = tokens.index(verb)
    return Tree(
        [first_word.capitalize() if first_word.islower() else first_word, *other_words, "."],
        [*(tree.tags[token] for token in tokens), "."],
        [*(root if token == verb else tokens.index(tree.heads[token]) for token in tokens), root],
        [*("ROOT" if token == verb else tree.deps[token] for token in tokens), "punct"],
    )
