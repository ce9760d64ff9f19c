"""RIS, for EndNote, Zotero and screening tools."""

import unicodedata
from collections.abc import Iterable, Iterator

from facetry.text.normalization import normalize_line
from portal.render.exports.reference import ARXIV_URL_PREFIX, Reference

_PRINTABLE_ASCII = bytes(range(0x20, 0x7F))


def write_ris(references: Iterable[Reference]) -> Iterator[str]:
    """Yield one RIS record for each of `references`."""
    for reference in references:
        tags = _build_tags(reference)
        if not _is_normalized_line(" ".join([value for _, value in tags if value])):
            tags = [(tag, normalize_line(value)) for tag, value in tags]
        lines = [f"{tag}  - {value}\r\n" for tag, value in tags if value]
        yield f"{''.join(lines)}ER  - \r\n\r\n"


def _is_normalized_line(text: str) -> bool:
    """Return True only if `normalize_line` would leave `text` unchanged. It is several times faster."""
    if "  " in f" {text} ":
        return False
    other_characters = text.encode().translate(None, _PRINTABLE_ASCII).decode()
    return not other_characters or (other_characters.isprintable() and unicodedata.is_normalized("NFC", text))


def _build_tags(reference: Reference) -> list[tuple[str, str]]:
    """Return the tags and values of `reference` in output order, empty values included."""
    record = reference.record
    first_page, last_page = reference.page_range
    return [
        ("TY", reference.entry_type.ris),
        ("ID", record.id),
        ("TI", reference.paper.annotation.title),
        # The comma tells a reference manager not to look for a given name in a group's name.
        *[
            ("AU", f"{author.family}, {author.given}{author.suffix and ', '}{author.suffix}".rstrip(" "))
            for author in record.authors
        ],
        ("PY", record.date[:4]),
        ("DA", record.date.replace("-", "/") if len(record.date) > 4 else ""),
        ("T2", record.journal),
        ("VL", record.volume),
        ("IS", record.issue),
        ("SP", first_page),
        ("EP", last_page),
        ("DO", record.doi),
        ("UR", reference.url),
        ("L2", record.arxiv and ARXIV_URL_PREFIX + record.arxiv),
        ("DB", record.pmid and "PubMed"),  # says what the accession number is
        ("AN", record.pmid),
        ("C2", record.pmcid),
        ("LA", record.language),
        ("M3", "; ".join(reference.publication_types)),
        *[("KW", keyword) for keyword in dict.fromkeys((*record.keywords, *record.subjects))],
        ("AB", reference.abstract),
        *[("N1", note) for note in reference.notes],
    ]
