"""A collection's source of truth: one SQLite file, from which Solr and the catalog can be rebuilt."""

import secrets
import sqlite3
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from msgspec import Struct

from facetry.errors import NotFoundError, StoreError, StoreUnavailableError
from indexer.store.database import IN_JSON_ARRAY, Database, encode_json_array
from indexer.store.host_claim import claim_home
from indexer.store.paths import COLLECTION_NAME_PATTERN, STORE_FILE_NAME, get_collection_directory

STORE_FORMAT_VERSION = 2
APPLICATION_ID = 0x46435452  # "FCTR": distinguishes a store from any other SQLite file


class CollectionProfile(Struct, frozen=True):
    """The settings that the librarian chooses for a collection. Stored by field name."""

    title: str = ""
    contact: str = ""
    published: bool = True  # shown on the portal
    restricted: bool = False  # reading needs a sign-in or an allowed network
    export_abstracts: bool = True
    open_full_text: bool = False
    embedding_model: str = ""


class Store(Database):
    """A collection's store, with its identity and its publication state.

    The other modules of this package read and write its records, imports, ontologies and decisions.
    """

    @classmethod
    def open(cls, home: Path, name: str) -> Store:
        """Return the store of the collection `name`, or raise NotFoundError."""
        if COLLECTION_NAME_PATTERN.fullmatch(name):
            path = get_collection_directory(home, name) / STORE_FILE_NAME
            if path.exists():
                claim_home(home)
                return cls.open_path(path)
        raise NotFoundError(f"There is no collection named {name!r}.")

    @classmethod
    def open_path(cls, path: Path) -> Store:
        """Return the store at `path`, after migrating it if it has an older format.

        Raise StoreError if the file is no store, or has a newer format.
        """
        try:
            store = cls(path)
            application_id = store.fetch_value("PRAGMA application_id")
            format_version = store.fetch_value("PRAGMA user_version")
        except sqlite3.DatabaseError as error:
            error_type = StoreUnavailableError if isinstance(error, sqlite3.OperationalError) else StoreError
            raise error_type(f"{path} cannot be opened as a Facetry store: {error}.") from None
        if (application_id, format_version) == (APPLICATION_ID, STORE_FORMAT_VERSION):
            return store
        if application_id == APPLICATION_ID and format_version < STORE_FORMAT_VERSION:
            from indexer.store.migrations import migrate_store  # it imports this module

            try:
                migrate_store(store)
            except BaseException:
                store.close()
                raise
            return store
        store.close()
        if application_id != APPLICATION_ID:
            raise StoreError(f"{path} is not a Facetry store.")
        raise StoreUnavailableError(
            f"{path} has format {format_version}, and this Facetry reads format {STORE_FORMAT_VERSION}. "
            "Upgrade Facetry."
        )

    @classmethod
    def create(cls, path: Path) -> None:
        """Create an empty store at `path`, atomically."""
        temporary_path = path.with_suffix(".new")
        temporary_path.unlink(missing_ok=True)
        schema = files(__package__).joinpath("store.sql").read_text(encoding="utf-8")
        with cls(temporary_path, create=True) as store:
            store.connection.executescript(schema)
            store.connection.executescript(
                f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {STORE_FORMAT_VERSION};"
            )
            store.reset_identity()
        temporary_path.rename(path)

    def reset_identity(self) -> None:
        """Give the store a new id and no generation, so that a copy never changes its original's cores."""
        self.execute("PRAGMA journal_mode = WAL")
        self.set_setting("id", secrets.token_hex(4))
        self.set_setting("generation", 0)

    @property
    def name(self) -> str:
        """The collection's name."""
        return self.path.parent.name

    @property
    def id(self) -> str:
        """A random token that is part of the names of this store's Solr collections."""
        return self.get_setting("id", "")

    @property
    def generation(self) -> int:
        """The number of the live generation, which readers use; 0 before the first build."""
        return self.get_setting("generation", 0)

    @property
    def profile(self) -> CollectionProfile:
        return self.get_setting("profile", CollectionProfile())

    @property
    def incremental_change_count(self) -> int:
        """The number of papers that were published incrementally since the last full build."""
        return self.get_setting("changed", 0)

    def allocate_generation_number(self) -> int:
        """Reserve and return a generation number that no build has used, finished or not."""
        number = self.get_setting("builds", 0) + 1
        self.set_setting("builds", number)
        return number

    def switch_generation(self, generation_number: int) -> None:
        """Make `generation_number` live. It holds every paper, so none is pending afterwards."""
        with self.transaction():
            self.set_setting("generation", generation_number)
            self.set_setting("changed", 0)
            self.execute("DELETE FROM pending")

    def list_live_paper_ids(self, candidate_ids: list[str] | None = None) -> list[str]:
        """Return the ids of the papers that are neither removed nor deleted: all, or of `candidate_ids`."""
        if candidate_ids is None:
            return self.fetch_column("SELECT id FROM paper WHERE live")
        query = f"SELECT id FROM paper WHERE live AND id {IN_JSON_ARRAY}"
        return self.fetch_column(query, encode_json_array(candidate_ids))

    def count_papers(self) -> int:
        """Return the number of live papers."""
        return int(self.fetch_value("SELECT count(*) FROM paper WHERE live"))

    def list_pending_paper_ids(self) -> list[str]:
        """Return the ids of the papers whose rows in Solr may differ from the store."""
        return self.fetch_column("SELECT paper FROM pending")

    def mark_pending(self, paper_ids: Iterable[str]) -> None:
        """Queue `paper_ids` for the next publication."""
        query = "INSERT OR IGNORE INTO pending SELECT value FROM json_each(?)"
        self.execute(query, encode_json_array(paper_ids))

    def mark_published(self, paper_ids: list[str]) -> None:
        """Record that `paper_ids` were published incrementally, and are no longer pending."""
        with self.transaction():
            self.set_setting("changed", self.incremental_change_count + len(paper_ids))
            self.execute(f"DELETE FROM pending WHERE paper {IN_JSON_ARRAY}", encode_json_array(paper_ids))
