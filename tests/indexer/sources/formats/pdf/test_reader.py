"""The PDF reader's front matter, paragraphs, figures and limits, on synthetic PDFs."""

import io

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from facetry.models.record import Author, Record, Rejection
from indexer.sources.formats import pdf
from indexer.sources.formats.pdf.layout import figures
from indexer.sources.formats.pdf.text.dehyphenation import count_words, join_lines
from tests.indexer.sources.formats.pdf.synthetic_pdf import (
    ABSTRACT,
    LEFT_X,
    PAGE_HEIGHT,
    PAGE_WIDTH,
    RIGHT_X,
    TITLE,
    build_pdf,
    get_body_texts,
    make_encoding,
    make_first_page,
    make_front_matter,
    make_heading,
    make_lines,
    make_prose,
    patch_courier_font,
    read_entry,
    wrap_text,
)


@pytest.mark.parametrize("is_rotated", [False, True])
def test_front_matter_is_extracted(is_rotated):
    record = read_entry(build_pdf(make_first_page(), is_rotated=is_rotated))
    assert (record.title, record.abstract, record.keywords) == (TITLE, ABSTRACT, ("thin films", "cracks"))
    assert record.authors == (Author("Alpha", "Ann"), Author("van Beta", "Bo"), Author("Gamma", "C. D."))
    assert [(paragraph.text, paragraph.section, paragraph.page) for paragraph in record.full_text] == [
        (make_prose("first"), "Introduction", 1)
    ]


@pytest.mark.parametrize(
    ("printed_title", "expected_title"),
    [
        ("Cracks in old paint (Romania)", "Cracks in old paint (Romania)"),
        ("Cracks in old paint*", "Cracks in old paint"),
    ],
)
def test_title_excludes_journal_name_and_footnote_mark(printed_title, expected_title):
    page = [
        *make_lines(LEFT_X, 50, ["Journal of Sample Studies"], "Helvetica", 20),
        *make_lines(LEFT_X, 110, [printed_title], "Times-Bold", 15),
        *make_first_page()[2:],
    ]
    assert read_entry(build_pdf(page)).title == expected_title


@pytest.mark.parametrize("drawing_order", ["by column", "by row", "backwards"])
def test_paragraph_is_joined_across_columns_and_pages_without_headers_and_footnotes(drawing_order):
    text = make_prose("long", 16)
    lines = wrap_text(text)
    pages = [
        [
            *make_front_matter(),
            *make_heading(LEFT_X, 260, "1. Introduction"),
            *make_lines(LEFT_X, 280, lines[:7]),
            *make_lines(LEFT_X, 700, ["* Written while on leave."], size=7),
            *make_lines(RIGHT_X, 260, lines[7:14]),
        ],
        [*make_lines(LEFT_X, 90, lines[14:20]), *make_lines(RIGHT_X, 90, lines[20:])],
        [*make_heading(LEFT_X, 90, "2. Results"), *make_lines(LEFT_X, 110, wrap_text(make_prose("last")))],
    ]
    for number, page in enumerate(pages, 1):
        page += make_lines(LEFT_X, 30, ["Sample Letters 12 (2021) 345"]) + make_lines(300, 770, [str(number)])
        if drawing_order != "by column":
            page.sort(key=lambda item: (item[1], item[0]), reverse=drawing_order == "backwards")
    record = read_entry(build_pdf(*pages))
    assert [(paragraph.text, paragraph.section, paragraph.page) for paragraph in record.full_text] == [
        (text, "Introduction", 1),
        (make_prose("last"), "Results", 3),
    ]
    assert record.full_text[0].page_breaks == (len(" ".join(lines[:14])),)
    assert record.year == 2021


def test_indent_starts_a_paragraph_and_subsections_nest():
    second_lines = wrap_text(make_prose("second"))
    page = [
        *make_heading(LEFT_X, 90, "2. Methods"),
        *make_lines(LEFT_X, 110, ["2.1 Weighing"], "Times-Italic"),
        *make_lines(LEFT_X, 128, first_lines := wrap_text(make_prose("next"))),
        *make_lines(LEFT_X + 12, 128 + 12 * len(first_lines), second_lines[:1]),
        *make_lines(LEFT_X, 140 + 12 * len(first_lines), second_lines[1:]),
    ]
    assert [
        (paragraph.text, paragraph.section)
        for paragraph in read_entry(build_pdf(make_first_page(), page)).full_text[1:]
    ] == [
        (make_prose("next"), "Methods > Weighing"),
        (make_prose("second"), "Methods > Weighing"),
    ]


