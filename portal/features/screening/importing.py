"""Imports decisions from a table: a project's own export, the evidence finder's, or another tool's."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import structs

from facetry.errors import InputError
from indexer.store.papers import find_papers_by_title, resolve_identifier
from indexer.store.reader_data import ReaderDatabase
from portal.features.screening.decision_table import (
    DecisionRow,
    parse_time,
    read_protocol_settings,
    read_unread_ids,
)
from portal.features.screening.decisions import Decision, Screener, insert_decisions
from portal.features.screening.project import Project, build_decision, identify_candidates
from portal.features.screening.protocol import ScreeningProtocol
from portal.features.screening.queue import MAX_CANDIDATES, ScreeningQueue, resolve_queue
from portal.search.collection import Collection
from portal.workspace.paper_references import create_references

# "owner" is the project's signed-in owner. Without one, the link for editing makes a "manager".
ImporterRole = Literal["owner", "manager", "editor"]


class ImportPermissionError(InputError):
    """The importer's role does not allow a row of the file."""


class MatchedRow(NamedTuple):
    """A row whose paper the collection has."""

    row: DecisionRow
    reference: str
    paper_id: str


class DecisionImportReport(NamedTuple):
    """What became of the rows of a table."""

    added_count: int
    known_count: int  # rows that the log already had
    unmatched_rows: list[DecisionRow]
    hidden_count: int  # rows of a blinded export that have no verdict


def match_rows(
    rows: Iterable[DecisionRow], collection: Collection
) -> tuple[list[MatchedRow], list[DecisionRow]]:
    """Return the `rows` that name one paper of `collection`, and those that do not."""
    matched_rows, unmatched_rows = [], []
    for row in rows:
        if paper_id := _find_paper_id(row, collection):
            # A former id keeps a decision with its own part of a merged paper.
            is_own_id = resolve_identifier(collection.store, row.id) == [paper_id]
            references = create_references(collection.store, [paper_id, row.id] if is_own_id else [paper_id])
            matched_rows.append(MatchedRow(row, references.get(row.id, references[paper_id]), paper_id))
        else:
            unmatched_rows.append(row)
    return matched_rows, unmatched_rows


def import_rows(
    database: ReaderDatabase,
    project: Project,
    rows: Sequence[MatchedRow],
    importer: Screener,
    role: ImporterRole,
) -> int:
    """Append the `rows` that the log of `project` lacks, in the caller's transaction. Return their number.

    A row's name selects the project's screener of that name. A row without one is `importer`'s.
    Raise ImportPermissionError if `role` does not allow a new row. For an "editor", `project` must be
    blinded, or the difference between a skipped and a refused row would reveal a hidden verdict.
    """
    # Of screeners with one name, an account takes precedence, and then the importer.
    known_screeners = sorted((*project.ledger.screeners, importer), key=lambda screener: screener.has_account)
    screeners = {screener.name.casefold(): screener for screener in known_screeners} | {"": importer}
    known_counts = Counter(map(_get_content_key, project.ledger.decisions))
    new_decisions = []
    for matched_row in rows:
        decision = _build_imported_decision(matched_row, screeners)
        key = _get_content_key(decision)
        if known_counts[key]:
            known_counts[key] -= 1
        elif matched_row.row.decided or not _is_current(decision, project):
            _check_permission(decision, matched_row.row.line_number, importer, role)
            new_decisions.append(decision)
    insert_decisions(database, project.item.id, new_decisions)
    return len(new_decisions)


def restore_project(
    data: bytes, rows: Iterable[MatchedRow], collection: Collection, model_directory: Path
) -> tuple[str, ScreeningProtocol, ScreeningQueue]:
    """Return the (name, protocol, candidates) of the exported workbook `data`, whose decisions are `rows`.

    In the collection that it came from, the candidates are the workbook's. Elsewhere its search is run.
    """
    parameters = read_protocol_settings(data)
    if not (settings := dict(parameters)).get("statement"):
        raise InputError(
            "The file has no sheet with a project's statement. Start a project, and import the file there."
        )
    protocol = ScreeningProtocol(parameters).with_rules(settings)
    protocol, queue = identify_candidates(protocol.create_finder(collection, model_directory), protocol)
    if settings.get("collection id") == collection.store.id:
        exported_ids = [*read_unread_ids(data), *(row.paper_id for row in rows)][:MAX_CANDIDATES]
        queue = resolve_queue(structs.replace(queue, paper_ids=exported_ids), collection)
        protocol = structs.replace(protocol, searched=parse_time(settings, "searched") or protocol.searched)
    return settings.get("name", ""), protocol, queue


