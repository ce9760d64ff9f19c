"""Writing a vocabulary as SKOS in Turtle syntax."""

from collections.abc import Iterator
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from ontology.concept import Concept, Vocabulary
from ontology.formats.rdf_graph import RDF, SKOS

RDF_TYPE = NamedNode(f"{RDF}type")


def serialize_skos(vocabulary: Vocabulary) -> bytes:
    """Return the labels, synonyms and parents of `vocabulary` as a Turtle document."""
    triples = (triple for concept in vocabulary.concepts for triple in _iter_triples(concept))
    return serialize(triples, format=RdfFormat.TURTLE, prefixes={"skos": SKOS}) or b""


def _iter_triples(concept: Concept) -> Iterator[Triple]:
    """Yield the SKOS statements about `concept`."""
    node = _make_node(concept.iri)
    yield Triple(node, RDF_TYPE, NamedNode(f"{SKOS}Concept"))
    yield Triple(node, NamedNode(f"{SKOS}prefLabel"), Literal(concept.label, language="en"))
    for synonym in concept.synonyms:
        yield Triple(node, NamedNode(f"{SKOS}altLabel"), Literal(synonym, language="en"))
    for parent in concept.parents:
        yield Triple(node, NamedNode(f"{SKOS}broader"), _make_node(parent))


def _make_node(iri: str) -> NamedNode:
    """Return the node for `iri`. An id from a table that is not a valid IRI is wrapped in a URN."""
    try:
        return NamedNode(iri)
    except ValueError:
        return NamedNode(f"urn:facetry:id:{quote(iri, safe='')}")
