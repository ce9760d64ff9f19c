"""Exports evidence candidates as an Excel workbook."""

from collections.abc import Iterator, Sequence

from portal.features.evidence.batch import StatementResult
from portal.features.evidence.explanation.candidates import CONTRADICTION_HINT
from portal.render.evidence import report
from portal.render.evidence.worksheets import Worksheet, write_workbook
from portal.render.exports.reference import build_references
from portal.render.exports.spreadsheet import COLUMNS

# Column name -> width in characters.
EXPLANATION_COLUMNS = {
    "statement": 10,
    "rank": 8,
    "decision": 12,
    "title": 50,
    "finding": 70,
    "relation": 30,
    "hint": 14,
    "study": 18,
}
RECORD_COLUMNS = {
    "year": 7,
    "authors": 30,
    "journal": 24,
    "id": 14,
    "doi": 24,
    "pmid": 11,
    "url": 24,
    "retracted": 10,
    "abstract": 40,
}
STATEMENT_COLUMNS = {"statement": 10, "heading": 30, "text": 90, "listed": 9}
REPORT_COLUMNS = {"statement": 10, "item": 28, "value": 120}


def write_evidence_workbook(results: Sequence[StatementResult]) -> bytes:
    """Return an XLSX file of `results`, with sheets for candidates, statements, search record and recall."""
    candidate_rows = (row for result in results for row in _iter_candidate_rows(result))
    report_rows = (
        (result.name, *entry) for result in results for entry in report.build_report_entries(result)
    )
    worksheets = [
        Worksheet("Candidates", EXPLANATION_COLUMNS | RECORD_COLUMNS, candidate_rows),
        Worksheet("Statements", STATEMENT_COLUMNS, map(_build_statement_row, results)),
        Worksheet("Search record", REPORT_COLUMNS, report_rows),
    ]
    if score_rows := report.build_score_rows(results):
        worksheets.append(Worksheet("Recall", dict.fromkeys(report.SCORE_COLUMNS, 12), score_rows))
    return write_workbook(worksheets)


def _iter_candidate_rows(result: StatementResult) -> Iterator[list[object]]:
    """Yield a row of EXPLANATION_COLUMNS and RECORD_COLUMNS for each marked or ranked paper of `result`."""
    finder = result.finder
    entries = [
        *((None, "relevant", candidate) for candidate in result.explain_marked_papers()),
        *((rank, None, candidate) for rank, candidate in enumerate(result.explain_candidates(), 1)),
        *(
            (None, "not relevant", candidate)
            for candidate in finder.explain_papers(finder.irrelevant.paper_ids)
        ),
    ]
    references = build_references((candidate.paper for *_, candidate in entries), finder.collection)
    for (rank, decision, candidate), reference in zip(entries, references, strict=True):
        yield [
            result.name,
            rank,
            decision,
            "[Retracted] " * reference.record.retracted
            + "[Expression of concern] " * reference.record.has_expression_of_concern
            + candidate.paper.title,
            candidate.sentence and finder.collection.permissions.export_sentence(candidate.sentence.text),
            candidate.claim_match and candidate.claim_match.label,
            CONTRADICTION_HINT if candidate.may_contradict else None,
            candidate.paper.study.label,
            *(COLUMNS[name](reference) for name in RECORD_COLUMNS),
        ]


def _build_statement_row(result: StatementResult) -> list[object]:
    """Return the row of STATEMENT_COLUMNS for `result`."""
    request = result.finder.request
    listed_count = len(result.finder.relevant.paper_ids) + len(result.candidate_ids)
    return [result.name, request.heading, request.statement, listed_count]
