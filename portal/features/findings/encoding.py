"""Encodes a sentence as a string of the symbols in `cues`, with the terms of a question marked."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from portal.features.findings.cues import SYMBOL_BY_WORD
from portal.features.findings.significance import RATIO_PATTERN, encode_statistic, parse_number

_STATISTIC_TOKEN_PATTERN = re.compile(r"[\d.·]+|(?!group ).*[^\w].*")
_PARENTHESES_PATTERN = re.compile(r"\([^()]*\)")
_PARENTHETICAL_SYMBOL_PATTERN = re.compile(r"[^SORMCEKPQNUDul#>]")
# Applied in order. None of them changes the number of "#" symbols.
REWRITES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"([SORMC])(?:[xf]?\1)+", r"\1"),
        (r"(?:E[fmt]?|K)?([SC])[EK]*", r"\1"),  # "treatment with S", "S users"
        (r"rF", "c"),  # "risk factor"
        (r"H(?=r?f?S)|(?<=[mv])H(?=r?f?[ORM])", "+"),
        (r"L(?=r?f?S)|(?<=[mv])L(?=r?f?[ORM])", "-"),
        (r"(?<=v)(x?)I(?=f)", r"\1="),
        (r"I(?=f)", "j"),
        (r"[FHIL]", "x"),
        (r"n=", "d"),  # "not equivalent"
        (r"nw", "="),  # "non-inferior"
        (r"n(?=[gES])(?<=[>tm@B&]n)", "o"),  # "than non-users"
        (r"\+&-|-&\+", "d"),  # "reduced and increased O, respectively"
        (r">[tm]", ">"),
        (r"(?<=[bw])t(?=[SCK])", ">"),  # "superior to placebo"
        (r"(?<=[-+])!(?=[-+][@m>])", ""),  # "fell significantly less with"
        (r"-b(?=P?[@m>])", "-"),  # "reduced better with"
        (r"\+([-+bwe])", r"\1"),  # "greater reduction"
        (r"-([-+bwe])", lambda match: match[1].translate(str.maketrans("+-bwe", "-+wbw"))),
    )
)
_MEASURE_PATTERN = re.compile(r"[RM]")
_MEASURE_TRANSLATION = str.maketrans("RMO", "OOx")  # a clause is read for its inverse measure alone
_CLAUSE_PATTERN = re.compile(r"[^;]+")


class EncodedSentence(NamedTuple):
    """A sentence as `symbols`, with the value of each "#" among them."""

    symbols: str
    numbers: Sequence[float]
    # R or M by the index of each clause that reports a measure of less of the object.
    measure_by_clause: Mapping[int, str] = {}

    def get_inverse_measure(self, start: int) -> str:
        """Return R or M if the clause at `start` reports a measure of less of the object."""
        return self.measure_by_clause.get(self.symbols.count(";", 0, start), "")

    def list_object_clauses(self) -> list[tuple[int, int]]:
        """Return the start and the end of each clause that names the object."""
        return [
            match.span()
            for match in _CLAUSE_PATTERN.finditer(self.symbols)
            if "O" in match[0] or "Z" in match[0]
        ]


def encode_sentence(text: str, tokens: Sequence[str], term_symbols: Mapping[int, str]) -> EncodedSentence:
    """Return the encoding of the sentence `text`. `term_symbols` has the symbols of the terms' `tokens`."""
    has_ratios = bool(RATIO_PATTERN.search(text))
    symbols = [_encode_token(token, has_ratios) for token in tokens]
    if "not only" in text:  # it negates nothing
        for index, pair in enumerate(pairwise(tokens)):
            if pair == ("not", "only"):
                symbols[index : index + 2] = "", ""
    for index in range(1, len(tokens) - 1):
        if tokens[index] == "of" and symbols[index - 1] == symbols[index + 1] == "#":
            symbols[index : index + 2] = "", ""  # in "9 of 14", the group's size is no result
        elif tokens[index] == "failed" and symbols[index + 1] == "x" and not tokens[index + 1].endswith("ly"):
            symbols[index] = "x"  # "failed supernovae" negates nothing
    for index, symbol in term_symbols.items():
        symbols[index] = symbol
    numbers = [
        parse_number(token) or 0.0 for token, symbol in zip(tokens, symbols, strict=True) if symbol == "#"
    ]
    encoded, count = "".join(symbols), 1
    while count:
        encoded, count = _PARENTHESES_PATTERN.subn(
            lambda match: _PARENTHETICAL_SYMBOL_PATTERN.sub("", match[0]), encoded
        )
    encoded = encoded.replace("(", "").replace(")", "")
    for pattern, replacement in REWRITES:
        encoded = pattern.sub(replacement, encoded)
    clauses, measure_by_clause = encoded.split(";"), {}
    for index, clause in enumerate(clauses):
        if measure := _MEASURE_PATTERN.search(clause):
            clauses[index], measure_by_clause[index] = clause.translate(_MEASURE_TRANSLATION), measure[0]
    return EncodedSentence(";".join(clauses), numbers, measure_by_clause)


@lru_cache(maxsize=1 << 16)
def _encode_token(token: str, has_ratios: bool) -> str:
    """Return the symbol of `token`. Brackets become parentheses, and an article has no symbol."""
    if token in "([":
        return "("
    if token in ")]":
        return ")"
    word = token.lower() if token[1:].islower() or len(token) == 1 else token  # "OR" is not "or"
    if (symbol := SYMBOL_BY_WORD.get(word)) is not None:
        return symbol
    if token.startswith("group "):
        return "g"
    return encode_statistic(token, has_ratios) if _STATISTIC_TOKEN_PATTERN.fullmatch(token) else "x"
