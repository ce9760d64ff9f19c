"""The readers' file without Solr: its formats, paper references, arrivals, limits and crashes."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from facetry.errors import InputError, NotFoundError
from facetry.models.record import Record
from indexer.store.imports import revert_import
from indexer.store.overrides import corrections
from indexer.store.overrides.erasure import erase_papers
from indexer.store.reader_data import ITEM_TABLES, ReaderDatabase
from indexer.store.store import Store
from portal.workspace import items, limits, lists
from portal.workspace.arrivals import compute_watermark, list_later_papers_of_same_second
from tests.indexer.store.operations import import_entries

FIXTURE_DIRECTORY = Path(__file__).parent
ZINC = Record(id="1", title="Zinc shortens the common cold in adults")
BORON = Record(id="2", title="Boron in the soil of northern vineyards")


@pytest.fixture
def store(tmp_path):
    """A store whose first import has ZINC and BORON."""
    Store.create(tmp_path / "store.sqlite")
    with Store.open_path(tmp_path / "store.sqlite") as store:
        store.execute("PRAGMA synchronous = OFF")
        import_entries(store, ZINC, BORON)
        yield store


@pytest.fixture
def database(tmp_path):
    with ReaderDatabase.open(tmp_path) as database:
        yield database


@pytest.fixture
def item(database, store):
    """A list of both papers, each with a note."""
    item = items.create_item(database, "list", "Trace elements", "member")
    lists.add_papers(database, store, item.id, ["1", "2"], ())
    for entry in lists.load_entries(database, store, item.id):
        lists.set_note(database, item.id, entry, f"note {entry.paper_id}")
    return item


@pytest.fixture
def list_notes(database, store, item):
    """A function that returns (paper id, note) for each live entry of the list."""
    return lambda: [
        (entry.paper_id, entry.note)
        for entry in lists.load_entries(database, store, item.id)
        if entry.is_live
    ]


def open_fixture(directory, version):
    """Return the reader data that the fixed SQL of format `version` creates in `directory`."""
    directory.mkdir()
    with closing(sqlite3.connect(directory / "readers.sqlite")) as connection:
        connection.executescript((FIXTURE_DIRECTORY / f"readers-format-{version}.sql").read_text("utf-8"))
    return ReaderDatabase.open(directory)


def describe_tables(database):
    """Return the columns of every table of `database`."""
    query = "SELECT t.name, c.* FROM sqlite_schema AS t, pragma_table_info(t.name) AS c ORDER BY 1, 2"
    return database.execute(query).fetchall()


def dump_item_tables(database):
    return {table: database.execute(f"SELECT * FROM {table}").fetchall() for table in ("item", *ITEM_TABLES)}


@pytest.mark.parametrize("version", range(1, len(ReaderDatabase.MIGRATIONS) + 1))
def test_every_format_opens_with_the_current_tables_and_its_tokens(tmp_path, database, version):
    with open_fixture(tmp_path / "fixture", version) as migrated:
        assert describe_tables(migrated) == describe_tables(database)
        assert migrated.fetch_column("SELECT label FROM token") == ["Feed"]


def test_list_of_format_2_resolves(tmp_path, store):
    with open_fixture(tmp_path / "fixture", 2) as database:
        item = items.open_item(database, "list", "1" * 32)
        assert [entry[1:4] for entry in lists.load_entries(database, store, item.id)] == [
            ("1", True, "Dose?")
        ]


def test_restore_copies_every_table_of_an_item_and_deletion_empties_them(tmp_path, database):
    query = "SELECT t.name FROM sqlite_schema AS t, pragma_foreign_key_list(t.name) WHERE [table] = 'item'"
    assert set(database.fetch_column(query)) == {*ITEM_TABLES, "subscription"}
    with open_fixture(tmp_path / "fixture", 2) as backup:
        for _ in range(2):
            database.add_missing_items(backup)
        assert dump_item_tables(database) == dump_item_tables(backup)
    assert all(dump_item_tables(database).values())
    database.execute("DELETE FROM item")
    assert not any(dump_item_tables(database).values())
    assert b"Dose?" not in database.path.read_bytes()


def test_merge_joins_entries_and_its_undo_separates_them(store, list_notes):
    corrections.merge_papers(store, ["1", "2"])
    assert list_notes() == [("1", "note 1\n\nnote 2")]
    corrections.undo_overrides(store, "1")
    assert list_notes() == [("1", "note 1"), ("2", "note 2")]


def test_entry_follows_its_paper_into_another_and_back_after_a_split(database, store, item, list_notes):
    lists.remove_entry(database, item.id, lists.load_entries(database, store, item.id)[0])
    corrections.merge_papers(store, ["1", "2"])
    assert list_notes() == [("1", "note 2")]
    assert lists.create_membership_test(database, store, item.id)("1")
    assert lists.add_papers(database, store, item.id, ["1"], ()) == 0
    corrections.split_paper(store, "1")
    assert list_notes() == [("2", "note 2")]


def test_removed_paper_returns_with_its_note(store, list_notes):
    corrections.set_paper_removed(store, "1", True)
    assert list_notes() == [("2", "note 2")]
    corrections.set_paper_removed(store, "1", False)
    assert list_notes() == [("1", "note 1"), ("2", "note 2")]


def test_paper_that_takes_an_erased_id_is_not_in_the_list(database, store, list_notes):
    erase_papers(store, ["1"])
    import_entries(store, Record(id="1", title="An unrelated study of tidal turbines"), source="other")
    assert "1" in store.list_live_paper_ids() and list_notes() == [("2", "note 2")]
    assert b"Zinc" not in database.path.read_bytes()


def test_entry_finds_the_corrected_record_after_its_import_is_undone(database, store, item, list_notes):
    revert_import(store, 1)
    assert list_notes() == []
    import_entries(store, Record(id="1", title=ZINC.title.upper(), date="2020"), BORON)
    assert list_notes() == [("1", "note 1"), ("2", "note 2")]
    assert lists.create_membership_test(database, store, item.id)("1")


def test_watermark_waits_for_publication_and_orders_one_second(store):
    store.execute("DELETE FROM pending")
    watermark = compute_watermark(store)
    import_entries(store, Record(id="3", title="Tidal turbines in estuaries"), source="later")
    store.execute("UPDATE paper SET added = (SELECT min(added) FROM paper)")
    assert compute_watermark(store, watermark) == watermark == compute_watermark(store)
    store.execute("DELETE FROM pending")
    assert compute_watermark(store, watermark) > watermark
    assert list_later_papers_of_same_second(store, watermark) == ["3"]


def test_keys_open_only_their_own_kind_and_an_id_only_for_a_member(database, item):
    assert items.open_item(database, "list", item.id, ["member"]).can_edit
    assert item.edit_key not in repr(items.open_item(database, "list", item.view_key, ["member"]))
    for kind, key in (("list", item.id), ("list", item.filter_key), ("list", ""), ("search", item.edit_key)):
        with pytest.raises(NotFoundError):
            items.open_item(database, kind, key, ["another member"])


def test_sizes_are_limited(database, store, item, monkeypatch):
    monkeypatch.setattr(lists, "MAX_PAPERS_PER_LIST", 2)
    monkeypatch.setattr(items, "MAX_ITEMS_PER_MEMBER", 1)
    import_entries(store, Record(id="3", title="Tidal turbines in estuaries"), source="later")
    with pytest.raises(InputError, match="2 papers at most"):
        lists.add_papers(database, store, item.id, ["2", "3"], ())
    with pytest.raises(InputError, match="`note` has 2,001"):
        lists.set_note(database, item.id, lists.load_entries(database, store, item.id)[0], "x" * 2001)
    for name, expected_message in (
        ("\0 ", "empty"),
        ("x" * 201, "`name` has 201"),
        ("More", "1 items at most"),
    ):
        with pytest.raises(InputError, match=expected_message):
            items.create_item(database, "list", name, "member")


def test_rate_is_shared_by_connections_and_expires(tmp_path, database):
    client, maximum = limits.Client("address", False), limits.RATE_LIMITS["create"].maximum
    limits.count_write(database, client, "create", maximum)
    with ReaderDatabase.open(tmp_path) as other:
        with pytest.raises(limits.RateLimitError, match="an hour"), other.transaction():
            limits.count_write(other, client, "create")
        limits.count_write(other, limits.Client("reader", True), "create", maximum + 1)
        other.execute("UPDATE write_count SET expires = expires - ?", limits.RATE_WINDOW_SECONDS)
    limits.count_write(database, client, "create", maximum)


def test_kill_keeps_committed_rows_and_drops_the_open_transaction(tmp_path):
    with open_fixture(tmp_path / "fixture", 2) as database:
        expected_rows = dump_item_tables(database)
    script = """
import os, pathlib, sys
from indexer.store.reader_data import ReaderDatabase
database = ReaderDatabase.open(pathlib.Path(sys.argv[1]))
database.execute("PRAGMA cache_size = 1")  # so that uncommitted pages reach the file
with database.transaction():
    database.execute("INSERT INTO token VALUES ('new', '', '', '', 'Committed', '', '')")
with database.transaction():
    database.execute("UPDATE item SET description = hex(zeroblob(100000))")
    database.execute("DELETE FROM item")
    os.kill(os.getpid(), 9)
"""
    process = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "fixture"], cwd=FIXTURE_DIRECTORY.parents[2]
    )
    assert process.returncode == -signal.SIGKILL
    with ReaderDatabase.open(tmp_path / "fixture") as database:
        assert dump_item_tables(database) == expected_rows
        assert database.fetch_column("SELECT label FROM token") == ["Feed", "Committed"]
