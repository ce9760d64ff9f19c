"""Grouping lines into blocks, each a paragraph or its part in one column, and classifying the blocks."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from itertools import groupby, pairwise
from statistics import median

from msgspec import Struct
from msgspec.structs import replace

from indexer.sources.formats.pdf.layout.columns import TextLine
from indexer.sources.formats.pdf.text.dehyphenation import WordCounts, count_words, join_lines
from indexer.sources.formats.sections import (
    KEYWORDS_LABEL_PATTERN,
    REFERENCES_HEADING_PATTERN,
    SECTION_NUMBER_PATTERN,
    STANDARD_HEADING_PATTERN,
)

SENTENCE_END_PATTERN = re.compile(r"(?!(?<=\d)\.\d)[.?!。][\"'”’)\]]*[\d,–-]*$")
EQUATION_NUMBER_PATTERN = re.compile(r"(?:^| )\((?:[A-Z]\.?)?\d{1,3}(?:\.\d+)?[a-z]?\)$")
_CAPTION_LABEL_PATTERN = re.compile(
    r"(?:(?:Supplementary|Extended Data) )?(?i:(?P<figure>fig(?:ure)?|scheme|plate|chart)|table|tab)\.? ?"
    r"(?:[A-Z]?\.?\d+(?:\.\d+)?[a-z]?|[IVX]+)(?P<separator> ?[.:|–—](?!\d))?(?: ?$| (?P<next>\S)|(?=[A-Z]))"
)


class BlockKind(Enum):
    """The role of a block on its page."""

    PROSE = auto()  # running text in the body's font size
    FRAGMENT = auto()  # the same size without full lines: a formula, a list item, a paragraph's last line
    ASIDE = auto()  # another size: a footnote, a quotation, methods in small print
    HEADING = auto()
    FIGURE_CAPTION = auto()
    TABLE_CAPTION = auto()
    TABLE_CELLS = auto()


class PdfBlock(Struct, frozen=True):
    """Consecutive lines of one paragraph in one column, with their joined text and bounding box."""

    lines: tuple[TextLine, ...]
    text: str
    kind: BlockKind
    page_number: int
    size: float  # of the font
    left: float
    top: float
    right: float
    bottom: float

    @property
    def is_caption(self) -> bool:
        return self.kind in (BlockKind.FIGURE_CAPTION, BlockKind.TABLE_CAPTION)

    def has_horizontal_overlap(self, left: float, right: float) -> bool:
        return self.left < right and left < self.right


class _BodyStyle(Struct, frozen=True):
    """The typography of a paper's running text."""

    size: float
    font: str
    line_spacing_em: float
    line_width: float


def is_same_size(first_size: float, second_size: float) -> bool:
    """Return True if two font sizes differ by at most 5.5%."""
    return abs(first_size - second_size) <= 0.055 * max(first_size, second_size)


def build_blocks(lines: list[TextLine]) -> list[PdfBlock]:
    """Return the classified blocks of a paper's `lines`, which must be non-empty and in reading order."""
    body_style, word_counts = _detect_body_style(lines), count_words(line.text for line in lines)
    groups = [[lines[0]]]
    for line in lines[1:]:
        if _is_block_continuation(groups[-1], line, body_style):
            groups[-1].append(line)
        else:
            groups.append([line])
    blocks = [_build_block(group, body_style, word_counts) for group in groups]
    return _mark_headings(list(_mark_table_cells(blocks, body_style)), body_style)


def _detect_body_style(lines: list[TextLine]) -> _BodyStyle:
    """Return the dominant style of `lines` before the reference list, which can outweigh a short paper."""
    references_index = next(
        (
            index
            for index, line in enumerate(lines)
            if index > 40 and REFERENCES_HEADING_PATTERN.fullmatch(line.text)
        ),
        None,
    )
    prose_lines = [line for line in lines[:references_index] if len(line.text) > 30 and line.cell_count == 1]
    prose_lines = prose_lines or lines
    weight_by_style: Counter[tuple[float, str]] = Counter()
    for line in prose_lines:
        weight_by_style[line.size, line.font] += sum(map(str.islower, line.text)) or 1
    size, font = weight_by_style.most_common(1)[0][0]
    prose_lines = [line for line in prose_lines if line.size == size]
    spacings_em = [
        (line.baseline - previous.baseline) / size
        for previous, line in pairwise(prose_lines)
        if previous.column_id == line.column_id
    ]
    line_width = median(line.right - line.left for line in prose_lines)
    return _BodyStyle(size, font, min(median(spacings_em or [1.2]), 2.8), line_width)


