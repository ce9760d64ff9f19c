"""A digest: the new papers and retractions of one collection that a subscriber has not been mailed."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from facetry.errors import InputError, NotFoundError, SignInRequiredError
from indexer.catalog.reader import Paper
from indexer.store.reader_data import ReaderDatabase
from portal.access.policy import Reader, authorize
from portal.access.tokens import TOKEN_LIFETIME_DAYS
from portal.features.alerts.changes import build_arrival_search, find_retracted_ids, parse_saved_search
from portal.search.collection import Collection
from portal.search.executor import count_matching_papers, iter_paper_ids
from portal.search.plan import SearchPlan
from portal.search.state import Search
from portal.workspace import subscriptions
from portal.workspace.arrivals import ArrivalRange, compute_watermark
from portal.workspace.items import Item, format_reader_member_id, list_items
from portal.workspace.lists import load_entries
from portal.workspace.paper_references import create_references, resolve_references
from portal.workspace.saved_searches import load_saved_search
from portal.workspace.subscriptions import MailTopic, Subscriber

MAX_LISTED_PAPERS = 25  # of one saved search; the mail links to the others
MAX_RECORDED_PAPERS = 1_000  # of one saved search, so that an undone and repeated import is not mailed again


class NewPapers(NamedTuple):
    """The first of a saved search's new papers. `search` finds all `total` of them."""

    name: str
    papers: list[Paper]
    total: int
    search: Search


class Retraction(NamedTuple):
    """A retracted paper, and the names of the subscriber's lists that have it."""

    paper: Paper
    list_names: list[str]


@dataclass
class Digest:
    """The content of one mail, and the state that sending it changes."""

    subscriber: Subscriber
    collection_title: str
    new_papers: list[NewPapers] = field(default_factory=list)
    retractions: list[Retraction] = field(default_factory=list)
    range_by_item: dict[str, ArrivalRange] = field(default_factory=dict)
    references: list[tuple[MailTopic, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # about saved searches that cannot be run

    @property
    def is_empty(self) -> bool:
        return not (self.new_papers or self.retractions)


def can_receive_mail(collection: Collection, subscriber: Subscriber) -> bool:
    """Return True if `subscriber` may read `collection`.

    The identity provider does not report that a reader has left. So, like a token, a subscription counts
    as signed in only for TOKEN_LIFETIME_DAYS after the reader was last seen.
    """
    age = datetime.now(UTC) - datetime.fromisoformat(subscriber.last_seen)
    method = subscriber.method if age < timedelta(days=TOKEN_LIFETIME_DAYS) else "anonymous"
    try:
        authorize(Reader(method, subscriber.reader_id), collection.name, collection.store.profile)
    except NotFoundError, SignInRequiredError:
        return False
    return True


def build_digest(
    collection: Collection, database: ReaderDatabase, subscriber: Subscriber, model_directory: Path
) -> Digest:
    """Return the new papers and the retractions that `subscriber` has not been mailed about."""
    digest = Digest(subscriber, collection.store.profile.title or collection.name)
    items = list_items(database, [format_reader_member_id(subscriber.reader_id)])
    watermarks = subscriptions.load_watermarks(database, subscriber.reader_id)
    unmailed = [
        (item, ArrivalRange(watermark, compute_watermark(collection.store, watermark)))
        for item in items
        if (watermark := watermarks.get(item.id))
    ]
    if unmailed := [(item, arrivals) for item, arrivals in unmailed if not arrivals.is_empty]:
        mailed_ids = _load_mailed_ids(collection, database, subscriber, "new")
        for item, arrivals in unmailed:
            try:
                search = build_arrival_search(
                    parse_saved_search(load_saved_search(database, item.id)), arrivals
                )
                _add_new_papers(digest, item, SearchPlan(collection, search, model_directory), mailed_ids)
                digest.range_by_item[item.id] = arrivals
            except (InputError, NotFoundError) as error:
                digest.warnings.append(f"The saved search {item.id} cannot be run: {error}")
    _add_retractions(digest, collection, database, [item for item in items if item.kind == "list"])
    return digest


def set_digest_sent(database: ReaderDatabase, digest: Digest, is_sent: bool) -> None:
    """Record `digest` as sent, or without `is_sent` revert that. The caller holds the transaction."""
    reader_id = digest.subscriber.reader_id
    for item_id, arrivals in digest.range_by_item.items():
        subscriptions.set_watermark(
            database, reader_id, item_id, arrivals.until if is_sent else arrivals.after
        )
    subscriptions.set_papers_mailed(database, reader_id, digest.references, is_sent)


def _add_new_papers(digest: Digest, item: Item, plan: SearchPlan, mailed_ids: set[str]) -> None:
    """Add to `digest` the papers of `plan`, which is the saved search `item`, except `mailed_ids`."""
    unmailed_ids = (paper_id for paper_id in iter_paper_ids(plan) if paper_id not in mailed_ids)
    if paper_ids := list(islice(unmailed_ids, MAX_RECORDED_PAPERS)):
        papers = plan.collection.catalog.get_papers(paper_ids[:MAX_LISTED_PAPERS])
        digest.new_papers.append(NewPapers(item.name, papers, count_matching_papers(plan), plan.search))
        references = create_references(plan.collection.store, paper_ids).values()
        digest.references += [("new", reference) for reference in references]


def _add_retractions(
    digest: Digest, collection: Collection, database: ReaderDatabase, lists: list[Item]
) -> None:
    """Add to `digest` the papers of `lists` that were retracted after they were added, and not yet mailed."""
    mailed_ids = _load_mailed_ids(collection, database, digest.subscriber, "retraction")
    names_by_paper_id: dict[str, list[str]] = {}
    for item in lists:
        entries = load_entries(database, collection.store, item.id)
        paper_ids = [entry.paper_id for entry in entries if entry.is_live and not entry.was_retracted]
        for paper_id in sorted(find_retracted_ids(collection, paper_ids) - mailed_ids):
            names_by_paper_id.setdefault(paper_id, []).append(item.name)
    papers = collection.catalog.get_papers(names_by_paper_id)
    digest.retractions = [Retraction(paper, names_by_paper_id[paper.id]) for paper in papers]
    references = create_references(collection.store, [paper.id for paper in papers]).values()
    digest.references += [("retraction", reference) for reference in references]


def _load_mailed_ids(
    collection: Collection, database: ReaderDatabase, subscriber: Subscriber, topic: MailTopic
) -> set[str]:
    """Return the current ids of the papers about which `subscriber` was mailed under `topic`."""
    references = subscriptions.list_mailed_references(database, subscriber.reader_id, topic)
    return set(resolve_references(collection.store, references).values())
