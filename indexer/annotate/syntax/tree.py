"""The dependency tree of a clause, with each noun phrase collapsed into its head token."""

from typing import NamedTuple

from msgspec import Struct

from indexer.annotate.segmentation.tokenizer import Lexeme, Span, TokenizedClause
from indexer.annotate.terms.bracketing import is_known_phrase
from indexer.annotate.terms.word_lists import (
    COMPOUNDING_ADJECTIVES,
    COMPOUNDING_PARTICIPLES,
    EPONYM_HEADS,
    LATIN_EPITHETS,
    NON_EPONYM_POSSESSORS,
    NON_TERM_MODIFIERS,
    NON_TERM_WORDS,
    NOUNS_WITH_DESIGNATOR,
    NUMBERED_NOUNS,
    PREDICATE_BY_PARTICIPLE,
    SURNAME_PARTICLES,
    TIME_UNITS,
)
from ontology.normalization.spelling import INVARIANT_NOUNS

_NOUN_TAGS = frozenset(["NN", "NNS", "NNP", "NNPS", "FW"])
VERB_TAGS = frozenset(["VB", "VBD", "VBG", "VBN", "VBP", "VBZ"])
ADJECTIVE_TAGS = frozenset(["JJ", "JJR", "JJS", "AFX"])
_PHRASE_OPENING_TAGS = frozenset(["DT", "IN", "JJ", "PRP$"])
_NON_MODIFIER_TAGS = frozenset(["DT", "PRP", "WDT", "WP", "CD", "JJR", "JJS", "RBR", "IN", "EX"])
_PREMODIFIER_DEPS = frozenset(["amod", "compound", "nmod"])
_DEGREE_WORDS = frozenset(["more", "most", "less", "much", "very"])


class DependencyParse(NamedTuple):
    """The tag, head and dependency label of each token of a clause."""

    tags: list[str]  # Penn Treebank
    heads: list[int]  # -1 for a root
    deps: list[str]


class DependencyTree(Struct, frozen=True, gc=False):
    """A parsed clause. A token is an `int` index into each of the parallel lists."""

    lexemes: list[Lexeme]
    spans: list[Span]
    words: list[str]  # in lower case
    tags: list[str]
    heads: list[int]  # -1 for a root
    deps: list[str]
    children: list[list[int]]  # without the non-head tokens of noun phrases
    noun_phrases: dict[int, range]  # head -> the tokens of its noun phrase, without the determiner

    def get_word(self, token: int) -> str:
        """Return the word of `token`, or "" if it is outside the clause, like the head of a root."""
        return self.words[token] if 0 <= token < len(self.words) else ""

    def find_child(self, token: int, dep: str) -> int | None:
        """Return the first child of `token` that has the dependency label `dep`, if any."""
        deps = self.deps
        for child in self.children[token]:
            if deps[child] == dep:
                return child
        return None

    def find_children(self, token: int, *deps: str) -> list[int]:
        """Return the children of `token` that have one of the dependency labels `deps`."""
        return [child for child in self.children[token] if self.deps[child] in deps]

    def has_child(self, token: int, *deps: str) -> bool:
        """Return True if a child of `token` has one of the dependency labels `deps`."""
        return bool(self.find_children(token, *deps))

    def get_conjuncts(self, token: int) -> list[int]:
        """Return `token`, followed by the tokens to its right that are coordinated with it."""
        conjuncts, deps = [token], self.deps
        for conjunct in conjuncts:
            for child in self.children[conjunct]:
                if deps[child] == "conj" and child > conjunct and "than" not in self.words[conjunct:child]:
                    conjuncts.append(child)
        return conjuncts


