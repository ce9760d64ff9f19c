"""Rule-based parsing of a recommendation into intervention, population, outcome and polarity.

The dependency parser is tuned for abstracts and misparses imperatives, and an ontology gives only a term's
semantic group, not its function in the sentence.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from operator import attrgetter

from msgspec import Struct, structs

from facetry.text.negation import NEGATIVE_RECOMMENDATION_PATTERN
from portal.features.evidence.statement.occurrences import TermOccurrence
from portal.features.evidence.statement.patterns import (
    CLAUSE_BOUNDARY_PATTERN,
    DIAGNOSTIC_PATTERN,
    LIST_SEPARATOR_PATTERN,
    NON_EFFICACY_PATTERN,
    OR_PATTERN,
    PASSIVE_RECOMMENDATION_PATTERN,
    PATIENT_GROUP_PATTERN,
    RECOMMENDATION_PATTERN,
    SLOT_CUES,
    ClauseSlot,
)
from portal.features.evidence.statement.terms import StatementTerm, TermRole

_SlotCue = tuple[int, int, ClauseSlot]  # end offset, priority, slot

# (slot, role by semantic group) -> role in the clause. An unlisted pair keeps the role of its group.
ROLE_OVERRIDES: dict[tuple[ClauseSlot, TermRole], TermRole] = {
    ("advised", "other"): "intervention",
    ("prevented", "other"): "condition",
    ("prevented", "intervention"): "condition",
    ("population", "intervention"): "other",
    ("qualifier", "intervention"): "other",
    ("qualifier", "condition"): "other",
    ("setting", "intervention"): "other",
    ("outcome", "intervention"): "other",
    ("outcome", "condition"): "other",
    ("aside", "intervention"): "other",
    ("aside", "condition"): "other",
}
# For a clause without an intervention or a condition: the (slot, role by semantic group) pairs that may
# supply one, in order of preference.
ROLE_FALLBACKS: dict[TermRole, tuple[tuple[ClauseSlot, TermRole], ...]] = {
    "intervention": (
        ("population", "intervention"),
        ("qualifier", "intervention"),
        ("aside", "intervention"),
    ),
    "condition": (
        ("qualifier", "condition"),
        ("population", "other"),
        ("setting", "intervention"),
        ("setting", "other"),
        ("outcome", "condition"),
        ("aside", "condition"),
        ("qualifier", "other"),
        ("population", "intervention"),
    ),
}
DEFAULT_SLOT_BY_ROLE: dict[TermRole, ClauseSlot] = {"intervention": "advised", "condition": "population"}
_FRONTED_PHRASE_PREFIXES = ("in ", "for ", "if ", "among ", "when ", "to ")


class RecommendationClause(Struct, frozen=True):
    """One clause of a recommendation."""

    terms: tuple[StatementTerm, ...]  # with the slots and roles that they have in this clause
    is_negative: bool
    is_about_efficacy: bool
    contraindication_keys: frozenset[str]  # "Do not offer X to people with Y" does not deny that X treats Y

    def iter_triples(self) -> Iterator[tuple[str, str, str]]:
        """Yield the (intervention key, predicate, condition key) triples that the clause implies.

        A drug given to prevent one condition is not claimed to treat the patient's other conditions.
        """
        if not self.is_about_efficacy:
            return
        conditions = [
            term
            for term in self.terms
            if term.role == "condition"
            and term.slot != "setting"
            and term.key not in self.contraindication_keys
        ]
        prevented_conditions = [term for term in conditions if term.slot == "prevented"]
        predicate = "PREVENTS" if prevented_conditions else "TREATS"
        for term in self.terms:
            if term.role == "intervention" and not DIAGNOSTIC_PATTERN.search(term.key):
                for condition in prevented_conditions or conditions:
                    yield term.key, predicate, condition.key


def parse_recommendation(
    text: str, occurrences: Sequence[TermOccurrence], terms_by_key: Mapping[str, StatementTerm]
) -> list[RecommendationClause]:
    """Return the clauses of the sentence `text`, or an empty list if it is not a recommendation."""
    if not RECOMMENDATION_PATTERN.search(text):
        return []
    occurrences = sorted(
        (occurrence for occurrence in occurrences if occurrence.key in terms_by_key), key=attrgetter("start")
    )
    clauses = []
    for start, end in split_clauses(text):
        clause_occurrences = [occurrence for occurrence in occurrences if start <= occurrence.start < end]
        clauses.append(_parse_clause(text, start, end, clause_occurrences, terms_by_key))
    return clauses


def split_clauses(text: str) -> Iterator[tuple[int, int]]:
    """Return the start and end offsets of each clause of the sentence `text`."""
    return pairwise([0, *(match.end() for match in CLAUSE_BOUNDARY_PATTERN.finditer(text)), len(text)])


def find_alternative_lists(text: str, occurrences: Sequence[TermOccurrence]) -> Iterator[tuple[str, ...]]:
    """Yield the term keys of each list of alternatives ("A, B or C") in the sentence `text`."""
    list_keys: list[str] = []
    for previous, current in pairwise(sorted(occurrences, key=attrgetter("start"))):
        separator = text[previous.phrase.end : current.phrase.start]
        if previous.phrase == current.phrase or not LIST_SEPARATOR_PATTERN.fullmatch(separator):
            list_keys = []
            continue
        list_keys = [*(list_keys or [previous.key]), current.key]
        if OR_PATTERN.search(separator):
            yield tuple(list_keys)


def _parse_clause(
    text: str,
    start: int,
    end: int,
    occurrences: Sequence[TermOccurrence],
    terms_by_key: Mapping[str, StatementTerm],
) -> RecommendationClause:
    """Return the clause `text[start:end]`, with a slot and a role assigned to each term in it."""
    cues: list[_SlotCue] = [
        (match.end(), -cue_index, slot)
        for cue_index, (pattern, slot) in enumerate(SLOT_CUES)
        for match in pattern.finditer(text, start, end)
    ]
    if passive := PASSIVE_RECOMMENDATION_PATTERN.search(text, start, end):
        subject_start = _find_subject_start(text, start, passive.start(), occurrences, terms_by_key)
        cues += [(subject_start, 0, "advised"), (passive.end(), 0, "named")]
    clause_terms = _assign_slots(cues, occurrences, terms_by_key)
    clause_terms = _fill_missing_roles(clause_terms, terms_by_key)
    is_negative = bool(NEGATIVE_RECOMMENDATION_PATTERN.search(text, start, end))
    return RecommendationClause(
        tuple(clause_terms.values()),
        is_negative=is_negative,
        contraindication_keys=frozenset(
            occurrence.key
            for occurrence in occurrences
            if is_negative and PATIENT_GROUP_PATTERN.search(text, start, occurrence.start)
        ),
        is_about_efficacy=not NON_EFFICACY_PATTERN.search(text, start, end),
    )


def _assign_slots(
    cues: Sequence[_SlotCue], occurrences: Sequence[TermOccurrence], terms_by_key: Mapping[str, StatementTerm]
) -> dict[str, StatementTerm]:
    """Return the occurring terms by key, each with the slot of the last cue before it and the implied role.

    For a repeated term, the first occurrence that is an intervention or a condition decides.
    """
    clause_terms: dict[str, StatementTerm] = {}
    for occurrence in occurrences:
        term = terms_by_key[occurrence.key]
        _, _, slot = max((cue for cue in cues if cue[0] <= occurrence.start), default=(0, 0, term.slot))
        if term.key not in clause_terms or clause_terms[term.key].role == "other":
            role = ROLE_OVERRIDES.get((slot, term.role), term.role)
            clause_terms[term.key] = (
                term if term.has_fixed_role else structs.replace(term, slot=slot, role=role)
            )
    return clause_terms


def _fill_missing_roles(
    clause_terms: Mapping[str, StatementTerm], terms_by_key: Mapping[str, StatementTerm]
) -> dict[str, StatementTerm]:
    """Return `clause_terms`, with terms promoted by `ROLE_FALLBACKS` to each role that none of them has."""
    updated_terms = dict(clause_terms)
    for role, fallbacks in ROLE_FALLBACKS.items():
        for fallback in fallbacks:
            if any(term.role == role for term in updated_terms.values()):
                break
            for key, term in updated_terms.items():
                is_unassigned = term.role == "other" and not term.has_fixed_role
                if is_unassigned and (term.slot, terms_by_key[key].role) == fallback:
                    slot = term.slot if term.slot == "setting" else DEFAULT_SLOT_BY_ROLE[role]
                    updated_terms[key] = structs.replace(term, role=role, slot=slot)
    return updated_terms


def _find_subject_start(
    text: str,
    clause_start: int,
    verb_start: int,
    occurrences: Sequence[TermOccurrence],
    terms_by_key: Mapping[str, StatementTerm],
) -> int:
    """Return the offset at which the subject Y starts in "In adults with X, Y is recommended".

    Both X and Y can be comma-separated lists, so the first comma before an intervention is preferred.
    """
    if not text[clause_start:].lstrip().lower().startswith(_FRONTED_PHRASE_PREFIXES):
        return clause_start
    comma_offsets = [
        offset
        for offset in range(clause_start, verb_start)
        if text[offset] == "," and text.count("(", 0, offset) == text.count(")", 0, offset)
    ]
    for offset in comma_offsets:
        next_key = next((occurrence.key for occurrence in occurrences if occurrence.start > offset), None)
        if next_key is not None and terms_by_key[next_key].role == "intervention":
            return offset
    return comma_offsets[-1] if comma_offsets else clause_start
