"""The direction of a relation, composed from the signs of its verb, nouns, adjectives and adverbs.

A sign is 1 for more, -1 for less and 0 for no direction. "Prevents the loss of Y" is -1 times -1.
"""

from facetry.text.word_lists import parse_word_set
from facetry.text.wordings import FAMILY_BY_WORDING
from indexer.annotate.syntax.tree import DependencyTree


def _build_signs(positive_words: str, negative_words: str) -> dict[str, int]:
    """Return the sign of each of the whitespace-separated `positive_words` and `negative_words`."""
    return dict.fromkeys(positive_words.split(), 1) | dict.fromkeys(negative_words.split(), -1)


SIGN_BY_FAMILY = _build_signs("INCREASES PREDISPOSES", "DECREASES PREVENTS")
ASSOCIATION_FAMILIES = parse_word_set("ASSOCIATED_WITH")
# The families whose object can change: "causes a drop in Y".
EFFECT_FAMILIES = frozenset([*SIGN_BY_FAMILY, *ASSOCIATION_FAMILIES, "CAUSES", "PRODUCES"])
SIGN_BY_COVARIATION = {
    "increase with": 1,
    "grow with": 1,
    "rise with": 1,
    "decrease with": -1,
    "decline with": -1,
}
SIGN_BY_ADJECTIVE = _build_signs(
    """increased increasing higher greater elevated enhanced raised larger more longer stronger excess high
    heightened augmented prolonged rising""",
    """decreased decreasing reduced lower lowered diminished fewer less smaller shorter weaker suppressed low
    impaired attenuated declining falling depleted insufficient inadequate deficient""",
)
# Nouns that name a change in the object of their "of" or "in".
SIGN_BY_CHANGE_NOUN = _build_signs(
    "increase rise elevation enhancement upregulation up-regulation augmentation overexpression",
    """decrease reduction decline fall drop loss lack absence deficiency depletion suppression inhibition
    downregulation down-regulation lowering blockade attenuation prevention removal deletion""",
)
# Adverbs and adjectives that give an association or an influence its sign.
_SIGN_BY_MANNER = _build_signs("positively positive", "inversely negatively inverse negative protective")
# Before these nouns "low" and "high" give an amount, and not a kind as in "low back pain".
AMOUNT_NOUNS = parse_word_set(
    """level concentration intake consumption status expression risk incidence rate prevalence odds frequency
    vitamin mortality score"""
)
# Before these words "lower" or "higher" names a kind: "lower limb", "higher order".
_KIND_WORDS = parse_word_set(
    """body limb extremity respiratory urinary back esophageal oesophageal gastrointestinal abdominal airway
    leg limit bound atmosphere mantle order education dimension dimensional derivative harmonic critical"""
)


def get_wording_family(predicate: str) -> str:
    """Return the family that runs from the subject to the object of exactly `predicate`, or ""."""
    family, is_inverse = FAMILY_BY_WORDING.get(predicate, ("", False))
    return "" if is_inverse else family


def get_predicate_sign(predicate: str) -> int:
    """Return the sign of a verb that may be followed by "decreased": -1 for "lead to decreased"."""
    verb = predicate.removesuffix(" decreased")
    return multiply_signs(SIGN_BY_FAMILY.get(get_wording_family(verb), 0), -(verb != predicate))


def multiply_signs(first: int, second: int) -> int:
    """Return the product of two signs, where 0 leaves the other unchanged."""
    return first * second or first or second


def find_signed_modifier(tree: DependencyTree, noun: int) -> int | None:
    """Return the adjective that says that there is more or less of `noun`, if any: "a reduced risk"."""
    phrase, words = tree.noun_phrases.get(noun, range(noun, noun + 1)), tree.words
    start = min([phrase.start, *(child for child in tree.children[noun] if tree.deps[child] == "amod")])
    for token in range(start, noun):
        if (word := words[token]) not in SIGN_BY_ADJECTIVE or tree.get_word(token + 1) in _KIND_WORDS:
            continue
        if word in ("more", "less") and tree.tags[token + 1][0] != "N":
            continue  # "less frequent"
        if word not in ("low", "high") or words[noun].removesuffix("s") in AMOUNT_NOUNS:
            return token
    return None


def get_manner_sign(tree: DependencyTree, token: int) -> int:
    """Return the sign that a modifier gives `token`: "inversely related", "a positive correlation"."""
    modifiers = [*tree.children[token], *tree.noun_phrases.get(token, ()), token - 1]
    return next((sign for modifier in modifiers if (sign := _SIGN_BY_MANNER.get(tree.words[modifier]))), 0)
