"""Finding the thin horizontal lines of a page, which may be fraction bars, radical bars or underlines."""

from collections.abc import Iterator
from ctypes import c_float
from itertools import islice
from typing import Any

import pypdfium2 as pdfium
from msgspec import Struct
from pypdfium2 import raw

from indexer.sources.formats.pdf.text.words import build_display_matrix

_MAX_OBJECT_COUNT = 20_000  # per page; a plot can have millions
_MAX_FORM_DEPTH = 4
_MAX_THICKNESS_POINTS = 2.1  # includes the margin that PDFium puts around a stroke


class HorizontalBar(Struct, frozen=True):
    """A thin horizontal line, in display coordinates."""

    left: float
    right: float
    y: float


def read_horizontal_bars(page: pdfium.PdfPage) -> list[HorizontalBar]:
    """Return the thin horizontal lines drawn on `page`."""
    object_count = raw.FPDFPage_CountObjects(page.raw)
    objects = (raw.FPDFPage_GetObject(page.raw, index) for index in range(object_count))
    bounds = c_float(), c_float(), c_float(), c_float()
    bars = []
    for graphic, matrix in islice(_iter_graphics(objects, build_display_matrix(page), 0), _MAX_OBJECT_COUNT):
        if raw.FPDFPageObj_GetBounds(graphic, *bounds):
            left, top, right, bottom = matrix.on_rect(*(edge.value for edge in bounds))
            if bottom - top < min(_MAX_THICKNESS_POINTS, (right - left) / 2):
                bars.append(HorizontalBar(left, right, (top + bottom) / 2))
    return bars


def _iter_graphics(
    objects: Iterator[Any], matrix: pdfium.PdfMatrix, depth: int
) -> Iterator[tuple[Any, pdfium.PdfMatrix]]:
    """Yield each path and image in `objects` and their nested forms, with its matrix to display coordinates.

    Images count because dvips draws a line as an image of one pixel.
    """
    for page_object in objects:
        object_type = raw.FPDFPageObj_GetType(page_object)
        if object_type in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            yield page_object, matrix
        elif object_type == raw.FPDF_PAGEOBJ_FORM and depth < _MAX_FORM_DEPTH:
            form_matrix = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(page_object, form_matrix)
            child_count = raw.FPDFFormObj_CountObjects(page_object)
            children = (raw.FPDFFormObj_GetObject(page_object, index) for index in range(child_count))
            yield from _iter_graphics(
                children, pdfium.PdfMatrix.from_raw(form_matrix).multiply(matrix), depth + 1
            )
