"""Splitting one line of a query into tokens. What is not valid syntax is text, often with a notice."""

import re
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from portal.search.query.syntax.tags import (
    EXPLODED_FIELDS,
    FIELDS_BY_OVID_CODE,
    FIELDS_BY_PUBMED_TAG,
    NO_EXPLOSION_SUFFIX,
    SUBHEADING_BY_CODE,
)

MAX_PROXIMITY_GAP = 98  # words; the limit of Solr's surround parser
MASK_START, MASK_END = "\ue000", "\ue001"

TokenKind = Literal[
    "word", "phrase", "(", ")", "operator", "near", "minus", "prefix", "tag", "heading", "reference", "masked"
]

_WORD_CHARACTER = rf'[^\s()"\[\]{MASK_START}]'
_TOKEN_PATTERN = re.compile(
    rf"""{MASK_START}(?P<masked>\d+){MASK_END}
    | (?P<operator>(?i:AND|OR|NOT))(?=[\s("]|$)
    | (?P<near>(?i:adj|near/|next/?))(?P<distance>\d{{1,4}})?(?=[\s("]|$)
    | \#(?P<reference>\d{{1,3}})(?=[\s)]|$)
    | (?<![^\s(])(?P<minus>-)(?=[^\W\d_]{{2}}|["(][^\W\d_])
    | (?P<prefix>[A-Za-z]{{2,30}}):(?!//)(?=(?P<space>\s*)[^\s:])
    | "(?P<phrase>(?:[^"]|"")*)"(?:~(?P<gap>\d{{1,4}}))?
    | \[(?P<tag>[^\[\]"()]{{1,40}})\](?![\w-])
    | \((?P<year>(?:19|20)\d\d)\)(?![\w-])
    | (?P<word>(?:{_WORD_CHARACTER}|\([^\s()]{{0,60}}\)(?=[\w-]))
        (?:{_WORD_CHARACTER}|\([^\s()]{{0,60}}\)|\[[^\s\]]{{0,60}}\](?=[\w-]))*)
    | (?P<bracket>[()])
    | (?P<stray>\S)""",
    re.VERBOSE,
)
_TAG_PATTERN = re.compile(r"(?P<name>[a-z1][a-z /-]+?) ?(?P<noexp>: ?no ?exp)?(?:: ?~ ?(?P<gap>\d{1,4}))?")
_OVID_SUFFIX_PATTERN = re.compile(
    r"(?P<word>.*?)\.(?P<codes>[a-z]{2}(?:,[a-z]{2})*)(?P<dot>\.?)", re.IGNORECASE
)
_HEADING_PATTERN = re.compile(r"(?P<word>[^/:]*(?:/[A-Z][^/:]*)?)/(?P<codes>[a-z]{2}(?:,[a-z]{2})*)?")
_FIELDS_BEFORE_SPACE = ("author", "firstAuthor", "lastAuthor", "id")  # "doi: 10.1000/1"
# Operators of other search engines.
_FOREIGN_SYNTAX_PATTERN = re.compile(
    r"XOR|SAME|TITLE-ABS(?:-KEY)?|(?:TS|TI|AB|AU|ALL)=|(?:W|PRE|ONEAR)/\d+|&&|\|\|?|[^\W\d_]{3,}(?:~[\d.]*|\^[\d.]+)"
)


class Token(Struct, frozen=True):
    """A token. Which of the fields after `kind` it uses depends on that kind."""

    kind: TokenKind
    text: str = ""
    fields: tuple[str, ...] = ()  # of a prefix or a tag; the subheadings of a heading
    number: int | None = None  # the gap of a proximity, or the number of a reference or a masked span
    is_ordered: bool = False
    is_ovid: bool = False


