"""Analyzing a query against one collection: its objects, its anchor, and the condition that it sets."""

from collections.abc import Sequence
from itertools import groupby

from msgspec import structs

from facetry.errors import InputError
from indexer.catalog.reader import Catalog
from portal.search.collection import Collection
from portal.search.conditions import (
    ALWAYS,
    NEVER,
    ConditionTree,
    build_conjunction,
    build_disjunction,
    iter_conditions,
    rewrite_conditions,
    to_document_query,
)
from portal.search.facets.registry import FACETS
from portal.search.quantities.comparisons import Comparison, find_comparisons
from portal.search.quantities.operands import convert_latex
from portal.search.query.analysis import AnalyzedLine, AnalyzedQuery, QueryTerm
from portal.search.query.authors import build_family_condition
from portal.search.query.builders import build_paper_ids_condition
from portal.search.query.concept_matcher import MAX_NAME_WORDS, is_concept_or_frequent_term
from portal.search.query.exact_words import build_term_condition
from portal.search.query.free_text import FreeTextAnalyzer, find_senses_by_text
from portal.search.query.known_items import (
    find_cited_papers,
    find_papers_by_whole_query,
    resolve_identifier_list,
)
from portal.search.query.parser import ParsedQuery, QueryLine, is_plain_query, parse_query, quote_text
from portal.search.query.syntax.nodes import OperatorNode, QueryNode, WordsNode
from portal.search.query.tree_analyzer import TreeAnalyzer
from portal.search.query.wildcards import has_wildcard
from portal.search.questions import parse_question
from portal.search.state import Search

COMPARISON_SIGNS = "<>≤≥≲≳=≠"
MAX_SEARCHED_WORDS = 100_000
MIN_UNPARSED_TITLE_WORDS = 4  # a shorter query that equals a title may still mean its operators


def analyze_query(search: Search, collection: Collection) -> AnalyzedQuery:
    """Return the interpretation of `search.q` with the concepts, terms and authors of `collection`."""
    if not search.q:
        return AnalyzedQuery()
    if identifier_list := resolve_identifier_list(search.q, collection):
        paper_ids, unknown_identifiers = identifier_list
        notices = [f"No paper has the identifier {identifier}." for identifier in unknown_identifiers]
        reading = (
            "the identifier of a paper" if len(paper_ids) + len(notices) == 1 else "a list of identifiers"
        )
        return _build_known_item_query(paper_ids, reading, notices)
    exact_ids = find_papers_by_whole_query(search.q, collection)
    words = tuple(search.q.split())
    if exact_ids and len(words) >= MIN_UNPARSED_TITLE_WORDS:
        parsed_query = ParsedQuery((QueryLine(1, search.q, WordsNode(words)),), (), is_strategy=False)
        query = _analyze_parsed_query(parsed_query, search, collection)
    elif parse_query(search.q, tuple(FACETS)).is_strategy:
        query = _analyze_with_comparisons(search.q, search, collection, is_strategy=True)
    elif not exact_ids and (cited_ids := find_cited_papers(search.q, collection)):
        return _build_known_item_query(cited_ids, "a citation", [])
    else:
        query = _analyze_expression(search, collection)
    if not exact_ids:
        return query
    exact_condition = build_paper_ids_condition(exact_ids)
    return structs.replace(
        query,
        condition=build_disjunction([query.condition, exact_condition]),
        exact_paper_ids=tuple(exact_ids),
        notices=() if len(words) >= MIN_UNPARSED_TITLE_WORDS else query.notices,
        readings=(f"the {'title' if len(words) > 1 else 'identifier'} of a paper", *query.readings),
    )


def format_object_query(key: str, catalog: Catalog) -> str:
    """Return a query text that finds the object `key`: its label if that resolves to it, else `concept:`."""
    return format_object_queries([key], catalog)[0]


