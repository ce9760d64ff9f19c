"""Extracting the title, authors, abstract and keywords from the first pages."""

import math
import re
from itertools import chain, takewhile

from indexer.sources.formats.pdf.layout.blocks import SENTENCE_END_PATTERN, BlockKind, PdfBlock, is_same_size
from indexer.sources.formats.pdf.structure.authors import extract_authors, is_byline_with_superscripts
from indexer.sources.formats.pdf.text.dehyphenation import WordCounts, join_lines
from indexer.sources.formats.sections import (
    ABSTRACT_LABEL_PATTERN,
    AFFILIATION_PATTERN,
    KEYWORDS_LABEL_PATTERN,
    STANDARD_HEADING_PATTERN,
    split_keywords,
)

_FRONT_PAGE_COUNT = 3  # a cover sheet, a title page, and the abstract
_MAX_ABSTRACT_LENGTH = 5000
_MAX_LABEL_LENGTH = 40
_FOOTNOTE_MARKS_PATTERN = re.compile(r"\s*[*∗†‡⋆☆★✩][*∗†‡⋆☆★✩, ]*$")
_MASTHEAD_PATTERN = re.compile(
    r"(?:the |international )?(?:journal of|proceedings of|annals of|transactions on|arxiv:)"
    r"|.{0,40}\b(?:journal|letters|open access|articles?|papers?|communications?)$|.*(?:www\.|https?:)",
    re.I,
)
_BELOW_MASTHEAD_PATTERN = re.compile(r"journal homepage|contents lists? available", re.I)
_LEGAL_NOTICE_PATTERN = re.compile(
    r"©|creative commons|copyright|all rights reserved|licen[sc]e|citation:|cite this", re.I
)
_METADATA_LINE_PATTERN = re.compile(
    r"PACS|DOI\b|MSC\b|JEL\b|Subject (?:index|head)|CCS Concepts|(?:\d{4} )?Mathematics Subject|©|Received\b",
    re.I,
)
# The label of a part of a structured abstract.
_PART_LABEL_PATTERN = re.compile(
    r"(?:background|context|objectives?|aims?|purpose|design|methods?|methodology|results?"
    r"|(?:principal )?findings|conclusions?|interpretation|significance|discussion"
    r"|(?:trial )?registration|funding|introduction(?=:)|setting|participants)\b",
    re.I,
)


def extract_front_matter(
    blocks: list[PdfBlock], metadata_title: str
) -> tuple[dict[str, list[str]], list[PdfBlock]]:
    """Return the raw fields title, authors, abstract and keywords, and the blocks that remain for the body.

    `metadata_title` is the title in the file's metadata.
    """
    title = _find_title(
        [block for block in blocks if block.page_number == blocks[0].page_number], metadata_title
    )
    after_title = blocks[blocks.index(title[-1]) + 1 :] if title else blocks
    front_blocks = [block for block in after_title if block.page_number <= _FRONT_PAGE_COUNT]
    abstract = _find_abstract(front_blocks)
    keywords = _find_keywords([block for block in blocks if block.page_number <= _FRONT_PAGE_COUNT])
    before_abstract = front_blocks[: front_blocks.index(abstract[0])] if abstract else []
    byline_candidates = [
        block
        for block in (before_abstract if abstract else front_blocks[:3])
        if not (title and _is_above(block, title[0])) and not _is_prose(block)
    ]
    author_names, byline = extract_authors(byline_candidates)
    raw_fields = {
        "title": [" ".join(_strip_footnote_mark(block.text) for block in title)],
        "authors": author_names,
        "abstract": [_format_abstract(abstract)],
        "keywords": _parse_keywords(keywords),
    }
    # Prose before the abstract belongs to the body: some journals print their abstract in a box.
    front_matter = [
        *(block for block in before_abstract if not _is_prose(block)),
        *byline,
        *abstract,
        *keywords,
    ]
    last_front_page = abstract[0].page_number if abstract else 1
    body_blocks = [
        block
        for block in after_title
        if block not in front_matter
        and not (block.page_number <= last_front_page and _is_aside_or_metadata(block))
    ]
    return raw_fields, body_blocks


def _is_above(block: PdfBlock, other: PdfBlock) -> bool:
    """Return True if `block` ends above `other` or is on an earlier page."""
    return (block.page_number, block.bottom) < (other.page_number, other.top)


