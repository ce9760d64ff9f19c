"""The JSON API's lookups: query completions, one paper, and the values of one facet."""

import msgspec
from flask import Blueprint, request

from portal.features.autocomplete import complete_query
from portal.features.similar_papers import compute_object_weights, find_similar_papers
from portal.render.json.search import Json, serialize_facet_value, serialize_paper
from portal.search.collection import Collection
from portal.web.context import get_settings, with_collection
from portal.web.parameters import create_request_plan, list_requested_facet_values, parse_boolean
from portal.web.urls import build_search_api_url

blueprint = Blueprint("lookups", __name__, url_prefix="/api/<name>")


@blueprint.get("/suggest")
@with_collection
def get_completions_json(collection: Collection) -> Json:
    """Return the completions of the partial query `q`. With `counts=false`, `papers` can be null."""
    completions = complete_query(request.args.get("q", ""), collection, parse_boolean("counts", default=True))
    return {"suggestions": msgspec.to_builtins(completions)}


@blueprint.get("/paper/<rest:identifier>")
@with_collection
def get_paper_json(collection: Collection, identifier: str) -> Json:
    """Return a paper's record, annotation and similar papers. Sentences need `export_abstracts`."""
    paper = collection.get_paper(identifier)
    annotation, include_abstract = paper.annotation, collection.permissions.can_export_abstracts
    label_by_key = {paper_object.key: paper_object.label for paper_object in annotation.objects}
    iri_by_key = {paper_object.key: paper_object.concept_iri for paper_object in annotation.objects}
    sentences = annotation.sentences[1:] if include_abstract else ()  # the first sentence is the title
    return serialize_paper(paper, include_abstract) | {
        "sentences": [{"text": sentence.text, "move": sentence.move} for sentence in sentences],
        "objects": [
            {
                "key": entry.key,
                "name": entry.label,
                "concept": iri_by_key[entry.key],
                "weight": round(weight, 6),
            }
            for entry, weight in compute_object_weights(paper, collection.catalog).items()
        ],
        "relations": [
            {
                "subject": label_by_key.get(relation.subject, relation.subject),
                "predicate": relation.predicate,
                "object": label_by_key[relation.object],
                "type": relation.type,
                "semantic": relation.semantic_predicate,
                "negated": relation.is_negated,
            }
            for relation in annotation.relations
            if not relation.is_nested
        ],
        "similar": [
            {
                "id": similar.paper.id,
                "title": similar.paper.title,
                "retracted": similar.paper.record.retracted,
                "shared": similar.shared_labels,
            }
            for similar in find_similar_papers(paper, collection, model_directory=get_settings().cache)
        ],
    }


@blueprint.get("/facet/<facet>")
@with_collection
def get_facet_values_json(collection: Collection, facet: str) -> Json:
    """Return the values of `facet` and their counts in the requested search."""
    plan, values, is_truncated = list_requested_facet_values(create_request_plan(collection), facet)
    search_api_url = build_search_api_url()
    return {
        "facet": facet,
        "values": [serialize_facet_value(value, plan.search, search_api_url) for value in values],
        "truncated": is_truncated,
    }
