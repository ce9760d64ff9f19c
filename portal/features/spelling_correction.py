"""Correcting the spelling of a query with the words of the collection's concepts and terms."""

import re
from collections.abc import Mapping

from indexer.catalog.queries import find_keys_by_prefix, list_most_frequent_keys
from indexer.catalog.reader import Catalog
from ontology import normalize_term
from portal.search.collection import Collection
from portal.search.query.builders import build_phrase_condition
from portal.search.query.concept_matcher import MIN_ESTABLISHED_PAPER_COUNT
from portal.text.query_words import is_stop_word

MAX_SPELLCHECKED_WORDS = 12  # each costs a Solr request
DICTIONARY_KEY_COUNT = 30_000  # the most frequent objects, whose words form the dictionary

# At least four letters that are not a field name, a LaTeX command, a wildcard prefix, or after a hyphen.
_CHECKED_WORD_PATTERN = re.compile(r"(?<![\w\\-])[^\W\d_]{4,}(?![\w:*])")


def correct_spelling(query: str, collection: Collection) -> list[str]:
    """Return up to two corrections of `query`.

    The first replaces the words that no paper contains. The second also replaces those that few contain,
    since papers have typing errors too.
    """
    words = [
        word for word in _CHECKED_WORD_PATTERN.findall(query) if not (is_stop_word(word) or word.isupper())
    ]
    paper_counts = {
        word: collection.generation.count_rows("document", build_phrase_condition(word).row_query)
        for word in words[:MAX_SPELLCHECKED_WORDS]
    }
    rare_words = [word for word, count in paper_counts.items() if count < MIN_ESTABLISHED_PAPER_COUNT]
    rare_replacements = _find_nearest_words(rare_words, collection.catalog)
    absent_replacements = {word: new for word, new in rare_replacements.items() if not paper_counts[word]}
    corrections = [_replace_words(query, absent_replacements), _replace_words(query, rare_replacements)]
    return [correction for correction in dict.fromkeys(corrections) if correction != query]


def _replace_words(query: str, replacements: Mapping[str, str]) -> str:
    return _CHECKED_WORD_PATTERN.sub(lambda match: replacements.get(match[0], match[0]), query)


def _find_nearest_words(words: list[str], catalog: Catalog) -> dict[str, str]:
    """Return the nearest other dictionary word for each of `words` that has one within one or two edits."""
    if not words:
        return {}
    from rapidfuzz import distance, process

    dictionary = _build_dictionary(words, catalog)
    replacements = {}
    for word in words:
        form, max_edits = normalize_term(word), 1 if len(word) < 6 else 2
        candidates = [candidate for candidate in dictionary if candidate != form]
        if match := process.extractOne(
            form, candidates, scorer=distance.OSA.distance, score_cutoff=max_edits
        ):
            replacements[word] = match[0]
    return replacements


def _build_dictionary(words: list[str], catalog: Catalog) -> list[str]:
    """Return the words of the frequent object keys, and of the keys that start like one of `words`.

    The most frequent come first, since the first of equally near words is chosen.
    """
    keys = list_most_frequent_keys(catalog, DICTIONARY_KEY_COUNT)
    keys += [key for word in words for key in find_keys_by_prefix(catalog, normalize_term(word)[:3])]
    two_word_keys = [key for key in keys if key.count(" ") == 1]  # to correct "blackhole"
    dictionary = list(dict.fromkeys([*" ".join(keys).split(), *two_word_keys]))
    # Keys are singular, and these plurals are too many edits away.
    return dictionary + [f"{word[:-1]}ies" for word in dictionary if word.endswith("y")]
