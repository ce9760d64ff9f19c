"""BibTeX in UTF-8. Every value is text, apart from the formulas that `tex` finds safe."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator

from facetry.models.record import Author
from facetry.text.stop_words import QUERY_STOP_WORDS
from portal.render.exports.reference import Reference
from portal.render.exports.tex import convert_to_safe_tex, escape_tex

# TeX reads "^^5c" as a backslash, also in a style that prints a DOI or URL without \url.
_URL_ESCAPES = str.maketrans({"\\": "%5C", "{": "%7B", "}": "%7D", "^": "%5E"})
_ARXIV_CATEGORY_PATTERN = re.compile(
    r"(?:astro-ph|cond-mat|cs|econ|eess|math|nlin|physics|q-bio|q-fin|stat)\.[A-Za-z-]+"
    r"|(?:astro|hep|math|quant)-ph|(?:hep|nucl)-(?:ex|lat|th)|cond-mat|gr-qc"
)
_NAME_SEPARATOR_PATTERN = re.compile(r",|\band\b", re.I)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def write_bibtex(references: Iterable[Reference]) -> Iterator[str]:
    """Yield one entry for each of `references`, with keys that are unique within the file."""
    key_counts: Counter[str] = Counter()
    for reference in references:
        base_key = _build_citation_key(reference)
        key_counts[base_key] += 1
        # No base key has a hyphen, so a numbered key cannot collide with one.
        key = base_key if key_counts[base_key] == 1 else f"{base_key}-{key_counts[base_key]}"
        fields = [f"  {name} = {{{value}}},\n" for name, value in _build_fields(reference).items() if value]
        if month := reference.record.date[5:7]:
            fields.append(f"  month = {_MONTHS[int(month) - 1]},\n")
        yield f"@{reference.entry_type.bibtex}{{{key},\n{''.join(fields)}}}\n\n"


def _build_citation_key(reference: Reference) -> str:
    """Return a key of author, year and first title word, such as muller2021halos."""
    record = reference.record
    family = "".join(_extract_ascii_words(record.authors[0].family)) if record.authors else ""
    word = next(
        (word for word in _extract_ascii_words(reference.paper.title) if word not in QUERY_STOP_WORDS), ""
    )
    return f"{family[:30] or 'paper'}{record.date[:4]}{word[:30]}"


def _extract_ascii_words(text: str) -> list[str]:
    """Return the words of `text` in lower case, without accents or other characters outside ASCII."""
    return re.findall(
        r"[a-z0-9]+", unicodedata.normalize("NFKD", text.casefold()).encode("ascii", "ignore").decode()
    )


def _build_fields(reference: Reference) -> dict[str, str]:
    """Return the escaped values of the entry for `reference`, by field name."""
    record, abstract = reference.record, reference.abstract
    container = "booktitle" if reference.entry_type.bibtex in ("inproceedings", "incollection") else "journal"
    return {
        "author": " and ".join(map(_format_author, record.authors)),
        "title": _format_title(reference),
        container: escape_tex(record.journal),
        "volume": escape_tex(record.volume),
        "number": escape_tex(record.issue),
        "pages": escape_tex(reference.pages).replace("-", "--"),
        "year": record.date[:4],
        "doi": record.doi.translate(_URL_ESCAPES),
        "eprint": record.arxiv,
        "archiveprefix": record.arxiv and "arXiv",
        "primaryClass": record.arxiv and next(filter(_ARXIV_CATEGORY_PATTERN.fullmatch, record.subjects), ""),
        "pmid": record.pmid,
        "pmcid": record.pmcid,
        "url": reference.url.translate(_URL_ESCAPES),
        # REVTeX's styles pass `language` to babel, which fails for a language that is not loaded.
        "langid": record.language and _get_language_name(record.language),
        "document_type": escape_tex("; ".join(reference.publication_types)),
        "keywords": escape_tex("; ".join(dict.fromkeys((*record.keywords, *record.subjects)))),
        "abstract": abstract and convert_to_safe_tex(record.abstract, abstract),
        "note": escape_tex(". ".join(reference.notices)),
        "annote": escape_tex(reference.note),  # bibliography styles print `note`, but not `annote`
    }


def _format_title(reference: Reference) -> str:
    """Return the title in braces, without which a style would write "higgs" and "dna"; "" if it has none."""
    title = convert_to_safe_tex(reference.record.title, reference.paper.annotation.title)
    # BibTeX takes a group that starts with a backslash for one accented letter, and changes its case.
    return title and "{" + "{}" * title.startswith("\\") + title + "}"


def _format_author(author: Author) -> str:
    """Return "Family, Jr, Given", with braces around a group's name or a part that BibTeX would split."""
    if not author.given:
        return f"{{{escape_tex(author.display_name)}}}"
    parts = filter(None, map(escape_tex, (author.family, author.suffix, author.given)))
    return ", ".join(f"{{{part}}}" if _NAME_SEPARATOR_PATTERN.search(part) else part for part in parts)


def _get_language_name(code: str) -> str:
    """Return babel's name for the ISO 639-1 `code`, or `code` itself if the name has several words."""
    from iso639 import Lang, is_language

    name = "Greek" if code == "el" else Lang(code).name if is_language(code, "pt1") else code
    return name.lower() if name.isalpha() else escape_tex(code)
