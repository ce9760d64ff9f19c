"""Converts an annotated paper to the rows of the document, sentence, object and relation cores."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import compress
from operator import attrgetter
from typing import NamedTuple

from facetry.models.annotation import AUTHORS_KEY, Relation, Sentence
from indexer.catalog.passages import SolrRow
from indexer.catalog.reader import Catalog, Paper
from indexer.catalog.statements.extraction import MIN_SHARED_PAPER_COUNT, Statement, extract_statements
from indexer.catalog.statements.phrases import (
    PHRASE_PREDICATE_BY_FACET,
    get_relation_facet,
    get_unanchored_facet,
    is_listed_triple,
)
from indexer.catalog.statements.tokens import STATEMENTS_FIELD, build_statement_tokens, encode_statement
from indexer.catalog.weights import compute_idf, compute_prominence, disambiguate_categories
from indexer.classification.fields import FieldClassifier
from indexer.publish.quantity_rows import build_quantity_fields
from indexer.publish.search_fields import build_search_fields
from indexer.publish.type_fields import build_type_fields, get_object_types
from ontology.concept import Category
from ontology.normalization.search_words import TextWords, extract_words, join_words
from solr_config.field_values import (
    MOVE_FIELDS,
    MOVE_GROUPS,
    Triple,
    encode_move,
    encode_row_id,
    encode_triple,
    encode_weight,
    get_triples_field,
    normalize_label,
)

MAX_LEADING_CONCEPTS = 3
MAX_SMALL_TEAM_SIZE = 50  # a paper with more authors is by a collaboration
# The fields that a relation row has only where the relation's attribute is set.
OPTIONAL_ATTRIBUTE_BY_FIELD = {
    "family": "family",
    "direction": "direction",
    "semantic": "semantic_predicate",
    "negated": "is_negated",
    "hedged": "is_hedged",
    "comparison": "is_comparison",
    "nested": "is_nested",
}
_get_optional_values = attrgetter(*OPTIONAL_ATTRIBUTE_BY_FIELD.values())


class WeightedPaper(NamedTuple):
    """A paper with the values that depend on the whole collection. The mappings are by object key."""

    paper: Paper
    prominence: dict[str, float]
    weights: dict[str, float]  # prominence times IDF
    categories: dict[str, list[Category]]  # only of concepts
    leading_keys: list[str]  # its highest-weighted concepts
    statements: dict[int, Statement]  # by the index of their relation
    field_classifier: FieldClassifier  # only the document row needs its result
    # Computed once, since the rows of several cores need them.
    triples: list[Triple]  # of each relation
    sentence_words: list[TextWords]
    sentence_keys: list[list[str]]  # from `list_object_keys`


def compute_paper_weights(
    papers: Sequence[Paper], catalog: Catalog, field_classifier: FieldClassifier | None = None
) -> list[WeightedPaper]:
    """Return `papers` with their object weights and categories, from the frequencies in `catalog`."""
    prominences = [compute_prominence(paper.annotation) for paper in papers]
    paper_count = catalog.paper_count
    frequencies = catalog.get_paper_counts(sorted({key for prominence in prominences for key in prominence}))
    all_categories = catalog.get_categories(
        {entry.key for paper in papers for entry in paper.annotation.objects if entry.concept_iri}
    )
    shared_keys = {key for key, count in frequencies.items() if count >= MIN_SHARED_PAPER_COUNT}
    field_classifier = field_classifier or FieldClassifier(catalog)
    weighted_papers = []
    for paper, prominence in zip(papers, prominences, strict=True):
        weights = {
            key: value * compute_idf(paper_count, frequencies[key]) for key, value in prominence.items()
        }
        candidates = {key: all_categories[key] for key in prominence if key in all_categories}
        categories = disambiguate_categories(candidates, weights)
        categorized_keys = filter(categories.get, categories)
        leading_keys = heapq.nlargest(MAX_LEADING_CONCEPTS, categorized_keys, key=weights.__getitem__)
        statements = extract_statements(paper.annotation, shared_keys.__contains__)
        weighted_papers.append(
            WeightedPaper(
                paper,
                prominence,
                weights,
                categories,
                leading_keys,
                statements,
                field_classifier,
                [*map(encode_triple, paper.annotation.relations)],
                [extract_words(sentence.text) for sentence in paper.annotation.sentences],
                [*map(list_object_keys, paper.annotation.sentences)],
            )
        )
    return weighted_papers


def list_object_keys(sentence: Sentence) -> list[str]:
    """Return the distinct keys of the objects that `sentence` mentions without negation."""
    return list({mention.key: None for mention in sentence.mentions if not mention.is_negated})


def build_document_rows(weighted: WeightedPaper) -> list[SolrRow]:
    """Return the paper's one document row: its metadata, and the facet values of its child rows."""
    paper, record = weighted.paper, weighted.paper.record
    sentences = paper.annotation.sentences[1:]
    row: SolrRow = {
        "id": paper.id,
        "paperId": paper.id,
        "title": paper.annotation.title,
        "author": (author_names := _normalize_labels([author.name for author in record.authors])),
        "smallTeamAuthor": author_names if len(author_names) <= MAX_SMALL_TEAM_SIZE else [],
        "publishTime": _format_publish_time(record.date),
        "year": record.year,
        "added": paper.added,
        "abstract": " ".join(sentence.text for sentence in sentences),
        "keywords": [*record.keywords, *record.subjects, *record.trial_numbers],
        "journal": normalize_label(record.journal),
        "subject": _normalize_labels(record.subjects),
        "language": normalize_label(record.language) or ("en" if paper.annotation.is_english else None),
        "study": list(paper.study.facet_values),
        "retracted": record.retracted,
        **build_search_fields(paper, weighted.sentence_words),
        **build_quantity_fields(paper),
        **build_type_fields(paper.annotation),
        "objects": list(weighted.prominence),
        "weights": [encode_weight(key, value) for key, value in weighted.prominence.items()],
        "moves": _build_move_tokens(sentences, weighted.sentence_keys[1:]),
        **_build_category_fields(weighted.field_classifier.classify_paper(paper)),
        **_build_relation_fields(paper.annotation.relations, weighted.triples),
        **_build_statement_fields(weighted.statements.values()),
    }
    for move, field in MOVE_FIELDS.items():
        row[field] = [sentence.text for sentence in sentences if sentence.move == move]
    return [{field: value for field, value in row.items() if value or value is False}]


