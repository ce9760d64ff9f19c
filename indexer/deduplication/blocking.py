"""Selects the pairs of records that are worth comparing.

Each key uses other fields, so that two records with one wrong field still share a key.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

from facetry.models.record import Record
from indexer.deduplication.authors import get_family_name_key
from indexer.deduplication.citations import get_page_numbers
from indexer.deduplication.evidence import MatchFeatures
from indexer.deduplication.matching import IDENTIFIER_FIELDS
from indexer.deduplication.normalization import mask_non_ascii, split_folded_words
from indexer.deduplication.titles import simplify_digraphs, strip_title_tags

MAX_EXHAUSTIVE_BLOCK_SIZE = 32
WINDOW_SIZE = 3  # the number of following records that each record of a larger block is compared with
TITLE_AFFIX_LENGTH = 20
ABSTRACT_PREFIX_LENGTH = 50


def build_blocking_keys(record: Record) -> set[int]:
    """Return signed 64-bit keys of `record`. Only records that share a key are compared."""
    return {
        int.from_bytes(hashlib.blake2b(key.encode(), digest_size=8).digest(), signed=True)
        for key in _iter_key_texts(record)
    }


def iter_candidate_pairs(
    block: Sequence[int], get_features: Callable[[int], MatchFeatures]
) -> Iterator[tuple[int, int]]:
    """Yield the pairs to compare among the row ids in `block`, which share a key.

    A large block is sorted by content in several ways, and only neighbours are paired (the sorted
    neighbourhood method), so that the number of pairs is linear in its size.
    """
    if len(block) <= MAX_EXHAUSTIVE_BLOCK_SIZE:
        yield from combinations(block, 2)
        return
    sort_keys = [_build_sort_keys(get_features(row_id)) for row_id in block]
    for keys in zip(*sort_keys, strict=True):
        row_ids = [row_id for _, row_id in sorted(zip(keys, block, strict=True))]
        for distance in range(1, WINDOW_SIZE + 1):
            yield from zip(row_ids, row_ids[distance:], strict=False)


def _iter_key_texts(record: Record) -> Iterator[str]:
    """Yield the blocking keys of `record` as text."""
    for field in ("id", *IDENTIFIER_FIELDS):
        if value := getattr(record, field):
            yield f"{field}:{value}"
    title = strip_title_tags(record.title)
    letters = simplify_digraphs("".join(split_folded_words(title)))
    author = _get_first_author_key(record)
    if letters:
        yield f"title:{letters}"
        yield f"title start:{author}:{letters[:TITLE_AFFIX_LENGTH]}"
        yield f"title end:{author}:{letters[-TITLE_AFFIX_LENGTH:]}"
    if len(record.abstract) >= ABSTRACT_PREFIX_LENGTH:
        yield f"abstract:{author}:{record.abstract[:ABSTRACT_PREFIX_LENGTH].lower()}"
    if not title.isascii():
        yield f"title in any encoding:{record.year}:{mask_non_ascii(title)}"
    if record.pages and (first_page := get_page_numbers(record)[0]) is not None:
        yield f"author and page:{author}:{first_page}"
        yield f"citation:{record.year}:{record.volume.partition(' ')[0]}:{first_page}"


def _build_sort_keys(features: MatchFeatures) -> list[tuple[object, ...]]:
    """Return two sort keys that put probable duplicates next to each other: by byline and by citation."""
    record, citation = features.record, features.citation
    title, author = features.title.letters, _get_first_author_key(record)
    position = (sorted(citation.volumes), citation.first_page or 0)
    remainder = (features.abstract.letters[:200], record.doi, features.digest)
    return [(title, author, record.year or 0, position, remainder), (position, author, title, remainder)]


def _get_first_author_key(record: Record) -> str:
    """Return the normalized family name of the first author of `record`, or "" if it has no authors."""
    return get_family_name_key(record.authors[0]) if record.authors else ""
