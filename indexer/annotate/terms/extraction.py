"""Extraction of a sentence's terms: its noun phrases, with keys and labels, and the terms nested in them."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from facetry.text.generic_nouns import NON_TERM_NOUNS
from facetry.text.stop_words import FUNCTION_WORDS
from indexer.annotate.parse_result import ParsedTerm, ParsedTriple
from indexer.annotate.relations.noun_negation import is_noun_negated
from indexer.annotate.segmentation.abbreviations import AbbreviationDefinition, strip_plural_suffix
from indexer.annotate.segmentation.tokenizer import Span, get_lexeme
from indexer.annotate.syntax.tree import ADJECTIVE_TAGS, DependencyTree
from indexer.annotate.terms.boundaries import find_mention_start
from indexer.annotate.terms.bracketing import PartRole, PhrasePart, bracket_phrase
from indexer.annotate.terms.keys import get_key
from indexer.annotate.terms.name_patterns import TAXON_PATTERN, is_scientific_name
from indexer.annotate.terms.word_lists import (
    ADVERBIAL_NOUNS,
    COMPOUNDING_PARTICIPLES,
    LATIN_EPITHETS,
    NON_TERM_MODIFIERS,
    NOUNS_WITH_DESIGNATOR,
    NUMBERED_NOUNS,
    PREDICATE_BY_PARTICIPLE,
    PROPER_NAMES,
    SURNAME_PARTICLES,
)
from ontology.normalization.keys import SYMBOL_PATTERN

_MAX_PARTS = 8  # a longer run of nouns is a misparsed list, of which only the end is used
_CAPITALIZED_WORD_PATTERN = re.compile(r"(?<![^\W\d_])[A-Z][a-z]+\b")
_MID_SENTENCE_NAME_PATTERN = re.compile(r"(?<=[^.:?!][ (–-])[A-Z][a-z]+(?:[ -][A-Z][a-z]+)*\b")
_HYPHEN_PATTERN = re.compile(r"([-‐‑–/])")
_LEADING_SYMBOL_PATTERN = re.compile(rf"{SYMBOL_PATTERN.pattern}(?= ?[=<>≈∼~≃≤≥≲≳]|$)")
_ROLE_BY_TAG: dict[str, PartRole] = {
    **dict.fromkeys([*ADJECTIVE_TAGS, "VBN", "VBD"], "adjective"),
    **dict.fromkeys(["RB", "IN", "CC", "DT", "TO"], "prefix"),
}
# Before a hyphen and a participle they are not its argument: "self-induced", "dose-dependent".
_NON_AGENT_STEMS = frozenset(["non", "self", "well", "un", "dose", "time", "non-insulin", "noninsulin"])


class PaperConventions:
    """The proper names and the abbreviations of one paper, whose abstract consists of `sentences`."""

    def __init__(self, sentences: Iterable[str]) -> None:
        text = ". ".join(sentences)
        self._proper_names: set[str] = set()
        for candidate in set(_MID_SENTENCE_NAME_PATTERN.findall(text)):
            words = _CAPITALIZED_WORD_PATTERN.findall(candidate)
            # "Dark Matter" is not a name in a paper that also writes "dark" and "matter".
            if not all(len(word) > 3 and f" {word.lower()}" in text for word in words):
                self._proper_names.update(words)
        self.long_forms: dict[str, tuple[PhrasePart, ...]] = {}  # by singular short form

    def truecase(self, word: str) -> str:
        """Return `word` in the case that it would have in the middle of a sentence."""
        if word.islower() or (" " in word and TAXON_PATTERN.match(f"{word} ")):
            return word
        return _CAPITALIZED_WORD_PATTERN.sub(self._truecase_match, word)

    def _truecase_match(self, match: re.Match[str]) -> str:
        """Return the capitalized word `match` in lower case, unless it is a name or a symbol ("Fe")."""
        word = match[0]
        if word in self._proper_names or word in PROPER_NAMES:
            return word
        return word if len(word) == 2 and word.lower() not in FUNCTION_WORDS else word.lower()

    def add_abbreviation(self, definition: AbbreviationDefinition, trees: Sequence[DependencyTree]) -> None:
        """Record the long form of `definition`, given the `trees` of its sentence. The first one wins."""
        parts: list[PhrasePart] = []
        for tree in trees:
            tokens = [
                token
                for token, (start, _) in enumerate(tree.spans)
                if definition.start <= start < definition.end
                and (tree.lexemes[token].kind != "punctuation" or tree.tags[token] == "POS")
            ]
            if tokens:
                parts = _build_parts(tree, tokens, tokens[-1], self)[0]
        if parts:
            self.long_forms.setdefault(strip_plural_suffix(definition.short_form), tuple(parts))

    def expand_abbreviations(self, word: str) -> str:
        """Return the hyphenated `word` with long forms: "DM-nucleon" gives "dark matter-nucleon"."""
        segments = _HYPHEN_PATTERN.split(word)
        for index, segment in enumerate(segments):
            if long_form := self.long_forms.get(strip_plural_suffix(segment)):
                segments[index] = "".join(part.text for part in long_form)[1:]
        return "".join(segments)


class TermCollector:
    """Collects the terms and triples of one sentence, which contains the abbreviation `definitions`."""

    def __init__(self, conventions: PaperConventions, definitions: Sequence[AbbreviationDefinition]) -> None:
        self.terms: list[ParsedTerm] = []
        self.triples: list[ParsedTriple] = []
        self._conventions = conventions
        self._bracket_end_by_long_form_end = {
            definition.end: definition.bracket_end for definition in definitions
        }

    def add_adjective(self, tree: DependencyTree, token: int) -> int:
        """Add the adjective `token` as an auxiliary term, and return its index in `terms`."""
        word, (start, end) = self._conventions.truecase(tree.lexemes[token].text), tree.spans[token]
        self.terms.append(
            ParsedTerm(start, end, start, get_key(word), word, is_nested=True, is_auxiliary=True)
        )
        return len(self.terms) - 1

    def add_noun_phrases(self, tree: DependencyTree) -> dict[int, int]:
        """Add the noun phrases of `tree` that are terms, and return their indexes in `terms` by head."""
        term_index_by_head, min_start = {}, 0
        for head, phrase in tree.noun_phrases.items():
            start, min_start = find_mention_start(tree, head, min_start), phrase.stop
            if tree.lexemes[head].text in ADVERBIAL_NOUNS and tree.words[head - 1] != "milky":
                continue
            term_index = len(self.terms)
            tokens = _find_key_tokens(tree, head, phrase) if len(phrase) > 1 else phrase
            self._add_phrase(tree, head, tokens, (tree.spans[start][0], tree.spans[phrase.stop - 1][1]))
            if len(self.terms) == term_index:
                continue
            term_index_by_head[head] = term_index
            for token in range(phrase.start, tokens[0]):
                if tree.tags[token][0] == "N" and tree.lexemes[token].kind == "word":
                    self._add_phrase(tree, token, [token], None)  # "iron" in "iron and zinc intake"
        self._add_symbols(tree)
        return term_index_by_head

    def _add_symbols(self, tree: DependencyTree) -> None:
        """Add each symbol of `tree` ("H₀", "T_c") as a nested term, also at the start of "T_c=90"."""
        for lexeme, (start, _) in zip(tree.lexemes, tree.spans, strict=True):
            if lexeme.kind in ("symbol", "math") and (match := _LEADING_SYMBOL_PATTERN.match(lexeme.text)):
                symbol = match[0]
                self.terms.append(
                    ParsedTerm(start, start + len(symbol), start, get_key(symbol), symbol, is_nested=True)
                )

    def _add_phrase(
        self, tree: DependencyTree, head: int, tokens: Sequence[int], mention_span: Span | None
    ) -> None:
        """Add the phrase `tokens`, its nested terms and the triples between them, if it is a term.

        `mention_span` covers the phrase with all its modifiers. It is None for a phrase inside another.
        """
        parts, spans = _build_parts(tree, tokens, head, self._conventions)
        constituents, relations = bracket_phrase(tuple(parts[-_MAX_PARTS:]))
        phrase, spans = constituents[0], spans[-_MAX_PARTS:]
        if not phrase.key or phrase.key in NON_TERM_NOUNS or len(phrase.label) < 2:
            return
        is_negated, base_index, terms = is_noun_negated(tree, head), len(self.terms), self.terms
        start, end = mention_span or (spans[0][0], spans[-1][1])
        span, is_nested = (start, self._bracket_end_by_long_form_end.get(end, end)), mention_span is None
        terms.append(
            ParsedTerm(
                *span,
                spans[phrase.head][0],
                phrase.key,
                phrase.label,
                is_nested,
                is_negated,
                phrase.is_auxiliary,
            )
        )
        terms += [
            ParsedTerm(
                spans[nested.first][0],
                spans[nested.last][1],
                spans[nested.head][0],
                nested.key,
                nested.label,
                True,
                is_negated and nested.head == phrase.head,  # "no dark matter halo" negates only "halo"
                nested.is_auxiliary,
            )
            for nested in constituents[1:]
        ]
        for subject_index, predicate, object_index, relation_type in relations:
            subject_constituent, object_constituent = constituents[subject_index], constituents[object_index]
            # The relations inside a long form are not repeated at each use of its abbreviation.
            if spans[subject_constituent.first] != spans[object_constituent.last]:
                self.triples.append(
                    ParsedTriple(
                        base_index + subject_index,
                        predicate,
                        base_index + object_index,
                        relation_type,
                        is_negated and relation_type == "grammatical",
                    )
                )


def _find_key_tokens(tree: DependencyTree, head: int, phrase: range) -> list[int]:
    """Return the tokens of `phrase` that form its key: those after any coordination or non-term modifier."""
    words, tags = tree.words, tree.tags
    if (
        head > phrase.start
        and words[head] in ("result", "results", "study", "studies")
        and tags[head - 1] == "NN"
    ):
        head -= 1
        phrase = range(phrase.start, head + 1)
    start = head
    while start > phrase.start:
        word, tag = words[start - 1], tags[start - 1]
        if tag == "CC" or word == ",":
            break
        if word[-1] == "-" and not is_scientific_name(tree.lexemes[start - 1].text):
            break
        if word in NON_TERM_MODIFIERS and not (
            start > 1 and tree.lexemes[start - 1].text.istitle() and tree.lexemes[start].text.istitle()
        ):
            break
        start -= 1
    return list(range(start, phrase.stop))


def _build_parts(
    tree: DependencyTree, tokens: Sequence[int], head: int, conventions: PaperConventions
) -> tuple[list[PhrasePart], list[Span]]:
    """Return the phrase `tokens` as parts for bracketing, and the character span of each part."""
    parts: list[PhrasePart] = []
    spans: list[Span] = []
    head = min(head, tokens[-1])
    for token in tokens:
        lexeme, tag, span = tree.lexemes[token], tree.tags[token], tree.spans[token]
        word = lexeme.text
        if tag == "POS" and parts:
            parts[-1] = PhrasePart(parts[-1].text + word, "prefix")
            continue
        role: PartRole = "noun" if token == head else _ROLE_BY_TAG.get(tag, "noun")
        if (
            token > head
            or (parts and parts[-1].role != "prefix" and lexeme.lower in LATIN_EPITHETS)
            or (parts and len(word) < 4 and _is_designator(tree.words[token - 1], word))
        ):
            role = "suffix"
        elif token < head:
            if stem_and_participle := _split_participle(word):
                stem, participle = stem_and_participle
                if stem:
                    stem_end = span[0] + len(stem)
                    _append_part(parts, spans, stem, "noun", (span[0], stem_end), conventions)
                    span = (stem_end + 1, span[1])
                if parts and parts[-1].role in ("noun", "suffix"):
                    parts.append(PhrasePart(("-" if stem else " ") + participle, "participle"))
                    spans.append(span)
                    continue
            elif (
                lexeme.kind != "word"
                or lexeme.lower in SURNAME_PARTICLES
                or tree.words[token + 1] in COMPOUNDING_PARTICIPLES
            ):
                role = "prefix"
            elif lexeme.lower == "quantum":
                role = "adjective"
        _append_part(parts, spans, word, role, span, conventions)
    return parts, spans


def _append_part(
    parts: list[PhrasePart],
    spans: list[Span],
    word: str,
    role: PartRole,
    span: Span,
    conventions: PaperConventions,
) -> None:
    """Append the truecased `word`, or the parts of its long form, to `parts`, and `span` to `spans`."""
    if not word.islower():
        if long_form := conventions.long_forms.get(strip_plural_suffix(word)):
            parts += long_form
            spans += [span] * len(long_form)
            return
        word = conventions.truecase(conventions.expand_abbreviations(word) if "-" in word else word)
    parts.append(PhrasePart(" " + word, role))
    spans.append(span)


def _is_designator(previous_word: str, word: str) -> bool:
    """Return True if `word` is the letter or numeral of a name such as "vitamin D" or "type II"."""
    return (previous_word in NOUNS_WITH_DESIGNATOR or previous_word in NUMBERED_NOUNS) and (
        get_lexeme(word).kind != "word" or word[0] in "AIV"
    )


@lru_cache(maxsize=1 << 16)
def _split_participle(word: str) -> tuple[str, str] | None:
    """Return ("drug", "induced") for "drug-induced", ("", "induced") for "induced", None for other words."""
    *segments, participle = _HYPHEN_PATTERN.split(word)
    stem = "".join(segments[:-1])
    if (
        participle.lower() not in PREDICATE_BY_PARTICIPLE
        or stem.lower() in _NON_AGENT_STEMS
        or stem.endswith("ally")
    ):
        return None
    return stem, participle.lower()
