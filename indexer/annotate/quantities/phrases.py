"""Building a property's name from its head noun and the modifiers before it."""

from collections.abc import Mapping

from facetry.quantities.properties import MAX_NAME_WORDS, get_property_noun, normalize_property
from facetry.text.stop_words import FUNCTION_WORDS
from facetry.text.word_lists import parse_word_set

# Words that say how large, how typical or how well known a value is, and are not part of a property's name.
_QUALIFIERS = parse_word_set(
    """high higher highest low lower lowest large larger largest small smaller smallest long longer longest
    short shorter shortest record record-high ultra-high ultrahigh ultralow ultra-low giant huge moderate
    modest typical mean median average averaged maximum maximal minimum minimal overall pooled adjusted
    unadjusted crude corresponding respective same similar comparable different various new first second best
    best-fit best-fitting precise accurate exact approximate remarkable exceptional excellent impressive
    significant substantial sizable strong weak narrow wide broad extreme optimal optimum fixed single known
    present resulting following final initial baseline unprecedented elevated enhanced intermediate broader
    finite wider narrower bigger stronger weaker faster slower constant available conventional robust good
    slight greater explicit real"""
)
_BOUNDARY_WORDS = FUNCTION_WORDS | parse_word_set(
    """its their our his her whose those each every any all both either some such other than but while
    whereas when where because although however also only very more most less least much even not can may
    could would will should must had been being having between over under within without through during after
    before about above below near around across per via versus vs like using including assuming yielding
    giving reaching achieving showing exhibiting featuring providing indicating suggesting implying revealing
    increasing decreasing reducing varying find found obtain measure derive estimate determine report show
    exhibit achieve reach give gave yield reveal predict infer constrain observe display possess require
    imply indicate suggest provide use take took receive demonstrate present increase decrease reduce improve
    enhance affect span cover produce enable allow maintain retain attain offer confirm calculate compute
    consider construct assume adopt detect identify toward towards down out then thus there here one two
    three four five ten among against upon since it they"""
)
_PARTICIPLE_MODIFIERS = parse_word_set(
    """integrated projected reduced inverted bed speed red infrared feed seed weighted forced fed glycated
    glycosylated"""
)


def build_property_name(words: list[str], head_index: int, abbreviations: Mapping[str, str]) -> str:
    """Return the normalized name whose head noun is `words[head_index]`, or "" if it is too general."""
    head = words[head_index]
    name_words = _split_compound(head.strip("([,:;)]."))
    for index in (
        range(head_index - 1, max(head_index - MAX_NAME_WORDS + 1, -1), -1) if head[0] not in "([" else ()
    ):
        word = words[index]
        if word[0] == "(" and word[-1] == ")" and word[1:-1] in abbreviations:
            continue
        bare_word = word.lstrip("([").removeprefix("high-").removeprefix("low-")
        if not _is_modifier(bare_word, name_words):
            break
        name_words.insert(0, abbreviations.get(bare_word, bare_word))
        if bare_word != word:
            break
    noun = get_property_noun(name_words[-1])
    if len(name_words) == 1 and noun and noun.is_general:
        return ""
    return normalize_property(" ".join(" ".join(name_words).split()[-MAX_NAME_WORDS:]))


def _split_compound(head: str) -> list[str]:
    """Return the words of `head`, without qualifiers if it is hyphenated: "high-spatial-resolution"."""
    *modifiers, last_word = head.split("-")
    if not modifiers or get_property_noun(head) or not get_property_noun(last_word):
        return [head]
    words = [word for word in modifiers if word.lower() not in _QUALIFIERS]
    return [head] if words == modifiers and len(words[0]) < 4 else [*words, last_word]


def _is_modifier(word: str, name_words: list[str]) -> bool:
    """Return True if `word` is part of the name that `name_words` continue."""
    lower_word = word.lower()
    if (
        not word
        or not word[0].isalpha()
        or not (word[-1].isalnum() or word.endswith("'s"))
        or "=" in word
        or "/" in word
    ):
        return False
    if lower_word == "current":  # "current density", but not "the current mass"
        return name_words[0].startswith(("densit", "noise", "gain", "sensitiv"))
    if lower_word in _QUALIFIERS:
        return lower_word == "mean" and name_words[0] == "difference"
    if lower_word in _BOUNDARY_WORDS or "(" in word or len(word) > 30:
        return False
    if not word[1:].islower() or "-" in word:
        return len(word) > 1 or word in "QgZ"
    if lower_word.endswith("ing") and {lower_word[:-3], f"{lower_word[:-3]}e"} & _BOUNDARY_WORDS:
        return False
    if lower_word.endswith(("ed", "ly")):
        return lower_word in _PARTICIPLE_MODIFIERS or lower_word in ("daily", "weekly", "anomaly")
    return not word.endswith("s") or word.endswith(
        ("ss", "us", "is", "gas", "Higgs", "odds", "lds", "ens", "g's")
    )