def test_manuscript_line_numbers_are_removed():
    lines = wrap_text(make_prose("draft", 8), 100)
    page = [
        item
        for index, line in enumerate(lines)
        for item in make_lines(15, 90 + 24 * index, [str(index + 1)])
        + make_lines(LEFT_X, 90 + 24 * index, [line])
    ]
    assert get_body_texts(read_entry(build_pdf(make_front_matter(), page))) == [make_prose("draft", 8)]


def test_figure_and_table_do_not_split_a_paragraph():
    def draw_red_rectangle(canvas):
        canvas.setFillColorRGB(1, 0, 0)
        canvas.rect(80, 480, 400, 150, stroke=0, fill=1)
        canvas.setFillColorRGB(0, 0, 0)

    lines = wrap_text(make_prose("split", 9), 110)
    page = [
        *make_lines(LEFT_X, 90, lines[:3]),
        draw_red_rectangle,
        *make_lines(250, 335, ["time in days"], "Helvetica", 10),
        *make_lines(LEFT_X, 360, ["Figure 1. Cracks against time."], size=8),
        *make_lines(LEFT_X, 400, ["Table 1. The samples."], size=8),
        *(item for x in (LEFT_X, 200, 400) for item in make_lines(x, 420, ["glass", "steel", "mica"])),
        *make_lines(LEFT_X, 490, lines[3:]),
    ]
    record = read_entry(build_pdf(make_first_page(), page))
    assert get_body_texts(record) == [make_prose("first"), make_prose("split", 9)]
    figure, table = (paragraph for paragraph in record.full_text if paragraph.caption)
    assert (figure.text, figure.page) == ("Figure 1. Cracks against time.", 2)
    assert (table.text, table.image) == ("Table 1. The samples.", None)
    image = Image.open(io.BytesIO(figure.image))
    assert image.format == "PNG" and max(image.size) <= figures.MAX_IMAGE_PIXELS
    red, green, _ = image.convert("RGB").getpixel((image.width // 2, image.height // 2))
    assert red > 240 and green < 15


@pytest.mark.parametrize("heading_lines", [["References"], []])
def test_reference_list_is_dropped_and_the_appendix_kept(heading_lines):
    references = [
        f"[{number}] A. Author, Sample Letters {number}, 1 (199{number}). doi:10.1234/cited.{number}"
        for number in (1, 2, 3)
    ]
    page = [
        *make_first_page(),
        *make_lines(LEFT_X, 400, heading_lines, "Helvetica-Bold", 11),
        *make_lines(LEFT_X, 420, references),
        *make_heading(LEFT_X, 500, "Appendix A"),
        *make_lines(LEFT_X, 520, wrap_text(make_prose("spare"), 110)),
    ]
    record = read_entry(build_pdf(page))
    assert get_body_texts(record) == [make_prose("first"), make_prose("spare")]
    assert (record.doi, record.year) == ("", None)


def test_paper_doi_is_preferred_to_a_cited_doi():
    notes = [
        *make_lines(LEFT_X, 660, ["Data are deposited at doi:10.1234/data.1"], size=7),
        *make_lines(LEFT_X, 690, ["https://doi.org/10.1234/Own.5"], size=7),
        *make_lines(LEFT_X, 720, ["Received 3 May 2018; published 2 June 2019"], size=7),
    ]
    record = read_entry(build_pdf(make_first_page() + notes))
    assert (record.doi, record.year) == ("10.1234/own.5", 2019)


def test_arxiv_stamp_gives_id_and_date():
    def draw_stamp(canvas):
        canvas.rotate(90)
        canvas.setFont("Times-Roman", 20)
        canvas.drawString(250, -30, "arXiv:2103.01234v2 [cond-mat.soft] 5 Jan 2022")

    record = read_entry(build_pdf([*make_first_page(), draw_stamp]))
    assert (record.title, record.arxiv, record.date) == (TITLE, "2103.01234", "2021-03")


def test_greek_letter_is_decoded_from_its_glyph_name():
    line = [
        *make_lines(LEFT_X, 400, ["We call the field"]),
        *make_lines(120, 400, ["aXb"], "Courier"),
        *make_lines(141, 400, ["from here on."]),
    ]
    pdf_bytes = build_pdf(make_first_page() + line, pageCompression=0).replace(b"(aXb)", b"(a\3b)")
    pdf_bytes = patch_courier_font(pdf_bytes, Encoding=make_encoding({"\3": "Psi1"}))
    assert get_body_texts(read_entry(pdf_bytes))[-1] == "We call the field aΨb from here on."


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["an experi-", "ment"], "an experiment"),
        (["the long-", "term trend, a long-term one"], "the long-term trend, a long-term one"),
        (["non-", "Abelian"], "non-Abelian"),
        (["two-", "and three-body"], "two- and three-body"),
        (["an eﬃcient ﬁlter"], "an efficient filter"),
        (["Schr¨odinger"], "Schrödinger"),
        (["https://example.org/a-", "b here"], "https://example.org/a-b here"),
    ],
)
def test_join_lines_undoes_hyphenation_ligatures_and_accents(lines, expected):
    assert join_lines(lines, count_words(lines)) == expected


