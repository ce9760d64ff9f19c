"""Concepts that a text names with only a part of a label at one position.

    colorectal and lung cancer              Colorectal Neoplasms   a coordination shares its head
    galaxy formation and evolution          Galaxy evolution       or its modifier
    flare, in a paper that says "solar"     Solar flares           a partial name from `partial_names.tsv`

`training.subjects` selects the partial names that predict the subjects which indexers assigned. Such a name
adds a mention, and never replaces a term.
"""

import csv
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import cache
from itertools import compress
from typing import NamedTuple
from urllib.parse import urlsplit

from facetry.text.stop_words import FUNCTION_WORDS
from facetry.text.word_lists import parse_word_set
from ontology.data import DATA_DIRECTORY
from ontology.hierarchy import Ontology
from ontology.matching.stems import get_stem
from ontology.matching.subject_profiles import load_subject_profiles
from ontology.matching.word_classes import CONTEXT_REQUIRED_WORDS
from ontology.normalization.tokenizer import NormalizedWords

PARTIAL_NAMES_PATH = DATA_DIRECTORY / "partial_names.tsv"
# The other words of a partial name must be within this many words of it, unless they name the paper's topic.
CONTEXT_WINDOW = 4
TOPIC_STEMS = frozenset(
    map(
        get_stem,
        parse_word_set(
            "solar lunar exoplanet planet galaxy interstellar interplanetary gravitational quantum"
        ),
    )
)
MIN_PROFILE_OVERLAP = 0.2
CONJUNCTIONS = ("and", "or")
_PUNCTUATION_PATTERN = re.compile(r"[,;:.!?(\[)\]]")


class PartialName(NamedTuple):
    """A row of `partial_names.tsv`: `phrase` names the concept `iri` together with the `context` stems."""

    iri: str
    phrase: str
    context: str


class ImplicitName(NamedTuple):
    """The concept `key`, named by the words `start` to `stop` (exclusive) of a sentence."""

    start: int
    stop: int
    key: str


class MatchedSentence(NamedTuple):
    """A sentence with the word ranges of the explicit names in it."""

    text: str
    words: NormalizedWords
    name_ranges: Sequence[range]

    @classmethod
    def from_spans(
        cls, text: str, words: NormalizedWords, spans: Iterable[tuple[int, int]]
    ) -> MatchedSentence:
        """Return the sentence `text`, whose explicit names have the character `spans`."""
        ranges = [
            range(bisect_left(words.starts, start), bisect_right(words.ends, end)) for start, end in spans
        ]
        return cls(text, words, ranges)

    def is_joined(self, index: int) -> bool:
        """Return True if the word `index` exists and follows another without punctuation."""
        _, starts, ends = self.words
        return 0 < index < len(starts) and not _PUNCTUATION_PATTERN.search(
            self.text, ends[index - 1], starts[index]
        )

    def list_nearby_stems(self, start: int, stop: int) -> set[str]:
        """Return the stems of the words within `CONTEXT_WINDOW` of the words `start` to `stop`."""
        words = self.words.keys
        return set(
            map(get_stem, words[max(start - CONTEXT_WINDOW, 0) : start] + words[stop : stop + CONTEXT_WINDOW])
        )

    def has_context(self, start: int, stop: int, context_stems: Set[str]) -> bool:
        """Return True if the `context_stems` that are no topic are near the words `start` to `stop`.

        Before "of" a topic must be near too: "the evolution of stars" is not that of galaxies. So it must
        in a compound with an everyday word: "cluster formation".
        """
        words = self.words.keys
        is_compound = (
            words[start] in CONTEXT_REQUIRED_WORDS
            and self.is_joined(start)
            and words[start - 1] not in FUNCTION_WORDS
        )
        has_complement = words[stop : stop + 1] == ["of"]
        nearby_stems = (
            context_stems
            if has_complement or (is_compound and stop == start + 1)
            else context_stems - TOPIC_STEMS
        )
        return nearby_stems <= self.list_nearby_stems(start, stop)

    def splits_name(self, start: int, stop: int) -> bool:
        """Return True if an explicit name overlaps the words `start` to `stop` and extends beyond them."""
        return any(
            name.start < stop and start < name.stop and (name.start < start or stop < name.stop)
            for name in self.name_ranges
        )


