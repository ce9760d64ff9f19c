"""Damaged files and a full disk, in /healthz, the pages and the commands."""

import os
import shutil
import sqlite3
from dataclasses import replace

import pytest
from click.testing import CliRunner

from facetry.errors import SolrUnavailableError, StoreError
from facetry.system_errors import describe_failure
from indexer.catalog.reader import get_catalog_path
from indexer.store.integrity import write_snapshot
from portal.cli import cli
from portal.web import health
from portal.web.app import create_app

PAGE_BYTES = 4096


def overwrite_middle(path):
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2 // PAGE_BYTES * PAGE_BYTES)
        file.write(b"\xa5" * 8 * PAGE_BYTES)


DAMAGE_FUNCTIONS = {
    "header": lambda path: path.write_bytes(b"not a database" * 1000),
    "empty": lambda path: path.write_bytes(b""),
    "truncated": lambda path: os.truncate(path, path.stat().st_size // 2),
    "middle": overwrite_middle,
    "missing": lambda path: path.unlink(),
}


@pytest.fixture
def copied_paths(collection, tmp_path):
    """The files of a copy of the sample in the home `tmp_path`, which shares the sample's cores."""
    directory = tmp_path / "collections" / collection.name
    directory.mkdir(parents=True)
    catalog_name = get_catalog_path(collection.store, collection.generation.number).name
    paths = {"store": directory / collection.store.path.name, "catalog": directory / catalog_name}
    write_snapshot(collection.store, paths["store"])
    write_snapshot(collection.catalog, paths["catalog"])
    return paths


@pytest.fixture
def copy_client(home_settings, solr, tmp_path, copied_paths):
    return create_app(replace(home_settings, home=tmp_path), solr).test_client()


@pytest.mark.parametrize(
    ("file", "damage"),
    [
        (file, damage)
        for file in ("store", "catalog")
        for damage in DAMAGE_FUNCTIONS
        if (file, damage) != ("store", "missing")
    ],
)
def test_damage_fails_the_health_check_but_not_the_list(copy_client, copied_paths, caplog, file, damage):
    path = copied_paths[file]
    content = path.read_bytes()
    assert copy_client.get("/healthz").status_code == 200
    DAMAGE_FUNCTIONS[damage](path)
    response = copy_client.get("/healthz")
    assert (response.status_code, "papers" in response.text) == (503, False)
    assert "'papers' cannot be served" in caplog.text
    assert copy_client.get("/").status_code in (200, 302)
    path.write_bytes(content)
    assert copy_client.get("/healthz").status_code == 200


def test_large_file_is_scanned_in_the_background(copy_client, copied_paths, monkeypatch):
    monkeypatch.setattr(health, "MAX_SYNCHRONOUS_SCAN_BYTES", 0)
    overwrite_middle(copied_paths["store"])
    copy_client.get("/healthz")
    with health._scan_by_path[copied_paths["store"]].lock:
        pass
    assert copy_client.get("/healthz").status_code == 503
    assert 'facetry_collection_up{collection="papers"} 0.0' in copy_client.get("/metrics").text


def test_page_of_an_empty_catalog_names_the_damage(copy_client, copied_paths):
    copied_paths["catalog"].write_bytes(b"")
    response = copy_client.get("/api/papers/search")
    assert (response.status_code, "damaged" in response.json["error"]) == (503, True)


@pytest.fixture
def full_disk(monkeypatch, tmp_path):
    usage = shutil.disk_usage(tmp_path)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)


def test_full_disk_is_named_by_commands_and_pages(copy_client, copied_paths, tmp_path, full_disk):
    # SQLite cannot create its shared memory file, as on a full disk.
    with sqlite3.connect(copied_paths["store"]) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
    connection.close()
    copied_paths["store"].with_suffix(".sqlite-shm").symlink_to(tmp_path / "missing" / "file")
    for command in ("search axion", "export axion", "verify", "collections list"):
        result = CliRunner().invoke(cli, command, env={"FACETRY_HOME": str(tmp_path)})
        assert (command, result.exit_code, "The disk is full" in result.stderr) == (command, 1, True)
    for path in ("/papers/search", "/healthz"):
        response = copy_client.get(path)
        assert (response.status_code, "disk of this portal is full" in response.text) == (503, True)


def test_full_disk_explains_only_failures_of_io(tmp_path, full_disk):
    assert "disk is full" in describe_failure(SolrUnavailableError("Solr answered 500"), tmp_path)
    assert describe_failure(StoreError("Another job is running."), tmp_path) == "Another job is running."
