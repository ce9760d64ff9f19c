"""Exports evidence candidates as RIS, for screening tools and reference managers."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from itertools import batched

from portal.access.policy import Permissions
from portal.features.evidence.batch import StatementResult
from portal.features.evidence.explanation.candidates import CONTRADICTION_HINT, EvidenceCandidate
from portal.features.evidence.finder import SHORTLIST_SIZE
from portal.render.evidence import report
from portal.render.exports import ris
from portal.render.exports.reference import build_references


def write_screening_ris(results: Sequence[StatementResult]) -> bytes:
    """Return one RIS file for all `results`, in which each paper's note lists its statements.

    Each paper occurs once, because screening tools discard duplicates. RIS has no file-level metadata,
    so the first paper of each statement carries the search record.
    """
    notes_by_id = defaultdict(list)
    for result in results:
        for index, (rank, candidate) in enumerate(list_ranked_candidates(result)):
            paper = candidate.paper
            explanation = _format_explanation(candidate, result.finder.collection.permissions)
            notes_by_id[paper.id].append(f"Statement {result.name}, rank {rank}: {explanation}")
            if index == 0:
                entries = report.build_report_entries(result)
                search_record = " | ".join(f"{label}: {value}" for label, value in entries)
                notes_by_id[paper.id].append(f"[Search record | {search_record}]")
    joined_notes = {paper_id: " ".join(notes) for paper_id, notes in notes_by_id.items()}
    collection = results[0].finder.collection
    references = (
        reference
        for paper_ids in batched(joined_notes, SHORTLIST_SIZE, strict=False)
        for reference in build_references(collection.catalog.get_papers(paper_ids), collection, joined_notes)
    )
    return "".join(ris.write_ris(references)).encode()


def write_ris_archive(results: Sequence[StatementResult]) -> bytes:
    """Return a ZIP archive with the search record and one RIS file for each of `results`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("search-record.txt", report.write_report(results))
        for number, result in enumerate(results, 1):
            safe_name = re.sub(r"[^\w.]+", "-", result.name)[:40]
            archive.writestr(f"{number:03}-statement-{safe_name}.ris", write_screening_ris([result]))
    return buffer.getvalue()


def list_ranked_candidates(result: StatementResult) -> list[tuple[int | str, EvidenceCandidate]]:
    """Return (rank, candidate) pairs: the relevant papers with rank "marked", then the ranking from 1."""
    marked_pairs = [("marked", candidate) for candidate in result.explain_marked_papers()]
    return [*marked_pairs, *enumerate(result.explain_candidates(), 1)]


def _format_explanation(candidate: EvidenceCandidate, permissions: Permissions) -> str:
    """Return the sentence, the matching relation and the contradiction hint of `candidate` as one text."""
    sentence, match = candidate.sentence, candidate.claim_match
    parts = (
        sentence and (permissions.export_sentence(sentence.text) or "abstract withheld."),
        match and f"({match.label})",
        candidate.may_contradict and CONTRADICTION_HINT,
    )
    return " ".join(part for part in parts if part) or "no abstract."
