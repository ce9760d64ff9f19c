"""The Solr requests of a summary: occurrences from the relation core, and their sentences."""

from collections.abc import Collection
from typing import Any, NamedTuple

from portal.features.summary.aspects import ASPECT_BY_NOUN, COMPOUND_PREDICATE, OTHER_ASPECT, AspectClassifier
from portal.search.conditions import join_from_documents
from portal.search.facets.types import AUTHORS_SUBJECT_QUERY
from portal.search.plan import SearchPlan
from portal.text.relation_labels import ADJACENCY_PREDICATES
from solr_config.field_values import SEPARATOR, SYMMETRIC_PREDICATES, decode_row_id, encode_row_id
from solr_config.query import (
    JoinQuery,
    NotQuery,
    Query,
    RangeQuery,
    TermQuery,
    TermsQuery,
    match_all_of,
    match_any_of,
)

MAX_VERB_RELATIONS, MAX_PHRASE_RELATIONS = 1200, 400  # rows read
SUFFICIENT_RELATION_COUNT = 500  # with fewer relations, phrases are read too
INCIDENTAL_PREDICATES = ("in", "kind of")  # "patients with X" and "diseases such as X" tell nothing about X
ROW_FIELDS = (
    "SPO",
    "semantic",
    "family",
    "subjects",
    "objects",
    "relationType",
    "sentenceId",
    "moveType",
    "nested",
)

RETRACTED_QUERY = TermQuery("retracted", "true")
SEMANTIC_QUERY, GRAMMATICAL_QUERY = RangeQuery("semantic"), TermQuery("relationType", "grammatical")


class RelationOccurrence(NamedTuple):
    """One relation of the summary's concept in one sentence."""

    claim: tuple[bool, str, str]  # whether the concept is the subject, the family or predicate, the other key
    aspect: str
    has_verb: bool
    sentence_id: str
    paper_id: str
    sentence_index: int
    move: str
    is_nested: bool  # it is about a narrower term: "cold dark matter"


class SentenceText(NamedTuple):
    """A sentence, and whether the title of its paper names the concept."""

    text: str
    is_concept_in_title: bool


def fetch_concept_relations(
    key: str, plan: SearchPlan, classifier: AspectClassifier, includes_aspects: bool
) -> tuple[list[RelationOccurrence], bool]:
    """Return the asserted relations of the object `key`, and whether a row limit truncated them.

    Phrases such as "severe migraine" and "gas in halos" are fetched only if there are few other relations.
    With `includes_aspects`, the statements on "migraine treatment" count too, which serves only a viewpoint.
    """
    aspect_compound_query = match_all_of(
        [TermQuery("S", key), TermQuery("P", COMPOUND_PREDICATE), TermsQuery("O", tuple(ASPECT_BY_NOUN))]
    )
    argument_query = _match_argument(key, "S", "O")
    statement_query = _match_argument(key, "subjects", "objects")
    clause_query = match_any_of([GRAMMATICAL_QUERY, SEMANTIC_QUERY, aspect_compound_query])
    row_query = match_any_of(
        [match_all_of([argument_query, clause_query]), *([statement_query] if includes_aspects else [])]
    )
    rows = _fetch_rows(plan, row_query, MAX_VERB_RELATIONS)
    is_truncated = len(rows) == MAX_VERB_RELATIONS
    if len(rows) < SUFFICIENT_RELATION_COUNT:
        # A phrase is asserted even inside a guess: "low-dose X may reduce Y".
        unasserted_query = match_all_of([argument_query, NotQuery(TermQuery("assertion", "asserted"))])
        relation_core = plan.collection.generation.get_core_name("relation")
        guess_query = JoinQuery(relation_core, unasserted_query, "sentenceId", "sentenceId")
        excluded_query = match_any_of([row_query, guess_query, TermsQuery("P", SYMMETRIC_PREDICATES)])
        phrase_rows = _fetch_rows(
            plan, match_all_of([argument_query, NotQuery(excluded_query)]), MAX_PHRASE_RELATIONS
        )
        rows, is_truncated = rows + phrase_rows, len(phrase_rows) == MAX_PHRASE_RELATIONS
    return [_parse_occurrence(row, key, classifier) for row in rows], is_truncated


def fetch_sentence_texts(
    key: str, sentence_ids: Collection[str], plan: SearchPlan
) -> dict[str, SentenceText]:
    """Return the text of each of `sentence_ids`, with whether its paper's title names the object `key`."""
    title_ids = {sentence_id: encode_row_id(decode_row_id(sentence_id)[0], 0) for sentence_id in sentence_ids}
    title_query = match_all_of([TermsQuery("id", tuple(title_ids.values())), TermQuery("objects", key)])
    rows = plan.collection.generation.search_rows(
        "sentence",
        match_any_of([TermsQuery("id", tuple(sentence_ids)), title_query]),
        fields=("id", "content"),
        limit=2 * len(sentence_ids),
    )
    content_by_id = {row["id"]: row.get("content", "") for row in rows}
    return {
        sentence_id: SentenceText(content_by_id[sentence_id], title_ids[sentence_id] in content_by_id)
        for sentence_id in sentence_ids
        if sentence_id in content_by_id
    }


def _match_argument(key: str, *fields: str) -> Query:
    return match_any_of(TermQuery(field, key) for field in fields)


def _fetch_rows(plan: SearchPlan, row_query: Query, limit: int) -> list[dict[str, Any]]:
    """Return up to `limit` rows of `row_query` that an unretracted paper of `plan` asserts of a thing."""
    generation = plan.collection.generation
    excluded_queries = [AUTHORS_SUBJECT_QUERY, join_from_documents(RETRACTED_QUERY, "relation", generation)]
    return generation.search_rows(
        "relation",
        match_all_of([row_query, TermQuery("assertion", "asserted")]),
        filter=match_all_of([plan.build_row_query("relation"), NotQuery(match_any_of(excluded_queries))]),
        fields=ROW_FIELDS,
        sort="moveType asc, sentenceId desc, SPO asc",  # `limit` keeps background sentences first
        limit=limit,
    )


def _parse_occurrence(row: dict[str, Any], key: str, classifier: AspectClassifier) -> RelationOccurrence:
    """Return `row` as a relation of the object `key`."""
    subject, predicate, object_key = row["SPO"].split(SEPARATOR)
    subjects, objects = row.get("subjects", ()), row.get("objects", ())
    semantic_predicate = row.get("semantic", "")
    is_named = key in (subject, object_key)
    is_subject = subject == key if is_named else key in subjects
    other_key = object_key if is_subject else subject
    if predicate in INCIDENTAL_PREDICATES or (semantic_predicate and predicate in ADJACENCY_PREDICATES):
        aspect = OTHER_ASPECT
    elif key in subjects or key in objects:
        other_key = (objects if key in subjects else subjects)[-1]
        aspect = classifier.classify_relation([row["family"]], other_key, key in subjects)
    else:
        aspect = classifier.classify_relation([semantic_predicate, predicate], other_key, is_subject)
    return RelationOccurrence(
        (is_subject, row.get("family") or semantic_predicate or predicate, other_key),
        aspect,
        row["relationType"] == "grammatical",
        row["sentenceId"],
        *decode_row_id(row["sentenceId"]),
        row.get("moveType", ""),
        row.get("nested", False) or not is_named,
    )
