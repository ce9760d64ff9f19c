"""Writes a catalog: the ontologies once, then papers and the statistics that follow from them."""

from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

import msgspec

from indexer.catalog.reader import BuildFingerprint, Catalog
from indexer.catalog.statistics import ObjectStatistics
from indexer.store.database import IN_JSON_ARRAY, encode_json_array, pack_derived_value
from ontology.categories import CategoryTree
from ontology.concept import Vocabulary
from ontology.drug_classes import list_class_forms
from ontology.hierarchy import Ontology


class CatalogWriter(Catalog):
    """A catalog with write access. Only the process that holds the collection's lock has one."""

    @classmethod
    def create(
        cls, path: Path, vocabularies: list[Vocabulary], fingerprint: BuildFingerprint
    ) -> CatalogWriter:
        """Create and return a catalog at `path` that has the concepts of `vocabularies` and no papers.

        A build passes no vocabularies, and calls `save_ontology` once it has learned their usage.
        """
        catalog = cls(path, create=True)
        catalog.execute("PRAGMA page_size = 16384")
        catalog.execute("PRAGMA journal_mode = WAL")
        catalog.execute("PRAGMA cache_size = -65536")
        schema = files(__package__).joinpath("catalog.sql").read_text(encoding="utf-8")
        catalog.connection.executescript(schema)
        catalog.set_setting("recipe", fingerprint)
        catalog.save_ontology(Ontology(vocabularies), vocabularies)
        return catalog

    def save_ontology(self, ontology: Ontology, vocabularies: list[Vocabulary]) -> None:
        """Write the concepts of `ontology`, which was merged from `vocabularies`. Call it before papers."""
        with self.transaction():
            self._insert_ontology(ontology, vocabularies)

    def replace_papers(
        self, removed_ids: list[str], packed_papers: list[tuple[str, bytes]], statistics: ObjectStatistics
    ) -> None:
        """Delete `removed_ids`, and insert or replace each (id, packed `Paper`) of `packed_papers`.

        `statistics` describes `packed_papers`. The operation is idempotent.
        """
        with self.transaction():
            old_papers = self.get_papers([*removed_ids, *(paper_id for paper_id, _ in packed_papers)])
            self._apply_statistics(ObjectStatistics(paper.annotation for paper in old_papers), sign=-1)
            old_ids = encode_json_array(paper.id for paper in old_papers)
            self.execute(f"DELETE FROM paper WHERE id {IN_JSON_ARRAY}", old_ids)
            self.connection.executemany("INSERT INTO paper VALUES (?, ?)", packed_papers)
            self._apply_statistics(statistics, sign=+1)
            self.set_setting("papers", self.paper_count - len(old_papers) + len(packed_papers))

    def save_model(self, name: str, data: bytes) -> None:
        """Save the encoded model `data` as `name`, for `get_model`."""
        self.execute("REPLACE INTO model VALUES (?, ?)", name, data)

    def increment_revision(self) -> None:
        """Record an incremental publication, which invalidates the portal's cached results."""
        self.set_setting("revision", self.revision + 1)

    def _apply_statistics(self, statistics: ObjectStatistics, sign: int) -> None:
        """Add (`sign` +1) or subtract (-1) the counts of `statistics`. The label with most votes stays."""
        self.connection.executemany(
            "INSERT INTO object VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET"
            " label = iif(?3 > votes, ?2, label), votes = max(votes, ?3), papers = papers + ?4",
            [
                (key, label, sign * vote_count, sign * statistics.paper_counts[key])
                for key, label, vote_count in statistics.choose_labels()
            ],
        )
        self.connection.executemany(
            "INSERT INTO form VALUES (?1, ?2, 0, ?3) ON CONFLICT DO UPDATE SET papers = papers + ?3",
            [(form, key, sign * paper_count) for (form, key), paper_count in statistics.form_counts.items()],
        )
        self.connection.executemany(
            "INSERT OR IGNORE INTO member SELECT ?1, ?2"
            " UNION SELECT key, ?2 FROM form WHERE form = ?1 AND in_ontology",
            [(form, key) for key in statistics.paper_counts for form in list_class_forms(key)],
        )
        self.connection.executemany(
            "INSERT INTO quantity_usage VALUES (?1, ?2, ?3, ?4, ?5)"
            " ON CONFLICT DO UPDATE SET papers = papers + ?5",
            [(*key, sign * paper_count) for key, paper_count in statistics.quantity_counts.items()],
        )

    def _insert_ontology(self, ontology: Ontology, vocabularies: list[Vocabulary]) -> None:
        """Fill the tables of concepts, IRIs, hierarchy, links, categories and forms from `ontology`."""
        concepts = ontology.concepts
        tree = CategoryTree(ontology)
        categories_by_key = {key: tree.get_categories(key) for key in concepts}
        concept_rows = (
            (
                key,
                ontology.get_depth(key),
                msgspec.json.encode(categories_by_key[key]),
                pack_derived_value(concept),
            )
            for key, concept in concepts.items()
        )
        iris = [concept.iri for vocabulary in vocabularies for concept in vocabulary.concepts]
        iris += [concept.iri for concept in concepts.values()]
        category_rows = {
            (category.top, category.second, category.second in tree.broad_subfields)
            for categories in categories_by_key.values()
            for category in categories
        }
        form_rows = ((form, key, 1, 0) for form, keys in ontology.keys_by_form.items() for key in keys)
        parent_rows = ((parent, key) for key in concepts for parent in tree.get_parents(key))
        self._insert_rows("concept", 4, concept_rows)
        self._insert_rows("object", 4, ((key, concept.label, 0, 0) for key, concept in concepts.items()))
        self._insert_rows("iri", 2, ((iri, ontology.get_key(iri)) for iri in iris))
        self._insert_rows("parent", 2, parent_rows)
        self._insert_rows("link", 3, ((key, *link) for key in concepts for link in ontology.get_links(key)))
        self._insert_rows("category", 3, category_rows)
        self._insert_rows("form", 4, form_rows)

    def _insert_rows(self, table: str, column_count: int, rows: Iterable[tuple[object, ...]]) -> None:
        """Insert `rows` into `table`, skipping duplicates."""
        placeholders = ", ".join("?" * column_count)
        self.connection.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({placeholders})", rows)
