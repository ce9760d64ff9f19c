"""The PDF reader's formulas and math symbols, on synthetic PDFs."""

import pytest
from pypdf.generic import ArrayObject, DecodedStreamObject, NameObject, NumberObject
from reportlab.pdfbase.pdfmetrics import stringWidth

from indexer.sources.formats.pdf.text import symbols
from tests.indexer.sources.formats.pdf.synthetic_pdf import (
    LEFT_X,
    PAGE_HEIGHT,
    RIGHT_X,
    build_pdf,
    get_body_texts,
    make_encoding,
    make_first_page,
    make_lines,
    make_prose,
    patch_courier_font,
    read_entry,
    wrap_text,
)

ORIGIN_X, ORIGIN_Y = 120, 400  # where a formula starts, on its baseline
ROMAN_FONT = "Times-Roman"


def make_text(x, rise, text, size=10, font=ROMAN_FONT):
    """Return a page item for `text`, `x` points to the right of the origin and `rise` points above it."""
    return (ORIGIN_X + x, ORIGIN_Y - rise, text, font, size)


def make_centered_text(center_x, rise, text, size=10, font=ROMAN_FONT):
    return make_text(center_x - stringWidth(text, font, size) / 2, rise, text, size, font)


def make_bar(left, right, rise=2.5):
    """Return a page item that draws a horizontal bar, positioned relative to the origin."""
    y = PAGE_HEIGHT - ORIGIN_Y + rise - 0.2
    return lambda canvas: canvas.rect(ORIGIN_X + left, y, right - left, 0.4, stroke=0, fill=1)


def make_sentence(formula, width):
    """Return the page items of a sentence around the items `formula`, which are `width` points wide."""
    return [make_text(-63, 0, "We then obtain"), *formula, make_text(width + 3, 0, "in every sample.")]


def read_formula(pdf_bytes):
    """Return the text that the reader gives for the formula in a sentence from `make_sentence`."""
    sentence = get_body_texts(read_entry(pdf_bytes))[-1]
    return sentence.removeprefix("We then obtain").removesuffix("in every sample.").strip()


# expected text -> (page items, width in points)
FORMULAS = {
    "(a + b)/c": ([make_centered_text(10, 7, "a + b"), make_bar(0, 20), make_centered_text(10, -7, "c")], 20),
    "1/2": ([make_centered_text(2, 4, "1", 7), make_bar(0, 4), make_centered_text(2, -3.5, "2", 7)], 4),
    "(1/n)/4": (
        [
            make_centered_text(4, 11, "1", 7),
            make_bar(2, 6, 9.5),
            make_centered_text(4, 4.5, "n", 7),
            make_bar(0, 8),
            make_centered_text(4, -7, "4"),
        ],
        8,
    ),
    "A_{12}^{tree}": (
        [make_text(0, 0, "A"), make_text(7.5, 4, "tree", 7), make_text(7.3, -2.5, "12", 7)],
        18,
    ),
    "lim_{t=0} f": (
        [make_centered_text(7, 0, "lim"), make_centered_text(7, -7, "t=0", 7), make_text(17, 0, "f")],
        20,
    ),
    "10^5": ([make_text(0, 0, "10"), make_text(10, 4, "5", 7)], 14),
    "e^{+kt}": ([make_text(0, 0, "e"), make_text(4.5, 4, "+kt", 7)], 14),
    "Â": ([make_text(0, 0, "A"), make_text(2, 2.5, "ˆ")], 7),
    "3.1±0.2": ([make_text(0, 0, "3.1+0.2"), make_bar(12.5, 18.1, -1.2)], 31),
}


@pytest.mark.parametrize("is_drawn_backwards", [False, True])
@pytest.mark.parametrize("expected", FORMULAS)
def test_formula_is_linearized_in_reading_order(expected, is_drawn_backwards):
    formula, width = FORMULAS[expected]
    sentence = make_sentence(formula[::-1] if is_drawn_backwards else formula, width)
    assert read_formula(build_pdf(make_first_page() + sentence)) == expected


@pytest.mark.parametrize(("base", "superscript"), [("Ca", "2+"), ("21", "st")])
def test_charge_and_ordinal_stay_in_their_word(base, superscript):
    formula = [make_text(0, 0, base), make_text(stringWidth(base, ROMAN_FONT, 10), 4, superscript, 7)]
    assert read_formula(build_pdf(make_first_page() + make_sentence(formula, 19))) == base + superscript


def test_underlined_word_is_not_a_numerator():
    lines = [make_text(0, 0, "We saw no cracks in it,"), make_text(0, -12, "We say no cracks in it.")]
    record = read_entry(build_pdf([*make_first_page(), *lines, make_bar(34, 44.5, -1.5)]))
    assert get_body_texts(record)[-1] == "We saw no cracks in it, We say no cracks in it."


