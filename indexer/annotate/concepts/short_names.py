"""Symbols and acronyms that stand for a longer name: by a paper's definition, or by the collection's."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from facetry.text.word_lists import parse_word_set
from indexer.annotate.parse_result import ParsedSentence, ParsedTerm, ParseResult
from ontology import normalize_term
from ontology.matching.lexicon import Lexicon
from ontology.normalization.keys import SYMBOL_PATTERN
from ontology.semantic_groups import infer_groups_from_key

MIN_CONTEXT_WORD_COUNT = 2
# "The Hubble constant H₀", "the Curie temperature (T_C)": the last two words before the symbol.
_DEFINITION_PATTERN = re.compile(r"(?<![\w-])([^\W\d][\w-]{2,} [A-Za-z]{4,})(?:,| \(| |, )$")
_MAX_DEFINITION_LENGTH = 50
_MAX_SYMBOL_LENGTH = 6  # of a match of SYMBOL_PATTERN
_NON_DEFINING_WORDS = parse_word_set(
    "the cosmological model free and with for its their high low higher lower"
)


def is_symbol(label: str) -> bool:
    """Return True if `label` is a symbol with a subscript, which may be typed on the line: "T_c" or "Tc"."""
    return bool(SYMBOL_PATTERN.fullmatch(label)) or (len(label) == 2 and label.istitle())


def find_symbol_definitions(parse_result: ParseResult) -> Iterator[tuple[str, str]]:
    """Yield (symbol, name) for each symbol that directly follows the two-word name of a quantity."""
    for sentence in parse_result.sentences:
        for term in sentence.terms:
            if len(term.label) <= _MAX_SYMBOL_LENGTH and is_symbol(term.label):
                window_start = max(term.start - _MAX_DEFINITION_LENGTH, 0)
                match = _DEFINITION_PATTERN.search(sentence.text, window_start, term.start)
                if match and _is_quantity_name(normalize_term(match[1])):
                    yield term.label, match[1]


def list_context_words(parse_result: ParseResult) -> set[str]:
    """Return the words of the terms of `parse_result`."""
    keys = [term.key for sentence in parse_result.sentences for term in sentence.terms if not term.is_nested]
    return set(" ".join(keys).split())


def expand_short_names(parse_result: ParseResult, lexicon: Lexicon) -> ParseResult:
    """Return `parse_result` with long forms in its terms and abbreviations for the short names that it uses.

    A paper's own definition of a symbol applies if it is a concept. A definition that the collection agrees
    on applies if the paper has no other, and has the words of the papers that give it.
    """
    own_definitions = dict(find_symbol_definitions(parse_result))
    long_forms = {
        symbol: name for symbol, name in own_definitions.items() if lexicon.get_senses(normalize_term(name))
    }
    short_names = lexicon.usage.short_names
    used_keys = {
        term.label: term.key
        for sentence in parse_result.sentences
        for term in sentence.terms
        if term.key in short_names
        and not term.label.islower()
        and term.label not in parse_result.abbreviations
    }
    context_words = list_context_words(parse_result) if used_keys else set()
    for label, key in used_keys.items():
        long_form, typical_words = short_names[key].long_form, short_names[key].context_words
        if label in own_definitions:
            is_supported = normalize_term(own_definitions[label]) == normalize_term(long_form)
        else:
            is_supported = len(typical_words & context_words) >= MIN_CONTEXT_WORD_COUNT
        if is_supported:
            long_forms[label] = long_form
    if not long_forms:
        return parse_result
    return replace(
        parse_result,
        sentences=tuple(_expand_terms(sentence, long_forms) for sentence in parse_result.sentences),
        abbreviations=long_forms | parse_result.abbreviations,
    )


def _is_quantity_name(key: str) -> bool:
    """Return True if `key` has a quantity as its head, and a first word that belongs to the name."""
    return "quantity" in infer_groups_from_key(key) and key.partition(" ")[0] not in _NON_DEFINING_WORDS


def _expand_terms(sentence: ParsedSentence, long_forms: dict[str, str]) -> ParsedSentence:
    """Return `sentence` with the key and label of each term that is a key of `long_forms` replaced."""

    def expand_term(term: ParsedTerm) -> ParsedTerm:
        long_form = long_forms.get(term.label)
        return replace(term, key=normalize_term(long_form), label=long_form) if long_form else term

    return replace(sentence, terms=tuple(map(expand_term, sentence.terms)))
