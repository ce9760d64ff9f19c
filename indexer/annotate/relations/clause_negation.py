"""The negation of a clause: by a cue of its own ("does not bind"), or by its head ("fails to bind")."""

from collections.abc import Callable

from facetry.text.negation import ABSENCE_CUES, NEGATIVE_IMPLICATIVES, NOUN_NEGATION_CUES, VERB_NEGATION_CUES
from indexer.annotate.relations import cues, word_lists
from indexer.annotate.relations.noun_negation import has_negative_determiner
from indexer.annotate.syntax.tree import DependencyTree
from indexer.annotate.terms.keys import get_key

SUBJECT_DEPS = ("nsubj", "nsubjpass", "csubj", "expl")
COMPLEMENT_DEPS = frozenset(["ccomp", "xcomp", "csubj", "acl", "advcl", "relcl"])
# Every word that can negate a verb or a noun. A negative implicative is listed in each regular inflection.
_CUE_WORDS = frozenset(
    [
        *VERB_NEGATION_CUES,
        *NOUN_NEGATION_CUES,
        *(word for word, _ in ABSENCE_CUES),
        *NEGATIVE_IMPLICATIVES,
        *(lemma + "s" for lemma in NEGATIVE_IMPLICATIVES),
        *(lemma.removesuffix("e") + suffix for lemma in NEGATIVE_IMPLICATIVES for suffix in ("ed", "ing")),
    ]
)


class NegationAnalyzer:
    """Finds the negated verbs and adjectives of `tree`. `get_lemma` returns the lemma of a token."""

    def __init__(self, tree: DependencyTree, get_lemma: Callable[[int], str]) -> None:
        self.tree, self._get_lemma = tree, get_lemma
        self._negation_flags: dict[int, bool] = {}
        # Most clauses have no cue, and need no walk through their tree.
        self.has_cues = not _CUE_WORDS.isdisjoint(tree.words)

    def is_negated(self, token: int) -> bool:
        """Return True if the verb or adjective `token` is negated, by a cue of its own or by its head."""
        if not self.has_cues:
            return False
        if (is_negated := self._negation_flags.get(token)) is None:
            is_negated = self._has_negation_cue(token) != self._is_negated_by_head(token)
            self._negation_flags[token] = is_negated
        return is_negated

    def _has_negation_cue(self, token: int) -> bool:
        """Return True if a child of `token` negates it, unlike in "not only" and "whether or not"."""
        tree, words = self.tree, self.tree.words
        if words[max(token - 2, 0) : token] in (["no", "more"], ["no", "longer"]):
            return True
        for child in tree.children[token]:
            if (
                words[child] in VERB_NEGATION_CUES
                and cues.ADDITIVE_WORDS.isdisjoint(words[child + 1 : child + 2])
                and tree.get_word(child - 1) != "or"
                and (child < token or (words[child] != "nor" and child <= token + 2))
            ):
                return True
        return False

    def _is_negated_by_head(self, token: int) -> bool:
        """Return True if the head of `token` negates it: "fails to bind", "does not bind or block"."""
        tree = self.tree
        head, dep = tree.heads[token], tree.deps[token]
        if head < 0:
            return False
        if dep == "acomp":
            return self.is_negated(head)
        if dep == "conj":
            if head > token or tree.has_child(token, *SUBJECT_DEPS, "aux", "auxpass", "neg"):
                return False
            between = tree.words[head:token]
            shares_auxiliary = (
                tree.tags[token] == "VB"
                or (tree.tags[token], tree.tags[head]) == ("VBP", "VB")
                or "or" in between
                or "nor" in between
            )
            return (
                shares_auxiliary
                and {"but", "instead", "rather"}.isdisjoint(between)
                and self.is_negated(head)
            )
        if dep == "pcomp":  # "without causing Y", "is not effective in reducing Y"
            governor = tree.heads[head]
            if tree.words[head] == "without":
                return not self._has_negation_cue(max(governor, 0))
            while governor in tree.noun_phrases and tree.deps[governor] == "pobj":
                governor = tree.heads[tree.heads[governor]]
            return (
                governor >= 0
                and tree.words[head] in ("in", "at", "of")
                and (tree.deps[governor] == "acomp" or tree.has_child(governor, "acomp"))
                and self.is_negated(governor) != (tree.words[governor] in NEGATIVE_IMPLICATIVES)
            )
        if dep not in COMPLEMENT_DEPS or dep in ("advcl", "relcl"):
            return False
        head = find_governor(tree, token)
        lemma = self._get_lemma(head)
        if is_infinitive(self.tree, token):
            if lemma in NEGATIVE_IMPLICATIVES:
                return not self.is_governor_negated(head)
            is_transparent = lemma in cues.IMPLICATIVE_GOVERNORS or lemma in cues.HEDGE_GOVERNORS
            return is_transparent and not self.is_open_question(head) and self.is_governor_negated(head)
        if dep == "xcomp" or not is_complement_clause(self.tree, token):
            return False
        return lemma == "unlikely" or (
            lemma in cues.DENIAL_GOVERNORS
            and not self.is_open_question(head)
            and self.is_governor_negated(head)
        )

    def is_open_question(self, governor: int) -> bool:
        """Return True for a `governor` whose negation reports ignorance: "has not been shown to"."""
        tree = self.tree
        return tree.words[governor] in ("known", "used") or any(
            tree.words[child] in ("has", "have", "yet") for child in tree.children[governor]
        )

    def is_governor_negated(self, governor: int) -> bool:
        """Return True if `governor` is negated. For a noun, the negation of its verb counts too."""
        tree = self.tree
        if not self.has_cues or governor not in tree.noun_phrases:
            return self.is_negated(governor)
        return has_negative_determiner(tree, governor) or (
            tree.deps[governor] in ("dobj", "attr") and self.is_negated(tree.heads[governor])
        )


