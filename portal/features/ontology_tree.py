"""The ontology as a tree that is expanded along the path to one concept."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from indexer.catalog.queries import (
    ConceptNode,
    find_nodes_by_name,
    get_concept_nodes,
    list_child_nodes,
    list_parent_nodes,
    list_root_nodes,
)
from indexer.catalog.reader import Catalog
from ontology import normalize_term
from portal.features.object_counts import count_object_papers
from portal.search.collection import Collection

MAX_LEVEL_SIZE = 300  # a flat vocabulary has all its concepts on one level


class TreeLevel(Struct, frozen=True):
    """Sibling concepts, limited to `MAX_LEVEL_SIZE`."""

    nodes: list[ConceptNode]
    omitted_count: int
    expanded_key: str = ""  # the node whose children are the next level


def find_ancestor_path(key: str, catalog: Catalog) -> list[ConceptNode]:
    """Return a shortest path from a root to the parent of `key`. It is empty if no root is reachable."""
    queue: list[tuple[str, list[ConceptNode]]] = [(key, [])]  # breadth-first: it grows during the loop
    visited_keys = {key}
    for current_key, path in queue:
        parents = list_parent_nodes(catalog, current_key)
        if not parents:
            return path
        queue += [(parent.key, [parent, *path]) for parent in parents if parent.key not in visited_keys]
        visited_keys.update(parent.key for parent in parents)
    return []


def build_tree_levels(key: str, collection: Collection, ancestor_keys: Sequence[str] = ()) -> list[TreeLevel]:
    """Return the roots, then the children of each concept on a path down to `key`, which may be "".

    A concept can have several paths. `ancestor_keys` is the one taken if it is valid, else a shortest one.
    """
    catalog = collection.catalog
    if not _is_path([*ancestor_keys, key], catalog):
        ancestor_keys = [node.key for node in find_ancestor_path(key, catalog)]
    path_keys = [*ancestor_keys, key] if key else []
    roots = list_root_nodes(catalog)
    if key and path_keys[0] not in {node.key for node in roots}:
        roots += get_concept_nodes(catalog, path_keys[:1])
    node_lists = [roots, *(list_child_nodes(catalog, path_key) for path_key in path_keys)]
    return [
        _build_level(nodes, collection, expanded_key)
        for nodes, expanded_key in zip(node_lists, [*path_keys, ""], strict=True)
    ]


def find_concepts_by_name(text: str, collection: Collection) -> TreeLevel:
    """Return the concepts whose name contains `text`, as one level."""
    form = normalize_term(text)
    return _build_level(find_nodes_by_name(collection.catalog, form) if form else [], collection)


def _is_path(keys: Sequence[str], catalog: Catalog) -> bool:
    """Return True if `keys` are several distinct concepts, each a child of the one before it."""
    return 1 < len(keys) == len(set(keys)) and all(
        parent_key in {node.key for node in list_parent_nodes(catalog, child_key)}
        for parent_key, child_key in pairwise(keys)
    )


def _build_level(nodes: list[ConceptNode], collection: Collection, expanded_key: str = "") -> TreeLevel:
    """Return a level of `nodes` in their order, each with the number of papers on its page.

    Leaves with few papers are the first to be omitted.
    """
    by_priority = sorted(
        nodes, key=lambda node: (node.key != expanded_key, not node.child_count, -node.paper_count)
    )
    shown_nodes = set(by_priority[:MAX_LEVEL_SIZE])
    counts = count_object_papers(
        (node.key for node in shown_nodes if node.paper_count or node.child_count), collection
    )
    counted_nodes = [
        replace(node, paper_count=counts.get(node.key, 0)) for node in nodes if node in shown_nodes
    ]
    return TreeLevel(counted_nodes, len(nodes) - len(shown_nodes), expanded_key)
