"""The export formats of an evidence search. Each writer takes the results for one or more statements."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from facetry.errors import InputError
from portal.features.evidence.batch import StatementResult
from portal.render.evidence import report, screening, workbook
from portal.render.evidence.worksheets import XLSX_MEDIA_TYPE


class EvidenceExportFormat(NamedTuple):
    """A file format for evidence results."""

    title: str
    media_type: str
    write: Callable[[Sequence[StatementResult]], bytes]


EVIDENCE_FORMATS = {
    "xlsx": EvidenceExportFormat("Excel workbook", XLSX_MEDIA_TYPE, workbook.write_evidence_workbook),
    "ris": EvidenceExportFormat(
        "RIS", "application/x-research-info-systems; charset=utf-8", screening.write_screening_ris
    ),
    "zip": EvidenceExportFormat("One RIS file per statement", "application/zip", screening.write_ris_archive),
    "txt": EvidenceExportFormat("Search record", "text/plain; charset=utf-8", report.write_report),
}


def get_evidence_format(name: str) -> EvidenceExportFormat:
    """Return the export format with the file extension `name`. Raise InputError if there is none."""
    if name not in EVIDENCE_FORMATS:
        raise InputError(f"Evidence is exported as {', '.join(EVIDENCE_FORMATS)}, and not as {name!r}.")
    return EVIDENCE_FORMATS[name]
