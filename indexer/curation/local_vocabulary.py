"""A librarian's decisions as a small vocabulary that extends the collection's ontologies."""

from collections.abc import Sequence
from urllib.parse import quote

from msgspec.structs import replace

from indexer.store.decisions import Decision, list_decisions
from indexer.store.store import Store
from indexer.store.vocabularies import load_vocabularies
from ontology.concept import Concept, Vocabulary
from ontology.hierarchy import Ontology

LOCAL_VOCABULARY_NAME = "local"
LOCAL_IRI_PREFIX = "urn:facetry:local:"


def make_local_iri(key: str) -> str:
    """Return the IRI of the accepted term `key`."""
    return LOCAL_IRI_PREFIX + quote(key, safe="")


def build_local_vocabulary(decisions: Sequence[Decision], vocabularies: Sequence[Vocabulary]) -> Vocabulary:
    """Return the accepted terms and the synonyms in `decisions` as a vocabulary that extends `vocabularies`.

    A synonym repeats its concept's IRI, by which the two are merged. A reference to a concept that
    `vocabularies` lack is ignored until its ontology is added again.
    """
    base_concepts = {concept.iri: concept for vocabulary in vocabularies for concept in vocabulary.concepts}
    accepted_by_iri = {
        make_local_iri(decision.key): decision for decision in decisions if decision.action == "accept"
    }
    local_concepts = {}
    for iri, decision in accepted_by_iri.items():
        parent = base_concepts.get(decision.concept)
        parents = (decision.concept,) if parent or decision.concept in accepted_by_iri else ()
        local_concepts[iri] = Concept(
            iri, decision.term, parents=parents, groups=parent.groups if parent else ()
        )
    for decision in decisions:
        iri = decision.concept
        if decision.action == "synonym" and (concept := local_concepts.get(iri) or base_concepts.get(iri)):
            stub = Concept(iri, concept.label, groups=concept.groups, is_standalone=concept.is_standalone)
            local_concept = local_concepts.get(iri, stub)
            local_concepts[iri] = replace(local_concept, synonyms=(*local_concept.synonyms, decision.term))
    return Vocabulary(LOCAL_VOCABULARY_NAME, tuple(local_concepts.values()))


def list_blocked_links(decisions: Sequence[Decision], ontology: Ontology) -> list[tuple[str, str]]:
    """Return the "block" and "unlink" `decisions` as the `blocked` argument of `Lexicon`."""
    blocked_terms = [(decision.key, "") for decision in decisions if decision.action == "block"]
    wrong_links = [
        (decision.key, concept_key)
        for decision in decisions
        if decision.action == "unlink" and (concept_key := ontology.get_key(decision.concept))
    ]
    return blocked_terms + wrong_links


def export_local_vocabulary(store: Store) -> bytes:
    """Return the accepted terms and the synonyms in `store` as SKOS in Turtle syntax."""
    from ontology.formats.skos_writer import serialize_skos

    return serialize_skos(build_local_vocabulary(list_decisions(store), load_vocabularies(store)))
