"""Extraction of grammatical triples from verbs, in the active voice wherever the agent is known."""

from indexer.annotate.relations import cues, direction, word_lists
from indexer.annotate.relations.adjective_triples import add_adjective_triples
from indexer.annotate.relations.arguments import (
    AUTHORS_TOKEN,
    find_adverbial_arguments,
    find_prepositional_arguments,
)
from indexer.annotate.relations.clause_negation import is_infinitive
from indexer.annotate.relations.clauses import ClauseAnalyzer
from indexer.annotate.relations.cohort_triples import add_cohort_triples
from indexer.annotate.relations.efficacy_triples import extract_efficacy_triples
from indexer.annotate.relations.instrument_triples import add_verb_instrument_triples
from indexer.annotate.relations.modality import Modality
from indexer.annotate.relations.noun_predicates import (
    add_object_noun_triples,
    add_prepositional_triples,
    add_role_triples,
)
from indexer.annotate.relations.triple_builder import TripleBuilder
from indexer.annotate.syntax.tree import VERB_TAGS
from indexer.annotate.terms.keys import get_key

_NON_CLAUSAL_DEPS = frozenset(["aux", "auxpass", "amod", "compound", "prep", "nmod"])
_RESULT_COMPLEMENT_DEPS = frozenset(["prep", "oprd", "acomp", "ccomp", "advcl"])
_REFLEXIVE_PRONOUNS = frozenset(["itself", "themselves"])
_TEMPORAL_PREPOSITIONS = frozenset(["over", "during", "before", "throughout", "prior"])
_LOCATIVE_PREPOSITIONS = frozenset(
    ["in", "at", "on", "near", "under", "within", "inside", "above", "below", "from"]
)


def extract_verb_triples(builder: TripleBuilder, analyzer: ClauseAnalyzer) -> None:
    """Add to `builder` the triples of each verb that heads a clause of its tree."""
    tree = builder.tree
    extractor = _VerbTripleExtractor(builder, analyzer)
    covered_gerunds = extract_efficacy_triples(builder, analyzer)
    for verb, tag in enumerate(tree.tags):
        is_clause_head = tag in VERB_TAGS and tree.deps[verb] not in _NON_CLAUSAL_DEPS
        if is_clause_head and tree.words[verb].isalpha() and verb not in covered_gerunds:
            builder.anchor = verb
            extractor.extract_triples(verb)


