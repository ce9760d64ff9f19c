"""The negation of a noun: by a determiner or a preposition ("no fever"), or by its clause ("was absent")."""

from facetry.text.negation import (
    ABSENCE_CUES,
    ABSENCE_PREDICATES,
    EVIDENCE_NOUNS,
    NOUN_NEGATION_CUES,
    VERB_NEGATION_CUES,
)
from indexer.annotate.syntax.tree import DependencyTree

_MAX_DEPTH = 6  # of nouns that inherit their negation from one another
_CONTRAST_WORDS = frozenset(["but", "and", ",", "although", "though"])
_BOUND_WORDS = frozenset(["more", "less", "fewer", "longer"])  # "no more than 30% of X"
_EXCLUSION_VERBS = frozenset(["rule", "ruled", "rules"])
_DENIAL_VERBS = frozenset(["denied", "denies"])
_DETECTION_WORDS = frozenset(["detected", "observed", "seen", "found", "noted", "present", "detectable"])
# A clause without any of these words negates no noun.
_CUE_WORDS = frozenset(
    [
        *NOUN_NEGATION_CUES,
        *VERB_NEGATION_CUES,
        *(word for word, _ in ABSENCE_CUES),
        *ABSENCE_PREDICATES,
        *_EXCLUSION_VERBS,
        *_DENIAL_VERBS,
    ]
)


def is_noun_negated(tree: DependencyTree, noun: int) -> bool:
    """Return True if the sentence says that `noun` is absent: "no fever", "sepsis was ruled out"."""
    if _CUE_WORDS.isdisjoint(tree.words):
        return False
    return has_negative_determiner(tree, noun) or _has_absence_predicate(tree, noun)


def has_negative_determiner(tree: DependencyTree, noun: int) -> bool:
    """Return True for `noun` in "no fever", "without fever or rash", "no evidence of fever"."""
    words, heads, deps = tree.words, tree.heads, tree.deps
    for _ in range(_MAX_DEPTH):
        for child in tree.children[noun]:
            if (
                child < noun
                and words[child] in NOUN_NEGATION_CUES
                and tree.get_word(child + 1) not in _BOUND_WORDS
            ):
                return True
        start, head = tree.noun_phrases.get(noun, (noun,))[0], heads[noun]
        if start and tree.get_word(start - 1) == "no" and words[start] not in _BOUND_WORDS:
            return True
        if deps[noun] == "pobj":
            if words[head] == "without":
                return True
            if words[head] not in ("of", "for") or heads[head] < 0:
                return False
            if (tree.get_word(head - 1), words[head]) in ABSENCE_CUES:
                return words[max(head - 2, 0)] not in ("or", "and")  # "in the presence or absence of"
            head = heads[head]
            if words[head] not in EVIDENCE_NOUNS:
                return False
        elif deps[noun] == "conj" and "nor" in words[head:noun]:
            return True
        elif deps[noun] != "conj" or tree.has_child(noun, "det") or "but" in words[head:noun]:
            return False
        noun = head
    return False


def is_contrasted(tree: DependencyTree, noun: int) -> bool:
    """Return True if `noun` is excluded from its clause: Y in "X but not Y", "with X but not with Y"."""
    words = tree.words
    start = tree.noun_phrases[noun].start if noun in tree.noun_phrases else noun
    while (
        start > 0
        and (tree.tags[start - 1] in ("DT", "IN", "TO", "PRP$") or words[start - 1] == "other")
        and tree.get_word(start - 1) != "than"
    ):
        start -= 1
    if start >= 2 and words[start - 1] == "not":
        is_corrected = tree.tags[start] == "IN" and "but" in words[noun:]  # "not from X, but from Y"
        if is_corrected or words[start - 2] in _CONTRAST_WORDS:
            return True
    head = tree.heads[noun]
    return (
        tree.deps[noun] == "conj"
        and head < noun
        and "but" not in words[head:noun]
        and is_contrasted(tree, head)
    )


def _has_absence_predicate(tree: DependencyTree, noun: int) -> bool:
    """Return True if `noun` is the subject of "was absent", "was ruled out" or "was not detected"."""
    while tree.deps[noun] == "conj":
        noun = tree.heads[noun]
    words, verb = tree.words, tree.heads[noun]
    if tree.deps[noun] == "pobj" and words[verb] == "for":  # "tests for X were negative"
        test = tree.heads[verb]
        is_subject = test >= 0 and tree.deps[test] == "nsubj"
        return is_subject and any(words[child] == "negative" for child in tree.children[tree.heads[test]])
    if tree.deps[noun] == "dobj":  # "the patient denied X"
        return words[verb] in _DENIAL_VERBS and not tree.has_child(verb, "neg")
    if tree.deps[noun] not in ("nsubj", "nsubjpass"):
        return False
    children = tree.children[verb]
    if any(tree.tags[child] == "MD" or words[child] in ("whether", "if", "when") for child in children):
        return False
    complement = tree.find_child(verb, "acomp")
    predicate = verb if complement is None else complement
    if not VERB_NEGATION_CUES.isdisjoint(words[child] for child in children):
        return words[predicate] in _DETECTION_WORDS and not tree.has_child(predicate, "xcomp")
    if words[verb] in _EXCLUSION_VERBS:
        return tree.deps[noun] == "nsubjpass" and words[verb + 1 : verb + 2] == ["out"]
    return words[predicate] in ABSENCE_PREDICATES and not tree.has_child(verb, "dobj")
