"""Conversion of an HTML, JATS or MathML element tree to text that retains scripts and fractions."""

import re
from collections.abc import Callable
from typing import Any

from facetry.text.symbols import apply_accent, format_fraction, format_root, format_script
from facetry.text.word_lists import parse_word_set

type TreeElement = Any  # an element of lxml or of xml.etree
# Returns the text to use for a descendant element, or None for the default conversion.
type ElementOverride = Callable[[TreeElement], str | None]

HEADING_END = "\t"  # follows a heading's text


_INLINE_TAGS = parse_word_set(
    """a b i u em strong span font small tt code italic bold underline sc scp monospace roman sans-serif
    ext-link uri email xref named-content styled-content cite"""
)
_BLOCK_TAGS = parse_word_set(
    """p br div sec abstract abstracttext list list-item ul ol li blockquote label break def-list term def
    disp-quote disp-formula boxed-text statement"""
)
_HEADING_TAGS = frozenset(["title", "h1", "h2", "h3", "h4", "h5", "h6"])
_HIDDEN_TAGS = frozenset(
    ["annotation", "annotation-xml", "inline-graphic", "graphic", "object-id", "mphantom"]
)
_OPERATOR_BY_SCRIPT_TAG = {"sup": "^", "sub": "_", "inf": "_"}
_TEX_TAGS = frozenset(["tex-math", "tex"])
# These may hold one formula in several notations.
_FORMULA_TAGS = frozenset(["alternatives", "inline-formula", "disp-formula", "formula"])
# MathML tag -> the operator of each child after the base.
_OPERATORS_BY_MATHML_TAG = {
    **{"msub": "_", "msup": "^", "msubsup": "_^"},
    **{"munder": "_", "mover": "^", "munderover": "_^"},
}
_MATHML_TAGS = parse_word_set(
    """math mi mn mo mtext mspace mrow mstyle mpadded menclose semantics mfrac msqrt mroot mfenced mtable
    mtr mtd mmultiscripts mprescripts none"""
).union(_OPERATORS_BY_MATHML_TAG)
KNOWN_TAGS = _INLINE_TAGS.union(
    _BLOCK_TAGS, _HEADING_TAGS, _HIDDEN_TAGS, _OPERATOR_BY_SCRIPT_TAG, _TEX_TAGS, _FORMULA_TAGS, _MATHML_TAGS
)

# TeX accent command -> the characters that MathML uses for it in <mover>.
_CHARACTERS_BY_ACCENT = {
    **{"bar": "¯‾―_\u0304\u0305", "hat": "^ˆ\u0302", "tilde": "~˜∼\u0303"},
    **{"dot": "˙.\u0307", "ddot": "¨", "vec": "→\u20d7"},
}
_ACCENT_BY_CHARACTER = {
    character: command for command, characters in _CHARACTERS_BY_ACCENT.items() for character in characters
}
_CDATA_DELIMITER_PATTERN = re.compile(r"<[!?]\[?CDATA\[?|\]\]>|\?>")
_NUMBERED_SUBSCRIPT_PATTERN = re.compile(r"[0-9][0-9.]*[A-Za-z]*")
_OPEN_ENDED_OPERAND_PATTERN = re.compile(r"[_^/][\w.]+$")
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065))


def get_local_name(element: TreeElement) -> str:
    """Return the tag of `element` without its namespace."""
    return str(element.tag).rpartition("}")[2]


def convert_content_to_text(element: TreeElement, override: ElementOverride | None = None) -> str:
    """Return the text inside `element`. Blocks are on lines of their own, and TeX is retained between "$"."""
    if not len(element):
        return element.text or ""
    parts = [element.text or ""]
    for child in element:
        parts += _convert_element(child, override), child.tail or ""
    return "".join(parts)


def _convert_element(element: TreeElement, override: ElementOverride | None) -> str:
    """Return the text that `element` contributes to its parent, without its tail."""
    if override and (text := override(element)) is not None:
        return text
    tag = get_local_name(element)
    if tag in _HIDDEN_TAGS:
        return ""
    if tag in _MATHML_TAGS:
        return _convert_mathml(element, tag)
    if tag in _TEX_TAGS:
        return _format_tex_source("".join(element.itertext()))
    text = (
        _convert_formula(element, override)
        if tag in _FORMULA_TAGS
        else convert_content_to_text(element, override)
    )
    if tag in _OPERATOR_BY_SCRIPT_TAG:
        return _format_inline_script(_OPERATOR_BY_SCRIPT_TAG[tag], text) + " " * text.endswith(" ")
    if tag in _HEADING_TAGS and text.strip():
        return f"\n{text}{HEADING_END}"
    return f"\n{text}\n" if tag in _BLOCK_TAGS else text


