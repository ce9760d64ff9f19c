"""Reads free-form lists of paper identifiers, and resolves them to the papers of a collection."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from indexer.catalog.reader import Catalog, Paper
from indexer.store.database import IN_JSON_ARRAY, encode_json_array
from indexer.store.papers import is_standard_identifier, resolve_identifier
from portal.search.collection import Collection

MIN_PMID_DIGITS_IN_PROSE = 7  # in a reference, a shorter number without a label is a year, a page or a volume

_LABEL_PATTERN = re.compile(r"\b(pmid|pmcid|doi|arxiv)(?::\s*|\s+)", re.I)
_DECIMAL_PMID_PATTERN = re.compile(r"^(\d{5,})\.0$")  # a PMID that a spreadsheet formatted as a float
_ENTRY_SEPARATOR_PATTERN = re.compile(r"\n|;\s+(?=[A-Z][a-z])")
# A SICI-style DOI contains a semicolon, but only before its "2-X" suffix.
_ITEM_SEPARATOR_PATTERN = re.compile(r"[,|]|;(?!2-[\w#]\b)|(?<=\s)(?:and|&)(?=\s)")
_BRACKET_PAIRS = {"(": ")", "[": "]", "<": ">"}


@dataclass(frozen=True)
class ResolvedIdentifiers:
    """The papers that a list of identifiers refers to, and the items that match no paper."""

    catalog: Catalog
    paper_ids: tuple[str, ...]
    unresolved_items: list[str]

    @cached_property
    def papers(self) -> list[Paper]:
        return self.catalog.get_papers(self.paper_ids)

    @property
    def missing_identifiers(self) -> list[str]:
        """The identifiers of papers that the collection lacks."""
        return list(filter(_is_identifier, self.unresolved_items))

    @property
    def unrecognized_texts(self) -> list[str]:
        """The items that are not identifiers, such as "Moderate quality" or a reference without a DOI."""
        return [item for item in self.unresolved_items if not _is_identifier(item)]


def resolve_identifiers(identifiers: Sequence[str], collection: Collection) -> ResolvedIdentifiers:
    """Return the distinct papers of `collection` that `identifiers` (DOIs, PMIDs or other ids) refer to."""
    published_ids = _select_published_ids(identifiers, collection.catalog)
    ids_by_alias = {
        identifier: resolve_identifier(collection.store, identifier)
        for identifier in identifiers
        if identifier not in published_ids
    }
    published_ids |= _select_published_ids(
        (paper_id for paper_ids in ids_by_alias.values() for paper_id in paper_ids), collection.catalog
    )
    paper_ids = (
        paper_id
        for identifier in identifiers
        for paper_id in ids_by_alias.get(identifier, (identifier,))
        if paper_id in published_ids
    )
    unresolved_items = [alias for alias, ids in ids_by_alias.items() if published_ids.isdisjoint(ids)]
    return ResolvedIdentifiers(collection.catalog, tuple(dict.fromkeys(paper_ids)), unresolved_items)


def parse_identifier_list(text: str) -> list[str]:
    """Return the distinct items of a free-form list such as "PMID: 123; 456, doi 10.1000/x."

    A reference gives the standard identifiers in it. Prose without one is returned as one item, so that it
    can be reported.
    """
    entries = _ENTRY_SEPARATOR_PATTERN.split(text)
    return list(dict.fromkeys(item for entry in entries for item in _parse_entry(entry)))


def _parse_entry(entry: str) -> list[str]:
    """Return the identifiers in `entry`, which is a list or one reference."""
    phrases = [
        list(_iter_tokens(phrase))
        for phrase in _ITEM_SEPARATOR_PATTERN.split(_LABEL_PATTERN.sub(r"\1:", entry))
    ]
    tokens = [token for phrase in phrases for token in phrase]
    if not any(map(_is_prose, phrases)):
        return tokens
    return [
        token
        for token in tokens
        if is_standard_identifier(token) and not (token.isdigit() and len(token) < MIN_PMID_DIGITS_IN_PROSE)
    ] or [entry.strip()]


def _iter_tokens(phrase: str) -> Iterator[str]:
    """Yield the whitespace-separated tokens of `phrase`, without the punctuation around them."""
    for word in phrase.split():
        token = word.strip(".:\"'“”")
        for opening, closing in _BRACKET_PAIRS.items():
            token = token.removeprefix(opening)
            if token.count(closing) > token.count(opening):  # a DOI can end in a matched bracket
                token = token.removesuffix(closing).rstrip(".")
        if any(map(str.isalnum, token)):
            yield _DECIMAL_PMID_PATTERN.sub(r"\1", token)


def _is_prose(tokens: Sequence[str]) -> bool:
    """Return True if `tokens` has a word, and another token that is no standard identifier."""
    other_tokens = [token for token in tokens if not is_standard_identifier(token)]
    return len(other_tokens) > 1 and not all(map(_is_identifier, other_tokens))


def _is_identifier(item: str) -> bool:
    """Return True if `item` has the form of an identifier: one token with a digit."""
    return " " not in item and any(map(str.isdigit, item))


def _select_published_ids(paper_ids: Iterable[str], catalog: Catalog) -> set[str]:
    """Return those of `paper_ids` that are in `catalog`, without decoding their papers."""
    return set(
        catalog.fetch_column(f"SELECT id FROM paper WHERE id {IN_JSON_ARRAY}", encode_json_array(paper_ids))
    )
