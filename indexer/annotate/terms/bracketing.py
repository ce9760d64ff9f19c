"""Noun phrase bracketing: the terms nested in a noun phrase, and the relations between them.

"Cold dark matter halo" contains "dark matter" but not "matter halo", because only the first occurs on its
own. `phrases.txt.gz` lists the keys of the phrases that do, most frequent first; `training.phrases` rebuilds
it. Without a known phrase, adjectives are split off the front one by one, and then nouns off the end.
"""

import gzip
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from facetry.models.annotation import RelationType
from facetry.text.generic_nouns import BROAD_NOUNS, GENERIC_NOUNS, NON_TERM_NOUNS
from indexer.annotate.terms.keys import get_key
from indexer.annotate.terms.word_lists import (
    BINDING_ADJECTIVES,
    DISCOURSE_NOUNS,
    GENERIC_ADJECTIVES,
    NUMBERED_NOUNS,
    PREDICATE_BY_PARTICIPLE,
)
from ontology.normalization.spelling import singularize_word

PHRASES_PATH = Path(__file__).with_name("phrases.txt.gz")

_GENERIC_NESTED_NOUNS = GENERIC_NOUNS | BROAD_NOUNS

# A "prefix" attaches to the next word ("strongly", "Alzheimer's"), a "suffix" to the previous one ("D", "2"),
# and a "participle" relates the words before it to those after it ("drug-induced").
PartRole = Literal["noun", "adjective", "prefix", "suffix", "participle"]


class PhrasePart(Struct, frozen=True, gc=False):
    """A word of a noun phrase."""

    text: str  # truecased, with the space or hyphen before it
    role: PartRole


class Constituent(Struct, frozen=True, gc=False):
    """A term that consists of a phrase's parts `first` to `last` inclusive, with its head at part `head`."""

    first: int
    last: int
    head: int
    key: str
    label: str
    is_auxiliary: bool


class PhraseStructure(NamedTuple):
    """The constituents of a noun phrase, and the relations between them."""

    constituents: tuple[Constituent, ...]  # the whole phrase comes first
    relations: tuple[tuple[int, str, int, RelationType], ...]  # subject index, predicate, object index, type


@cache
def _load_phrase_scores() -> dict[str, int]:
    """Return a positive score for the key of each known phrase. A more frequent phrase scores higher."""
    keys = gzip.decompress(PHRASES_PATH.read_bytes()).decode().splitlines()
    return dict(zip(keys, range(len(keys), 0, -1), strict=True))


def is_known_phrase(*words: str) -> bool:
    """Return True if `words` form a phrase that often occurs as a term on its own."""
    return " ".join(map(get_key, words)) in _load_phrase_scores()


@lru_cache(maxsize=1 << 16)
def _singularize_part(text: str) -> str:
    """Return `text` with its last word in the singular, unless that is capitalized or follows "of"."""
    if " of " in text:
        return text
    if text[-1] == "s" and len(text) > 2 and text[-3:-1].isupper():
        return text[:-1]
    start = text.rfind("-") + 1 or text.rfind(" ") + 1
    last_word = text[start:]
    return text[:start] + singularize_word(last_word) if last_word.islower() else text


@lru_cache(maxsize=1 << 16)
def bracket_phrase(parts: tuple[PhrasePart, ...]) -> PhraseStructure:
    """Return the constituents of the noun phrase `parts`, and the relations between them."""
    return _PhraseBracketer(parts).build_structure()


