"""Tokenization of scientific sentences, for the dependency parser, which is trained on these tokens.

A hyphenated word or a formula is one token, and a parenthetical is parsed apart from its sentence.
"""

import re
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from facetry.caching import memoize
from indexer.annotate.terms.name_patterns import SCIENTIFIC_NAME_PATTERN, is_scientific_name
from indexer.annotate.terms.word_lists import UNITS

# "symbol" can be part of a name ("SU(3)", "T_c"); "math" states a value or a relation ("z > 2").
TokenKind = Literal["word", "symbol", "number", "math", "punctuation"]
Span = tuple[int, int]  # start and end, as character offsets

_MAX_CLAUSE_TOKENS = 200  # a longer clause is a list or a table, and is parsed in chunks
_FORMULA_MASK = "ǂ"  # a letter that replaces a formula's characters, so that they match as one token
_LATIN_PHRASE_PATTERN = re.compile(
    r"[Ii]n[ ](?:vitro|vivo|situ|silico|utero)|[Aa]b[ ]initio|[Dd]e[ ]novo|[Ee]x[ ]vivo"
)
_FIXED_PHRASE_PATTERN = re.compile(
    r"[Dd]egrees?[ ]of[ ]freedom|[Qq]uality[ ]of[ ]life|[Ee]quations?[ ]of[ ](?:state|motion)"
    r"|[Dd]ensity[ ]of[ ]states|[Ll]ines?[ ]of[ ]sight|[Cc]ent(?:er|re)[ ]of[ ]mass|[Ff]igures?[ ]of[ ]merit"
    r"|[Ii]ntention[ ]to[ ]treat"
)
_SUPERNOVA_TYPE_PATTERN = re.compile(r"(?:[Tt]ype|SNe?)[ ](?:I[abc][cnx]?|II[bnP])")
_MULTIWORD_PATTERN = re.compile(
    f"{_LATIN_PHRASE_PATTERN.pattern}|{_FIXED_PHRASE_PATTERN.pattern}|{_SUPERNOVA_TYPE_PATTERN.pattern}"
)
_TOKEN_PATTERN = re.compile(
    r"(?=\S)(?: [,;)]"  # so that a space or a comma does not try every alternative
    rf"| (?:{_MULTIWORD_PATTERN.pattern}"
    r"|mm[ ]Hg|orders?[ ]of[ ]magnitude)\b"
    rf"| [a-z]+(?=\ ) | {SCIENTIFIC_NAME_PATTERN.pattern}"
    r"""
    | (?:e\.g|i\.e|vs|cf|al|etc|[Ff]igs?|[Ee]qs?|Dr|Mrs?|St|(?:[A-Z]\.){0,5}[A-Z](?=\.\ \w))\.
    | (?:Inc|Corp|Cos?|Ltd|Jr|Ms|Mt|Prof|spp?)\.(?=\ [a-z,'(A-Z])
    | ['’]s\b | n['’]t\b | \w+?(?=n['’]t\b)
    | (?:\[\w+\])?\w+
      (?: (?!-(?:the|an|which|including|namely|such)\ )  # a dash typed as a hyphen
          [-‐‑–/+&^=<>~±×*·→\u0300-\u036f]+\w+ | (?<=\d)[.,:]\d\w* | ['’](?!s\b)\w+
        | (?<![a-z]{5})\([\w+,-]{1,4}\)\w* )*
      (?:[+%‰*]+|-(?=[ ,]))?
    | --+ | `` | '' | \S)""",
    re.VERBOSE,
)
# The first pattern that matches a token gives its kind.
_KIND_RULES: tuple[tuple[re.Pattern[str], TokenKind], ...] = (
    (re.compile(r"['’]s$|n['’]t$"), "punctuation"),
    (re.compile(r"(?i:(?:twen|thir|for|fif|six|seven|eigh|nine)ty-[a-z]{3,5}$)"), "number"),
    (re.compile(r".*[=<>≈∼~≃≤≥≲≳≪≫±×∝∈≡≠\s\\{]|.{60}"), "math"),
    (re.compile(r"\W+$|_+$"), "punctuation"),
    (re.compile(r"\d+[Dd]$|\d[\d,]*-?[A-Z][A-Za-z]*\d*-[a-z]{4}"), "symbol"),
    (
        re.compile(
            r"[-−+(]?\d[\d,]*-(?!fold|year|month|week|day|hour|min)(?:[a-z]{8}|[A-Z]{2}|body|loop|photon)"
        ),
        "word",
    ),
    (re.compile(r"\d+(?!Hz|MeV|GeV|TeV)[A-Z][A-Za-z]"), "word"),
    (re.compile(r"[-−+(]?\.?\d"), "number"),
    (re.compile(r".*[A-Za-z]{4}|[^_^(|]*[A-Za-z]{2}[^_^(|]*$|[aAI]$|[A-Z][a-z]?_?\d*[A-Z]|.-\w{3}"), "word"),
)
_MATH_PLACEHOLDER = "20"  # a relation such as "z > 2" has the syntax of a number
_OPENING_BRACKETS, _CLOSING_BRACKETS = frozenset("(["), frozenset(")]")
_BULLETS = frozenset("•►▪●")
_TITLE_SEPARATORS = _BULLETS | frozenset(":?!.")
_QUOTES = frozenset(['"', "“", "”", "‘", "``", "''", "`"])


