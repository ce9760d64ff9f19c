"""Semantic predicates in the manner of SemRep: indicator rules, restricted by semantic groups.

The first rule that matches a relation applies. A collection's custom rules precede those of `predicates.csv`.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from msgspec import Struct, field

from facetry.errors import InputError
from facetry.tables import read_table
from ontology import normalize_term

WILDCARD = "*"
SHARED_GROUP = "="  # matches if both arguments share a group
PARSE_ERROR_PREDICATE = "MISREAD"  # in a rule table: a matching relation is discarded
FIELD_BY_HEADER = {
    "predicate": "predicate",
    "indicator": "indicators",
    "subject": "subject",
    "object": "object",
    "reversed": "reversed",
}


class PredicateRule(Struct, frozen=True, cache_hash=True):
    """Assigns `predicate` to a relation that has one of `indicators` and arguments of the given groups."""

    predicate: str  # "TREATS"
    # Predicates as parsed: "lead to", "in". "* treatment of" matches any that ends with these words.
    indicators: tuple[str, ...]
    # The semantic groups of the arguments, in the order in which the relation is written.
    subject_groups: tuple[str, ...] = field(default=(WILDCARD,), name="subject")
    object_groups: tuple[str, ...] = field(default=(WILDCARD,), name="object")
    # If `predicate` runs from object to subject: the indicator for that direction.
    reversed_indicator: str = field(default="", name="reversed")


def read_predicate_rules(path: Path) -> tuple[PredicateRule, ...]:
    """Return the rules in the table at `path`, of whose columns `predicate` and `indicators` are required."""
    try:
        rows = read_table(path, _get_field, ["predicate"], join_repeated_columns=True, keep_line_breaks=True)
        return tuple(_parse_rule(line_number, row) for line_number, row in rows)
    except ValueError as error:
        raise InputError(
            f"Cannot read the rules in {path}: {error}. "
            "The columns are predicate, indicators, subject, object and reversed."
        ) from None


@lru_cache(maxsize=1 << 16)
def find_predicate_rule(
    indicator: str,
    subject_groups: tuple[str, ...],
    object_groups: tuple[str, ...],
    custom_rules: tuple[PredicateRule, ...],
) -> PredicateRule | None:
    """Return the first rule for `indicator` that allows the semantic groups of both arguments, or None."""
    has_shared_group = not set(subject_groups).isdisjoint(object_groups)
    for rule in _find_rules_by_indicator(indicator, custom_rules):
        is_subject_allowed = _is_allowed(subject_groups, rule.subject_groups, has_shared_group)
        if is_subject_allowed and _is_allowed(object_groups, rule.object_groups, has_shared_group):
            return rule
    return None


@lru_cache(maxsize=1 << 14)
def _find_rules_by_indicator(
    indicator: str, custom_rules: tuple[PredicateRule, ...]
) -> tuple[PredicateRule, ...]:
    """Return the custom and then the built-in rules that list `indicator`, exactly or by a wildcard."""
    words = normalize_term(indicator).split()
    patterns = {" ".join(words), *(" ".join([WILDCARD, *words[start:]]) for start in range(1, len(words)))}
    rules = (*custom_rules, *_load_built_in_rules())
    return tuple(rule for rule in rules if not patterns.isdisjoint(rule.indicators))


@cache
def _load_built_in_rules() -> tuple[PredicateRule, ...]:
    return read_predicate_rules(Path(__file__).with_name("predicates.csv"))


def _is_allowed(groups: Sequence[str], allowed_groups: Sequence[str], has_shared_group: bool) -> bool:
    """Return True if an argument with `groups` satisfies a rule's `allowed_groups`."""
    return (
        WILDCARD in allowed_groups
        or (SHARED_GROUP in allowed_groups and has_shared_group)
        or any(group in allowed_groups for group in groups)
    )


def _get_field(header: str) -> str | None:
    """Return the field that the column `header` names, or None for a column to ignore."""
    return FIELD_BY_HEADER.get(normalize_term(header))


def _parse_rule(line_number: int, row: dict[str, str]) -> PredicateRule:
    """Return the rule in `row`. Raises ValueError, naming `line_number`, if it is invalid."""
    indicators = tuple(
        (f"{WILDCARD} " if value.startswith(WILDCARD) else "") + normalize_term(value)
        for value in _split_cell(row, "indicators")
    )
    predicate = "_".join(row["predicate"].upper().split())
    if not predicate or not indicators:
        raise ValueError(f"line {line_number} needs a predicate and at least one indicator")
    if not predicate.replace("_", "").isalnum():
        raise ValueError(
            f"line {line_number}: the predicate {predicate!r} may have only letters, digits and underscores"
        )
    return PredicateRule(
        predicate,
        indicators,
        subject_groups=_split_cell(row, "subject") or (WILDCARD,),
        object_groups=_split_cell(row, "object") or (WILDCARD,),
        reversed_indicator=" ".join(row.get("reversed", "").replace("|", " ").split()),
    )


def _split_cell(row: dict[str, str], column: str) -> tuple[str, ...]:
    """Return the values listed in `column` of `row`, in lower case."""
    values = re.split(r"[|;,\n]", row.get(column, "").lower())
    return tuple(value.strip() for value in values if value.strip())
