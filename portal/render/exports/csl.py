"""CSL-JSON, for Zotero, Pandoc and citation processors."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from portal.render.exports.reference import MASTERS_THESIS, Reference


def write_csl(references: Iterable[Reference]) -> Iterator[str]:
    """Yield a JSON array of `references`, one item at a time."""
    yield "["
    for index, reference in enumerate(references):
        yield f"{',' if index else ''}\n{msgspec.json.encode(_build_item(reference)).decode()}"
    yield "\n]\n"


def _build_item(reference: Reference) -> dict[str, Any]:
    """Return the CSL item of `reference`, without its empty fields."""
    record = reference.record
    item = {
        "id": record.id,
        "type": reference.entry_type.csl,
        "genre": reference.entry_type == MASTERS_THESIS and "Master's thesis",
        "title": reference.paper.annotation.title,
        "author": [author if author.given else {"literal": author.display_name} for author in record.authors],
        "issued": record.date and {"date-parts": [[int(part) for part in record.date.split("-")]]},
        "container-title": record.journal,
        "volume": record.volume,
        "issue": record.issue,
        "page": reference.pages,
        "DOI": record.doi,
        "PMID": record.pmid,
        "PMCID": record.pmcid,
        "number": record.arxiv and f"arXiv:{record.arxiv}",
        "URL": reference.url,
        "language": record.language,
        "keyword": "; ".join(record.keywords),
        "categories": record.subjects,
        "abstract": reference.abstract,
        "status": record.retracted and "retracted",
        "note": "\n".join(reference.notes),
    }
    return {name: value for name, value in item.items() if value}
