"""Creates and opens a screening project, and records its decisions.

Functions that take a database and write expect the caller's transaction, except those that open a project.
"""

from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import msgspec
from msgspec import Struct, structs

from facetry.errors import InputError
from indexer.catalog.reader import Paper
from indexer.store.database import format_current_time
from indexer.store.reader_data import ReaderDatabase
from portal.features.evidence.finder import EvidenceFinder
from portal.features.screening.decisions import (
    VERDICTS,
    Decision,
    DecisionOrigin,
    Screener,
    Verdict,
    clean_name,
    insert_decisions,
    list_claimable_ids,
    load_decisions,
    update_paper_ids,
)
from portal.features.screening.ledger import Ledger, assess_paper, blind_decisions
from portal.features.screening.protocol import ScreeningProtocol, list_search_parameters
from portal.features.screening.queue import (
    ScreeningQueue,
    build_queue,
    iter_next_paper_ids,
    load_queue,
    resolve_queue,
    save_queue,
)
from portal.features.screening.stopping import ReadingHistory, compute_p_value
from portal.search.collection import Collection
from portal.workspace.items import Item
from portal.workspace.limits import MAX_NOTE_LENGTH, clean_text
from portal.workspace.paper_references import create_references


class Judgement(Struct, frozen=True):
    """What a screener submits about one paper."""

    verdict: Verdict
    origin: DecisionOrigin
    reason: str = ""
    note: str = ""
    is_resolution: bool = False

    @classmethod
    def parse(
        cls,
        verdict: str,
        origin: DecisionOrigin,
        reason: str = "",
        note: str = "",
        is_resolution: bool = False,
    ) -> Judgement:
        """Return the judgement with these values, cleaned. Raise InputError if one is invalid or too long."""
        if verdict not in VERDICTS:
            raise InputError(f"`verdict` must be one of {', '.join(VERDICTS)}, not {verdict[:40]!r}.")
        reason, note = clean_name("reason", reason), clean_text("note", note, MAX_NOTE_LENGTH)
        return cls(verdict, origin, reason, note, is_resolution)


@dataclass(frozen=True)
class Project:
    """A project as one request sees it. Its paper ids are those of the live generation of `collection`."""

    collection: Collection
    item: Item
    protocol: ScreeningProtocol
    queue: ScreeningQueue
    ledger: Ledger

    @cached_property
    def unread_count(self) -> int:
        return len(self.queue.paper_ids) - sum(map(self.ledger.papers.__contains__, self.queue.paper_ids))

    @cached_property
    def reading_history(self) -> ReadingHistory:
        return ReadingHistory.from_ledger(self.ledger, self.unread_count)

    @cached_property
    def p_value(self) -> float:
        """The p-value of the stopping rule, for the protocol's recall target."""
        return compute_p_value(self.reading_history, self.protocol.recall_target)

    def count_read_papers(self, screener: Screener) -> int:
        """Return the number of papers that `screener` has decided on."""
        return sum([paper.get_decision(screener) is not None for paper in self.ledger.papers.values()])

    def count_remaining_papers(self, screener: Screener) -> int:
        """Return the number of papers in the queue of `screener`: unread, or awaiting their second vote."""
        return self.unread_count + sum([paper.is_awaiting(screener) for paper in self.ledger.papers.values()])

    def list_unread_ids(self) -> list[str]:
        """Return the ids of the candidates without a decision, best first."""
        return [paper_id for paper_id in self.queue.paper_ids if paper_id not in self.ledger.papers]

    def get_next_paper(self, screener: Screener) -> Paper | None:
        """Return the paper that `screener` should read next, or None if they have none left."""
        paper_ids = iter_next_paper_ids(self.queue, self.ledger, screener)
        get_papers = self.collection.catalog.get_papers
        return next(chain.from_iterable(get_papers([paper_id]) for paper_id in paper_ids), None)

    def add_marks(self, finder: EvidenceFinder) -> EvidenceFinder:
        """Return `finder` with the included papers as relevant, and the excluded ones as irrelevant."""
        return finder.replace_request(
            relevant=self.ledger.list_paper_ids("include"),
            irrelevant=self.ledger.list_paper_ids("exclude"),
        )


def identify_candidates(
    finder: EvidenceFinder, protocol: ScreeningProtocol
) -> tuple[ScreeningProtocol, ScreeningQueue]:
    """Return `protocol` with the search of `finder`, and that search's candidates. Marks are ignored."""
    if finder.request.relevant or finder.request.irrelevant:
        finder = finder.replace_request(relevant=(), irrelevant=())
    parameters = list_search_parameters(finder.request, finder.plan.search)
    protocol = structs.replace(protocol, search_parameters=parameters, searched=format_current_time())
    return protocol, build_queue(finder)


def load_protocol(database: ReaderDatabase, item: Item) -> ScreeningProtocol:
    """Return the protocol of the project `item`."""
    encoded = database.fetch_value("SELECT protocol FROM screening_project WHERE item = ?", item.id)
    return msgspec.json.decode(encoded, type=ScreeningProtocol)


