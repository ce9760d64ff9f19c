"""The status, verify, backup, restore and collections commands."""

import gc
import json
import sqlite3
import threading
import zipfile
from contextlib import closing
from dataclasses import replace

import pytest

from facetry.errors import InputError, StoreError
from indexer.catalog.reader import get_catalog_path
from indexer.jobs import backup, collections
from indexer.jobs.import_files import index_files
from indexer.jobs.verify import verify_collection
from indexer.publish.generations import get_generation
from indexer.store.paths import list_collection_names
from indexer.store.store import Store

PAPERS = [
    {"id": f"p{number}", "title": f"Dark matter in halo {number}", "abstract": "Dark matter forms halos."}
    for number in range(90)
]


def get_search_total(client, name):
    """Return the number of results for dark matter, or the HTTP status of an error."""
    response = client.get(f"/api/{name}/search?q=dark+matter")
    return response.json.get("total", response.status_code)


def list_solr_entries(solr, name):
    """Return the Solr collections and the "alias=target" pairs of the collection `name`."""
    solr_collections = solr.call_admin_api("collections", {"action": "LIST"})["collections"]
    aliases = solr.call_admin_api("collections", {"action": "LISTALIASES"}).get("aliases", {})
    entries = [*solr_collections, *map("=".join, aliases.items())]
    return sorted(entry for entry in entries if entry.startswith(f"{name}_"))


@pytest.fixture
def indexed_name(home_settings, solr, name, jsonl):
    """The name of a new collection that holds PAPERS."""
    index_files(home_settings, name, [jsonl(*PAPERS)])
    yield name
    if name in list_collection_names(home_settings.home):
        collections.delete_collection(home_settings, name)


@pytest.fixture
def backup_path(home_settings, sample, tmp_path):
    """The path of a backup of the sample collection."""
    backup.create_backup(home_settings, sample, tmp_path / "sample.facetry")
    return tmp_path / "sample.facetry"


def test_status_and_verify_report_a_consistent_collection(facetry, sample):
    status = json.loads(facetry("status", "--json").stdout)
    assert (status["collection"], status["rows"]["document"], status["reindexDue"]) == (sample, 80, [])
    assert "not due" in facetry("status").stdout
    assert "agree on 80 papers" in facetry("verify").stdout


def test_verify_reports_each_difference_and_repairs_without_rebuild(
    facetry, home_settings, solr, indexed_name
):
    with Store.open(home_settings.home, indexed_name) as store:
        generation = get_generation(store, solr)
        store.execute("UPDATE paper SET removed = 1, live = 0 WHERE id = 'p3'")
        get_catalog_path(store, 77).touch()
    solr.update(generation.get_core_name("sentence"), {"delete": {"query": "paperId:p1"}})
    solr.update(generation.get_core_name("document"), {"delete": {"query": "paperId:p2"}})
    solr.update(
        generation.get_core_name("object"), [{"id": "x", "paperId": "ghost", "objectName": "x", "weight": 1}]
    )
    generation.commit(["sentence", "document", "object"])
    solr.call_admin_api("collections", {"action": "DELETEALIAS", "name": generation.get_alias("relation")})

    process = facetry("verify", "-c", indexed_name, fails=True)
    for expected_text in (
        "sentence rows: 1 (p1)",
        "document rows: 1 (p2)",
        "(p3)",
        "(ghost)",
        "catalog-77",
        "Aliases",
    ):
        assert expected_text in process.stdout
    assert "--repair" in process.stderr
    assert "is repaired" in facetry("verify", "-c", indexed_name, "--repair").stdout
    assert generation.count_rows("document") == len(PAPERS) - 1


def test_corrupt_catalog_is_rebuilt_and_corrupt_store_is_restored(
    home_settings, solr, client, indexed_name, tmp_path
):
    gc.collect()  # closes the build's connections, whose journal would mask the corruption
    with Store.open(home_settings.home, indexed_name) as store:
        get_catalog_path(store, store.generation).write_bytes(b"rubbish" * 999)
    result = verify_collection(home_settings, indexed_name, repair=True)
    assert ("is damaged" in str(result.repaired[0]), result.remaining) == (True, [])

    backup.create_backup(home_settings, indexed_name, tmp_path / "b")
    solr_entry_count, backup_content = (
        len(list_solr_entries(solr, indexed_name)),
        (tmp_path / "b").read_bytes(),
    )
    for corrupt in (lambda data: data[:8192] + bytes(len(data) - 8192), lambda data: b"rubbish" * 999):
        gc.collect()
        store.path.write_bytes(corrupt(store.path.read_bytes()))
        with pytest.raises(StoreError, match="restore"):
            verify_collection(home_settings, indexed_name)
        with pytest.raises((StoreError, sqlite3.DatabaseError)):
            backup.create_backup(home_settings, indexed_name, tmp_path / "b")
        assert (tmp_path / "b").read_bytes() == backup_content
        backup.restore_backup(home_settings, tmp_path / "b", overwrite=True)
        assert (get_search_total(client, indexed_name), len(list_solr_entries(solr, indexed_name))) == (
            len(PAPERS),
            solr_entry_count,
        )


