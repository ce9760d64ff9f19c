"""The export formats. Each format's `write` turns references into chunks of text, one paper at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from facetry.errors import NotFoundError
from indexer.catalog.partial_papers import PaperDetail
from portal.render.exports import bibtex, csl, ris, spreadsheet, turtle
from portal.render.exports.reference import Reference


class ExportFormat(NamedTuple):
    """A file format for search results, with its display name and its writer."""

    title: str
    suffix: str
    media_type: str
    write: Callable[[Iterable[Reference]], Iterator[str]]
    detail: PaperDetail = "text"  # how much of a paper `write` reads


EXPORT_FORMATS = {
    "ris": ExportFormat("RIS", "ris", "application/x-research-info-systems", ris.write_ris),
    "bibtex": ExportFormat("BibTeX", "bib", "application/x-bibtex", bibtex.write_bibtex),
    "csl": ExportFormat("CSL-JSON", "json", "application/vnd.citationstyles.csl+json", csl.write_csl),
    "csv": ExportFormat("CSV", "csv", "text/csv", spreadsheet.write_csv),
    "ttl": ExportFormat("Turtle", "ttl", "text/turtle", turtle.write_turtle, "all"),
}


def get_export_format(name: str) -> ExportFormat:
    """Return the format called `name`, or raise NotFoundError."""
    if name not in EXPORT_FORMATS:
        raise NotFoundError(
            f"There is no export format named {name!r}. Choose from {', '.join(EXPORT_FORMATS)}."
        )
    return EXPORT_FORMATS[name]
