"""Operations on a store that several test modules share."""

from contextlib import contextmanager

from indexer.store.importer import Importer, SourceFile
from indexer.store.papers import load_merged_record
from indexer.store.store import Store


@contextmanager
def create_store(path):
    """Create an empty store at `path`, and yield it. Its commits skip fsync."""
    Store.create(path)
    with Store.open_path(path) as store:
        store.execute("PRAGMA synchronous = OFF")
        yield store


def import_entries(store, *entries, source="a file"):
    """Import `entries` as the file `source` in one transaction, and return the report and the import's id."""
    with store.transaction():
        importer = Importer(store, source)
        importer.import_entries([SourceFile(source), *entries])
        return importer.report, importer.finish()


def load_all_papers(store):
    """Return the merged record of each live paper, by id."""
    return {paper_id: load_merged_record(store, paper_id) for paper_id in store.list_live_paper_ids()}
