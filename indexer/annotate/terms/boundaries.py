"""The start of a term's mention in the text.

A mention often starts before its key does: "both planted and unplanted soils" mentions "unplanted soil".
"""

import re

from facetry.text.word_lists import parse_word_set
from indexer.annotate.syntax.tree import DependencyTree

_QUANTIFIERS = parse_word_set("all both each every any some such other same many several few most more less")
_INTENSIFIERS = parse_word_set("very much too")
_COORDINATORS = parse_word_set("and or but and/or versus vs vs. ,")
_MODIFIER_TAGS = parse_word_set("JJ JJR JJS VBN")
_TAGS_BEFORE_MODIFIER = parse_word_set("IN TO DT PRP$ JJ JJR CD")
# A count ("282 wind farms") is not part of a mention, but a measure ("10-cm wafer") is.
_COUNT_PATTERN = re.compile(r"[\d,.]+")


def find_mention_start(tree: DependencyTree, head: int, min_start: int) -> int:
    """Return the first token of the mention of the noun phrase at `head`, at or after token `min_start`."""
    start = tree.noun_phrases[head].start
    while (
        start > min_start
        and (token_count := _count_left_extension(tree, start, head))
        and start - token_count >= min_start
    ):
        start -= token_count
    return start


def _count_left_extension(tree: DependencyTree, start: int, head: int) -> int:
    """Return how many tokens (0 to 2) before `start` extend the mention from `start` to `head`."""
    left = start - 1
    word, tag, kind = tree.words[left], tree.tags[left], tree.lexemes[left].kind
    if word in _INTENSIFIERS:
        return tree.tags[start][0] in "JR"
    if word in _COORDINATORS or word == "-":
        return 2 if left and start < head and _is_coordinated_modifier(tree, left - 1, head) else 0
    if not start <= tree.heads[left] <= head:
        return 0
    if word in _QUANTIFIERS:
        return tree.deps[left] != "preconj"  # "both iron and zinc"
    if tag == "CD":
        return kind == "word" or (kind == "number" and not _COUNT_PATTERN.fullmatch(word))
    return tag in _MODIFIER_TAGS and tree.deps[left] == "amod" and kind == "word"


def _is_coordinated_modifier(tree: DependencyTree, token: int, head: int) -> bool:
    """Return True if `token`, before a coordinator, also modifies `head`: not in "is stable and cold gas"."""
    tags, coordinator = tree.tags, tree.words[token + 1]
    if tree.lexemes[token].kind != "word" or not (
        tags[token] in _MODIFIER_TAGS or tree.words[token][-1] == "-"
    ):
        return False
    if coordinator == "," and tags[token + 2] not in _MODIFIER_TAGS:
        return False
    return (
        not token
        or coordinator in ("versus", "vs", "vs.")
        or tags[token - 1] in _TAGS_BEFORE_MODIFIER
        or (coordinator != "," and tags[token - 1] == ",")
        or head in tree.heads[token : token + 2]
    )
