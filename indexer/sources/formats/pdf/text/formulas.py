"""Linearizing formulas: what is stacked vertically is rewritten on one line, in reading order.

A fraction becomes "(a + b)/c" and a root "√(a + b)". Subscripts and superscripts are left to `scripts`. The
rows of a matrix are not changed.
"""

import re

from msgspec.structs import replace

from indexer.sources.formats.pdf.text.fraction_bars import HorizontalBar
from indexer.sources.formats.pdf.text.scripts import format_row, linearize_scripts, merge_formula_parts
from indexer.sources.formats.pdf.text.spatial_index import SpatialIndex
from indexer.sources.formats.pdf.text.words import MATH_AXIS_EM, PdfWord

_BAR_TOLERANCE_POINTS = 2.0  # by which a term may miss the ends of its bar
_MAX_TERM_DISTANCE_POINTS = 30  # from a bar to the baselines of its terms
_MAX_BAR_COUNT = 600  # per page; more indicate a drawing
_UNDERLINED_SIGNS = {"+": "±", "<": "≤", ">": "≥"}
_BRACKETS = frozenset("()[]{}|‖")
_PROSE_WORD_PATTERN = re.compile(r"[A-Za-z][a-z]{3}")
_ATOM_PATTERN = re.compile(
    r"√?(?:[\d.]+|[^\W\d_][\u0300-\u036f]?\d*|[^\W\d_]+|\([^()]*\)|\[[^][]*\]|⟨[^⟨⟩]*⟩)"
)


def linearize_formulas(words: list[PdfWord], bars: list[HorizontalBar]) -> list[PdfWord]:
    """Return a page's `words` with each fraction, root and group of scripts merged into one word."""
    word_index = SpatialIndex(words)
    _merge_bracket_pieces(word_index)
    if len(bars) <= _MAX_BAR_COUNT:
        for bar in sorted(bars, key=lambda bar: bar.right - bar.left):  # inner fractions first
            if not (_replace_underlined_sign(word_index, bar) or _linearize_root(word_index, bar)):
                _linearize_fraction(word_index, bar, bars)
    linearize_scripts(word_index)
    return word_index.list_words()


def _merge_bracket_pieces(word_index: SpatialIndex) -> None:
    """Merge each very tall bracket, which is drawn as a vertical stack of glyphs, into one word."""
    for word in word_index.list_words():
        while word.text in _BRACKETS and word in word_index:
            top, bottom = word.top - 2 * word.size, word.bottom + 2 * word.size
            pieces = [
                other
                for other in word_index.find_words(word.left, top, word.right, bottom)
                if (other.text, other.font) == (word.text, word.font)
                and abs(other.left - word.left) < 0.3
                and max(other.top - word.bottom, word.top - other.bottom) < 0.3
            ]
            if len(pieces) < 2:
                break
            top, bottom = min(piece.top for piece in pieces), max(piece.bottom for piece in pieces)
            word = word.with_centered_extent(top, bottom)
            word_index.merge(pieces, word)


def _replace_underlined_sign(word_index: SpatialIndex, bar: HorizontalBar) -> bool:
    """Replace a +, < or > that `bar` underlines by ±, ≤ or ≥, and return True if there was one."""
    bar_width, bar_center = bar.right - bar.left, (bar.left + bar.right) / 2
    for word in word_index.find_words(bar_center, bar.y - 0.4 * bar_width, bar_center, bar.y):
        if not 0.4 * word.size < bar_width < word.size:
            continue
        glyph_width = (word.right - word.left) / max(len(word.text), 1)
        for index, glyph in enumerate(word.text):
            glyph_center = word.left + (index + 0.5) * glyph_width
            if glyph in _UNDERLINED_SIGNS and abs(glyph_center - bar_center) < bar_width / 2:
                text = word.text[:index] + _UNDERLINED_SIGNS[glyph] + word.text[index + 1 :]
                word_index.merge([word], replace(word, text=text))
                return True
    return False


def _linearize_root(word_index: SpatialIndex, bar: HorizontalBar) -> bool:
    """Merge the radical sign that `bar` extends with its radicand, and return True if there is one."""
    nearby_words = word_index.find_words(
        bar.left - _BAR_TOLERANCE_POINTS, bar.y, bar.right, bar.y + _MAX_TERM_DISTANCE_POINTS
    )
    for sign in nearby_words:
        if (
            sign.text == "√"
            and abs(sign.right - bar.left) < _BAR_TOLERANCE_POINTS
            and abs(sign.top - bar.y) < sign.size / 2
        ):
            radicand = [
                word
                for word in nearby_words
                if word is not sign and _is_spanned_by_bar(word, bar) and word.baseline < sign.bottom + 1
            ]
            if radicand:
                largest_word = max(radicand, key=lambda word: word.size)
                base = replace(largest_word, has_space_before=sign.has_space_before)
                merge_formula_parts(word_index, base, [sign, *radicand], "√" + _format_term(radicand))
            return True
    return False


