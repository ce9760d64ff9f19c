"""A project's candidates in the order of the latest ranking, and the choice of a screener's next paper.

The candidates are fixed when the search runs, because the PRISMA counts and the stopping rule need a total.
"""

import zlib
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import chain, islice, takewhile

from msgspec import Struct, structs

from indexer.store.database import encode_json_array, pack_value, unpack_value
from indexer.store.reader_data import ReaderDatabase
from portal.features.evidence.finder import EvidenceFinder
from portal.features.screening.decisions import Screener
from portal.features.screening.ledger import Ledger
from portal.search.collection import Collection

MAX_CANDIDATES = 100_000  # the best-ranked are kept, and the PRISMA counts report the others
ACTIVE_SCREENER_TIMEOUT = timedelta(minutes=5)
SHARED_QUEUE_LENGTH = 50  # the first unread papers, which are divided among the active screeners


class ScreeningQueue(Struct, frozen=True):
    """A value of the table `screening_queue`."""

    paper_ids: list[str]  # current in `publication`
    publication: tuple[str, int, int]  # a `Collection.cache_key`
    aliases: dict[str, str] = {}  # a candidate's former id -> its current id, or "" if it was removed
    omitted_count: int = 0  # candidates beyond MAX_CANDIDATES
    change_count: int = 0  # of the ledger that the ranking was trained on
    highlight_keys: list[str] = []  # the objects that match the statement's terms


def load_queue(database: ReaderDatabase, item_id: str) -> ScreeningQueue:
    """Return the queue of the project `item_id`."""
    blob = database.fetch_value("SELECT data FROM screening_queue WHERE item = ?", item_id)
    return unpack_value(blob, ScreeningQueue)


def save_queue(database: ReaderDatabase, item_id: str, queue: ScreeningQueue) -> None:
    """Store `queue` for the project `item_id`, in the caller's transaction."""
    database.execute("REPLACE INTO screening_queue VALUES (?, ?)", item_id, pack_value(queue))


def build_queue(finder: EvidenceFinder) -> ScreeningQueue:
    """Return the candidates of `finder`, which has no marks, in the order of its ranking."""
    paper_ids = finder.relevance_ranking.get_paper_ids()
    queue = ScreeningQueue(
        paper_ids[:MAX_CANDIDATES],
        finder.collection.cache_key,
        omitted_count=max(len(paper_ids) - MAX_CANDIDATES, 0),
    )
    return apply_ranking(queue, finder, 0)


def apply_ranking(queue: ScreeningQueue, finder: EvidenceFinder, change_count: int) -> ScreeningQueue:
    """Return `queue` in the order of `finder`. Candidates that it does not rank keep their order, last.

    Undated papers are ranked among the others, because the stopping rule assumes descending relevance.
    """
    candidate_ids, ranked_ids = set(queue.paper_ids), finder.relevance_ranking.get_paper_ids()
    ranked_candidate_ids = filter(candidate_ids.__contains__, ranked_ids)
    terms = finder.analyzed_statement.primary_terms
    return structs.replace(
        queue,
        paper_ids=list(dict.fromkeys(chain(ranked_candidate_ids, queue.paper_ids))),
        change_count=change_count,
        highlight_keys=[key for term in terms for key in (term.key, *term.concepts, *term.narrower)],
    )


def resolve_queue(queue: ScreeningQueue, collection: Collection) -> ScreeningQueue:
    """Return `queue` with the ids that its papers have in `collection`, after merges and removals."""
    identified_ids = list(dict.fromkeys(chain(queue.paper_ids, queue.aliases)))
    rows = collection.store.execute(
        "SELECT value, paper.id FROM json_each(?) CROSS JOIN paper_id ON paper_id.id = value"
        " CROSS JOIN record ON record.id = paper_id.record CROSS JOIN paper ON paper.id = record.paper"
        " WHERE live",
        encode_json_array(identified_ids),
    )
    current_ids = dict.fromkeys(identified_ids, "") | dict(rows)
    return structs.replace(
        queue,
        paper_ids=list(dict.fromkeys(filter(None, current_ids.values()))),
        publication=collection.cache_key,
        aliases={
            paper_id: current_id for paper_id, current_id in current_ids.items() if paper_id != current_id
        },
    )


def iter_next_paper_ids(queue: ScreeningQueue, ledger: Ledger, screener: Screener) -> Iterable[str]:
    """Return the ids of the papers that `screener` has yet to read, in order.

    Papers that await a second screener come first. Screeners who work at the same time get different
    unread papers, by a hash of the id, so that no process needs to hold a lock on one.
    """
    pending_ids = (paper.id for paper in ledger.papers.values() if paper.is_awaiting(screener))
    unread_ids = (paper_id for paper_id in queue.paper_ids if paper_id not in ledger.papers)
    active_ids = _list_active_screener_ids(ledger, screener)
    first_ids = sorted(
        islice(unread_ids, SHARED_QUEUE_LENGTH),
        key=lambda paper_id: active_ids[zlib.crc32(paper_id.encode()) % len(active_ids)] != screener.id,
    )
    return chain(pending_ids, first_ids, unread_ids)


def _list_active_screener_ids(ledger: Ledger, screener: Screener) -> Sequence[str]:
    """Return the sorted ids of `screener` and of all who used the queue within ACTIVE_SCREENER_TIMEOUT."""
    cutoff = f"{datetime.now(UTC) - ACTIVE_SCREENER_TIMEOUT:%Y-%m-%dT%H:%M:%SZ}"
    recent_decisions = takewhile(lambda decision: decision.decided >= cutoff, reversed(ledger.decisions))
    recent_ids = {decision.screener_id for decision in recent_decisions if decision.origin == "queue"}
    return sorted({screener.id, *recent_ids})