def build_pdf_with_font(text, width, **font_entries):
    """Return a PDF whose formula is `text`, `width` points wide, in a font that has `font_entries`."""
    pdf_bytes = build_pdf(make_first_page() + make_sentence([make_text(0, 0, text, font="Courier")], width))
    return patch_courier_font(pdf_bytes, **font_entries)


@pytest.mark.parametrize(("width", "expected"), [(833, "=−μ"), (600, "52m")])
def test_pi_font_symbols_declared_as_digits_are_detected_by_width(width, expected):
    unicode_map = DecodedStreamObject()
    unicode_map.set_data(b"begincmap 1 beginbfrange <20> <7E> <0020> endbfrange endcmap")
    pdf_bytes = build_pdf_with_font(
        "52m",
        3 * width / 100,
        BaseFont=NameObject("/AdvP1234"),
        Encoding=make_encoding({"5": "equal", "2": "endash"}),
        ToUnicode=unicode_map,
        FirstChar=NumberObject(32),
        LastChar=NumberObject(126),
        Widths=ArrayObject([NumberObject(width)] * 95),
    )
    assert read_formula(pdf_bytes) == expected


def test_tex_symbol_is_decoded_by_name_and_not_by_code():
    font_encoding = make_encoding({"&": "greaterorsimilar", ".": "unheardof"})
    assert (
        read_formula(build_pdf_with_font("&.", 12, BaseFont=NameObject("/MSAM10"), Encoding=font_encoding))
        == "≳"
    )


@pytest.mark.parametrize(
    ("declared", "width", "height", "expected"),
    [("¼", 0.77, 0.23, "="), ("¼", 0.75, 0.69, "¼"), ("ð", 0.39, 1.0, "("), ("ð", 0.5, 0.7, "ð")],
)
def test_recoded_symbol_is_distinguished_from_a_letter_by_its_shape(declared, width, height, expected):
    assert symbols.SymbolCorrector().correct_character(declared, "AdvP1234", width, height) == expected


def test_symbol_tables_decode_private_use_codes_glyph_names_and_omx_codes():
    assert [symbols.SYMBOL_REPLACEMENTS[glyph] for glyph in "\uf06d\uf0b1\uf0a3\uf8f6"] == list("μ±≤)")
    assert [
        symbols.decode_glyph_name(name) for name in ("/summationdisplay", "/parenleftBigg", "/Xi1")
    ] == list("∑(Ξ")
    assert [symbols.decode_glyph_code("CMEX10", code, has_name=False) for code in (0x58, 0x5A, 0x70)] == list(
        "∑∫√"
    )


def test_equation_keeps_its_number_and_its_full_stop_ends_the_paragraph():
    first_lines, second_lines = (
        wrap_text(make_prose("first", 2) + " Its weight is"),
        wrap_text(make_prose("second", 2)),
    )
    y = 90 + 12 * len(first_lines)
    page = [
        *make_lines(LEFT_X, 90, first_lines),
        *make_lines(120, y + 10, ["w = 0.115 + 0.043."]),
        *make_lines(270, y + 28, ["(1)"]),
        *make_lines(LEFT_X + 12, y + 50, second_lines[:1]),
        *make_lines(LEFT_X, y + 62, second_lines[1:]),
    ]
    assert get_body_texts(read_entry(build_pdf(make_first_page(), page)))[1:] == [
        make_prose("first", 2) + " Its weight is w = 0.115 + 0.043. (1)",
        make_prose("second", 2),
    ]


def test_equation_after_a_full_stop_is_kept():
    page = [*make_first_page(), *make_lines(200, 350, ["w = a + b."]), *make_lines(480, 350, ["(1)"])]
    assert get_body_texts(read_entry(build_pdf(page))) == [make_prose("first") + " w = a + b. (1)"]


def test_aligned_formulas_are_not_mistaken_for_the_gutter():
    def make_page(marker, formulas=()):
        """Return a page of two columns. The right one ends with `formulas`, or with prose."""
        left_lines, right_lines = wrap_text(make_prose(marker, 6)), wrap_text(make_prose(marker.upper(), 1))
        lower_right = make_lines(RIGHT_X + 30, 330, formulas) or make_lines(
            RIGHT_X, 330, wrap_text(make_prose("other"))
        )
        return [*make_lines(LEFT_X, 300, left_lines), *make_lines(RIGHT_X, 300, right_lines), *lower_right]

    formulas = [f"x{number} = (a + b + c + d) (a + {number})," for number in range(5)]
    pages = [make_page(marker) for marker in ("one", "two", "three", "four")]
    text = " ".join(
        get_body_texts(read_entry(build_pdf(make_first_page(), *pages, make_page("five", formulas))))
    )
    assert f"{make_prose('five', 6)} {make_prose('FIVE', 1)} {formulas[0]}" in text
