"""Construction of grammatical triples from tokens, with their modality and direction."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from facetry.models.annotation import Direction
from indexer.annotate.parse_result import ParsedTriple
from indexer.annotate.relations import direction, word_lists
from indexer.annotate.relations.arguments import AUTHORS_TOKEN, Argument, ArgumentResolver
from indexer.annotate.relations.clause_negation import has_restrictive_adjunct
from indexer.annotate.relations.modality import Modality, ModalityAnalyzer
from indexer.annotate.relations.noun_negation import has_negative_determiner, is_contrasted
from indexer.annotate.terms.keys import get_key
from indexer.annotate.triple_filter.syntax_features import extract_syntax_features

_DIRECTION_BY_SIGN: dict[int, Direction] = {1: "increase", -1: "decrease"}
_INTERVENTION_ADJECTIVES = frozenset(["effective", "efficacious", "safe"])
_UNIT_PATTERN = re.compile(r"/|-[123]$|⁻")
_MAX_OBJECTS = 8


class _Operand(NamedTuple):
    """An argument of a triple, with what the words around its term add to the triple."""

    term_index: int | None  # None for the authors
    nouns: tuple[int, ...] = ()  # as in `Argument`
    topic_index: int | None = None
    modifier_sign: int = 0  # "reduced X"
    noun_sign: int = 0  # "a loss of X"
    measure_words: tuple[str, ...] = ()  # the nouns before the term that the predicate keeps: "risk of"
    is_negated: bool = False
    is_hedged: bool = False

    @property
    def sign(self) -> int:
        return direction.multiply_signs(self.modifier_sign, self.noun_sign)


_AUTHORS = _Operand(None)


class TripleBuilder:
    """Adds grammatical triples between the terms of `resolver` to its sentence."""

    def __init__(self, resolver: ArgumentResolver, modality_analyzer: ModalityAnalyzer) -> None:
        self.resolver, self.tree, self.modality_analyzer = resolver, resolver.tree, modality_analyzer
        self.anchor = 0  # the verb or noun whose rules are being applied

    def add_triples(
        self,
        subjects: Sequence[int],
        predicate: str,
        objects: Sequence[int],
        modality: Modality,
        sign: int = 0,
    ) -> None:
        """Add a triple for each informative pair of the tokens `subjects` and `objects`.

        `sign` is the direction that a modifier gives `predicate`: -1 for "inversely".
        """
        resolver, verb = self.resolver, predicate.partition(" ")[0]
        is_clinical = verb in word_lists.CLINICAL_PREDICATE_WORDS
        is_by_authors = AUTHORS_TOKEN in subjects
        if predicate == "be" and not all(map(self._is_class_name, objects)):
            modality = modality._replace(is_qualified=True)
        is_effect = not is_by_authors and direction.get_wording_family(predicate) in direction.EFFECT_FAMILIES
        is_study_topic = is_by_authors and verb in word_lists.STUDY_VERBS
        object_arguments = [
            argument
            for token in objects
            for argument in resolver.resolve_arguments(token, is_clinical, is_study_topic, is_effect)
        ][:_MAX_OBJECTS]
        if not object_arguments:
            return
        resolver.used_arguments.update(objects)
        self.add_argument_triples(
            None if is_by_authors else resolver.resolve_subjects(subjects, predicate, is_clinical, is_effect),
            predicate,
            object_arguments,
            modality,
            sign,
        )

    def add_argument_triples(
        self,
        subjects: Sequence[Argument] | None,
        predicate: str,
        objects: Sequence[Argument],
        modality: Modality,
        sign: int = 0,
    ) -> None:
        """Add a triple for each pair of resolved `subjects` (None for the authors) and `objects`."""
        terms = self.resolver.terms
        family = direction.get_wording_family(predicate) if subjects is not None else ""
        is_effect = family in direction.EFFECT_FAMILIES
        sources = [_AUTHORS] if subjects is None else self._build_subject_operands(subjects, is_effect)
        for target in (self._build_operand(argument, is_effect) for argument in objects) if sources else ():
            assert target.term_index is not None
            object_term = terms[target.term_index]
            for source in sources:
                subject_term = None if source.term_index is None else terms[source.term_index]
                is_generic = object_term.is_auxiliary and (not subject_term or subject_term.is_auxiliary)
                if is_generic or (subject_term and subject_term.key == object_term.key):
                    continue
                if is_effect:
                    self._add_effect_triple(source, predicate, target, modality, sign)
                elif source.noun_sign >= 0:
                    # "The lack of X limits Y" says nothing of X, and "shows a lack of Y" negates Y.
                    is_absent = target.noun_sign < 0
                    is_qualified = modality.is_qualified or min(source.sign, target.modifier_sign) < 0
                    self._append_triple(
                        source,
                        predicate,
                        target._replace(is_negated=True) if is_absent else target,
                        modality._replace(is_qualified=is_qualified or is_absent),
                        sign,
                    )

    def add_property_triples(self, subjects: Sequence[int], adjective: int, modality: Modality) -> None:
        """Add a "be" triple from each of `subjects` to the predicative `adjective`: "the halo is stable"."""
        resolver, tree = self.resolver, self.tree
        arguments = [
            Argument(index, (noun,))
            for token in subjects
            for noun in tree.get_conjuncts(token)
            if (index := resolver.term_index_by_head.get(noun)) is not None
            and not resolver.terms[index].is_auxiliary
        ]
        if tree.words[adjective] in _INTERVENTION_ADJECTIVES:  # "both doses of X were safe"
            arguments = resolver.resolve_subjects(subjects, "be")
        if arguments:
            target = _Operand(resolver.collector.add_adjective(tree, adjective), (adjective,))
            for source in self._build_subject_operands(arguments, is_effect=False):
                self._append_triple(source, "be", target, modality._replace(is_qualified=True), 0)

    def _add_effect_triple(
        self, source: _Operand, predicate: str, target: _Operand, modality: Modality, sign: int
    ) -> None:
        """Add the triple of a `predicate` that changes its object, worded for more of its subject."""
        family = direction.get_wording_family(predicate)
        if family in direction.ASSOCIATION_FAMILIES and _list_risk_words(source) and not target.measure_words:
            source, target = target, source  # "a higher risk of Y was associated with X"
        verb_sign = direction.SIGN_BY_FAMILY.get(family, 0)
        # "Raises the reduced level of Y" raises it.
        modifier_sign = direction.multiply_signs(sign, 0 if verb_sign > 0 else target.modifier_sign)
        sign = direction.multiply_signs(direction.multiply_signs(verb_sign, modifier_sign), target.noun_sign)
        measure_words = target.measure_words
        if source.sign < 0:
            # "A loss of X causes Y" does not say that X causes or prevents Y, only that they are linked.
            sign = modifier_sign = -(sign or 1)
            predicate = "associated with"
            measure_words = _list_risk_words(target)
        words = [predicate, *(["decreased"] if modifier_sign < 0 else []), *measure_words[:2]]
        self._append_triple(source, " ".join(words), target, modality, sign)

    def _append_triple(
        self, source: _Operand, predicate: str, target: _Operand, modality: Modality, sign: int
    ) -> None:
        """Append one triple, with the negation and the restrictions of its operands."""
        assert target.term_index is not None
        if self._crosses_anchor(source) or self._crosses_anchor(target):
            return
        if self._is_unit(target.nouns[-1]):
            return
        is_placebo = source.term_index is not None and self.resolver.terms[source.term_index].key == "placebo"
        if is_placebo and (modality.is_investigated or predicate.startswith("associated")):
            return  # the control arm in "X or placebo for the treatment of Y"
        is_negated = modality.is_negated or source.is_negated or target.is_negated
        is_partial_denial = is_negated and self._is_partial_denial(source, predicate, target)
        self.resolver.triples.append(
            ParsedTriple(
                source.term_index,
                predicate,
                target.term_index,
                "grammatical",
                is_negated,
                modality.is_hedged or target.is_hedged,
                modality.is_comparison,
                modality.is_investigated and source.term_index is not None,
                modality.is_qualified or is_partial_denial,
                _DIRECTION_BY_SIGN.get(sign),
                None if source.topic_index == target.term_index else source.topic_index,
                target.topic_index,
                extract_syntax_features(self.tree, self.anchor, source.nouns, target.nouns),
            )
        )

    def _is_single_word(self, noun: int) -> bool:
        """Return True if `noun` has no modifier in its phrase."""
        return len(self.tree.noun_phrases.get(noun, ())) <= 1

    def _is_unit(self, noun: int) -> bool:
        """Return True if `noun` is the compound unit of a number: "138 mEq/L", "2 min-1"."""
        return (
            noun > 0
            and self.tree.tags[noun - 1] == "CD"
            and bool(_UNIT_PATTERN.search(self.tree.words[noun]))
        )

    def _crosses_anchor(self, operand: _Operand) -> bool:
        """Return True if `operand` is coordinated across the anchor: Z in "X related to Y, and Z"."""
        if (
            not operand.nouns
            or (first := operand.nouns[0]) <= self.anchor
            or first not in self.tree.noun_phrases
        ):
            return False
        while self.tree.deps[first] == "conj":
            first = self.tree.heads[first]
        return first <= self.anchor and first in self.tree.noun_phrases

    def _is_partial_denial(self, source: _Operand, predicate: str, target: _Operand) -> bool:
        """Return True if the sentence restricts the denial of `predicate` beyond what its triple says."""
        return (
            source.sign < 0
            or (predicate == "be" and not all(map(self._is_single_word, target.nouns)))  # "not a potent X"
            or self.resolver.is_restricted(source.nouns)
            or self.resolver.is_restricted(target.nouns)
            or has_restrictive_adjunct(self.tree, self.anchor, predicate, source.nouns + target.nouns)
        )

    def _build_subject_operands(self, subjects: Sequence[Argument], is_effect: bool) -> list[_Operand]:
        """Return `subjects` as operands, except Y in "X but not Y fully blocks Z", which may in part."""
        has_cues = self.modality_analyzer.negation.has_cues
        return [
            self._build_operand(subject, is_effect)
            for subject in subjects
            if not (has_cues and any(is_contrasted(self.tree, noun) for noun in subject.nouns))
        ]

    def _build_operand(self, argument: Argument, is_effect: bool) -> _Operand:
        """Return `argument` as an operand. If `is_effect`, its term loses an adjective that has a sign."""
        tree, resolver, index = self.tree, self.resolver, argument.term_index
        modifier_sign = noun_sign = 0
        measure_words = []
        is_negated = False
        is_modifier_term = resolver.terms[index].is_nested
        for position, noun in enumerate(argument.nouns, 1):
            key, is_last = get_key(tree.words[noun]), position == len(argument.nouns)
            is_negated = is_negated or self._is_negated(noun, argument)
            if (modifier := direction.find_signed_modifier(tree, noun)) is not None:
                is_in_key = is_last and tree.words[modifier] in resolver.terms[index].key.split()
                unsigned_index = resolver.find_term_after(noun, modifier) if is_in_key and is_effect else None
                if unsigned_index is not None or not is_in_key:
                    index = index if unsigned_index is None else unsigned_index
                    adjective_sign = direction.SIGN_BY_ADJECTIVE[tree.words[modifier]]
                    modifier_sign = direction.multiply_signs(modifier_sign, adjective_sign)
            if is_last and not is_modifier_term:
                break
            change_sign = direction.SIGN_BY_CHANGE_NOUN.get(key, 0)
            noun_sign = direction.multiply_signs(noun_sign, change_sign)
            if change_sign or key in word_lists.MEASURE_NOUNS:
                measure_words.append(
                    f"{key} {'in' if change_sign and key in word_lists.CHANGE_NOUNS else 'of'}"
                )
        return _Operand(
            index,
            argument.nouns,
            None if is_modifier_term else resolver.find_topic_term(argument.nouns[-1]),
            modifier_sign,
            noun_sign,
            tuple(measure_words),
            is_negated,
            self.modality_analyzer.has_hedge_adjective(argument.nouns[0]),
        )

    def _is_class_name(self, noun: int) -> bool:
        """Return True if `noun` can name a class, unlike in "the source of Y" and "a sample of Y"."""
        tree = self.tree
        return noun in self.resolver.term_index_by_head and (
            not self.resolver.find_prepositional_objects(noun, "of")
            and all(
                tree.words[child] in ("a", "an", "the") for child in tree.find_children(noun, "det", "poss")
            )
        )

    def _is_negated(self, noun: int, argument: Argument) -> bool:
        """Return True if `noun` is contrasted, or is the outermost noun of `argument` and has a negation."""
        tree = self.tree
        if not self.modality_analyzer.negation.has_cues:
            return tree.words[noun] == "none" and noun == argument.nouns[0]
        if is_contrasted(tree, noun):
            return True
        if noun != argument.nouns[0]:
            return any(tree.words[child] == "no" for child in tree.children[noun])
        return tree.words[noun] in ("none", "neither") or has_negative_determiner(tree, noun)


def _list_risk_words(operand: _Operand) -> tuple[str, ...]:
    """Return those of the `measure_words` of `operand` that name a risk."""
    return tuple(words for words in operand.measure_words if words.split()[0] in word_lists.RISK_NOUNS)
