"""Locating and rendering figures. A figure is whatever is drawn in the text-free area next to its caption."""

import io
from typing import NamedTuple

import pypdfium2 as pdfium
from msgspec import Struct
from msgspec.structs import replace
from PIL import Image, ImageOps

from indexer.sources.formats.pdf.layout.blocks import BlockKind, PdfBlock
from indexer.sources.formats.pdf.layout.runs import PageText

MAX_IMAGE_PIXELS = 1000  # on the longer side
MAX_IMAGE_BYTES = 300_000
MAX_IMAGE_COUNT = 100  # per paper; later figures keep their captions
_MIN_FIGURE_POINTS = 45  # on the shorter side
_MAX_OVERHANG_POINTS = 10  # of a figure beyond the text
_MIN_TITLE_FONT_SIZE = 11.5  # a title and its byline can be directly above a figure


class PageArea(Struct, frozen=True):
    """A rectangle on a page, in display coordinates."""

    left: float
    top: float
    right: float
    bottom: float

    def contains_center_of(self, block: PdfBlock) -> bool:
        x, y = (block.left + block.right) / 2, (block.top + block.bottom) / 2
        return self.left < x < self.right and self.top < y < self.bottom


class _FreeAreas(NamedTuple):
    """The text-free areas around a caption. An area that cannot hold its figure is None."""

    above: PageArea | None
    below: PageArea | None
    beside: PageArea | None


def locate_figures(blocks: list[PdfBlock], pages: list[PageText]) -> dict[PdfBlock, PageArea]:
    """Return the area of each figure, by its caption."""
    min_left = min(block.left for block in blocks) - _MAX_OVERHANG_POINTS
    max_right = max(block.right for block in blocks) + _MAX_OVERHANG_POINTS
    captions = [block for block in blocks if block.kind is BlockKind.FIGURE_CAPTION][:MAX_IMAGE_COUNT]
    free_areas_by_caption = {
        caption: _find_free_areas(caption, blocks, pages[caption.page_number - 1], min_left, max_right)
        for caption in captions
    }
    # A paper has its figures all above or all below their captions, so the majority decides.
    votes_for_below = sum(
        _is_taller_than_margin(areas.below) - _is_taller_than_margin(areas.above)
        for areas in free_areas_by_caption.values()
        if not areas.beside
    )
    area_by_caption = {}
    for caption, (above, below, beside) in free_areas_by_caption.items():
        preferred, fallback = (below, above) if votes_for_below > 0 else (above, below)
        if area := beside or preferred or fallback:
            area_by_caption[caption] = area
    return area_by_caption


def remove_figure_labels(blocks: list[PdfBlock], area_by_caption: dict[PdfBlock, PageArea]) -> list[PdfBlock]:
    """Return `blocks` without the axis labels and legends inside the figures' areas."""
    figures = [(caption.page_number, area) for caption, area in area_by_caption.items()]
    return [
        block
        for block in blocks
        if _is_document_text(block)
        or not any(number == block.page_number and area.contains_center_of(block) for number, area in figures)
    ]


def render_figures(
    document: pdfium.PdfDocument, area_by_caption: dict[PdfBlock, PageArea]
) -> dict[PdfBlock, bytes]:
    """Return a PNG image of each figure, by its caption. Blank areas are omitted."""
    return {
        caption: image
        for caption, area in area_by_caption.items()
        if (image := _render_png(document[caption.page_number - 1], area))
    }


def _is_taller_than_margin(area: PageArea | None) -> bool:
    """Return True if `area` exists and is too tall to be only a page margin."""
    return area is not None and area.bottom - area.top > 2 * _MIN_FIGURE_POINTS


def _is_document_text(block: PdfBlock) -> bool:
    """Return True if `block` cannot be a label inside a figure."""
    if block.page_number == 1 and (block.size > _MIN_TITLE_FONT_SIZE or "@" in block.text):
        return True
    if block.kind is BlockKind.ASIDE:
        return len(block.text) > max(150, 40 * len(block.lines)) and block.lines[0].cell_count == 1
    if block.kind is BlockKind.FRAGMENT:
        return block.left < block.lines[0].column_left + 2 * block.size and block.text.endswith((".", ":"))
    return block.kind is not BlockKind.TABLE_CELLS


def _find_free_areas(
    caption: PdfBlock, blocks: list[PdfBlock], page: PageText, min_left: float, max_right: float
) -> _FreeAreas:
    """Return the areas around `caption`, from `min_left` to `max_right`, that hold no text of `blocks`."""
    text_blocks = [
        block
        for block in blocks
        if block.page_number == page.number and block is not caption and _is_document_text(block)
    ]
    same_column = [
        block for block in text_blocks if block.has_horizontal_overlap(caption.left, caption.right)
    ]
    top = max((block.bottom for block in same_column if block.top < caption.top), default=page.top + 6)
    bottom = min((block.top for block in same_column if block.top > caption.top), default=page.bottom - 6)

    def find_widest_area(top: float, bottom: float) -> PageArea:
        """Return the area from `top` to `bottom` that extends to the nearest text on each side."""
        # A caption to one side, at any height, indicates another figure there.
        obstacles = [
            block
            for block in text_blocks
            if block.is_caption or (block.top < bottom - 2 and block.bottom > top + 2)
        ]
        left_limits = (block.right + 4 for block in obstacles if block.right < caption.left)
        right_limits = (block.left - 4 for block in obstacles if block.left > caption.right)
        left = max(left_limits, default=max(min_left, 0))
        return PageArea(left, top, min(right_limits, default=min(max_right, page.width)), bottom)

    surrounding = find_widest_area(top, bottom)
    left_width, right_width = caption.left - surrounding.left, surrounding.right - caption.right
    caption_width = caption.right - caption.left
    is_side_caption = len(caption.lines) > 2 and max(left_width, right_width) > 1.5 * caption_width
    if right_width > left_width:
        beside = replace(surrounding, left=caption.right + 2)
    else:
        beside = replace(surrounding, right=caption.left - 2)
    return _FreeAreas(
        above=_filter_by_min_size(find_widest_area(top, caption.top)),
        below=_filter_by_min_size(find_widest_area(caption.bottom, bottom)),
        beside=_filter_by_min_size(beside) if is_side_caption else None,
    )


def _filter_by_min_size(area: PageArea) -> PageArea | None:
    """Return `area`, or None if it is too small to hold a figure."""
    return area if min(area.bottom - area.top, area.right - area.left) > _MIN_FIGURE_POINTS else None


def _render_png(page: pdfium.PdfPage, area: PageArea) -> bytes | None:
    """Return `area` of `page` as a PNG cropped to its content, or None if the area is nearly blank."""
    width, height = page.get_size()
    scale = min(2.5, MAX_IMAGE_PIXELS / max(area.right - area.left + 2, area.bottom - area.top + 2))
    crop_margins = (area.left, height - area.bottom, width - area.right, area.top)
    image = page.render(scale=scale, crop=crop_margins, draw_annots=False).to_pil().convert("RGB")
    content_box = ImageOps.invert(image).getbbox()
    if not content_box:
        return None
    image = image.crop(content_box)
    if min(image.size) < scale * _MIN_FIGURE_POINTS / 2:
        return None
    while True:
        buffer = io.BytesIO()
        image.quantize(method=Image.Quantize.FASTOCTREE).save(buffer, "PNG")
        if buffer.tell() <= MAX_IMAGE_BYTES:
            return buffer.getvalue()
        image = image.resize((image.width * 3 // 4, image.height * 3 // 4))
