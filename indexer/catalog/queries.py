"""Catalog queries: objects by name or frequency, concepts in the hierarchy, and samples of papers."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from msgspec import Struct

from indexer.catalog.reader import Catalog, Paper
from indexer.store.database import IN_JSON_ARRAY, encode_json_array

# Each lookup by name reads a bounded number of rows, so that its cost does not grow with the collection.
MAX_PREFIX_ROWS = 1500
MAX_SYNONYM_ROWS = 150

PHYSH_IRI_PREFIX = "https://doi.org/10.29172/"

_MAX_CHARACTER = "\U0010ffff"  # appended to a prefix, it gives the upper bound of the prefix's range
_NON_WORD_PATTERN = re.compile(r"[^\w ]")
_FROM_OBJECTS_BY_FREQUENCY = "FROM object WHERE papers > 1 ORDER BY papers DESC"


class ObjectEntry(Struct, frozen=True):
    """A concept or an unlinked term, with the number of papers that mention it."""

    key: str
    label: str
    paper_count: int
    is_concept: bool


class ConceptNode(Struct, frozen=True):
    """A concept as a node of the hierarchy."""

    key: str
    label: str
    paper_count: int
    child_count: int


def get_object_entries(catalog: Catalog, keys: Iterable[str]) -> dict[str, ObjectEntry]:
    """Return the entry of each of `keys` that is a concept, or that a paper mentions."""
    rows = catalog.execute(
        f"SELECT key, label, papers, key IN (SELECT key FROM concept) FROM object WHERE key {IN_JSON_ARRAY}",
        encode_json_array(keys),
    )
    return {
        key: ObjectEntry(key, label, paper_count, bool(is_concept))
        for key, label, paper_count, is_concept in rows
        if paper_count or is_concept
    }


def list_most_frequent_keys(catalog: Catalog, limit: int) -> list[str]:
    """Return up to `limit` keys of objects that are in at least two papers, the most frequent first."""
    return catalog.fetch_column(f"SELECT key {_FROM_OBJECTS_BY_FREQUENCY} LIMIT ?", limit)


def list_frequent_unlinked_terms(
    catalog: Catalog, min_paper_count: int, limit: int
) -> list[tuple[str, str, int]]:
    """Return (key, label, paper count) of the objects that no ontology names, the most frequent first."""
    return catalog.execute(
        "SELECT key, label, papers FROM object WHERE papers >= ? AND key NOT IN (SELECT key FROM concept)"
        " AND key NOT IN (SELECT form FROM form WHERE in_ontology) ORDER BY papers DESC, key LIMIT ?",
        min_paper_count,
        limit,
    ).fetchall()


def find_keys_by_prefix(catalog: Catalog, prefix: str, limit: int = MAX_PREFIX_ROWS) -> list[str]:
    """Return up to `limit` keys that start with `prefix` and are in a paper, the most frequent first."""
    return catalog.fetch_column(
        f"SELECT key FROM (SELECT key, papers FROM object WHERE key BETWEEN ? AND ? LIMIT {MAX_PREFIX_ROWS})"
        " WHERE papers ORDER BY papers DESC, length(key) LIMIT ?",
        prefix,
        prefix + _MAX_CHARACTER,
        limit,
    )


def find_keys_by_synonym_prefix(catalog: Catalog, prefix: str) -> list[str]:
    """Return the keys of the objects that have a synonym or an abbreviation that starts with `prefix`."""
    return catalog.fetch_column(
        "SELECT key FROM form WHERE form BETWEEN ? AND ? AND (in_ontology OR papers)"
        f" LIMIT {MAX_SYNONYM_ROWS}",
        prefix,
        prefix + _MAX_CHARACTER,
    )


def sample_paper_ids(catalog: Catalog, sample_size: int) -> list[str]:
    """Return the ids of about `sample_size` papers at even intervals, or all of a smaller collection."""
    interval = max(1, round(catalog.paper_count / sample_size))
    # The unary plus keeps SQLite to the index of ids, so that it reads no paper's data.
    return catalog.fetch_column("SELECT id FROM paper WHERE rowid % ? = 0 ORDER BY +rowid", interval)


def sample_papers(catalog: Catalog, sample_size: int) -> Iterator[Paper]:
    """Return the papers of `sample_paper_ids`, each of which is decoded only when it is reached."""
    paper_ids = sample_paper_ids(catalog, sample_size)
    return (paper for paper_id in paper_ids for paper in catalog.get_papers([paper_id]))


def count_concepts(catalog: Catalog) -> int:
    """Return the number of concepts in the ontologies, mentioned or not."""
    return int(catalog.fetch_value("SELECT count(*) FROM concept"))


def count_mentioned_concepts(catalog: Catalog) -> int:
    """Return the number of concepts that at least one paper is linked to."""
    return int(catalog.fetch_value("SELECT count(*) FROM concept CROSS JOIN object USING (key) WHERE papers"))


def list_field_names(catalog: Catalog) -> set[str]:
    """Return the names of the top-level categories."""
    return set(catalog.fetch_column("SELECT DISTINCT top FROM category"))


def list_broad_subfield_names(catalog: Catalog) -> set[str]:
    """Return the names of the subfields whose parts are subfields too."""
    return set(catalog.fetch_column("SELECT second FROM category WHERE is_broad"))


def find_broad_concepts(
    catalog: Catalog, keys: Iterable[str], max_depth: int, min_descendant_count: int
) -> set[str]:
    """Return the concepts of `keys` that are within `max_depth` of the root and have enough descendants."""
    depth_query = f"SELECT key FROM concept WHERE depth <= ? AND key {IN_JSON_ARRAY}"
    count_query = (
        "WITH RECURSIVE subtree(key) AS"
        " (SELECT ? UNION SELECT child FROM parent JOIN subtree ON parent = key LIMIT ?)"
        " SELECT count(*) - 1 FROM subtree"
    )
    return {
        key
        for key in catalog.fetch_column(depth_query, max_depth, encode_json_array(keys))
        if catalog.fetch_value(count_query, key, min_descendant_count + 1) >= min_descendant_count
    }


def get_concept_nodes(catalog: Catalog, keys: Iterable[str]) -> list[ConceptNode]:
    """Return the nodes of `keys` in alphabetical order."""
    return _select_nodes(catalog, f"key {IN_JSON_ARRAY}", encode_json_array(keys))


def list_root_nodes(catalog: Catalog) -> list[ConceptNode]:
    """Return the concepts that have no parent."""
    return _select_nodes(catalog, "key IN (SELECT key FROM concept EXCEPT SELECT child FROM parent)")


def list_parent_nodes(catalog: Catalog, key: str) -> list[ConceptNode]:
    """Return the direct parents of the concept `key`."""
    return _select_nodes(catalog, "key IN (SELECT parent FROM parent WHERE child = ?)", key)


def list_child_nodes(catalog: Catalog, key: str) -> list[ConceptNode]:
    """Return the direct children of the concept `key`."""
    return _select_nodes(catalog, "key IN (SELECT child FROM parent WHERE parent = ?)", key)


def find_nodes_by_name(catalog: Catalog, prefix: str) -> list[ConceptNode]:
    """Return the concepts in whose name or synonyms any word starts with `prefix`."""
    key_query = "SELECT key FROM form WHERE in_ontology AND instr(' ' || form, ' ' || ?1)"
    return _select_nodes(catalog, f"key IN ({key_query})", prefix)


def list_concept_links(catalog: Catalog, key: str) -> list[tuple[str, str, str]]:
    """Return the ontologies' (source, predicate, target) links that have the concept `key` at either end."""
    query = "SELECT * FROM link WHERE source = ?1 UNION SELECT * FROM link WHERE target = ?1"
    return catalog.execute(query, key).fetchall()


