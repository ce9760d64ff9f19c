"""Detection of bibliographic data under column headers or JSON keys that a reader does not know."""

import re
from collections.abc import Iterable
from functools import lru_cache

from facetry.models.record import Notice, Record
from indexer.sources.metadata.placeholders import PLACEHOLDERS

# Record field -> what the name of a column or key that holds it may contain.
_NAME_PATTERNS = {
    field: re.compile(pattern)
    for field, pattern in {
        "doi": r"\bdoi",
        "pmid": r"pmid|pub ?med|medline",
        "pmcid": r"\bpmc",
        "pages": r"\bpag(?:e|in)|\bpp\b|\bpgs?\b|seite|página",
        "volume": r"\bvol|\bband\b|\btome\b|jahrgang",
        "date": r"year|\byr\b|date|\bjahr|fecha",
        "issue": r"\bissue\b|\bheft\b|num[eé]ro",
        "journal": r"journal|periodical|magazine|venue|book ?title|zeitschrift|revue|revista",
        "keywords": r"key ?word|\bkw|schlagw|mots|palabras",
        "authors": r"author|writer|creator|byline|verfasser",
        "abstract": r"abstr|synopsis|summar",
        "subjects": r"\bmesh|subject|descriptor",
        "title": r"title|headline",
    }.items()
}
_VALUE_PATTERNS = {
    "doi": re.compile(r"(?:doi: ?|https?://(?:dx\.)?doi\.org/)?10\.\d{4,9}/\S+"),
    "abstract": re.compile(r"(?:\S+ ){50}.*\.", re.S),
}
# Names of routine fields that a record does not store, although they resemble one that it does.
_ROUTINE_NAME_PATTERN = re.compile(
    r"count\b|\bnum\b|number of|total|affiliation|address|mail|orcid|correspond|fund|referenc"
    r"|cit(?:ed|ing|at)|added|modif|update|access|creat(?:e|ion)|entry|retriev|conference|meeting|licen[cs]"
    r"|copyright|note|issn|language|\b(?:is|has|in)\b|author.* ids?\b|^\w\w$"
)
_MAX_LISTED_NAME_COUNT = 20


def find_unread_names(record: Record, values: Iterable[tuple[str, object]]) -> list[str]:
    """Return the names among the unread (name, value) `values` that may hold a field which `record` lacks."""
    names = []
    for name, value in values:
        field = _guess_field(name)
        if field is None or not value or (text := str(value).strip()) in PLACEHOLDERS:
            continue
        field = field or next(
            (key for key, pattern in _VALUE_PATTERNS.items() if pattern.fullmatch(text)), ""
        )
        if field and not getattr(record, field):
            names.append(name)
    return names


def is_routine_name(name: str) -> bool:
    """Return True if `name` is that of a field which a record does not store, such as an access date."""
    return _guess_field(name) is None


def make_unread_notice(location: str, noun: str, names: Iterable[str], advice: str) -> Notice:
    """Return the Notice for the unread `names`. `noun` is "columns" or "keys"; `advice` is the remedy."""
    listed_names = ", ".join(f'"{name[:50]}"' for name in list(names)[:_MAX_LISTED_NAME_COUNT])
    return Notice(
        location, f"these {noun} may hold bibliographic data and were not read: {listed_names}; {advice}"
    )


@lru_cache(maxsize=1024)
def _guess_field(name: str) -> str | None:
    """Return the Record field that `name` suggests, "" if it suggests none, or None for a routine name."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name[:200]).strip().lower()
    field = next((field for field, pattern in _NAME_PATTERNS.items() if pattern.search(words)), "")
    return None if _ROUTINE_NAME_PATTERN.search(words) and not (field and len(words) == 2) else field
