"""Extracting a paper's DOI, arXiv id and year. Doubtful DOIs are omitted: a cited one merges two papers."""

import re
from collections import Counter
from itertools import pairwise, takewhile

from indexer.sources.formats.pdf.layout.blocks import BlockKind, PdfBlock
from indexer.sources.formats.sections import REFERENCES_HEADING_PATTERN
from indexer.sources.metadata.identifiers import normalize_doi

_ARXIV_STAMP_PATTERN = re.compile(r"arXiv: ?(\S+?v\d+) ?(?:\[|\d)")
_DOI_LABEL_PATTERN = re.compile(
    r"(?:doi|digital object identifier|https?://(?:dx\.)?doi\.org)\b|citation|(?:to |please )?cite", re.I
)
_PUBLISHER_NOTE_PATTERN = re.compile(
    r"©|copyright|cite this|this article|published|\bISSN\b|Reference Format", re.I
)
_OTHER_WORK_PATTERN = re.compile(
    r"^\W?\d{1,2}[\].)]? ?[A-Z]|\b(?:see|original article|refers to|erratum|correction to|comment(?:ary)? on"
    r"|data ?sets?|data availability|deposited|dryad|zenodo|figshare)\b",
    re.I,
)
_YEAR_REGEX = r"(?<![\d./-])((?:19|20)\d\d)(?![\d/]|-\d)"
# Best first: the dates of publication, then those of the manuscript.
_DATED_NOTE_PATTERNS = [
    re.compile(rf"{cue}.{{0,{max_distance}}}?{_YEAR_REGEX}", re.I)
    for cue, max_distance in [
        ("(?:citation:|cite this)", 300),
        ("published", 30),
        ("(?:©|copyright)", 30),
        ("accepted", 25),
        ("dated", 25),
        ("received", 25),
    ]
]


def extract_identifiers(
    blocks: list[PdfBlock], margin_texts: list[str], rotated_text: str, metadata: dict[str, str]
) -> dict[str, list[str]]:
    """Return the raw fields doi, arxiv and date of a paper, each as a list of candidates, best first.

    `margin_texts` are its headers and footers, `rotated_text` is from its first page, and `metadata` is the
    file's information dictionary.
    """
    first_page = list(
        takewhile(
            lambda block: block.page_number == 1 and not REFERENCES_HEADING_PATTERN.fullmatch(block.text),
            blocks,
        )
    )
    margin_texts = [text for text in margin_texts if not re.search("download", text, re.I)]
    arxiv_ids = _ARXIV_STAMP_PATTERN.findall(rotated_text)
    return {
        "doi": _find_doi_candidates(first_page, margin_texts, metadata) + _find_last_page_dois(blocks),
        "arxiv": arxiv_ids,
        # A preprint's id dates it better than the day on which it was last typeset.
        "date": [] if arxiv_ids else _find_years(first_page, margin_texts)[:1],
    }


def _find_doi_candidates(
    first_page: list[PdfBlock], margin_texts: list[str], metadata: dict[str, str]
) -> list[str]:
    """Return texts that may hold the paper's DOI, best first: from margins, first page and file metadata."""
    margin_dois = [doi for doi, _ in Counter(map(normalize_doi, margin_texts)).most_common()]
    top = min((block.top for block in first_page), default=0)
    bottom = max((block.bottom for block in first_page), default=0)
    page_texts = [block.text for block in first_page if _can_hold_paper_doi(block, top, bottom)]
    metadata_texts = [
        text for text in (metadata.get("Subject", ""), metadata.get("Title", "")) if len(text) < 200
    ]
    return margin_dois + page_texts + metadata_texts


def _can_hold_paper_doi(block: PdfBlock, text_top: float, text_bottom: float) -> bool:
    """Return True if a DOI in `block` would be that of the paper itself, not of a work that it cites.

    `text_top` and `text_bottom` bound the text of the first page.
    """
    is_publisher_note = bool(_PUBLISHER_NOTE_PATTERN.search(block.text))
    is_body_text = block.kind is BlockKind.PROSE and len(block.lines) > 2 and not is_publisher_note
    if is_body_text or _OTHER_WORK_PATTERN.search(block.text):
        return False
    is_at_edge = min(block.top - text_top, text_bottom - block.bottom) < 3 * block.size
    return (
        bool(_DOI_LABEL_PATTERN.match(block.text))
        or (len(block.text) < 700 and is_publisher_note)
        or (len(block.text) < 200 and is_at_edge)
    )


def _find_last_page_dois(blocks: list[PdfBlock]) -> list[str]:
    """Return the last page's DOI lines above "Cite this article". Some journals print the DOI only there."""
    lines = [
        line.text for block in blocks if block.page_number == blocks[-1].page_number for line in block.lines
    ]
    return [
        line
        for line, next_line in pairwise(lines)
        if re.match(r"doi: ?10", line, re.I) and next_line.startswith("Cite this article")
    ]


def _find_years(first_page: list[PdfBlock], margin_texts: list[str]) -> list[str]:
    """Return candidates for the year of publication, best first: from margins and masthead, then notes."""
    top = min((block.top for block in first_page), default=0)
    masthead_texts = [
        block.text
        for block in first_page
        if block.top < top + 3 * block.size and block.size < 12 and len(block.text) < 200
    ]
    count_by_year = Counter(re.findall(_YEAR_REGEX, "\n".join(margin_texts + masthead_texts)))
    notes = [block.text for block in first_page if len(block.text) < 700]
    note_years = [
        year for pattern in _DATED_NOTE_PATTERNS for note in notes for year in pattern.findall(note)
    ]
    return [year for year, _ in count_by_year.most_common()] + note_years
