"""The parser of the query language and of PubMed and Ovid strategies. No syntax is an error."""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from functools import lru_cache
from textwrap import shorten

from msgspec import Struct

from facetry.errors import InputError
from portal.search.quantities.operands import find_operands
from portal.search.query.syntax.lexer import MASK_END, MASK_START, Lexer, Token
from portal.search.query.syntax.lines import (
    HEADER_NUMBER,
    MAX_LINES,
    StrategyLine,
    rewrite_commands,
    split_lines,
)
from portal.search.query.syntax.nodes import (
    EMPTY_NODE,
    MaskedNode,
    OperatorNode,
    ProximityNode,
    QueryNode,
    ReferenceNode,
    WordsNode,
    apply_fields,
    build_node,
    iter_leaves,
)
from portal.search.query.syntax.references import mark_bare_references, resolve_references
from portal.search.query.syntax.tags import ALL_TEXT_FIELDS, FIELD_BY_PREFIX, NO_EXPLOSION_SUFFIX
from portal.search.questions import NegatedQuestion, parse_question

MAX_QUERY_LENGTH = 1000  # characters
MAX_STRATEGY_LENGTH = 10_000  # characters, also of a list of identifiers
MAX_WORDS = 120
MAX_NESTING = 8
MAX_STRATEGY_NESTING = 20  # PubMed's query builder adds a bracket for each term
MAX_SHORT_QUERY_WORDS = 6  # a longer query is more likely a title or a question

_CHARACTER_REPLACEMENTS = str.maketrans(f"“”„{MASK_START}{MASK_END}", '"""  ')
_MASK_PATTERN = re.compile(rf"{MASK_START}(\d+){MASK_END}")
_INFORMAL_OPERATOR_PATTERN = re.compile(r"(?<= )(?:or|not)(?= )")


class QueryLine(Struct, frozen=True):
    """One line of a query. Only a strategy has more than one."""

    number: int
    text: str
    tree: QueryNode  # with the trees of the lines that it refers to


class ParsedQuery(Struct, frozen=True):
    """The lines of a query, and a notice for each part of it that was not read as written."""

    lines: tuple[QueryLine, ...]
    notices: tuple[str, ...]
    is_strategy: bool  # in the syntax of PubMed or Ovid

    @property
    def tree(self) -> QueryNode:
        """The tree of the last line, which is the result."""
        return self.lines[-1].tree


@lru_cache(maxsize=256)
def parse_query(
    query: str, extra_fields: tuple[str, ...] = (), masked_spans: tuple[tuple[int, int], ...] = ()
) -> ParsedQuery:
    """Return `query` parsed. Raises `InputError` only if it has too many lines or too deep brackets.

    `extra_fields` are further names that may precede a colon. Each of the sorted `masked_spans` of
    characters becomes a `MaskedNode`.
    """
    masked_texts = [query[start:end] for start, end in masked_spans]
    query = _mask_spans(query.translate(_CHARACTER_REPLACEMENTS), masked_spans)
    lines = split_lines(query, _has_database_syntax)
    if len(lines) > MAX_LINES:
        raise InputError(f"A strategy can have {MAX_LINES} lines at most.")
    is_strategy = _has_database_syntax(query) or bool(lines)
    notices = [
        f"The text above the first line was left out: “{shorten(text, 80)}”"
        for number, text in lines
        if number == HEADER_NUMBER
    ]
    lines = [line for line in lines if line.number != HEADER_NUMBER] or [
        StrategyLine(1, " ".join(query.split()))
    ]
    lexer = Lexer({name.lower(): name for name in extra_fields} | FIELD_BY_PREFIX, notices, is_strategy)
    tokens_by_line = [lexer.tokenize(rewrite_commands(text) if is_strategy else text) for _, text in lines]
    is_ovid = any(token.is_ovid for tokens in tokens_by_line for token in tokens)
    trees_by_number = {}
    for line, tokens in zip(lines, tokens_by_line, strict=True):
        tree = _LineParser(tokens, notices, is_strategy).parse_line()
        tree = mark_bare_references(tree) if len(lines) > 1 else tree
        # Ovid searches an untagged term as a phrase, where PubMed maps it to its concepts.
        trees_by_number[line.number] = apply_fields(tree, ALL_TEXT_FIELDS, True) if is_ovid else tree
    trees = resolve_references(trees_by_number, notices)
    parsed_lines = [
        QueryLine(number, _MASK_PATTERN.sub(lambda match: masked_texts[int(match[1])], text), tree)
        for (number, text), tree in zip(lines, trees, strict=True)
    ]
    return ParsedQuery(tuple(parsed_lines), tuple(dict.fromkeys(notices)), is_strategy)


