"""Completing a query as it is typed."""

import re
from threading import Lock

from cachetools import LRUCache, cached
from msgspec import Struct, field

from facetry.errors import InputError
from facetry.models.annotation import UNLINKED_SUFFIX
from indexer.catalog.queries import (
    ObjectEntry,
    find_keys_by_prefix,
    find_keys_by_synonym_prefix,
    get_object_entries,
    list_most_frequent_keys,
)
from ontology import normalize_term
from portal.features.object_counts import count_object_papers, count_query_papers
from portal.search.collection import Collection
from portal.search.query.analyzer import format_object_queries
from portal.search.query.concept_matcher import MIN_ESTABLISHED_PAPER_COUNT
from portal.search.state import MAX_QUERY_LENGTH

MAX_COMPLETIONS = 8
MIN_PREFIX_LENGTH = 2
MAX_PREFIX_WORDS = 4
FREQUENT_KEY_COUNT = 8000  # objects that are also found by an inner word
# A completion's score is its paper count times these weights.
EXACT_MATCH_WEIGHT = 10.0
CONCEPT_WEIGHT = 3.0
INNER_WORD_WEIGHT = 0.3
SYNONYM_WEIGHT = 0.3

_QUERY_SYNTAX_PATTERN = re.compile(r"^(?:AND|OR|NOT)$|[:\"]|^\(|\)$")


class Completion(Struct, frozen=True, rename="camel"):
    """An object whose name completes the typed text. The fields are those of the JSON API."""

    key: str
    label: str
    paper_count: int | None = field(name="papers")  # None if counts were not requested
    in_ontology: bool
    category: str
    query: str  # the whole text, completed


def complete_query(text: str, collection: Collection, with_counts: bool = True) -> list[Completion]:
    """Return completions for the longest suffix of `text` that starts a name: "dark matter [dwarf gal]".

    Each count is a search. Without `with_counts` they run only after other words, to omit empty results.
    """
    if len(text) > MAX_QUERY_LENGTH:
        raise InputError(f"`q` has {len(text):,} characters, and the limit is {MAX_QUERY_LENGTH:,}.")
    if text.count('"') % 2:
        return []
    words = text.split()
    syntax_end = max(
        (index + 1 for index, word in enumerate(words) if _QUERY_SYNTAX_PATTERN.search(word)), default=0
    )
    for start in range(max(syntax_end, len(words) - MAX_PREFIX_WORDS), len(words)):
        if entries := _find_entries(" ".join(words[start:]), collection):
            return _build_completions(words[:start], entries, collection, with_counts)
    return []


def _build_completions(
    leading_words: list[str], entries: list[ObjectEntry], collection: Collection, with_counts: bool
) -> list[Completion]:
    """Return a completion of `leading_words` for each of `entries` with which the query finds papers."""
    catalog = collection.catalog
    categories_by_key = catalog.get_categories(entry.key for entry in entries if entry.is_concept)
    keys = [entry.key for entry in entries]
    queries = [" ".join([*leading_words, query]) for query in format_object_queries(keys, catalog)]
    if leading_words:
        counts = dict(zip(keys, count_query_papers(queries, collection), strict=True))
    else:
        counts = count_object_papers(keys, collection) if with_counts else {}
    return [
        Completion(
            entry.key,
            entry.label,
            counts.get(entry.key),
            entry.is_concept,
            next((category.second or category.top for category in categories_by_key.get(entry.key, ())), ""),
            query,
        )
        for entry, query in zip(entries, queries, strict=True)
        if counts.get(entry.key) != 0
    ]


def _find_entries(prefix: str, collection: Collection) -> list[ObjectEntry]:
    """Return the best-scoring objects whose name or synonym starts with `prefix`, the best first."""
    weight_by_key = _match_prefix(prefix, collection)

    def score_entry(entry: ObjectEntry) -> float:
        return entry.paper_count * weight_by_key[entry.key] * (CONCEPT_WEIGHT if entry.is_concept else 1.0)

    keys = [key for key in weight_by_key if not key.endswith(UNLINKED_SUFFIX)]
    entries = [entry for entry in get_object_entries(collection.catalog, keys).values() if entry.paper_count]
    entries.sort(key=score_entry, reverse=True)
    # A term that few papers use is mostly incidental wording.
    established_entries = [
        entry for entry in entries if entry.is_concept or entry.paper_count >= MIN_ESTABLISHED_PAPER_COUNT
    ]
    return (established_entries or entries)[:MAX_COMPLETIONS]


def _match_prefix(prefix: str, collection: Collection) -> dict[str, float]:
    """Return the keys of the objects that `prefix` matches, each with the weight of its type of match."""
    # The last word may be complete. "galaxie" is one letter short of "galaxies", which is "galaxy".
    complete_form = normalize_term(f"{prefix}s" if prefix.endswith("ie") else prefix)
    # Or incomplete. The appended letter prevents singularization: "supers" must not become "super".
    partial_form = normalize_term(f"{prefix}q")[:-1]
    if len(complete_form) < MIN_PREFIX_LENGTH:
        return {}
    catalog = collection.catalog
    weight_by_key: dict[str, float] = {}
    for form in [partial_form] if partial_form == complete_form else [partial_form, f"{complete_form} "]:
        synonym_weights = dict.fromkeys(find_keys_by_synonym_prefix(catalog, form), SYNONYM_WEIGHT)
        keys = _find_keys_by_word_prefix(collection, form, 3 * MAX_COMPLETIONS)
        if len(keys) < 3 * MAX_COMPLETIONS:
            keys += find_keys_by_prefix(catalog, form, 2 * MAX_COMPLETIONS)
        name_weights = {key: 1.0 if key.startswith(form) else INNER_WORD_WEIGHT for key in keys}
        weight_by_key = synonym_weights | weight_by_key | name_weights
    exact_senses = catalog.find_senses([complete_form]).get(complete_form, ())
    return weight_by_key | {sense.key: EXACT_MATCH_WEIGHT for sense in exact_senses}


def _find_keys_by_word_prefix(collection: Collection, prefix: str, limit: int) -> list[str]:
    """Return up to `limit` of the most frequent keys in which any word starts with `prefix`."""
    text, line_end = _join_frequent_keys(collection), 0
    keys: list[str] = []
    while len(keys) < limit and (offset := text.find(f" {prefix}", line_end)) >= 0:
        line_end = text.index("\n", offset)
        keys.append(text[text.rfind("\n", 0, offset) + 2 : line_end])
    return keys


@cached(LRUCache(32), key=lambda collection: collection.cache_key, lock=Lock())
def _join_frequent_keys(collection: Collection) -> str:
    """Return the most frequent keys, each on a line after a space, cached until the next publication."""
    return "".join(f" {key}\n" for key in list_most_frequent_keys(collection.catalog, FREQUENT_KEY_COUNT))
