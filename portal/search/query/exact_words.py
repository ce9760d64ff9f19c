"""Conditions on unstemmed words: terms, quoted and literal phrases, wildcards and proximity."""

from collections.abc import Iterator, Sequence
from itertools import batched, islice

from msgspec import structs

from facetry.errors import InputError
from ontology.normalization.search_words import (
    POSSESSIVE_SUFFIX,
    list_noun_forms,
    list_signed_words,
    split_words,
)
from portal.search.conditions import Condition, ConditionTree, build_conjunction, build_disjunction
from portal.search.query.syntax.tags import ALL_TEXT_FIELDS, MOVES_BY_FIELD
from solr_config.field_values import MOVE_GROUPS
from solr_config.query import (
    MATCH_ALL,
    MAX_CLAUSES,
    PrefixQuery,
    Query,
    TermsQuery,
    match_all_of,
    match_any_of,
)
from solr_config.spans import AnySpan, NearSpan, Span, SpanQuery

MAX_SPAN_PARTS = 12  # of at most MAX_CLAUSES words each

_WORD_FIELDS_BY_NAME = {
    "title": ("titleWords",),
    "abstract": ("abstractWords",),
    "authorKeyword": ("keywordWords",),
    "headingWord": ("headingWords",),
    "keyword": ("keywordWords", "headingWords"),
}
_ARTICLES = AnySpan(("the", "a", "an"))


def build_word_span(word: str, is_literal: bool) -> AnySpan:
    """Return the span for the folded `word`: as written if `is_literal`, and otherwise in any noun form."""
    if is_literal:
        return AnySpan((word,) if word.endswith(POSSESSIVE_SUFFIX) else (word, word + POSSESSIVE_SUFFIX))
    return AnySpan(list_noun_forms(word))


def build_phrase_span(spans: Sequence[Span]) -> Span:
    """Return the span in which `spans` directly follow each other."""
    return spans[0] if len(spans) == 1 else NearSpan(tuple(spans), 0, is_ordered=True)


def build_term_condition(text: str, fields: Sequence[str] = (), has_inversion: bool = False) -> ConditionTree:
    """Return the condition that one of `fields` has the words of `text` side by side, in any noun form.

    With `has_inversion`, "migraine treatment" is also found as "treatment of migraine".
    """
    spans = [build_word_span(word, is_literal=False) for word in split_words(text)]
    if not spans:
        return build_disjunction([])
    alternatives = [build_phrase_span(spans)]
    if has_inversion and len(spans) > 1:
        *modifiers, head = spans
        alternatives += [
            build_phrase_span([head, "of", *article, *modifiers]) for article in ([], [_ARTICLES])
        ]
    span = alternatives[0] if len(alternatives) == 1 else AnySpan(tuple(alternatives))
    return build_conjunction([build_span_condition(span, fields), build_sign_condition(text, fields)])


def build_sign_condition(text: str, fields: Sequence[str]) -> ConditionTree:
    """Return the condition that `fields` have the signed words of `text`, such as "He+", with their signs."""
    return build_conjunction(
        build_span_condition(AnySpan((word,)), fields) for word in list_signed_words(text)
    )


def build_span_condition(span: Span, fields: Sequence[str]) -> ConditionTree:
    """Return the condition that one of `fields`, by default any text of a paper, contains `span`.

    Raises `InputError` if `span` has too many alternatives.
    """
    parts = list(islice(_split_span(span), MAX_SPAN_PARTS + 1))
    if len(parts) > MAX_SPAN_PARTS or any(
        _build_span_query(part).count_clauses() > MAX_CLAUSES for part in parts
    ):
        raise InputError(
            "A phrase or a proximity matches too many words. Shorten it, or truncate its words later."
        )
    return build_disjunction(
        condition for part in parts for condition in _iter_conditions(_build_span_query(part), fields)
    )


def build_prefix_condition(prefix: str, fields: Sequence[str]) -> ConditionTree:
    """Return the condition that one of `fields` has a word that starts with `prefix`."""
    return build_disjunction(_iter_conditions(PrefixQuery("contentWords", prefix), fields))


def _build_span_query(span: Span) -> TermsQuery | SpanQuery:
    """Return the query for `span` on the sentence core. Single words need no positions."""
    words = _list_single_words(span)
    return SpanQuery("contentWords", span) if words is None else TermsQuery("contentWords", words)


def _list_single_words(span: Span) -> tuple[str, ...] | None:
    """Return the words of `span` if each of them alone matches it, and otherwise None."""
    if isinstance(span, AnySpan) and all(isinstance(option, str) for option in span.options):
        return tuple(map(str, span.options))
    return None


def _iter_conditions(
    query: TermsQuery | SpanQuery | PrefixQuery, fields: Sequence[str]
) -> Iterator[Condition]:
    """Yield alternative conditions that apply `query`, which is on the sentence core, to `fields`."""
    fields = fields or ALL_TEXT_FIELDS

    def build_sentence_query(names: Sequence[str]) -> Query:
        moves = tuple(move for name in names for move in MOVES_BY_FIELD.get(name, ()))
        return match_all_of([query, MATCH_ALL if "abstract" in names else TermsQuery("moveType", moves)])

    if move_names := [name for name in fields if name in MOVE_GROUPS]:
        yield Condition("sentence", build_sentence_query(move_names))
    word_fields = dict.fromkeys(field for name in fields for field in _WORD_FIELDS_BY_NAME.get(name, ()))
    field_queries = [structs.replace(query, field=field) for field in word_fields]
    sentence_query = build_sentence_query(fields) if {"title", "abstract"} & set(fields) else None
    for group in batched(field_queries, max(1, MAX_CLAUSES // max(query.count_clauses(), 1)), strict=False):
        yield Condition("document", match_any_of(group), sentence_query=sentence_query)


def _split_span(span: Span) -> Iterator[Span]:
    """Yield spans that together match like `span`, with at most MAX_CLAUSES words if possible."""
    is_small = isinstance(span, str) or span.word_count <= MAX_CLAUSES
    if is_small or _list_single_words(span) is not None or not (halves := _bisect_span(span)):
        yield span
    else:
        for half in halves:
            yield from _split_span(half)


def _bisect_span(span: Span) -> list[Span]:
    """Return two spans that each have half the options of the largest `AnySpan` in `span`, if any."""
    if isinstance(span, str):
        return []
    if isinstance(span, AnySpan):
        if (middle := len(span.options) // 2) == 0:
            return _bisect_span(span.options[0]) if span.options else []
        return [AnySpan(span.options[:middle]), AnySpan(span.options[middle:])]
    operands = span.operands
    index = max(range(len(operands)), key=lambda index: getattr(operands[index], "word_count", 1))
    return [
        structs.replace(span, operands=(*operands[:index], half, *operands[index + 1 :]))
        for half in _bisect_span(operands[index])
    ]
