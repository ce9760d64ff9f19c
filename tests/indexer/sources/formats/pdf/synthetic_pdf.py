"""Builds small PDFs and reads them back.

A page is a list of items. An item is (x, y from the top, text, font, size), or a function that draws on the
canvas.
"""

import io
import textwrap

from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, NumberObject
from reportlab.pdfgen.canvas import Canvas

from indexer.sources.formats.pdf import read_pdf

TITLE = "Slow cooling of thin films on a rough substrate"
ABSTRACT = (
    "We cool thin films at several rates and count the cracks that form in them. Slow cooling gives fewer "
    "cracks than fast cooling does, whatever the thickness of the film."
)
LEFT_X, RIGHT_X = 50, 310  # the left edges of the two columns
PAGE_WIDTH, PAGE_HEIGHT = 600, 800


def make_prose(marker, sentence_count=4):
    """Return distinct sentences that each contain the word `marker`."""
    return " ".join(
        f"The {marker} sample was weighed again on day {day} and then returned to its shelf in the cold room."
        for day in range(1, sentence_count + 1)
    )


def wrap_text(text, width=56):
    """Return `text` as lines. The default `width` fits one of two columns."""
    return textwrap.wrap(text, width)


def make_lines(x, y, lines, font="Times-Roman", size=10):
    """Return the page items for `lines`, the first at (`x`, `y`) and each other below the previous."""
    return [(x, y + 1.2 * size * index, line, font, size) for index, line in enumerate(lines)]


def make_heading(x, y, text):
    return make_lines(x, y, [text], "Helvetica-Bold", 11)


def make_front_matter():
    """Return the page items for a title of two lines, a byline, an affiliation, an abstract and keywords."""
    return [
        *make_lines(LEFT_X, 100, wrap_text(TITLE, 30), "Helvetica-Bold", 18),
        *make_lines(LEFT_X, 150, ["Ann Alpha, Bo van Beta and C. D. Gamma"], "Helvetica", 11),
        *make_lines(LEFT_X, 165, ["Department of Physics, Sample University"], "Times-Italic", 8),
        *make_lines(LEFT_X, 190, wrap_text(f"Abstract: {ABSTRACT}", 120), size=9),
        *make_lines(LEFT_X, 225, ["Keywords: thin films; cracks"], size=9),
    ]


def make_first_page():
    """Return a page with the front matter and an introduction of one paragraph."""
    return [
        *make_front_matter(),
        *make_heading(LEFT_X, 260, "1. Introduction"),
        *make_lines(LEFT_X, 280, wrap_text(make_prose("first"), 110)),
    ]


def build_pdf(*pages, is_rotated=False, **canvas_options):
    """Return the bytes of a PDF with `pages`. Rotated pages are stored sideways and displayed upright."""
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=(PAGE_WIDTH, PAGE_HEIGHT), **canvas_options)
    for page in pages:
        if is_rotated:
            canvas.setPageRotation(90)
            canvas.translate(PAGE_HEIGHT, 0)
            canvas.rotate(90)
        for item in page:
            if callable(item):
                item(canvas)
            else:
                x, y, text, font, size = item
                canvas.setFont(font, size)
                canvas.drawString(x, PAGE_HEIGHT - y, text)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def patch_courier_font(pdf_bytes, **font_entries):
    """Return the PDF with `font_entries` set in the dictionary of the Courier font of its first page."""
    writer = PdfWriter(clone_from=io.BytesIO(pdf_bytes))
    fonts = writer.pages[0]["/Resources"]["/Font"].values()
    (font,) = (font.get_object() for font in fonts if font["/BaseFont"] == "/Courier")
    font.update({NameObject(f"/{key}"): writer._add_object(value) for key, value in font_entries.items()})
    writer.write(buffer := io.BytesIO())
    return buffer.getvalue()


def make_encoding(glyph_name_by_character):
    """Return a font's /Encoding entry that assigns these glyph names to the characters' codes."""
    differences = ArrayObject()
    for character, glyph_name in glyph_name_by_character.items():
        differences += [NumberObject(ord(character)), NameObject(f"/{glyph_name}")]
    return DictionaryObject({NameObject("/Differences"): differences})


def read_entry(pdf_bytes):
    """Return the record or the rejection that the PDF reader gives for `pdf_bytes`."""
    (entry,) = read_pdf(io.BytesIO(pdf_bytes), "paper.pdf")
    return entry


def get_body_texts(record):
    """Return the texts of the paragraphs of `record` that are not captions."""
    return [paragraph.text for paragraph in record.full_text if not paragraph.caption]
