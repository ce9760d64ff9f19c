"""Derives from a statement's wording which terms a paper must mention together, and which are options."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, product
from math import prod
from operator import attrgetter

from portal.features.evidence.statement.occurrences import TermOccurrence
from portal.features.evidence.statement.patterns import (
    AND_PATTERN,
    COMBINATION_PATTERN,
    COMORBIDITY_PATTERN,
    OPTION_BOUNDARY_PATTERN,
    OR_PATTERN,
    RESTRICTION_PATTERN,
)
from portal.features.evidence.statement.recommendation import split_clauses
from portal.features.evidence.statement.terms import StatementTerm

MAX_GROUPS = 16  # of one role; with more, any of its terms is enough

type TermGroup = tuple[str, ...]  # the keys of terms of which a paper must mention one
type Conjunction = list[TermGroup]  # a paper must satisfy each group


def build_required_groups(
    sentences: Iterable[tuple[str, Sequence[TermOccurrence]]], terms_by_key: Mapping[str, StatementTerm]
) -> tuple[TermGroup, ...]:
    """Return the conditions, then the interventions of `sentences`, in conjunctive normal form.

    Clauses are alternatives. A primary term that is in no sentence, such as a heading's, joins the first
    group of its role.
    """
    populations: list[Conjunction] = []
    regimens: list[Conjunction] = []
    terms = {key: term for key, term in terms_by_key.items() if term.is_primary}
    condition_keys = [key for key, term in terms.items() if term.role == "condition" or term.is_comorbidity]
    intervention_keys = [key for key, term in terms.items() if term.role == "intervention"]
    for text, occurrences in sentences:
        for start, end in split_clauses(text):
            in_clause = sorted(
                (occurrence for occurrence in occurrences if start <= occurrence.start < end),
                key=attrgetter("start"),
            )
            if conditions := [occurrence for occurrence in in_clause if occurrence.key in condition_keys]:
                populations.append(_parse_population(text, conditions, terms))
            if interventions := [
                occurrence for occurrence in in_clause if occurrence.key in intervention_keys
            ]:
                is_combination = bool(COMBINATION_PATTERN.search(text, start, end))
                regimens += _parse_regimens(text, interventions, is_combination)
    return (*_convert_to_cnf(populations, condition_keys), *_convert_to_cnf(regimens, intervention_keys))


def _parse_population(
    text: str, conditions: Sequence[TermOccurrence], terms_by_key: Mapping[str, StatementTerm]
) -> Conjunction:
    """Return the groups of `conditions`. A restriction ("who have", "in", "with") starts another group."""
    are_conjoined = []
    for (previous, current), separator in zip(
        pairwise(conditions), _list_separators(text, conditions), strict=True
    ):
        is_comorbidity = separator.strip() == "and" and COMORBIDITY_PATTERN.search(
            text, 0, previous.phrase.start
        )
        is_restriction = RESTRICTION_PATTERN.search(separator) and not OPTION_BOUNDARY_PATTERN.match(
            separator
        )
        has_other_slot = (terms_by_key[previous.key].slot == "prevented") != (
            terms_by_key[current.key].slot == "prevented"
        )
        are_conjoined.append(bool(is_comorbidity or is_restriction or has_other_slot))
    return _group_keys(conditions, are_conjoined)


def _parse_regimens(
    text: str, interventions: Sequence[TermOccurrence], is_combination: bool
) -> Iterator[Conjunction]:
    """Yield each regimen of `interventions`: "A and B, or A and C" has two, "A and either B or C" one."""
    separators = _list_separators(text, interventions)
    operators = _resolve_operators(separators)
    boundaries = [
        index + 1
        for index in range(len(separators))
        if _is_regimen_boundary(index, separators, operators, interventions)
    ]
    # Without a cue, "A and B" lists options, unless it is itself one of several options.
    is_combination = is_combination or bool(boundaries)
    for start, end in pairwise([0, *boundaries, len(interventions)]):
        are_conjoined = [is_combination and operator == "and" for operator in operators[start : end - 1]]
        yield _group_keys(interventions[start:end], are_conjoined)


def _resolve_operators(separators: Sequence[str]) -> list[str]:
    """Return "and" or "or" for each of `separators`. A comma takes the next conjunction of its list."""
    operators = ["or"]
    for separator in reversed(separators):
        if OR_PATTERN.search(separator):  # also "A alone or combined with B"
            operators.append("or")
        elif AND_PATTERN.search(separator):
            operators.append("and")
        else:
            operators.append(operators[-1] if "," in separator else "or")
    return operators[:0:-1]


def _is_regimen_boundary(
    index: int, separators: Sequence[str], operators: Sequence[str], interventions: Sequence[TermOccurrence]
) -> bool:
    """Return True if the separator at `index` is an "or" between regimens, and not between ingredients."""
    separator, previous_separator = separators[index], separators[index - 1] if index else ""
    if not OR_PATTERN.search(separator) or "and" not in operators:
        return False
    if interventions[index + 1].key in {occurrence.key for occurrence in interventions[: index + 1]}:
        return True
    if "either" in previous_separator or previous_separator.strip() == ",":
        return False
    is_between_combinations = "and" in operators[:index] and "and" in operators[index + 1 :]
    return is_between_combinations or "," in separator


def _list_separators(text: str, occurrences: Sequence[TermOccurrence]) -> list[str]:
    """Return the text between each two of `occurrences`; between their noun phrases, if these differ."""
    return [
        text[previous.phrase.end : current.phrase.start].lower()
        if previous.phrase.end <= current.phrase.start
        else text[previous.end : current.start].lower()
        for previous, current in pairwise(occurrences)
    ]


def _group_keys(occurrences: Sequence[TermOccurrence], are_conjoined: Sequence[bool]) -> Conjunction:
    """Return the keys of `occurrences` in groups. A true item of `are_conjoined` separates two groups."""
    groups = [[occurrences[0].key]]
    for occurrence, is_conjoined in zip(occurrences[1:], are_conjoined, strict=True):
        if is_conjoined:
            groups.append([])
        groups[-1].append(occurrence.key)
    return list(map(tuple, groups))


def _convert_to_cnf(alternatives: Sequence[Conjunction], all_keys: Sequence[str]) -> list[TermGroup]:
    """Return the disjunction of `alternatives` as groups without redundancy, in the order of `all_keys`."""
    if not alternatives or prod(map(len, alternatives)) > MAX_GROUPS:
        return [tuple(all_keys)] if all_keys else []
    unions = list(dict.fromkeys(frozenset().union(*choice) for choice in product(*alternatives)))
    groups = [group for group in unions if not any(other < group for other in unions)]
    groups[0] |= set(all_keys).difference(*unions)
    return [tuple(key for key in all_keys if key in group) for group in groups]
