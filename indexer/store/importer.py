"""Saves the records, deletions and rejections of one import. Callers hold the transaction.

The table `sighting` logs each occurrence of a record in an import, so that the import can be reverted.
"""

import hashlib
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Literal, NamedTuple

import msgspec

from facetry.models.record import Deletion, Notice, Record, Rejection, SourceEntry
from indexer.deduplication.matching import build_match_keys
from indexer.store.database import IN_JSON_ARRAY, encode_json_array, format_current_time, pack_value
from indexer.store.imports import ImportReport, save_import_report
from indexer.store.linkage.assignment import assign_papers, mark_papers_changed
from indexer.store.linkage.links import (
    create_feature_loader,
    index_record,
    insert_links,
    link_to_exported_paper,
)
from indexer.store.linkage.review import count_doubtful_pairs
from indexer.store.linkage.revisions import EarlierOccurrence, find_corrected_record, list_earlier_occurrences
from indexer.store.papers import load_merged_record, load_record, load_record_versions
from indexer.store.store import Store

Outcome = Literal["added", "updated", "unchanged", "merged"]


class SourceFile(NamedTuple):
    """Marks the start of the entries of the file at `path`."""

    path: str


class _Occurrence(NamedTuple):
    """A record in this import, whose outcome is known only when its paper is."""

    sighting_id: int
    row_id: int
    state: Literal["new", "current", "restored"]  # restored: an older version, or one that was deleted
    file_path: str = ""
    own_id: str = ""


