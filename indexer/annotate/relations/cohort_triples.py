"""Triples from comparisons of cohorts: "Y was lower in the X group", "patients on X had fewer Y"."""

from facetry.text.word_lists import parse_word_set
from indexer.annotate.relations import direction, word_lists
from indexer.annotate.relations.arguments import Argument, ArgumentResolver
from indexer.annotate.relations.clauses import ClauseAnalyzer
from indexer.annotate.relations.noun_negation import is_noun_negated
from indexer.annotate.relations.triple_builder import TripleBuilder
from indexer.annotate.terms.keys import get_key

_COHORT_NOUNS = word_lists.COHORT_NOUNS | parse_word_set(
    "user recipient subgroup consumer carrier rat mouse animal those"
)
_EXPOSURE_VERBS = parse_word_set("receive take treat give use assign randomize expose supplement")
_OUTCOME_VERBS = parse_word_set("have show experience report exhibit demonstrate display")
_OBSERVATION_VERBS = parse_word_set("be find observe see note detect")
_FREQUENCY_ADJECTIVES = parse_word_set("common frequent prevalent severe")
_SIGN_BY_CHANGE_VERB = {
    **dict.fromkeys(["increase", "elevate", "rise"], 1),
    **dict.fromkeys(["decrease", "reduce", "decline", "fall", "drop", "lower"], -1),
}
_EXPOSURE_PREPOSITIONS = parse_word_set("with after on during following")


def add_cohort_triples(
    builder: TripleBuilder, analyzer: ClauseAnalyzer, verb: int, lemma: str, subjects: list[int]
) -> bool:
    """Add a triple from the exposure of a cohort to the outcome of `verb`. Return True if there is one."""
    tree, resolver = builder.tree, builder.resolver
    objects, sign = tree.find_children(verb, "dobj", "attr"), 0
    if lemma in _OUTCOME_VERBS and subjects and subjects[0] >= 0:
        outcomes = [noun for noun in objects if _has_sign(resolver, noun)]
        exposures = _find_exposures(resolver, analyzer, subjects[0]) if outcomes else []
    else:
        adjective = tree.find_child(verb, "acomp")
        sign = _get_predicate_sign(builder, lemma, adjective) if not objects else 0
        if sign:
            outcomes = [noun for noun in subjects if noun >= 0]
        elif lemma in _OBSERVATION_VERBS:
            outcomes = [noun for noun in objects or subjects if noun >= 0 and _has_sign(resolver, noun)]
        else:
            return False
        heads = [verb, *objects, *([] if adjective is None else [adjective])]
        is_change = bool(sign) and adjective is None and not analyzer.is_passive(verb)
        is_level = bool(sign) and not is_change
        exposures = _find_adjunct_exposures(resolver, analyzer, heads, is_level) if outcomes else []
        if is_change and exposures and _is_cohort_condition(resolver, exposures[0]):
            return False  # "Y fell in patients with X" is a change within the cohort
    if not exposures:
        return False
    arguments = [
        argument for noun in outcomes for argument in resolver.resolve_arguments(noun, is_effect=True)
    ]
    modality = analyzer.modality_analyzer.infer_clause_modality(verb)
    builder.add_argument_triples(exposures, "associated with", arguments, modality, sign)
    return bool(arguments)


def _is_cohort_condition(resolver: ArgumentResolver, exposure: Argument) -> bool:
    """Return True if `exposure` is X in "patients with X"."""
    tree = resolver.tree
    preposition = tree.heads[exposure.nouns[0]]
    return tree.get_word(preposition) == "with" and tree.heads[preposition] in tree.noun_phrases


def _has_sign(resolver: ArgumentResolver, noun: int) -> bool:
    """Return True if the phrase of `noun` says that there is more or less of it."""
    tree = resolver.tree
    is_change = get_key(tree.words[noun]) in direction.SIGN_BY_CHANGE_NOUN and tree.has_child(noun, "prep")
    return is_change or direction.find_signed_modifier(tree, noun) is not None


def _get_predicate_sign(builder: TripleBuilder, lemma: str, adjective: int | None) -> int:
    """Return the sign of the verb `lemma`, or of its predicative `adjective`: -1 for "was less common"."""
    if adjective is None:
        return _SIGN_BY_CHANGE_VERB.get(lemma, 0)
    words = builder.tree.words
    word = (
        builder.tree.get_word(adjective - 1)
        if words[adjective] in _FREQUENCY_ADJECTIVES
        else words[adjective]
    )
    return 0 if word in ("high", "low") else direction.SIGN_BY_ADJECTIVE.get(word, 0)


def _find_adjunct_exposures(
    resolver: ArgumentResolver, analyzer: ClauseAnalyzer, heads: list[int], is_level: bool
) -> list[Argument]:
    """Return X for the first "in the X group" or "with X" under one of `heads`, before any "than".

    If `is_level`, as in "Y was lower with X", X need not be named as a treatment or be compared.
    """
    words = resolver.tree.words
    phrases = [phrase for head in heads for phrase in resolver.iter_prepositional_phrases(head)]
    for preposition, noun in sorted(phrases, key=lambda phrase: phrase[1]):
        if not word_lists.COMPARISON_WORDS.isdisjoint(words[heads[0] : noun]):
            break
        if preposition in ("in", "among", "for") and (exposures := _find_exposures(resolver, analyzer, noun)):
            return exposures
        is_compared = not word_lists.COMPARISON_WORDS.isdisjoint(words[noun : noun + 3])
        is_treatment = words[noun] in word_lists.LIGHT_HEADS or (
            is_level and preposition == "with" and resolver.tree.heads[noun] - 1 in heads
        )
        if preposition in _EXPOSURE_PREPOSITIONS and (
            is_treatment or (is_compared and preposition != "during")
        ):
            return resolver.resolve_arguments(noun)
    return []


def _find_exposures(resolver: ArgumentResolver, analyzer: ClauseAnalyzer, cohort: int) -> list[Argument]:
    """Return X if the noun `cohort` is "the X group", "patients with X" or "patients treated with X"."""
    tree = resolver.tree
    if get_key(tree.words[cohort]) not in _COHORT_NOUNS or tree.has_child(cohort, "conj"):
        return []
    nouns = [
        noun
        for word, noun in resolver.iter_prepositional_phrases(cohort)
        if word in ("with", "on")
        or (word == "of" and tree.words[cohort] in ("users", "recipients", "consumers", "carriers"))
    ]
    if clauses := tree.find_children(cohort, "acl", "relcl"):
        verb = clauses[0]
        if analyzer.get_lemma(verb) not in _EXPOSURE_VERBS or analyzer.modality_analyzer.negation.is_negated(
            verb
        ):
            return []
        nouns = tree.find_children(verb, "dobj") or [
            noun for word, noun in resolver.iter_prepositional_phrases(verb) if word in ("with", "to")
        ]
    if nouns:  # "patients with X and Y" have both, so that the outcome holds for neither alone
        is_single = not tree.has_child(nouns[0], "conj", "acl", "relcl") and not is_noun_negated(
            tree, nouns[0]
        )
        return resolver.resolve_arguments(nouns[0]) if is_single else []
    if tree.get_word(cohort - 1).endswith("-treated"):
        start = tree.spans[cohort - 1][0]
        indexes = [
            index for index in resolver.list_nested_terms(cohort) if resolver.terms[index].start == start
        ]
        return (
            [Argument(min(indexes, key=lambda index: resolver.terms[index].end), (cohort,))]
            if indexes
            else []
        )
    return resolver.find_modifier_arguments(cohort)
