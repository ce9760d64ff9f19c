"""Finds the spans of a statement's sentence that are terms."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from msgspec import Struct

from facetry.models.annotation import Mention, Sentence
from ontology import normalize_term
from ontology.drug_forms import DRUG_SALTS
from portal.features.evidence.statement.annotator_cache import StatementAnnotator
from portal.features.evidence.statement.drug_classes import (
    GENERIC_DRUG_NOUNS,
    get_distinctive_words,
    get_suffix_groups,
    resolve_short_class_name,
)
from portal.features.evidence.statement.patterns import (
    BOILERPLATE_WORDS,
    DRUG_MODIFIERS,
    RECOMMENDED_ACTIVITY_PATTERN,
    RECOMMENDER_SUFFIX_PATTERN,
    SURGERY_NOUNS,
)
from portal.search.collection import Collection

MIN_CLASS_NAME_LENGTH = 5  # letters
_DRUG_CLASS_PATTERN = re.compile(
    rf"\b[\w-]{{{MIN_CLASS_NAME_LENGTH},40}} (?:{'|'.join(sorted(GENERIC_DRUG_NOUNS))})s?\b"
)


class TermOccurrence(Struct, frozen=True):
    """The character span of a term in a sentence."""

    key: str
    start: int
    end: int
    phrase: Mention  # the enclosing noun phrase, which may be the argument of a relation


def find_term_occurrences(
    sentence: Sentence, annotator: StatementAnnotator, collection: Collection
) -> list[TermOccurrence]:
    """Return the terms in the noun phrases of `sentence`, and those that the parser is known to miss."""
    occurrences = [
        occurrence
        for phrase in sentence.mentions
        if not phrase.is_nested
        for occurrence in _iter_phrase_terms(sentence, phrase, annotator, collection)
    ]
    # The parser extracts no term from "antiplatelet drugs": an adjective with a generic noun.
    for match in _DRUG_CLASS_PATTERN.finditer(sentence.text):
        (start, end), key = match.span(), normalize_term(match[0])
        if _has_overlap(occurrences, start, end) or _is_boilerplate(key):
            continue
        if key.startswith("anti") or resolve_short_class_name(key, annotator.drug_class_index, collection):
            occurrences.append(TermOccurrence(key, start, end, Mention(start, end, key)))
    # The parser tags "screening" in "recommends screening for" as a verb.
    for match in RECOMMENDED_ACTIVITY_PATTERN.finditer(sentence.text):
        (start, end), key = match.span(1), normalize_term(match[1])
        if not _has_overlap(occurrences, start, end):
            occurrences.append(TermOccurrence(key, start, end, Mention(start, end, key)))
    return [
        occurrence
        for occurrence in occurrences
        if not RECOMMENDER_SUFFIX_PATTERN.match(sentence.text, occurrence.phrase.end)
    ]


def _iter_phrase_terms(
    sentence: Sentence, phrase: Mention, annotator: StatementAnnotator, collection: Collection
) -> Iterator[TermOccurrence]:
    """Yield the longest concepts in the noun phrase `phrase`, then its head if no concept covers it."""
    lexicon = annotator.lexicon
    words = normalize_term(sentence.text[phrase.start : phrase.end]).split()
    if len(words) > 1 and words[-1] in SURGERY_NOUNS and "anatomy" in lexicon.get_groups(words[-2]):
        # "Hip replacement" is one term: the statement is not about the hip.
        yield TermOccurrence(phrase.key, phrase.start, phrase.end, phrase)
        return
    class_name = _find_class_name(sentence, phrase, annotator, collection)
    covered_end, concepts_end = phrase.start, class_name.start if class_name else phrase.end
    for mention in sentence.mentions:
        is_in_phrase = phrase.start <= mention.start < concepts_end and not (
            class_name and mention.end > concepts_end
        )
        if is_in_phrase and mention.key in lexicon.ontology.concepts and mention.end > covered_end:
            surface_form = sentence.text[mention.start : mention.end]
            is_after_concept = phrase.start < covered_end == mention.start - 1
            is_salt = is_after_concept and normalize_term(surface_form) in DRUG_SALTS
            covered_end = mention.end
            if not is_salt and not _is_boilerplate(surface_form):
                yield TermOccurrence(mention.key, mention.start, mention.end, phrase)
    if class_name:
        yield class_name
    elif covered_end < phrase.end and (
        head := _find_head_term(sentence.text, covered_end, phrase, annotator, collection)
    ):
        yield head


def _find_class_name(
    sentence: Sentence, phrase: Mention, annotator: StatementAnnotator, collection: Collection
) -> TermOccurrence | None:
    """Return the drug class that `phrase` ends in, if its name starts inside another concept, or None.

    A statement on "muscle relaxants" is not about muscles.
    """
    concepts = [
        mention
        for mention in sentence.mentions
        if phrase.start <= mention.start < phrase.end and mention.key in annotator.lexicon.ontology.concepts
    ]
    if any(concept.end >= phrase.end for concept in concepts):
        return None
    for offset, form in _get_normalized_suffixes(sentence.text, phrase.start, phrase.end).items():
        if (
            any(concept.start <= offset < concept.end for concept in concepts)
            and len(get_distinctive_words(form)) > 1
            and resolve_short_class_name(form, annotator.drug_class_index, collection)
        ):
            return TermOccurrence(form, offset, phrase.end, phrase)
    return None


def _find_head_term(
    text: str, start: int, phrase: Mention, annotator: StatementAnnotator, collection: Collection
) -> TermOccurrence | None:
    """Return the suffix of `text[start:phrase.end]` that best serves as a term, or None.

    The order of preference is: an abbreviation, a drug class ("opioids" in "long-acting opioids"), the
    longest suffix that occurs in the papers, and the complete phrase.
    """
    suffixes = _get_normalized_suffixes(text, start, phrase.end)

    def has_drug_suffix(word: str) -> bool:
        return "chemical" in get_suffix_groups(word, annotator.lexicon)

    if start in suffixes and len(suffixes) > 1 and suffixes[start].split()[0] in DRUG_MODIFIERS:
        offset = sorted(suffixes)[1]  # skip the modifier
        if has_drug_suffix(suffixes[offset].split()[-1]) or text[start:offset] == "other ":
            return TermOccurrence(suffixes[offset], offset, phrase.end, phrase)
    senses_by_form = collection.catalog.find_senses(suffixes.values())
    keys_by_offset = {
        offset: senses_by_form[form][0].key for offset, form in suffixes.items() if form in senses_by_form
    }
    abbreviations = (
        (offset, key)
        for offset, key in keys_by_offset.items()
        if key != suffixes[offset] and not text[offset : phrase.end].islower()
    )
    drug_classes = (
        (offset, form)
        for offset, form in suffixes.items()
        if len(form) >= MIN_CLASS_NAME_LENGTH
        and resolve_short_class_name(form, annotator.drug_class_index, collection)
    )
    candidates = chain(abbreviations, drug_classes)
    # The remainder of a phrase after a concept ("pylori eradication") gets no further candidates.
    if start == phrase.start:
        indexed_terms = (
            (offset, suffixes[offset])
            for offset in keys_by_offset
            if offset == start or " " in suffixes[offset] or has_drug_suffix(suffixes[offset])
        )
        candidates = chain(candidates, indexed_terms, [(start, phrase.key)] if start in suffixes else [])
    return next((TermOccurrence(key, offset, phrase.end, phrase) for offset, key in candidates), None)


def _get_normalized_suffixes(text: str, start: int, end: int) -> dict[int, str]:
    """Return the normalized word-level suffixes of `text[start:end]` by offset, except boilerplate."""
    suffixes = {
        offset: normalize_term(text[offset:end])
        for offset in range(start, end)
        if text[offset].isalnum() and not text[offset - 1 : offset].isalnum()
    }
    return {offset: form for offset, form in suffixes.items() if not _is_boilerplate(form)}


def _has_overlap(occurrences: Iterable[TermOccurrence], start: int, end: int) -> bool:
    """Return True if one of `occurrences` overlaps the span from `start` to `end`."""
    return any(occurrence.start < end and start < occurrence.end for occurrence in occurrences)


def _is_boilerplate(text: str) -> bool:
    """Return True if `text` consists only of numbers and words that are common to all guidelines."""
    return all(word in BOILERPLATE_WORDS or word.isdigit() for word in normalize_term(text).split())
