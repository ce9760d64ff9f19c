"""A list and a saved search with fixed keys, for the tests that visit every route."""

from indexer.store.reader_data import ReaderDatabase
from indexer.store.store import Store
from portal.workspace import lists
from portal.workspace.arrivals import INITIAL_WATERMARK
from portal.workspace.items import create_item

LIST_KEY, SEARCH_KEY = "1" * 32, "2" * 32


def create_fixed_items(home, name):
    """Give the collection `name` a list of five papers, and a saved search in which all papers are new."""
    with Store.open(home, name) as store, ReaderDatabase.open(store.path.parent) as database:
        database.execute("DELETE FROM item WHERE edit_key IN (?, ?)", LIST_KEY, SEARCH_KEY)
        paper_list = create_item(database, "list", "Reading <list>", "tests", "For the seminar")
        search = create_item(database, "search", "Everything", "tests")
        for item, key in ((paper_list, LIST_KEY), (search, SEARCH_KEY)):
            database.execute("UPDATE item SET edit_key = ? WHERE id = ?", key, item.id)
        lists.add_papers(database, store, paper_list.id, store.list_live_paper_ids()[:5], ())
        lists.set_note(
            database, paper_list.id, lists.load_entries(database, store, paper_list.id)[0], "First"
        )
        database.execute("INSERT INTO saved_search VALUES (?1, '', ?2, ?2)", search.id, INITIAL_WATERMARK)