def _select_nodes(catalog: Catalog, condition: str, *parameters: object) -> list[ConceptNode]:
    """Return the nodes that satisfy the SQL `condition`, sorted by label."""
    rows = catalog.execute(
        "SELECT key, label, papers, (SELECT count(*) FROM parent WHERE parent = key)"
        f" FROM object WHERE {condition}",
        *parameters,
    )
    return sorted((ConceptNode(*row) for row in rows), key=_get_sort_key)


def _get_sort_key(node: ConceptNode) -> tuple[str, str]:
    """Return the key that sorts `node` by its label, regardless of case, accents and punctuation."""
    letters = unicodedata.normalize("NFKD", node.label.replace("-", " ")).casefold()
    return _NON_WORD_PATTERN.sub("", letters), node.key


def find_discipline_field(catalog: Catalog, key: str) -> str | None:
    """Return the field that the concept `key` heads if it is a discipline of PhySH, and otherwise None."""
    fields = [category.top for category in catalog.get_categories([key]).get(key, ()) if not category.second]
    query = "SELECT 1 FROM iri WHERE iri BETWEEN ?1 AND ?1 || ?2 AND key = ?3"
    is_discipline = fields and catalog.fetch_value(query, PHYSH_IRI_PREFIX, _MAX_CHARACTER, key)
    return fields[0] if is_discipline else None
