"""The review list: pairs of papers that may be one, and on which the librarian has not decided."""

from typing import NamedTuple

from indexer.store.store import Store

# A link of any kind is doubtful if clustering left its records in two live papers, and no override did.
_UNDECIDED_LINKS = """
    FROM link JOIN record AS first_record ON first_record.id = first
    JOIN record AS second_record ON second_record.id = second
    WHERE first_record.paper != second_record.paper
    AND (SELECT count(*) FROM paper WHERE id IN (first_record.paper, second_record.paper) AND live) = 2
    AND NOT EXISTS (
        SELECT 1 FROM record AS first_member
        CROSS JOIN override_record AS first_part ON first_part.digest = first_member.digest
        CROSS JOIN override ON override.id = first_part.override
        CROSS JOIN record AS second_member
        CROSS JOIN override_record AS second_part
            ON second_part.digest = second_member.digest AND second_part.override = override.id
        WHERE first_member.paper = first_record.paper AND second_member.paper = second_record.paper
        AND undone IS NULL AND first_part.part != second_part.part
    )
"""
_PAPER_PAIR = "min(first_record.paper, second_record.paper), max(first_record.paper, second_record.paper)"


class DoubtfulPair(NamedTuple):
    """Two papers that may be duplicates."""

    first_id: str
    second_id: str
    score: float


def list_doubtful_pairs(store: Store, limit: int = -1, offset: int = 0) -> list[DoubtfulPair]:
    """Return `limit` pairs from `offset`, the likeliest duplicates first; by default all."""
    query = f"SELECT {_PAPER_PAIR}, max(score) {_UNDECIDED_LINKS} GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2"
    return [DoubtfulPair(*row) for row in store.execute(f"{query} LIMIT ? OFFSET ?", limit, offset)]


def count_doubtful_pairs(store: Store, import_id: int | None = None) -> int:
    """Return the length of the review list, or the number of its pairs that the import `import_id` added."""
    query = f"SELECT DISTINCT {_PAPER_PAIR} {_UNDECIDED_LINKS}"
    if import_id is None:
        return int(store.fetch_value(f"SELECT count(*) FROM ({query})"))
    query += " AND second IN (SELECT record FROM sighting WHERE import = ? AND outcome != 'unchanged')"
    return int(store.fetch_value(f"SELECT count(*) FROM ({query})", import_id))
