"""Choosing a paper's sample size among its counts of people."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from facetry.models.annotation import Sentence
from facetry.models.quantity import Quantity
from facetry.quantities.sample_size import SAMPLE_SIZE

MIN_POPULATION_SIZE = 1000
# A rounded count of at least this size is a population figure, unless its sentence describes a study.
MIN_PRESUMED_POPULATION_SIZE = 100_000
MAX_SAMPLE_SIZE_WITHOUT_DATABASE = 10_000_000  # a larger sample can come only from records
MAX_ROUNDED_DIGITS = 3  # significant digits

_ENROLMENT_STEMS = ("random", "enrol", "recruit", "included", "participated", "total of")
_SCREENING_PATTERN = re.compile(r"[^,;.]{0,40}\b(?:screened|invited|approached|contacted)")
_STUDY_PATTERN = re.compile(
    r"\b(?:randomi[sz]|enrol|recruit|included|participa|total of|cohort|trials?\b|stud(?:y|ies|ied)|data"
    r"|analy[sz]|sample|subjects|records|followed|we\b|n ?=)",
    re.IGNORECASE,
)
_DATABASE_PATTERN = re.compile(r"database|data (?:from|on)|records|cohort|enrol|discharged|study population")
# "per 100,000 women", "one in four patients"
_DENOMINATOR_PATTERN = re.compile(r"(?:\bper|\bevery|\b(?:[Oo]ne|1) in|\b[Oo]ne out of) $")
_ESTIMATE_PATTERN = re.compile(
    r"\b(?:a(?:ffect|fflict)(?:s|ing)?|kill(?:s|ing)?|estimated(?: that)?|represent(?:s|ing)"
    r"|there (?:are|will be))(?: (?:an?|some|over|about|around|nearly|almost|as many as|up to))* $"
)
_POPULATION_PATTERN = re.compile(
    r"\b(?:world|global|annually|(?:each|every|per|a) year\b|projected|expected to|suffer\b|live[sd]? "
    r"|(?:are|is) (?:\w+ )?(?:affected|infected|at risk|estimated|diagnosed)|estimates that|die\b)",
    re.IGNORECASE,
)


def keep_one_sample_size(quantities: list[Quantity], sentences: Sequence[Sentence]) -> tuple[Quantity, ...]:
    """Return `quantities` with at most one sample size. Other counts of participants become plain numbers.

    It is the largest count in a sentence about enrolment, or else in any sentence. The number of people
    screened is taken only if there is no other, and a population figure never.
    """

    def get_rank(count: Quantity) -> tuple[bool, bool, bool, float]:
        sentence = sentences[count.sentence_index]
        is_sample = not _SCREENING_PATTERN.match(sentence.text, count.end)
        is_enrolment = count.property_source == "words" or _mentions_enrolment(sentence.text)
        return sentence.move != "background", is_sample, is_enrolment, count.value or count.low or 0

    if not (counts := [count for count in quantities if count.property == SAMPLE_SIZE]):
        return tuple(quantities)
    counts.sort(key=get_rank, reverse=True)
    sample = next(
        (count for count in counts if not _is_population_figure(count, sentences[count.sentence_index].text)),
        None,
    )
    return tuple(
        replace(quantity, property=f"number ({quantity.entity or 'participants'})", property_source="context")
        if quantity.property == SAMPLE_SIZE and quantity is not sample
        else quantity
        for quantity in quantities
    )


def _mentions_enrolment(text: str) -> bool:
    """Return True if the sentence `text` has one of `_ENROLMENT_STEMS`, in any case."""
    return any(map(text.lower().__contains__, _ENROLMENT_STEMS))


def _is_population_figure(count: Quantity, text: str) -> bool:
    """Return True if `count`, in the sentence `text`, is a population figure or a rate's denominator."""
    if count.property_source != "unit":  # "a sample of", "n ="
        return False
    left_text = text[max(count.start - 40, 0) : count.start]
    if _DENOMINATOR_PATTERN.search(left_text):
        return True
    size = count.value or count.low or count.high or 0
    if size < MIN_POPULATION_SIZE:
        return False
    if _ESTIMATE_PATTERN.search(left_text):
        return True
    if size > MAX_SAMPLE_SIZE_WITHOUT_DATABASE and not _DATABASE_PATTERN.search(text):
        return True
    if len(f"{size:.0f}".rstrip("0")) > MAX_ROUNDED_DIGITS:
        return False
    is_large, has_population_cue = (
        size >= MIN_PRESUMED_POPULATION_SIZE,
        bool(_POPULATION_PATTERN.search(text)),
    )
    if _STUDY_PATTERN.search(text):
        return is_large and has_population_cue and not _mentions_enrolment(text)
    return is_large or (has_population_cue and size % 100 == 0)
