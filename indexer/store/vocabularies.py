"""The ontologies that a collection's papers are linked with, as the store holds them."""

import hashlib
from collections.abc import Sequence

from msgspec import Struct, field

from facetry.errors import NotFoundError
from indexer.store.database import pack_value, unpack_value
from indexer.store.store import Store
from ontology.concept import Vocabulary


class StoredVocabulary(Struct, frozen=True):
    """The description of a stored vocabulary, without its concepts."""

    name: str
    concept_count: int = field(name="concepts")
    digest: str


def load_vocabularies(store: Store) -> list[Vocabulary]:
    """Return the vocabularies of `store` with their concepts, in the order in which they were added."""
    blobs = store.fetch_column("SELECT data FROM vocabulary ORDER BY rowid")
    return [unpack_value(blob, Vocabulary) for blob in blobs]


def list_vocabularies(store: Store) -> list[StoredVocabulary]:
    """Return a description of each vocabulary of `store`, without decoding its concepts."""
    rows = store.execute("SELECT name, concepts, digest FROM vocabulary ORDER BY rowid")
    return [StoredVocabulary(*row) for row in rows]


def add_vocabulary(store: Store, vocabulary: Vocabulary) -> None:
    """Save `vocabulary`. It replaces a vocabulary of the same name, and takes its position in the order."""
    blob = pack_value(vocabulary)
    store.execute(
        "INSERT INTO vocabulary VALUES (?1, ?2, ?3, ?4)"
        " ON CONFLICT (name) DO UPDATE SET concepts = ?2, digest = ?3, data = ?4",
        vocabulary.name,
        len(vocabulary.concepts),
        hashlib.sha256(blob).hexdigest()[:12],
        blob,
    )


def remove_vocabulary(store: Store, name: str) -> None:
    """Delete the vocabulary `name`, or raise NotFoundError."""
    if not store.execute("DELETE FROM vocabulary WHERE name = ?", name).rowcount:
        names = ", ".join(vocabulary.name for vocabulary in list_vocabularies(store)) or "none"
        raise NotFoundError(f"The collection has no ontology named {name!r}. It has: {names}.")


def add_ontologies(store: Store, vocabularies: Sequence[Vocabulary]) -> None:
    """Save the `vocabularies` that the librarian chose. They replace a starter that was added by default."""
    has_default_starter: bool = store.get_setting("starter_by_default", False)
    if vocabularies and has_default_starter:
        store.set_setting("starter_by_default", False)
        remove_vocabulary(store, "starter")
    for vocabulary in vocabularies:
        add_vocabulary(store, vocabulary)
