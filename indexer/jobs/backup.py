"""Backup and restore. A backup is a zip file with the store, the readers' data and a manifest.

Its checksums reveal damage.
"""

import os
import sqlite3
import tempfile
import zipfile
import zlib
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from facetry.errors import InputError, StoreError, StoreUnavailableError
from facetry.progress import print_message
from facetry.settings import Settings
from indexer.jobs.build import rebuild_index
from indexer.jobs.collections import find_live_generation
from indexer.jobs.locking import lock_collection
from indexer.store.database import format_current_time
from indexer.store.integrity import find_integrity_errors, overwrite_store, write_snapshot
from indexer.store.overrides.erasure import copy_removals
from indexer.store.paths import STORE_FILE_NAME
from indexer.store.reader_data import READER_DATA_FILE_NAME, ReaderDatabase
from indexer.store.store import STORE_FORMAT_VERSION, Store
from solr_config.connection import connect_to_solr
from solr_config.generation import Generation

MANIFEST_FILE_NAME = "facetry-backup.json"
# Profile fields that a restore never changes from False to True, so that it exposes nothing.
PERMISSION_FIELDS = ("published", "export_abstracts", "open_full_text")
_DAMAGED_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError)


class BackupManifest(Struct, frozen=True):
    """The description of the collection in a backup."""

    collection: str
    format_version: int = msgspec.field(name="format")  # of the store
    created_at: str = msgspec.field(name="made")  # ISO 8601
    paper_count: int = msgspec.field(name="papers")


def create_backup(settings: Settings, name: str, backup_path: Path) -> BackupManifest:
    """Write the collection `name` to `backup_path` and return the manifest. No lock or Solr is needed.

    An earlier backup at that path is replaced only by a complete one whose store passes the integrity check.
    """
    backup_path = backup_path.resolve()
    with Store.open(settings.home, name) as store:
        _validate_backup_path(backup_path, name, settings.home)
        with tempfile.TemporaryDirectory(dir=backup_path.parent, prefix=".facetry-backup-") as directory:
            snapshot_path, archive_path = Path(directory, STORE_FILE_NAME), Path(directory, "backup")
            write_snapshot(store, snapshot_path)
            with Store.open_path(snapshot_path) as snapshot:
                if errors := find_integrity_errors(snapshot):
                    raise StoreError(f"No backup was written, as the store is damaged: {errors[0]}.")
                created_at = format_current_time()
                manifest = BackupManifest(name, STORE_FORMAT_VERSION, created_at, snapshot.count_papers())
            with ReaderDatabase.open(store.path.parent) as reader_data:
                write_snapshot(reader_data, Path(directory, READER_DATA_FILE_NAME))
            _write_archive(archive_path, manifest, Path(directory))
            archive_path.replace(backup_path)
    return manifest


def restore_backup(
    settings: Settings, backup_path: Path, name: str | None = None, overwrite: bool = False
) -> BackupManifest:
    """Restore and publish a backup as the collection `name`, by default under its original name.

    Return its manifest, with the name that the collection now has.
    """
    manifest = read_manifest(backup_path)
    if manifest.format_version > STORE_FORMAT_VERSION:
        raise InputError(
            f"{backup_path} was written by a newer Facetry. Upgrade Facetry. Nothing was changed."
        )
    name = name or manifest.collection
    with lock_collection(settings.home, name) as store_path:
        if store_path.exists() and not overwrite:
            raise InputError(f"There is a collection {name!r} already. Give another with -c, or --overwrite.")
        with tempfile.TemporaryDirectory(dir=settings.home, prefix=".restore-") as directory:
            extracted_path = _extract_backup(backup_path, Path(directory))
            if name != manifest.collection:
                # A copy would send the original's alerts a second time, with the original's unsubscribe link.
                with ReaderDatabase.open(Path(directory)) as reader_data:
                    reader_data.execute("DELETE FROM subscriber")
            with connect_to_solr(settings) as solr:
                live_generation = find_live_generation(settings, solr, name) if store_path.exists() else None
                _install_store(extracted_path, store_path, live_generation)
                _install_reader_data(Path(directory), store_path.parent)
                with Store.open_path(store_path) as store:
                    if store.count_papers() or store.generation:
                        rebuild_index(store, solr, settings)
    return structs.replace(manifest, collection=name)


def read_manifest(backup_path: Path) -> BackupManifest:
    """Return the manifest of the backup at `backup_path`, or raise InputError."""
    if not backup_path.is_file():
        raise InputError(f"There is no file {backup_path}.")
    try:
        with zipfile.ZipFile(backup_path) as archive:
            return msgspec.json.decode(archive.read(MANIFEST_FILE_NAME), type=BackupManifest)
    except _DAMAGED_ARCHIVE_ERRORS:
        raise InputError(
            f"{backup_path} is not a Facetry backup, or it is damaged. Nothing was changed."
        ) from None


