"""Converting an annotation to the JSON that `facetry annotate` prints."""

from collections import Counter
from typing import Any

from facetry.models.annotation import Annotation, Sentence
from ontology.distinct_labels import get_published_iri

_POSSESSIVE_SUFFIXES = ("'s ", "’s ", "' ", "’ ")


def serialize_annotation(paper_id: str, annotation: Annotation) -> dict[str, Any]:
    """Return `annotation` as JSON data, without the title, auxiliary objects and nested relations."""
    objects_by_key = {knowledge_object.key: knowledge_object for knowledge_object in annotation.objects}
    mentions = [mention for sentence in annotation.sentences for mention in sentence.mentions]
    mention_counts = Counter(mention.key for mention in mentions)
    affirmed_keys = {mention.key for mention in mentions if not mention.is_negated}

    def get_label(key: str) -> str:
        return objects_by_key[key].label if key in objects_by_key else key

    def get_argument_label(key: str, topic_key: str | None) -> str:
        """Return the label of `key`, with its topic unless it is a concept: "abundance of molecular ion"."""
        is_concept = key in objects_by_key and objects_by_key[key].concept_iri
        return (
            get_label(key) if is_concept or not topic_key else f"{get_label(key)} of {get_label(topic_key)}"
        )

    def get_concept_iri(key: str) -> str | None:
        """Return the IRI of the concept `key`, or of the concept that contains the head of the term `key`."""
        if key not in objects_by_key:
            return None
        return get_published_iri(objects_by_key[objects_by_key[key].head_key or key].concept_iri)

    return {
        "id": paper_id,
        "sentences": [
            {"text": sentence.text, "move": sentence.move, "terms": _list_maximal_terms(sentence)}
            for sentence in annotation.sentences[1:]
        ],
        "objects": [
            {
                "name": knowledge_object.label,
                "concept": get_published_iri(knowledge_object.concept_iri),
                "mentions": mention_counts[key],
                "negated": key not in affirmed_keys and not knowledge_object.is_heading,
                "weight": round(knowledge_object.weight, 4),
                "semanticType": knowledge_object.semantic_type,
            }
            for key, knowledge_object in objects_by_key.items()
            if key in mention_counts or knowledge_object.is_heading
        ],
        "relations": [
            {
                "subject": get_argument_label(relation.subject, relation.subject_topic),
                "predicate": relation.predicate,
                "object": get_argument_label(relation.object, relation.object_topic),
                "type": relation.type,
                "semantic": relation.semantic_predicate,
                "negated": relation.is_negated,
                "hedged": relation.is_hedged,
                "investigated": relation.is_investigated,
                "direction": relation.direction,
                "family": relation.family,
                "inverse": relation.is_inverse,
                "subjectConcept": get_concept_iri(relation.subject),
                "objectConcept": get_concept_iri(relation.object),
                "sentence": relation.sentence_index,
                "move": annotation.sentences[relation.sentence_index].move,
            }
            for relation in annotation.relations
            if not relation.is_nested
        ],
        "quantities": [
            {
                "text": annotation.sentences[quantity.sentence_index].text[quantity.start : quantity.end],
                "property": quantity.description,
                "value": quantity.value,
                "low": quantity.low,
                "high": quantity.high,
                "unit": quantity.unit,
                "entity": quantity.entity or None,
                "sentence": quantity.sentence_index,
            }
            for quantity in annotation.quantities
        ],
    }


def _list_maximal_terms(sentence: Sentence) -> list[str]:
    """Return the maximal terms of `sentence` in text order. A possessive is one term: "the farm's output"."""
    spans: list[tuple[int, int]] = []
    for start, end in sorted(sentence.term_spans, key=lambda span: (span[0], -span[1])):
        if spans and sentence.text[spans[-1][1] : start] in _POSSESSIVE_SUFFIXES:
            spans[-1] = spans[-1][0], end
        elif not spans or end > spans[-1][1]:
            spans.append((start, end))
    return [sentence.text[start:end] for start, end in spans]