def _format_inline_script(operator: str, text: str) -> str:
    """Return `text` as a script. "HbA₁c" and "PM₂.₅" get no underscore, so that "HbA1c" still matches."""
    if operator == "_" and _NUMBERED_SUBSCRIPT_PATTERN.fullmatch(text):
        return re.sub(r"\d+", lambda digits: format_script("_", digits[0]), text)
    return format_script(operator, text)


def _convert_formula(element: TreeElement, override: ElementOverride | None) -> str:
    """Return the text of a formula `element` in one notation. TeX is preferred: it keeps more structure."""
    child_tags = list(map(get_local_name, element))
    if get_local_name(element) != "alternatives" and not (
        "math" in child_tags and _TEX_TAGS.intersection(child_tags)
    ):
        return convert_content_to_text(element, override).strip()
    notations = sorted(element, key=lambda child: get_local_name(child) not in _TEX_TAGS)
    texts = (_convert_element(notation, override) for notation in notations)
    return next(filter(str.strip, texts), element.text or "")


def _format_tex_source(source: str) -> str:
    """Return the TeX `source` between "$", without the LaTeX document in which publishers wrap it."""
    source = _CDATA_DELIMITER_PATTERN.sub("", source)
    source = source.rpartition("\\begin{document}")[2].partition("\\end{document}")[0].strip()
    formula = source.strip("$").strip()
    if "$" in formula:  # text with formulas in it
        return source
    return f"${formula}$" if formula else ""


def _convert_mathml(element: TreeElement, tag: str) -> str:
    """Return the MathML `element`, whose local name is `tag`, as Unicode on one line."""
    if tag == "mspace":
        return " "
    if not len(element):
        text = (element.text or "").translate(_INVISIBLE_OPERATORS)
        return text if tag == "mtext" else text.strip()
    operands = [_convert_element(child, None) for child in element]
    match tag, operands:
        case "mfrac", [numerator, denominator]:
            return format_fraction(numerator, denominator)
        case "mroot", [radicand, degree]:
            return format_root(radicand, degree)
        case "mover", [base, accent] if accent in _ACCENT_BY_CHARACTER:
            return apply_accent(_ACCENT_BY_CHARACTER[accent], base)
        case _, [base, *scripts] if len(scripts) == len(_OPERATORS_BY_MATHML_TAG.get(tag, "")) > 0:
            return base + "".join(map(format_script, _OPERATORS_BY_MATHML_TAG[tag], scripts, strict=True))
        case "mmultiscripts", _:
            return _format_multiscripts(operands, list(map(get_local_name, element)))
        case "mfenced", _:
            separator = element.get("separators", ",")[:1]
            return element.get("open", "(") + separator.join(operands) + element.get("close", ")")
        case "mtable" | "mtr", _:
            return ("; " if tag == "mtable" else " ").join(operands)
    text = _join_mathml_row(element, operands)
    return format_root(text) if tag == "msqrt" else text


def _format_multiscripts(operands: list[str], tags: list[str]) -> str:
    """Return an <mmultiscripts> from the texts and tags of its children, like "¹²C".

    The children are a base, (subscript, superscript) pairs, <mprescripts>, and pairs that precede the base.
    """

    def format_pairs(scripts: list[str]) -> str:
        return "".join(format_script("_^"[index % 2], script) for index, script in enumerate(scripts))

    marker_index = tags.index("mprescripts") if "mprescripts" in tags else len(tags)
    return format_pairs(operands[marker_index + 1 :]) + operands[0] + format_pairs(operands[1:marker_index])


def _join_mathml_row(element: TreeElement, operands: list[str]) -> str:
    """Return the children of `element`, whose texts are `operands`, in sequence and without indentation."""
    parts = [(element.text or "").lstrip()]
    for child, text in zip(element, operands, strict=True):
        if _needs_space(parts[-1], text, get_local_name(child)):
            parts.append(" ")
        parts.append(text + (child.tail if child.tail and not child.tail.isspace() else ""))
    return "".join(parts)


def _needs_space(left: str, right: str, right_tag: str) -> bool:
    """Return True if two adjacent operands would be misread: 2 and 1/2 as 21/2, or x_a and b as x_ab."""
    if not (left[-1:].isalnum() and right[:1].isalnum()):
        return False
    return right_tag == "mfrac" or _OPEN_ENDED_OPERAND_PATTERN.search(left[-40:]) is not None