def _is_spanned_by_bar(word: PdfWord, bar: HorizontalBar) -> bool:
    """Return True if `word` lies horizontally between the ends of `bar`."""
    return (
        word.left > bar.left - _BAR_TOLERANCE_POINTS
        and word.right < bar.right + _BAR_TOLERANCE_POINTS + 0.1 * word.size
    )


def _linearize_fraction(word_index: SpatialIndex, bar: HorizontalBar, page_bars: list[HorizontalBar]) -> None:
    """Merge the terms above and below `bar` into one word "a/b", if `bar` is a fraction bar."""
    nearby_words = word_index.find_words(
        bar.left - 15, bar.y - _MAX_TERM_DISTANCE_POINTS, bar.right + 15, bar.y + _MAX_TERM_DISTANCE_POINTS
    )
    spanned_words = [word for word in nearby_words if bar.left < word.center_x < bar.right]
    numerator = _find_term([word for word in spanned_words if word.baseline < bar.y], bar)
    denominator = _find_term([word for word in spanned_words if word.baseline > bar.y], bar)
    if not (numerator and denominator):
        return
    parts = numerator + denominator
    size = max(word.size for word in parts)
    if min(word.left for word in parts) > bar.left + _BAR_TOLERANCE_POINTS + 0.2 * size:
        return  # a fraction bar is as long as the longer term, and a table's line is longer
    neighbors = [word for word in nearby_words if word not in spanned_words]
    if _is_text_decoration(bar, parts, neighbors, page_bars):
        return
    base = PdfWord("", bar.left, bar.right, bar.y + MATH_AXIS_EM * size, size, numerator[0].font, True)
    merge_formula_parts(word_index, base, parts, f"{_format_term(numerator)}/{_format_term(denominator)} ")


def _is_text_decoration(
    bar: HorizontalBar, parts: list[PdfWord], neighbors: list[PdfWord], page_bars: list[HorizontalBar]
) -> bool:
    """Return True if `bar` is an underline or an overline between two lines of text, not a fraction bar.

    `parts` are the words above and below it, and `neighbors` the words to its left and right.
    """
    if any(abs(word.baseline - MATH_AXIS_EM * word.size - bar.y) < 0.15 * word.size for word in neighbors):
        return False  # the bar is on the math axis of a surrounding formula
    if any(_PROSE_WORD_PATTERN.search(word.text) for word in parts):
        return True
    aligned_bars = [other for other in page_bars if abs(other.y - bar.y) < 0.5 and other is not bar]
    return any(
        abs(word.baseline - part.baseline) < 0.3 and word.size == part.size
        for word in neighbors
        if not any(_is_spanned_by_bar(word, other) for other in aligned_bars)
        for part in parts
    )


def _find_term(words: list[PdfWord], bar: HorizontalBar) -> list[PdfWord]:
    """Return the row of `words` that is adjacent to `bar` and centered on it, or [] if there is none."""
    adjacent_words = [word for word in words if max(word.top - bar.y, bar.y - word.bottom) < 0.62 * word.size]
    if not adjacent_words:
        return []
    main_word = max(adjacent_words, key=lambda word: (word.size, word.bottom - word.top))
    margin = 0.2 * main_word.size
    top = main_word.top - max(margin - main_word.extra_ascent, 0)
    bottom = main_word.bottom + max(margin / 2 - main_word.extra_descent, 0)
    row = [word for word in words if top < (word.top + word.bottom) / 2 < bottom]
    left_gap = min(word.left for word in row) - bar.left
    right_gap = bar.right - max(word.right for word in row)
    is_centered = abs(left_gap - right_gap) < _BAR_TOLERANCE_POINTS + 0.3 * main_word.size
    return row if is_centered and all(_is_spanned_by_bar(word, bar) for word in row) else []


def _format_term(words: list[PdfWord]) -> str:
    """Return the text of a numerator, denominator or radicand, in parentheses unless it is a single atom."""
    term = format_row(words)
    return term if _ATOM_PATTERN.fullmatch(term) else f"({term})"
