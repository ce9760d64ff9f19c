"""The filters on statements: their values, their labels, and what they select."""

from functools import lru_cache
from typing import Self

from msgspec import Struct

from facetry.errors import InputError
from facetry.models.annotation import ASSERTIONS, Annotation, Assertion, Relation
from facetry.models.families import FAMILIES, get_family
from indexer.catalog.statements.extraction import Statement, extract_statements
from indexer.catalog.statements.tokens import FINDING, STATEMENTS_FIELD
from portal.search.conditions import Condition, ConditionTree, build_conjunction
from solr_config.field_values import OBJECT_MARKER, SEPARATOR, SUBJECT_MARKER, build_prefix
from solr_config.query import PrefixQuery, Query, TermQuery, TermsQuery, match_all_of, match_any_of

FAMILY_SEPARATOR = "/"  # between alternatives: "causes/produces"
MAX_FAMILIES = 8  # in one value; each is a clause of the Solr query
FAMILY_NAME_BY_LABEL = {family.label: name for name, family in FAMILIES.items()}


class StatementFilter(Struct, frozen=True):
    """Selects the statements of any of `families` with `assertion`. An empty argument matches every key."""

    subject: str
    families: tuple[str, ...]
    object: str
    assertion: Assertion = "asserted"

    @classmethod
    @lru_cache(maxsize=1 << 12)
    def from_value(cls, value: str, default_assertion: Assertion) -> Self | None:
        """Return the filter for `subject|family|object[|assertion]`, or None for a worded triple."""
        parts = value.split(SEPARATOR)
        if len(parts) == 3:
            if not all(label in FAMILY_NAME_BY_LABEL for label in parts[1].split(FAMILY_SEPARATOR)):
                return None
            parts.append(default_assertion)
        if len(parts) != 4 or not (parts[0] or parts[2]):
            raise InputError(f"{value!r} is not a relation. Write it as subject|predicate|object.")
        return cls(parts[0], _parse_families(parts[1]), parts[2], _parse_assertion(parts[3]))

    @classmethod
    def from_group_value(cls, value: str) -> Self:
        """Return the filter for `key|>|family[|assertion]` or `key|<|family[...]`, or raise `InputError`."""
        parts = value.split(SEPARATOR)
        if len(parts) not in (3, 4) or not parts[0] or parts[1] not in (SUBJECT_MARKER, OBJECT_MARKER):
            raise InputError(
                f"{value!r} is not a group of statements. Write it as subject|>|family or object|<|family."
            )
        key, marker, labels, assertion = (*parts, "asserted")[:4]
        subject, object = (key, "") if marker == SUBJECT_MARKER else ("", key)
        return cls(subject, _parse_families(labels), object, _parse_assertion(assertion))

    @property
    def facet_name(self) -> str:
        """The facet that takes `value`."""
        if not (self.subject and self.object):
            return "statementGroup"
        return "denied" if self.assertion == "negated" else "grammatical"

    @property
    def value(self) -> str:
        """The filter's value, without the assertion where its facet implies it."""
        labels = self._encode_families()
        if self.subject and self.object:
            parts = [self.subject, labels, self.object]
            is_implied = self.assertion in ("asserted", "negated") and FAMILIES.keys() >= {*self.families}
        else:
            parts = [self.subject or self.object, SUBJECT_MARKER if self.subject else OBJECT_MARKER, labels]
            is_implied = self.assertion == "asserted"
        return SEPARATOR.join(parts if is_implied else [*parts, self.assertion])

    @property
    def explicit_value(self) -> str:
        """The value with all four parts, which `from_value` reads for a group too."""
        return SEPARATOR.join([self.subject, self._encode_families(), self.object, self.assertion])

    @property
    def verb(self) -> str:
        """The words between the subject and the object: "treats", "does not treat", "causes or emits"."""
        families = map(get_family, self.families)
        is_denial = self.assertion == "negated"
        *labels, last_label = (family.negated_label if is_denial else family.label for family in families)
        return f"{', '.join(labels)} or {last_label}" if labels else last_label

    def build_row_query(self) -> Query:
        """Return the query for the rows of the relation core that the filter selects."""
        queries = [_build_argument_query(self.families, self.subject, self.object)]
        if symmetric_families := tuple(name for name in self.families if get_family(name).is_symmetric):
            queries.append(_build_argument_query(symmetric_families, self.object, self.subject))
        return match_all_of([match_any_of(queries), TermQuery("assertion", self.assertion)])

    def build_document_query(self, is_finding: bool = False) -> Query:
        """Return the query for the papers that the filter selects; with `is_finding`, only in a finding."""
        suffix = build_prefix(self.assertion, FINDING) if is_finding else build_prefix(self.assertion)
        return match_any_of(
            PrefixQuery(STATEMENTS_FIELD, self.build_token_prefix(name) + suffix) for name in self.families
        )

    def build_token_prefix(self, family: str) -> str:
        """Return the prefix of the tokens for these arguments and `family`, with any assertion."""
        if self.subject:
            return build_prefix(self.subject, SUBJECT_MARKER, family, self.object)
        marker = SUBJECT_MARKER if get_family(family).is_symmetric else OBJECT_MARKER
        return build_prefix(self.object, marker, family, "")

    def build_condition(self) -> ConditionTree:
        """Return the condition of the filter."""
        document_query = self.build_document_query()
        condition = Condition("relation", self.build_row_query(), document_query)
        if self.assertion != "investigated":
            return condition
        # "Only studied" is a property of the whole paper, which no relation row has.
        return build_conjunction([condition, Condition("document", document_query)])

    def find_relation_indexes(self, annotation: Annotation) -> list[int]:
        """Return the indexes of the relations of `annotation` that the filter selects."""
        statements = extract_statements(annotation, is_selected=self._has_family_and_assertion)
        return [index for index, statement in statements.items() if self._matches(statement)]

    def _has_family_and_assertion(self, relation: Relation) -> bool:
        return relation.family in self.families and relation.assertion == self.assertion

    def _matches(self, statement: Statement) -> bool:
        if statement.assertion != self.assertion or statement.family not in self.families:
            return False
        subjects, objects = {"", *statement.subjects}, {"", *statement.objects}
        return (self.subject in subjects and self.object in objects) or (
            get_family(statement.family).is_symmetric and self.subject in objects and self.object in subjects
        )

    def _encode_families(self) -> str:
        """Return the labels of the families. One from a collection's own rules is written as its name."""
        return FAMILY_SEPARATOR.join(
            FAMILIES[name].label if name in FAMILIES else name for name in self.families
        )