def build_tree(clause: TokenizedClause, tags: list[str], heads: list[int], deps: list[str]) -> DependencyTree:
    """Return the tree of `clause`. Modifies `heads` and `deps`, so that arcs join noun phrases' heads."""
    lexemes = clause.lexemes
    words = [lexeme.lower for lexeme in lexemes]
    for token, dep in enumerate(deps):
        if dep == "csubj" and tags[token] == "VBG" and token not in heads:  # "smoking causes cancer"
            tags[token], deps[token] = "NN", "nsubj"
    noun_phrases = _find_noun_phrases(lexemes, tags, heads, deps)
    phrase_heads = list(range(len(words)))  # the head of each token's noun phrase, or the token itself
    for head, phrase in noun_phrases.items():
        if len(phrase) > 1:
            phrase_heads[phrase.start : phrase.stop] = [head] * len(phrase)
            # The parser may have chosen another token of the phrase as its head.
            phrase_root = head
            while heads[phrase_root] in phrase:
                phrase_root = heads[phrase_root]
            heads[head], deps[head] = heads[phrase_root], deps[phrase_root]
    children: list[list[int]] = [[] for _ in words]
    for token, head in enumerate(heads):
        if head >= 0 and phrase_heads[token] == token:
            heads[token] = phrase_heads[head]
            children[phrase_heads[head]].append(token)
    return DependencyTree(lexemes, clause.spans, words, tags, heads, deps, children, noun_phrases)


def _find_noun_phrases(
    lexemes: list[Lexeme], tags: list[str], heads: list[int], deps: list[str]
) -> dict[int, range]:
    """Return the tokens of each noun phrase by its head, from left to right.

    Tags take precedence over arcs, because on scientific text the tags are right more often.
    """
    phrases = []
    start = len(lexemes)
    for head in range(len(lexemes) - 1, -1, -1):
        if head >= start or (tags[head] not in _NOUN_TAGS and lexemes[head].lower not in LATIN_EPITHETS):
            continue
        lexeme = lexemes[head]
        if lexeme.kind != "word" or lexeme.lower in NON_TERM_WORDS or lexeme.text[-1] == "-":
            continue
        stop = head + 1 + (head + 1 < start and _is_name_suffix(lexeme, lexemes[head + 1]))
        start = head
        while token_count := _count_left_extension(lexemes, tags, heads, deps, start, head):
            start -= token_count
        phrases.append((head, range(start, stop)))
    return dict(reversed(phrases))


def _is_name_suffix(head: Lexeme, suffix: Lexeme) -> bool:
    """Return True if `suffix` completes a name after `head`: "vitamin D", "type 2", "NGC 1275"."""
    if suffix.kind == "number":
        return suffix.text[0].isdigit() and (
            head.lower in NUMBERED_NOUNS
            or (head.text.isupper() and len(suffix.text) > 2 and suffix.text.isdigit())
        )
    return suffix.kind == "symbol" and (
        head.lower in NOUNS_WITH_DESIGNATOR
        or head.lower in NUMBERED_NOUNS
        or (head.text.istitle() and len(suffix.text) > 2)
    )


def _can_end_compound_modifier(lexeme: Lexeme, tag: str, dep: str) -> bool:
    """Return True if `lexeme` can form a modifier with a noun before it: "gluten free", "X-ray selected"."""
    is_participle = (
        lexeme.lower.endswith("ed") and "-" not in lexeme.text and lexeme.lower not in NON_TERM_MODIFIERS
    )
    return lexeme.lower in COMPOUNDING_ADJECTIVES or (is_participle and (tag == "JJ" or dep == "amod"))


def _is_non_eponym_possessor(lexemes: list[Lexeme], token: int) -> bool:
    """Return True if `token` is an acronym or a planet, whose possessive never forms an eponym."""
    return lexemes[token].text.removesuffix("s").isupper() or lexemes[token].lower in NON_EPONYM_POSSESSORS


