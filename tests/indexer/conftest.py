"""An empty store, for the tests that need no Solr."""

import pytest

from tests.indexer.store.operations import create_store


@pytest.fixture
def store(tmp_path):
    with create_store(tmp_path / "store.sqlite") as store:
        yield store
