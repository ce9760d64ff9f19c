"""Grouping a page's words into runs: sequences of horizontally adjacent words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import pypdfium2 as pdfium
from msgspec import Struct
from msgspec.structs import replace

from indexer.sources.formats.pdf.text.accents import attach_accents
from indexer.sources.formats.pdf.text.formulas import linearize_formulas
from indexer.sources.formats.pdf.text.fraction_bars import read_horizontal_bars
from indexer.sources.formats.pdf.text.glyphs import GlyphDecoder
from indexer.sources.formats.pdf.text.words import WORD_GAP_EM, PdfWord, find_text_size, read_words

_MAX_RUN_GAP_EM = 0.9  # the narrowest gutters are 1 em
_MAX_LIST_MARKER_GAP_EM = 2.5
_LIST_MARKER_PATTERN = re.compile(r"\d{1,3}\.|\[\d{1,3}\]|•")


class TextRun(Struct, frozen=True):
    """Horizontally adjacent words. Baseline, size and font are those of most of the text."""

    words: tuple[PdfWord, ...]
    text: str
    left: float
    right: float
    baseline: float
    size: float
    font: str


class PageText(Struct, frozen=True):
    """The text of one page. `top` and `bottom` bound the area that holds `runs`."""

    number: int  # from 1
    width: float
    top: float
    bottom: float
    runs: tuple[TextRun, ...]
    rotated_text: str  # such as arXiv's stamp


def read_page_text(page: pdfium.PdfPage, page_number: int, decoder: GlyphDecoder) -> PageText:
    """Return the visible text of `page` as runs, with accents attached and formulas linearized."""
    width, height = page.get_size()
    words, rotated_text = read_words(page, page_number, decoder)
    visible_words = [word for word in words if 0 < word.baseline < height and 0 < word.right < width]
    words = linearize_formulas(attach_accents(visible_words), read_horizontal_bars(page))
    runs = tuple(map(build_run, _group_adjacent_words(words)))
    return PageText(page_number, width, 0, height, runs, rotated_text)


def build_run(words: Sequence[PdfWord]) -> TextRun:
    """Return the run of `words`, which must be non-empty and ordered from left to right."""
    length_by_size: Counter[float] = Counter()
    length_by_font: Counter[str] = Counter()
    text, right = "", words[0].left
    for word in words:
        length_by_size[word.size] += len(word.text)
        length_by_font[word.font] += len(word.text)
        gap_em = (word.left - right) / word.size
        text += " " + word.text if gap_em > 2 * WORD_GAP_EM or word.has_space_before else word.text
        right = max(right, word.right)
    size = find_text_size(length_by_size, min_count=0.15 * length_by_size.total())
    baseline = max((word for word in words if word.size == size), key=lambda word: len(word.text)).baseline
    if not text.isupper():
        sizes_on_baseline = (word.size for word in words if abs(word.baseline - baseline) < 1)
        size = max(sizes_on_baseline, key=length_by_size.__getitem__)
    font = length_by_font.most_common(1)[0][0]
    return TextRun(tuple(words), text.strip(), words[0].left, right, baseline, size, font)


def _group_adjacent_words(words: Iterable[PdfWord]) -> Iterator[list[PdfWord]]:
    """Yield each sequence of consecutive `words` on one baseline that has no wide gap."""
    group: list[PdfWord] = []
    for word in words:
        if group:
            previous = group[-1]
            if _is_drop_cap(previous, word):
                group[-1] = previous = replace(word, text=previous.text, left=previous.left, right=word.left)
                word = replace(word, has_space_before=False)
            em = max(previous.size, word.size)
            follows_list_marker = len(group) == 1 and _LIST_MARKER_PATTERN.fullmatch(previous.text)
            max_gap = (_MAX_LIST_MARKER_GAP_EM if follows_list_marker else _MAX_RUN_GAP_EM) * em
            is_adjacent = -em < word.left - previous.right < max_gap
            if not (is_adjacent and abs(word.baseline - previous.baseline) < 0.65 * em):
                yield group
                group = []
        group.append(word)
    if group:
        yield group


def _is_drop_cap(letter: PdfWord, next_word: PdfWord) -> bool:
    """Return True if `letter` is an enlarged initial that `next_word` completes."""
    return (
        len(letter.text) == 1
        and letter.text.isupper()
        and letter.size > 2 * next_word.size
        and next_word.size / 2 < letter.baseline - next_word.baseline < letter.size
        and abs(next_word.left - letter.right) < next_word.size
    )
