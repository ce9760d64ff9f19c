"""Triples from predicative adjectives: "X is stable", "X is more effective than Y"."""

from facetry.text.negation import ABSENCE_CUES
from facetry.text.word_lists import parse_word_map, parse_word_set
from indexer.annotate.relations import cues, word_lists
from indexer.annotate.relations.efficacy_triples import INDICATION_PREPOSITIONS
from indexer.annotate.relations.noun_predicates import add_prepositional_triples
from indexer.annotate.relations.triple_builder import TripleBuilder
from indexer.annotate.terms.keys import get_key
from indexer.annotate.terms.word_lists import NON_TERM_MODIFIERS, NON_TERM_WORDS

_UNINFORMATIVE_ADJECTIVES = NON_TERM_MODIFIERS | NON_TERM_WORDS
_DEGREE_WORDS = parse_word_set("more less as equally")
_COMPARISON_ADJECTIVES = parse_word_set("superior inferior similar comparable equivalent different")
# Adjectives that negate another: "is ineffective in" denies "effective in".
_ADJECTIVE_BY_NEGATIVE = parse_word_map(
    "ineffective: effective, unrelated: related, uncorrelated: correlated, absent: present"
)


def add_adjective_triples(builder: TripleBuilder, subjects: list[int], copula: int, adjective: int) -> None:
    """Add the triples of `adjective`, which the verb `copula` predicates of `subjects`."""
    tree, resolver, word = builder.tree, builder.resolver, builder.tree.words[adjective]
    if tree.lexemes[adjective].kind != "word" or word in cues.HEDGE_ADJECTIVES:
        return
    degree_words = [
        tree.words[child] for child in tree.children[adjective] if tree.words[child] in _DEGREE_WORDS
    ]
    is_comparison = bool(degree_words) or tree.tags[adjective] == "JJR" or word in _COMPARISON_ADJECTIVES
    modality = builder.modality_analyzer.infer_clause_modality(adjective)
    modality = modality._replace(
        is_comparison=is_comparison, is_qualified=modality.is_qualified or "less" in degree_words
    )
    if word in _ADJECTIVE_BY_NEGATIVE:
        word, modality = _ADJECTIVE_BY_NEGATIVE[word], modality._replace(is_negated=not modality.is_negated)
    elif (
        not is_comparison
        and tree.tags[adjective] == "JJ"
        and word not in _UNINFORMATIVE_ADJECTIVES
        and not tree.has_child(adjective, "xcomp", "ccomp")
        # "Is vitamin D deficient".
        and not any(
            phrase.start > copula and phrase.stop == adjective for phrase in tree.noun_phrases.values()
        )
        and not any(
            resolver.resolve_terms(noun) for _, noun in resolver.iter_prepositional_phrases(adjective)
        )
    ):
        builder.add_property_triples(subjects, adjective, modality)
    is_efficacy = word in word_lists.EFFICACY_ADJECTIVES
    phrases = [*resolver.iter_prepositional_phrases(adjective)] or [
        *resolver.iter_prepositional_phrases(copula)
    ][:1]
    for preposition, noun in phrases:
        if (
            preposition not in word_lists.ADJUNCT_PREPOSITIONS
            and (word, preposition) not in ABSENCE_CUES
            and not (is_efficacy and preposition in INDICATION_PREPOSITIONS)
            and not (is_efficacy and get_key(tree.words[noun]) in word_lists.VERB_BY_PURPOSE_NOUN)
        ):
            degree = degree_words[:1] if preposition in ("than", "as") else []
            predicate = " ".join([*degree, word, preposition])
            add_prepositional_triples(builder, subjects, predicate, noun, modality, adjective)