class _VerbTripleExtractor:
    """The extraction rules for the verbs of one tree. A `lemma` includes its particle: "rule out"."""

    def __init__(self, builder: TripleBuilder, analyzer: ClauseAnalyzer) -> None:
        self.builder, self.resolver, self.tree = builder, builder.resolver, builder.tree
        self.analyzer, self.modality_analyzer = analyzer, analyzer.modality_analyzer

    def extract_triples(self, verb: int) -> None:
        """Add the triples of `verb`, by the rules for its voice."""
        tree = self.tree
        subjects = [
            noun
            for noun in self.analyzer.find_subjects(verb)
            if noun == AUTHORS_TOKEN or self.analyzer.is_subject_in_range(noun, verb)
        ]
        lemma = self.analyzer.get_lemma(verb)
        particle = tree.find_child(verb, "prt")
        # "Shows stability up to 1000 K" is not "shows up".
        if particle and (particle == verb + 1 or tree.words[particle : particle + 2] != ["up", "to"]):
            lemma += " " + tree.words[particle]
        instruments = add_verb_instrument_triples(self.builder, self.analyzer, verb, subjects)
        if not subjects and lemma not in word_lists.PREDICATE_BY_PAIRING_VERB:
            return
        if add_cohort_triples(self.builder, self.analyzer, verb, lemma, subjects):
            return
        modality, is_passive = (
            self.modality_analyzer.infer_clause_modality(verb),
            self.analyzer.is_passive(verb),
        )
        if (
            is_passive
            and lemma in word_lists.DITRANSITIVE_VERBS
            and (objects := self.analyzer.find_objects(verb))
        ):
            self.builder.add_triples(subjects, "receive", objects, modality)
        elif subjects != [AUTHORS_TOKEN] and self.is_discourse_verb(verb, lemma):
            return
        elif is_passive:
            self.add_passive_triples(verb, lemma, subjects, modality, has_instrument=bool(instruments))
        elif lemma == "lack":
            objects = self.analyzer.find_objects(verb)
            self.builder.add_triples(
                subjects, "have", objects, modality._replace(is_negated=not modality.is_negated)
            )
        elif subjects == [AUTHORS_TOKEN] or not instruments:
            self.add_active_triples(verb, lemma, subjects, modality)

    def is_discourse_verb(self, verb: int, lemma: str) -> bool:
        """Return True if `verb` only structures the text: "given X", "according to X"."""
        if lemma in word_lists.PREPOSITIONAL_VERBS:
            return self.tree.tags[verb] == "VBN" or self.tree.words[verb] == "following"
        if lemma == "do":  # "more than did placebo"
            return not {"than", "as", "so", "nor"}.isdisjoint(self.tree.words[max(verb - 4, 0) : verb])
        return lemma in word_lists.DISCOURSE_VERBS

    def add_active_triples(self, verb: int, lemma: str, subjects: list[int], modality: Modality) -> None:
        """Add the triples of an active `verb`: with its objects, or else an adjective or prepositions."""
        tree = self.tree
        objects = [
            noun for noun in self.analyzer.find_objects(verb) if tree.words[noun] not in _REFLEXIVE_PRONOUNS
        ]
        if (
            objects
            and lemma in word_lists.PREDICATE_BY_PAIRING_VERB
            and self.add_pairing_triples(verb, lemma, objects[0], modality)
        ):
            return
        if (
            lemma in word_lists.CAUSATIVE_VERBS
            and objects
            and any(
                child > objects[0] and is_infinitive(tree, child)
                for child in tree.find_children(verb, "xcomp", "ccomp")
            )
        ):
            return
        if objects and lemma in word_lists.RESULTATIVE_VERBS and self.has_result_complement(verb, objects[0]):
            return
        # "The causes of Y were A and B" gives the role first.
        is_enumeration = lemma in ("be", "include") and objects and subjects and subjects[0] != AUTHORS_TOKEN
        if is_enumeration and add_role_triples(
            self.builder, objects, subjects[0], modality, is_inverted=True
        ):
            return
        for object_token in objects:
            self.add_transitive_triples(subjects, lemma, object_token, modality, verb)
        if objects:
            return
        if (complement := tree.find_child(verb, "acomp")) is not None:
            for adjective in tree.get_conjuncts(complement) if subjects != [AUTHORS_TOKEN] else ():
                add_adjective_triples(self.builder, subjects, verb, adjective)
            return
        for preposition, object_token in find_prepositional_arguments(
            self.resolver, verb
        ) or find_adverbial_arguments(self.resolver, verb):
            if subjects == [AUTHORS_TOKEN]:
                if (lemma, preposition) in word_lists.AUTHOR_VERB_PREPOSITIONS:
                    self.builder.add_triples(subjects, f"{lemma} {preposition}", [object_token], modality)
            elif preposition == "as" and add_role_triples(self.builder, subjects, object_token, modality):
                continue
            elif lemma != "be" or (
                preposition in _LOCATIVE_PREPOSITIONS and tree.heads[object_token] == verb + 1
            ):
                add_prepositional_triples(
                    self.builder, subjects, f"{lemma} {preposition}", object_token, modality, verb
                )

    def has_result_complement(self, verb: int, object_token: int) -> bool:
        """Return True if `verb` has a complement after `object_token`: "brings X within reach"."""
        deps = self.tree.deps
        return any(
            child > object_token and deps[child] in _RESULT_COMPLEMENT_DEPS
            for child in self.tree.children[verb]
        )

    def is_cohort_or_time(self, lemma: str, preposition: str, noun: int) -> bool:
        """Return True if `preposition` and `noun` only give the cohort or time of the verb `lemma`."""
        if get_key(self.tree.words[noun]) in word_lists.COHORT_NOUNS:
            return lemma != "compare" or preposition == "in"
        return preposition in _TEMPORAL_PREPOSITIONS

    def add_pairing_triples(self, verb: int, lemma: str, direct_object: int, modality: Modality) -> bool:
        """Add the triple between X and Y in "we treated X with Y". Return True if `verb` needs no other."""
        predicate = word_lists.PREDICATE_BY_PAIRING_VERB[lemma]
        preposition = predicate.split()[-1]
        objects = self.resolver.find_prepositional_objects(
            verb, preposition
        ) or self.resolver.find_prepositional_objects(direct_object, preposition)
        objects = [
            noun
            for noun in objects
            if noun > direct_object and self.tree.get_word(self.tree.heads[noun] - 1) != "such"
        ]
        if (
            objects
            and preposition == "as"
            and add_role_triples(self.builder, [direct_object], objects[-1], modality)
        ):
            return False
        self.builder.add_triples([direct_object], predicate, objects[-1:], modality)
        return bool(objects) and lemma in word_lists.BINARY_VERBS

    def add_transitive_triples(
        self, subjects: list[int], lemma: str, object_token: int, modality: Modality, verb: int
    ) -> None:
        """Add the triples of `verb` and its direct object. A relational object joins the predicate."""
        tree, builder = self.tree, self.builder
        if "than" in tree.words[object_token + 1 : object_token + 3]:
            modality = modality._replace(is_comparison=True)
        if lemma == "be" and not self.is_predicate_nominal(object_token):
            return
        if add_object_noun_triples(builder, subjects, lemma, object_token, modality):
            return
        if subjects != [AUTHORS_TOKEN] or lemma not in word_lists.UNINFORMATIVE_VERBS:
            # "Negatively regulates" is a decrease, but "negatively affects" can be any harm.
            sign = direction.get_manner_sign(tree, verb) if lemma in ("regulate", "modulate") else 0
            builder.add_triples(subjects, lemma, [object_token], modality, sign)

    def is_predicate_nominal(self, noun: int) -> bool:
        """Return True if a copula says that its subject is `noun`, unlike in "is vitamin D deficient"."""
        tree = self.tree
        phrase = tree.noun_phrases.get(noun)
        return phrase is None or (
            (tree.tags[phrase.stop : phrase.stop + 1] != ["JJ"] or tree.has_child(noun, "det"))
            and {"least", "less"}.isdisjoint(tree.words[max(phrase.start - 1, 0) : noun])
        )

    def add_passive_triples(
        self, verb: int, lemma: str, subjects: list[int], modality: Modality, *, has_instrument: bool
    ) -> None:
        """Add the triples of a passive `verb`: as active if it has an agent, else as a participle."""
        tree = self.tree
        if subjects == [AUTHORS_TOKEN]:
            return
        has_complement = tree.has_child(verb, "xcomp", "oprd") and lemma in word_lists.RAISING_TO_OBJECT_VERBS
        if not has_complement and (agents := self.resolver.find_prepositional_objects(verb, "by")):
            for subject in () if has_instrument else subjects:
                self.add_transitive_triples(agents, lemma, subject, modality, verb)
            return
        # "X is proposed as Y" and "X is reported to cause Y" do not say that the authors propose or report X.
        is_about_subject = (
            not tree.has_child(verb, "xcomp") or lemma not in cues.HEDGE_GOVERNORS | cues.FINDING_GOVERNORS
        )
        if (
            is_about_subject
            and self.analyzer.has_authors_as_agent(verb)
            and not self.resolver.find_prepositional_objects(verb, "as")
        ):
            for subject in subjects:
                self.add_transitive_triples([AUTHORS_TOKEN], lemma, subject, modality, verb)
        if lemma in word_lists.ADMINISTRATION_VERBS and not self.is_general_statement(verb):
            modality = modality._replace(is_investigated=True)
        for preposition, object_token in (
            () if has_instrument else find_prepositional_arguments(self.resolver, verb)
        ):
            if preposition == "by" or (
                preposition == "as" and add_role_triples(self.builder, subjects, object_token, modality)
            ):
                continue
            if lemma not in word_lists.PROCEDURE_VERBS or not self.is_cohort_or_time(
                lemma, preposition, object_token
            ):
                predicate = f"{tree.words[verb]} {preposition}"
                add_prepositional_triples(self.builder, subjects, predicate, object_token, modality, verb)
        complement = tree.find_child(verb, "oprd")
        if complement is not None and not add_role_triples(self.builder, subjects, complement, modality):
            self.builder.add_triples(subjects, "be", [complement], modality)

    def is_general_statement(self, verb: int) -> bool:
        """Return True if the passive `verb` reports a practice or a success, and not the arm of a study."""
        tree = self.tree
        if tree.words[verb] == "used" and not tree.has_child(verb, "auxpass"):
            return True  # "a drug used for Y"
        return any(tree.words[child] in word_lists.GENERAL_STATEMENT_WORDS for child in tree.children[verb])
