"""Parses a free text of any length into the weighted words and the objects to search for."""

import re
from collections import Counter

from msgspec import Struct

from facetry.text.markup import to_readable_text
from indexer.catalog.reader import Catalog
from indexer.catalog.vectors import get_word_statistics
from ontology import normalize_term
from portal.search.query.concept_matcher import match_names, select_longest_matches
from portal.text.query_words import WORD_PATTERN, remove_stop_words

# Solr allows 1,024 clauses in a query, and each token is one clause in each of five fields.
MAX_QUERY_TOKENS = 140
MAX_QUERY_OBJECTS = 40
MAX_NAME_WORDS = 6  # the length of the longest object name that is matched
MAX_MATCHED_WORDS = 600  # objects are matched in this many words from the start of the text
# Solr may split a word between letters and digits, and after each character of many non-Latin scripts.
_TOKEN_PATTERN = re.compile(r"\d+|[a-zà-ɏͰ-ӿ]+|\w")
_POSSESSIVE_PATTERN = re.compile(r"['’]s\b")


class PassageQuery(Struct, frozen=True):
    """The words and objects that a passage search looks for."""

    text: str
    word_weights: dict[str, float]  # by lower-case word, in text order
    object_keys: tuple[str, ...]


def parse_passage_query(text: str, catalog: Catalog) -> PassageQuery:
    """Return the query for `text`. A long text keeps its most informative words, up to MAX_QUERY_TOKENS."""
    text = to_readable_text(text)
    words = WORD_PATTERN.findall(_POSSESSIVE_PATTERN.sub("", text))
    word_counts = Counter(word.lower() for word in remove_stop_words(words))
    statistics_by_key = get_word_statistics(catalog, map(normalize_term, word_counts))
    statistics = {word: statistics_by_key[normalize_term(word)] for word in word_counts}

    def score_word(word: str) -> float:
        return word_counts[word] * statistics[word].weight * statistics[word].normalized_idf

    selected_words, token_budget = set(), MAX_QUERY_TOKENS
    for word in sorted(word_counts, key=score_word, reverse=True):
        if (token_count := count_tokens(word)) <= token_budget:
            selected_words.add(word)
            token_budget -= token_count
    word_weights = {word: statistics[word].weight for word in word_counts if word in selected_words}
    return PassageQuery(text, word_weights, _match_objects(words[:MAX_MATCHED_WORDS], catalog))


def count_tokens(word: str) -> int:
    """Return the greatest number of tokens into which Solr can split `word`."""
    return len(_TOKEN_PATTERN.findall(word))


def _match_objects(words: list[str], catalog: Catalog) -> tuple[str, ...]:
    """Return the keys of the longest names in `words` and of their nested concepts, most frequent first."""
    matches = select_longest_matches(match_names(words, catalog, MAX_NAME_WORDS))
    key_counts = Counter(match.senses[0].key for match in matches)
    return tuple(key for key, _ in key_counts.most_common(MAX_QUERY_OBJECTS))