class Importer:
    """One import. `source` names its files or its harvest; importing the same source again changes nothing.

    With `is_single_origin`, all records of one paper from `source` are revisions of each other.
    """

    def __init__(self, store: Store, source: str, is_single_origin: bool = False) -> None:
        self.store, self.source, self.report = store, source, ImportReport()
        query = "INSERT INTO import VALUES (NULL, ?, ?, '{}') RETURNING id"
        self.import_id: int = store.fetch_value(query, source, format_current_time())
        self._origin = source if is_single_origin else ""
        self._file_id: int | None = None
        self._file_path = ""
        self._has_changes = False
        self._occurrences: list[_Occurrence] = []
        # Deletions and restored versions are counted by their net effect, which needs the earlier state.
        self._snapshot_by_paper_id: dict[str, Record | None] = {}

    def import_entries(self, entries: Iterable[SourceEntry | SourceFile]) -> None:
        """Save `entries` and update the stored report. A harvest calls this once for each page."""
        for entry in entries:
            if isinstance(entry, Record):
                self._import_record(entry)
                self.report.closed_texts += bool(entry.full_text and not entry.license)
            elif isinstance(entry, Deletion):
                self._apply_deletion(entry.record)
            elif isinstance(entry, Rejection):
                self.report.rejected.append(entry)
            elif isinstance(entry, Notice):
                self.report.notices.append(entry)
            else:
                self.store.execute("INSERT OR IGNORE INTO file VALUES (NULL, ?)", entry.path)
                self._file_id = self.store.fetch_value("SELECT id FROM file WHERE path = ?", entry.path)
                self._file_path = entry.path
        self._link_new_records()
        self._count_outcomes()
        self.report.doubtful = count_doubtful_pairs(self.store, self.import_id)
        save_import_report(self.store, self.import_id, self.report)

    def finish(self) -> int | None:
        """Return the import's id. An import that only repeats an earlier one is deleted, and gives None."""
        if self._has_changes or self.report.rejected or not self._is_repetition():
            return self.import_id
        self.store.execute("DELETE FROM sighting WHERE import = ?", self.import_id)
        self.store.execute("DELETE FROM import WHERE id = ?", self.import_id)
        return None

    def _is_repetition(self) -> bool:
        """Return True if this import has no records, or only repeats earlier imports of its source.

        A part of an earlier file's records is no repetition: they must remain if that import is undone.
        """
        query = "SELECT record FROM sighting WHERE import = ?"
        row_ids = set(self.store.fetch_column(query, self.import_id))
        earlier_ids = self.store.fetch_column(
            "SELECT id FROM import WHERE source = ? AND id < ? ORDER BY id DESC", self.source, self.import_id
        )
        earlier_sets = (set(self.store.fetch_column(query, import_id)) for import_id in earlier_ids)
        if self._origin:
            return not row_ids.difference(*earlier_sets)
        return not row_ids or row_ids == next(earlier_sets, None)

    def _import_record(self, record: Record) -> None:
        """Save `record` unless an identical one is stored, and log its occurrence."""
        digest = hashlib.blake2b(msgspec.msgpack.encode(record), digest_size=16).digest()
        query = "SELECT id, paper, origin FROM record WHERE digest = ?"
        if identical_row := self.store.execute(query, digest).fetchone():
            self._import_known_record(*identical_row)
            return
        origin = self._origin or record.oai or (f"id:{record.id}" if record.id else digest.hex())
        query = "INSERT INTO record VALUES (NULL, '', ?, ?, ?) RETURNING id"
        row_id = self.store.fetch_value(query, origin, digest, pack_value(record))
        index_record(self.store, row_id, record)
        link_to_exported_paper(self.store, row_id, record)
        sighting_id = self._log_occurrence(row_id)
        self._occurrences.append(_Occurrence(sighting_id, row_id, "new", self._file_path, record.id))
        self._has_changes = True

    def _import_known_record(self, row_id: int, paper_id: str, origin: str) -> None:
        """Log a record that is identical to the stored row `row_id`."""
        query = (
            "SELECT record.id, deleted FROM record JOIN sighting ON sighting.record = record.id"
            " WHERE paper = ? AND origin = ? ORDER BY sighting.id DESC LIMIT 1"
        )
        if not paper_id or self.store.execute(query, paper_id, origin).fetchone() == (row_id, False):
            self._occurrences.append(_Occurrence(self._log_occurrence(row_id), row_id, "current"))
        else:
            self._save_snapshot(paper_id)
            self._occurrences.append(_Occurrence(self._log_occurrence(row_id), row_id, "restored"))

    def _apply_deletion(self, deleted_record: Record) -> None:
        """Mark as deleted every stored record that shares a match key with `deleted_record`."""
        query = (
            "SELECT DISTINCT record.id, paper FROM identifier JOIN record ON record.id = identifier.record"
            f" WHERE key {IN_JSON_ARRAY}"
        )
        match_keys = encode_json_array(build_match_keys(deleted_record))
        if not all(paper_id for _, paper_id in self.store.execute(query, match_keys)):
            self._link_new_records()
        for row_id, paper_id in self.store.execute(query, match_keys).fetchall():
            state_query = "SELECT deleted FROM sighting WHERE record = ? ORDER BY id DESC LIMIT 1"
            if not self.store.fetch_value(state_query, row_id):
                self._save_snapshot(paper_id)
                self._log_occurrence(row_id, is_deletion=True)

    def _save_snapshot(self, paper_id: str) -> None:
        """Keep the merged record of `paper_id` from before its first deletion or restoration."""
        if paper_id not in self._snapshot_by_paper_id:
            self._snapshot_by_paper_id[paper_id] = load_merged_record(self.store, paper_id)

    def _log_occurrence(self, row_id: int, is_deletion: bool = False) -> int:
        """Log that this import contains the record `row_id`, or its deletion. Return the sighting's id."""
        query = "INSERT INTO sighting VALUES (NULL, ?, ?, ?, ?, NULL) RETURNING id"
        return int(self.store.fetch_value(query, row_id, self.import_id, is_deletion, self._file_id))

    def _link_new_records(self) -> None:
        """Compare the records that have no paper yet with all others, and assign them to papers."""
        if row_ids := self.store.fetch_column("SELECT id FROM record WHERE paper = ''"):
            get_features = create_feature_loader(self.store)
            insert_links(self.store, row_ids, get_features)
            assign_papers(self.store, row_ids, get_features)

    def _count_outcomes(self) -> None:
        """Add the outcome of each occurrence since the last call to the report and to its sighting.

        Deletions and restorations count by comparing each paper with its snapshot, so that a directory with
        two versions of a record is reported as unchanged on a second import.
        """
        snapshots = self._snapshot_by_paper_id
        mark_papers_changed(self.store, snapshots)
        current = {paper_id: load_merged_record(self.store, paper_id) for paper_id in snapshots}
        changed_ids = {paper_id for paper_id in snapshots if current[paper_id] != snapshots[paper_id]}
        self._has_changes |= bool(changed_ids)
        self.report.deleted += sum(
            current[paper_id] is None and bool(load_record_versions(self.store, paper_id))
            for paper_id in changed_ids
        )
        query = (
            "SELECT paper, removed, (SELECT min(id) FROM record AS other WHERE other.paper = record.paper)"
            " FROM record JOIN paper ON paper.id = record.paper WHERE record.id = ?"
        )
        list_candidates = cache(partial(list_earlier_occurrences, self.store, import_id=self.import_id))
        for occurrence in self._occurrences:
            paper_id, is_removed, oldest_row_id = self.store.execute(query, occurrence.row_id).fetchone()
            outcome: Outcome = "unchanged"
            if occurrence.state == "restored" and paper_id in changed_ids:
                outcome = "updated"
            elif occurrence.state == "new" and occurrence.row_id == oldest_row_id:
                outcome = "added"
                if occurrence.own_id and occurrence.own_id != paper_id:
                    self.report.renamed.append((occurrence.own_id, paper_id))
            elif occurrence.state == "new":
                outcome = self._classify_addition(occurrence, paper_id, list_candidates)
            self.store.execute(
                "UPDATE sighting SET outcome = ? WHERE id = ?", outcome, occurrence.sighting_id
            )
            count_field = "kept_removed" if is_removed else outcome
            setattr(self.report, count_field, getattr(self.report, count_field) + 1)
        self._snapshot_by_paper_id, self._occurrences = {}, []

    def _classify_addition(
        self,
        occurrence: _Occurrence,
        paper_id: str,
        list_candidates: Callable[[str], list[EarlierOccurrence]],
    ) -> Outcome:
        """Return "updated" if `occurrence` revises a record of the existing `paper_id`, else "merged".

        A correction takes the origin of the record that it corrects. Merges and lost retractions are added
        to the report.
        """
        record = load_record(self.store, occurrence.row_id)
        origin = self.store.fetch_value("SELECT origin FROM record WHERE id = ?", occurrence.row_id)
        query = "SELECT id FROM record WHERE paper = ? AND origin = ? AND id < ? ORDER BY id DESC LIMIT 1"
        previous_id = self.store.fetch_value(query, paper_id, origin, occurrence.row_id)
        if not previous_id and occurrence.file_path:
            candidates = list_candidates(paper_id)
            previous_id = find_corrected_record(self.store, record, occurrence.file_path, candidates)
            query = (
                "UPDATE record SET origin = (SELECT origin FROM record WHERE id = ?1) WHERE id = ?2 AND ?1"
            )
            self.store.execute(query, previous_id, occurrence.row_id)
        if previous_id:
            if load_record(self.store, previous_id).retracted and not record.retracted:
                message = f"the new version of {paper_id!r} is not marked as retracted, and the old one was"
                self.report.notices.append(Notice(occurrence.file_path or self.source, message))
            return "updated"
        query = "SELECT 1 FROM link WHERE second = ? AND kind = 'identifier'"
        has_identifier_link = self.store.fetch_value(query, occurrence.row_id)
        merges = self.report.by_identifier if has_identifier_link else self.report.by_title
        merges.append((record.title, paper_id))
        return "merged"