def draw_scanned_page(canvas):
    """Fill the page with a gray image, as a scanner does."""
    canvas.drawImage(ImageReader(Image.new("L", (60, 80), 200)), 0, 0, PAGE_WIDTH, PAGE_HEIGHT)


@pytest.mark.parametrize(
    ("build_file", "expected_reason"),
    [
        (lambda: build_pdf([draw_scanned_page], [draw_scanned_page]), "scanned"),
        (lambda: build_pdf(make_first_page(), [draw_scanned_page], [draw_scanned_page]), "scanned"),
        (lambda: build_pdf([]), "no readable text"),
        (lambda: build_pdf(make_first_page(), encrypt="secret"), "encrypted"),
        (lambda: build_pdf(make_first_page())[:400], "broken"),
        (lambda: b"%PDF-1.7\nnothing else", "broken"),
    ],
)
def test_unreadable_file_is_rejected_with_a_reason(build_file, expected_reason):
    entry = read_entry(build_file())
    assert isinstance(entry, Rejection) and entry.location == "paper.pdf" and expected_reason in entry.reason


@pytest.mark.parametrize(
    ("limit_name", "value", "expected_reason"),
    [("TIMEOUT_SECONDS", 1e-5, "seconds"), ("MAX_FILE_BYTES", 100, "larger")],
)
def test_exceeded_limit_rejects_only_that_file(monkeypatch, limit_name, value, expected_reason):
    pdf_bytes = build_pdf(make_first_page())
    with monkeypatch.context() as patch:
        patch.setattr(pdf, limit_name, value)
        assert expected_reason in read_entry(pdf_bytes).reason
    assert isinstance(read_entry(pdf_bytes), Record)


@pytest.mark.parametrize(("x", "size"), [(15, 10), (LEFT_X - 12, 5)])
def test_line_number_is_not_mistaken_for_a_page_number(x, size):
    lines = wrap_text(make_prose("draft", 12), 100)
    pages = [[], [], []]
    for index, line in enumerate(lines):
        y = 90 + 24 * (index % 5)
        pages[index // 5] += make_lines(x, y, [str(index + 10)], size=size) + make_lines(LEFT_X, y, [line])
    assert get_body_texts(read_entry(build_pdf(make_front_matter(), *pages))) == [make_prose("draft", 12)]


def test_uppercase_authors_are_separated_from_inline_affiliations():
    byline = ["ANN ALPHA and BO BETA, Acme Works, Norway", "CARL GAMMA, Sample University, New Zealand"]
    page = [*make_first_page()[:2], *make_lines(LEFT_X, 150, byline, "Helvetica", 11), *make_first_page()[4:]]
    assert [author.family for author in read_entry(build_pdf(page)).authors] == ["Alpha", "Beta", "Gamma"]


def test_short_title_is_preferred_to_byline_with_superscripts_and_heading():
    page = [*make_lines(LEFT_X, 100, ["Slow Cooling"], "Helvetica-Bold", 18)]
    for x, name in ((LEFT_X, "Ann Alpha,"), (125, "Bob Betan,"), (200, "Cy Gamm,")):
        page += make_lines(x, 130, [name], "Helvetica", 13) + make_lines(x + 67, 125, ["1"], "Helvetica", 8)
    page += make_heading(LEFT_X, 170, "Abstract") + make_lines(LEFT_X, 185, wrap_text(ABSTRACT, 120), size=9)
    page += make_heading(LEFT_X, 260, "Why thin films crack as they cool") + make_lines(
        LEFT_X, 280, wrap_text(make_prose("a"), 110)
    )
    record = read_entry(build_pdf(page))
    assert (record.title, len(record.authors), record.abstract) == ("Slow Cooling", 3, ABSTRACT)
