"""The export formats of a screening project. The workbook and the CSV of decisions can be imported again."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import batched
from typing import NamedTuple

from facetry.cancellation import raise_if_cancelled
from facetry.errors import InputError
from portal.features.screening.decision_table import PROTOCOL_HEADER, UNREAD_HEADER
from portal.features.screening.ledger import LABEL_BY_OUTCOME
from portal.features.screening.prisma import list_prisma_rows
from portal.features.screening.project import Project
from portal.render.evidence.worksheets import XLSX_MEDIA_TYPE, Worksheet, write_workbook
from portal.render.exports.reference import Reference, build_references
from portal.render.exports.ris import write_ris
from portal.render.exports.spreadsheet import COLUMNS, write_csv_table

PAPERS_PER_BATCH = 500
# Column name -> width in characters.
DECISION_COLUMNS = {
    "number": 9,
    "id": 14,
    "doi": 20,
    "pmid": 11,
    "title": 60,
    "decision": 10,
    "reason": 22,
    "note": 40,
    "screener": 18,
    "identity": 11,
    "decided": 21,
    "origin": 8,
    "resolution": 11,
    "undone": 21,
    "status": 12,
}
OUTCOME_COLUMNS = {"outcome": 14, "reason": 22, "votes": 30}
RECORD_COLUMNS = {
    "id": 14,
    "title": 60,
    "authors": 30,
    "year": 7,
    "journal": 24,
    "doi": 20,
    "pmid": 11,
    "retracted": 10,
    "abstract": 40,
}
PRISMA_COLUMNS = {"item": 50, "count": 10}
CSV_MEDIA_TYPE = "text/csv; charset=utf-8"


class ProjectExportFormat(NamedTuple):
    """A file format for a project."""

    title: str
    file_suffix: str
    media_type: str
    write: Callable[[Project], bytes]


def write_project_workbook(project: Project) -> bytes:
    """Return an XLSX file with the log, each paper's outcome, the PRISMA counts and the protocol.

    Papers with hidden decisions are among the unscreened, so that an import keeps them as candidates.
    """
    unscreened_ids = [*project.ledger.hidden_paper_ids, *project.list_unread_ids()]
    return write_workbook(
        [
            Worksheet("Decisions", DECISION_COLUMNS, _iter_decision_rows(project)),
            Worksheet("Papers", OUTCOME_COLUMNS | RECORD_COLUMNS, _iter_paper_rows(project)),
            Worksheet("PRISMA", PRISMA_COLUMNS, _iter_prisma_rows(project)),
            Worksheet(
                "Protocol", dict(zip(PROTOCOL_HEADER, (22, 110), strict=True)), _list_settings(project)
            ),
            Worksheet("Unscreened", {UNREAD_HEADER: 24}, zip(unscreened_ids)),
        ]
    )


def write_decisions_csv(project: Project) -> bytes:
    """Return the whole log as CSV."""
    return "".join(write_csv_table(list(DECISION_COLUMNS), _iter_decision_rows(project))).encode()


def write_prisma_csv(project: Project) -> bytes:
    """Return the PRISMA counts as CSV."""
    return "".join(write_csv_table(list(PRISMA_COLUMNS), _iter_prisma_rows(project))).encode()


def write_retained_ris(project: Project) -> bytes:
    """Return the included papers and the maybes as RIS, each with its outcome in a note."""
    notes = {
        paper.id: f"Screening: {LABEL_BY_OUTCOME[paper.outcome]}"
        for paper in project.ledger.papers.values()
        if paper.outcome in ("include", "maybe")
    }
    return "".join(write_ris(_iter_references(project, notes, notes))).encode()


PROJECT_FORMATS = {
    "xlsx": ProjectExportFormat("Excel workbook", ".xlsx", XLSX_MEDIA_TYPE, write_project_workbook),
    "csv": ProjectExportFormat("Decisions as CSV", "-decisions.csv", CSV_MEDIA_TYPE, write_decisions_csv),
    "prisma": ProjectExportFormat("PRISMA counts as CSV", "-prisma.csv", CSV_MEDIA_TYPE, write_prisma_csv),
    "ris": ProjectExportFormat(
        "Included and maybe as RIS",
        "-included.ris",
        "application/x-research-info-systems; charset=utf-8",
        write_retained_ris,
    ),
}


def get_project_format(name: str) -> ProjectExportFormat:
    """Return the export format `name`. Raise InputError if there is none."""
    if name not in PROJECT_FORMATS:
        raise InputError(f"`format` must be one of {', '.join(PROJECT_FORMATS)}, not {name[:40]!r}.")
    return PROJECT_FORMATS[name]


def _iter_references(
    project: Project, paper_ids: Iterable[str], notes: Mapping[str, str] = {}
) -> Iterator[Reference]:
    """Yield a reference for each published paper of `paper_ids`, decoding only a batch at a time."""
    for batch in batched(paper_ids, PAPERS_PER_BATCH, strict=False):
        raise_if_cancelled()
        yield from build_references(project.collection.catalog.get_papers(batch), project.collection, notes)


def _iter_decision_rows(project: Project) -> Iterator[list[object]]:
    """Yield a row of DECISION_COLUMNS for every decision in the log, oldest first."""
    ledger = project.ledger
    paper_ids = {decision.paper_id for decision in ledger.decisions}
    cells_by_paper_id = {
        reference.paper.id: [COLUMNS[name](reference) for name in ("doi", "pmid", "title")]
        for reference in _iter_references(project, paper_ids)
    }
    current_ids = {
        decision.id
        for paper in ledger.papers.values()
        for decision in (paper.history[-1:] if paper.is_resolved else paper.votes)
    }
    for number, decision in enumerate(ledger.decisions, 1):
        status = (
            "current" if decision.id in current_ids else "replaced" if decision.paper_id else "paper removed"
        )
        yield [
            number,
            decision.stored_paper_id,
            *cells_by_paper_id.get(decision.paper_id, ("", "", "")),
            decision.verdict,
            decision.reason,
            decision.note,
            decision.screener_name,
            decision.identity,
            decision.decided,
            decision.origin,
            "yes" if decision.is_resolution else "",
            decision.undone,
            "undone" if decision.undone else status,
        ]


def _iter_paper_rows(project: Project) -> Iterator[list[object]]:
    """Yield a row of OUTCOME_COLUMNS and RECORD_COLUMNS for each screened paper, in the order of reading."""
    for reference in _iter_references(project, project.ledger.papers):
        paper = project.ledger.papers[reference.paper.id]
        yield [
            LABEL_BY_OUTCOME[paper.outcome],
            paper.reason if paper.verdict else "",
            "; ".join(f"{vote.screener_name}: {vote.verdict}" for vote in paper.votes),
            *(COLUMNS[name](reference) for name in RECORD_COLUMNS),
        ]


def _iter_prisma_rows(project: Project) -> Iterator[tuple[str, int]]:
    """Yield a row of PRISMA_COLUMNS for each count."""
    for row in list_prisma_rows(project):
        yield row.label if row.reason is None else f"Excluded: {row.label}", row.paper_count


def _list_settings(project: Project) -> list[tuple[str, object]]:
    """Return the name, the search and the rules of `project`, and the state of its stopping rule."""
    protocol = project.protocol
    return [
        ("name", project.item.name),
        *protocol.search_parameters,
        *protocol.rules.items(),
        ("collection", project.collection.name),
        ("collection id", project.collection.store.id),
        ("searched", protocol.searched),
        ("not among the records identified", ", ".join(protocol.list_omitted_groups()) or "none"),
        ("stopping rule", "Hypergeometric test of Callaghan and Müller-Hansen (2020)"),
        ("p of missing the recall target", round(project.p_value, 4)),
    ]