class _PhraseBracketer:
    """Splits one noun phrase recursively. A split at index `split` falls before the part at that index."""

    def __init__(self, parts: tuple[PhrasePart, ...]) -> None:
        self.texts, self.roles = [part.text for part in parts], [part.role for part in parts]
        self.keys = [get_key(text) for text in self.texts]
        self.index_by_range: dict[tuple[int, int], int] = {}
        self.constituents: list[Constituent] = []
        self.relations: list[tuple[int, str, int, RelationType]] = []

    def build_structure(self) -> PhraseStructure:
        """Return the binary bracketing of the phrase, plus every other known phrase inside it."""
        last = len(self.keys) - 1
        self.split_range(0, last)
        if not last:
            return PhraseStructure(tuple(self.constituents), ())
        known_phrases = _load_phrase_scores()
        for first in range(last if last > 1 else 0):
            for end in range(first + 1, last + 1):
                if (
                    " ".join(self.keys[first : end + 1]) in known_phrases
                    and self.roles[end] in ("noun", "suffix")
                    and (not first or self.can_split(first))
                    and (end == last or self.can_split(end + 1))
                ):
                    self.add_constituent(first, end)
        return self.prune_structure()

    def prune_structure(self) -> PhraseStructure:
        """Return the structure without unsearchable relations and the auxiliary terms that only they use."""
        constituents = self.constituents
        relations = [
            (subject_index, predicate, object_index, relation_type)
            for subject_index, predicate, object_index, relation_type in self.relations
            if not (constituents[subject_index].is_auxiliary and constituents[object_index].is_auxiliary)
            and constituents[subject_index].key
            and constituents[object_index].key not in NON_TERM_NOUNS
        ]
        required_indexes = {
            0,
            *(relation[0] for relation in relations),
            *(relation[2] for relation in relations),
        }
        indexes = [
            index
            for index, constituent in enumerate(constituents)
            if index in required_indexes or (constituent.key and not constituent.is_auxiliary)
        ]
        return PhraseStructure(
            tuple(constituents[index] for index in indexes),
            tuple(
                (indexes.index(subject_index), predicate, indexes.index(object_index), relation_type)
                for subject_index, predicate, object_index, relation_type in relations
            ),
        )

    def add_constituent(self, first: int, last: int) -> int:
        """Add the constituent of parts `first` to `last`, unless it exists, and return its index."""
        index = self.index_by_range.get((first, last))
        if index is None:
            index = self.index_by_range[first, last] = len(self.constituents)
            head = last - (last > first and self.roles[last] == "suffix")
            is_noun = self.roles[head] == "noun"
            last_text = _singularize_part(self.texts[last]) if is_noun else self.texts[last]
            label = ("".join(self.texts[first:last]) + last_text)[1:]
            key = " ".join(filter(None, self.keys[first : last + 1]))
            is_auxiliary = (
                not is_noun
                or len(label) < 2
                or (head == first and self.keys[head] in NUMBERED_NOUNS and index > 0)
                or key in (_GENERIC_NESTED_NOUNS if index else GENERIC_NOUNS)
                or (self.keys[last] in DISCOURSE_NOUNS and "noun" not in self.roles[first:last])
                or (
                    last == first + 1
                    and self.keys[first] in GENERIC_ADJECTIVES
                    and self.keys[last] in GENERIC_NOUNS
                )
            )
            self.constituents.append(Constituent(first, last, head, key, label, is_auxiliary))
        return index

    def split_range(self, first: int, last: int) -> int:
        """Add parts `first` to `last` as a constituent, split it recursively, and return its index."""
        index = self.add_constituent(first, last)
        splits = [
            split
            for split in range(first + 1, last + 1)
            if self.can_split(split) and not self.is_inside_name(split)
        ]
        if not splits:
            return index
        split = (
            splits[0]
            if len(splits) == 1
            else min(splits, key=lambda split: self.compute_split_cost(first, split, last))
        )
        right = self.split_range(split, last)
        if self.roles[split - 1] == "participle" and split - 1 > first:
            # In "severe drug-induced hepatitis", the adjective does not modify the drug.
            while (
                first < split - 2
                and self.roles[first] == "adjective"
                and not self.get_phrase_score(first, first + 1)
                and self.keys[first + 1] != "acid"
            ):
                first += 1
            predicate = PREDICATE_BY_PARTICIPLE[self.keys[split - 1]]
            left = self.split_range(first, split - 2)
            self.relations.append(
                (right, predicate, left, "grammatical")
                if " " in predicate
                else (left, predicate, right, "grammatical")
            )
        elif self.roles[split - 1] in ("adjective", "participle"):
            self.relations.append((self.add_constituent(first, split - 1), "modifies", right, "modifier"))
        else:
            self.relations.append((self.split_range(first, split - 1), "combines with", right, "compound"))
        return index

    def can_split(self, split: int) -> bool:
        """Return True if the parts on either side of `split` are not attached to each other."""
        return not (
            self.roles[split - 1] == "prefix"
            or self.roles[split] in ("suffix", "participle")
            or self.keys[split - 1] in BINDING_ADJECTIVES
        )

    def is_inside_name(self, split: int) -> bool:
        """Return True if the parts on both sides of `split` are capitalized."""
        return bool(self.texts[split - 1].istitle() and self.texts[split].istitle())

    def get_phrase_score(self, first: int, last: int) -> int:
        """Return the frequency score of parts `first` to `last`, or 0 if they are not a known phrase."""
        return _load_phrase_scores().get(" ".join(self.keys[first : last + 1]), 0)

    def compute_split_cost(self, first: int, split: int, last: int) -> tuple[bool, bool, int, int]:
        """Return the sort key of splitting parts `first` to `last` at `split`. The lowest is the best.

        That is after a participle, or else at the weakest pair with a phrase or one modifier on its left.
        """
        role = self.roles[split - 1]
        is_left_incomplete = role == "adjective" and any(
            left_role != "prefix" for left_role in self.roles[first : split - 1]
        )
        cohesion = (
            self.get_phrase_score(split - 1, split)
            - (role != "adjective") * self.get_phrase_score(first, split - 1) // 4
        )
        return (
            role != "participle",
            is_left_incomplete,
            cohesion,
            split if role == "adjective" else 2 * last - split,
        )
