"""Matches the terms and claims of a statement against the annotation of a paper."""

from collections.abc import Iterator
from functools import cache

from facetry.models.annotation import Annotation, Relation
from portal.features.evidence.explanation.agreement import get_expected_finding
from portal.features.evidence.statement.analyzer import STATED_ASSERTIONS, AnalyzedStatement, StatementClaim
from portal.features.evidence.statement.terms import StatementTerm
from portal.text.subterms import is_subterm


def is_same_predicate(claim: StatementClaim, relation: Relation) -> bool:
    """Return True if `relation` has the predicate of `claim`, or both state an effect in some direction."""
    if claim.predicate in (relation.family, relation.semantic_predicate, relation.predicate):
        return True
    return bool(relation.direction) and get_expected_finding(claim.predicate) in ("increase", "decrease")


class StatementTermMatcher:
    """Finds the terms and claims of one statement in papers."""

    def __init__(self, statement: AnalyzedStatement) -> None:
        self.statement = statement
        self._keys_by_term = [(term, {*term.keys[:2], *term.narrower}) for term in statement.terms]
        self.match_object = cache(self._match_object)  # the same objects recur in many papers

    def _match_object(self, object_key: str) -> tuple[str, ...]:
        """Return the keys of the statement's terms that the object `object_key` is an instance of."""
        return tuple(
            term.key
            for term, keys in self._keys_by_term
            if object_key in keys or _contains_unlinked_term(object_key, term)
        )

    def match_claims(self, annotation: Annotation) -> Iterator[tuple[StatementClaim, Relation]]:
        """Yield each claim with each relation of `annotation` that asserts, denies or reverses it."""
        if not self.statement.claims:
            return
        for relation in annotation.relations:
            if relation.assertion not in STATED_ASSERTIONS:
                continue
            if not (subject_keys := self.match_object(relation.subject)):
                continue
            object_keys = self.match_object(relation.object)
            for claim in self.statement.claims:
                has_same_arguments = claim.subject.key in subject_keys and claim.object.key in object_keys
                if has_same_arguments and is_same_predicate(claim, relation):
                    yield claim, relation


def _contains_unlinked_term(object_key: str, term: StatementTerm) -> bool:
    """Return True if `term` is not itself a concept and its words occur consecutively in `object_key`."""
    return term.key not in term.concepts and is_subterm(term.key, object_key)
