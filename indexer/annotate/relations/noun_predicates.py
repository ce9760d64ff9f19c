"""Triples whose predicate includes a noun: "play role in", "be candidate for", "explain formation of"."""

from facetry.text.generic_nouns import GENERIC_NOUNS
from facetry.text.word_lists import parse_word_set
from indexer.annotate.relations import cues, direction, word_lists
from indexer.annotate.relations.arguments import AUTHORS_TOKEN, find_change_complements
from indexer.annotate.relations.modality import Modality
from indexer.annotate.relations.triple_builder import TripleBuilder
from indexer.annotate.syntax.tree import DependencyTree
from indexer.annotate.terms.keys import get_key
from ontology.semantic_groups import infer_groups_from_key

_COMPLEMENT_PREPOSITIONS = parse_word_set("of in on for to into with about")
_NOUNS_WITH_COMPLEMENT = word_lists.RELATIONAL_NOUNS | {noun for noun, _ in word_lists.VERB_BY_NOMINALIZATION}
# Relational nouns that name an entity when they end a compound: "ACE inhibitor".
_ENTITY_NOUNS = parse_word_set("inhibitor antagonist agonist marker probe source therapy treatment")
_PREDICATE_MODIFIERS = parse_word_set("risk side adverse")  # they stay in "be risk factor for"
_INTERVENTION_NOUNS = parse_word_set("approach option alternative choice strategy")


def add_object_noun_triples(
    builder: TripleBuilder, subjects: list[int], lemma: str, noun: int, modality: Modality
) -> bool:
    """Add triples whose predicate is the verb `lemma` with its object `noun`. Return True if there is one."""
    tree = builder.tree
    if lemma in word_lists.ROLE_VERBS and add_role_triples(builder, subjects, noun, modality):
        return True
    if _is_changed_object(tree, lemma, noun):
        return False
    noun_modality = builder.modality_analyzer.apply_noun_cues(modality, noun)
    if lemma == "be" and is_intervention_noun(tree, noun) and not tree.has_child(noun, "relcl", "acl"):
        # "X is an agonist for the treatment of Y"
        add_purpose_triples(builder, subjects, noun, noun_modality)
    if get_key(tree.words[noun]) in word_lists.EFFICACY_NOUNS and lemma in word_lists.DISPLAY_VERBS:
        if not add_purpose_triples(builder, subjects, noun, noun_modality):
            complements = builder.resolver.find_prepositional_objects(noun, "in")
            builder.add_triples(subjects, "effective in", complements, noun_modality)
        return True
    predicate = word_lists.PREDICATE_BY_RECIPROCAL_NOUN.get(get_key(tree.words[noun]))
    partner = builder.resolver.collect_noun_complements(noun).get("with") if predicate else None
    if predicate and partner and (lemma in word_lists.DISPLAY_VERBS or lemma == "reveal"):
        # "X shows an inverse correlation with Y"
        builder.add_triples(
            subjects, predicate, [partner], noun_modality, direction.get_manner_sign(tree, noun)
        )
        return True
    if match := _find_noun_predicate(builder, lemma, noun, is_by_authors=subjects == [AUTHORS_TOKEN]):
        predicate, complement = match
        builder.add_triples(subjects, predicate, [complement], noun_modality)
        return True
    if _add_dependent_noun_triples(builder, subjects, lemma, noun, noun_modality):
        return True
    return subjects != [AUTHORS_TOKEN] and _add_aspect_triples(builder, subjects, lemma, noun, modality)


def _add_dependent_noun_triples(
    builder: TripleBuilder, subjects: list[int], lemma: str, noun: int, modality: Modality
) -> bool:
    """Add triples whose predicate includes `noun` and its preposition: "be platform for".

    Return True if that preposition has a term as its object.
    """
    tree, resolver = builder.tree, builder.resolver
    key = get_key(tree.words[noun])
    preposition = word_lists.PREPOSITION_BY_DEPENDENT_NOUN.get(key)
    if not preposition or tree.get_word(noun + 1) != preposition:
        return False
    index = resolver.term_index_by_head.get(noun)
    is_bare = index is None or resolver.terms[index].is_auxiliary or resolver.terms[index].key == key
    if not (is_bare or (lemma in word_lists.ROLE_VERBS and resolver.is_simple_noun(noun))):
        return False
    complements = [token for token in tree.find_children(noun + 1, "pobj") if resolver.resolve_terms(token)]
    builder.add_triples(subjects, f"{lemma} {key} {preposition}", complements, modality)
    return bool(complements)