def build_sentence_rows(weighted: WeightedPaper) -> list[SolrRow]:
    """Return one row for each sentence. The title is sentence 0."""
    paper_id, publish_time = weighted.paper.id, _format_publish_time(weighted.paper.record.date)
    return [
        {
            "id": encode_row_id(paper_id, index),
            "paperId": paper_id,
            "publishTime": publish_time,
            "sentenceOrder": index,
            "content": sentence.text,
            "contentWords": join_words([weighted.sentence_words[index]]),
            "moveType": sentence.move,
            "objects": weighted.sentence_keys[index],
        }
        for index, sentence in enumerate(weighted.paper.annotation.sentences)
    ]


def build_object_rows(weighted: WeightedPaper) -> list[SolrRow]:
    """Return one row for each object that the paper mentions, with its weight."""
    paper_id, types, rows = weighted.paper.id, get_object_types(weighted.paper.annotation), []
    for index, (key, weight) in enumerate(weighted.weights.items()):
        row = {
            "id": encode_row_id(paper_id, index),
            "paperId": paper_id,
            "objectName": key,
            "inOntology": key in weighted.categories,
            "weight": round(weight, 6),
        }
        if key in types:
            row["semanticType"] = types[key]
        if key in weighted.categories:
            row |= {
                "leading": key in weighted.leading_keys,
                **_build_category_fields(weighted.categories[key]),
            }
        rows.append(row)
    return rows


def build_relation_rows(weighted: WeightedPaper) -> list[SolrRow]:
    """Return one row for each relation of the paper."""
    paper_id, sentences, rows = weighted.paper.id, weighted.paper.annotation.sentences, []
    sentence_ids = [encode_row_id(paper_id, index) for index in range(len(sentences))]
    for index, relation in enumerate(weighted.paper.annotation.relations):
        triple = weighted.triples[index]
        row = _build_relation_row(encode_row_id(paper_id, index), paper_id, triple, relation.type)
        row["sentenceId"] = sentence_ids[relation.sentence_index]
        row["moveType"] = sentences[relation.sentence_index].move
        row["assertion"] = relation.assertion
        if relation.type in PHRASE_PREDICATE_BY_FACET:
            row["SO"] = triple.so
        if statement := weighted.statements.get(index):
            row |= _build_argument_fields(statement)
        if any(values := _get_optional_values(relation)):
            row.update(compress(zip(OPTIONAL_ATTRIBUTE_BY_FIELD, values, strict=True), values))
        rows.append(row)
    return rows


