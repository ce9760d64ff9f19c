"""Building the conditions for stemmed words, objects and paper ids."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, product

from facetry.text.markup import to_readable_text
from ontology.normalization.search_words import list_signed_words, list_spellings
from portal.search.conditions import (
    NEVER,
    Condition,
    ConditionTree,
    NotCondition,
    build_conjunction,
    build_disjunction,
)
from portal.search.query.exact_words import build_term_condition
from portal.search.query.parser import parse_query
from portal.search.query.syntax.nodes import OperatorNode, QueryNode, WordsNode, iter_leaves
from portal.search.query.syntax.tags import MOVES_BY_FIELD, TEXT_FIELD_NAMES
from portal.search.query.wildcards import has_wildcard
from portal.text.query_words import remove_stop_words
from solr_config.field_values import MOVE_FIELDS, MOVE_GROUPS
from solr_config.query import MATCH_ALL, PhraseQuery, Query, TermQuery, TermsQuery, match_all_of, match_any_of

# The stemmed document fields behind each text field of the query language. "" is the default field.
TEXT_FIELDS = {
    "": ("title", "abstract", "keywords"),
    "title": ("title",),
    "abstract": ("abstract",),
    "keyword": ("keywords",),
    **{group: tuple(MOVE_FIELDS[move] for move in moves) for group, moves in MOVE_GROUPS.items()},
}
MAX_SPELLINGS = 4  # of one word of a query

_ALPHANUMERIC_PATTERN = re.compile(r"[^\W_]")


def clean_query_words(words: Sequence[str]) -> list[str]:
    """Return `words` with LaTeX converted as in the index, and without those that are only punctuation."""
    text = " ".join(words)
    if "$" in text or "\\" in text:
        text = to_readable_text(text)
    return [word for word in text.split() if _ALPHANUMERIC_PATTERN.search(word)]


def build_phrase_condition(text: str, field: str = "") -> Condition:
    """Return the condition that `field`, a key of `TEXT_FIELDS`, contains the phrase `text`."""
    document_query = match_any_of(PhraseQuery(name, text) for name in TEXT_FIELDS[field])
    if field == "keyword":
        return Condition("document", document_query)
    move_query = TermsQuery("moveType", MOVES_BY_FIELD[field]) if field in MOVES_BY_FIELD else MATCH_ALL
    sentence_query = match_all_of([PhraseQuery("content", text), move_query])
    return Condition("document", document_query, sentence_query=sentence_query)


def build_words_condition(words: Sequence[str], fields: Sequence[str] = ()) -> ConditionTree:
    """Return the condition that `fields` contain each of `words`, apart from stop words, in any order.

    A word matches by its stem in any spelling, unless it has a sign.
    """

    def build_word_condition(word: str) -> ConditionTree:
        if list_signed_words(word) or not set(fields) <= TEXT_FIELDS.keys():
            return build_term_condition(word, fields)
        parts = [*map(list_spellings, re.split(r"(\W+)", word.lower()))]
        spellings = [*map("".join, islice(product(*parts), MAX_SPELLINGS))]
        return build_disjunction(
            build_phrase_condition(text, field) for text in spellings for field in fields or [""]
        )

    return build_conjunction(map(build_word_condition, remove_stop_words(words)))


def build_field_condition(query_text: str, field: str) -> ConditionTree | None:
    """Return the condition that `field` matches the words and phrases of `query_text`.

    Words are not linked to objects, and clauses on other fields than text are skipped. Returns None if there
    are no words, or if the query is a strategy or has a wildcard.
    """

    def build_node_condition(node: QueryNode) -> ConditionTree | None:
        if isinstance(node, OperatorNode):
            return combine_conditions(node.operator, map(build_node_condition, node.operands))
        if not isinstance(node, WordsNode) or not set(node.fields) <= set(TEXT_FIELD_NAMES):
            return None
        if not (words := clean_query_words(node.words)):
            return None
        if node.is_quoted:
            return build_phrase_condition(" ".join(words), field)
        return build_words_condition(words, [field])

    parsed_query = parse_query(query_text)
    leaves = [leaf for leaf in iter_leaves(parsed_query.tree) if isinstance(leaf, WordsNode)]
    if parsed_query.is_strategy or any(has_wildcard(word) for leaf in leaves for word in leaf.words):
        return None
    return build_node_condition(parsed_query.tree)


def combine_conditions(operator: str, operands: Iterable[ConditionTree | None]) -> ConditionTree | None:
    """Apply `operator` (AND, OR or NOT) to the `operands` that are not None. Returns None if all are."""
    trees = [operand for operand in operands if operand]
    if not trees:
        return None
    if operator == "NOT":
        return NotCondition(trees[0])
    return build_conjunction(trees) if operator == "AND" else build_disjunction(trees)


def build_object_condition(keys: Sequence[str]) -> Condition:
    """Return the condition that a paper mentions any of the objects `keys`."""

    def build_keys_query(field: str) -> Query:
        return TermQuery(field, keys[0]) if len(keys) == 1 else TermsQuery(field, tuple(keys))

    objects_query = build_keys_query("objects")
    return Condition("object", build_keys_query("objectName"), objects_query, objects_query)


def build_paper_ids_condition(paper_ids: Sequence[str]) -> ConditionTree:
    """Return the condition that a paper is one of `paper_ids`."""
    return Condition("document", TermsQuery("paperId", tuple(paper_ids))) if paper_ids else NEVER