def format_object_queries(keys: Sequence[str], catalog: Catalog) -> list[str]:
    """Return `format_object_query` of each of `keys`."""
    labels = catalog.get_labels(keys)
    senses_by_label = find_senses_by_text(labels.values(), catalog)

    def is_found_by_label(key: str) -> bool:
        label = labels[key]
        senses, words = senses_by_label[label], label.split()
        if not (senses and senses[0].key == key and is_concept_or_frequent_term(senses[0])):
            return False
        return len(words) <= MAX_NAME_WORDS and is_plain_query(label) and not any(map(has_wildcard, words))

    return [labels[key] if is_found_by_label(key) else f"concept:{quote_text(key)}" for key in keys]


def _build_known_item_query(paper_ids: list[str], reading: str, notices: list[str]) -> AnalyzedQuery:
    """Return the query that matches exactly `paper_ids`."""
    condition = build_paper_ids_condition(paper_ids)
    return AnalyzedQuery(
        condition,
        exact_paper_ids=tuple(paper_ids),
        notices=tuple(notices),
        readings=(reading,),
        constraint=condition,
    )


def _analyze_expression(search: Search, collection: Collection) -> AnalyzedQuery:
    """Return the interpretation of a query in Facetry's own syntax, which may have comparisons.

    A question that statements can answer is searched by its topic, and ranked by all of its words.
    """
    question = parse_question(search.q)
    text = question.query if question else search.q
    has_sign = not set(text).isdisjoint(COMPARISON_SIGNS)
    query = _analyze_with_comparisons(text, search, collection)
    if question and question.excluded_names:
        names = " or ".join(f"“{name}”" for name in question.excluded_names)
        return structs.replace(query, notices=(*query.notices, f"Papers that mention {names} are excluded."))
    if not has_sign and query.text and is_plain_query(search.q):
        # In running text, related papers need not satisfy a comparison either.
        return structs.replace(
            query, text=search.q, constraint=ALWAYS if query.comparisons else query.constraint
        )
    return query


def _analyze_with_comparisons(
    text: str, search: Search, collection: Collection, is_strategy: bool = False
) -> AnalyzedQuery:
    """Return the interpretation of `text`, with a notice for each comparison that is searched as words."""
    converted_text = convert_latex(text, is_strategy)
    # A tilde directly after a quoted phrase is a proximity.
    candidates = [
        candidate
        for candidate in find_comparisons(converted_text, collection.catalog, is_strategy)
        if '"~' not in converted_text[max(candidate.start - 1, 0) : candidate.end + 1]
    ]
    comparisons = tuple(candidate for candidate in candidates if candidate.interval)
    spans = tuple(_build_span_conditions(comparisons))
    parsed_query = parse_query(converted_text if spans else text, tuple(FACETS), spans)
    query = _analyze_parsed_query(parsed_query, search, collection, comparisons)
    notices = [candidate.notice for candidate in candidates if candidate.notice]
    notices += _list_unmatched_notices(comparisons, collection)
    return structs.replace(query, notices=tuple(dict.fromkeys([*query.notices, *notices])))


def _list_unmatched_notices(comparisons: tuple[Comparison, ...], collection: Collection) -> list[str]:
    """Return a notice for each span of `comparisons` that no extracted value of `collection` satisfies."""
    generation, notices = collection.generation, []
    for (start, _), condition in _build_span_conditions(comparisons).items():
        if not generation.count_rows("document", to_document_query(condition, generation)):
            reading = " or ".join(other.reading for other in comparisons if other.start == start)
            notices.append(f"No extracted value matches “{reading}”. Papers may still report one.")
    return notices


def _build_span_conditions(comparisons: tuple[Comparison, ...]) -> dict[tuple[int, int], ConditionTree]:
    """Return the condition for each (start, end) of `comparisons`, which are in text order."""
    return {
        span: build_disjunction(comparison.condition or NEVER for comparison in alternatives)
        for span, alternatives in groupby(comparisons, lambda comparison: (comparison.start, comparison.end))
    }