def _is_aside_or_metadata(block: PdfBlock) -> bool:
    """Return True if `block` is an aside, a line of publication metadata, or a contact address."""
    return block.kind is BlockKind.ASIDE or bool(
        len(block.text) < 400 and (_METADATA_LINE_PATTERN.match(block.text) or "@" in block.text)
    )


def _normalize_title(text: str) -> str:
    """Return `text` in lower case, without spaces and punctuation."""
    return re.sub(r"\W", "", text).lower()


def _find_title(page_blocks: list[PdfBlock], metadata_title: str) -> list[PdfBlock]:
    """Return the title's blocks among those of the first page: the largest text that is not the masthead."""
    abstract_top = max(
        (block.top for block in page_blocks[2:] if ABSTRACT_LABEL_PATTERN.fullmatch(block.text)),
        default=math.inf,
    )
    scores = [
        _score_title(block, next_block, abstract_top, metadata_title)
        for block, next_block in zip(page_blocks, [*page_blocks[1:], None], strict=True)
    ]
    if not max(scores):
        return []
    best_block = page_blocks[scores.index(max(scores))]
    # Small text in a margin may come between the title's lines.
    candidates = [block for block in page_blocks if block.size == best_block.size]
    start = end = candidates.index(best_block)
    while end + 1 < len(candidates) and _is_title_continuation(candidates[end], candidates[end + 1]):
        end += 1
    while start and _is_title_continuation(candidates[start - 1], candidates[start]):
        start -= 1
    return candidates[start : end + 1]


def _score_title(
    block: PdfBlock, next_block: PdfBlock | None, abstract_top: float, metadata_title: str
) -> float:
    """Return the font size of `block`, weighted by how likely it is to be the title; 0 if it cannot be.

    `metadata_title` only raises the score of a matching block, because it is often wrong.
    """
    normalized_text, word_count = _normalize_title(block.text), len(block.text.split())
    if sum(map(str.isalpha, normalized_text)) < 4 or len(normalized_text) > 400 or block.is_caption:
        return 0
    if is_byline_with_superscripts(block) or block.top > abstract_top:
        return block.size * 0.5
    is_masthead = (
        _MASTHEAD_PATTERN.match(block.text)
        or STANDARD_HEADING_PATTERN.fullmatch(block.text)
        or (next_block and _BELOW_MASTHEAD_PATTERN.search(next_block.text))
    )
    matches_metadata = _normalize_title(metadata_title).startswith(normalized_text)
    if len(normalized_text) > 15 and word_count > 2 and matches_metadata and not is_masthead:
        return block.size * 1.5
    if is_masthead and word_count < 9:
        return block.size * 0.5
    if len(normalized_text) < 20 and word_count < 4:
        return block.size * 0.6
    return block.size


def _is_title_continuation(upper: PdfBlock, lower: PdfBlock) -> bool:
    """Return True if `lower` is directly below `upper` and continues the same title."""
    is_same_style = upper.lines[-1].font == lower.lines[0].font or lower.size > 13
    return is_same_style and abs(lower.top - upper.bottom) < lower.size and len(lower.text) < 200


def _strip_footnote_mark(title: str) -> str:
    """Return `title` without a trailing star or dagger, or "a)" where no parenthesis is open."""
    return _FOOTNOTE_MARKS_PATTERN.sub("", title if "(" in title else title.removesuffix("a)"))


def _is_prose(block: PdfBlock, min_word_count: int = 20) -> bool:
    """Return True if `block` is sentences, and not names, addresses, a caption or a legal notice."""
    words = block.text.split()
    return (
        len(words) >= min_word_count
        and sum(word.islower() for word in words) > 0.55 * len(words)
        and not block.is_caption
        and not _LEGAL_NOTICE_PATTERN.search(block.text[:150])
    )


