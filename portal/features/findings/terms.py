"""The subject, the object and the comparator of a question, and where a paper names them."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct, structs

from facetry.models.annotation import Annotation
from facetry.text.stop_words import QUERY_STOP_WORDS
from facetry.text.word_lists import parse_word_set
from ontology.semantic_groups import infer_groups_from_key
from portal.features.findings.cues import ADVERSE_STEMS, RELIEF_WORDS, SYMBOL_BY_WORD
from portal.features.findings.significance import STATISTIC_REGEX, compile_homonym_pattern
from portal.text.stemming import stem_word

_GROUP_REGEX = r"group (?:[A-Z][A-Z\d]{0,3}|\d)\b"
_WORD_REGEX = r"\d+(?:[.·]\d+)?(?![^\W_])|[^\W_]+"
# The first alternative is a fast path for the words that start no longer token.
TOKEN_PATTERN = re.compile(
    rf"[a-z]{{2,}}+(?![^\W_]|(?<=relative) to| ratio| risk| interval| [A-Z\d]|\s?[<=>])"
    rf"|{STATISTIC_REGEX}|{_GROUP_REGEX}"
    rf"|[Rr]elative to\b|{_WORD_REGEX}|[,;:()\[\]]"
)
_PLAIN_TOKEN_PATTERN = re.compile(rf"{_WORD_REGEX}|[,;:()\[\]]")
_WORD_PATTERN = re.compile(rf"{_GROUP_REGEX}|{_WORD_REGEX}")
_ABBREVIATION_PATTERN = re.compile(r"[a-z]{0,2}[A-Z][a-z]?[A-Z\d]\w{0,5}|group \w+")
_DEFINITION_PATTERN = re.compile(r"\(([\w-]+)(?: group)?\)")

# The parts of a stem that another spelling can lack: "(o)estrogen", "h(a)emorrhage", "therapy".
_PREFIX_PATTERN = re.compile(r"^(?:h|an|p|g[iy]n|leuk|isch|f)(?=e)|(?<=...)i$| .*")

MAX_TERM_WORDS = 40
MAX_GAP = 3  # tokens between two words of one occurrence
MAX_LABEL_DISTANCE = 5  # tokens between the label of a group and its treatment
PREFIX_LENGTH = 4
GENERIC_WORD_WEIGHT = 0.25  # the weight of any other word is 1
GENERIC_STEMS = frozenset(
    map(
        stem_word,
        parse_word_set(
            """group arm patient participant subject treatment therapy receive use given dose daily day week
            month year hour h min minute mg g kg ml μg mcg once twice per plus alone only after before during
            level score rate number mean total change value concentration incidence risk proportion percentage
            scale index serum plasma high low time intake supplementation supplement administration exposure
            consumption outcome effect overall improvement reduction increase decrease baseline who had no
            based measured between both program oral"""
        ),
    )
)
_BENEFIT_STEMS = frozenset(map(stem_word, (*RELIEF_WORDS, "free", "control")))


class FindingTerm(Struct, frozen=True):
    """A name or a free description of the subject, the object or the comparator."""

    text: str
    weights: dict[str, float]  # by stem; they sum to 1
    words: tuple[str, ...]  # as written, without stop words
    abbreviations: dict[str, frozenset[str]]  # defined in `text`, with the stems that each stands for
    keys: frozenset[str] = frozenset()  # the object that `text` names, and its narrower concepts
    required_stems: frozenset[str] = frozenset()  # an occurrence that lacks one of them does not count
    is_adverse: bool = False  # less of it is better

    @property
    def is_name(self) -> bool:
        """Whether a paper must name the term, and not just share words with it."""
        return bool(self.required_stems)

    def require_words(self, words: Iterable[str]) -> FindingTerm:
        """Return a copy whose occurrences must hold each of `words`."""
        return structs.replace(self, required_stems=frozenset(map(stem_word, words)))

    @property
    def specific_words(self) -> list[str]:
        """The words that are not generic, or all words if each is."""
        return [word for word in self.words if not _is_generic(stem_word(word))] or list(self.words)


class TermOccurrence(NamedTuple):
    """The tokens at `indexes` of one sentence, which hold the `stems` of a term."""

    indexes: list[int]
    stems: frozenset[str]
    coverage: float  # the share of the term's weight


def parse_term(text: str, keys: Iterable[str] = (), is_disorder: bool = False) -> FindingTerm:
    """Return the term for `text`, which names the objects `keys`, if any."""
    abbreviations, remainder = {}, text
    for match in _DEFINITION_PATTERN.finditer(text):
        long_form = _list_content_words(_DEFINITION_PATTERN.sub("", text[: match.start()]))
        if long_form and _ABBREVIATION_PATTERN.match(match[1]):
            short_form = max(match[1].split("-"), key=len)
            abbreviations[short_form] = frozenset(map(stem_word, long_form[-len(match[1]) - 1 :]))
            remainder = remainder.replace(match[0], "")
    words = _list_content_words(remainder)[:MAX_TERM_WORDS]
    weights = {stem: GENERIC_WORD_WEIGHT if _is_generic(stem) else 1.0 for stem in map(stem_word, words)}
    total_weight = sum(weights.values())
    is_adverse = (
        is_disorder
        or not ADVERSE_STEMS.isdisjoint(weights)
        or any("disorder" in infer_groups_from_key(word.lower()) for word in words)
    ) and _BENEFIT_STEMS.isdisjoint(weights)
    return FindingTerm(
        text,
        {stem: weight / total_weight for stem, weight in weights.items()},
        tuple(words),
        abbreviations,
        frozenset(keys),
        is_adverse=is_adverse,
    )


def _list_content_words(text: str) -> list[str]:
    """Return the words of `text` without stop words. The capital in "vitamin A" is not one."""
    words = _WORD_PATTERN.findall(text.replace("Group ", "group "))
    return [
        word
        for index, word in enumerate(words)
        if stem_word(word) and (word.lower() not in QUERY_STOP_WORDS or (word.isupper() and index))
    ]


def _is_generic(stem: str) -> bool:
    return stem in GENERIC_STEMS or stem[0].isdigit()


class TokenizedPaper:
    """The sentences of one paper, each tokenized on first use."""

    def __init__(self, annotation: Annotation) -> None:
        self.annotation = annotation
        self.texts = [sentence.text.replace("Group ", "group ") for sentence in annotation.sentences]
        self.lowercase_texts = [*map(str.lower, self.texts)]
        self._tokens_by_index: dict[int, tuple[list[str], list[str]]] = {}

    def get_tokens(self, index: int) -> tuple[list[str], list[str]]:
        """Return the tokens of the sentence `index`, and their stems."""
        if index not in self._tokens_by_index:
            tokens = TOKEN_PATTERN.findall(self.texts[index])
            if self.homonym_pattern:
                tokens = [
                    part
                    for token in tokens
                    for part in (
                        _PLAIN_TOKEN_PATTERN.findall(token) if self.homonym_pattern.search(token) else [token]
                    )
                ]
            self._tokens_by_index[index] = tokens, [*map(_stem_token, tokens)]
        return self._tokens_by_index[index]

    @cached_property
    def homonym_pattern(self) -> re.Pattern[str] | None:
        """Matches the abbreviations of statistics that the paper defines otherwise, if there are any."""
        return compile_homonym_pattern(" ".join(self.texts), self.annotation.abbreviations)


_get_key = attrgetter("key")
_tokenize_name = lru_cache(maxsize=1 << 12)(TOKEN_PATTERN.findall)


@lru_cache(maxsize=1 << 16)
def _stem_token(token: str) -> str:
    """Return the stem of `token`, or "" for punctuation and statistics."""
    return stem_word(token) if _WORD_PATTERN.fullmatch(token) else ""


class TermLocator:
    """Finds one term in one paper: by its words, its concepts, and the paper's abbreviations and labels."""

    def __init__(self, term: FindingTerm, paper: TokenizedPaper) -> None:
        self.term, self._paper = term, paper
        all_stems = frozenset(term.weights)
        self._stems_by_alias = dict(term.abbreviations)
        for short_form, key in paper.annotation.abbreviations.items():
            stems = all_stems if key in term.keys else all_stems.intersection(map(stem_word, key.split()))
            if stems and short_form.isalnum():
                self._stems_by_alias[short_form] = self._stems_by_alias[f"{short_form}s"] = stems
        self._prefixes = _list_prefixes(term.words, term.required_stems)
        self._occurrences_by_index: dict[int, list[TermOccurrence]] = {}

    @property
    def aliases(self) -> list[str]:
        """The paper's abbreviations and group labels for the term or a part of it."""
        return list(self._stems_by_alias)

    def find_occurrences(self, index: int) -> list[TermOccurrence]:
        """Return the occurrences of the term in the sentence `index`, in text order."""
        if index not in self._occurrences_by_index:
            hits = self._find_hits(index) if self.may_occur(index) else None
            self._occurrences_by_index[index] = self._cluster_hits(hits) if hits else []
        return self._occurrences_by_index[index]

    def may_occur(self, index: int) -> bool:
        """Return False if the sentence `index` surely lacks the term. This needs no tokens."""
        has_prefixes = map(self._paper.lowercase_texts[index].__contains__, self._prefixes)
        return (
            (all(has_prefixes) if self.term.required_stems else any(has_prefixes))
            or any(map(self._paper.texts[index].__contains__, self._stems_by_alias))
            or not self.term.keys.isdisjoint(map(_get_key, self._paper.annotation.sentences[index].mentions))
        )

    def get_coverage(self, index: int) -> float:
        """Return the share of the term that its best occurrence in the sentence `index` holds."""
        return max((occurrence.coverage for occurrence in self.find_occurrences(index)), default=0.0)

    def measure_sentence_coverage(self, index: int) -> float:
        """Return the share of the term that all its occurrences in the sentence `index` hold."""
        if not (occurrences := self.find_occurrences(index)):
            return 0
        return self._sum_weights({stem for occurrence in occurrences for stem in occurrence.stems})

    def measure_paper_coverage(self) -> float:
        """Return the share of the term that the paper's sentences hold together."""
        stems: set[str] = set()
        for index in range(len(self._paper.texts)):
            stems.update(*(occurrence.stems for occurrence in self.find_occurrences(index)))
            if len(stems) == len(self.term.weights):
                break
        return self._sum_weights(stems)

    def score_group(self, occurrence: TermOccurrence, other: TermLocator | None) -> float:
        """Return how well `occurrence` identifies this group and not the `other`. It is 0 if it does not."""
        own_stems = occurrence.stems - other.term.weights.keys() if other else occurrence.stems
        if occurrence.coverage == 1:
            return 1 + len(occurrence.stems)
        has_specific_stem = any(not _is_generic(stem) for stem in own_stems)
        return (
            self._sum_weights(own_stems)
            if has_specific_stem or (own_stems and occurrence.stems - own_stems)
            else 0
        )

    def add_group_labels(self) -> None:
        """Add the aliases that the paper gives in "aspirin (group A)" and "group A received aspirin"."""
        for index, sentence in enumerate(self._paper.annotation.sentences):
            if sentence.move in ("result", "conclusion") and "(" not in sentence.text:
                continue
            for occurrence in self.find_occurrences(index):
                if not all(map(_is_generic, occurrence.stems)):
                    tokens, _ = self._paper.get_tokens(index)
                    if label := _find_label(tokens, occurrence.indexes):
                        self._stems_by_alias.setdefault(label, occurrence.stems)
        self._occurrences_by_index.clear()

    def _find_hits(self, index: int) -> Mapping[int, Iterable[str]]:
        """Return the stems of the term that each token of the sentence `index` stands for, by token index."""
        sentence, text, term = self._paper.annotation.sentences[index], self._paper.texts[index], self.term
        mentions = [mention for mention in sentence.mentions if mention.key in term.keys]
        tokens, stems = self._paper.get_tokens(index)
        weights, stems_by_alias = term.weights, self._stems_by_alias
        hits: dict[int, Iterable[str]] = {
            token_index: (stem,) for token_index, stem in enumerate(stems) if stem in weights
        }
        if not stems_by_alias.keys().isdisjoint(tokens):
            for token_index, token in enumerate(tokens):
                if token in stems_by_alias:
                    hits[token_index] = (*stems_by_alias[token], *hits.get(token_index, ()))
        for mention in mentions:
            mention_tokens = _tokenize_name(text[mention.start : mention.end])
            if len(mention_tokens) > 1 and _is_degree_word(mention_tokens[0], term):
                mention_tokens = mention_tokens[1:]
            first_token = mention_tokens[0] if mention_tokens else None
            for start in [index for index, token in enumerate(tokens) if token == first_token]:
                if tokens[start : start + len(mention_tokens)] == mention_tokens:
                    hits |= dict.fromkeys(range(start, start + len(mention_tokens)), weights)
        return hits

    def _cluster_hits(self, hits: Mapping[int, Iterable[str]]) -> list[TermOccurrence]:
        """Return one occurrence for each run of `hits` with gaps of up to MAX_GAP tokens, or 1 in a name."""
        clusters: list[list[int]] = []
        max_distance = 2 if self.term.is_name else MAX_GAP + 1
        for token_index in sorted(hits):
            if clusters and token_index - clusters[-1][-1] <= max_distance:
                clusters[-1].append(token_index)
            else:
                clusters.append([token_index])
        weights, occurrences = self.term.weights, []
        for indexes in clusters:
            stems = frozenset(stem for index in indexes for stem in hits[index] if stem in weights)
            if stems >= self.term.required_stems:
                occurrences.append(TermOccurrence(indexes, stems, self._sum_weights(stems)))
        return occurrences

    def _sum_weights(self, stems: Collection[str]) -> float:
        """Return the share of the term that `stems` hold, rounded so that equal shares compare equal."""
        if len(stems) == len(self.term.weights):
            return 1.0
        return round(sum(map(self.term.weights.__getitem__, stems)), 6)


