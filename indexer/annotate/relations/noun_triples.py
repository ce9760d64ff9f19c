"""Extraction of triples without a verb: from nominalizations, appositions, possessives and prepositions."""

import re

from facetry.text.generic_nouns import GENERIC_NOUNS
from facetry.text.negation import ABSENCE_CUES
from indexer.annotate.relations import direction, word_lists
from indexer.annotate.relations.appositions import find_apposition_anchor, find_appositive_name
from indexer.annotate.relations.arguments import ArgumentResolver
from indexer.annotate.relations.instrument_triples import add_noun_instrument_triples
from indexer.annotate.relations.modality import Modality
from indexer.annotate.relations.noun_predicates import add_purpose_triples, add_role_triples
from indexer.annotate.relations.triple_builder import TripleBuilder
from indexer.annotate.terms.bracketing import is_known_phrase
from indexer.annotate.terms.keys import get_key

_CAUSAL_PREPOSITIONS = (["due", "to"], ["secondary", "to"])
_LOCATIVE_PREPOSITIONS = frozenset(["in", "around", "near", "inside", "from"])
_DEPENDENT_DEPS = frozenset(["conj", "appos", "poss", "relcl", "amod"])
_EVENT_NOUN_PATTERN = re.compile(r"\w+(?:ion|ment|[ae]nce|[sv]al|ure|ing)")


def extract_noun_triples(builder: TripleBuilder) -> None:
    """Add to `builder` the triples that the noun phrases of its clause express.

    Call it after `extract_verb_triples`, so that a verb's argument does not also form a connection.
    """
    tree, resolver = builder.tree, builder.resolver
    for noun in tree.noun_phrases:
        noun_key, builder.anchor = get_key(tree.words[noun]), noun
        add_noun_instrument_triples(builder, noun, noun_key)
        if noun_key in word_lists.FRAMES_BY_NOUN or noun_key in word_lists.PREDICATE_BY_RECIPROCAL_NOUN:
            _add_nominalization_triples(builder, noun, noun_key)
        # In "damping in X due to Y", X is only the location.
        if tree.words[noun + 1 : noun + 3] in _CAUSAL_PREPOSITIONS and not (
            tree.get_word(tree.heads[noun]) in ("in", "on", "at") or noun_key in GENERIC_NOUNS
        ):
            causes = tree.find_children(noun + 1, "pobj") + tree.find_children(noun + 2, "pobj")
            modality = builder.modality_analyzer.infer_presupposed_modality(noun)
            builder.add_triples([noun], " ".join(tree.words[noun + 1 : noun + 3]), causes, modality)
        if (term_index := resolver.term_index_by_head.get(noun)) is not None:
            phrases = list(resolver.iter_prepositional_phrases(noun))
            _add_dependent_triples(builder, noun, term_index)
            _add_example_triples(builder, noun, phrases)
            _add_preposition_triples(resolver, noun, term_index, phrases)


def _add_example_triples(builder: TripleBuilder, noun: int, phrases: list[tuple[str, int]]) -> None:
    """Add the triples of a role after `noun` ("X as a probe of Y"), or at it ("probes of Y such as X")."""
    tree, modality_analyzer = builder.tree, builder.modality_analyzer
    for preposition, complement in phrases:
        if preposition in ("including", "like") or tree.get_word(tree.heads[complement] - 1) == "such":
            add_role_triples(builder, [complement], noun, Modality())
        elif preposition == "as":
            modality = modality_analyzer.infer_presupposed_modality(noun)
            # To study X as a candidate is to call it one, and to name it as a treatment is not to show it.
            role = get_key(tree.words[complement])
            is_investigated = (
                modality.is_investigated
                or role in word_lists.VERB_BY_PURPOSE_NOUN
                or (modality_analyzer.is_topic(noun) and role != "candidate")
            )
            add_role_triples(builder, [noun], complement, modality._replace(is_investigated=is_investigated))