def save_protocol(database: ReaderDatabase, item: Item, protocol: ScreeningProtocol) -> None:
    """Store `protocol` for the new or existing project `item`."""
    database.execute(
        "INSERT INTO screening_project (item, protocol) VALUES (?, ?)"
        " ON CONFLICT DO UPDATE SET protocol = excluded.protocol",
        item.id,
        msgspec.json.encode(protocol).decode(),
    )


def save_candidates(
    database: ReaderDatabase, item: Item, collection: Collection, queue: ScreeningQueue
) -> None:
    """Store `queue`, whose ids are current in `collection`, and update the log's paper ids to match."""
    update_paper_ids(database, item.id, collection.store)
    save_queue(database, item.id, queue)


def open_project(database: ReaderDatabase, item: Item, collection: Collection, screener: Screener) -> Project:
    """Return the project `item`, blinded for `screener`. The link for reading identifies no screener.

    Its stored ids are first resolved again if `collection` has changed.
    """
    queue, protocol = load_current_queue(database, item, collection), load_protocol(database, item)
    decisions = load_decisions(database, item.id)
    if item.can_edit and (claimable_ids := set(list_claimable_ids(database, item.id, screener))):
        decisions = [  # `claim_decisions` stores this with the screener's first write
            structs.replace(decision, screener_id=screener.id) if decision.id in claimable_ids else decision
            for decision in decisions
        ]
    decisions = blind_decisions(decisions, protocol.screeners_per_paper, screener if item.can_edit else None)
    return Project(collection, item, protocol, queue, Ledger(decisions, protocol.screeners_per_paper))


def open_complete_project(database: ReaderDatabase, item: Item, collection: Collection) -> Project:
    """Return the project `item` without blinding, for retraining, imports and its owner's complete export."""
    queue, protocol = load_current_queue(database, item, collection), load_protocol(database, item)
    ledger = Ledger(load_decisions(database, item.id), protocol.screeners_per_paper)
    return Project(collection, item, protocol, queue, ledger)


def load_current_queue(database: ReaderDatabase, item: Item, collection: Collection) -> ScreeningQueue:
    """Return the queue of `item`. After a publication, first update its ids and those of the log."""
    if (queue := load_queue(database, item.id)).publication == collection.cache_key:
        return queue
    with nullcontext() if database.connection.in_transaction else database.transaction():
        queue = resolve_queue(load_queue(database, item.id), collection)
        save_candidates(database, item, collection, queue)
    return queue


def build_decision(reference: str, paper_id: str, screener: Screener, judgement: Judgement) -> Decision:
    """Return the decision that `screener` makes now on the paper `paper_id`, which has `reference`."""
    return Decision(
        id=0,
        paper=reference,
        paper_id=paper_id,
        verdict=judgement.verdict,
        reason=judgement.reason,
        note=judgement.note,
        screener_id=screener.id,
        screener_name=screener.name,
        identity=screener.identity,
        decided=format_current_time(),
        origin=judgement.origin,
        is_resolution=judgement.is_resolution,
    )


def build_mark_decisions(finder: EvidenceFinder, screener: Screener) -> list[Decision]:
    """Return a decision of `screener` for each paper that the request of `finder` marks."""
    judgements = dict.fromkeys(finder.relevant.paper_ids, Judgement("include", "finder"))
    judgements |= dict.fromkeys(finder.irrelevant.paper_ids, Judgement("exclude", "finder"))
    return [
        build_decision(reference, paper_id, screener, judgements[paper_id])
        for paper_id, reference in create_references(finder.collection.store, judgements).items()
    ]


def record_decision(
    database: ReaderDatabase,
    item: Item,
    collection: Collection,
    paper_id: str,
    screener: Screener,
    judgement: Judgement,
) -> None:
    """Append a decision on `paper_id`, unless it repeats the paper's latest one, as a double click does.

    A resolution of a paper that lacks votes, as from a stale form, is stored as a vote.
    """
    load_current_queue(database, item, collection)
    if not (reference := create_references(collection.store, [paper_id]).get(paper_id)):
        raise InputError(f"The paper {paper_id!r} has just been removed from the collection.")
    decision = build_decision(reference, paper_id, screener, judgement)
    history = [earlier for earlier in load_decisions(database, item.id, paper_id) if not earlier.undone]
    if decision.is_resolution and (
        not history
        or assess_paper(history, load_protocol(database, item).screeners_per_paper).outcome == "pending"
    ):
        decision = structs.replace(decision, is_resolution=False)
    if history:
        # An imported time can be slightly ahead of this clock, and must not outrank a later decision.
        decision = structs.replace(decision, decided=max(decision.decided, history[-1].decided))
        latest = structs.replace(history[-1], id=0, decided=decision.decided, origin=decision.origin)
        if latest == decision:
            return
    insert_decisions(database, item.id, [decision])