def add_prepositional_triples(
    builder: TripleBuilder, subjects: list[int], predicate: str, noun: int, modality: Modality, head: int
) -> None:
    """Add the triples of a `predicate` that starts at token `head` and ends in the preposition of `noun`.

    A relational `noun` joins the predicate: "used in treatment of".
    """
    tree = builder.tree
    if not _is_changed_object(tree, predicate, noun):
        if _add_aspect_triples(builder, subjects, predicate, noun, modality):
            return
        if complements := find_change_complements(builder.resolver, noun):
            modality = builder.modality_analyzer.apply_noun_cues(modality, noun)
            builder.add_triples(
                subjects, f"{predicate} {get_key(tree.words[noun])} in", complements, modality
            )
            return
    sign = direction.get_manner_sign(tree, head) or direction.SIGN_BY_COVARIATION.get(predicate, 0)
    builder.add_triples(subjects, predicate, [noun], modality, sign)


def add_role_triples(
    builder: TripleBuilder, subjects: list[int], noun: int, modality: Modality, *, is_inverted: bool = False
) -> bool:
    """Add triples if `noun` is a role of `subjects`: "a candidate for Y". Return True if it is one.

    If `is_inverted`, `noun` is the grammatical subject, and is a role only with a complement.
    """
    tree, resolver = builder.tree, builder.resolver
    if tree.words[noun] == "one" and (members := resolver.find_prepositional_objects(noun, "of")):
        noun = members[0]
    noun_key = get_key(tree.words[noun])
    if noun_key == "factor" and tree.get_word(noun - 1) == "risk":
        noun_key = "risk factor"
    if AUTHORS_TOKEN in subjects or not (preposition := word_lists.PREPOSITION_BY_ROLE_NOUN.get(noun_key)):
        return False
    # "Treatment of Y is a challenge" and "drugs for Y are a cause of Z" are about the subject.
    if is_inverted and not (tree.has_child(noun, "prep") and _is_enumerated(tree, noun, subjects[0])):
        return False
    modality = builder.modality_analyzer.apply_noun_cues(modality, noun)
    complements = [
        complement
        for word, complement in resolver.iter_prepositional_phrases(noun)
        if word in ("of", "for") and tree.words[complement] != "choice"
    ]
    if complements and get_key(tree.words[complements[0]]) in word_lists.VERB_BY_PURPOSE_NOUN:
        return add_purpose_triples(builder, subjects, noun, modality)
    objects = resolver.resolve_arguments(complements[0], is_clinical=True) if complements else []
    if not objects and noun_key in word_lists.MODIFIED_ROLE_NOUNS:
        objects = resolver.find_modifier_arguments(noun)
    resolver.used_arguments.update(complements)
    predicate = f"be {noun_key} {preposition}"
    builder.add_argument_triples(resolver.resolve_subjects(subjects, predicate), predicate, objects, modality)
    return bool(objects)


def _is_enumerated(tree: DependencyTree, role: int, noun: int) -> bool:
    """Return True if the complement `noun` can be an instance of the subject `role`, and not its class."""
    is_class = any(tree.words[child] in ("a", "an") for child in tree.children[noun])
    return not is_class and tree.words[role] not in word_lists.VERB_BY_PURPOSE_NOUN


def add_purpose_triples(builder: TripleBuilder, subjects: list[int], start: int, modality: Modality) -> bool:
    """Add that `subjects` treat Y, if "for the treatment of Y" follows token `start`. Return True if it does.

    The phrase is found by position, as in "X is an oral agent for the prevention of Y".
    """
    tree, resolver = builder.tree, builder.resolver
    for noun in tree.noun_phrases:
        verb = word_lists.VERB_BY_PURPOSE_NOUN.get(get_key(tree.words[noun]))
        if not verb or noun <= start or tree.get_word(tree.heads[noun]) not in ("in", "for", "as"):
            continue
        if not cues.CLAUSE_BOUNDARIES.isdisjoint(tree.words[start:noun]):
            break
        complements = [
            token for word, token in resolver.iter_prepositional_phrases(noun) if word in ("of", "for")
        ]
        objects = (
            resolver.resolve_arguments(complements[0], is_clinical=True)
            if complements
            else resolver.find_modifier_arguments(noun)
        )
        builder.add_argument_triples(resolver.resolve_subjects(subjects, verb), verb, objects, modality)
        return bool(objects)
    return False


