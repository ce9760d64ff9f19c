"""Tests of the plain text and Markdown reader."""

import io

import pytest

from facetry.errors import InputError
from facetry.models.record import Author, Paragraph
from indexer.sources.formats import text

PLAIN_TEXT = """Cracks in thin films

Authors: Ann Alpha and Bo Béta
DOI: 10.1234/abc

Abstract
We cool films and count their cracks.

1. Introduction

Films crack as they cool, and the reasons for this have been argued over
for many years.

1.1 Earlier work

Little was measured.

References

A cited paper. doi:10.1234/cited
"""


def read_paper(content, name="paper.txt"):
    (entry,) = text.read_text(io.BytesIO(content if isinstance(content, bytes) else content.encode()), name)
    return entry


def test_plain_text_yields_metadata_and_sections():
    record = read_paper(PLAIN_TEXT)
    assert (record.title, record.doi) == ("Cracks in thin films", "10.1234/abc")
    assert record.authors == (Author("Alpha", "Ann"), Author("Béta", "Bo"))
    assert record.abstract == "We cool films and count their cracks."
    assert [(paragraph.section, paragraph.text[-15:]) for paragraph in record.full_text] == [
        ("Introduction", "for many years."),
        ("Introduction > Earlier work", "e was measured."),
    ]


@pytest.mark.parametrize(
    "content",
    [
        PLAIN_TEXT.encode("utf-16"),
        PLAIN_TEXT.encode("utf-8-sig"),
        PLAIN_TEXT.replace("\n", "\r\n").encode("cp1252"),
        PLAIN_TEXT.replace("\n\n", "\n"),
    ],
    ids=["utf-16", "bom", "windows", "no blank lines"],
)
def test_encoding_and_line_layout_do_not_affect_record(content):
    assert read_paper(content) == read_paper(PLAIN_TEXT)


def test_file_name_is_default_title_and_identifier():
    record = read_paper("Films crack.\fThey also peel.", "papers/2103.01234v2.txt")
    assert (record.title, record.arxiv) == ("2103.01234v2", "2103.01234")
    assert record.full_text == (Paragraph("Films crack.", page=1), Paragraph("They also peel.", page=2))


def test_markdown_yields_metadata_formulas_and_captions():
    record = read_paper(
        "# Cracks in *thin* films\n\n## Abstract\n\nThey crack.\n\n**Keywords:** films, cracks\n\n"
        "## Methods\n\n<!-- to do -->\n\nWe [cooled](https://example.org) them to $T_a*b\\,c*d$.\n\n"
        "![The oven](oven.png)\n\n```\n# code\n```\n\n## References\n\n1. A cited paper.\n",
        "paper.md",
    )
    assert (record.title, record.abstract, record.keywords) == (
        "Cracks in thin films",
        "They crack.",
        ("films", "cracks"),
    )
    assert record.full_text == (
        Paragraph("We cooled them to $T_a*b\\,c*d$.", "Methods"),
        Paragraph("The oven", "Methods", caption=True),
    )


def test_color_codes_and_no_break_spaces_do_not_hide_heading():
    assert read_paper("\x1b[32m#\xa0Cracks\x1b[0m\n\nThey peel.", "a.md").title == "Cracks"


def test_yaml_front_matter_is_parsed():
    record = read_paper(
        "---\ntitle: Cracks\nauthor:\n  - name: Ann Alpha\n  - Bo Beta\n"
        "date: 2020-05-01\n---\n# Methods\nIce.",
        "a.md",
    )
    assert (record.title, record.date, len(record.authors)) == ("Cracks", "2020-05-01", 2)
    assert record.full_text == (Paragraph("Ice.", "Methods"),)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"ab\0\1\2cd\0\0\0\xff", "not text"), ("---\ntitle: [a\n---\n", "YAML"), ("---\n", "no text")],
)
def test_invalid_file_raises_input_error(content, cause):
    with pytest.raises(InputError, match=cause):
        read_paper(content, "a.md")


@pytest.mark.parametrize(
    ("name", "front_matter"),
    [
        ("a.txt", "Cracks in thin films\nAnn Alpha, Bo Béta\nSample University\n\nAbstract\n"),
        ("a.txt", "Cracks in thin films\nAnn Alpha, Bo Béta\nSample University\nAbstract\n"),
        (
            "a.txt",
            "Cracks in\nthin films\nAnn Alpha¹ and Bo Béta²\n¹Sample University, Norway.\n\nAbstract\n",
        ),
        ("a.txt", "Cracks in thin films\nAuthors: Ann Alpha, Bo Béta\n\nAbstract\n"),
        ("a.md", "# Cracks in thin films\n\nAnn Alpha, Bo Béta\n\n## Abstract\n\n"),
        ("a.md", "# Cracks in thin films\n\n*By Ann Alpha*\nann@example.org\n\nBo Béta\n\n## Abstract\n\n"),
    ],
)
def test_byline_below_title_is_parsed(name, front_matter):
    record = read_paper(f"{front_matter}They crack.", name)
    assert (record.title, record.abstract, record.full_text) == ("Cracks in thin films", "They crack.", ())
    assert record.authors == (Author("Alpha", "Ann"), Author("Béta", "Bo"))


@pytest.mark.parametrize(
    "title",
    [
        "Cracks Across Thin\nBrittle Coatings",
        "Cracked films from\nNew Zealand",
        "Cracked films\nA Cohort Study",
    ],
)
def test_second_title_line_is_not_parsed_as_byline(title):
    record = read_paper(f"{title}\n\nThey crack.")
    assert (record.title, record.authors) == (title.replace("\n", " "), ())


def test_sentence_below_byline_is_not_dropped_as_affiliation():
    sentence = "We cooled films at Sample University until they cracked."
    assert read_paper(f"# Cracked films\n\nAnn Alpha\n\n{sentence}", "a.md").full_text == (
        Paragraph(sentence),
    )