def _add_nominalization_triples(builder: TripleBuilder, noun: int, noun_key: str) -> None:
    """Add the triples of the nominalization `noun`: "inhibition of Y by X" gives (X, "inhibit", Y)."""
    tree, resolver, modality_analyzer = builder.tree, builder.resolver, builder.modality_analyzer
    if not (complements := resolver.collect_noun_complements(noun)):
        return
    if tree.get_word(tree.heads[noun]) == "without":
        return  # "without interactions between X and Y" is a condition, and denies nothing
    if noun_key in word_lists.FACTIVE_NOUNS:
        modality = modality_analyzer.apply_noun_cues(modality_analyzer.infer_presupposed_modality(noun), noun)
        modality = modality._replace(
            is_investigated=modality.is_investigated or modality_analyzer.is_topic(noun)
        )
    else:
        modality = modality_analyzer.infer_nominal_modality(noun)
    sign = direction.get_manner_sign(tree, noun) if noun_key in word_lists.PREDICATE_BY_RECIPROCAL_NOUN else 0
    if (
        noun_key in word_lists.RISK_NOUNS
        and (modifier := direction.find_signed_modifier(tree, noun)) is not None
    ):
        sign = direction.SIGN_BY_ADJECTIVE[tree.words[modifier]]
    if noun_key in word_lists.PREDICATE_BY_RECIPROCAL_NOUN and "between" in complements:
        arguments = resolver.resolve_arguments(complements["between"], is_effect=True)
        resolver.used_arguments.add(complements["between"])
        predicate = word_lists.PREDICATE_BY_RECIPROCAL_NOUN[noun_key]
        # In "between A, B and C" it is unknown which of them are on one side.
        modality = modality._replace(is_qualified=modality.is_qualified or len(arguments) > 2)
        builder.add_argument_triples(arguments[:1], predicate, arguments[1:], modality, sign)
        return
    for subject_preposition, predicate, object_preposition in word_lists.FRAMES_BY_NOUN.get(noun_key, ()):
        if object_preposition not in complements:
            continue
        object_token = complements[object_preposition]
        if subject_preposition in complements:
            # "The efficacy of X in the treatment of Y" is about Y.
            is_purpose = (
                get_key(tree.words[object_token]) in word_lists.VERB_BY_PURPOSE_NOUN and " " in predicate
            )
            purpose_objects = resolver.find_prepositional_objects(object_token, "of") if is_purpose else []
            if noun_key in word_lists.RISK_NOUNS and sign < 0:
                predicate = predicate.replace(" ", " decreased ", 1)
            subject = complements[subject_preposition]
            builder.add_triples([subject], predicate, purpose_objects or [object_token], modality, sign)
            resolver.used_arguments.add(subject)
            return
        if not subject_preposition and (modifiers := resolver.find_modifier_arguments(noun)):
            objects = resolver.resolve_arguments(object_token, is_clinical=True)
            builder.add_argument_triples(modifiers, predicate, objects, modality)
            return
    if noun_key in word_lists.VERB_BY_PURPOSE_NOUN and tree.deps[noun] == "pobj":
        means = tree.heads[tree.heads[noun]]
        is_generic = get_key(tree.words[means]) in GENERIC_NOUNS
        is_comparator = tree.get_word(tree.heads[means]) in ("than", "to", "with")
        if (
            means in tree.noun_phrases
            and not (is_generic or is_comparator)
            and tree.deps[means] not in ("attr", "appos")
        ):
            # "X for the treatment of Y" does not say that it works.
            add_purpose_triples(builder, [means], means, Modality(is_investigated=True))


def _add_apposition_triples(builder: TripleBuilder, name: int, description: int) -> None:
    """Add the triples that say that `name` is its `description`."""
    if not add_role_triples(builder, [name], description, Modality()):
        if builder.resolver.find_prepositional_objects(description, "for"):
            add_purpose_triples(builder, [name], description, Modality())
        is_indefinite = any(
            builder.tree.words[child] in ("a", "an") for child in builder.tree.children[description]
        )
        builder.add_triples([name], "be", [description], Modality(is_qualified=not is_indefinite))