def has_restrictive_adjunct(
    tree: DependencyTree, anchor: int, predicate: str, nouns: tuple[int, ...]
) -> bool:
    """Return True if the clause around `anchor` has a subgroup, a time, a dose or another condition.

    The phrases of `predicate` and of the arguments `nouns` do not count. The clause is found by position,
    because its adjuncts are what the parser most often attaches wrongly.
    """
    words = tree.words
    boundaries = [token for token, word in enumerate(words) if word in cues.CLAUSE_BOUNDARIES]
    start = max([0, *(token for token in boundaries if token < anchor)])
    stop = min([len(words), *(token for token in boundaries if token > max(anchor, *nouns))])
    tokens = [*range(start, stop)]
    if start and tree.tags[0] == "IN" and "," in words[:start]:  # "in the elderly, X helps but does not cure"
        tokens += range(words.index(","))
    accounted_keys = {*predicate.split(), *word_lists.NON_RESTRICTIVE_NOUNS}
    bracket_depth = 0
    for token in tokens:
        bracket_depth += (words[token] == "(") - (words[token] == ")")
        if bracket_depth > 0:
            continue
        if words[token] in cues.CONDITION_MARKERS:
            return True
        if tree.deps[token] == "pobj" and get_key(words[token]) not in accounted_keys:
            is_argument = any(conjunct in nouns for conjunct in tree.get_conjuncts(token))
            if not is_argument and get_key(words[token]) not in word_lists.VERB_BY_PURPOSE_NOUN:
                return True
    return False


def find_governor(tree: DependencyTree, verb: int) -> int:
    """Return the head of `verb`, or the predicative adjective before `verb`: "is unable to bind"."""
    head = tree.heads[verb]
    adjective = tree.find_child(head, "acomp")
    return adjective if adjective is not None and adjective < verb and tree.deps[verb] != "advcl" else head


def is_infinitive(tree: DependencyTree, verb: int) -> bool:
    """Return True if `verb` follows its own "to"."""
    return any(child < verb and tree.tags[child] == "TO" for child in tree.children[verb])


def is_complement_clause(tree: DependencyTree, verb: int) -> bool:
    """Return True if the clause of `verb` is the complement of its head, and not a clause beside it."""
    return tree.has_child(verb, "mark") or (tree.deps[verb] == "ccomp" and verb > tree.heads[verb])
