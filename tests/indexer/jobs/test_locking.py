"""The write lock of a collection."""

from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from facetry.errors import StoreError
from indexer.jobs.locking import lock_collection


def test_lock_waits_for_its_release_until_the_timeout(tmp_path):
    def get_store_path(timeout_seconds):
        with lock_collection(tmp_path, "papers", timeout_seconds) as store_path:
            return store_path

    with ThreadPoolExecutor() as executor:
        with lock_collection(tmp_path, "papers") as expected_path:
            with pytest.raises(StoreError, match="Another command is changing 'papers'"):
                executor.submit(get_store_path, 0.1).result()
            waiting_command = executor.submit(get_store_path, 60)
            assert wait([waiting_command], 0.1).not_done
        assert waiting_command.result() == expected_path