@lru_cache(maxsize=256)
def _list_prefixes(words: tuple[str, ...], required_stems: frozenset[str]) -> list[str]:
    """Return what each of `words`, or each required one, shares with its inflections and other spellings.

    A sentence without these substrings is not tokenized.
    """
    return [
        _PREFIX_PATTERN.sub("", stem if word.isascii() else word.lower())[:PREFIX_LENGTH]
        for word in words
        if (stem := stem_word(word)) in required_stems or not required_stems
    ]


def _is_degree_word(token: str, term: FindingTerm) -> bool:
    """Return True if `token` is a cue and no part of `term`: a mention can be "decreasing stellar mass"."""
    return SYMBOL_BY_WORD.get(token.lower()) in ("+", "-", "H", "L") and stem_word(token) not in term.weights


def _find_label(tokens: Sequence[str], indexes: Sequence[int]) -> str:
    """Return the label that `tokens` give to the treatment at `indexes`, or ""."""
    following = tokens[indexes[-1] + 1 : indexes[-1] + 1 + MAX_LABEL_DISTANCE]
    if "(" in following[:-1]:
        start = following.index("(")
        label = following[start + 1]
        if {"and", "or", ","}.isdisjoint(following[:start]) and _ABBREVIATION_PATTERN.fullmatch(label):
            return label
    preceding = tokens[max(indexes[0] - 2 * MAX_LABEL_DISTANCE, 0) : indexes[0]]
    for token in reversed(preceding):
        if token in ("and", "or", "than", "vs", "versus", ";", "compared"):
            break
        if token.startswith("group "):
            return token
    return ""