class Lexer:
    """Tokenizes lines, and appends a notice to `notices` for each part that it cannot use as written."""

    def __init__(self, field_by_prefix: Mapping[str, str], notices: list[str], is_strategy: bool) -> None:
        """With `is_strategy`, operators may be in lower case, and every bracketed word is a tag."""
        self.field_by_prefix = field_by_prefix
        self.notices = notices
        self.is_strategy = is_strategy

    def tokenize(self, text: str) -> list[Token]:
        """Return the tokens of the line `text`."""
        tokens: list[Token] = []
        for match in _TOKEN_PATTERN.finditer(text):
            tokens += self._convert_match(match, tokens[-1].kind if tokens else None)
        return tokens

    def _convert_match(self, match: re.Match[str], previous_kind: TokenKind | None) -> list[Token]:
        """Return the tokens for one match of `_TOKEN_PATTERN`."""
        if match["masked"]:
            return [Token("masked", number=int(match["masked"]))]
        if match["operator"] and previous_kind != "prefix" and (self.is_strategy or match[0].isupper()):
            return [Token("operator", match[0].upper())]
        if match["near"] and (self.is_strategy or match["distance"]):
            name, distance = match["near"].lower(), int(match["distance"] or 1)
            is_ordered = name.startswith("next") or not match["distance"]
            return [Token("near", match[0], (), self._limit_gap(distance - 1), is_ordered, name == "adj")]
        if match["reference"] and previous_kind != "prefix":
            return [Token("reference", match[0], number=int(match["reference"]))]
        if match["year"]:  # "Doe et al. (2020)" is one run of words
            return [Token("word", match["year"])]
        if match["minus"]:
            return [Token("minus")]
        if match["prefix"] and previous_kind != "prefix":
            return self._convert_prefix(match["prefix"], has_space=bool(match["space"]))
        if match["phrase"] is not None:
            gap = self._limit_gap(int(match["gap"])) if match["gap"] else None
            return [Token("phrase", match["phrase"].replace('""', '"'), number=gap)]
        if match["tag"]:
            is_attached = not match.string[match.start() - 1].isspace()
            return self._convert_tag(match["tag"], previous_kind in ("word", "phrase", ")"), is_attached)
        if match["bracket"]:
            return [Token("(" if match[0] == "(" else ")")]
        if match["stray"]:
            if match[0] == '"':
                self.notices.append("A quotation mark has no partner, and was left out.")
            return []
        return [Token("word", match[0])] if previous_kind == "prefix" else self._convert_word(match)

    def _convert_prefix(self, name: str, has_space: bool) -> list[Token]:
        """Return the token for `name` and a colon: a field, or else text, as in "a study: results"."""
        field = self.field_by_prefix.get(name.lower())
        if field and (not has_space or field in _FIELDS_BEFORE_SPACE):
            return [Token("prefix", name, (field,))]
        if not has_space:
            self.notices.append(f"There is no field “{name}:”, so it was searched as text.")
        return [Token("word", f"{name}:")]

    def _convert_tag(self, text: str, follows_term: bool, is_attached: bool) -> list[Token]:
        """Return the tokens for `text` in square brackets: a PubMed tag, or else text, as in "[Fe/H]"."""
        match = _TAG_PATTERN.fullmatch(text.lower().strip())
        is_element = len(text) == 2 and text.istitle() and not is_attached
        if match and follows_term and not is_element and (fields := FIELDS_BY_PUBMED_TAG.get(match["name"])):
            if match["noexp"] and fields[0] in EXPLODED_FIELDS:
                fields = (fields[0] + NO_EXPLOSION_SUFFIX,)
            return [Token("tag", text, fields, self._limit_gap(int(match["gap"])) if match["gap"] else None)]
        if follows_term and (self.is_strategy or (match and (is_attached or text.islower()))):
            self.notices.append(f"The tag [{text}] is not known, so its term was searched in all text.")
            return [Token("tag", text)]
        return [Token("word", word) for word in text.split()]

    def _convert_word(self, match: re.Match[str]) -> list[Token]:
        """Return the tokens for a word, which may end in Ovid's field codes or in a heading's slash."""
        word = match[0]
        if suffix := _OVID_SUFFIX_PATTERN.fullmatch(word):
            codes = suffix["codes"].lower().split(",")
            fields = tuple(
                dict.fromkeys(field for code in codes for field in FIELDS_BY_OVID_CODE.get(code, ()))
            )
            is_marked = (
                suffix["dot"]
                or len(codes) > 1
                or suffix["codes"] in ("ti", "ab", "tw", "mp")
                or self.is_strategy
            )
            if "/" not in word and is_marked and (fields or self.is_strategy or suffix["codes"].islower()):
                if unknown_codes := [code for code in codes if code not in FIELDS_BY_OVID_CODE]:
                    outcome = "the other fields were" if fields else "all text was"
                    self.notices.append(
                        f"The field .{','.join(unknown_codes)}. is not known, so {outcome} searched."
                    )
                return [*_list_word_tokens(suffix["word"]), Token("tag", word, fields, is_ovid=True)]
        if (heading := _HEADING_PATTERN.fullmatch(word)) and self._is_heading(heading, match):
            subheadings = tuple(heading["codes"].split(",")) if heading["codes"] else ()
            return [*_list_word_tokens(heading["word"]), Token("heading", word, subheadings, is_ovid=True)]
        if _FOREIGN_SYNTAX_PATTERN.fullmatch(word):
            self.notices.append(f"The operator in “{word}” is not known, and was left out.")
            return _list_word_tokens(re.sub(r"[~^].*|^[^~^]*$", "", word))
        return [Token("word", word)]

    def _is_heading(self, heading: re.Match[str], word_match: re.Match[str]) -> bool:
        """Return True if the slash in `heading` ends an Ovid heading, unlike that of "mg/ml" or "a / b"."""
        text, codes = word_match.string, heading["codes"]
        if codes:
            is_ovid_text = self.is_strategy or heading["word"].istitle() or text.startswith("exp ")
            return is_ovid_text and all(code in SUBHEADING_BY_CODE for code in codes.split(","))
        follows_space = not heading["word"] and text[word_match.start() - 1].isspace()
        ends_operand = re.match(r"\s*(?:$|\)|(?:and|or|not)\b)", text[word_match.end() :], re.IGNORECASE)
        return bool(ends_operand) and (self.is_strategy or not follows_space) and len(text) > 1

    def _limit_gap(self, gap: int) -> int:
        """Return `gap`, reduced with a notice if it exceeds MAX_PROXIMITY_GAP."""
        if gap > MAX_PROXIMITY_GAP:
            self.notices.append(f"A distance was reduced to the limit of {MAX_PROXIMITY_GAP + 1} words.")
        return max(0, min(gap, MAX_PROXIMITY_GAP))


def _list_word_tokens(word: str) -> list[Token]:
    """Return a list of the one token for `word`, or an empty list if `word` is empty."""
    return [Token("word", word)] if word else []