def is_intervention_noun(tree: DependencyTree, noun: int) -> bool:
    """Return True if `noun` names a kind of drug or procedure: "agonist", "approach"."""
    key = get_key(tree.words[noun])
    return key in _INTERVENTION_NOUNS or not {"chemical", "procedure"}.isdisjoint(infer_groups_from_key(key))


def _is_changed_object(tree: DependencyTree, predicate: str, noun: int) -> bool:
    """Return True if `noun` gives the amount or change of what `predicate` acts on: "the risk of Y"."""
    key = get_key(tree.words[noun])
    is_amount = key in word_lists.MEASURE_NOUNS or key in direction.SIGN_BY_CHANGE_NOUN
    return is_amount and direction.get_wording_family(predicate) in direction.EFFECT_FAMILIES


def _find_noun_predicate(
    builder: TripleBuilder, lemma: str, noun: int, *, is_by_authors: bool
) -> tuple[str, int] | None:
    """Return the predicate that the verb `lemma` forms with `noun`, and its object token, if there is one."""
    tree, resolver = builder.tree, builder.resolver
    noun_key, previous_word = get_key(tree.words[noun]), tree.get_word(noun - 1)
    # "X is a signature of Y" is more informative than "X is a signature".
    is_idiom = lemma in word_lists.SUPPORT_VERBS and len(tree.noun_phrases.get(noun, ())) == 1
    if lemma != "be" and noun_key in GENERIC_NOUNS and noun in tree.noun_phrases:
        is_idiom |= not resolver.resolve_terms(noun)  # "poses a challenge to Y"
    if not is_idiom and noun_key not in _NOUNS_WITH_COMPLEMENT:
        return None
    # In "take ACE inhibitors for Y" the object is an entity, and must keep its modifier.
    is_entity = noun_key in _ENTITY_NOUNS and lemma != "be" and not resolver.is_simple_noun(noun)
    for preposition, complement in resolver.collect_noun_complements(noun).items():
        verb = word_lists.VERB_BY_NOMINALIZATION.get((noun_key, preposition))
        if verb and lemma in word_lists.LIGHT_VERBS:
            if verb == "affect":
                verb = word_lists.VERB_BY_EFFECT_ADJECTIVE.get(previous_word, verb)
            return verb, complement
        is_predicate_noun = (noun_key in word_lists.RELATIONAL_NOUNS and not is_entity) or (
            is_idiom
            and noun_key not in word_lists.LIGHT_NOUNS
            and tree.heads[complement] == noun + 1
            and (lemma, preposition) != ("be", "with")
        )
        if (
            is_predicate_noun
            and not is_by_authors
            and preposition in _COMPLEMENT_PREPOSITIONS
            and resolver.resolve_terms(complement)
        ):
            modifiers = [previous_word] if previous_word in _PREDICATE_MODIFIERS else []
            predicate_words = [_mark_decrease(tree, lemma, noun), *modifiers, noun_key, preposition]
            return " ".join(predicate_words), complement
    return None


def _add_aspect_triples(
    builder: TripleBuilder, subjects: list[int], predicate: str, noun: int, modality: Modality
) -> bool:
    """Add triples whose predicate includes `noun`: "explain formation of". Return True if it does."""
    key = get_key(builder.tree.words[noun])
    if key in word_lists.VERB_BY_PURPOSE_NOUN and " " in predicate:
        topics = builder.resolver.find_prepositional_objects(noun, "of")
    else:
        topics = builder.resolver.find_abstract_noun_complement(noun)
    if topics:
        modality = builder.modality_analyzer.apply_noun_cues(modality, noun)
        predicate = _mark_decrease(builder.tree, predicate, noun)
        builder.add_triples(
            subjects, f"{predicate} {key} of", topics, modality, direction.get_predicate_sign(predicate)
        )
    return bool(topics)


def _mark_decrease(tree: DependencyTree, predicate: str, noun: int) -> str:
    """Return `predicate`, followed by "decreased" if an adjective says that there is less of `noun`."""
    modifier = direction.find_signed_modifier(tree, noun)
    is_decreased = modifier is not None and direction.SIGN_BY_ADJECTIVE[tree.words[modifier]] < 0
    return f"{predicate} decreased" if is_decreased else predicate