def _check_permission(decision: Decision, line_number: int, importer: Screener, role: ImporterRole) -> None:
    """Raise ImportPermissionError unless `importer`, who has `role`, may add `decision`."""
    is_own = decision.screener_id == importer.id
    if not is_own and (role == "editor" or (role == "manager" and decision.screener.has_account)):
        raise ImportPermissionError(
            f"Line {line_number}: `screener` is {decision.screener_name!r}, and you are {importer.name!r}. "
            "Only the project's signed-in owner can import this screener's decisions. Nothing was imported."
        )
    if decision.is_resolution and role == "editor":
        raise ImportPermissionError(
            f"Line {line_number}: Only the project's owner can import a `resolution`, which overrides "
            "other screeners' votes. Nothing was imported."
        )


def _find_paper_id(row: DecisionRow, collection: Collection) -> str | None:
    """Return the id of the published paper that `row` names, or None if there is none or more than one.

    An `id` needs a matching title, if the row has one: it may be another tool's row number, or a number
    that a spreadsheet has rounded. A title alone is not enough if the DOI or the PMID differs.
    """
    store, catalog = collection.store, collection.catalog
    title_ids = find_papers_by_title(store, row.title) if row.title else []
    papers = [
        paper
        for paper in catalog.get_papers(resolve_identifier(store, row.id) if row.id else [])
        if not row.title or paper.id in title_ids or _have_same_ascii_letters(paper.title, row.title)
    ]
    if len(papers) == 1 and row.title:
        return papers[0].id
    for identifier in filter(None, (row.doi, f"pmid:{row.pmid}" if row.pmid.isdigit() else row.pmid)):
        identified_papers = catalog.get_papers(resolve_identifier(store, identifier))
        if len(identified_papers) > 1:
            identified_papers = [paper for paper in identified_papers if paper.id in title_ids]
        if len(identified_papers) == 1:
            return identified_papers[0].id
    papers = [
        paper
        for paper in papers or catalog.get_papers(title_ids)
        if not ((row.doi and paper.record.doi) or (row.pmid.isdigit() and paper.record.pmid))
    ]
    return papers[0].id if len(papers) == 1 else None


def _have_same_ascii_letters(title: str, other_title: str) -> bool:
    """Return True if the titles differ only in what a CSV file in a Windows code page may have lost."""
    letters, other_letters = (re.sub("[^a-z0-9]", "", text.lower()) for text in (title, other_title))
    return bool(letters) and letters == other_letters


def _build_imported_decision(matched_row: MatchedRow, screeners: Mapping[str, Screener]) -> Decision:
    """Return the decision of `matched_row`. `screeners` has the known ones by case-folded name."""
    row, reference, paper_id = matched_row
    screener = screeners.get(row.screener_name.casefold()) or Screener.from_name(row.screener_name)
    decision = build_decision(reference, paper_id, screener, row.judgement)
    return structs.replace(
        decision, identity="imported", decided=row.decided or decision.decided, undone=row.undone
    )


def _get_content_key(decision: Decision) -> tuple[object, ...]:
    """Return the values that `decision` has in common with its exported and imported copy."""
    return (
        decision.paper_id,
        decision.screener_name.casefold(),
        decision.decided,
        decision.verdict,
        decision.reason,
        " ".join(decision.note.split()),
        decision.is_resolution,
    )


def _is_current(decision: Decision, project: Project) -> bool:
    """Return True if the screener's latest decision on the paper already says what `decision` says."""
    paper = project.ledger.papers.get(decision.paper_id)
    if not (latest := paper and paper.get_decision(decision.screener)):
        return False
    return (
        latest.verdict == decision.verdict
        and decision.reason in ("", latest.reason)
        and decision.note in ("", latest.note)
    )
