"""Grouping a page's glyphs into words. Positions are in points from the top left of the page as displayed."""

import ctypes
import math
from collections.abc import Iterator, Mapping
from functools import lru_cache

import pypdfium2 as pdfium
from msgspec import Struct
from msgspec.structs import replace
from pypdfium2 import raw

from indexer.sources.formats.pdf.text import symbols
from indexer.sources.formats.pdf.text.dehyphenation import COMBINING_MARK_BY_GLYPH
from indexer.sources.formats.pdf.text.glyphs import GlyphDecoder, strip_subset_tag

WORD_GAP_EM = 0.15
MATH_AXIS_EM = 0.25  # the height above the baseline of a fraction bar and of the center of a tall symbol
_ASCENT_EM, _DESCENT_EM = 0.7, 0.2
_LINE_END_HYPHEN_CODE = 2  # assigned by PDFium
_STANDALONE_GLYPHS = frozenset(COMBINING_MARK_BY_GLYPH) | symbols.LARGE_OPERATORS | {"√"}

type _TextStyle = tuple[float, float, str]  # baseline, font size, font name


class PdfWord(Struct, frozen=True):
    """Glyphs of one font and size with no space between them, or a linearized part of a formula."""

    text: str
    left: float
    right: float
    baseline: float
    size: float  # of the font: one em, in points
    font: str
    has_space_before: bool
    extra_ascent: float = 0  # how far it extends above a letter
    extra_descent: float = 0  # how far it extends below a letter

    @property
    def center_x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def top(self) -> float:
        return self.baseline - _ASCENT_EM * self.size - self.extra_ascent

    @property
    def bottom(self) -> float:
        return self.baseline + _DESCENT_EM * self.size + self.extra_descent

    def with_extent(self, top: float, bottom: float) -> PdfWord:
        """Return a copy on the same baseline that spans `top` to `bottom`, and at least a letter's height."""
        extra_ascent = self.extra_ascent + self.top - top
        extra_descent = self.extra_descent + bottom - self.bottom
        return replace(self, extra_ascent=max(extra_ascent, 0), extra_descent=max(extra_descent, 0))

    def with_centered_extent(self, top: float, bottom: float) -> PdfWord:
        """Return a copy that spans `top` to `bottom`, with its math axis midway between them."""
        return replace(self, baseline=(top + bottom) / 2 + MATH_AXIS_EM * self.size).with_extent(top, bottom)


def read_words(page: pdfium.PdfPage, page_number: int, decoder: GlyphDecoder) -> tuple[list[PdfWord], str]:
    """Return the upright words of `page` in drawing order, and its rotated text."""
    rotated_glyphs: list[str] = []
    words = list(_iter_words(page, page_number, decoder, rotated_glyphs))
    pi_fonts = set(filter(decoder.symbol_corrector.is_pi_font, {word.font for word in words}))
    words = [
        replace(word, text=symbols.decode_pi_text(word.text)) if word.font in pi_fonts else word
        for word in words
    ]
    return words, "".join(rotated_glyphs)


def find_text_size(count_by_size: Mapping[float, int], min_count: float) -> float:
    """Return the largest font size that occurs `min_count` times or is the most frequent.

    The most frequent size alone is unreliable: small capitals and scripts may outnumber the normal text.
    """
    min_count = min(min_count, max(count_by_size.values()))
    return max(size for size, count in count_by_size.items() if count >= min_count)


def build_display_matrix(page: pdfium.PdfPage) -> pdfium.PdfMatrix:
    """Return the matrix from the PDF coordinates of `page` to points from its top left as displayed."""
    left, bottom, right, top = page.get_bbox()
    coefficients_by_rotation = {
        0: (1, 0, 0, -1, -left, top),
        90: (0, 1, 1, 0, -bottom, -left),
        180: (-1, 0, 0, 1, right, -bottom),
        270: (0, -1, -1, 0, top, right),
    }
    return pdfium.PdfMatrix(*coefficients_by_rotation[page.get_rotation()])