class Lexeme(Struct, frozen=True, gc=False):
    """The context-independent attributes of a token."""

    text: str
    lower: str
    kind: TokenKind
    parser_text: str  # the word that the dependency parser reads in place of `text`


class TokenizedClause(Struct, frozen=True, gc=False):
    """Tokens that are parsed together, each with its span in the sentence."""

    lexemes: list[Lexeme]
    spans: list[Span]


@memoize(1 << 17)
def get_lexeme(text: str) -> Lexeme:
    """Return the lexeme of the token `text`."""
    kind: TokenKind
    if text.replace(" ", "") in UNITS or ("/" in text and text.partition("/")[0] in UNITS):
        kind = "number"
    elif _MULTIWORD_PATTERN.fullmatch(text):
        kind = "word"
    elif is_scientific_name(text):  # its shape would suggest a number or an abbreviation
        return Lexeme(text, text.lower(), "word", "bacteria" if text.endswith(" spp.") else "Salmonella")
    else:
        kind = next((kind for pattern, kind in _KIND_RULES if pattern.match(text)), "symbol")
    return Lexeme(text, text.lower(), kind, _MATH_PLACEHOLDER if kind == "math" else text)


def tokenize_sentence(
    text: str, formula_spans: Sequence[Span] = (), *, is_title: bool = False
) -> list[TokenizedClause]:
    """Return the clauses of `text`: the sentence without parentheticals, then each one that has a phrase.

    A subtitle and each item of a bulleted list are separate clauses, or they would share their subjects.
    """
    masked = text
    for start, end in formula_spans:
        masked = masked[:start] + _FORMULA_MASK * (end - start) + masked[end:]
    spans = [match.span() for match in _TOKEN_PATTERN.finditer(masked)]
    lexemes = [get_lexeme(text[start:end]) for start, end in spans]
    main_clauses = [TokenizedClause([], [])]
    parentheticals: list[TokenizedClause] = []
    current_clause, bracket_depth, is_in_quotes = main_clauses[0], 0, False
    separators = _TITLE_SEPARATORS if is_title else _BULLETS
    for lexeme, span in zip(lexemes, spans, strict=True):
        if lexeme.kind == "punctuation":
            if is_title and not span[0] and lexeme.text == "[" and text.rstrip(".").endswith("]"):
                continue  # PubMed puts a translated title in square brackets
            if lexeme.text in _OPENING_BRACKETS and (bracket_depth or _has_closing_bracket(masked, span[1])):
                if not bracket_depth:
                    parentheticals.append(current_clause := TokenizedClause([], []))
                bracket_depth += 1
                continue
            if lexeme.text in _CLOSING_BRACKETS:
                bracket_depth = max(bracket_depth - 1, 0)
                current_clause = current_clause if bracket_depth else main_clauses[-1]
                continue
            if lexeme.text in separators and not bracket_depth:
                if lexeme.text in "?!.":
                    current_clause.lexemes.append(lexeme)
                    current_clause.spans.append(span)
                main_clauses.append(current_clause := TokenizedClause([], []))
                continue
            if lexeme.text == "'" and (is_in_quotes or text[span[0] - 1 : span[0]] in " ("):
                is_in_quotes = not is_in_quotes  # any other apostrophe marks a plural possessive
                continue
            if lexeme.text in _QUOTES or (lexeme.text == "-" and text[span[0] - 1 : span[0]] == ")"):
                continue
        current_clause.lexemes.append(lexeme)
        current_clause.spans.append(span)
    return [
        TokenizedClause(
            clause.lexemes[start : start + _MAX_CLAUSE_TOKENS],
            clause.spans[start : start + _MAX_CLAUSE_TOKENS],
        )
        for clause in (*main_clauses, *filter(_has_phrase, parentheticals))
        for start in range(0, len(clause.lexemes), _MAX_CLAUSE_TOKENS)
    ]


def _has_closing_bracket(text: str, start: int) -> bool:
    """Return True if `text` has a closing bracket within 400 characters after offset `start`."""
    window = text[start : start + 400]
    return ")" in window or "]" in window


def _has_phrase(parenthetical: TokenizedClause) -> bool:
    """Return True if `parenthetical` is prose, not an abbreviation, a citation or a list of statistics."""
    word_count = sum(
        lexeme.kind == "word" and len(lexeme.text) > 3 and lexeme.text.islower()
        for lexeme in parenthetical.lexemes
    )
    return word_count > 0 and not any(lexeme.kind in ("number", "math") for lexeme in parenthetical.lexemes)
