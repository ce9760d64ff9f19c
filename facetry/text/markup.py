"""Conversion of text with embedded HTML, JATS, MathML or LaTeX to readable Unicode.

Only the tags that publishers put in abstracts are removed. Anything else in angle brackets is retained.
"""

import html
import re
import unicodedata
from html.entities import html5
from xml.etree.ElementTree import Element, SubElement

from facetry.text.elements import HEADING_END, KNOWN_TAGS, convert_content_to_text
from facetry.text.latex import FORMULA_END, FORMULA_START, convert_latex_to_text

FORMULA_MARK_PATTERN = re.compile(f"[{FORMULA_START}{FORMULA_END}]")

_MAX_DEPTH = 40  # deeper elements are treated as empty, and their text is retained
_ATTRIBUTE_VALUE = r"""(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+)"""
_ATTRIBUTE_PATTERN = re.compile(rf"([\w:-]+) ?= ?({_ATTRIBUTE_VALUE})")
_TAG_PATTERN = re.compile(
    r"<(?P<end>/?)(?P<prefix>\w+:)?(?P<name>[A-Za-z][\w-]*)"
    rf"(?P<attributes>(?: [\w:-]+ ?= ?{_ATTRIBUTE_VALUE})*) ?(?P<empty>/?)>"
)
# Some repositories escape their HTML twice.
_ENTITY_PATTERN = re.compile(r"&(?:amp;)?(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,30};)")
_COMMENT_PATTERN = re.compile(r"<!--[^<>]*-->")
_SENTENCE_START_PATTERN = re.compile(r" ?[A-Z]")
_ABSTRACT_HEADING_PATTERN = re.compile(rf"\A\s*(?:abstract|summary)[:. ]*[{HEADING_END}\n]", re.I)
_HEADING_END_PATTERN = re.compile(rf"[:. ]{{0,3}}{HEADING_END}[\s:]*")
_INVISIBLE_PATTERN = re.compile(
    f"[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060-\u2064\ufeff\ud800-\udfff{FORMULA_START}{FORMULA_END}]"
)


def to_readable_text(text: str) -> str:
    """Return `text` on one line, with its HTML and LaTeX converted to Unicode."""
    return FORMULA_MARK_PATTERN.sub("", to_marked_text(text))


def to_marked_text(text: str) -> str:
    """Return `text` like `to_readable_text`, with each TeX formula between FORMULA_START and FORMULA_END."""
    text = convert_html_to_text(text)
    if not (text.isascii() and text.isprintable()):
        text = _INVISIBLE_PATTERN.sub("", text)
    text = convert_latex_to_text(" ".join(text.split()))
    return unicodedata.normalize("NFC", " ".join(text.split()))


def convert_html_to_text(text: str) -> str:
    """Return `text` with its entities and its HTML, JATS and MathML converted to Unicode. LaTeX is retained.

    Each block becomes a line, and a heading becomes the label of the next one. A first heading "Abstract" is
    removed. Text without tags retains its whitespace.
    """
    if "&" in text:
        text = _ENTITY_PATTERN.sub(_replace_entity, text)
    if "<" not in text or ">" not in text:
        return text
    text = _COMMENT_PATTERN.sub("", text)
    line = " ".join(text.split())
    if not (tags := _find_tags(line)):
        return text
    text = convert_content_to_text(_build_tree(line, tags))
    text = _HEADING_END_PATTERN.sub(": ", _ABSTRACT_HEADING_PATTERN.sub("", text))
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


def _replace_entity(match: re.Match[str]) -> str:
    """Return the characters for a match of `_ENTITY_PATTERN`. An unknown entity is retained."""
    name = match[1]
    return html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, f"&{name}")


def _find_tags(text: str) -> list[tuple[re.Match[str], bool]]:
    """Return each tag in `text`, and whether it is paired. Notation like "the mean <p>" is skipped."""
    candidates = [
        tag for tag in _TAG_PATTERN.finditer(text) if tag["prefix"] or tag["name"].lower() in KNOWN_TAGS
    ]
    closed_names = {tag["name"].lower() for tag in candidates if tag["end"] or tag["empty"]}
    tags = []
    for tag in candidates:
        name = tag["name"].lower()
        if (
            name in closed_names
            or name == "br"
            or tag.start() == 0
            or (name == "p" and _SENTENCE_START_PATTERN.match(text, tag.end()))
            or (closed_names and (len(name) > 1 or tag["prefix"] or tag["attributes"]))
        ):
            tags.append((tag, name in closed_names and name != "br"))
    return tags


def _build_tree(text: str, tags: list[tuple[re.Match[str], bool]]) -> Element:
    """Return a root element for `text` and its `tags`. An unpaired tag becomes an empty element."""
    open_elements = [root := Element("root")]
    position = 0
    for tag, is_paired in tags:
        _append_text(open_elements[-1], text[position : tag.start()])
        position, name = tag.end(), tag["name"].lower()
        if tag["end"] and is_paired:
            for depth in range(len(open_elements) - 1, 0, -1):
                if open_elements[depth].tag == name:
                    del open_elements[depth:]
                    break
            continue
        attributes = {key: value.strip("\"'") for key, value in _ATTRIBUTE_PATTERN.findall(tag["attributes"])}
        element = SubElement(open_elements[-1], name, attributes)
        if is_paired and not tag["empty"] and len(open_elements) < _MAX_DEPTH:
            open_elements.append(element)
    _append_text(open_elements[-1], text[position:])
    return root


def _append_text(parent: Element, text: str) -> None:
    """Add `text` at the end of the content of `parent`."""
    if len(parent):
        parent[-1].tail = (parent[-1].tail or "") + text
    else:
        parent.text = (parent.text or "") + text
