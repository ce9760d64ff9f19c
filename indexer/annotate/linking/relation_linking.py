"""Linking one triple: its arguments become keys, and it gains a semantic predicate and a family."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from facetry.models.annotation import AUTHORS_KEY, Relation
from indexer.annotate.linking.cue_patterns import describes_improvement, get_relation_type
from indexer.annotate.linking.family_assignment import (
    NO_FAMILY,
    ArgumentClass,
    FamilyMatch,
    find_family,
    has_aspect,
    has_known_wording,
)
from indexer.annotate.linking.predicates import PARSE_ERROR_PREDICATE, PredicateRule, find_predicate_rule
from indexer.annotate.linking.term_linking import LinkedTerm
from indexer.annotate.linking.vacuous_relations import is_vacuous, needs_complement
from indexer.annotate.parse_result import ParsedSentence, ParsedTerm, ParsedTriple
from indexer.annotate.triple_filter.classifier import Candidate, extract_features, filter_candidates
from ontology.matching.lexicon import Lexicon

MAX_VERB_DISTANCE = 50  # characters from a verb to the head of its object

_PHRASE_INTERNAL_TYPES = ("modifier", "compound")  # their predicates are not words of the text
_AUTHORS_TERM = LinkedTerm(AUTHORS_KEY)
# The direction that a semantic predicate excludes: "prevents the loss of bone" does not prevent bone.
_EXCLUDED_DIRECTION_BY_PREDICATE = {
    **dict.fromkeys(["CAUSES", "PREDISPOSES", "PRODUCES", "STIMULATES", "AUGMENTS", "ENHANCES"], "decrease"),
    **dict.fromkeys(["TREATS", "PREVENTS", "INHIBITS", "DISRUPTS", "SUPPRESSES"], "increase"),
}
# Without a verb, a sentence only names these relations: "aspirin for migraine".
_NAMED_PREDICATES = frozenset(["TREATS", "PREVENTS", "ADMINISTERED_TO", "COMPARED_WITH"])
# An aim or a method presupposes "X-induced Y", but only names these: "we study ferromagnetism in X".
_TOPICAL_PREDICATES = frozenset(["EXHIBITS", "LOCATED_IN", "ASSOCIATED_WITH"])

# The parser reads the noun of "effective in pain reduction" twice, as the verb and as a change in the object.
# Such a predicate -> the pattern of its verb, which a true double decrease has in its sentence.
_VERB_PATTERN_BY_DOUBLED_PREDICATE = {
    "reduce reduction in": re.compile(r"\breduc(?:e[sd]?|ing)\b"),
    "prevent prevention of": re.compile(r"\bprevent(?:s|ed|ing)?\b"),
    "suppress suppression of": re.compile(r"\bsuppress(?:e[sd]|ing)?\b"),
}


class RelationLinker:
    """Links the triples of `sentence`, whose terms are linked as `linked_terms`."""

    def __init__(
        self,
        sentence_index: int,
        sentence: ParsedSentence,
        linked_terms: Sequence[LinkedTerm | None],
        lexicon: Lexicon,
        rules: tuple[PredicateRule, ...],
    ) -> None:
        self._sentence_index, self._sentence, self._linked_terms = sentence_index, sentence, linked_terms
        self._lexicon, self._rules = lexicon, rules

    def link_triples(self) -> list[Relation]:
        """Return the relations of the sentence, without those that the triple filter rejects."""
        return filter_candidates(self.list_candidates())

    def list_candidates(self) -> list[Candidate]:
        """Return each triple of the sentence that can be linked, before the triple filter."""
        return [candidate for triple in self._sentence.triples if (candidate := self._link_triple(triple))]

    def _link_triple(self, triple: ParsedTriple) -> Candidate | None:
        """Return `triple` linked, or None if it is discarded."""
        subject_index, target = triple.subject_index, self._linked_terms[triple.object_index]
        source = _AUTHORS_TERM if subject_index is None else self._linked_terms[subject_index]
        if not source or not target or not _is_informative(triple, source, target):
            return None
        triple = self._simplify_doubled_predicate(triple)
        rule, family_match = None, NO_FAMILY
        if subject_index is not None:
            rule = self._find_rule(triple, subject_index, source, target)
            if rule and rule.predicate == PARSE_ERROR_PREDICATE:
                return None
            family_match = self._find_family(triple, subject_index, source, target, rule)
            if rule or family_match[0] or triple.type == "grammatical":
                triple = self._apply_term_modality(
                    triple, subject_index, {family_match[0], rule.predicate if rule else None}
                )
            elif triple.type == "compound" and target.is_mention and _is_adjective(source):
                triple = replace(triple, predicate="modifies", type="modifier")
        relation = self._build_relation(triple, source.key, target.key, rule, family_match)
        if triple.type == "grammatical" and not rule:
            if triple.object_topic_index is not None and needs_complement(relation, target):
                predicate = f"{triple.predicate} {target.key.split()[-1]} of"
                return self._link_triple(
                    replace(
                        triple,
                        predicate=predicate,
                        object_index=triple.object_topic_index,
                        object_topic_index=None,
                    )
                )
            if is_vacuous(relation, triple, self._sentence.terms, source, target):
                return None
        # A collection's own rules are trusted.
        is_filtered = triple.type == "grammatical" and not (rule and rule in self._rules)
        features = extract_features(triple, relation, source, target) if is_filtered else None
        if rule and rule.reversed_indicator:
            relation, source, target = _reverse_relation(relation, rule.reversed_indicator), target, source
        if (rule or relation.type == "grammatical") and not relation.is_negated:
            return [relation, *_derive_nested_relations(relation, source, target)], features
        return [relation], features

    def _simplify_doubled_predicate(self, triple: ParsedTriple) -> ParsedTriple:
        """Return `triple` as one decrease if its verb and its change noun are one word of the sentence."""
        verb_pattern = _VERB_PATTERN_BY_DOUBLED_PREDICATE.get(triple.predicate)
        if not verb_pattern:
            return triple
        object_start = self._sentence.terms[triple.object_index].head_start
        if verb_pattern.search(self._sentence.text, max(object_start - MAX_VERB_DISTANCE, 0), object_start):
            return triple
        return replace(triple, predicate=triple.predicate.partition(" ")[0], direction="decrease")

    def _find_rule(
        self, triple: ParsedTriple, subject_index: int, source: LinkedTerm, target: LinkedTerm
    ) -> PredicateRule | None:
        """Return the predicate rule for `triple`, unless its sentence reports the opposite direction."""
        get_groups, terms = self._lexicon.get_groups, self._sentence.terms
        rule = find_predicate_rule(
            triple.type if triple.type in _PHRASE_INTERNAL_TYPES else triple.predicate,
            get_groups(source.concept_key or source.key),
            get_groups(target.concept_key or target.key),
            self._rules,
        )
        if not rule:
            return None
        if triple.direction:
            return None if _EXCLUDED_DIRECTION_BY_PREDICATE.get(rule.predicate) == triple.direction else rule
        head_starts = terms[subject_index].head_start, terms[triple.object_index].head_start
        return (
            None if describes_improvement(rule, triple.predicate, self._sentence.text, *head_starts) else rule
        )

    def _find_family(
        self,
        triple: ParsedTriple,
        subject_index: int,
        source: LinkedTerm,
        target: LinkedTerm,
        rule: PredicateRule | None,
    ) -> FamilyMatch:
        """Return the family of `triple`: the predicate of a custom `rule`, or else that of its wording."""
        if rule and rule in self._rules:
            return rule.predicate, bool(rule.reversed_indicator)
        if triple.type == "modifier" or not has_known_wording(triple.predicate):
            return NO_FAMILY
        terms = self._sentence.terms
        subject = self._classify_argument(source, terms[subject_index].label)
        return find_family(
            triple.predicate,
            triple.direction,
            subject,
            self._classify_argument(target, terms[triple.object_index].label),
        )

    def _apply_term_modality(
        self, triple: ParsedTriple, subject_index: int, predicate_names: set[str | None]
    ) -> ParsedTriple:
        """Return `triple` with the modality of its terms, if it has no verb to give it one.

        `predicate_names` holds its family and its semantic predicate.
        """
        terms = self._sentence.terms
        if triple.type == "grammatical" and not _is_in_one_phrase(terms, subject_index, triple.object_index):
            return triple
        subject_term = terms[subject_index]
        # "No rash after penicillin" denies the cause, although its preposition is not negated.
        is_negated = triple.is_negated or subject_term.is_negated or terms[triple.object_index].is_negated
        return replace(
            triple,
            is_negated=is_negated,
            is_qualified=triple.is_qualified or is_negated,
            is_hedged=subject_term.is_hedged,
            is_investigated=subject_term.is_investigated
            or triple.predicate == "treated with"
            or not _NAMED_PREDICATES.isdisjoint(predicate_names)
            or (subject_term.is_topic and not _TOPICAL_PREDICATES.isdisjoint(predicate_names)),
        )

    def _build_relation(
        self,
        triple: ParsedTriple,
        subject_key: str,
        object_key: str,
        rule: PredicateRule | None,
        family_match: FamilyMatch,
    ) -> Relation:
        """Return `triple` as a relation between two keys. It has no family if it holds only in part."""
        is_partial = triple.is_qualified or (triple.is_negated and has_aspect(triple.predicate))
        family, is_inverse = NO_FAMILY if is_partial else family_match
        return Relation(
            self._sentence_index,
            subject_key,
            triple.predicate,
            object_key,
            triple.type,
            semantic_predicate=rule.predicate if rule else None,
            is_negated=triple.is_negated,
            is_hedged=triple.is_hedged,
            is_comparison=triple.is_comparison,
            is_investigated=triple.is_investigated,
            direction=triple.direction,
            family=family,
            is_inverse=is_inverse,
            subject_topic=self._get_topic_key(triple.subject_topic_index),
            object_topic=self._get_topic_key(triple.object_topic_index),
        )

    def _classify_argument(self, term: LinkedTerm, label: str) -> ArgumentClass:
        """Return the semantic groups of `term`, which is written as `label`, with its type as one more."""
        groups = self._lexicon.get_groups(term.concept_key or term.key)
        semantic_type = self._lexicon.get_type(term.key, label, self._lexicon.main_domain or "physics")
        return ArgumentClass(term.key, (*groups, semantic_type) if semantic_type else groups)

    def _get_topic_key(self, term_index: int | None) -> str | None:
        """Return the key of the term at `term_index` if it is a mention, and so an object of the paper."""
        term = None if term_index is None else self._linked_terms[term_index]
        return term.key if term and term.is_mention else None


def _is_informative(triple: ParsedTriple, source: LinkedTerm, target: LinkedTerm) -> bool:
    """Return False for a `triple` between fragments of names, or between two words that nobody searches."""
    if source.key == target.key or (source.is_fragment and target.is_fragment):
        return False
    if triple.type in _PHRASE_INTERNAL_TYPES:
        return source.is_informative or target.is_informative  # not "upper modifies limit"
    return triple.type != "grammatical" or not (source.is_fragment or target.is_fragment)


def _is_in_one_phrase(terms: Sequence[ParsedTerm], first_index: int, second_index: int) -> bool:
    """Return True if two of `terms`, given by index, are nested in one phrase, as in "X-induced Y"."""
    return all(
        term.is_nested for term in terms[min(first_index, second_index) : max(first_index, second_index) + 1]
    )


def _is_adjective(modifier: LinkedTerm) -> bool:
    """Return True if `modifier`, though tagged as a noun, is one word that is no term: "ultralight"."""
    return not modifier.is_mention and " " not in modifier.key


def _reverse_relation(relation: Relation, predicate: str) -> Relation:
    """Return `relation` worded from its object to its subject, with `predicate`."""
    return replace(
        relation,
        subject=relation.object,
        predicate=predicate,
        object=relation.subject,
        type=get_relation_type(predicate) if relation.type == "grammatical" else relation.type,
        is_inverse=bool(relation.family) and not relation.is_inverse,
        subject_topic=relation.object_topic,
        object_topic=relation.subject_topic,
    )


def _derive_nested_relations(relation: Relation, source: LinkedTerm, target: LinkedTerm) -> list[Relation]:
    """Return `relation` repeated for the shorter names in its subject `source` and its object `target`."""
    if not (source.shorter_key or target.shorter_key):
        return []
    key_pairs = [(source.shorter_key, target.key), (source.key, target.shorter_key)]
    if relation.semantic_predicate and source.shorter_key and target.shorter_key:
        key_pairs.append((source.concept_key, target.concept_key))
    return [
        replace(relation, subject=subject_key, object=object_key, is_nested=True)
        for subject_key, object_key in key_pairs
        if subject_key and object_key and subject_key != object_key
    ]
