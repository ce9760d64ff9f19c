"""Lists, configures and deletes the collections of a home directory."""

import shutil
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from facetry.errors import InputError, NotFoundError, StoreError
from facetry.settings import Settings
from facetry.system_errors import is_caused_by_full_disk
from indexer.jobs.locking import lock_collection, open_store_for_writing
from indexer.jobs.status import has_interrupted_changes
from indexer.publish.generations import get_generation
from indexer.store.paths import list_collection_names
from indexer.store.store import CollectionProfile, Store
from solr_config.client import SolrClient
from solr_config.connection import connect_to_solr
from solr_config.generation import Generation

MAX_PROFILE_TEXT_LENGTH = 200
DAMAGED_STORE_ERRORS = (StoreError, sqlite3.DatabaseError)


class CollectionInfo(Struct, frozen=True):
    """An entry in the list of collections. The defaults describe one whose store cannot be read."""

    name: str
    paper_count: int | None = msgspec.field(default=None, name="papers")
    profile: CollectionProfile = CollectionProfile(published=False)
    is_interrupted: bool = msgspec.field(default=False, name="interrupted")


def list_collections(home: Path) -> list[CollectionInfo]:
    """Return every collection of `home`, sorted by name, unpublished and damaged ones included."""
    return [read_collection_info(home, name) for name in list_collection_names(home)]


def update_profile(home: Path, name: str, changes: Mapping[str, str | bool]) -> CollectionProfile:
    """Set the profile fields in `changes`, and return the new profile. A missing collection is created.

    An existing collection is changed without its write lock, so that it can be unpublished during a build.
    """
    texts = {field: " ".join(value.split()) for field, value in changes.items() if isinstance(value, str)}
    for field, text in texts.items():
        if len(text) > MAX_PROFILE_TEXT_LENGTH or not text.isprintable():
            raise InputError(
                f"The {field} must be plain text of up to {MAX_PROFILE_TEXT_LENGTH} characters, "
                f"not {text[:40]!r} ({len(text):,} characters)."
            )
    exists = name in list_collection_names(home)
    store_context = Store.open(home, name) if exists else open_store_for_writing(home, name, create=True)
    with store_context as store, store.transaction():
        store.set_setting("profile", structs.replace(store.profile, **{**changes, **texts}))
        return store.profile


def require_collection(home: Path, name: str) -> None:
    """Raise NotFoundError unless the collection `name` exists. Its store is not opened."""
    if name not in list_collection_names(home):
        raise NotFoundError(f"There is no collection named {name!r}.")


def delete_collection(settings: Settings, name: str) -> None:
    """Delete the Solr cores of the collection `name`, then its files, so that a failure can be retried."""
    require_collection(settings.home, name)
    with lock_collection(settings.home, name) as store_path, connect_to_solr(settings) as solr:
        generation = find_live_generation(settings, solr, name)
        with suppress(*DAMAGED_STORE_ERRORS), Store.open_path(store_path) as store:
            store.set_setting("generation", 0)  # tells readers that nothing is published
        if generation:
            replace(generation, number=0).drop_stale_collections()  # relative to 0, every generation is stale
        shutil.rmtree(store_path.parent)


def find_live_generation(settings: Settings, solr: SolrClient, name: str) -> Generation | None:
    """Return the live generation of the collection `name`, or None if it cannot be determined.

    For a damaged store it is read from the aliases, but only in the local Solr: in a shared one they may
    belong to another home.
    """
    try:
        with Store.open(settings.home, name) as store:
            return get_generation(store, solr)
    except DAMAGED_STORE_ERRORS:
        return None if settings.solr_url else Generation.from_aliases(solr, name)


def read_collection_info(home: Path, name: str) -> CollectionInfo:
    """Return the entry of the collection `name`, with the defaults if its store is damaged."""
    try:
        with Store.open(home, name) as store:
            return CollectionInfo(name, store.count_papers(), store.profile, has_interrupted_changes(store))
    except DAMAGED_STORE_ERRORS as error:
        if is_caused_by_full_disk(error, home):
            raise
    return CollectionInfo(name)