def _build_argument_query(families: tuple[str, ...], subject: str, object: str) -> Query:
    """Return the query for the statement rows of `families` that count under `subject` and `object`."""
    key_by_field = {"subjects": subject, "objects": object}
    argument_queries = [TermQuery(field, key) for field, key in key_by_field.items() if key]
    return match_all_of([TermsQuery("family", families), *argument_queries])


def _parse_families(labels: str) -> tuple[str, ...]:
    """Return the names of the families that `labels` lists, or raise `InputError`."""
    names = tuple(
        dict.fromkeys(FAMILY_NAME_BY_LABEL.get(label, label) for label in labels.split(FAMILY_SEPARATOR))
    )
    if len(names) > MAX_FAMILIES:
        raise InputError(f"A filter lists {len(names)} families, and the limit is {MAX_FAMILIES}.")
    if len(names) > 1 and not FAMILIES.keys() >= {*names}:
        raise InputError(
            f"{labels!r} lists an unknown family. The families are {', '.join(FAMILY_NAME_BY_LABEL)}."
        )
    if not (names[0].isupper() and names[0].replace("_", "").isalnum()):
        raise InputError(f"{labels!r} is not a family. The families are {', '.join(FAMILY_NAME_BY_LABEL)}.")
    return names


def _parse_assertion(text: str) -> Assertion:
    """Return the assertion named `text`, or raise `InputError`."""
    for assertion in ASSERTIONS:
        if assertion == text:
            return assertion
    raise InputError(f"{text!r} is not an assertion. The assertions are {', '.join(ASSERTIONS)}.")
