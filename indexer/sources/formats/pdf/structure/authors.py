"""Extracting the authors' names from the byline, without degrees, footnote marks and affiliations."""

import re
from itertools import takewhile

from indexer.sources.formats.pdf.layout.blocks import PdfBlock
from indexer.sources.formats.pdf.layout.columns import TextLine
from indexer.sources.formats.pdf.text.dehyphenation import WordCounts, join_lines
from indexer.sources.formats.pdf.text.words import PdfWord
from indexer.sources.formats.sections import AFFILIATION_PATTERN

_COMPANY_PATTERN = re.compile(r"\b(?:Inc|Ltd|LLC|GmbH|Corp(?:oration)?|Labs?|Research|Technologies)\b")
_DEGREE_PATTERN = re.compile(
    r"\b(?:M\.?D|Ph\.?D|MSc|MPH|BSc|MBBS|RN|(?:(?:Senior|Student|Life) )?(?:Member|Fellow),? IEEE)\b\.?"
)
_NAME_PATTERN = re.compile(
    r"(?:[^\W\d_a-z][\w.'’-]* ?|(?:de|del|della|der|den|van|von|da|di|dos|du|la|le|ter|ten|al|el) ){2,6}"
)


def extract_authors(blocks: list[PdfBlock]) -> tuple[list[str], list[PdfBlock]]:
    """Return the author names in `blocks`, and the blocks that hold them.

    Later lines of names must have the font and size of the first, as they may alternate with affiliations.
    """
    names: list[str] = []
    byline_blocks, byline_style = [], None
    for block in blocks:
        style = byline_style or (block.lines[0].size, block.lines[0].font)
        lines = [line for line in block.lines if (line.size, line.font) == style]
        if block_names := _parse_uppercase_names(block) or _parse_name_list(lines):
            names += [name.title() if name.isupper() else name for name in block_names]
            byline_blocks.append(block)
            byline_style = style
    return names, byline_blocks


def is_byline_with_superscripts(block: PdfBlock) -> bool:
    """Return True if `block` has three or more names and affiliation marks, which no title has."""
    superscript_count = sum(_is_superscript(word, line) for line in block.lines for word in line.words)
    return superscript_count > 2 and len(_parse_name_list(list(block.lines))) > 2


def _parse_uppercase_names(block: PdfBlock) -> list[str]:
    """Return the names in a byline of ACM's style, one author a line: "ANN ALPHA, Sample University"."""
    items_per_line = [_split_byline(_format_byline(line)) for line in block.lines]
    names_per_line = [
        list(takewhile(lambda item: item.isupper() and _is_person_name(item), items))
        for items in items_per_line
    ]
    has_affiliations = all(
        len(names) < len(items) for names, items in zip(names_per_line, items_per_line, strict=True) if names
    )
    if not (names_per_line[0] and has_affiliations) or block.text.isupper():
        return []
    return [name for names in names_per_line for name in names]


def _parse_name_list(lines: list[TextLine]) -> list[str]:
    """Return the names in `lines` before the first affiliation, or [] unless most items there are names."""
    line_texts = list(map(_format_byline, lines))
    text = join_lines(line_texts, WordCounts())
    if affiliation := AFFILIATION_PATTERN.search(text):
        name_lines = list(takewhile(lambda line: not AFFILIATION_PATTERN.search(line), line_texts))
        text = join_lines(name_lines, WordCounts()) or text[: affiliation.start()].rpartition(",")[0]
    items = _split_byline(text)
    names = list(filter(_is_person_name, items))
    return (
        [name for name in names if not _COMPANY_PATTERN.search(name)] if len(names) > len(items) / 2 else []
    )


def _split_byline(text: str) -> list[str]:
    """Return the items of the list `text`, without degrees, parentheses and items under four characters."""
    text = _DEGREE_PATTERN.sub("", re.sub(r"\([^()]*\)|^[Bb]y ", "", join_lines([text], WordCounts())))
    items = map(str.strip, re.split(r"[,;·•|&]| \. |\b(?:and|AND)\b", text))
    return [item for item in items if len(item) > 3]


def _is_person_name(text: str) -> bool:
    """Return True if `text` is two to six capitalized words, initials or name particles."""
    return _NAME_PATTERN.fullmatch(text) is not None and " " in text.replace(".", " ")


def _is_superscript(word: PdfWord, line: TextLine) -> bool:
    return word.size < 0.85 * line.size and word.baseline < line.baseline - 0.1 * line.size


def _format_byline(line: TextLine) -> str:
    """Return the text of `line` with a comma for each superscript, footnote mark and wide gap."""
    text, previous_right = "", line.left
    for word in line.words:
        gap_em = (word.left - previous_right) / line.size
        if _is_superscript(word, line):
            text += ","
        elif gap_em > 1.2:
            text += "," + word.text
        else:
            text += " " + word.text if word.has_space_before or gap_em > 0.2 else word.text
        previous_right = word.right
    return re.sub(r"[*∗†‡§¶⋆✉\d]", ",", text) + ("," if line.cell_count > 1 else "")