def normalize_query(query: str) -> str:
    """Return `query` with single spaces, and with line breaks only if it is a strategy of several lines.

    Raises `InputError` if it is too long. A strategy or a list of identifiers may be longer than other text.
    """
    words, limit = query.split(), MAX_STRATEGY_LENGTH
    if len(query) <= MAX_STRATEGY_LENGTH:
        # Tabs stay, since they set off the counts in a table that is copied from a database.
        lines = [re.sub(r"[^\S\t]+", " ", line).strip() for line in query.splitlines()]
        text = "\n".join(filter(None, lines))
        if "\n" in text and split_lines(text.translate(_CHARACTER_REPLACEMENTS), _has_database_syntax):
            return text
        text, limit = " ".join(words), MAX_QUERY_LENGTH
        is_short = len(text) <= MAX_QUERY_LENGTH and len(words) <= MAX_WORDS
        if (
            is_short
            or all(word == "OR" or re.search(r"\d{4}", word) for word in words)
            or parse_query(text).is_strategy
        ):
            return text
    if len(query) > limit:
        raise InputError(f"`q` has {len(query):,} characters, and the limit is {limit:,}.")
    raise InputError(f"A query can have {MAX_WORDS} words at most. The evidence finder takes longer texts.")


def is_plain_query(query: str) -> bool:
    """Return True if `query` consists of words only, without operators, fields, quotes or grouping."""
    parsed_query = parse_query(query)
    return parsed_query.tree == WordsNode(tuple(query.split())) and not parsed_query.notices


def rewrite_informal_operators(query: str) -> str:
    """Return a short `query` with "or" and "not" in capitals, except where they are not read as words.

    In a strategy they are operators already. A question's negation and exclusion are applied as written.
    """
    if len(query.split()) > MAX_SHORT_QUERY_WORDS or '"' in query or parse_query(query).is_strategy:
        return query
    question = parse_question(query)
    if question and (isinstance(question, NegatedQuestion) or question.excluded_names):
        return query.replace(question.topic, _capitalize_operators(question.topic), 1)
    return _capitalize_operators(query)


def _capitalize_operators(query: str) -> str:
    """Return `query` with "or" and "not" in capitals, except for an "or" between two comparisons."""
    operands = [operand for operand in find_operands(query) if operand.operator]
    operator_starts = {operand.amount.end + 1 for operand in operands[:-1]}
    return _INFORMAL_OPERATOR_PATTERN.sub(
        lambda match: "or" if match[0] == "or" and match.start() in operator_starts else match[0].upper(),
        query,
    )


def quote_text(text: str) -> str:
    """Return `text` as a quoted phrase or field value of the query language."""
    return '"' + text.translate(_CHARACTER_REPLACEMENTS).replace('"', '""') + '"'


