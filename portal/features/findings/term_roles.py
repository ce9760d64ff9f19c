"""Recognizes where a term is named but is not the cause or the outcome of a clause."""

from facetry.text.word_lists import parse_word_set
from portal.features.findings.cues import SYMBOL_BY_WORD

OUTCOME_NOUNS = parse_word_set(
    "pain headache symptoms complications content density critical transition order pairing"
)  # "migraine pain" is migraine
SETTING_NOUNS = parse_word_set(
    "history treatment management therapy survivors mortality death prognosis resolution"
)
PATIENT_LINKS = parse_word_set("with without having experiencing")
OTHER_SUBJECT_NOUNS = parse_word_set(
    "receptor receptors antagonist antagonists inhibitor inhibitors free channel requirement requirements"
)
CONSTANT_WORDS = parse_word_set("ambient constant fixed same zero")


def is_held_constant(tokens: list[str], index: int) -> bool:
    """Return True if the subject at `index` of `tokens` does not vary: "at fixed mass", "matched in age"."""
    preceding = [token.lower() for token in tokens[max(index - 2, 0) : index]]
    return not CONSTANT_WORDS.isdisjoint(preceding[-1:]) or preceding[:1] in (["matched"], ["matching"])


def is_setting(tokens: list[str], indexes: list[int], noun_phrases: list[str]) -> bool:
    """Return True if the object at `indexes` of `tokens` is not the outcome.

    That is so in "women with asthma" and "asthma-free", and where it modifies a noun of `noun_phrases`:
    "breast cancer cells".
    """
    noun, preposition = ["", "", *(token for token in tokens[: indexes[0]] if token not in ("a", "an"))][-2:]
    last_word, next_word = [*tokens[indexes[-1] : indexes[-1] + 2], ""][:2]
    is_modifier = (
        next_word.islower()
        and next_word not in OUTCOME_NOUNS
        and SYMBOL_BY_WORD.get(next_word, "x") in "xgE"
        and any(f"{last_word} {next_word}" in phrase for phrase in noun_phrases)
    )
    return (
        is_modifier
        or next_word == "free"
        or (preposition in PATIENT_LINKS and SYMBOL_BY_WORD.get(noun.lower()) == "g")
        or (preposition in ("of", "for", "from") and noun.lower() in SETTING_NOUNS)
    )