def _validate_backup_path(path: Path, name: str, home: Path) -> None:
    """Raise InputError unless `path` is new or an earlier backup of `name`, outside Facetry's files."""
    if any(path.is_relative_to((home / directory).resolve()) for directory in ("collections", "solr")):
        raise InputError(f"{path} is among Facetry's own files. Put the backup somewhere else.")
    if path.is_dir():
        raise InputError(f"{path} is a directory. Name a file, such as {path / name}.facetry.")
    if not path.parent.is_dir():
        raise InputError(f"There is no directory {path.parent}.")
    if not path.exists():
        return
    try:
        backup_name = read_manifest(path).collection
    except InputError:
        raise InputError(f"{path} is not a backup, so it is not overwritten. Name another file.") from None
    if backup_name != name:
        raise InputError(
            f"{path} is the backup of {backup_name!r}, so it is not overwritten. Name another file."
        )


def _write_archive(archive_path: Path, manifest: BackupManifest, snapshot_directory: Path) -> None:
    """Write the snapshots to a zip file that only its owner can read, and flush it to disk."""
    archive_path.touch(0o600)
    with archive_path.open("wb") as file:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(MANIFEST_FILE_NAME, msgspec.json.encode(manifest))
            for file_name in (STORE_FILE_NAME, READER_DATA_FILE_NAME):
                archive.write(snapshot_directory / file_name, file_name)
        file.flush()
        os.fsync(file.fileno())


def _extract_backup(backup_path: Path, directory: Path) -> Path:
    """Extract the backup into `directory` and return its store's path. Raise InputError if it is damaged."""
    try:
        with zipfile.ZipFile(backup_path) as archive:
            store_path = Path(archive.extract(STORE_FILE_NAME, directory))
            if READER_DATA_FILE_NAME in archive.namelist():  # absent from the backups of earlier releases
                Path(archive.extract(READER_DATA_FILE_NAME, directory)).chmod(0o600)
        with Store.open_path(store_path) as store, ReaderDatabase.open(directory) as reader_data:
            errors = find_integrity_errors(store) + find_integrity_errors(reader_data)
    except (StoreError, *_DAMAGED_ARCHIVE_ERRORS) as error:
        errors = [str(error).replace(f"{directory}{os.sep}", "").rstrip(".")]
    if errors:
        raise InputError(f"{backup_path} is damaged: {errors[0]}. Nothing was changed.")
    return store_path


def _install_store(extracted_path: Path, store_path: Path, live_generation: Generation | None) -> None:
    """Make the store at `extracted_path` the collection's store at `store_path`.

    It adopts `live_generation`, which is served until the next is built. Every paper is marked as pending,
    so that any later command completes an interrupted restore.
    """
    with Store.open_path(extracted_path) as restored:
        restored.reset_identity()
        restored.mark_pending(restored.list_live_paper_ids())
        if live_generation:
            restored.set_setting("id", live_generation.store_id)
            restored.set_setting("generation", live_generation.number)
            restored.set_setting("builds", live_generation.number)
            if live_generation.has_all_cores():
                restored.mark_pending(live_generation.count_rows_by_paper("document"))
            if _try_overwrite_in_place(store_path, restored):
                return
    store_path.parent.mkdir(exist_ok=True)
    for journal_path in store_path.parent.glob(f"{STORE_FILE_NAME}-*"):
        journal_path.unlink()
    extracted_path.replace(store_path)


def _install_reader_data(extracted_directory: Path, collection_directory: Path) -> None:
    """Merge the backup's reader data into the collection's, or replace a missing or damaged file with it.

    A merge only adds missing items, so readers keep their changes since the backup, and no token, link or
    subscription is replaced by an older one.
    """
    path = collection_directory / READER_DATA_FILE_NAME
    if path.exists():
        try:
            with (
                ReaderDatabase.open(collection_directory) as existing,
                ReaderDatabase.open(extracted_directory) as restored,
            ):
                if not find_integrity_errors(existing):
                    existing.add_missing_items(restored)
                    return
        except StoreUnavailableError:
            raise
        except StoreError:
            pass
        print_message("The readers' data is damaged, so it is replaced by the backup's.")
    path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
    (extracted_directory / READER_DATA_FILE_NAME).replace(path)


def _try_overwrite_in_place(store_path: Path, restored: Store) -> bool:
    """Copy `restored` over the store at `store_path`. Return False if that store is too damaged for it."""
    try:
        with Store.open_path(store_path) as store:
            permissions = {
                field: getattr(store.profile, field) and getattr(restored.profile, field)
                for field in PERMISSION_FIELDS
            }
            permissions["restricted"] = store.profile.restricted or restored.profile.restricted
            restored.set_setting("profile", structs.replace(restored.profile, **permissions))
            removed_count = copy_removals(store, restored)
            overwrite_store(store, restored)
    except sqlite3.OperationalError, StoreUnavailableError:
        raise  # a lock, a full disk or a newer format is not corruption
    except StoreError, sqlite3.DatabaseError:
        print_message(
            "The collection's store is damaged, so papers that were removed since the backup return."
        )
        return False
    if removed_count:
        print_message(f"Papers that were removed since the backup stay out: {removed_count:,}.")
    return True