def _is_block_continuation(block_lines: list[TextLine], line: TextLine, body_style: _BodyStyle) -> bool:
    """Return True if `line` belongs to the block that so far consists of `block_lines`."""
    first, previous, em = block_lines[0], block_lines[-1], line.size
    is_display_font = line.font == previous.font != body_style.font and len(block_lines) < 3
    spacing_em = body_style.line_spacing_em
    if not is_same_size(em, body_style.size):
        spacing_em = max(spacing_em, 1.3)
    if is_display_font:
        if SECTION_NUMBER_PATTERN.match(line.text) and SECTION_NUMBER_PATTERN.match(first.text):
            return False
        spacing_em += 0.2  # headings and titles are often set more loosely than the text
    if line.column_id != previous.column_id or not is_same_size(em, previous.size):
        return False
    if line.baseline - previous.baseline > (spacing_em + 0.3) * em:
        return False

    starts_lowercase = line.text[0].islower()
    if _CAPTION_LABEL_PATTERN.match(first.text):
        return line.cell_count == 1 or (line.cell_count > 3 and _is_full_line(previous) and starts_lowercase)
    if REFERENCES_HEADING_PATTERN.fullmatch(previous.text):
        return False
    if REFERENCES_HEADING_PATTERN.fullmatch(line.text) and line.text[0] != "r":
        return False
    follows_heading = len(block_lines) == 1 and STANDARD_HEADING_PATTERN.fullmatch(previous.text)
    if follows_heading and not (is_display_font or starts_lowercase):
        return False
    follows_sentence_end = SENTENCE_END_PATTERN.search(previous.text)
    if follows_sentence_end and KEYWORDS_LABEL_PATTERN.match(line.text) and ":" in line.text[:20]:
        return False
    if starts_lowercase:
        return True

    # A line break is forced if the next word would have fitted on the previous line.
    unused_width = max(line.right, *(other.right for other in block_lines)) - previous.right
    is_forced_break = unused_width > line.words[0].right - line.left + 1.5 * em
    if not {word.font for word in previous.words} & {word.font for word in line.words}:
        return not (is_forced_break or follows_sentence_end or len(block_lines) < 3)
    if is_forced_break and len(block_lines) == 1 and previous.font != line.font:
        return False
    is_indented = 0.6 * em < line.left - previous.left < 5 * em
    return not (follows_sentence_end and (is_forced_break or is_indented))


def _is_full_line(line: TextLine) -> bool:
    """Return True if `line` ends within 3 em of its column's right edge."""
    return line.right > line.column_right - 3 * line.size


def _build_block(lines: list[TextLine], body_style: _BodyStyle, word_counts: WordCounts) -> PdfBlock:
    """Return the block of `lines`. Headings and table cells are marked later, from their context."""
    size = max(lines, key=lambda line: len(line.text)).size
    return PdfBlock(
        lines=tuple(lines),
        text=join_lines([line.text for line in lines], word_counts),
        kind=_classify_block(lines, size, body_style),
        page_number=lines[0].page_number,
        size=size,
        left=min(line.left for line in lines),
        top=lines[0].baseline - 0.9 * size,
        right=max(line.right for line in lines),
        bottom=lines[-1].baseline + 0.3 * size,
    )


def _classify_block(lines: list[TextLine], size: float, body_style: _BodyStyle) -> BlockKind:
    """Return the kind of a block that its `lines` and font `size` alone show: never a heading or cells."""
    first = lines[0]
    if label := _CAPTION_LABEL_PATTERN.match(first.text):
        # "Figure 2 shows" can also begin a line of running text, so the body's style needs more evidence.
        if first.words[0].font == body_style.font and is_same_size(size, body_style.size):
            is_caption = label["separator"] or label.end() == len(first.text)
        else:
            is_caption = label["separator"] or not (label["next"] or "").islower()
        if is_caption:
            return BlockKind.FIGURE_CAPTION if label["figure"] else BlockKind.TABLE_CAPTION
    if not is_same_size(size, body_style.size):
        return BlockKind.ASIDE
    min_width = 0.6 * min(body_style.line_width, 300)
    prose_line_count = sum(
        line.cell_count == 1 and line.right - line.left > min_width and _is_mostly_words(line.text, 0.55)
        for line in lines
    )
    return BlockKind.PROSE if prose_line_count >= len(lines) / 3 else BlockKind.FRAGMENT


def _is_mostly_words(text: str, min_fraction: float) -> bool:
    """Return True if words of two or more letters make up `min_fraction` of `text`, spaces aside."""
    return sum(map(len, re.findall(r"[^\W\d_]{2,}", text))) >= min_fraction * len(text.replace(" ", ""))


def _mark_headings(blocks: list[PdfBlock], body_style: _BodyStyle) -> list[PdfBlock]:
    """Return `blocks` with the headings marked. It works backwards, as a heading may precede another."""
    marked_blocks = list(blocks)
    for index in reversed(range(len(blocks))):
        if _is_heading(blocks[index], marked_blocks[min(index + 1, len(blocks) - 1)], body_style):
            marked_blocks[index] = replace(blocks[index], kind=BlockKind.HEADING)
    return marked_blocks