@cache
def load_partial_names() -> list[PartialName]:
    """Return the rows of `partial_names.tsv`."""
    with PARTIAL_NAMES_PATH.open(encoding="utf-8") as file:
        return [PartialName(*row[:3]) for row in csv.reader(file, delimiter="\t")]


class ImplicitNameIndex:
    """Finds implicit names of the concepts of `ontology`. `get_senses` gives the senses of a form."""

    def __init__(self, ontology: Ontology, get_senses: Callable[[str], tuple[str, ...]]) -> None:
        self._ontology = ontology
        self._get_senses = get_senses
        # (words, context stems, concept key), by first word.
        self._partial_names: dict[str, list[tuple[list[str], set[str], str]]] = defaultdict(list)
        for iri, phrase, context in load_partial_names():
            # A librarian may have blocked the concept.
            key = ontology.get_key(iri)
            if (
                key
                and key in get_senses(key.partition(" (")[0])
                and not self._is_name_in_other_vocabulary(phrase, iri)
            ):
                words = phrase.split()
                self._partial_names[words[0]].append((words, set(context.split()), key))
        self._trigger_words = {*CONJUNCTIONS, *self._partial_names}

    def find_names(
        self, sentence: MatchedSentence, stems: Set[str], is_in_field: Callable[[str], bool]
    ) -> Iterator[ImplicitName]:
        """Yield the implicit names in `sentence`, which is part of a text that has the word `stems`.

        A partial name counts only if `is_in_field` is true of its concept's key.
        """
        words = sentence.words.keys
        for start, word in compress(enumerate(words), map(self._trigger_words.__contains__, words)):
            if word in CONJUNCTIONS:
                yield from self._find_conjuncts(sentence, start)
            for name_words, context_stems, key in self._partial_names.get(word, ()):
                stop = start + len(name_words)
                if (
                    words[start:stop] == name_words
                    and stems >= context_stems
                    and is_in_field(key)
                    and self._matches_subject_profile(key, stems)
                    and not sentence.splits_name(start, stop)
                    and sentence.has_context(start, stop, context_stems)
                ):
                    yield ImplicitName(start, stop, key)

    def _is_name_in_other_vocabulary(self, phrase: str, iri: str) -> bool:
        """Return True if `phrase` is the full name of a concept of another vocabulary than that of `iri`.

        With PhySH alone, "black hole" stands for Classical black holes. The UAT has a concept of that name.
        """
        concepts, namespace = self._ontology.concepts, urlsplit(iri).netloc
        return any(urlsplit(concepts[key].iri).netloc != namespace for key in self._get_senses(phrase))

    def _matches_subject_profile(self, key: str, stems: Set[str]) -> bool:
        """Return False if a text with `stems` lacks the words that are typical of the concept `key`."""
        profile = load_subject_profiles().get(self._ontology.concepts[key].iri)
        overlap = profile.compute_overlap(stems) if profile else None
        return overlap is None or overlap >= MIN_PROFILE_OVERLAP

    def _find_conjuncts(self, sentence: MatchedSentence, conjunction: int) -> Iterator[ImplicitName]:
        """Yield the names that share a head or a modifier with an explicit name beside `conjunction`."""
        words = sentence.words.keys
        following = conjunction + 1 + (words[conjunction : conjunction + 2] == ["and", "or"])
        for name in sentence.name_ranges:
            if len(name) < 2:
                continue
            if name.start == following:
                shared_head = words[name.start + 1 : name.stop]
                forms = {
                    index: [words[index], *shared_head] for index in _list_conjuncts(sentence, conjunction)
                }
            elif name.stop == conjunction and sentence.is_joined(following):
                forms = {following: [*words[name.start : name.stop - 1], words[following]]}
            else:
                continue
            for index, form_words in forms.items():
                senses = self._get_senses(" ".join(form_words))
                if len(senses) == 1 and not sentence.splits_name(index, index + 1):
                    yield ImplicitName(index, index + 1, senses[0])


def _list_conjuncts(sentence: MatchedSentence, conjunction: int) -> Iterator[int]:
    """Yield the index of each one-word item of the list that ends before the word `conjunction`."""
    for index in range(conjunction - 1, -1, -1):
        if sentence.words.keys[index] in FUNCTION_WORDS and len(sentence.words.keys[index]) > 1:
            return
        yield index
        if sentence.is_joined(index):
            return
