"""Recognizing terms that would say nothing as the value of a facet."""

from functools import lru_cache

from facetry.models.annotation import UNLINKED_SUFFIX
from indexer.catalog.statements.word_lists import (
    BURDEN_TERMS,
    DOSAGE_FORM_MODIFIERS,
    DOSAGE_FORM_QUALIFIERS,
    GENERAL_NOUNS,
    MODIFIED_DOSAGE_FORMS,
    NEUTRAL_MODIFIERS,
    STUDY_HEADS,
    STUDY_TERMS,
    TRIAL_HEADS,
    TRIAL_MODIFIERS,
    TRIVIAL_ANSWERS,
)


@lru_cache(maxsize=1 << 16)
def is_study_term(key: str) -> bool:
    """Return True if `key` names the people or the design of a study: "elderly patient", "odds ratio"."""
    name = key.removesuffix(UNLINKED_SUFFIX)
    modifier, _, head = name.rpartition(" ")
    is_trial_part = head in TRIAL_HEADS and modifier in TRIAL_MODIFIERS
    return head in STUDY_HEADS or name in STUDY_TERMS or is_trial_part


def is_dosage_form(words: list[str]) -> bool:
    """Return True if `words` are only a dosage form with its route or release: "nasal spray"."""
    return (
        len(words) > 1
        and words[-1] in MODIFIED_DOSAGE_FORMS
        and words[-2] in DOSAGE_FORM_MODIFIERS
        and DOSAGE_FORM_QUALIFIERS.issuperset(words[:-2])
    )


@lru_cache(maxsize=1 << 16)
def is_general_term(key: str) -> bool:
    """Return True if `key` is a study term, a dosage form, or one general noun: "dose", "novel approach"."""
    words = key.removesuffix(UNLINKED_SUFFIX).split()
    while len(words) > 1 and words[0] in NEUTRAL_MODIFIERS:
        del words[0]
    if len(words) == 1:
        return len(words[0]) == 1 or words[0] in GENERAL_NOUNS or words[0] in STUDY_HEADS
    return is_study_term(key) or is_dosage_form(words)


def is_trivial_statement(family: str, answer_key: str) -> bool:
    """Return True if a statement is true of nearly any topic, or by definition: "analgesics treat pain"."""
    is_burden = family in ("CAUSES", "ASSOCIATED_WITH", "AFFECTS") and answer_key in BURDEN_TERMS
    return family == "ISA" or is_burden or answer_key in TRIVIAL_ANSWERS
