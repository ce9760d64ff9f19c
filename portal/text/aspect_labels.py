"""Spelling the aspects of a statement as the papers do. The index holds them as normalized words."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

from facetry.models.annotation import UNLINKED_SUFFIX
from facetry.text.stop_words import FUNCTION_WORDS
from indexer.catalog.queries import ObjectEntry, get_object_entries
from indexer.catalog.reader import Catalog
from ontology import normalize_term

MAX_SHOWN_ASPECTS = 2


class Aspects(NamedTuple):
    """The aspects of one argument of a statement that its papers are about."""

    keys: tuple[str, ...] = ()  # the most frequent first
    includes_argument: bool = True  # some paper is about the argument itself

    @classmethod
    def from_counts(cls, paper_counts: Mapping[str, int]) -> Self:
        """Return the aspects in `paper_counts`, where "" counts the papers about the argument itself."""
        keys = sorted(filter(None, paper_counts), key=lambda key: (-paper_counts[key], key))
        return cls(tuple(keys), "" in paper_counts or not keys)


def format_aspects(all_aspects: Iterable[Aspects], catalog: Catalog) -> dict[Aspects, str]:
    """Return the text that each of `all_aspects` appends to a label: " mass", " (also FeSe, X-ray)"."""
    distinct_aspects = set(all_aspects)
    keys = {key for aspects in distinct_aspects for key in aspects.keys[:MAX_SHOWN_ASPECTS]}
    label_by_key = _spell_keys(keys, catalog)
    return {aspects: _join_labels(aspects, label_by_key) for aspects in distinct_aspects}


def _join_labels(aspects: Aspects, label_by_key: Mapping[str, str]) -> str:
    """Return the text for `aspects`. It has no parentheses if every paper is about the same aspect."""
    labels = [label_by_key[key] for key in aspects.keys[:MAX_SHOWN_ASPECTS]]
    if not labels:
        return ""
    text = ", ".join(labels) + (", …" if len(aspects.keys) > len(labels) else "")
    if aspects.includes_argument:
        return f" (also {text})"
    return f" ({text})" if len(labels) > 1 else f" {text}"


def _spell_keys(aspect_keys: set[str], catalog: Catalog) -> dict[str, str]:
    """Return the label of each of `aspect_keys`.

    An aspect need not be an object, so its longest runs of words that are one get that object's label.
    """
    phrases = {phrase for key in aspect_keys for phrase in _list_phrases(key.split())} - FUNCTION_WORDS
    keys = [phrase + suffix for phrase in phrases for suffix in ("", UNLINKED_SUFFIX)]
    entries = get_object_entries(catalog, keys) if keys else {}
    labels = {
        phrase: entry.label
        for phrase in phrases
        if (entry := entries.get(phrase + UNLINKED_SUFFIX) or entries.get(phrase))
        and _is_spelling_of(phrase, entry)
    }
    return {key: _spell_words(key.split(), labels) for key in aspect_keys}


def _list_phrases(words: list[str]) -> list[str]:
    """Return every run of consecutive `words`."""
    return [" ".join(words[start:end]) for end in range(1, len(words) + 1) for start in range(end)]


def _is_spelling_of(phrase: str, entry: ObjectEntry) -> bool:
    """Return True if the label of `entry` spells `phrase`, and is no synonym and no heading ("Networks")."""
    is_heading = entry.is_concept and entry.label.istitle() and entry.label.lower() == f"{phrase}s"
    return normalize_term(entry.label) == phrase and not is_heading


def _spell_words(words: list[str], labels: dict[str, str]) -> str:
    """Return `words` as text, with the longest phrase of `labels` at each position replaced by its label."""
    parts, start = [], 0
    while start < len(words):
        ends = range(len(words), start, -1)
        end = next((end for end in ends if " ".join(words[start:end]) in labels), start + 1)
        parts.append(labels.get(" ".join(words[start:end]), words[start]))
        start = end
    return " ".join(parts)
