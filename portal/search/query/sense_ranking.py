"""Disambiguating a name in a query by the query's other words: "DM" in "DM halo" and in "DM of an FRB"."""

from collections.abc import Sequence

from portal.search.facets.counts import count_subqueries
from portal.search.query.builders import build_phrase_condition
from portal.search.query.concept_matcher import NameMatch
from portal.text.query_words import is_stop_word
from solr_config.generation import Generation
from solr_config.query import Query, TermQuery, TermsQuery, match_all_of, match_any_of

MAX_RANKED_NAMES = 3  # each takes a Solr request
MAX_RANKED_SENSES = 8


def rank_senses_by_context(
    words: Sequence[str], names: Sequence[NameMatch], generation: Generation
) -> list[NameMatch]:
    """Return the disjoint `names` in `words`, with senses sorted by co-occurrence with the other words."""
    ambiguous_names = [name for name in names if sum(sense.paper_count > 0 for sense in name.senses) > 1]
    senses_by_start = {}
    for name in ambiguous_names[:MAX_RANKED_NAMES]:
        if context_queries := _build_context_queries(words, names, name):
            subqueries = {
                sense.key: TermQuery("objects", sense.key) for sense in name.senses[:MAX_RANKED_SENSES]
            }
            counts = count_subqueries(generation, "document", match_all_of(context_queries), subqueries)
            senses_by_start[name.start] = sorted(
                name.senses, key=lambda sense: counts.get(sense.key, (0, 0)), reverse=True
            )
    return [name._replace(senses=senses_by_start.get(name.start, name.senses)) for name in names]


def _build_context_queries(
    words: Sequence[str], names: Sequence[NameMatch], excluded: NameMatch
) -> list[Query]:
    """Return a document query for each of `names` except `excluded`, and each content word outside them."""
    name_indexes = {index for name in names for index in range(name.start, name.end)}
    queries = [
        build_phrase_condition(word).row_query
        for index, word in enumerate(words)
        if index not in name_indexes and not is_stop_word(word)
    ]
    for name in names:
        if name is not excluded:
            text_query = build_phrase_condition(" ".join(words[name.start : name.end])).row_query
            queries.append(match_any_of([text_query, TermsQuery("objects", (name.senses[0].key,))]))
    return queries
