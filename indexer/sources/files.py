"""Reading of files and directory trees into entries."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import astuple

from facetry.errors import InputError
from facetry.models.record import Notice, Rejection, SourceEntry
from facetry.text.encoding import SourceStream, validate_encoding
from indexer.sources.archives import StreamReader, is_hidden, unpack_file
from indexer.sources.formats import read_stream
from indexer.sources.formats.column_mapping import validate_column_overrides


def read_paths(
    paths: Sequence[Path],
    columns: Mapping[str, str] = {},
    on_bytes: Callable[[int], object] | None = None,
    encoding: str | None = None,
) -> Iterator[SourceEntry]:
    """Return an iterator over the entries of the files and directories in `paths`.

    `columns` maps Record fields to table headers. `on_bytes` receives byte counts that add up to
    `get_total_size(paths)`. `encoding` applies to the text files that are not Unicode; by default it is
    detected. A missing path, an unknown field or encoding raises InputError before anything is read.
    """
    stream_reader = partial(
        _read_stream,
        column_overrides=validate_column_overrides(columns),
        encoding=validate_encoding(encoding) if encoding else None,
    )
    file_paths = list_files(paths)
    return (
        entry
        for path in file_paths
        for entry in _read_file(path, stream_reader, on_bytes or (lambda size: None))
    )


def get_total_size(paths: Sequence[Path]) -> int:
    """Return the size in bytes of all the files that `read_paths` reads for `paths`."""
    return sum(map(_get_file_size, list_files(paths)))


def list_files(paths: Sequence[Path]) -> list[Path]:
    """Return `paths` with each directory replaced by the files below it."""
    file_paths: list[Path] = []
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises in a directory without permission
            raise InputError(f"There is no file or directory {path}.")
        file_paths += _walk_directory(path, set()) if path.is_dir() else [path]
    return file_paths


def _walk_directory(directory: Path, visited_directories: set[Path]) -> Iterator[Path]:
    """Yield the files below `directory` that are not hidden, in sorted order.

    An unreadable directory or a broken link is yielded as a file, so that it is rejected with its cause.
    """
    if directory.resolve() in visited_directories:
        return
    visited_directories.add(directory.resolve())
    try:
        children = [(path, path.is_dir()) for path in sorted(directory.iterdir()) if not is_hidden(path.name)]
    except OSError:
        yield directory
        return
    for path, is_directory in children:
        if is_directory:
            yield from _walk_directory(path, visited_directories)
        elif not path.is_fifo():
            yield path


def _get_file_size(path: Path) -> int:
    return path.stat().st_size if os.path.isfile(path) else 0  # noqa: PTH113


def _read_file(
    path: Path, stream_reader: StreamReader, on_bytes: Callable[[int], object]
) -> Iterator[SourceEntry]:
    """Yield the entries of the file at `path`, and report exactly its size to `on_bytes`."""
    remaining_size = _get_file_size(path)

    def report_progress(size: int) -> None:
        nonlocal remaining_size
        size = min(size, remaining_size)  # parts of a zip file are read twice
        remaining_size -= size
        on_bytes(size)

    try:
        with path.open("rb") as file:
            for entry in unpack_file(file, str(path), stream_reader, report_progress):
                if isinstance(entry, Rejection | Notice):
                    yield type(entry)(*map(_replace_unprintable, astuple(entry)))
                else:
                    yield entry
    except OSError as error:
        cause = "Permission denied" if isinstance(error, IsADirectoryError) else error.strerror
        yield Rejection(_replace_unprintable(str(path)), f"it cannot be opened: {cause}")
    report_progress(remaining_size)


def _read_stream(
    stream: SourceStream, location: str, column_overrides: Mapping[str, str], encoding: str | None
) -> Iterator[SourceEntry]:
    """Yield the entries of an unpacked `stream` in any supported format, or a Notice if it has none."""
    entries = read_stream(stream, location, column_overrides, encoding)
    if (first_entry := next(entries, None)) is None:
        yield Notice(location, "it holds no records")
        return
    yield first_entry
    yield from entries


def _replace_unprintable(text: str) -> str:
    """Return `text` with "?" for each unprintable character, so that it is safe to print and to store."""
    return "".join(character if character.isprintable() else "?" for character in text)
