"""Distinguishing the element symbols As, At, Be and In from the stop words with the same spelling."""

from collections.abc import Iterable, Sequence

from facetry.text.word_lists import parse_word_set
from portal.search.conditions import ConditionTree, build_disjunction
from portal.search.query.exact_words import build_term_condition
from portal.text.query_words import is_stop_word

ELEMENT_BY_SYMBOL = {"As": "arsenic", "At": "astatine", "Be": "beryllium", "In": "indium"}
MAX_KEYWORD_QUERY_WORDS = 4  # a longer text that starts with "In" is a title or a sentence
MAX_TOPIC_WORDS = 8  # in a longer text, a capital can start a sentence that lacks its punctuation

# Words before which a symbol is an element, even at the start of a query.
_CUE_WORDS = parse_word_set(
    """abundance acceptor adatom adsorption alloy alloying atom concentration contamination content
    diffusion donor dopant doped doping exposure impurity impurities implantation incorporation
    interstitial ion isotope poisoning segregation substitution toxicity uptake vacancy vacancies"""
)
_LATIN_PHRASE_ENDINGS = parse_word_set("silico situ utero vacuo vitro vivo")


def analyze_element_symbols(
    words: Sequence[str], indexes: Iterable[int], fields: Sequence[str]
) -> tuple[list[ConditionTree], list[str]]:
    """Return the conditions and notices for the element symbols among the stop words at `indexes`."""
    conditions, notices = [], []
    for index in indexes:
        symbol = words[index].rstrip("?.,")
        if is_element_symbol(words, index):
            texts = [*filter(None, [ELEMENT_BY_SYMBOL[symbol], _get_symbol_phrase(words, index)])]
            conditions.append(build_disjunction(build_term_condition(text, fields) for text in texts))
            alternatives = " or ".join(f"“{text}”" for text in texts)
            notices.append(f"“{symbol}” was read as an element, and searched as {alternatives}.")
        elif _is_ambiguous_symbol(words, index):
            notices.append(
                f"“{symbol}” was left out as a stop word. For the element, use “{ELEMENT_BY_SYMBOL[symbol]}”."
            )
    return conditions, notices


def is_element_symbol(words: Sequence[str], index: int) -> bool:
    """Return True if `words[index]` is an element: in "In doping", and not in "In vivo imaging"."""
    if words[index].rstrip("?.,") not in ELEMENT_BY_SYMBOL:
        return False
    next_word = _get_next_word(words, index)
    has_cue = next_word.removesuffix("s") in _CUE_WORDS or next_word in _CUE_WORDS
    if index == 0 or words[index - 1][-1] in ".:;?!":
        return has_cue and len(words) <= MAX_KEYWORD_QUERY_WORDS
    is_title_case = not any(word.islower() and not is_stop_word(word) for word in words)
    if is_title_case or next_word in _LATIN_PHRASE_ENDINGS:
        return False
    return has_cue or len(words) <= MAX_TOPIC_WORDS


def _is_ambiguous_symbol(words: Sequence[str], index: int) -> bool:
    """Return True if the stop word `words[index]` of a keyword query may be meant as an element.

    "At" is nearly always the preposition.
    """
    next_word = _get_next_word(words, index)
    return (
        words[index].rstrip("?.,") in ELEMENT_BY_SYMBOL.keys() - {"At"}
        and len(words) <= MAX_KEYWORD_QUERY_WORDS
        and not (is_stop_word(next_word) or next_word in _LATIN_PHRASE_ENDINGS)
    )


def _get_symbol_phrase(words: Sequence[str], index: int) -> str:
    """Return the symbol `words[index]` with the next word, or else the previous one, if it is no stop word.

    The text index folds case, so the symbol alone would match the stop word. Without a neighbor, return "".
    """
    for neighbor_index in (index + 1, index - 1):
        if 0 <= neighbor_index < len(words) and not is_stop_word(words[neighbor_index]):
            start = min(index, neighbor_index)
            return " ".join(words[start : start + 2]).rstrip("?.,")
    return ""


def _get_next_word(words: Sequence[str], index: int) -> str:
    """Return the word after `index` in lower case and without punctuation, or "" at the end of `words`."""
    return words[index + 1].lower().rstrip("?.,") if index + 1 < len(words) else ""
