"""Finding the spans of a text that name concepts and terms of a collection."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from facetry.quantities.units import parse_unit
from facetry.text.word_lists import parse_word_set
from indexer.catalog.reader import Catalog, Sense
from ontology import normalize_term
from ontology.drug_classes import is_class_form
from portal.search.query.element_symbols import is_element_symbol
from portal.text.query_words import is_stop_word

MAX_NAME_WORDS = 8
MAX_ACRONYM_LENGTH = 5
MIN_ESTABLISHED_PAPER_COUNT = 3  # papers that a term needs before it is preferred to the concepts inside it

_SYMBOL_PATTERN = re.compile(r"[^\W\d_](?:_\S+|[\d₀-₉])")
_NUMBER_PATTERN = re.compile(r"[~≈<>≤≥=]*[-+−]?\.?\d[\d.,]*(?:(?:[-–±]|e-?)[\d.]+)?(?<![.,])")
_YEAR_PATTERN = re.compile(r"(?:19|20)\d\d")
# A number after one of these is a label, and has no unit: "type 1 MS".
_LABEL_NOUNS = parse_word_set("class grade group phase stage type")


class NameMatch(NamedTuple):
    """`words[start:end]` is a name of each of `senses`, the likeliest first."""

    start: int
    end: int
    senses: list[Sense]


def is_concept_or_frequent_term(sense: Sense) -> bool:
    """Return True if `sense` is a concept, a drug class, or a term that enough papers use."""
    return sense.is_concept or sense.paper_count >= MIN_ESTABLISHED_PAPER_COUNT or is_class_form(sense.key)


def is_concept_symbol(text: str, sense: Sense) -> bool:
    """Return True if `text` is a letter with a subscript that denotes the concept `sense`, as "H0" does.

    The text index folds case and scripts, so it cannot distinguish H₀ from h₀ and h⁰.
    """
    is_symbol = sense.is_concept and _SYMBOL_PATTERN.fullmatch(text) is not None
    return is_symbol and normalize_term(text) not in sense.key.split()


def match_names(
    words: Sequence[str], catalog: Catalog, max_name_words: int = MAX_NAME_WORDS
) -> list[NameMatch]:
    """Return every span of `words` that names an object, ordered by start and then by end.

    The matches overlap. `select_disjoint_matches` and `select_longest_matches` choose among them. A name
    does not start with a stop word, except for a name of several words at the start of `words` or
    at an element symbol. The unit of a number is no name.
    """
    word_forms = [*map(normalize_term, words)]
    form_by_span = {span: _join_forms(word_forms, span) for span in _list_spans(words, max_name_words)}
    senses_by_form = catalog.find_senses(set(form_by_span.values()))
    matches = [
        NameMatch(start, end, senses)
        for (start, end), form in form_by_span.items()
        if (senses := _filter_senses(" ".join(words[start:end]), form, senses_by_form.get(form, [])))
    ]
    return [match for match in matches if not _hides_used_concept(match, matches, catalog)]


def expand_abbreviations(
    words: Sequence[str], matches: Iterable[NameMatch], catalog: Catalog
) -> list[NameMatch]:
    """Return `matches`, updated for the spans that name more papers with their abbreviations expanded.

    For example, "DM halo" gets the senses of "dark matter halo".
    """
    senses_by_span = {(match.start, match.end): match.senses for match in matches}
    word_forms = [*map(normalize_term, words)]
    long_forms = [
        senses[0].key if word.isupper() and (senses := senses_by_span.get((index, index + 1))) else form
        for index, (word, form) in enumerate(zip(words, word_forms, strict=True))
    ]
    long_form_by_span = {
        (start, end): _join_forms(long_forms, (start, end))
        for start, end in _list_spans(words, MAX_NAME_WORDS)
        if end > start + 1 and long_forms[start:end] != word_forms[start:end]
    }
    senses_by_form = catalog.find_senses(long_form_by_span.values()) if long_form_by_span else {}
    for span, form in long_form_by_span.items():
        old_senses, new_senses = senses_by_span.get(span), senses_by_form.get(form)
        if new_senses and (not old_senses or new_senses[0].paper_count > old_senses[0].paper_count):
            senses_by_span[span] = new_senses
    return [NameMatch(*span, senses_by_span[span]) for span in sorted(senses_by_span)]


def select_disjoint_matches(matches: Iterable[NameMatch], word_count: int) -> list[NameMatch]:
    """Return non-overlapping `matches` in text order, preferring the longest. This segments a query.

    A term that is not established is selected only if it covers all `word_count` words and hides no concept.
    """

    def get_priority(match: NameMatch) -> tuple[bool, int, int]:
        return (
            not is_concept_or_frequent_term(match.senses[0]),
            match.start - match.end,
            -match.senses[0].paper_count,
        )

    selected: list[NameMatch] = []
    for match in sorted(matches, key=get_priority):
        covers_all_words = (match.start, match.end) == (0, word_count)
        if covers_all_words and not any(other.senses[0].is_concept for other in selected):
            return [match]
        is_disjoint = all(match.end <= other.start or other.end <= match.start for other in selected)
        if is_disjoint and is_concept_or_frequent_term(match.senses[0]):
            selected.append(match)
    return sorted(selected, key=lambda match: match.start)


def select_longest_matches(matches: Iterable[NameMatch]) -> list[NameMatch]:
    """Return the `matches` that are inside no longer match, and the concepts nested in those."""
    selected = []
    covered_end = 0
    for match in sorted(matches, key=lambda match: (match.start, -match.end)):
        if match.end > covered_end or match.senses[0].is_concept:
            selected.append(match)
            covered_end = max(covered_end, match.end)
    return selected


def _filter_senses(text: str, form: str, senses: list[Sense]) -> list[Sense]:
    """Return the `senses` of the `form` of `text`, without acronyms' senses if `text` is clearly no acronym.

    "Cats" are not CAT, which is catalase, and the symbol R_V is not RV, a radial velocity.
    """
    if len(form) > MAX_ACRONYM_LENGTH or not form.isalpha():
        return senses
    is_word = not text[1:].isupper() and any(sense.key == form and sense.is_concept for sense in senses)
    is_unknown_symbol = "_" in text and all(sense.key != form for sense in senses)
    return (
        [sense for sense in senses if form in sense.key.split()] if is_word or is_unknown_symbol else senses
    )


def _hides_used_concept(match: NameMatch, matches: Iterable[NameMatch], catalog: Catalog) -> bool:
    """Return True if no paper has `match` or anything below it, but some have a concept inside it.

    "Black hole spin flip" then finds the papers on black holes that speak of a spin flip.
    """
    return (
        not any(sense.paper_count for sense in match.senses)
        and any(
            match.start <= other.start
            and other.end <= match.end
            and other.senses[0].paper_count
            and other.senses[0].is_concept
            for other in matches
        )
        and not catalog.list_descendants(match.senses[0].key)
    )


def _list_spans(words: Sequence[str], max_name_words: int) -> list[tuple[int, int]]:
    """Return the (start, end) word indexes of the spans that can be names."""
    spans = []
    for start, word in enumerate(words):
        ends = range(start + 1, min(start + max_name_words, len(words)) + 1)
        if is_stop_word(word):
            ends = ends[1:] if start == 0 or is_element_symbol(words, start) else range(0)
        elif _is_unit_of_number(words, start):
            ends = ends[1:]
        spans += [(start, end) for end in ends]
    return spans


def _is_unit_of_number(words: Sequence[str], index: int) -> bool:
    """Return True if `words[index]` is the unit of the number before it, as in "4 K" and "1550 nm"."""
    if index == 0 or not _NUMBER_PATTERN.fullmatch(words[index - 1]):
        return False
    word = words[index].rstrip("?.,;")
    is_label = index > 1 and words[index - 2].lower() in _LABEL_NOUNS
    is_dated_acronym = len(word) > 1 and word.isupper() and _YEAR_PATTERN.fullmatch(words[index - 1])
    return not (is_label or is_dated_acronym) and parse_unit(word) is not None


def _join_forms(word_forms: Sequence[str], span: tuple[int, int]) -> str:
    """Return the normalized form of `span`, given the normalized form of each word."""
    return " ".join(filter(None, word_forms[span[0] : span[1]]))
