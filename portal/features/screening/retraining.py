"""Ranks a project's queue again after each batch of decisions, outside the request that made them.

A lease in the reader data lets one process at a time do it. If that process dies, the lease expires.
"""

import time
from pathlib import Path

from indexer.store.reader_data import ReaderDatabase
from portal.features.screening.project import Project, load_current_queue, open_complete_project
from portal.features.screening.queue import apply_ranking, save_queue
from portal.search.collection import Collection
from portal.workspace.items import Item

BATCH_SIZE = 10  # decisions and undos between two rankings; during the first batch, each one counts
LEASE_SECONDS = 60


def is_ranking_due(project: Project) -> bool:
    """Return True if a batch of changes was made since the queue of `project` was ranked."""
    trained_count = project.queue.change_count
    batch_size = BATCH_SIZE if trained_count >= BATCH_SIZE else 1
    return project.ledger.change_count - trained_count >= batch_size and project.unread_count > 1


def is_ranking_running(database: ReaderDatabase, item: Item) -> bool:
    """Return True if a process holds the lease of the project `item`."""
    started = database.fetch_value("SELECT ranking_started FROM screening_project WHERE item = ?", item.id)
    return bool(abs(time.time() - (started or 0)) < LEASE_SECONDS)


def retrain_queue(collection: Collection, item: Item, model_directory: Path) -> None:
    """Rank the queue of `item` from its decisions, if that is due and no other process is doing it.

    After a failure the lease is left to expire, which delays the next attempt.
    """
    with ReaderDatabase.open(collection.store.path.parent) as database:
        with database.transaction():
            if is_ranking_running(database, item) or not _set_lease(database, item, time.time()):
                return
        project = open_complete_project(database, item, collection)
        finder = project.add_marks(project.protocol.create_finder(collection, model_directory))
        if is_due := is_ranking_due(project):
            finder.relevance_ranking  # noqa: B018 (computes and caches it before the write lock is taken)
        with database.transaction():
            if _set_lease(database, item, 0) and is_due:
                queue = load_current_queue(database, item, collection)
                save_queue(database, item.id, apply_ranking(queue, finder, project.ledger.change_count))


def _set_lease(database: ReaderDatabase, item: Item, started: float) -> bool:
    """Set the start time of the lease of `item`, or 0 to release it. Return False if `item` was deleted."""
    query = "UPDATE screening_project SET ranking_started = ? WHERE item = ?"
    return bool(database.execute(query, started, item.id).rowcount)
