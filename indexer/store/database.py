"""The SQLite connection, transactions and packed values that the store and the catalog share."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from compression import zstd
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

import msgspec

BUSY_TIMEOUT_SECONDS = 60
MAX_JOURNAL_BYTES = 1 << 25  # without a limit, a large import leaves a journal of its own size
IN_JSON_ARRAY = "IN (SELECT value FROM json_each(?))"  # its parameter is `encode_json_array(values)`
ZSTD_MAGIC_NUMBER = b"\x28\xb5\x2f\xfd"
DECODE_ERRORS = (zlib.error, zstd.ZstdError, msgspec.DecodeError)  # damage in a blob, which SQLite ignores


class Database:
    """A connection in autocommit mode to a SQLite file that has a table `setting(name, value)`."""

    def __init__(self, path: Path, create: bool = False) -> None:
        self.path = path
        uri = f"{path.as_uri()}?mode={'rwc' if create else 'rw'}"
        self.connection = sqlite3.connect(
            uri, uri=True, timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
        )
        self.execute(f"PRAGMA journal_size_limit = {MAX_JOURNAL_BYTES}")

    def close(self) -> None:
        self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Run the block in a write transaction, which is committed unless the block raises."""
        self.execute("BEGIN IMMEDIATE")
        with self.connection:
            yield

    @contextmanager
    def read_transaction(self) -> Iterator[None]:
        """Run the block in a read transaction, so that its queries share one snapshot and one lock."""
        self.execute("BEGIN")
        with self.connection:
            yield

    @contextmanager
    def dry_run_transaction(self) -> Iterator[None]:
        """Run the block in a write transaction that is always rolled back."""
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
        finally:
            self.connection.rollback()

    def execute(self, query: str, *parameters: object) -> sqlite3.Cursor:
        """Run `query` with the positional `parameters`, and return its cursor."""
        return self.connection.execute(query, parameters)

    def fetch_column(self, query: str, *parameters: object) -> list[Any]:
        """Return the first column of every row of `query`."""
        return [row[0] for row in self.connection.execute(query, parameters)]

    def fetch_value(self, query: str, *parameters: object) -> Any:
        """Return the first column of the first row of `query`, or None if there is no row."""
        row = self.connection.execute(query, parameters).fetchone()
        return row[0] if row else None

    def get_setting[T](self, name: str, default: T) -> T:
        """Return the setting `name` decoded as the type of `default`, or `default` if it is not set."""
        encoded = self.fetch_value("SELECT value FROM setting WHERE name = ?", name)
        return default if encoded is None else msgspec.json.decode(encoded, type=type(default))

    def set_setting(self, name: str, value: object) -> None:
        """Save `value` as JSON under `name`."""
        self.execute("REPLACE INTO setting VALUES (?, ?)", name, msgspec.json.encode(value).decode())


def encode_json_array(values: Iterable[object]) -> str:
    """Return `values` as a JSON array, so that any number of them is one SQL parameter."""
    return msgspec.json.encode(list(values)).decode()


def format_current_time() -> str:
    """Return the current time as it is stored: ISO 8601 in UTC, to the second."""
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"


def pack_value(value: object) -> bytes:
    """Return `value` as MessagePack compressed with zlib, which the store's format prescribes."""
    return zlib.compress(msgspec.msgpack.encode(value), 1)


def pack_derived_value(value: object) -> bytes:
    """Return `value` as MessagePack compressed with Zstandard, which is faster: for catalogs and caches."""
    return zstd.compress(msgspec.msgpack.encode(value), 1)


def decompress_value(blob: bytes) -> bytes:
    """Return the MessagePack in `blob`, which `pack_value` or `pack_derived_value` returned."""
    return zstd.decompress(blob) if blob[:4] == ZSTD_MAGIC_NUMBER else zlib.decompress(blob)


def unpack_value[T](blob: bytes, value_type: type[T]) -> T:
    """Return the `value_type` that `pack_value` or `pack_derived_value` encoded as `blob`."""
    return msgspec.msgpack.decode(decompress_value(blob), type=value_type)
