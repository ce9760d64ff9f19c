"""Finds outcomes that measure less of the object: "headache relief", "healed ulcers", "a fall in pressure".

More of such a measure is less of the object. The patterns match one symbol of `cues` for each token, with
the word classes of `_WORDS_BY_CLASS` in place of the symbols of their words.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from facetry.text.word_lists import parse_word_set
from portal.features.findings.cues import RELIEF_WORDS, SYMBOL_BY_WORD
from portal.features.findings.terms import FindingTerm
from portal.text.stemming import stem_word

_WORDS_BY_CLASS = {
    "A": RELIEF_WORDS,
    "D": parse_word_set("eradication"),  # of an organism, so it is never that of the setting
    "r": parse_word_set("pain symptom"),  # "ulcer pain relief"
    "G": parse_word_set("response responses responder responders"),
    "J": parse_word_set("free control"),
    "T": parse_word_set("tolerance threshold thresholds"),
    "V": parse_word_set("heal heals healed cured cures eradicate eradicates eradicated resolved disappeared"),
    "Y": parse_word_set(
        """reduction reductions fall falls drop decrease decreases decline decrement lowering suppression
        inhibition attenuation prevention"""
    ),
    "X": parse_word_set("loss losses"),
    "_": parse_word_set("time times duration"),
}
_CLASS_BY_WORD = {word: name for name, words in _WORDS_BY_CLASS.items() for word in words}
_INVERSE_STEMS = frozenset(stem_word(word) for word, name in _CLASS_BY_WORD.items() if name not in "r_")
# A "response" of one of these is a reaction to a stimulus, unless it is a "response rate".
_REACTIVE_STEMS = frozenset(
    map(stem_word, parse_word_set("pressure glucose insulin triglyceride stress inflammation pain cough"))
)
_TOLERATED_STEMS = frozenset(map(stem_word, parse_word_set("pain glucose seizure cough")))
_OBJECT = "[OZ]+"
# In each pattern, `measure` is the object with the word that inverts it, and `verb` causes the measure.
_MEASURE_PATTERNS = tuple(
    map(
        re.compile,
        (
            rf"(?P<measure>{_OBJECT}(?:r?[ADGTX]|J(?!g)|v?!?V))",  # "O relief", "O-free", "O was cured"
            rf"(?P<measure>(?:[ADGX]r?[f@]|Jf(?:[xr]{{1,2}}f)?|A)[xr]{{0,3}}{_OBJECT})",  # "relief of O"
            rf"(?P<verb>V)!?[-+]?[xc]{{0,4}}(?P<measure>{_OBJECT})",  # "healed more O"
            # "caused an O reduction", "the greatest O fall"
            rf"(?:c[t@]?|[-+b])[!xr&H#]{{0,4}}(?P<measure>{_OBJECT}r{{0,2}}Y)",
            # "O reduction was greater", "the fall in O was greater"
            rf"(?P<measure>{_OBJECT}r{{0,2}}Y|Y[f@][xr]{{0,3}}{_OBJECT})[xrgSCEKmy@#]{{0,5}}v[vn!q]*[-+]",
            # "more patients had no O"
            rf"\+r?f?[xSE]?g[^-+;OZ]*?(?P<measure>(?:(?<=[vm])n|o)x?{_OBJECT})",
        ),
    )
)
# "A higher healing rate in patients with O": the measure names no other disorder, and O is only the setting.
_DETACHED_MEASURE_PATTERN = re.compile(r"(?<![xr])(?P<measure>A|G(?=r))(?!r?f[^S])")
_SETTING_PATTERN = re.compile(rf"(?:gm|[Ex]f|[@t])[xHL]{{0,3}}{_OBJECT}|{_OBJECT}x?g")
# "Time to relief" and "healing time" are shorter where there is less of the object.
_TIME_BEFORE_PATTERN = re.compile(r"_t[xrf]{0,3}$")


def find_inverse_measures(
    tokens: Sequence[str], term_symbols: Mapping[int, str], object_term: FindingTerm
) -> dict[int, str]:
    """Return the symbols that mark the inverse measures of `object_term` in `tokens`, by token index.

    They are R for a benefit and M for a loss. A term such as "pain relief" is the measure, and has none.
    """
    words = [*map(str.lower, tokens)]
    if _CLASS_BY_WORD.keys().isdisjoint(words) and {"no", "without"}.isdisjoint(words):
        return {}
    if not _INVERSE_STEMS.isdisjoint(object_term.weights) or "change" in object_term.words:
        return {}
    symbol_by_index = {
        index: symbol
        for index in range(len(words))
        if (symbol := term_symbols.get(index) or _classify_word(words, index, object_term))
    }
    indexes, symbols = [*symbol_by_index], "".join(symbol_by_index.values())
    measures: dict[int, str] = {}
    for match in _iter_measure_matches(symbols):
        start, end = match.span("measure")
        is_time = _TIME_BEFORE_PATTERN.search(symbols, 0, start) or symbols[end : end + 1] == "_"
        is_loss = "X" in match["measure"] and not object_term.is_adverse and "weight" not in words
        measures |= dict.fromkeys(indexes[start:end], "O" if is_time else "M" if is_loss else "R")
        if match.groupdict().get("verb"):
            measures[indexes[match.start("verb")]] = "c"
    return measures


def _iter_measure_matches(symbols: str) -> Iterator[re.Match[str]]:
    """Yield the matches of the inverse measures in `symbols`."""
    matches = [match for pattern in _MEASURE_PATTERNS for match in pattern.finditer(symbols)]
    yield from matches
    if not matches and "O" not in (remainder := _SETTING_PATTERN.sub("", symbols)) and remainder != symbols:
        yield from _DETACHED_MEASURE_PATTERN.finditer(symbols)


def _classify_word(words: Sequence[str], index: int, object_term: FindingTerm) -> str:
    """Return the class of the word at `index` of `words` if it can invert `object_term`, else its symbol."""
    word, stems = words[index], object_term.weights
    match word_class := _CLASS_BY_WORD.get(word):
        case "A" | "J" | "V":
            is_inverting = object_term.is_adverse or word.startswith("eradicat")
        case "r":
            is_inverting = not RELIEF_WORDS.isdisjoint(words[index + 1 : index + 2])
        case "G":
            is_rate = word.startswith("responder") or "".join(words[index + 1 : index + 2]) in (
                "rate",
                "rates",
            )
            is_inverting = object_term.is_adverse and (is_rate or _REACTIVE_STEMS.isdisjoint(stems))
        case "T":
            is_inverting = not _TOLERATED_STEMS.isdisjoint(stems)
        case _:
            is_inverting = True
    if word_class and is_inverting:
        return word_class
    return SYMBOL_BY_WORD.get(word, "x" if word[0].isalpha() else "#")
