"""Resolution of the tokens that an extraction rule selects to the terms that are a triple's arguments."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from facetry.models.annotation import RelationType
from facetry.text.generic_nouns import ABSTRACT_NOUNS
from indexer.annotate.parse_result import ParsedTriple
from indexer.annotate.relations import word_lists
from indexer.annotate.relations.direction import SIGN_BY_CHANGE_NOUN
from indexer.annotate.syntax.tree import DependencyTree
from indexer.annotate.terms.extraction import TermCollector
from indexer.annotate.terms.keys import get_key

AUTHORS_TOKEN = -1  # stands for the paper's authors in a list of subject tokens
_MAX_LIGHT_NOUN_DEPTH = 3
_MAX_CONJUNCTS = 8  # for each argument of a triple, since two long lists would give a triple for every pair
_CIRCUMSTANCE_PREPOSITIONS = frozenset(
    ["in", "at", "over", "during", "after", "under", "within", "throughout"]
)


class Argument(NamedTuple):
    """A term that a token stands for."""

    term_index: int  # in the sentence's terms
    nouns: tuple[int, ...]  # from the token to the head of the term's phrase: ("use", "aspirin")


class ArgumentResolver:
    """Adds the noun phrases of `tree` to `collector` as terms, and finds the terms that tokens stand for."""

    def __init__(self, tree: DependencyTree, collector: TermCollector) -> None:
        self.tree, self.collector = tree, collector
        self.terms, self.triples = collector.terms, collector.triples
        self.term_index_by_head = collector.add_noun_phrases(tree)
        self.used_arguments: set[int] = set()  # they are in a grammatical triple and need no connection

    def link_terms(
        self,
        subject_index: int,
        predicate: str,
        object_index: int,
        relation_type: RelationType,
        *,
        is_qualified: bool = False,
    ) -> None:
        """Add a connection or compound triple between two terms, unless it is uninformative."""
        subject_term, object_term = self.terms[subject_index], self.terms[object_index]
        if object_term.is_negated and relation_type == "connection" and predicate not in ("and", "without"):
            return  # "in the absence of X"
        if subject_term.key != object_term.key and not (
            object_term.is_auxiliary and (subject_term.is_auxiliary or relation_type == "connection")
        ):
            self.triples.append(
                ParsedTriple(subject_index, predicate, object_index, relation_type, is_qualified=is_qualified)
            )

    def resolve_subjects(
        self, tokens: Sequence[int], predicate: str, is_clinical: bool = False, is_effect: bool = False
    ) -> list[Argument]:
        """Return the terms that `tokens` stand for as the subjects of `predicate`.

        A generic subject needs a plain verb: "the model predicts Y" is informative, "is applied to Y" is not.
        """
        is_plain_verb = " " not in predicate and predicate != "be"
        return [
            argument
            for token in tokens
            if token != AUTHORS_TOKEN and get_key(self.tree.words[token]) not in word_lists.STUDY_NOUNS
            for argument in self.resolve_arguments(token, is_clinical, is_effect=is_effect)
            if not self.terms[argument.term_index].is_auxiliary
            or (is_plain_verb and not self.find_prepositional_objects(argument.nouns[-1], "of"))
        ]

    def is_restricted(self, nouns: tuple[int, ...]) -> bool:
        """Return True if the argument with `nouns` is more than its term: "some X", "X in quark stars"."""
        tree = self.tree
        for noun in nouns:
            phrase = tree.noun_phrases.get(noun, range(noun, noun + 1))
            if not word_lists.RESTRICTIVE_WORDS.isdisjoint(
                tree.words[max(phrase.start - 2, 0) : phrase.stop + 1]
            ):
                return True
            if tree.get_word(phrase.start - 1) == "neither" and not tree.has_child(noun, "conj"):
                return True  # "neither galaxy" is about two particular ones
            if tree.has_child(noun, "relcl", "acl") or any(
                not any(conjunct in nouns for conjunct in tree.get_conjuncts(complement))
                for _, complement in self.iter_prepositional_phrases(noun)
            ):
                return True
        return False

    def find_topic_term(self, noun: int) -> int | None:
        """Return the index of the term that `noun` is an aspect of: "neutrino" in "the mass of neutrinos"."""
        complements = self.find_shared_complements(noun)
        indexes = self.resolve_terms(complements[0]) if complements else []
        return indexes[0] if indexes and not self.terms[indexes[0]].is_auxiliary else None

    def find_abstract_noun_complement(self, noun: int) -> list[int]:
        """Return the token that an abstract `noun` is about, or []: Y in "the formation of Y"."""
        index, word = self.term_index_by_head.get(noun), get_key(self.tree.words[noun])
        is_generic = noun in self.tree.noun_phrases and (index is None or self.terms[index].is_auxiliary)
        is_abstract = is_generic and (word in ABSTRACT_NOUNS or word in word_lists.ASPECT_NOUNS)
        return (
            [
                complement
                for complement in self.find_prepositional_objects(noun, "of")[:1]
                if self.resolve_terms(complement)
            ]
            if is_abstract
            else []
        )

    def resolve_terms(self, token: int, is_clinical: bool = False) -> list[int]:
        """Return the index of each term that `resolve_arguments` finds for `token`."""
        return [argument.term_index for argument in self.resolve_arguments(token, is_clinical)]

    def resolve_arguments(
        self,
        token: int,
        is_clinical: bool = False,
        is_study_topic: bool = False,
        is_effect: bool = False,
        outer_nouns: tuple[int, ...] = (),
    ) -> list[Argument]:
        """Return the terms that `token` and its conjuncts stand for, skipping light nouns.

        If `is_clinical`, "patients with Y" stands for Y. If `is_study_topic`, so does "a model of Y", and if
        `is_effect`, "a drop in Y" and "Y risk".
        """
        tree, arguments = self.tree, []
        for noun in tree.get_conjuncts(token):
            index, word = self.term_index_by_head.get(noun), get_key(tree.words[noun])
            nouns = (*outer_nouns, noun)
            is_transparent = index is None or (self.terms[index].is_auxiliary and word not in ABSTRACT_NOUNS)
            is_change = is_effect and word in SIGN_BY_CHANGE_NOUN
            is_light_noun = is_transparent or (
                (
                    word in word_lists.LIGHT_NOUNS
                    or is_change
                    or (is_effect and word in word_lists.MEASURE_NOUNS)
                    or (is_study_topic and word in ABSTRACT_NOUNS)
                )
                and self.is_simple_noun(noun)
            )
            is_light_head = word in word_lists.LIGHT_HEADS or (
                is_clinical and word in word_lists.PERSON_NOUNS
            )
            is_light_noun |= is_light_head and word in word_lists.LIGHT_NOUNS
            is_risk = is_effect and word in word_lists.RISK_NOUNS
            complements = (
                ((is_light_noun or is_risk) and self.find_shared_complements(noun))
                or (is_light_noun and is_change and self.find_prepositional_objects(noun, "in"))
                or (is_risk and self.is_simple_noun(noun) and self.find_prepositional_objects(noun, "for"))
                or (is_light_head and self.find_prepositional_objects(noun, "with"))
            )
            if complements and len(outer_nouns) < _MAX_LIGHT_NOUN_DEPTH:
                arguments += self.resolve_arguments(
                    complements[0], is_clinical, is_study_topic, is_effect, nouns
                )
            elif (is_light_head or is_risk) and (modifiers := self.find_modifier_arguments(noun)):
                arguments.append(Argument(modifiers[0].term_index, nouns))
            elif index is not None and not is_transparent:
                arguments.append(Argument(index, nouns))
        return arguments[:_MAX_CONJUNCTS]

    def is_simple_noun(self, noun: int) -> bool:
        """Return True if `noun` does not end a noun compound: "a high dose", but not "a radiation dose"."""
        return len(self.tree.noun_phrases.get(noun, ())) <= 1 or self.tree.tags[noun - 1] not in ("NN", "NNP")

    def find_modifier_arguments(self, noun: int) -> list[Argument]:
        """Return [the longest term that modifies `noun`], or []: "aspirin" in "aspirin therapy"."""
        terms, modifier_end = self.terms, self.tree.spans[noun - 1][1]
        candidates = [
            index
            for index in self.list_nested_terms(noun)
            if terms[index].end == modifier_end
            and not terms[index].is_auxiliary
            and terms[index].key not in word_lists.REGIMEN_WORDS
        ]
        return (
            [Argument(min(candidates, key=lambda index: terms[index].start), (noun,))] if candidates else []
        )

    def find_term_after(self, noun: int, modifier: int) -> int | None:
        """Return the index of the term that the phrase of `noun` has after `modifier`, if any."""
        span = self.tree.spans[modifier + 1][0], self.tree.spans[self.tree.noun_phrases[noun].stop - 1][1]
        terms = self.terms
        return next(
            (
                index
                for index in self.list_nested_terms(noun)
                if (terms[index].start, terms[index].end) == span
            ),
            None,
        )

    def list_nested_terms(self, noun: int) -> range:
        """Return the indexes of the terms inside the phrase of `noun`."""
        if noun not in self.term_index_by_head:
            return range(0)
        start = stop = self.term_index_by_head[noun] + 1
        while stop < len(self.terms) and self.terms[stop].is_nested:
            stop += 1
        return range(start, stop)

    def iter_prepositional_phrases(self, token: int) -> Iterator[tuple[str, int]]:
        """Yield (preposition, object token) for each prepositional phrase that follows its head `token`."""
        tree = self.tree
        for child in tree.children[token]:
            if child > token and tree.deps[child] in ("prep", "agent", "dative"):
                for preposition in tree.get_conjuncts(child):
                    if (object_token := tree.find_child(preposition, "pobj")) is not None:
                        yield tree.words[preposition], object_token

    def find_prepositional_objects(self, token: int, preposition: str) -> list[int]:
        """Return the objects of each `preposition` that depends on `token`."""
        return [
            object_token
            for word, object_token in self.iter_prepositional_phrases(token)
            if word == preposition
        ]

    def find_shared_complements(self, noun: int) -> list[int]:
        """Return the objects of the "of" of `noun`, or of its conjunct: Y in "the size and shape of Y"."""
        tree = self.tree
        if complements := self.find_prepositional_objects(noun, "of"):
            return complements
        conjunct = tree.find_child(noun, "conj")
        is_shared = (
            conjunct is not None
            and conjunct > noun
            and self.is_simple_noun(noun)
            and not tree.has_child(noun, "prep")
            and not tree.has_child(conjunct, "det")
        )
        return self.find_shared_complements(conjunct) if is_shared and conjunct else []

    def collect_noun_complements(self, noun: int) -> dict[str, int]:
        """Return the object of each preposition after `noun`, wherever it is attached: "effect of X on Y"."""
        object_by_preposition: dict[str, int] = {}
        queue = [noun]
        for token in queue:
            for preposition, object_token in self.iter_prepositional_phrases(token):
                object_by_preposition.setdefault(preposition, object_token)
                if preposition == "of" and len(queue) < 6:
                    queue += self.tree.get_conjuncts(object_token)
        head = self.tree.heads[noun]
        if self.tree.deps[noun] == "dobj":
            for preposition, object_token in self.iter_prepositional_phrases(head):
                if object_token > noun and preposition != "by":
                    object_by_preposition.setdefault(preposition, object_token)
        return object_by_preposition


def find_prepositional_arguments(resolver: ArgumentResolver, verb: int) -> list[tuple[str, int]]:
    """Return (preposition, object) for the first prepositional argument of `verb`, and a "to" after it.

    Its conjuncts count too. Any later prepositional phrase is taken for an adjunct of time or location.
    """
    tree = resolver.tree
    phrases = [
        phrase
        for phrase in resolver.iter_prepositional_phrases(verb)
        if phrase[0] not in word_lists.ADJUNCT_PREPOSITIONS
    ]
    while phrases and (phrases[0][1] < verb or _is_adjunct(resolver, *phrases[0])):
        del phrases[0]
    if not phrases or any(verb < noun < tree.heads[phrases[0][1]] for noun in resolver.term_index_by_head):
        return []
    first_preposition = tree.heads[phrases[0][1]]
    return [
        phrases[0],
        *(
            phrase
            for position, phrase in enumerate(phrases[1:])
            if tree.heads[tree.heads[phrase[1]]] == first_preposition
            or (not position and phrase[0] in ("to", "into"))
        ),
    ]


def find_adverbial_arguments(resolver: ArgumentResolver, verb: int) -> list[tuple[str, int]]:
    """Return [(adverb and preposition, object)] for `verb` in "operates far from equilibrium", or []."""
    tree, adverb = resolver.tree, verb + 1
    if (
        adverb not in tree.children[verb]
        or tree.deps[adverb] != "advmod"
        or tree.words[adverb].endswith("ly")
    ):
        return []
    phrases = [*resolver.iter_prepositional_phrases(adverb)][:1]
    return [(f"{tree.words[adverb]} {preposition}", noun) for preposition, noun in phrases]


def _is_adjunct(resolver: ArgumentResolver, preposition: str, noun: int) -> bool:
    """Return True if `preposition` and `noun` form an adjunct: "in 1995", "as a result"."""
    tree = resolver.tree
    term_indexes = resolver.resolve_terms(noun)
    if find_change_complements(resolver, noun):  # an argument, except in ", with a drop in Y"
        return preposition == "with" and tree.get_word(tree.heads[noun] - 1) == ","
    return (
        not term_indexes
        or (tree.words[noun], preposition) in word_lists.ADJUNCT_IDIOMS
        or tree.get_word(tree.heads[noun] - 1) == "prior"
        or (
            preposition in _CIRCUMSTANCE_PREPOSITIONS - {"in"}
            and get_key(tree.words[noun]) in word_lists.TIME_NOUNS
        )
        or (
            preposition in _CIRCUMSTANCE_PREPOSITIONS
            and all(resolver.terms[index].is_auxiliary for index in term_indexes)
        )
    )


def find_change_complements(resolver: ArgumentResolver, noun: int) -> list[int]:
    """Return the tokens that change, if `noun` names a change: Y in "an increase in Y"."""
    tree = resolver.tree
    is_change = get_key(tree.words[noun]) in word_lists.CHANGE_NOUNS and noun in tree.noun_phrases
    return (
        resolver.find_prepositional_objects(noun, "in") if is_change and resolver.is_simple_noun(noun) else []
    )
