"""CSV that a spreadsheet opens safely."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from facetry.text.spreadsheet import escape_row_formulas
from portal.render.exports.reference import Reference

COLUMNS: dict[str, Callable[[Reference], object]] = {
    "id": lambda reference: reference.record.id,
    "title": lambda reference: reference.paper.annotation.title,
    "authors": lambda reference: "; ".join([author.name for author in reference.record.authors]),
    "year": lambda reference: reference.record.year,
    "date": lambda reference: reference.record.date,
    "journal": lambda reference: reference.record.journal,
    "volume": lambda reference: reference.record.volume,
    "issue": lambda reference: reference.record.issue,
    "pages": lambda reference: reference.pages,
    "doi": lambda reference: reference.record.doi,
    "pmid": lambda reference: reference.record.pmid,
    "pmcid": lambda reference: reference.record.pmcid,
    "arxiv": lambda reference: reference.record.arxiv,
    "url": lambda reference: reference.url,
    "language": lambda reference: reference.record.language,
    "keywords": lambda reference: "; ".join(reference.record.keywords),
    "subjects": lambda reference: "; ".join(reference.record.subjects),
    "type": lambda reference: "; ".join(reference.publication_types),
    "retracted": lambda reference: "yes" if reference.record.retracted else "no",
    "abstract": lambda reference: reference.abstract,
    "note": lambda reference: ". ".join(reference.notes),
}


def write_csv(references: Iterable[Reference]) -> Iterator[str]:
    """Yield the header and one line for each of `references`."""
    return write_csv_table(
        list(COLUMNS), ([get_cell(reference) for get_cell in COLUMNS.values()] for reference in references)
    )


def write_csv_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Yield a byte order mark, `header` and `rows` as CSV lines, with formulas escaped in every cell."""
    yield "\ufeff"  # without it Excel reads UTF-8 as its own code page
    for row in chain([header], rows):
        texts = iter(escape_row_formulas([cell for cell in row if isinstance(cell, str)]))
        cells = [next(texts) if isinstance(cell, str) else "" if cell is None else str(cell) for cell in row]
        # The csv module takes three times as long, as it inspects one character at a time.
        quoted_cells = [
            f'"{cell.replace('"', '""')}"'
            if "," in cell or '"' in cell or "\n" in cell or "\r" in cell
            else cell
            for cell in cells
        ]
        yield f"{','.join(quoted_cells)}\r\n"