def _add_dependent_triples(builder: TripleBuilder, noun: int, term_index: int) -> None:
    """Add triples for the conjuncts, appositives, possessors and postposed adjectives of `noun`."""
    tree, resolver = builder.tree, builder.resolver
    term_index_by_head, terms = resolver.term_index_by_head, resolver.terms
    for child in tree.children[noun]:
        dep = tree.deps[child]
        if dep not in _DEPENDENT_DEPS:
            continue
        modality = Modality(False, terms[term_index].is_hedged, terms[term_index].is_investigated)
        if (
            dep == "conj"
            and child in term_index_by_head
            and not (terms[term_index].is_auxiliary or terms[term_index_by_head[child]].is_auxiliary)
        ):
            resolver.link_terms(term_index, "and", term_index_by_head[child], "connection")
        elif dep == "appos" and (anchor := find_apposition_anchor(tree, child)) is not None:
            _add_apposition_triples(builder, anchor, child)
        elif dep == "appos" and child == find_appositive_name(tree, noun):
            _add_apposition_triples(builder, child, noun)
        elif dep == "poss" and child in term_index_by_head:
            # "The alloy's corrosion resistance" is something that it has; "the drug's removal" is not.
            is_event = (
                _EVENT_NOUN_PATTERN.fullmatch(terms[term_index].key)
                or terms[term_index].key in word_lists.CHANGE_NOUNS
            )
            if not (terms[term_index].is_auxiliary or is_event):
                builder.add_triples([child], "have", [noun], modality)
            else:
                resolver.link_terms(term_index_by_head[child], "combines with", term_index, "compound")
        elif dep == "relcl" and "whose" in tree.words[noun + 1 : noun + 3]:
            possessed = tree.find_child(child, "nsubj") or tree.find_child(child, "nsubjpass")
            if (
                possessed in term_index_by_head
                and tree.get_word(tree.noun_phrases[possessed].start - 1) == "whose"
            ):
                builder.add_triples([noun], "have", [possessed], modality)
        elif (
            dep == "amod"
            and 0 < child - noun < 3
            and tree.words[child].isalpha()
            and tree.get_word(noun + 1) != ","
        ):
            for preposition, object_token in resolver.iter_prepositional_phrases(child):
                # In "reduced the rate more than Y" the comparison belongs to the verb.
                is_degree = tree.words[child] in ("more", "less", "relative")
                if not is_degree and (tree.words[child], preposition) not in ABSENCE_CUES:
                    predicate = f"{tree.words[child]} {preposition}"
                    clause_modality = builder.modality_analyzer.infer_clause_modality(child)
                    builder.add_triples([noun], predicate, [object_token], clause_modality)


def _add_preposition_triples(
    resolver: ArgumentResolver, noun: int, term_index: int, phrases: list[tuple[str, int]]
) -> None:
    """Add a compound triple for each "of" among the `phrases` of `noun`, and a connection for each other."""
    tree, term = resolver.tree, resolver.terms[term_index]
    next_token = tree.noun_phrases[noun].stop
    # In "we study X in Y" the parser attaches the location to the verb, but it also holds for X.
    if (
        next_token < len(tree.words)
        and tree.words[next_token] in _LOCATIVE_PREPOSITIONS
        and tree.deps[noun] in ("dobj", "pobj")
        and tree.heads[next_token] >= 0
        and tree.tags[tree.heads[next_token]][0] == "V"
    ):
        phrases += [(tree.words[next_token], object_token) for object_token in tree.children[next_token][:1]]
    for preposition, object_token in phrases:
        if preposition == "of":
            if term.key not in word_lists.LIGHT_NOUNS and (" " not in term.key or is_known_phrase(term.key)):
                for object_index in resolver.resolve_terms(object_token):
                    resolver.link_terms(object_index, "combines with", term_index, "compound")
        elif (
            preposition in word_lists.CONNECTOR_BY_PREPOSITION
            and not term.is_auxiliary
            and object_token not in resolver.used_arguments
        ):
            is_example = preposition == "as" and tree.get_word(tree.heads[object_token] - 1) == "such"
            predicate = "such as" if is_example else word_lists.CONNECTOR_BY_PREPOSITION[preposition]
            # Examples follow a plural. In "symptoms of X such as" they are of another noun.
            is_qualified = predicate == "such as" and (
                tree.tags[noun] != "NNS"
                or tree.get_word(tree.heads[noun]) == "of"
                or tree.deps[tree.heads[noun]] == "acl"
            )
            for object_index in resolver.resolve_terms(
                object_token, is_clinical=preposition in ("in", "for")
            ):
                resolver.link_terms(
                    term_index, predicate, object_index, "connection", is_qualified=is_qualified
                )
