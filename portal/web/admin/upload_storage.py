"""Keeps uploaded files on disk from their upload until their import."""

import hashlib
import re
import shutil
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from werkzeug.datastructures import FileStorage

from facetry.errors import NotFoundError
from indexer.store.paths import get_collection_directory

MAX_FILE_NAME_BYTES = 200
UPLOAD_TTL_SECONDS = 24 * 3600  # of files that are never imported
_UPLOAD_ID_PATTERN = re.compile(r"[0-9a-f]{16}")


def get_admin_directory(home: Path, collection_name: str) -> Path:
    """Return the directory for a collection's uploads and job log. Raise InputError for an invalid name."""
    return home / "admin" / get_collection_directory(home, collection_name).name


def get_uploads_directory(home: Path, collection_name: str) -> Path:
    """Return the directory that holds one subdirectory for each upload to a collection."""
    return get_admin_directory(home, collection_name) / "uploads"


def save_upload(home: Path, collection_name: str, files: Sequence[FileStorage]) -> str:
    """Save `files` and return the upload's id.

    The id is a digest of their names and content, so a form that is sent twice gives one upload.
    """
    uploads_directory = get_uploads_directory(home, collection_name)
    uploads_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    digest = hashlib.blake2b(digest_size=8)
    with tempfile.TemporaryDirectory(dir=uploads_directory) as temporary_directory:
        staging_directory = Path(temporary_directory, "files")
        for index, file in enumerate(files):
            path = _save_file(file, staging_directory / str(index))
            with path.open("rb") as saved_file:
                digest.update(path.name.encode() + hashlib.file_digest(saved_file, "sha256").digest())
        directory = uploads_directory / digest.hexdigest()
        try:
            staging_directory.rename(directory)
        except OSError:
            if not directory.is_dir():
                raise
            directory.touch()
    return directory.name


def list_upload_paths(home: Path, collection_name: str, upload_id: str) -> list[Path]:
    """Return the files of the upload `upload_id` in their original order, or raise NotFoundError."""
    directory = get_uploads_directory(home, collection_name) / upload_id
    if not _UPLOAD_ID_PATTERN.fullmatch(upload_id) or not (paths := list(directory.glob("*/*"))):
        raise NotFoundError("These files have been imported or discarded. To import them, upload them again.")
    return sorted(paths, key=lambda path: int(path.parent.name))


def delete_expired_uploads(home: Path) -> None:
    """Delete the uploads to any collection of `home` that are older than UPLOAD_TTL_SECONDS."""
    for directory in home.glob("admin/*/uploads/*"):
        with suppress(FileNotFoundError):  # a job or another request has just deleted it
            if directory.stat().st_mtime < time.time() - UPLOAD_TTL_SECONDS:
                shutil.rmtree(directory, ignore_errors=True)


def strip_upload_paths(text: str, home: Path) -> str:
    """Return `text` with the path of each file that was uploaded to `home` reduced to its file name."""
    pattern = rf"{re.escape(str(home))}/admin/[\w-]+/uploads/(?:{_UPLOAD_ID_PATTERN.pattern}/)?\d+/"
    return re.sub(pattern, "", text)


def _save_file(file: FileStorage, directory: Path) -> Path:
    """Save `file` in the new `directory` and return its path.

    The client's file name is kept for the import report, with path separators replaced.
    """
    file_name = "".join(
        "_" if character in "/\\" or not character.isprintable() else character
        for character in file.filename or ""
    )
    file_name = file_name.encode()[-MAX_FILE_NAME_BYTES:].decode(errors="ignore")
    path = directory / (file_name if file_name.strip(". ") else "upload")
    directory.mkdir(parents=True)
    file.save(path)
    return path