def build_ontology_rows(catalog: Catalog) -> Iterator[SolrRow]:
    """Yield one relation row, with an empty paper id, for each relation of the ontologies."""
    for index, triple in enumerate(catalog.list_ontology_triples()):
        yield _build_relation_row(encode_row_id("", index), "", Triple.from_parts(*triple), "ontology")


ROW_BUILDERS: dict[str, Callable[[WeightedPaper], list[SolrRow]]] = {
    "document": build_document_rows,
    "sentence": build_sentence_rows,
    "object": build_object_rows,
    "relation": build_relation_rows,
}


def _build_relation_row(row_id: str, paper_id: str, triple: Triple, relation_type: str) -> SolrRow:
    """Return the fields that every row of the relation core has."""
    return {
        "id": row_id,
        "paperId": paper_id,
        "S": triple.subject,
        "P": triple.predicate,
        "O": triple.object,
        "SP": triple.sp,
        "PO": triple.po,
        "SPO": triple.spo,
        "relationType": relation_type,
    }


def _format_publish_time(date: str) -> str | None:
    """Return the Solr timestamp of the start of `date` ("2024", "2024-05" or "2024-05-17"), or None."""
    return f"{date}{'-01-01'[len(date) - 4 :]}T00:00:00Z" if date else None


def _normalize_labels(values: Sequence[str]) -> list[str]:
    """Return the distinct non-empty facet labels of `values`."""
    return list(dict.fromkeys(filter(None, map(normalize_label, values))))


def _build_category_fields(categories: list[Category]) -> SolrRow:
    """Return the two category fields of a row."""
    return {
        "topCategory": _normalize_labels([category.top for category in categories]),
        "secondCategory": _normalize_labels([category.second for category in categories]),
    }


def _build_move_tokens(sentences: Sequence[Sentence], sentence_keys: Sequence[list[str]]) -> list[str]:
    """Return the `moves` field: the sentence count of each move group, by object and for the whole paper."""
    anchors_by_move: dict[str | None, list[str]] = defaultdict(list)
    for sentence, keys in zip(sentences, sentence_keys, strict=True):
        anchors_by_move[sentence.move] += ["", *keys]  # "" is the whole paper
    return [
        encode_move(anchor, group, sentence_count)
        for group, moves in MOVE_GROUPS.items()
        for anchor, sentence_count in Counter(
            [key for move in moves for key in anchors_by_move[move]]
        ).items()
    ]


def _build_relation_fields(relations: Sequence[Relation], triples: Sequence[Triple]) -> SolrRow:
    """Return two document fields for each facet of worded relations: its triples and their tokens."""
    fields: dict[str, set[str]] = defaultdict(set)
    for relation, triple in zip(relations, triples, strict=True):
        facet = get_relation_facet(relation)
        if not is_listed_triple(facet, triple):
            continue
        if facet in PHRASE_PREDICATE_BY_FACET:
            fields["modifier"].add(triple.os)
            fields["compound"].add(triple.so)
            fields[get_triples_field(get_unanchored_facet(triple.object))].add(triple.so)
        else:
            fields[get_triples_field(facet)].add(triple.spo)
            fields[facet].add(triple.object_token)
            if triple.subject != AUTHORS_KEY:
                fields[facet].add(triple.subject_token)
    return {field: list(values) for field, values in fields.items()}


def _build_statement_fields(statements: Collection[Statement]) -> SolrRow:
    """Return the document fields for `statements`: their tokens, and the asserted and the negated ones."""
    fields: SolrRow = {STATEMENTS_FIELD: build_statement_tokens(statements)}
    for facet, assertion in (("grammatical", "asserted"), ("denied", "negated")):
        values = {encode_statement(statement) for statement in statements if statement.assertion == assertion}
        fields[get_triples_field(facet)] = sorted(values)
    return fields


def _build_argument_fields(statement: Statement) -> SolrRow:
    """Return the fields of a relation row that makes `statement`."""
    fields: SolrRow = {"statement": encode_statement(statement)}
    for role, aspect_by_key in (("subject", statement.subjects), ("object", statement.objects)):
        fields[f"{role}s"] = list(aspect_by_key)
        if any(aspect_by_key.values()):
            fields[f"{role}Aspects"] = list(aspect_by_key.values())
    return fields