def test_backup_overwrites_only_a_backup_of_the_same_collection(
    home_settings, sample, backup_path, name, tmp_path
):
    (tmp_path / "thesis").write_text("mine")
    (tmp_path / "link").symlink_to(home_settings.home / "collections" / sample / "store.sqlite")
    collections.update_profile(home_settings.home, name, {"title": "Other"})
    invalid_targets = [(sample, target) for target in ("thesis", "link", ".", "no/directory")] + [
        (name, "sample.facetry")
    ]
    for collection, target in invalid_targets:
        with pytest.raises(InputError):
            backup.create_backup(home_settings, collection, tmp_path / target)
    backup.create_backup(home_settings, sample, backup_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["link", "sample.facetry", "thesis"]
    assert ((tmp_path / "thesis").read_text(), backup_path.stat().st_mode & 0o077) == ("mine", 0)


def test_restore_rejects_a_corrupt_or_newer_backup(
    home_settings, client, sample, backup_path, name, tmp_path
):
    intact, expected_total = backup_path.read_bytes(), get_search_total(client, sample)
    with zipfile.ZipFile(tmp_path / "newer", "w") as archive:
        archive.writestr(
            backup.MANIFEST_FILE_NAME,
            json.dumps({"collection": sample, "format": 99, "made": "", "papers": 1}),
        )
    middle = len(intact) // 2
    flipped = intact[:middle] + bytes([intact[middle] ^ 1]) + intact[middle + 1 :]
    for content in (intact[:middle], flipped, b"", (tmp_path / "newer").read_bytes()):
        backup_path.write_bytes(content)
        for target in (sample, name):
            with pytest.raises(InputError, match="Nothing was changed"):
                backup.restore_backup(home_settings, backup_path, target, overwrite=True)
    assert name not in list_collection_names(home_settings.home)
    assert get_search_total(client, sample) == expected_total


@pytest.mark.parametrize("file_name", ["store.sqlite", "readers.sqlite"])
def test_restore_does_not_replace_a_file_of_a_newer_format(
    home_settings, indexed_name, backup_path, file_name
):
    path = home_settings.home / "collections" / indexed_name / file_name
    with closing(sqlite3.connect(path)) as connection:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        connection.execute("PRAGMA user_version = 99")
        inode = path.stat().st_ino
        with pytest.raises(StoreError, match="format 99"):
            backup.restore_backup(home_settings, backup_path, indexed_name, overwrite=True)
        assert path.stat().st_ino == inode
        connection.execute(f"PRAGMA user_version = {version}")


def test_restore_into_another_home_keeps_the_original_cores(
    facetry, home_settings, solr, indexed_name, tmp_path
):
    facetry("backup", tmp_path / "b", "-c", indexed_name)
    assert "--overwrite" in facetry("restore", tmp_path / "b", fails=True).stderr
    original_entries = list_solr_entries(solr, indexed_name)
    url = solr.url.replace("://", "://{}:{}@".format(*solr.credentials))
    other_home = {"FACETRY_HOME": str(tmp_path / "home"), "FACETRY_SOLR_URL": url}
    facetry("restore", tmp_path / "b", **other_home)
    assert f"agree on {len(PAPERS)}" in facetry("verify", "-c", indexed_name, **other_home).stdout
    assert set(list_solr_entries(solr, indexed_name)) > set(original_entries)
    collections.delete_collection(replace(home_settings, home=tmp_path / "home", solr_url=url), indexed_name)
    assert list_solr_entries(solr, indexed_name) == original_entries


def test_search_succeeds_during_restore_with_overwrite(
    home_settings, client, indexed_name, backup_path, sample
):
    collections.update_profile(home_settings.home, indexed_name, {"export_abstracts": False})
    restore_thread = threading.Thread(
        target=backup.restore_backup, args=(home_settings, backup_path, indexed_name, True)
    )
    observed_totals = {get_search_total(client, indexed_name)}
    restore_thread.start()
    while restore_thread.is_alive():
        observed_totals.add(get_search_total(client, indexed_name))
    assert observed_totals | {get_search_total(client, indexed_name)} == {
        len(PAPERS),
        get_search_total(client, sample),
    }
    assert verify_collection(home_settings, indexed_name).remaining == []
    with Store.open(home_settings.home, indexed_name) as store:
        assert not store.profile.export_abstracts


def test_collections_command_configures_publishes_and_deletes(facetry, solr, client, name, jsonl):
    facetry("collections", "set", name, "--unpublished", "--title", "Under  embargo")
    facetry("index", jsonl(*PAPERS[:2]), "-c", name)
    assert get_search_total(client, name) == 404
    assert "unpublished  Under embargo" in facetry("collections", "list").stdout
    facetry("collections", "set", "-c", name, "--published")
    assert get_search_total(client, name) == 2

    assert "--yes" in facetry("collections", "delete", name, fails=True).stderr
    assert get_search_total(client, name) == 2
    facetry("collections", "delete", name, "--yes")
    assert (get_search_total(client, name), list_solr_entries(solr, name)) == (404, [])