def _iter_words(
    page: pdfium.PdfPage, page_number: int, decoder: GlyphDecoder, rotated_glyphs: list[str]
) -> Iterator[PdfWord]:
    """Yield the upright words of `page`, and append all other glyphs to `rotated_glyphs`.

    This is the reader's hot loop: it makes three PDFium calls per glyph, and reads the style once per text
    object.
    """
    text_page = page.get_textpage()
    handle, box, display_matrix = text_page.raw, raw.FS_RECTF(), build_display_matrix(page)
    x_factor, _, y_factor, _, x_offset, _ = display_matrix.get()
    # The word being built. `word_style` is None when there is none.
    word_text, word_left, word_right, has_space_before, word_style = "", 0.0, 0.0, False, None
    # The text object of the previous glyph. `style` is None if it is not upright.
    object_address, style, is_math_font, is_extension_font = b"", None, False, False
    has_pending_space = False
    for index in range(text_page.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        is_unmapped = code <= 32 and raw.FPDFText_HasUnicodeMapError(handle, index)
        if code <= 32 and code != _LINE_END_HYPHEN_CODE and not is_unmapped:
            # Line ends do not count, because PDFium also inserts them after superscripts.
            has_pending_space = has_pending_space or code == 32
            continue
        glyph = "-" if code in (_LINE_END_HYPHEN_CODE, 0xAD) else chr(min(code, 0x10FFFF))
        if (address := bytes(raw.FPDFText_GetTextObject(handle, index))) != object_address:
            object_address, style = address, _read_style(text_page, index, display_matrix)
            is_math_font, is_extension_font = _classify_font(style[2] if style else "")
        if style is None:
            rotated_glyphs.append(" " + glyph if has_pending_space else glyph)
            has_pending_space = False
            continue
        _, size, font = style

        if is_math_font and code < 256:
            is_unmapped = raw.FPDFText_HasUnicodeMapError(handle, index) or (
                is_extension_font and glyph.isalnum()
            )
        if is_unmapped:
            glyph = decoder.decode(page_number, font, code)
        is_bracket_piece = glyph in symbols.BRACKET_PIECES
        glyph = symbols.SYMBOL_REPLACEMENTS.get(glyph, glyph)
        if glyph in ("", " "):
            has_pending_space = has_pending_space or code in (32, 0xF020)
            continue

        raw.FPDFText_GetLooseCharBox(handle, index, box)
        left = x_factor * box.left + y_factor * box.top + x_offset
        right = x_factor * box.right + y_factor * box.bottom + x_offset
        if left > right:
            left, right = right, left
        if glyph in symbols.AMBIGUOUS_CHARACTERS and symbols.needs_shape_check(
            glyph, width_em := (right - left) / size
        ):
            top, bottom = _measure_glyph_bounds(text_page, index, display_matrix)
            glyph = decoder.symbol_corrector.correct_character(glyph, font, width_em, (bottom - top) / size)

        is_standalone = is_extension_font or is_bracket_piece or glyph in _STANDALONE_GLYPHS
        is_adjacent = word_left - 1 <= left <= word_right + WORD_GAP_EM * size
        if is_standalone or has_pending_space or style != word_style or not is_adjacent:
            if word_style:
                yield PdfWord(
                    _join_surrogates(word_text), word_left, word_right, *word_style, has_space_before
                )
            word_text, word_left, word_right, word_style = "", left, right, style
            has_space_before, has_pending_space = has_pending_space, False
        word_text += glyph
        word_right = max(word_right, right)
        if is_standalone:
            # Tall symbols are drawn below their baseline, so only their ink tells which line they are on.
            word, word_style = PdfWord(glyph, left, right, *style, has_space_before), None
            top, bottom = _measure_glyph_bounds(text_page, index, display_matrix)
            keeps_baseline = glyph in COMBINING_MARK_BY_GLYPH or top == bottom
            yield word if keeps_baseline else word.with_centered_extent(top, bottom)
    if word_style:
        yield PdfWord(_join_surrogates(word_text), word_left, word_right, *word_style, has_space_before)


@lru_cache(maxsize=256)
def _classify_font(font_name: str) -> tuple[bool, bool]:
    """Return whether the font is a math font, and whether it is an extension font (one of tall symbols)."""
    is_math_font = bool(symbols.MATH_FONT_PATTERN.search(font_name))
    return is_math_font, bool(symbols.EXTENSION_FONT_PATTERN.search(font_name))


def _measure_glyph_bounds(
    text_page: pdfium.PdfTextPage, glyph_index: int, display_matrix: pdfium.PdfMatrix
) -> tuple[float, float]:
    """Return the top and the bottom of the visible outline of a glyph."""
    _, top, _, bottom = display_matrix.on_rect(*text_page.get_charbox(glyph_index))
    return top, bottom


def _join_surrogates(text: str) -> str:
    """Return `text` with its UTF-16 surrogate pairs combined. PDFium returns math letters as such pairs."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _read_style(
    text_page: pdfium.PdfTextPage, glyph_index: int, display: pdfium.PdfMatrix
) -> _TextStyle | None:
    """Return the baseline, size and font of a glyph, or None if it is not upright or under 1 point.

    `display` is the page's display matrix.
    """
    matrix, font_name = raw.FS_MATRIX(), ctypes.create_string_buffer(128)
    raw.FPDFText_GetMatrix(text_page.raw, glyph_index, matrix)
    # The product of the two matrices, inlined because a formula has a text object for nearly every glyph.
    x_scale = matrix.a * display.a + matrix.b * display.c
    y_shear = matrix.a * display.b + matrix.b * display.d
    y_scale = matrix.c * display.b + matrix.d * display.d
    baseline = matrix.e * display.b + matrix.f * display.d + display.f
    nominal_size = raw.FPDFText_GetFontSize(text_page.raw, glyph_index)
    size = round(abs(nominal_size * y_scale), 1)
    if abs(y_shear) >= 0.1 * x_scale * math.copysign(1, nominal_size) or size < 1:
        return None
    raw.FPDFText_GetFontInfo(text_page.raw, glyph_index, font_name, len(font_name), None)
    return round(baseline, 1), size, strip_subset_tag(font_name.value.decode("latin-1"))
