"""Alternative searches for one that has no results. Each is counted first, so none is empty."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal

from msgspec import Struct, structs

from portal.features.spelling_correction import correct_spelling
from portal.search.executor import count_matching_papers
from portal.search.facets.values import ActiveFilter
from portal.search.plan import SearchPlan
from portal.search.quantities.comparisons import find_comparisons
from portal.search.quantities.operands import convert_latex, find_operands
from portal.search.query.builders import clean_query_words
from portal.search.query.parser import is_plain_query, parse_query
from portal.search.query.syntax.nodes import WordsNode
from portal.search.state import Search
from portal.text.query_words import is_stop_word

MAX_CANDIDATES = 10  # each costs a Solr request


class Relaxation(Struct, frozen=True):
    """A modified search, with the kind of change and its number of results."""

    kind: Literal["spelling", "filter", "filters", "papers", "synonyms", "narrower", "quotes", "word"]
    label: str  # the new query, or the removed filter or word
    search: Search
    total: int = 0


def suggest_relaxations(plan: SearchPlan, active_filters: list[ActiveFilter]) -> list[Relaxation]:
    """Return the modifications of the search in `plan` that have results."""
    return [
        structs.replace(candidate, total=total)
        for candidate in islice(_iter_candidates(plan, active_filters), MAX_CANDIDATES)
        if (total := _count_results(plan.with_search(candidate.search)))
    ]


def _count_results(plan: SearchPlan) -> int:
    """Return the number of papers that match `plan`, or in the sentences view the number of sentences."""
    if plan.search.view == "sentences":
        return plan.collection.generation.count_rows("sentence", plan.sentence_query)
    return count_matching_papers(plan)


def _iter_candidates(plan: SearchPlan, active_filters: list[ActiveFilter]) -> Iterator[Relaxation]:
    """Yield modifications of the search in `plan`, not yet counted, the most promising first."""
    search = plan.search
    corrections = [] if parse_query(search.q).is_strategy else correct_spelling(search.q, plan.collection)
    for query in corrections:
        yield Relaxation("spelling", query, search.replace(q=query))
    if search.view == "sentences":
        yield Relaxation("papers", "", search.replace(view="papers"))
    if not search.synonyms:
        yield Relaxation("synonyms", "", search.replace(synonyms=True))
    if not search.narrower and any(
        term.narrower_count or term.is_discipline for term in plan.analyzed_query.terms
    ):
        yield Relaxation("narrower", "", search.replace(narrower=True))
    if len(active_filters) > 1:
        yield Relaxation("filters", "", search.replace(filters=()))
    for active in reversed(active_filters):
        label = f"{active.facet_title}: {'not ' if active.filter.mode == 'exclude' else ''}{active.label}"
        yield Relaxation("filter", label, search.without_filters(active.filter))
    if not active_filters:
        yield from _iter_reduced_queries(plan)
    elif corrections:
        yield Relaxation("spelling", corrections[-1], search.replace(q=corrections[-1], filters=()))


def _iter_reduced_queries(plan: SearchPlan) -> Iterator[Relaxation]:
    """Yield a quoted query without its quotes, or a plain query without each comparison, word and name."""
    query, tree = plan.search.q, parse_query(plan.search.q).tree
    if isinstance(tree, WordsNode) and tree.is_quoted and not tree.fields:
        yield Relaxation("quotes", "", plan.search.replace(q=" ".join(tree.words)))
    elif is_plain_query(query) and not plan.analyzed_query.exact_paper_ids:
        query = convert_latex(query, is_strategy=False)
        spans = [(found.start, found.end) for found in find_comparisons(query, plan.collection.catalog)]
        comparisons = [query[start:end].strip() for start, end in dict.fromkeys(spans)]
        for comparison in comparisons:
            for removed_text in filter(None, [_get_bound_text(comparison), comparison]):
                start = query.index(comparison) + len(comparison) - len(removed_text)
                if words := f"{query[:start]} {query[start + len(removed_text) :]}".split():
                    yield Relaxation("word", removed_text, plan.search.replace(q=" ".join(words)))
        comparison_words = {word for comparison in comparisons for word in comparison.split()}
        names = [term.text for term in plan.analyzed_query.terms if term.text not in comparison_words]
        name_words = {word for name in names for word in name.split()} | comparison_words
        other_words = [word for word in query.split() if word not in name_words and _is_searched(word)]
        for removed_text in dict.fromkeys([*other_words, *names]):
            if reduced_query := f" {query} ".replace(f" {removed_text} ", " ").strip():
                yield Relaxation("word", removed_text, plan.search.replace(q=reduced_query))


def _is_searched(word: str) -> bool:
    """Return True unless `word` is a stop word or only punctuation."""
    return not is_stop_word(word) and bool(clean_query_words([word]))


def _get_bound_text(comparison: str) -> str:
    """Return the text after the property of `comparison`: "< 5 K" of "Tc < 5 K", and "" of "6 < z < 9"."""
    operand = next(find_operands(comparison), None)
    return comparison[operand.start :].strip() if operand and comparison[0].isalpha() else ""
