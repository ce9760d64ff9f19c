"""A screening project with a fixed key, for the tests that visit every route."""

from indexer.store.reader_data import ReaderDatabase
from portal.features.screening.decisions import Screener
from portal.features.screening.project import (
    Judgement,
    identify_candidates,
    record_decision,
    save_candidates,
    save_protocol,
)
from portal.features.screening.protocol import ScreeningProtocol
from portal.search.collection import Collection
from portal.workspace.items import create_item

PROJECT_KEY = "3" * 32
# (index of the candidate, screener, verdict): an inclusion, a conflict and an exclusion.
DECISIONS = (
    (0, "Author, A.", "include"),
    (1, "Author, A.", "maybe"),
    (1, "Author, B.", "exclude"),
    (2, "Author, B.", "exclude"),
)


def create_fixed_project(settings, solr, name, statement):
    """Give the collection `name` a project about `statement`, with DECISIONS."""
    protocol = ScreeningProtocol([("statement", statement)], criteria="Include <observations>.")
    with (
        Collection.open(settings.home, solr, name) as collection,
        ReaderDatabase.open(collection.store.path.parent) as database,
    ):
        protocol, queue = identify_candidates(protocol.create_finder(collection, settings.cache), protocol)
        with database.transaction():
            database.execute("DELETE FROM item WHERE edit_key = ?", PROJECT_KEY)
            item = create_item(database, "screening", statement, "tests")
            database.execute("UPDATE item SET edit_key = ? WHERE id = ?", PROJECT_KEY, item.id)
            save_protocol(database, item, protocol)
            save_candidates(database, item, collection, queue)
            for index, screener_name, verdict in DECISIONS:
                screener, judgement = (
                    Screener.from_name(screener_name),
                    Judgement(verdict, "queue", note="A note"),
                )
                record_decision(database, item, collection, queue.paper_ids[index], screener, judgement)
