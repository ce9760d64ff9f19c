"""Compatibility with stores that other releases wrote."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from msgspec import structs

from facetry.errors import StoreError
from facetry.models.record import Record
from indexer.jobs.fingerprint import load_predicate_rules
from indexer.store import papers
from indexer.store.decisions import list_decisions
from indexer.store.harvest_checkpoints import load_checkpoint
from indexer.store.imports import list_imports, revert_import
from indexer.store.linkage.review import list_doubtful_pairs
from indexer.store.overrides.corrections import set_paper_removed, undo_overrides
from indexer.store.overrides.table import list_overrides
from indexer.store.paths import STORE_FILE_NAME, get_collection_directory
from indexer.store.store import STORE_FORMAT_VERSION, Store
from indexer.store.vocabularies import load_vocabularies
from tests.indexer.store.operations import import_entries, load_all_papers

DUMP_DIRECTORY = Path(__file__).parents[2] / "store"


def load_dump(format_version, path):
    """Create the store of `format_version` at `path` from its SQL dump."""
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            (DUMP_DIRECTORY / f"format-{format_version}.sql").read_text(encoding="utf-8")
        )


@pytest.fixture
def format_1_path(home_settings, name):
    path = get_collection_directory(home_settings.home, name) / STORE_FILE_NAME
    path.parent.mkdir(parents=True)
    load_dump(1, path)
    yield path
    shutil.rmtree(path.parent)


def test_format_1_store_opens_with_all_its_data(format_1_path):
    with Store.open_path(format_1_path) as store:
        assert store.list_live_paper_ids() == ["one", "two"]
        paper = papers.load_merged_record(store, papers.resolve_identifier(store, "arXiv:2405.00001")[0])
        assert all(structs.astuple(paper)[:20])
        assert (paper.authors[0].name, paper.full_text[0].image) == ("Author, A.", b"\x89PNG")
        assert papers.load_merged_record(store, "two").abstract == "Graphene conducts heat."
        assert [entry.report.format_summary() for entry in list_imports(store)] == [
            "0 added, 0 updated, 0 unchanged, 1 merged, 0 rejected, 1 deleted by their source",
            "4 added, 0 updated, 0 unchanged, 0 merged, 1 rejected",
        ]
        assert (store.profile.title, store.profile.export_abstracts) == ("Old", False)
        assert load_vocabularies(store)[0].concepts[1].links[0].predicate == "is a part of"
        assert [(decision.key, decision.action) for decision in list_decisions(store)] == [
            ("quokka", "accept")
        ]
        assert [rule.predicate for rule in load_predicate_rules(store)] == ["TREATS", "CAUSES"]
        assert load_checkpoint(store, "harvest oai https://example.org/oai").state == "a position"


def test_format_2_store_opens_with_its_overrides_and_review_list(tmp_path):
    load_dump(2, tmp_path / STORE_FILE_NAME)
    with Store.open_path(tmp_path / STORE_FILE_NAME) as store:
        assert store.list_live_paper_ids() == ["7", "7-2", "8", "9", "one", "two"]
        paper = papers.load_merged_record(store, papers.resolve_identifier(store, "other")[0])
        assert (paper.id, paper.journal, paper.trial_numbers) == ("one", "Corrected", ("NCT01234567",))
        assert (paper.authors[-1].suffix, paper.amendments[0].kind) == ("Jr", "erratum")
        assert [override.kind for override in list_overrides(store, "one")] == ["merge", "edit"]
        assert [pair[:2] for pair in list_doubtful_pairs(store)] == [("8", "9")]
        assert list_imports(store)[0].report.notices[0].message == "a tag was not read"
        undo_overrides(store, "7-2")
        assert papers.resolve_identifier(store, "7-2") == ["7"]


def read_schema(store):
    """Return the columns of each table and index of `store`."""
    entries = store.execute("SELECT name, type FROM sqlite_schema").fetchall()
    return {name: store.execute(f"PRAGMA {kind}_info({name})").fetchall() for name, kind in entries}


def test_migration_gives_the_schema_of_a_new_store_and_keeps_a_copy(format_1_path, store):
    with Store.open_path(format_1_path) as migrated:
        assert read_schema(migrated) == read_schema(store)
        assert migrated.fetch_value("PRAGMA user_version") == STORE_FORMAT_VERSION
    with closing(sqlite3.connect(format_1_path.with_name("store-format-1.sqlite"))) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (1,)
        assert connection.execute("SELECT count(*) FROM record").fetchone() == (5,)


def test_migrated_merges_and_removals_persist_after_changes_and_can_be_undone(format_1_path):
    with Store.open_path(format_1_path) as store:
        expected_papers = load_all_papers(store)
        report, import_id = import_entries(store, *expected_papers.values(), Record(title="New"))
        assert report.added == 1
        revert_import(store, import_id)
        assert load_all_papers(store) == expected_papers
        set_paper_removed(store, "removed", False)
        revert_import(store, 2)
        assert store.list_live_paper_ids() == ["12", "one", "removed", "two"]


def test_failed_migration_leaves_the_store_unchanged(format_1_path):
    with closing(sqlite3.connect(format_1_path)) as connection:
        connection.executescript("UPDATE record SET data = x'00' WHERE id = 5")
        expected_dump = list(connection.iterdump())
        with pytest.raises(StoreError, match="cannot be migrated, and is unchanged"):
            Store.open_path(format_1_path)
        assert list(connection.iterdump()) == expected_dump


def test_format_1_store_can_be_published(format_1_path, facetry, client, name):
    facetry("reindex", "-c", name)
    response = client.get(f"/api/{name}/search?q=missing+mass").json
    assert (response["anchor"], [paper["id"] for paper in response["papers"]]) == ("dark matter", ["one"])


def test_newer_store_format_is_rejected_unchanged(format_1_path, facetry, name):
    with closing(sqlite3.connect(format_1_path)) as connection:
        connection.execute(f"PRAGMA user_version = {STORE_FORMAT_VERSION + 1}")
    original_content = format_1_path.read_bytes()
    assert "Upgrade Facetry" in facetry("reindex", "-c", name, fails=True).stderr
    assert format_1_path.read_bytes() == original_content


def test_open_rejects_a_file_that_is_not_a_database(tmp_path):
    (tmp_path / STORE_FILE_NAME).write_text("not a database, but long enough to be taken for one" * 9)
    with pytest.raises(StoreError, match="cannot be opened as a Facetry store"):
        Store.open_path(tmp_path / STORE_FILE_NAME)