def _is_heading(block: PdfBlock, next_block: PdfBlock, body_style: _BodyStyle) -> bool:
    """Return True if `block` is a heading, by its style, its number or title, and the block below it."""
    if REFERENCES_HEADING_PATTERN.fullmatch(block.text):
        return block.text[0] != "r"
    is_numbered = bool(SECTION_NUMBER_PATTERN.match(block.text))
    if block.is_caption or block.lines[0].cell_count > (2 if is_numbered else 1):
        return False
    has_standard_title = bool(STANDARD_HEADING_PATTERN.fullmatch(block.text)) and not block.text[0].islower()
    is_small = block.size < 0.9 * body_style.size
    is_small_cell = is_small and block.kind is BlockKind.TABLE_CELLS
    precedes_text = next_block.kind is BlockKind.PROSE or (
        not is_small_cell
        and (next_block.kind is BlockKind.HEADING or _is_running_text(next_block, body_style))
    )
    gap = next_block.top - block.bottom
    if (
        precedes_text
        and next_block.page_number == block.page_number
        and -block.size < gap < 3.5 * body_style.size
    ):
        return has_standard_title or _has_heading_style(block, body_style)
    return (has_standard_title or is_numbered) and not is_small and _has_heading_style(block, body_style)


def _has_heading_style(block: PdfBlock, body_style: _BodyStyle) -> bool:
    """Return True if `block` is a short phrase whose font, size, capitals or number make it stand out."""
    text = SECTION_NUMBER_PATTERN.sub("", block.text)
    if len(block.lines) > 3 or len(text) > 160 or block.size < 0.78 * body_style.size or "=" in text:
        return False
    if not (re.search(r"[^\W\d_]{3}", text) and _is_mostly_words(text, 0.6) and text[0].isalnum()):
        return False
    words = [word for line in block.lines for word in line.words]
    has_body_font = sum(len(word.text) for word in words if word.font == body_style.font) > len(text) / 2
    is_numbered = text != block.text
    if text[-1] in ",;" or (text[0].islower() and not is_numbered):
        return False
    if (
        text[-1] in ".?"
        and block.size <= body_style.size
        and (len(text) > 40 or has_body_font or not is_numbered)
    ):
        return False  # an emphasized sentence, or a list item
    has_subsection_number = bool(re.match(r"\d+\.\d", block.text))
    return not has_body_font or text.isupper() or block.size > 1.08 * body_style.size or has_subsection_number


def _is_running_text(block: PdfBlock, body_style: _BodyStyle) -> bool:
    """Return True if `block` is prose, in the body's font size or in small print."""
    return block.kind is BlockKind.PROSE or (
        block.kind is BlockKind.ASIDE
        and block.right - block.left > 0.8 * min(body_style.line_width, 300)
        and len(block.lines) > 2
        and all(line.cell_count == 1 for line in block.lines)
        and _is_mostly_words(block.text, 0.7)
    )


def _is_numbered_equation(block: PdfBlock) -> bool:
    """Return True if `block` is an equation with its number at the column's right edge."""
    is_numbered = EQUATION_NUMBER_PATTERN.search(block.text) and _is_full_line(block.lines[-1])
    return block.kind is BlockKind.FRAGMENT and "=" in block.text and bool(is_numbered)


def _mark_table_cells(blocks: list[PdfBlock], body_style: _BodyStyle) -> Iterator[PdfBlock]:
    """Yield `blocks` with the contents of tables marked.

    A table extends from its caption down to the next running text in the same column.
    """
    for _, group in groupby(blocks, lambda block: block.page_number):
        page_blocks = list(group)
        boundaries = [
            block
            for block in page_blocks
            if block.kind is BlockKind.TABLE_CAPTION or _is_running_text(block, body_style)
        ]
        for block in page_blocks:
            if block.is_caption or _is_running_text(block, body_style) or _is_numbered_equation(block):
                yield block
            elif _is_tabular(block) or _is_below_table_caption(block, boundaries):
                yield replace(block, kind=BlockKind.TABLE_CELLS)
            else:
                yield block


def _is_tabular(block: PdfBlock) -> bool:
    """Return True if most lines of `block`, and at least two, have three or more cells."""
    return sum(line.cell_count > 2 for line in block.lines) > max(1, len(block.lines) / 2)


def _is_below_table_caption(block: PdfBlock, boundaries: list[PdfBlock]) -> bool:
    """Return True if the nearest of `boundaries` above `block` is a table caption, not running text."""
    line = block.lines[0]
    blocks_above = [boundary for boundary in boundaries if boundary.top <= block.top]
    candidates = [
        other for other in blocks_above if other.has_horizontal_overlap(line.column_left, line.column_right)
    ]
    if not candidates and block.kind is BlockKind.ASIDE:
        candidates = blocks_above  # the right half of a wide table has its caption above the left half
    return bool(candidates) and max(candidates, key=lambda other: other.top).kind is BlockKind.TABLE_CAPTION
