"""The files of tokens, sessions and search counts: their formats, limits and backups."""

import pytest

from facetry.errors import InputError, SignInRequiredError, StoreError
from indexer.jobs.backup import create_backup, restore_backup
from indexer.jobs.collections import update_profile
from indexer.store.paths import get_collection_directory
from indexer.store.reader_data import ReaderDatabase
from indexer.store.store import Store
from portal.access import search_counts, tokens
from portal.access.policy import Reader
from portal.access.sessions import MAX_FAILURES_PER_ADDRESS, SessionStore
from portal.workspace.subscriptions import list_subscribers, save_subscriber

READER = Reader("header", "staff", "staff")


@pytest.fixture
def store(tmp_path):
    """The store of the empty collection "empty" in the home `tmp_path`."""
    update_profile(tmp_path, "empty", {"title": "Empty"})
    with Store.open(tmp_path, "empty") as store:
        yield store


def test_backup_holds_tokens_and_a_restore_reopens_nothing(home_settings, solr, name, tmp_path):
    home, backup_path = home_settings.home, tmp_path / "backup"
    update_profile(home, name, {"title": "Empty"})
    revoked_secret, secret = (tokens.create_token(home, name, READER, label) for label in ("Lost", "Feed"))
    with ReaderDatabase.open(get_collection_directory(home, name)) as database:
        save_subscriber(database, Reader("header", "staff", email="staff@example.org"), "http://localhost/")
    create_backup(home_settings, name, backup_path)
    tokens.revoke_token(home, name, tokens.list_tokens(home, name)[-1].id)
    update_profile(home, name, {"restricted": True})

    restore_backup(home_settings, backup_path, overwrite=True)
    restore_backup(home_settings, backup_path, f"{name}-copy")
    for restored_name in (name, f"{name}-copy"):
        assert tokens.authenticate_token(home, restored_name, secret).id == READER.id
        with ReaderDatabase.open(get_collection_directory(home, restored_name)) as database:
            assert len(list_subscribers(database)) == (restored_name == name)
    with pytest.raises(SignInRequiredError):
        tokens.authenticate_token(home, name, revoked_secret)
    assert update_profile(home, name, {}).restricted


def test_older_format_is_migrated_after_a_copy_and_a_newer_one_is_refused(store, tmp_path):
    class NextReaderDatabase(ReaderDatabase):
        MIGRATIONS = (*ReaderDatabase.MIGRATIONS, ("CREATE TABLE list (name TEXT)",))

    tokens.create_token(tmp_path, "empty", READER, "Feed")
    with NextReaderDatabase.open(store.path.parent) as migrated:
        assert migrated.fetch_value("SELECT label FROM token LEFT JOIN list") == "Feed"
    with ReaderDatabase.open_path(store.path.with_name("readers-format-2.sqlite")) as copy:
        assert copy.fetch_value("SELECT label FROM token") == "Feed"
    with pytest.raises(StoreError, match=r"has format 3.*Upgrade Facetry"):
        tokens.list_tokens(tmp_path, "empty")


def test_tokens_need_a_label_and_are_limited_for_each_reader(store, tmp_path, monkeypatch):
    monkeypatch.setattr(tokens, "MAX_TOKENS_PER_READER", 1)
    tokens.create_token(tmp_path, "empty", READER, "Feed")
    for label, expected_message in ((" ", "needs a `label`"), ("\x1b", "printable"), ("More", "Revoke one")):
        with pytest.raises(InputError, match=expected_message):
            tokens.create_token(tmp_path, "empty", READER, label)


def test_sessions_and_failed_logins_are_shared_by_processes(tmp_path):
    first, second = SessionStore.load(tmp_path), SessionStore.load(tmp_path)
    session_id = first.create_session("old password", READER)
    assert [second.find_reader(scope, session_id) for scope in ("old password", "new password")] == [
        READER,
        None,
    ]
    assert all(first.try_register_login("192.0.2.1", False) for _ in range(MAX_FAILURES_PER_ADDRESS))
    assert not second.try_register_login("192.0.2.1", True)
    assert first.path.stat().st_mode & 0o777 == 0o600 and session_id.encode() not in first.path.read_bytes()


def test_search_counts_follow_the_latest_result_and_are_bounded(store, monkeypatch):
    monkeypatch.setattr(search_counts, "MAX_QUERIES_PER_DAY", 2)
    for query, total in (("a OR b", 0), ("none", 0), ("a OR b", 3), ("one too many", 1)):
        search_counts.count_search(store, query, total)
    assert search_counts.list_common_queries(store, 10, has_results=True) == [("a OR b", 2, 3)]
    assert search_counts.list_common_queries(store, 10, has_results=False) == [("none", 1, 0)]
    monkeypatch.setattr(search_counts, "RETENTION_DAYS", -1)
    assert search_counts.list_common_queries(store, 10, has_results=True) == []


def test_damaged_search_counts_fail_no_search(store, caplog):
    store.path.with_name(search_counts.SEARCH_COUNTS_FILE_NAME).write_text("not a database" * 100)
    search_counts.count_search(store, "aspirin", 1)
    assert "was not counted" in caplog.text