def _analyze_parsed_query(
    parsed_query: ParsedQuery,
    search: Search,
    collection: Collection,
    comparisons: tuple[Comparison, ...] = (),
) -> AnalyzedQuery:
    """Return the interpretation of the lines of `parsed_query`, whose masked spans are `comparisons`."""
    analyzer = TreeAnalyzer(search, collection, [*_build_span_conditions(comparisons).values()])
    tree, free_text = parsed_query.tree, analyzer.free_text
    condition = analyzer.analyze_node(tree)
    if condition is None:
        analyzer.notices.append("The query has nothing to search for.")
    clauses = tree.operands if isinstance(tree, OperatorNode) and tree.operator == "AND" else (tree,)
    free_clauses = [clause for clause in clauses if not parsed_query.is_strategy and _is_free_text(clause)]
    constraints = [analyzer.analyze_node(clause) for clause in clauses if clause not in free_clauses]
    author_conditions = [match.build_condition() for match in free_text.author_matches.values()]
    lines = [
        AnalyzedLine(line.number, line.text, analyzer.analyze_node(line.tree, is_positive=False) or NEVER)
        for line in (parsed_query.lines if len(parsed_query.lines) > 1 else ())
    ]
    _check_size([condition or NEVER, *(line.condition for line in lines)])
    # A single common noun, as in "constraints on dark matter", is not the topic, so it sorts last.
    terms = sorted(
        free_text.terms_by_key.values(), key=lambda term: not (term.sense.is_concept or " " in term.sense.key)
    )
    has_topic = bool(terms or free_text.phrases)
    return AnalyzedQuery(
        condition or NEVER,
        tuple(terms),
        _select_anchor(search, terms),
        tuple(dict.fromkeys(free_text.phrases)),
        tuple(dict.fromkeys(free_text.object_keys)),
        notices=tuple(dict.fromkeys([*parsed_query.notices, *analyzer.notices, *free_text.notices])),
        readings=tuple(f"the author {name}" for name in free_text.author_matches),
        plain_words=tuple(free_text.plain_words),
        quoted_phrases=tuple(
            clause.text for clause in free_clauses if isinstance(clause, WordsNode) and clause.is_quoted
        ),
        comparisons=comparisons,
        is_strategy=parsed_query.is_strategy,
        lines=tuple(lines),
        preferences=tuple(_list_preferences(condition or NEVER, free_text)),
        text=" ".join(analyzer.texts) if has_topic else "",
        constraint=build_conjunction(filter(None, [*constraints, *author_conditions]))
        if free_clauses
        else condition or NEVER,
    )


def _check_size(conditions: list[ConditionTree]) -> None:
    """Raise `InputError` if `conditions` together have more than MAX_SEARCHED_WORDS clauses."""
    leaves = (leaf for condition in conditions for leaf, _ in iter_conditions(condition))
    if sum(leaf.row_query.count_clauses() for leaf in leaves) > MAX_SEARCHED_WORDS:
        raise InputError(
            f"With wildcards and references written out, a query can have {MAX_SEARCHED_WORDS:,} words."
        )


def _is_free_text(node: QueryNode) -> bool:
    """Return True if `node` has only positive words and phrases, without fields, wildcards or proximity."""
    if isinstance(node, OperatorNode):
        return node.operator != "NOT" and all(map(_is_free_text, node.operands))
    return isinstance(node, WordsNode) and not node.fields and not any(map(has_wildcard, node.words))


def _select_anchor(search: Search, terms: list[QueryTerm]) -> str:
    """Return the anchor that `search` requests if it is among `terms`, and else the first with papers."""
    if any(term.sense.key == search.anchor for term in terms):
        return search.anchor
    return next((term.sense.key for term in terms if term.sense.paper_count), "")


def _list_preferences(condition: ConditionTree, free_text: FreeTextAnalyzer) -> list[ConditionTree]:
    """Return the conditions that rank papers first, the strongest first.

    An author's name as typed comes before its variants, a concept before its narrower concepts, and a lone
    word before others of its stem.
    """
    preferences = []
    if matches := free_text.author_matches.values():
        preferences += [
            build_conjunction(match.build_condition(is_best_only=is_best_only) for match in matches)
            for is_best_only in (True, False)
        ]
    if narrower_conditions := free_text.narrower_conditions:
        preferences.append(
            rewrite_conditions(condition, lambda leaf: NEVER if leaf in narrower_conditions else leaf)
        )
    elif len(free_text.phrases) == 1 and free_text.phrases == free_text.plain_words:
        word = free_text.phrases[0]
        preferences.append(build_disjunction([build_term_condition(word), build_family_condition(word)]))
    return preferences