def _find_abstract(blocks: list[PdfBlock]) -> list[PdfBlock]:
    """Return the abstract's blocks: from its label, or else from the first prose before the first section."""
    before_body = list(takewhile(lambda block: not _is_first_section_heading(block), blocks))
    labels = [
        block
        for block in blocks
        if ABSTRACT_LABEL_PATTERN.match(block.text) and (block in before_body or block.page_number == 1)
    ]
    first = next(chain(labels, filter(_is_prose, before_body)), None)
    if first is None:
        return []
    abstract = [first]
    # The font size of the abstract's text. It is None while only labels have been seen.
    text_size = None if ABSTRACT_LABEL_PATTERN.fullmatch(first.text) else first.size
    for block in blocks[blocks.index(first) + 1 :]:
        if text_size is None:
            if _is_first_section_heading(block):
                break
            if _is_prose(block, min_word_count=8) or _PART_LABEL_PATTERN.match(block.text):
                abstract.append(block)
                text_size = block.size if len(block.text) > _MAX_LABEL_LENGTH else None
            continue
        has_text_size = is_same_size(block.size, text_size)
        if (
            block.size < text_size
            and not has_text_size
            and not SENTENCE_END_PATTERN.search(abstract[-1].text)
        ):
            continue  # a footnote below an abstract that continues in the next column
        if not (has_text_size or block.kind is BlockKind.HEADING):
            break
        if not _is_abstract_continuation(abstract, block, has_label=bool(labels)):
            break
        abstract.append(block)
    return abstract


def _is_first_section_heading(block: PdfBlock) -> bool:
    """Return True if `block` is the heading "Introduction" or one numbered 1, and not an affiliation."""
    is_first = re.match(r"(?:[1I]\.? *)?introduction|[1I]\.? +[^\W\d]", block.text, re.I)
    return block.kind is BlockKind.HEADING and bool(is_first) and not AFFILIATION_PATTERN.search(block.text)


def _is_abstract_continuation(abstract: list[PdfBlock], block: PdfBlock, has_label: bool) -> bool:
    """Return True if `block` continues `abstract`. `has_label` says whether the paper labels its abstract."""
    previous = abstract[-1]
    if KEYWORDS_LABEL_PATTERN.match(block.text) or _METADATA_LINE_PATTERN.match(block.text):
        return False
    if sum(len(other.text) for other in abstract) > _MAX_ABSTRACT_LENGTH:
        return False
    if part_label := _PART_LABEL_PATTERN.match(block.text):
        earlier_labels = [
            match[0].lower()
            for other in abstract
            if (match := _PART_LABEL_PATTERN.match(ABSTRACT_LABEL_PATTERN.sub("", other.text)))
        ]
        if earlier_labels:  # a repeated label is a heading of the body
            return part_label[0].lower() not in earlier_labels
    if block.kind is BlockKind.HEADING or STANDARD_HEADING_PATTERN.match(block.text):
        return False
    if not SENTENCE_END_PATTERN.search(previous.text):
        return True
    is_adjacent = (
        block.lines[0].column_id == previous.lines[0].column_id and block.top - previous.bottom < block.size
    )
    return is_adjacent and (has_label or block.kind is BlockKind.ASIDE)


def _format_abstract(blocks: list[PdfBlock]) -> str:
    """Return the text of the abstract's `blocks` without its label, with each labeled part on a new line."""
    texts = [
        f"{block.text.rstrip(':.')}:"
        if len(block.text) <= _MAX_LABEL_LENGTH and _PART_LABEL_PATTERN.match(block.text)
        else block.text
        for block in blocks
    ]
    text = join_lines(texts, WordCounts())
    if label := ABSTRACT_LABEL_PATTERN.match(text):
        text = text[label.end() :]
    space_before_part = rf"(?<=\.) (?=(?-i:[A-Z]))(?={_PART_LABEL_PATTERN.pattern}[\w /]{{0,25}}: )"
    return re.sub(space_before_part, "\n", text, flags=re.I)


def _find_keywords(blocks: list[PdfBlock]) -> list[PdfBlock]:
    """Return the block that starts with a keywords label, and the next block too if the label is alone."""
    for index, block in enumerate(blocks):
        if (label := KEYWORDS_LABEL_PATTERN.match(block.text)) and not block.text[0].islower():
            block_count = 2 if label.end() == len(block.text) else 1
            keyword_blocks = blocks[index : index + block_count]
            return keyword_blocks if len(keyword_blocks[-1].text) < 400 else []
    return []


def _parse_keywords(blocks: list[PdfBlock]) -> list[str]:
    """Return the keywords in `blocks`, which are separated by punctuation or printed one per line."""
    keywords = split_keywords(" ".join(block.text for block in blocks))
    lines = [line.text for block in blocks for line in block.lines]
    return lines[1:] if len(keywords) == 1 and len(lines) > 2 else keywords
