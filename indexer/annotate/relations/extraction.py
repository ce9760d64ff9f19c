"""The entry point to relation extraction: from the tree of a clause to its terms and triples."""

from collections.abc import Callable

from msgspec.structs import replace

from indexer.annotate.relations.arguments import ArgumentResolver
from indexer.annotate.relations.clauses import ClauseAnalyzer
from indexer.annotate.relations.modality import ModalityAnalyzer
from indexer.annotate.relations.noun_triples import extract_noun_triples
from indexer.annotate.relations.triple_builder import TripleBuilder
from indexer.annotate.relations.verb_triples import extract_verb_triples
from indexer.annotate.syntax.tree import DependencyTree
from indexer.annotate.terms.extraction import TermCollector


def extract_triples(
    tree: DependencyTree, collector: TermCollector, move: str | None, lemmatize_verb: Callable[[str], str]
) -> None:
    """Add the terms and triples of `tree`, a clause of a sentence with the given `move`, to `collector`."""
    _remove_cycles(tree)
    resolver, analyzer = ArgumentResolver(tree, collector), ClauseAnalyzer(tree, lemmatize_verb, move)
    _set_term_modality(resolver, analyzer.modality_analyzer)
    builder = TripleBuilder(resolver, analyzer.modality_analyzer)
    extract_verb_triples(builder, analyzer)
    extract_noun_triples(builder)


def _remove_cycles(tree: DependencyTree) -> None:
    """Make a root of each noun that became its own ancestor when its phrase was collapsed into it."""
    heads = tree.heads
    for noun in tree.noun_phrases:
        ancestor = heads[noun]
        for _ in heads:
            if ancestor < 0 or ancestor == noun:
                break
            ancestor = heads[ancestor]
        if ancestor == noun:
            tree.children[heads[noun]].remove(noun)
            heads[noun], tree.deps[noun] = -1, "ROOT"


def _set_term_modality(resolver: ArgumentResolver, modality_analyzer: ModalityAnalyzer) -> None:
    """Flag each term of `resolver` that lies in the scope of a hedge, a question, an aim or a method."""
    terms = resolver.terms
    for noun, term_index in resolver.term_index_by_head.items():
        if modality_analyzer.has_scope(noun):
            modality, is_topic = (
                modality_analyzer.infer_presupposed_modality(noun),
                modality_analyzer.is_topic(noun),
            )
            for index in (term_index, *resolver.list_nested_terms(noun)):
                terms[index] = replace(
                    terms[index],
                    is_hedged=modality.is_hedged,
                    is_investigated=modality.is_investigated,
                    is_topic=is_topic,
                )