def _count_left_extension(
    lexemes: list[Lexeme], tags: list[str], heads: list[int], deps: list[str], start: int, head: int
) -> int:
    """Return how many tokens (0 to 2) before `start` extend the noun phrase from `start` to `head`."""
    if not start:
        return 0
    left = start - 1
    lexeme, tag = lexemes[left], tags[left]
    is_attached = left < heads[left] <= head
    if lexeme.lower in NON_TERM_WORDS and lexeme.lower not in _DEGREE_WORDS:
        return 0
    if lexeme.lower in TIME_UNITS and left and tags[left - 1] == "CD":
        return 0
    if lexeme.kind == "symbol":
        return tags[left] in _NOUN_TAGS or is_attached
    if lexeme.kind == "number":
        return 2 if left and _is_name_suffix(lexemes[left - 1], lexeme) else 0
    if tag == "POS":  # an eponym, "Alzheimer's disease", but not a possessor, "Earth's magnetic field"
        is_proper_name = (
            left
            and tags[left - 1] in _NOUN_TAGS
            and lexemes[left - 1].text.removeprefix("non-")[:1].isupper()
        )
        can_be_eponym = tags[start] in _NOUN_TAGS or lexemes[head].lower.removesuffix("s") in EPONYM_HEADS
        return (
            2 if is_proper_name and can_be_eponym and not _is_non_eponym_possessor(lexemes, left - 1) else 0
        )
    if lexeme.lower in SURNAME_PARTICLES:
        return 1
    if lexeme.lower in _DEGREE_WORDS:
        return tags[start] in ("JJ", "VBN") and heads[left] == start
    if lexeme.kind == "word":
        if tag in _NOUN_TAGS:
            if tags[start] in _NOUN_TAGS or lexemes[start].kind != "word" or tags[start] in ("CC", ","):
                is_plural = tag == "NNS" and lexeme.lower not in INVARIANT_NOUNS
                return (
                    not is_plural
                    or (is_attached and deps[left] == "compound")
                    or lexemes[start].lower in LATIN_EPITHETS
                )
            if lexemes[start].lower in COMPOUNDING_PARTICIPLES:
                return tag != "NNS"
            if lexemes[start].lower.rpartition("-")[2] in PREDICATE_BY_PARTICIPLE:
                return tag != "NNS" and (
                    is_attached or "-" in lexemes[start].text or lexemes[start].lower == "induced"
                )
            if tag != "NNS" and is_attached and tags[start] != "VBN":
                return 1
            if (
                tag != "NNS"
                and left
                and tags[left - 1] in _PHRASE_OPENING_TAGS
                and _can_end_compound_modifier(lexemes[start], tags[start], deps[start])
            ):
                return 1  # "the sandpaper polished sample", "of X-ray selected quasars"
            # "dwarf spheroidal galaxy"
            return is_known_phrase(*(member.text for member in lexemes[left : left + 3]))
        if tag in ADJECTIVE_TAGS or (
            is_attached and deps[left] in _PREMODIFIER_DEPS and tag not in _NON_MODIFIER_TAGS
        ):
            return 1
        if tag == "RB":
            return heads[left] == start and start != head and lexeme.lower.endswith("ly")

    # Coordinated modifiers: "spatial and temporal resolution", "cold, dense gas".
    if (tag == "CC" or lexeme.text == ",") and left and start != head:
        conjunct = left - 1
        if lexemes[conjunct].kind != "word" or lexemes[conjunct].lower in NON_TERM_WORDS:
            return 0
        if deps[conjunct] in _PREMODIFIER_DEPS and left < heads[conjunct] <= head:
            # "Molecular gas and star formation" is more often two terms than one.
            is_separate_term = tags[conjunct] in _NOUN_TAGS and (
                tags[start] in ADJECTIVE_TAGS
                or (conjunct and tags[conjunct - 1] in _NOUN_TAGS | ADJECTIVE_TAGS)
            )
            return 0 if is_separate_term else 2
        return 2 if tag == "CC" and tags[conjunct] == "JJ" and tags[start] in ("JJ", "VBN") else 0
    return 0
