"""Segmentation of plain text and Markdown into headings, paragraphs and captions."""

import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token
from msgspec import Struct

from facetry.text.normalization import normalize_line
from indexer.sources.formats.sections import (
    REFERENCES_HEADING_PATTERN,
    SECTION_NUMBER_PATTERN,
    STANDARD_HEADING_PATTERN,
)

# A front-matter key, or the label of a line before the first section -> its raw field.
FIELD_BY_LABEL = {
    name: name for name in ("title", "abstract", "keywords", "doi", "pmid", "pmcid", "arxiv", "journal")
}
FIELD_BY_LABEL |= {
    "author": "authors",
    "authors": "authors",
    "date": "date",
    "year": "date",
    "tags": "keywords",
}
LABELLED_LINE_PATTERN = re.compile(rf"({'|'.join(FIELD_BY_LABEL)}) ?: ?(.+)", re.I)
_MATH_PATTERN = re.compile(r"\$\$[^$]+\$\$|\$[^\s$][^$\n]*(?<!\s)\$")
_SENTENCE_END_PATTERN = re.compile(r"[.?!:。][\"'”’)\]]*$")
_TEMPLATE_BY_TOKEN_TYPE = {
    "text": "{}",
    "text_special": "{}",
    "code_inline": "{}",
    "softbreak": "\n",
    "hardbreak": "\n",
}
_MAX_HEADING_LENGTH = 100
_MAX_WRAP_WIDTH = 130  # text with longer lines is not hard-wrapped


class TextBlock(Struct, frozen=True):
    """A heading, a paragraph or a caption. `text` retains its line breaks."""

    text: str
    heading_level: int = 0  # 0 if the block is not a heading
    page: int | None = None
    is_caption: bool = False


def parse_markdown(text: str) -> Iterator[TextBlock]:
    """Yield the headings, paragraphs and image captions of the Markdown `text`, without code and tables."""
    # Escape formulas, so that the asterisks and backslashes of TeX are not parsed as Markdown.
    text = _MATH_PATTERN.sub(lambda formula: re.sub(r"[\\*_\[<`]", r"\\\g<0>", formula[0]), text)
    for previous_token, token in pairwise([Token("", "", 0), *MarkdownIt().enable("table").parse(text)]):
        if token.type == "html_block":
            yield TextBlock(normalize_line(re.sub(r"(?s)<!--.*?(?:-->|\Z)|<[^<>]*>", " ", token.content)))
        elif previous_token.type == "heading_open":
            yield TextBlock(_get_inline_text(token), int(previous_token.tag[1]))
        elif previous_token.type == "paragraph_open":
            yield TextBlock(_get_inline_text(token))
            images = (child for child in token.children or () if child.type == "image")
            yield from (TextBlock(_get_inline_text(image), is_caption=True) for image in images)


def _get_inline_text(token: Token) -> str:
    """Return the text of a Markdown inline `token` without formatting."""
    return "".join(
        _TEMPLATE_BY_TOKEN_TYPE.get(child.type, "").format(child.content) for child in token.children or ()
    ).strip()


def parse_plain_text(text: str) -> Iterator[TextBlock]:
    """Yield the headings and paragraphs of `text`, with page numbers if it has form feeds."""
    pages = text.split("\f")
    for page_number, page in enumerate(pages, 1):
        for chunk in re.split(r"\n\s*\n", page):
            for lines in _split_paragraphs(
                [line.strip() for line in chunk.split("\n") if re.search(r"[^\s=_*-]", line)]
            ):
                level = _get_heading_level(lines[0]) if len(lines) == 1 else 0
                yield TextBlock("\n".join(lines), level, page_number if len(pages) > 1 else None)


def _split_paragraphs(lines: list[str]) -> Iterator[list[str]]:
    """Yield the lines of each paragraph in `lines`. A paragraph ends with a sentence on a short line."""
    width = max(map(len, lines), default=0)
    start = 0
    for end, (line, next_line) in enumerate(pairwise([*lines, ""]), 1):
        is_hard_break = width > _MAX_WRAP_WIDTH or len(line) + len(next_line.partition(" ")[0]) < 0.7 * width
        is_first_line, ends_sentence = end - 1 == start, _SENTENCE_END_PATTERN.search(line)
        if (
            (is_hard_break and (ends_sentence or is_first_line) and not next_line[:1].islower())
            or not next_line
            or (ends_sentence and _get_heading_level(next_line))
            or (is_first_line and STANDARD_HEADING_PATTERN.fullmatch(line))
        ):
            yield lines[start:end]
            start = end


def _get_heading_level(line: str) -> int:
    """Return the level of the plain-text heading `line`, or 0 if it is not a heading."""
    if STANDARD_HEADING_PATTERN.fullmatch(line) or REFERENCES_HEADING_PATTERN.fullmatch(line):
        return 1
    if len(line) > _MAX_HEADING_LENGTH or line[-1] in ".,;?!" or not re.search(r"[^\W\d]{4}", line):
        return 0
    if section_number := SECTION_NUMBER_PATTERN.match(line):
        return section_number[0].strip(". ").count(".") + 1
    return int(line.isupper() and not LABELLED_LINE_PATTERN.match(line))
