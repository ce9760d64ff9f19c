"""Read-only queries with which a librarian finds papers, and sees what an undo would concern."""

from msgspec import Struct

from indexer.deduplication.normalization import split_folded_words
from indexer.store.database import unpack_value
from indexer.store.papers import resolve_identifier
from indexer.store.store import Store


class _RecordTitle(Struct):
    """The only field of a stored record that a title search decodes."""

    title: str = ""


def search_papers(store: Store, query: str, removed_only: bool = False) -> list[str]:
    """Return the ids of the papers with the identifier `query`, then of those with its words in a title.

    Removed papers are included, and Solr is not used. An empty `query` gives every paper, newest first.
    """
    paper_ids = store.fetch_column(
        "SELECT id FROM paper WHERE removed OR NOT ? ORDER BY added DESC, id", removed_only
    )
    if not query.strip():
        return paper_ids
    identified_ids = set(resolve_identifier(store, query))
    matching_ids = identified_ids | _find_papers_by_title_words(store, split_folded_words(query))
    return sorted(
        (paper_id for paper_id in paper_ids if paper_id in matching_ids),
        key=lambda paper_id: paper_id not in identified_ids,
    )


def is_paper_removed(store: Store, paper_id: str) -> bool:
    """Return True if the librarian has removed `paper_id`."""
    return bool(store.fetch_value("SELECT removed FROM paper WHERE id = ?", paper_id))


def list_override_papers(store: Store, override_id: int) -> list[str]:
    """Return the ids of the papers that now hold the records which the override `override_id` names."""
    query = "SELECT DISTINCT paper FROM record JOIN override_record USING (digest) WHERE override = ?"
    return sorted(store.fetch_column(query, override_id))


def count_imports(store: Store) -> int:
    """Return the number of imports in the collection's history."""
    return int(store.fetch_value("SELECT count(*) FROM import"))


def count_papers_of_import(store: Store, import_id: int) -> tuple[int, int]:
    """Return how many papers only the import `import_id` gave, and how many it shares with other imports."""
    is_shared_flags = store.fetch_column(
        "SELECT max(import != ?1) FROM record JOIN sighting ON sighting.record = record.id WHERE paper IN"
        " (SELECT paper FROM sighting JOIN record ON record.id = sighting.record WHERE import = ?1)"
        " GROUP BY paper",
        import_id,
    )
    return is_shared_flags.count(0), is_shared_flags.count(1)


def _find_papers_by_title_words(store: Store, words: list[str]) -> set[str]:
    """Return the papers with a source's or an edited title in which each of `words` starts a word."""

    def matches_title(title: str) -> bool:
        text = " ".join(["", *split_folded_words(title)])
        return all(f" {word}" in text for word in words)

    if not words:
        return set()
    records = store.execute("SELECT paper, data FROM record")
    edits = store.execute(
        "SELECT current_paper, coalesce(fields ->> 'title', '') FROM override"
        " WHERE kind = 'edit' AND undone IS NULL"
    )
    return {paper_id for paper_id, title in edits if matches_title(title)} | {
        paper_id for paper_id, blob in records if matches_title(unpack_value(blob, _RecordTitle).title)
    }
