"""The worker process of the PDF reader: it replies to each PDF with a record or the reason for rejection."""

import contextlib
import resource
import signal
import sys
from multiprocessing.connection import Connection

import msgspec
import pypdfium2 as pdfium

from facetry.errors import InputError
from facetry.models.record import Record, Rejection
from indexer.sources.formats.pdf import MAX_MEMORY_BYTES, MAX_PAGE_COUNT
from indexer.sources.formats.pdf.layout.blocks import build_blocks
from indexer.sources.formats.pdf.layout.columns import build_lines
from indexer.sources.formats.pdf.layout.figures import locate_figures, remove_figure_labels, render_figures
from indexer.sources.formats.pdf.layout.margins import strip_margins
from indexer.sources.formats.pdf.layout.runs import PageText, read_page_text
from indexer.sources.formats.pdf.structure.body import build_paragraphs
from indexer.sources.formats.pdf.structure.front_matter import extract_front_matter
from indexer.sources.formats.pdf.structure.identifiers import extract_identifiers
from indexer.sources.formats.pdf.text.glyphs import GlyphDecoder
from indexer.sources.metadata.licenses import find_stated_license
from indexer.sources.record_builder import build_record

_ENCRYPTION_ERROR_CODES = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
_MAX_SCANNED_PAGE_CHARACTERS = 200  # allows for a library's download stamp


def parse_pdf(pdf_bytes: bytes) -> Record | str:
    """Return the record of the PDF file `pdf_bytes`, or the reason for rejecting it."""
    try:
        with contextlib.closing(pdfium.PdfDocument(pdf_bytes)) as document:
            if len(document) > MAX_PAGE_COUNT:
                return f"the PDF has more than the limit of {MAX_PAGE_COUNT:,} pages"
            entry = _extract_record(document, GlyphDecoder(pdf_bytes))
    except pdfium.PdfiumError as error:
        if error.err_code in _ENCRYPTION_ERROR_CODES:
            return "the PDF is encrypted; save a copy without the password"
        return "the PDF is broken or incomplete; download it again"
    except InputError as error:
        return str(error)
    return entry.reason if isinstance(entry, Rejection) else entry


def _extract_record(document: pdfium.PdfDocument, decoder: GlyphDecoder) -> Record | Rejection:
    """Run the text, layout and structure stages on `document` and return the resulting record."""
    pages = [read_page_text(page, page_number, decoder) for page_number, page in enumerate(document, 1)]
    pages, margin_texts = strip_margins(pages)
    _require_text_layer(document, pages)
    blocks = build_blocks(build_lines(pages))
    area_by_caption = locate_figures(blocks, pages)
    metadata = document.get_metadata_dict()
    text_blocks = remove_figure_labels(blocks, area_by_caption)
    raw_fields, body_blocks = extract_front_matter(text_blocks, metadata.get("Title", ""))
    raw_fields |= extract_identifiers(blocks, margin_texts, pages[0].rotated_text, metadata)
    block_texts = [block.text for block in blocks if not block.is_caption]
    raw_fields["license"] = [find_stated_license([*margin_texts, pages[0].rotated_text, *block_texts])]
    paragraphs = build_paragraphs(body_blocks, render_figures(document, area_by_caption))
    return build_record(raw_fields, "", full_text=paragraphs)


def _require_text_layer(document: pdfium.PdfDocument, pages: list[PageText]) -> None:
    """Raise `InputError` if `document` is a scan, or if at most a quarter of its text is letters."""
    page_texts = [" ".join(run.text for run in page.runs) for page in pages]
    scanned_page_count = sum(
        len(text) < _MAX_SCANNED_PAGE_CHARACTERS and _has_image(document[page_index])
        for page_index, text in enumerate(page_texts)
    )
    # A cover sheet with text does not make the scan behind it readable.
    cover_page_count = 1 if len(pages) > 2 else 0
    if scanned_page_count and scanned_page_count >= len(pages) - cover_page_count:
        raise InputError("the PDF is scanned and has no text layer; run OCR on it first")
    text = "".join(page_texts)
    if sum(map(str.isalpha, text)) <= len(text) / 4:
        raise InputError("the PDF has no readable text; run OCR on it first")


def _has_image(page: pdfium.PdfPage) -> bool:
    return any(True for _ in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))


def _serve_requests(pipe: Connection) -> None:
    """Parse each (timeout, PDF) request from `pipe` and send back the result, until the pipe is closed."""
    with contextlib.suppress(ValueError):  # macOS has no such limit, and a lower one may be set already
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    # The signal's default action ends the process even inside PDFium, and even if the parent has exited.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    with contextlib.suppress(EOFError):
        while True:
            timeout_seconds, pdf_bytes = msgspec.msgpack.decode(pipe.recv_bytes(), type=tuple[float, bytes])
            signal.setitimer(signal.ITIMER_REAL, timeout_seconds)
            reply = msgspec.msgpack.encode(parse_pdf(pdf_bytes))
            signal.setitimer(signal.ITIMER_REAL, 0)
            pipe.send_bytes(reply)


if __name__ == "__main__":
    _serve_requests(Connection(sys.stdin.fileno()))
