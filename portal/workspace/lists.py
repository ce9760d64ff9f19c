"""The papers and notes of a list. Functions that write expect the caller's transaction."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from facetry.errors import InputError, NotFoundError
from indexer.store.database import IN_JSON_ARRAY, encode_json_array, format_current_time
from indexer.store.reader_data import ReaderDatabase
from indexer.store.store import Store
from portal.workspace.limits import MAX_NOTE_LENGTH, MAX_PAPERS_PER_LIST, clean_text
from portal.workspace.paper_references import create_references, get_stored_paper_id, resolve_references


class ListEntry(NamedTuple):
    """A paper in a list. If the librarian has merged several of the list's papers, they are one entry."""

    references: tuple[str, ...]  # the first identifies the entry in a form
    paper_id: str  # its current id if it `is_live`, or else the one that it was added with
    is_live: bool
    note: str
    was_retracted: bool  # when it was added


def load_entries(database: ReaderDatabase, store: Store, item_id: str) -> list[ListEntry]:
    """Return the entries of the list `item_id`, in the order in which they were added."""
    query = "SELECT paper, note, was_retracted FROM list_entry WHERE item = ? ORDER BY id"
    rows = database.execute(query, item_id).fetchall()
    paper_ids = resolve_references(store, [row[0] for row in rows])
    entries: dict[str, ListEntry] = {}
    for reference, note, was_retracted in rows:
        paper_id = paper_ids.get(reference)
        if paper_id and (earlier := entries.get(paper_id)):
            entries[paper_id] = earlier._replace(
                references=(*earlier.references, reference),
                note="\n\n".join(filter(None, dict.fromkeys((earlier.note, note)))),
                was_retracted=earlier.was_retracted and bool(was_retracted),
            )
        else:
            entries[paper_id or reference] = ListEntry(
                (reference,),
                paper_id or get_stored_paper_id(reference),
                bool(paper_id),
                note,
                bool(was_retracted),
            )
    return list(entries.values())


def list_paper_ids(database: ReaderDatabase, store: Store, item_id: str) -> list[str]:
    """Return the current ids of the live papers in the list `item_id`."""
    references = database.fetch_column("SELECT paper FROM list_entry WHERE item = ? ORDER BY id", item_id)
    return list(dict.fromkeys(resolve_references(store, references).values()))


def count_entries(database: ReaderDatabase, item_ids: Iterable[str]) -> int:
    """Return the number of stored entries in the lists `item_ids`, whether or not their papers are live."""
    query = f"SELECT count(*) FROM list_entry WHERE item {IN_JSON_ARRAY}"
    return int(database.fetch_value(query, encode_json_array(item_ids)))


def create_membership_test(database: ReaderDatabase, store: Store, item_id: str) -> Callable[[str], bool]:
    """Return a function that tells whether the list `item_id` has the paper with a current id.

    It resolves only the references that name one of that paper's ids, so a long list slows no page.
    """
    references_by_id: dict[str, list[str]] = {}
    for reference in database.fetch_column("SELECT paper FROM list_entry WHERE item = ?", item_id):
        references_by_id.setdefault(get_stored_paper_id(reference), []).append(reference)

    def contains_paper(paper_id: str) -> bool:
        query = "SELECT paper_id.id FROM record JOIN paper_id ON record = record.id WHERE paper = ?"
        references = [
            reference
            for former_id in store.fetch_column(query, paper_id)
            for reference in references_by_id.get(former_id, ())
        ]
        return bool(references) and paper_id in resolve_references(store, references).values()

    return contains_paper


def add_papers(
    database: ReaderDatabase,
    store: Store,
    item_id: str,
    paper_ids: Iterable[str],
    retracted_ids: Collection[str],
) -> int:
    """Append those of the current `paper_ids` that the list `item_id` lacks, and return their number.

    Raise InputError if the list would then have more than MAX_PAPERS_PER_LIST entries.
    """
    entries = load_entries(database, store, item_id)
    present_ids = {entry.paper_id for entry in entries if entry.is_live}
    new_ids = [paper_id for paper_id in dict.fromkeys(paper_ids) if paper_id not in present_ids]
    validate_list_size(len(entries) + len(new_ids))
    now = format_current_time()
    database.connection.executemany(
        "INSERT OR IGNORE INTO list_entry VALUES (NULL, ?, ?, '', ?, ?)",
        (
            (item_id, reference, now, paper_id in retracted_ids)
            for paper_id, reference in create_references(store, new_ids).items()
        ),
    )
    return len(new_ids)


def validate_list_size(paper_count: int) -> None:
    """Raise InputError if `paper_count` exceeds MAX_PAPERS_PER_LIST."""
    if paper_count > MAX_PAPERS_PER_LIST:
        raise InputError(
            f"A list holds {MAX_PAPERS_PER_LIST:,} papers at most, and this would make {paper_count:,}. "
            "Nothing was added. Narrow the search, or use another list."
        )


def find_entry_index(entries: list[ListEntry], reference: str) -> int:
    """Return the index of the one of `entries` that has `reference`, or raise NotFoundError."""
    for index, entry in enumerate(entries):
        if reference in entry.references:
            return index
    raise NotFoundError("That paper is no longer in this list.")


def set_note(database: ReaderDatabase, item_id: str, entry: ListEntry, note: str) -> None:
    """Replace the note of `entry`. The joined notes of merged papers may exceed MAX_NOTE_LENGTH."""
    note = clean_text("note", note, max(MAX_NOTE_LENGTH, len(entry.note)))
    if note != entry.note:
        query = f"UPDATE list_entry SET note = ? WHERE item = ? AND paper {IN_JSON_ARRAY}"
        database.execute(query, note, item_id, encode_json_array(entry.references))


def remove_entry(database: ReaderDatabase, item_id: str, entry: ListEntry) -> None:
    """Delete `entry` and its note from the list `item_id`."""
    query = f"DELETE FROM list_entry WHERE item = ? AND paper {IN_JSON_ARRAY}"
    database.execute(query, item_id, encode_json_array(entry.references))
