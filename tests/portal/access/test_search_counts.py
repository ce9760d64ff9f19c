"""The connection that a process keeps for counting searches."""

from indexer.store.store import Store
from portal.access.search_counts import SEARCH_COUNTS_FILE_NAME, count_search, list_common_queries


def test_counting_continues_after_the_file_is_deleted(tmp_path):
    Store.create(tmp_path / "store.sqlite")
    with Store.open_path(tmp_path / "store.sqlite") as store:
        count_search(store, "before", 1)
        (tmp_path / SEARCH_COUNTS_FILE_NAME).unlink()
        count_search(store, "after", 1)
        assert list_common_queries(store, 10, has_results=True) == [("after", 1, 1)]
