"""Reads a generation's catalog: what the portal needs besides Solr, so that it loads no model or ontology."""

import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
from msgspec import Struct

from facetry.errors import NotFoundError
from facetry.models.annotation import UNLINKED_SUFFIX, Annotation
from facetry.models.record import Record
from facetry.models.study import Study
from facetry.system_errors import is_caused_by_damage
from indexer.store.database import IN_JSON_ARRAY, Database, encode_json_array, unpack_value
from indexer.store.store import Store
from ontology.concept import Category, Concept

# The format of the catalog, the Solr schemas and their rows. Increment it when one of them changes;
# tests/test_versions.py fails until then. A generation of another format is rebuilt before it is read.
INDEX_FORMAT_VERSION = "3"


class Paper(Struct, frozen=True, array_like=True):
    """A published paper. `record.id` is its paper id; its full text stays in the store."""

    record: Record
    annotation: Annotation
    added: str  # the ISO 8601 time of its first import
    paragraph_count: int = 0  # of its full text
    updated: str = ""  # the ISO 8601 time of the latest import or override that changed it
    study: Study = Study()

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def title(self) -> str:
        """The title for display, which is never empty."""
        return self.annotation.title or "Untitled"


class BuildFingerprint(Struct, frozen=True):
    """The versions and digests of a build's inputs. When one of them changes, a reindex is due."""

    parser: str = ""
    linker: str = ""
    ontologies: str = ""
    schema: str = ""  # the index format
    embeddings: str = ""  # the model's name
    decisions: str = ""
    rules: str = ""


class Sense(Struct, frozen=True):
    """An object that a surface form can refer to."""

    key: str
    label: str
    paper_count: int
    is_concept: bool
    support: int  # the number of papers that are evidence for this sense of the form


