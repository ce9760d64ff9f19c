"""Rendering the linear notation of formulas, such as `T_c` and `5.4^(+1.1)_(-0.9)`, as HTML."""

import re
from collections.abc import Iterable

from markupsafe import Markup, escape

from portal.text.highlighting import Span

_TAG_BY_OPERATOR = {"^": "sup", "_": "sub"}
# The operands that `facetry.text.symbols.format_script` writes: a group, a number, a word or one character.
_OPERAND = (
    r"\((?:[^()]|\([^()]{0,30}\)){1,60}\)|(?:(?<=\^)[-+−]?\d+|\d+(?![A-Za-z\d]))(?:\.\d+)?"
    r"|[nmxyzδ](?=[A-Z][a-z]?[_₀-₉ₓ])"  # in a chemical formula: "Ni_nO_(3n+1)"
    r"|[^\W_⁰¹²³⁴-⁹ⁿ]+[\u0300-\u036f☉]*|[^\w\s(){}^,.;:]"
)
_SPECIAL_CHARACTER_PATTERN = re.compile("[&<>'\"]")
_SCRIPT_PATTERN = re.compile(rf"([_^])({_OPERAND})")
_FORMULA_PATTERN = re.compile(
    # Addresses, file names and identifiers are matched only to skip them.
    r"(?<![\w.@-])(?:(?:https?://|www\.|10\.\d{4,}/)\S+|[\w.-]++@\S+|[\w-]++\.[a-z]{2,4}\b"
    r"|(?!(?:log|sin|cos|tan|max|min|chi|rho|tau|phi|sigma|alpha|beta|gamma|theta|lambda)_)"
    r"(?:[a-z]{3,}|[A-Z]{5,}|[a-z]{2}(?=_[a-z]{7}))(?:_[A-Za-z0-9]{2,})+)"
    rf"|(?P<scripts>(?:(?<=[^\s_])_(?:{_OPERAND})|\^(?:{_OPERAND}))+)"
)


def render_text(text: str, spans: Iterable[Span] = ()) -> Markup:
    """Return `text` as HTML, with its scripts in <sub> and <sup>, and each of `spans` in <mark>."""
    if not spans and "_" not in text and "^" not in text:
        return escape(text)
    return render_elements(text, ((span, "<mark>", "</mark>") for span in spans))


def render_label(text: str) -> str:
    """Return `render_text(text)` as a plain string, which is faster for the 400 labels of a results page."""
    return str(render_text(text)) if "_" in text or "^" in text else escape_text(text)


def escape_text(text: str) -> str:
    """Return the plain string `text` escaped for HTML, without the cost of creating a `Markup`."""
    return str(escape(text)) if _SPECIAL_CHARACTER_PATTERN.search(text) else text


def render_elements(text: str, elements: Iterable[tuple[Span, str, str]]) -> Markup:
    """Return `text` as HTML, with its scripts, and with each (span, start tag, end tag) of `elements`.

    The spans must be sorted and disjoint, and the tags must be safe HTML.
    """
    script_spans = _find_script_spans(text)
    fragments, offset = [], 0
    for span, start_tag, end_tag in elements:
        start, end = _extend_span(span, script_spans)
        if end > offset:
            start = max(start, offset)
            fragments += [_render_range(text, offset, start, script_spans), start_tag]
            fragments += [_render_range(text, start, end, script_spans), end_tag]
            offset = end
    return Markup("".join(fragments) + _render_range(text, offset, len(text), script_spans))


def render_svg_text(text: str) -> Markup:
    """Return `text` as the content of an SVG text element, which has no <sub> or <sup>."""
    svg = re.sub(r"</?span[^>]*>", "", render_text(text))
    for tag, shift in (("sub", "sub"), ("sup", "super")):
        svg = svg.replace(f"<{tag}>", f'<tspan baseline-shift="{shift}" font-size="75%">')
        svg = svg.replace(f"</{tag}>", "</tspan>")
    return Markup(svg)


def _find_script_spans(text: str) -> list[Span]:
    """Return the span of each run of subscripts and superscripts in `text`."""
    if "_" not in text and "^" not in text:
        return []
    return [match.span() for match in _FORMULA_PATTERN.finditer(text) if match["scripts"]]


def _extend_span(span: Span, script_spans: list[Span]) -> Span:
    """Return `span` extended over the scripts that it overlaps, so that the tags nest."""
    start, end = span
    for script_start, script_end in script_spans:
        if script_start < end and start < script_end:
            start, end = min(start, script_start), max(end, script_end)
    return start, end


def _render_range(text: str, start: int, end: int, script_spans: list[Span]) -> str:
    """Return the HTML of `text[start:end]`, which contains each of `script_spans` entirely or not at all."""
    fragments: list[str] = []
    for script_start, script_end in script_spans:
        if start <= script_start < end:
            fragments += [
                escape_text(text[start:script_start]),
                _render_scripts(text[script_start:script_end]),
            ]
            start = script_end
    return "".join([*fragments, escape_text(text[start:end])])


def _render_scripts(scripts: str) -> str:
    """Return the HTML of consecutive `scripts`. A superscript and a subscript are stacked."""
    tags, elements = [], []
    for operator, operand in _SCRIPT_PATTERN.findall(scripts):
        content = re.sub(r"(?<![^\W\d])-|-(?![^\W\d])", "−", operand[1:-1] if operand[0] == "(" else operand)
        tags.append(_TAG_BY_OPERATOR[operator])
        elements.append(f"<{tags[-1]}>{render_text(content)}</{tags[-1]}>")
    if sorted(tags) == ["sub", "sup"]:
        return f'<span class="scripts">{"".join(sorted(elements, reverse=True))}</span>'
    return "".join(elements)