class _LineParser:
    """A recursive descent parser for the tokens of one line.

    Proximity binds tightest. A strategy is read from left to right, as PubMed reads it; in any other query
    AND binds tighter than OR.
    """

    def __init__(self, tokens: Iterable[Token], notices: list[str], is_strategy: bool) -> None:
        self.tokens = deque(tokens)
        self.has_words = any(token.kind == "word" for token in self.tokens)
        self.has_operators = any(token.kind == "operator" for token in self.tokens)
        self.notices = notices
        self.is_strategy = is_strategy

    def parse_line(self) -> QueryNode:
        """Return the tree of all tokens."""
        operands = [self._parse_expression(0)]
        while self._accept(")"):
            self.notices.append("A closing bracket has no partner, and was left out.")
            operands = [self._parse_expression(0, build_node("AND", operands))]
        return operands[0]

    def _parse_expression(self, depth: int, first_operand: QueryNode = EMPTY_NODE) -> QueryNode:
        """Consume the tokens before the next closing parenthesis, and return their tree."""
        alternatives = [first_operand]
        while self.tokens and self.tokens[0].kind != ")":
            operators = []
            while token := self._accept("operator") or self._accept("minus") or self._accept("near"):
                operators.append(token)
            names = [token.text or "NOT" for token in operators]
            is_single_word = bool(operators) and operators[-1].kind == "minus"
            operand = self._parse_proximity(depth, is_single_word)
            is_first = alternatives == [EMPTY_NODE]
            joining_names = [name for name in names if name != "NOT"]
            unused_names = names if operand == EMPTY_NODE else joining_names[: None if is_first else -1]
            unused_names += [token.text for token in operators if token.kind == "near"]
            self.notices += [f"{name} lacks a term on one side, and was left out." for name in unused_names]
            if names.count("NOT") % 2 and operand != EMPTY_NODE:
                operand = OperatorNode("NOT", (operand,))
            if joining_names[-1:] != ["OR"]:
                alternatives[-1] = build_node("AND", [alternatives[-1], operand])
            elif self.is_strategy:
                alternatives[-1] = build_node("OR", [alternatives[-1], operand])
            else:
                alternatives.append(operand)
        return build_node("OR", alternatives)

    def _parse_proximity(self, depth: int, is_single_word: bool) -> QueryNode:
        """Consume one operand, or a chain of operands with proximity operators between them."""
        node = self._parse_operand(depth, is_single_word)
        while len(self.tokens) > 1 and self.tokens[1].kind not in ("operator", "near", ")"):
            if not (token := self._accept("near")):
                break
            node = ProximityNode((node, self._parse_operand(depth)), token.number or 0, token.is_ordered)
            depth = self._increment_depth(depth)
        return node

    def _parse_operand(self, depth: int, is_single_word: bool = False) -> QueryNode:
        """Consume a term or a group, with its field prefix and its tag."""
        prefix = self._accept("prefix")
        node = self._parse_term(depth, is_single_word or bool(prefix))
        if prefix:
            if node == EMPTY_NODE:
                self.notices.append(f"The field “{prefix.text}:” has no value, and was left out.")
            node = apply_fields(node, prefix.fields)
        if tag := self._accept("tag"):
            node = _split_for_proximity(node, tag.number)
            node = apply_fields(node, tag.fields, is_literal=True) if tag.fields else node
        elif heading := self._accept("heading"):
            node = _build_heading_node(node, heading.fields)
        return node

    def _parse_term(self, depth: int, is_single_word: bool) -> QueryNode:
        """Consume a group, a reference, a masked span, a quoted phrase or a run of words."""
        if self._accept("("):
            node = self._parse_expression(self._increment_depth(depth))
            if not self._accept(")"):
                self.notices.append("An opening bracket has no partner, and was closed at the end.")
            return node
        if token := self._accept("reference"):  # in "mutant #3" it is a word
            is_reference = self.is_strategy or self.has_operators or not self.has_words
            return ReferenceNode(token.number or 0) if is_reference else WordsNode((token.text,))
        if token := self._accept("masked"):
            return MaskedNode(token.number or 0)
        if token := self._accept("phrase"):
            return _split_for_proximity(WordsNode(tuple(token.text.split()), is_quoted=True), token.number)
        words: list[str] = []
        while not (words and is_single_word) and (token := self._accept("word")):
            words.append(token.text)
        if words in (["exp"], ["exp", "*"], ["*"]) and self.is_strategy and (token := self._accept("phrase")):
            words += token.text.split()
        return WordsNode(tuple(words)) if words else EMPTY_NODE

    def _accept(self, kind: str) -> Token | None:
        """Consume and return the next token if it is of `kind`."""
        return self.tokens.popleft() if self.tokens and self.tokens[0].kind == kind else None

    def _increment_depth(self, depth: int) -> int:
        """Return `depth` plus one, or raise `InputError` if that is too deep."""
        if depth >= (max_depth := MAX_STRATEGY_NESTING if self.is_strategy else MAX_NESTING):
            raise InputError(f"Brackets can be nested {max_depth} deep at most.")
        return depth + 1


def _split_for_proximity(node: QueryNode, max_gap: int | None) -> QueryNode:
    """Return the words of `node` as operands with `max_gap` other words among them, unless that is None."""
    if max_gap is None or not isinstance(node, WordsNode) or len(node.words) < 2:
        return node
    return ProximityNode(tuple(WordsNode((word,), node.fields) for word in node.words), max_gap)


def _build_heading_node(node: QueryNode, subheadings: Sequence[str]) -> QueryNode:
    """Return the node for Ovid's `exp *Heading/` with any of `subheadings`; `node` holds its words."""
    text = " ".join(leaf.text for leaf in iter_leaves(node) if isinstance(leaf, WordsNode))
    match = re.fullmatch(r"(exp )?(\* ?)?(.*)", text, re.IGNORECASE)
    assert match
    field = ("majorHeading" if match[2] else "heading") + ("" if match[1] else NO_EXPLOSION_SUFFIX)
    names = [f"{match[3]}/{subheading}" for subheading in subheadings] or [match[3]]
    return build_node("OR", [WordsNode(tuple(name.split()), (field,), is_literal=True) for name in names])


def _has_database_syntax(query: str) -> bool:
    """Return True if `query` has a tag, a heading or a line reference of PubMed or Ovid, or `adj`."""
    tokens = Lexer(FIELD_BY_PREFIX, [], is_strategy=False).tokenize(rewrite_commands(query))
    reference_count = sum(token.kind == "reference" for token in tokens)
    return reference_count > 1 or any(
        token.is_ovid or (token.kind == "tag" and token.fields) for token in tokens
    )


def _mask_spans(query: str, spans: Sequence[tuple[int, int]]) -> str:
    """Return `query` with each of the sorted `spans` replaced by its index between mask characters."""
    for index, (start, end) in reversed(list(enumerate(spans))):
        query = f"{query[:start]}{MASK_START}{index}{MASK_END}{query[end:]}"
    return query