class Catalog(Database):
    """Read access to a catalog file. An object is a concept or an unlinked term, identified by its key."""

    @property
    def paper_count(self) -> int:
        return self.get_setting("papers", 0)

    @property
    def revision(self) -> int:
        """The number of incremental publications into this generation."""
        return self.get_setting("revision", 0)

    @property
    def fingerprint(self) -> BuildFingerprint:
        return self.get_setting("recipe", BuildFingerprint())

    def get_model(self, name: str) -> bytes | None:
        """Return the encoded model `name` that the full build learned, or None if it learned none."""
        return self.fetch_value("SELECT data FROM model WHERE name = ?", name)

    def list_paper_ids(self) -> list[str]:
        """Return the ids of all published papers."""
        return self.fetch_column("SELECT id FROM paper")

    def get_papers(self, paper_ids: Iterable[str]) -> list[Paper]:
        """Return the papers of `paper_ids` in that order, skipping those that are not published."""
        return list(self.iter_papers(paper_ids))

    def iter_papers(self, paper_ids: Iterable[str]) -> Iterator[Paper]:
        """Yield the papers of `get_papers`. A loop that keeps none of them stays within the CPU's caches."""
        return (unpack_value(blob, Paper) for blob in self.fetch_packed_papers(paper_ids))

    def fetch_packed_papers(self, paper_ids: Iterable[str]) -> list[bytes]:
        """Return the compressed, undecoded data of the papers that `get_papers` returns."""
        requested_ids = list(paper_ids)
        query = f"SELECT id, data FROM paper WHERE id {IN_JSON_ARRAY}"  # ORDER BY would copy every blob
        data_by_id = dict(self.execute(query, encode_json_array(requested_ids)))
        return [data_by_id[paper_id] for paper_id in requested_ids if paper_id in data_by_id]

    def get_paper_counts(self, keys: Iterable[str]) -> dict[str, int]:
        """Return the number of papers that mention each object of `keys`, skipping unknown keys."""
        query = f"SELECT key, papers FROM object WHERE key {IN_JSON_ARRAY}"
        return dict(self.execute(query, encode_json_array(keys)))

    def get_labels(self, keys: Iterable[str]) -> dict[str, str]:
        """Return the label of each object of `keys`. An unknown key is its own label."""
        labels = {key: key for key in keys}
        query = f"SELECT key, label FROM object WHERE key {IN_JSON_ARRAY}"
        return labels | dict(self.execute(query, encode_json_array(labels)))

    def find_senses(self, forms: Iterable[str]) -> dict[str, list[Sense]]:
        """Return the senses of each of the normalized `forms` that has any, the best-supported first."""
        rows = self.execute(
            """WITH requested AS (SELECT value FROM json_each(?)), candidate AS (
                SELECT form, key, iif(in_ontology AND NOT form.papers, object.papers, form.papers) AS support
                FROM form JOIN object USING (key) WHERE form IN requested
                UNION ALL SELECT key, key, papers FROM object WHERE key IN requested
                UNION ALL SELECT value, key, papers FROM requested JOIN object ON key = value || ?
            )
            SELECT form, key, label, papers, key IN (SELECT key FROM concept), max(support)
            FROM candidate JOIN object USING (key)
            GROUP BY form, key ORDER BY max(support) DESC, form != key, key""",
            encode_json_array(forms),
            UNLINKED_SUFFIX,
        )
        senses_by_form: dict[str, list[Sense]] = {}
        for form, key, label, paper_count, is_concept, support in rows:
            if is_concept or (paper_count and support):
                sense = Sense(key, label, paper_count, bool(is_concept), support)
                senses_by_form.setdefault(form, []).append(sense)
        return senses_by_form

    def get_concept(self, key: str) -> Concept | None:
        """Return the concept `key`, or None if no ontology has it."""
        blob = self.fetch_value("SELECT data FROM concept WHERE key = ?", key)
        return unpack_value(blob, Concept) if blob else None

    def get_key_by_iri(self, iri: str) -> str | None:
        """Return the key of the concept with `iri`, or None."""
        return self.fetch_value("SELECT key FROM iri WHERE iri = ?", iri)

    def get_categories(self, keys: Iterable[str]) -> dict[str, list[Category]]:
        """Return the categories of each of `keys` that is a concept."""
        query = f"SELECT key, categories FROM concept WHERE key {IN_JSON_ARRAY}"
        rows = self.execute(query, encode_json_array(keys))
        return {key: msgspec.json.decode(encoded, type=list[Category]) for key, encoded in rows}

    def get_top_categories(self, second_level_names: Iterable[str]) -> dict[str, list[str]]:
        """Return the names of the top-level categories above each of `second_level_names`.

        A broad subfield has none, so that a tree of categories shows its parts instead.
        """
        query = f"SELECT second, top FROM category WHERE second {IN_JSON_ARRAY} AND NOT is_broad"
        top_names: dict[str, list[str]] = {}
        for second_level_name, top_name in self.execute(query, encode_json_array(second_level_names)):
            top_names.setdefault(second_level_name, []).append(top_name)
        return top_names

    def list_descendants(self, key: str) -> list[str]:
        """Return the keys of the descendants of `key`, a concept or a drug class, that are in a paper."""
        return self.fetch_column(
            "WITH RECURSIVE subtree(key) AS"
            " (SELECT ?1 UNION SELECT child FROM parent JOIN subtree ON parent = key"
            " UNION SELECT member.key FROM member JOIN subtree ON class = subtree.key)"
            # CROSS JOIN fixes the order, or SQLite scans all objects.
            " SELECT key FROM subtree CROSS JOIN object USING (key) WHERE papers AND key != ?1",
            key,
        )

    def list_ontology_triples(self) -> list[tuple[str, str, str]]:
        """Return the ontologies' relations, the hierarchy included, as (key, predicate, key)."""
        query = "SELECT * FROM link UNION SELECT child, 'is narrower than', parent FROM parent"
        return self.execute(query).fetchall()


def get_catalog_path(store: Store, generation_number: int) -> Path:
    """Return the path of the catalog of a generation of `store`. The file need not exist."""
    return store.path.with_name(f"catalog-{generation_number}.sqlite")


def open_live_catalog(store: Store) -> Catalog:
    """Return the catalog of the live generation of `store`, or raise NotFoundError."""
    if not (path := get_catalog_path(store, store.generation)).exists():
        raise NotFoundError(f"Nothing is published in {store.name!r} yet. Index some papers first.")
    return Catalog(path)


def read_live_fingerprint(store: Store) -> BuildFingerprint | None:
    """Return the live generation's fingerprint in `store`, or None if its catalog is missing or damaged."""
    if not (path := get_catalog_path(store, store.generation)).exists():
        return None
    try:
        with Catalog(path) as catalog:
            return catalog.fingerprint
    except sqlite3.DatabaseError as error:
        if is_caused_by_damage(error):
            return None
        raise


def is_index_outdated(store: Store) -> bool:
    """Return True if `store` has a live generation, and its format is not INDEX_FORMAT_VERSION."""
    fingerprint = read_live_fingerprint(store)
    return fingerprint is not None and fingerprint.schema != INDEX_FORMAT_VERSION
