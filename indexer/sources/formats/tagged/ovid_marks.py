"""Extraction of the marks that Ovid adds to titles and notes. They survive in reference managers' exports."""

import re

from facetry import limits
from indexer.sources.metadata.languages import normalize_language

# Raw field -> the words that introduce the citation of such a notice.
_LABEL_BY_RAW_FIELD = {
    "errata": r"(?:published )?errat(?:um|a)(?: appears?)? in",
    "retractions": r"(?:retraction|retracted) in",
    "concerns": r"expression of concern in",
}
_AMENDMENT_PATTERN = re.compile(
    rf"(?:{'|'.join(f'(?P<{field}>{label})' for field, label in _LABEL_BY_RAW_FIELD.items())})"
    r"(?: \([A-Z]{3}\))?:? (?P<citation>.*\d.*)",
    re.I,
)
_FINAL_MARK_PATTERN = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*\])*+)\]\.?$")
_MAX_MARK_LENGTH = 2000
_TYPE_MARK_PATTERN = re.compile(r"Review|Letter|Editorial|Comment|Abstract")
_UNINFORMATIVE_MARK_PATTERN = re.compile(
    r"\d+ refs?|References|Article|Report|Miscellaneous(?: Article)?|see comments?"
    r"|(?i:(?:update|reprint|republished|summary for patients|original report|retraction)"
    r" (?:in|of|from) .*\d.*)"
)
_LANGUAGE_MARK_PATTERN = re.compile(r"(?:Article in )?([A-Z][a-z]{3,})(?:, [A-Z][a-z]+)*")


def extract_title_marks(raw_fields: dict[str, list[str]]) -> None:
    """Move marks like "[Review] [45 refs]" or "[German]" from the end of each title to their raw fields."""
    for index, title in enumerate(raw_fields.get("title", ())):
        if "]" not in title[-2:] or len(title) > limits.MAX_FIELD_LENGTHS["title"]:
            continue
        title = " ".join(title.split())
        while match := _FINAL_MARK_PATTERN.search(title, max(1, len(title) - _MAX_MARK_LENGTH)):
            if not _extract_mark(match[1], raw_fields):
                break
            title = title[: match.start()].rstrip()
        raw_fields["title"][index] = title


def extract_amendment(text: str, raw_fields: dict[str, list[str]]) -> bool:
    """Add the citation in a `text` like "Erratum in: ..." to `raw_fields`. Return whether there is one."""
    if match := _AMENDMENT_PATTERN.match(text):
        field = next(field for field in _LABEL_BY_RAW_FIELD if match[field])
        raw_fields.setdefault(field, []).append(match["citation"])
    return bool(match)


def _extract_mark(mark: str, raw_fields: dict[str, list[str]]) -> bool:
    """Add the content of `mark` to `raw_fields`. Return False if it is part of the title instead."""
    if _TYPE_MARK_PATTERN.fullmatch(mark):
        raw_fields.setdefault("publication_types", []).append(mark)
        return True
    if extract_amendment(mark, raw_fields) or _UNINFORMATIVE_MARK_PATTERN.fullmatch(mark):
        return True
    if (match := _LANGUAGE_MARK_PATTERN.fullmatch(mark)) and normalize_language(match[1]):
        raw_fields.setdefault("language", []).append(match[1])
        return True
    return False
