"""Search results as JSON, the same for the API and the command line."""

from typing import Any

from msgspec import structs

from facetry.models.record import record_to_dict
from indexer.catalog.reader import Paper, Sense
from portal.features.answers import answer_question
from portal.render.json.statements import serialize_answers, serialize_assertions
from portal.search.executor import SearchResults
from portal.search.facets.values import FacetValue
from portal.search.hits import SearchHit
from portal.search.state import Search

Json = dict[str, Any]


def serialize_paper(paper: Paper, with_abstract: bool) -> Json:
    """Return the JSON of the record of `paper`, with its title and abstract free of markup."""
    abstract = (
        " ".join(sentence.text for sentence in paper.annotation.sentences[1:]) if with_abstract else None
    )
    return record_to_dict(paper.record) | {
        "title": paper.title,
        "abstract": abstract,
        "retracted": paper.record.retracted,
        "studyTypes": paper.study.types,
        "studyInferred": paper.study.is_inferred,
    }


def serialize_results(results: SearchResults, search_path: str) -> Json:
    """Return the JSON of one page of `results`. Its links add their parameters to the API's `search_path`."""
    plan, search, query = results.plan, results.plan.search, results.plan.analyzed_query
    with_abstracts = plan.collection.permissions.can_export_abstracts
    hits = [_serialize_hit(hit, with_abstracts) for hit in results.hits]
    has_next = search.limit and search.offset + search.limit < results.total and search.page < search.max_page
    answered = answer_question(plan)
    return {
        "total": results.total,
        **serialize_answers(answered, plan, search_path),
        "papers": hits,
        "related": [_serialize_hit(hit, with_abstracts) for hit in results.related_hits],
        "relatedUrl": _build_url(results.related_search, search_path) if results.related_hits else None,
        "notices": [*plan.notices, *(answered.notices if answered else ())],
        "lines": [
            {"number": line.number, "text": line.text, "count": count} for line, count in results.line_counts
        ],
        "readings": [*query.readings, *(comparison.reading for comparison in query.comparisons)],
        "facets": {
            name: [serialize_facet_value(value, search, search_path) for value in values]
            for name, values in results.facets.items()
        },
        "anchor": query.anchor or None,
        "understood": [
            {
                "words": term.text,
                **_serialize_sense(term.sense),
                "otherMeanings": [*map(_serialize_sense, term.other_senses)],
            }
            for term in query.terms
        ],
        "filters": [
            {
                **structs.asdict(active_filter.filter),
                "label": active_filter.label,
                "removeUrl": _build_url(search.without_filters(active_filter.filter), search_path),
            }
            for active_filter in results.active_filters
        ],
        "undated": results.undated_count,
        "next": _build_url(search.replace(page=search.page + 1), search_path) if has_next else None,
    }


def serialize_facet_value(value: FacetValue, search: Search, search_path: str) -> Json:
    """Return the JSON of a facet `value`, with the URL of `search` narrowed to it."""
    serialized: Json = {"label": value.label, "count": value.count, "value": value.value}
    serialized["url"] = f"{search_path}?{search.to_filtered_query_string(value.facet, value.value)}"
    if value.sentence_count is not None:
        serialized["sentences"] = value.sentence_count
    if value.parents:
        serialized["parents"] = value.parents
    if value.phrase:
        serialized |= zip(("subject", "predicate", "object"), value.value.split("|"), strict=False)
    if value.statement:
        serialized["assertions"] = serialize_assertions(value.statement.assertions, search, search_path)
    if value.answers:
        serialized["answers"] = [
            serialize_facet_value(answer, search, search_path) for answer in value.answers
        ]
    return serialized


def _serialize_hit(hit: SearchHit, with_abstract: bool) -> Json:
    """Return the JSON of `hit`. Without `with_abstract`, a sentence of the abstract has no text."""
    is_exported = with_abstract or hit.sentence_index == 0  # sentence 0 is the title
    sentence = hit.sentence and {
        "text": hit.sentence.text if is_exported else None,
        "move": hit.sentence.move,
        "order": hit.sentence_index,
        "marks": hit.highlights if is_exported else (),
    }
    return serialize_paper(hit.paper, with_abstract) | {"sentence": sentence}


def _serialize_sense(sense: Sense) -> Json:
    return {
        "key": sense.key,
        "label": sense.label,
        "papers": sense.paper_count,
        "inOntology": sense.is_concept,
    }


def _build_url(search: Search, search_path: str) -> str:
    return f"{search_path}?{search.to_query_string()}"
