"""The papers' relations as RDF.

Each relation is described as an `rdf:Statement`, which asserts nothing, with its paper and sentence.
What some paper plainly states and none denies is also written as a triple of its own, at the end.
"""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from urllib.parse import quote

import msgspec

from facetry.models.annotation import AUTHORS_KEY, KnowledgeObject, Relation
from portal.render.exports.reference import Reference

PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "dct": "http://purl.org/dc/terms/",
    "bibo": "http://purl.org/ontology/bibo/",
    "facetry": "urn:facetry:schema:",
}


def write_turtle(references: Iterable[Reference]) -> Iterator[str]:
    """Yield the description of each of `references`, then the triples that are asserted and never negated."""
    yield "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in PREFIXES.items())
    negated_lines: set[str] = set()
    # A later paper may deny what an earlier one states, and a large result's triples exceed the memory.
    with tempfile.TemporaryFile("w+", encoding="utf-8") as asserted_file:
        for reference in references:
            nodes = _build_argument_nodes(reference)
            yield "\n" + "".join([_describe_paper(reference), *_describe_relations(reference, nodes)])
            for relation in reference.paper.annotation.relations:
                line = f"{' '.join(_format_triple(relation, nodes))} .\n"
                if relation.is_negated:
                    negated_lines.add(line)
                elif relation.assertion == "asserted" and not (
                    relation.is_comparison or reference.record.retracted
                ):
                    asserted_file.write(line)
        asserted_file.seek(0)
        yield "\n"
        while lines := asserted_file.readlines(1 << 16):
            yield "".join(line for line in lines if line not in negated_lines)


def _describe_paper(reference: Reference) -> str:
    """Return the Turtle of the bibliographic fields of `reference`."""
    record = reference.record
    values = {
        "dct:identifier": record.id,
        "dct:title": reference.paper.annotation.title,
        "dct:issued": record.date,
        "bibo:doi": record.doi,
        "bibo:pmid": record.pmid,
        "bibo:uri": reference.url,
        "rdfs:comment": ". ".join(reference.notes),
        "facetry:retracted": record.retracted,
    }
    return _format_resource(f"<{reference.iri}>", {"a": "bibo:Document"}, values)


def _build_argument_nodes(reference: Reference) -> dict[str, str]:
    """Return the RDF node of each argument of the paper's relations, by key.

    The node of its authors is the paper's.
    """
    annotation = reference.paper.annotation
    argument_keys = {key for relation in annotation.relations for key in (relation.subject, relation.object)}
    return {
        knowledge_object.key: _format_object_node(knowledge_object)
        for knowledge_object in annotation.objects
        if knowledge_object.key in argument_keys
    } | {AUTHORS_KEY: f"<{reference.iri}>"}


def _format_triple(relation: Relation, nodes: Mapping[str, str]) -> tuple[str, str, str]:
    """Return the subject, predicate and object of `relation` as Turtle terms."""
    return (
        nodes[relation.subject],
        f"<urn:facetry:predicate:{_encode_local_name(relation.predicate)}>",
        nodes[relation.object],
    )


def _describe_relations(reference: Reference, nodes: Mapping[str, str]) -> Iterator[str]:
    """Yield the Turtle of the paper's arguments, of its sentences with relations, and of each relation."""
    annotation, iri = reference.paper.annotation, reference.iri
    for knowledge_object in annotation.objects:
        if knowledge_object.key in nodes:
            yield _format_resource(nodes[knowledge_object.key], {}, {"rdfs:label": knowledge_object.label})
    for sentence_index in sorted({relation.sentence_index for relation in annotation.relations}):
        sentence = annotation.sentences[sentence_index]
        text = sentence.text if reference.with_abstract or not sentence_index else None
        values = {"facetry:order": sentence_index, "facetry:move": sentence.move, "facetry:text": text}
        yield _format_resource(f"<{iri}#sentence{sentence_index}>", {"dct:isPartOf": f"<{iri}>"}, values)
    for relation_index, relation in enumerate(annotation.relations):
        subject_node, predicate_node, object_node = _format_triple(relation, nodes)
        links = {
            "a": "rdf:Statement",
            "rdf:subject": subject_node,
            "rdf:predicate": predicate_node,
            "rdf:object": object_node,
            "facetry:paper": f"<{iri}>",
            "facetry:sentence": f"<{iri}#sentence{relation.sentence_index}>",
        }
        yield _format_resource(
            f"<{iri}#relation{relation_index}>", links, _build_relation_properties(relation)
        )


def _build_relation_properties(relation: Relation) -> dict[str, object]:
    """Return the type and the flags of `relation` by property name. None omits a property."""
    return {
        "facetry:type": relation.type,
        "facetry:semantic": relation.semantic_predicate,
        "facetry:negated": relation.is_negated,
        "facetry:hedged": relation.is_hedged,
        "facetry:assertion": relation.assertion,
        "facetry:direction": relation.direction,
        "facetry:family": relation.family,
        "facetry:inverse": relation.is_inverse or None,
        "facetry:comparison": relation.is_comparison or None,
        "facetry:nested": relation.is_nested or None,
    }


def _format_resource(node: str, links: Mapping[str, str], values: Mapping[str, object]) -> str:
    """Return the Turtle of `node` with its IRI-valued `links` and literal `values`.

    Literals are encoded as JSON, whose strings, integers and booleans are valid Turtle.
    """
    literals = {
        name: msgspec.json.encode(value).decode() for name, value in values.items() if value not in (None, "")
    }
    parts = " ;\n    ".join(f"{name} {value}" for name, value in {**links, **literals}.items())
    return f"{node} {parts} .\n" if parts else ""


def _format_object_node(knowledge_object: KnowledgeObject) -> str:
    """Return the IRI of the object's concept, or a Facetry URN if it has no valid one."""
    return (
        knowledge_object.concept_iri and _format_valid_iri(knowledge_object.concept_iri)
    ) or f"<urn:facetry:term:{_encode_local_name(knowledge_object.key)}>"


@lru_cache(maxsize=1 << 14)
def _format_valid_iri(iri: str) -> str:
    """Return `iri` in angle brackets, or "" if it is invalid, as a tabular vocabulary's ids can be."""
    from pyoxigraph import NamedNode

    try:
        return str(NamedNode(iri))
    except ValueError:
        return ""


@lru_cache(maxsize=1 << 14)
def _encode_local_name(text: str) -> str:
    """Return `text` percent-encoded for the last part of a URN."""
    return quote(text, safe=" ").replace(" ", "+")
