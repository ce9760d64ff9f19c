"""The counts for the identification and screening boxes of a PRISMA 2020 flow diagram."""

from collections import Counter
from typing import NamedTuple

from indexer.store.database import encode_json_array
from portal.features.screening.ledger import LABEL_BY_OUTCOME, Outcome
from portal.features.screening.project import Project

NO_REASON_LABEL = "No reason given"


class PrismaRow(NamedTuple):
    """One count. `outcome` and `reason` select its papers, if it is a count of screened papers."""

    label: str
    paper_count: int
    depth: int = 0  # 1 for a part of the row above, 2 for a part of that
    outcome: Outcome | None = None
    reason: str | None = None


def list_prisma_rows(project: Project) -> list[PrismaRow]:
    """Return the counts of `project`. The first is the sum of the others with depth 0.

    Papers that were decided on, and that the search does not find, count as identified by other means.
    """
    queue, ledger, counts = project.queue, project.ledger, project.ledger.count_by_outcome
    paper_ids = {*queue.paper_ids, *ledger.papers}
    duplicate_count = _count_duplicate_records(project, paper_ids)
    removed_ids = {paper_id for paper_id, current_id in queue.aliases.items() if not current_id} | {
        decision.stored_paper_id
        for decision in ledger.decisions
        if not (decision.paper_id or decision.undone)
    }
    identified_count = len(paper_ids) + duplicate_count + queue.omitted_count + len(removed_ids)
    reason_counts = Counter(paper.reason for paper in ledger.papers.values() if paper.outcome == "exclude")
    optional_rows = [
        PrismaRow("Ranked too low to be candidates", queue.omitted_count),
        PrismaRow("Removed from the collection", len(removed_ids)),
    ]

    def build_outcome_row(outcome: Outcome, depth: int = 1) -> PrismaRow:
        return PrismaRow(LABEL_BY_OUTCOME[outcome], counts[outcome], depth, outcome)

    return [
        PrismaRow("Records identified", identified_count),
        *(
            [PrismaRow("Outside the search", outside_count, 1)]
            if (outside_count := len(paper_ids) - len(queue.paper_ids))
            else []
        ),
        PrismaRow("Duplicates removed", duplicate_count),
        *(row for row in optional_rows if row.paper_count),
        PrismaRow("Records screened", len(ledger.papers) - counts["pending"]),
        build_outcome_row("exclude"),
        *(
            PrismaRow(reason or NO_REASON_LABEL, count, 2, "exclude", reason)
            for reason, count in reason_counts.most_common()
        ),
        build_outcome_row("include"),
        build_outcome_row("maybe"),
        build_outcome_row("conflict"),
        *([build_outcome_row("pending", 0)] if project.protocol.screeners_per_paper > 1 else []),
        PrismaRow("Not yet screened", project.unread_count),
    ]


def _count_duplicate_records(project: Project, paper_ids: set[str]) -> int:
    """Return how many source records of `paper_ids` were merged into another. Versions of one count once."""
    query = (
        "SELECT coalesce(sum((SELECT max(count(DISTINCT origin) - 1, 0) FROM record WHERE paper = value)), 0)"
        " FROM json_each(?)"
    )
    return int(project.collection.store.fetch_value(query, encode_json_array(paper_ids)))
