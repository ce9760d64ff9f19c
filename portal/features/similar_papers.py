"""Finding the papers that are similar to one paper, by embeddings or by their weighted objects."""

import heapq
import re
from pathlib import Path

from msgspec import Struct

from facetry.models.annotation import UNLINKED_SUFFIX, Annotation
from facetry.quantities.units import parse_unit
from indexer.catalog.queries import ObjectEntry, get_object_entries
from indexer.catalog.reader import Catalog, Paper
from indexer.catalog.statements.general_terms import is_general_term
from indexer.catalog.weights import compute_idf, compute_prominence
from ontology.matching.word_classes import CONTEXT_REQUIRED_WORDS
from portal.search.collection import Collection
from portal.search.passages.dense_retrieval import find_nearest_papers
from portal.text.subterms import is_subterm
from solr_config.field_values import WEIGHT_SCALE
from solr_config.query import (
    BoostQuery,
    NotQuery,
    TermFrequencyQuery,
    TermQuery,
    TermsQuery,
    match_all_of,
    match_any_of,
)

MAX_COMPARED_OBJECTS = 20
PROMINENCE_BOOST = 30.0  # makes a prominent object score about twice as much as one that is merely shared
MAX_SHARED_LABELS = 3

# A label that parses as a unit, but is as likely an element, an acronym or a noun: "Mg", "Pb-Pb", "GW".
_AMBIGUOUS_UNIT_PATTERN = re.compile(r"[A-Z][a-z]?([-+/][A-Z][a-z]?)?|[A-Z]{2,}\d?|bar|mole")


class SimilarPaper(Struct, frozen=True):
    """A similar paper, with the labels of the highest-weighted objects that it shares."""

    paper: Paper
    shared_labels: list[str]


def compute_object_weights(paper: Paper, catalog: Catalog) -> dict[ObjectEntry, float]:
    """Return the weight (prominence times IDF) of each object of `paper`, in descending order."""
    prominence_by_key, collection_size = compute_prominence(paper.annotation), catalog.paper_count
    weights = {
        entry: prominence_by_key[key] * compute_idf(collection_size, entry.paper_count)
        for key, entry in get_object_entries(catalog, prominence_by_key).items()
    }
    return dict(sorted(weights.items(), key=lambda item: -item[1]))


def find_similar_papers(
    paper: Paper, collection: Collection, limit: int = 5, model_directory: Path | None = None
) -> list[SimilarPaper]:
    """Return the `limit` papers that are most similar to `paper`.

    Embeddings are used if the collection has them and `model_directory` is set. Otherwise objects are.
    """
    weights = compute_object_weights(paper, collection.catalog)
    shared_entries = (entry for entry in weights if entry.paper_count > 1 and _is_topic(entry, paper))
    entries = heapq.nlargest(MAX_COMPARED_OBJECTS, shared_entries, key=weights.__getitem__)
    paper_ids = find_nearest_papers(paper, collection, model_directory, limit)
    if not paper_ids and entries:
        weight_by_key = {entry.key: weights[entry] for entry in entries}
        paper_ids = _search_by_objects(weight_by_key, paper.id, collection, limit)
    return [
        SimilarPaper(similar_paper, _list_shared_labels(entries, similar_paper))
        for similar_paper in collection.catalog.get_papers(paper_ids)
    ]


def _is_topic(entry: ObjectEntry, paper: Paper) -> bool:
    """Return True if `entry`, an object of `paper`, is no unit, general term or incidental word."""
    if is_general_term(entry.key) or _is_incidental_word(entry, paper.annotation):
        return False
    if _AMBIGUOUS_UNIT_PATTERN.fullmatch(entry.label):
        return all(quantity.unit != entry.label for quantity in paper.annotation.quantities)
    _, slash, divisor = entry.label.rpartition("/")
    is_rate = slash and divisor[:1].islower() and parse_unit(divisor)  # "copies/mL", "beats/minute"
    return not (is_rate or parse_unit(entry.label))


def _is_incidental_word(entry: ObjectEntry, annotation: Annotation) -> bool:
    """Return True if `entry` is an unlinked common noun that is an everyday word, or mentioned in passing.

    No word list is complete, so any other needs a semantic type, a mention in the title or several mentions.
    """
    if entry.is_concept or not (entry.label.isalpha() and entry.label.islower()):
        return False
    if entry.key.removesuffix(UNLINKED_SUFFIX) in CONTEXT_REQUIRED_WORDS:
        return True
    sentence_indexes = [
        index
        for index, sentence in enumerate(annotation.sentences)
        for mention in sentence.mentions
        if mention.key == entry.key
    ]
    has_type = any(other.key == entry.key and other.semantic_type for other in annotation.objects)
    return not (has_type or 0 in sentence_indexes or len(sentence_indexes) > 1)


def _search_by_objects(
    weight_by_key: dict[str, float], excluded_id: str, collection: Collection, limit: int
) -> list[str]:
    """Return the ids of the papers that score highest for the objects in `weight_by_key`."""
    presence_clauses = [
        BoostQuery(TermQuery("objects", key), weight) for key, weight in weight_by_key.items()
    ]
    prominence_clauses = [
        TermFrequencyQuery("weights", key, PROMINENCE_BOOST * weight / WEIGHT_SCALE)
        for key, weight in weight_by_key.items()
    ]
    candidate_query = match_all_of(
        [TermsQuery("objects", tuple(weight_by_key)), NotQuery(TermQuery("paperId", excluded_id))]
    )
    return collection.generation.search_paper_ids(
        match_any_of([*presence_clauses, *prominence_clauses]), filter=candidate_query, limit=limit
    )


def _list_shared_labels(entries: list[ObjectEntry], paper: Paper) -> list[str]:
    """Return the labels of the first `entries` that `paper` mentions, without subterms of the others."""
    prominence_by_key = compute_prominence(paper.annotation)
    shared_entries = [entry for entry in entries if entry.key in prominence_by_key]
    labels = [
        entry.label
        for entry in shared_entries
        if not any(other != entry and is_subterm(entry.key, other.key) for other in shared_entries)
    ]
    return labels[:MAX_SHARED_LABELS]
