"""Detection of retracted and withdrawn papers from their title, abstract, types and comments."""

import re
from collections.abc import Sequence

from facetry.text.normalization import normalize_line

_RETRACTED_TYPE_PATTERN = re.compile(r"\b(?:retracted|withdrawn)\b", re.I)
_NOTICE_TYPE_PATTERN = re.compile(r"retraction(?: of publication| notice)?", re.I)
_TITLE_MARKER_PATTERN = re.compile(
    r"^\W?(?:retracted|withdrawn)(?: article| chapter)?\s*[:\]]\s*|\(retracted article\b.*", re.I
)
_PAPER = r"(?:paper|article|manuscript|submission|preprint|chapter)"
_IS_RETRACTED = r"(?:has been|has now been|is|was) (?:\w+ly )?(?:retracted|withdrawn)\b"
_NOTICE_PHRASES = (
    rf"(?:this|the(?: following)?) {_PAPER}(?: ?\([^()]{{0,300}}\)|,.{{0,300}}?,)? {_IS_RETRACTED}",
    rf".{{0,600}}?\bthe above {_PAPER}\b.{{0,400}}? {_IS_RETRACTED}",
    rf"(?:ahead of print |this )?{_PAPER} (?:retracted|withdrawn)(?:\.|$| by| at| due)",
    r"(?:we|the (?:authors?|editors?|editors?-in-chief|publisher|journal))(?: and the \w+)?"
    rf" (?:(?:has|have|is|are|hereby) )?(?:retract|withdraw)\w* (?:this|the|their|our) {_PAPER}\b",
    rf"the publisher regrets that this {_PAPER}\b.{{0,400}}?\b(?:retracted|withdrawn)\b",
)
_NOTICE_PATTERN = re.compile(rf"\W*(?:[a-z' ]{{1,30}}: )?(?:{'|'.join(_NOTICE_PHRASES)})", re.I | re.S)
_WITHDRAWAL_COMMENT_PATTERN = re.compile(
    r"\b(?:paper|article|manuscript|submission|preprint|work|draft|this)\s+(?:\w+\s+){0,3}?"
    r"(?:been|is|was|being)\s+(?:\w+ly\s+)?(?:withdrawn|retracted)\b"
    r"|(?:^|[.;:,]\s+)\W*(?:(?:this )?(?:paper|article|manuscript|submission)\s+)?(?:withdrawn|retracted)"
    r"\s*(?:$|[.,;:!(-]|by|due|because|for|as|since|pending|owing)"
    r"|\b(?:we|i|authors?)\s+(?:\w+\s+){0,4}?(?:withdrawn?|withdrawing|retract)\s+(?:this|the|our|my)\s+"
    r"(?:paper|article|manuscript|submission|preprint|work)",
    re.I,
)


def is_retracted(title: str, abstract: str, publication_types: Sequence[str]) -> bool:
    """Return True if a paper is marked as retracted. A retraction notice is not itself retracted."""
    if any(map(_RETRACTED_TYPE_PATTERN.search, publication_types)) or strip_retraction_marker(title) != title:
        return True
    return is_retraction_notice(abstract) and not any(map(_NOTICE_TYPE_PATTERN.fullmatch, publication_types))


def strip_retraction_marker(title: str) -> str:
    """Return `title` without a marker like "RETRACTED:"."""
    return _TITLE_MARKER_PATTERN.sub("", title) if _has_retraction_word(title) else title


def is_retraction_notice(abstract: str) -> bool:
    """Return True if `abstract` is a publisher's notice that replaces a retracted paper's abstract."""
    return _has_retraction_word(abstract) and bool(_NOTICE_PATTERN.match(abstract))


def is_withdrawal_comment(comment: str) -> bool:
    """Return True if an author's `comment` on arXiv withdraws the paper."""
    return _has_retraction_word(comment) and bool(_WITHDRAWAL_COMMENT_PATTERN.search(normalize_line(comment)))


def _has_retraction_word(text: str) -> bool:
    """Return True if `text` contains "withdraw" or "retract": a fast check before the slower patterns."""
    lowercase_text = text.lower()
    return "withdraw" in lowercase_text or "retract" in lowercase_text
