"""Unpacking of compressed files and archives into streams, with limits on nesting and expansion."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, BinaryIO

from facetry import limits
from facetry.errors import FacetryError, InputError
from facetry.models.record import Rejection, SourceEntry
from facetry.text import encoding

# Takes an unpacked stream and its location.
StreamReader = Callable[[encoding.SourceStream, str], Iterator[SourceEntry]]

_DECOMPRESSOR_BY_SIGNATURE: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
}
_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_OFFICE_MANIFEST_NAMES = {"[Content_Types].xml", "META-INF/manifest.xml"}
_HIDDEN_NAME_PATTERN = re.compile(r"\.(?!\.$).*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini", re.S)
_CORRUPTION_ERRORS = (
    EOFError,
    zlib.error,
    lzma.LZMAError,
    gzip.BadGzipFile,
    zipfile.BadZipFile,
    tarfile.TarError,
)


class _ExpansionError(FacetryError):
    """The expansion limit is exceeded. This aborts the whole file, whereas other errors abort one member."""

    def __init__(self) -> None:
        super().__init__(f"it unpacks to more than the limit of {limits.MAX_EXPANSION_RATIO} times its size")


@dataclass
class _ExpansionCounter:
    """Counts packed and unpacked bytes, and raises _ExpansionError when their ratio exceeds the limit."""

    packed_size: int = 0
    unpacked_size: int = 0

    def add_packed(self, size: int) -> None:
        self.packed_size += size

    def add_unpacked(self, size: int) -> None:
        self.unpacked_size += size
        if self.unpacked_size > max(
            limits.EXPANSION_ALLOWANCE, limits.MAX_EXPANSION_RATIO * self.packed_size
        ):
            raise _ExpansionError


class _CountingStream(io.RawIOBase):
    """Reports each read's size to `on_bytes`. Reads fill the buffer, so that a peek gets a full sample."""

    def __init__(self, source: Any, on_bytes: Callable[[int], object]) -> None:
        self._source, self._on_bytes = source, on_bytes

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return isinstance(getattr(self._source, "raw", None), io.FileIO) and self._source.seekable()

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._source.seek(offset, whence) if self.seekable() else 0

    def readinto(self, buffer: Any) -> int:
        size = 0
        try:
            while size < len(buffer) and (data := self._source.read1(len(buffer) - size)):
                buffer[size : size + len(data)] = data
                size += len(data)
        except EOFError:  # the next read raises it again, after the records before the truncation are yielded
            if not size:
                raise
        self._on_bytes(size)
        return size


def is_hidden(name: str) -> bool:
    """Return True if any part of the path `name` is a dot file, a lock file or operating system metadata."""
    return any(map(_HIDDEN_NAME_PATTERN.fullmatch, PurePosixPath(name).parts))


def unpack_file(
    file: BinaryIO, location: str, read_stream: StreamReader, on_bytes: Callable[[int], object]
) -> Iterator[SourceEntry]:
    """Yield the entries that `read_stream` finds in each stream of `file`, and a Rejection per failure."""
    try:
        yield from _Unpacker(read_stream, on_bytes).iter_entries(file, location, 0)
    except _ExpansionError as error:
        yield Rejection(location, str(error))


class _Unpacker:
    """Unpacks one file recursively, and passes each innermost stream to `read_stream`."""

    def __init__(self, read_stream: StreamReader, on_bytes: Callable[[int], object]) -> None:
        self._read_stream, self._on_bytes = read_stream, on_bytes
        self._file_expansion = _ExpansionCounter()

    def iter_entries(self, source: Any, location: str, depth: int) -> Iterator[SourceEntry]:
        """Yield the entries of `source`, which is inside `depth` archives; after an error, a Rejection."""
        count_bytes = self._file_expansion.add_unpacked if depth else self._count_disk_bytes
        has_entries = False
        try:
            stream = encoding.SourceStream(_CountingStream(source, count_bytes), encoding.SAMPLE_SIZE)
            for entry in self._dispatch_stream(stream, location, depth):
                has_entries = True
                yield entry
        except (InputError, OSError, UnicodeError, *_CORRUPTION_ERRORS) as error:
            is_corrupt = isinstance(error, _CORRUPTION_ERRORS)
            cause = f"the file is damaged or cut short ({error})" if is_corrupt else str(error)
            yield Rejection(
                location, cause.rstrip(".") + ("; the rest of it was not read" if has_entries else "")
            )

    def _count_disk_bytes(self, size: int) -> None:
        self._file_expansion.add_packed(size)
        self._on_bytes(size)

    def _dispatch_stream(
        self, stream: encoding.SourceStream, location: str, depth: int
    ) -> Iterator[SourceEntry]:
        """Return the entries of `stream`, unpacking it first if it starts with an archive's signature."""
        if depth > limits.MAX_ARCHIVE_DEPTH:
            raise InputError(f"archives are nested deeper than the limit of {limits.MAX_ARCHIVE_DEPTH}")
        sample = stream.peek()
        for signature, decompress in _DECOMPRESSOR_BY_SIGNATURE.items():
            if sample.startswith(signature):
                expansion = _ExpansionCounter()  # exact, whereas the file's counter is one sample ahead
                packed_stream = _CountingStream(stream, expansion.add_packed)
                unpacked_stream = _CountingStream(decompress(packed_stream), expansion.add_unpacked)
                return self.iter_entries(io.BufferedReader(unpacked_stream), location, depth + 1)
        if sample[257:263] in (b"ustar\0", b"ustar "):
            return self._read_tar(stream, location, depth)
        if sample.startswith(_ZIP_SIGNATURES):
            return self._read_zip(stream, location, depth)
        return self._read_stream(stream, location)

    def _read_tar(self, stream: BinaryIO, location: str, depth: int) -> Iterator[SourceEntry]:
        """Yield the entries of each file in the tar archive `stream`."""
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            for member in archive:
                if member.isfile() and not is_hidden(member.name):
                    yield from self.iter_entries(
                        archive.extractfile(member), f"{location}/{member.name}", depth + 1
                    )
            # tarfile treats a corrupt header as the end of the archive.
            if any(chunk.strip(b"\0") for chunk in iter(lambda: archive.fileobj.read(limits.MB), b"")):
                raise tarfile.ReadError("a member's header is unreadable")

    def _read_zip(self, stream: Any, location: str, depth: int) -> Iterator[SourceEntry]:
        """Yield the entries of each file in the zip archive `stream`. An office document is one file."""
        with ExitStack() as stack:
            if not stream.seekable():
                seekable_copy = stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(stream, seekable_copy)
                stream = seekable_copy
            try:
                archive = zipfile.ZipFile(stream)
            except (NotImplementedError, ValueError) as error:
                raise zipfile.BadZipFile(error) from error
            members = archive.infolist()
            declared_expansion = _ExpansionCounter(sum(member.compress_size for member in members))
            declared_expansion.add_unpacked(sum(member.file_size for member in members))
            if not _OFFICE_MANIFEST_NAMES.isdisjoint(archive.namelist()):
                stream.seek(0)
                yield from self._read_stream(stream, location)
                return
            for member in members:
                if member.filename.endswith("/") or is_hidden(member.filename):
                    continue
                member_location = f"{location}/{member.filename}"
                try:
                    source = archive.open(member)
                except (RuntimeError, ValueError, OSError, zipfile.BadZipFile) as error:
                    cause = "it needs a password" if member.flag_bits & 1 else error
                    yield Rejection(member_location, f"it cannot be unpacked: {cause}")
                else:
                    yield from self.iter_entries(source, member_location, depth + 1)
