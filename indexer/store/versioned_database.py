"""Small SQLite files that are created on first use, and migrated forward when they are opened."""

import sqlite3
from pathlib import Path
from typing import ClassVar, Self

from facetry.errors import StoreError, StoreUnavailableError
from indexer.store.database import Database


class VersionedDatabase(Database):
    """A database whose format version is the number of `MIGRATIONS` that were applied to it."""

    # The statements that lead to each format from the one before. Append to it; never change an item.
    MIGRATIONS: ClassVar[tuple[tuple[str, ...], ...]]

    @classmethod
    def open_path(cls, path: Path) -> Self:
        """Return the database at `path` in the current format. Only its owner can read a new file.

        Raise StoreError if the file is damaged, and StoreUnavailableError if it is locked or newer.
        """
        if not path.exists():
            path.touch(0o600)
        try:
            database = cls(path)
            try:
                database._migrate()
            except BaseException:
                database.close()
                raise
        except sqlite3.OperationalError as error:
            raise StoreUnavailableError(f"{path} cannot be opened: {error}.") from None
        except sqlite3.DatabaseError as error:
            raise StoreError(f"{path} cannot be opened: {error}.") from None
        return database

    def _migrate(self) -> None:
        """Apply the missing migrations in one transaction, after a copy of a file that has data."""
        current_version = len(self.MIGRATIONS)
        if self.fetch_value("PRAGMA user_version") == current_version:
            return
        with self.transaction():
            version = self.fetch_value("PRAGMA user_version")  # another process may have migrated it
            if version > current_version:
                raise StoreUnavailableError(
                    f"{self.path} has format {version}, and this Facetry reads format {current_version}. "
                    "Upgrade Facetry."
                )
            if 0 < version < current_version:
                copy_path = self.path.with_stem(f"{self.path.stem}-format-{version}")
                copy_path.touch(0o600)
                copy_path.write_bytes(self.connection.serialize())
            for statements in self.MIGRATIONS[version:]:
                for statement in statements:
                    self.execute(statement)
            self.execute(f"PRAGMA user_version = {current_version}")
