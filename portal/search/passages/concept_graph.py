"""The concept graph ("knowledge structure") of feedback passages: key objects, linked by similarity."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct

from indexer.catalog.passages import Passage
from indexer.catalog.reader import Catalog
from indexer.catalog.vectors import get_term_vectors
from portal.search.passages.graph_algorithms import (
    Adjacency,
    compute_page_ranks,
    find_shortest_paths,
    list_edges,
    select_maximum_spanning_tree,
)

MAX_NODES = 12
MAX_QUERY_NODES = 4
MAX_CANDIDATE_OBJECTS = 200
MIN_ASSOCIATION = 0.01  # PageRank needs positive edge weights
MUTUAL_NEIGHBOUR_COUNT = 2


class ConceptGraph(Struct, frozen=True):
    """A sparse graph of object keys. Its centre is the node with the highest PageRank."""

    page_ranks: dict[str, float] = {}  # by key, in descending order
    edges: tuple[tuple[str, str, float], ...] = ()  # two keys and their association, at most 1
    query_keys: tuple[str, ...] = ()  # the nodes that are objects of the query
    path_keys: tuple[str, ...] = ()  # the other nodes on the shortest paths from the centre to those


def build_concept_graph(
    query_keys: Sequence[str], passage_weights: Mapping[Passage, float], catalog: Catalog
) -> ConceptGraph:
    """Return the graph of the objects `query_keys` and the top objects of the weighted feedback passages.

    The graph is empty if fewer than two of the objects have a vector.
    """
    object_weights = _compute_object_weights(passage_weights, catalog)
    vectors = get_term_vectors(catalog, [*query_keys, *object_weights])
    query_nodes = [key for key in query_keys if key in vectors]
    query_nodes = sorted(query_nodes, key=lambda key: -object_weights.get(key, 0))[:MAX_QUERY_NODES]
    feedback_nodes = [key for key in object_weights if key in vectors and key not in query_keys]
    nodes = [*query_nodes, *feedback_nodes][:MAX_NODES]
    if len(nodes) < 2:
        return ConceptGraph()
    matrix = np.array([vectors[key] for key in nodes])
    graph = _build_sparse_graph(nodes, np.maximum(matrix @ matrix.T, MIN_ASSOCIATION).tolist())
    personalization = {key: object_weights.get(key, 0) + 1e-9 for key in nodes}
    page_ranks = _sort_by_value(compute_page_ranks(graph, personalization))
    centre = next(iter(page_ranks))
    paths = find_shortest_paths(graph, centre)
    path_nodes = [centre, *(key for query_node in query_nodes for key in paths[query_node])]
    return ConceptGraph(
        page_ranks=page_ranks,
        edges=tuple(list_edges(graph)),
        query_keys=tuple(query_nodes),
        path_keys=tuple(key for key in dict.fromkeys(path_nodes) if key not in query_nodes),
    )


def _compute_object_weights(passage_weights: Mapping[Passage, float], catalog: Catalog) -> dict[str, float]:
    """Return the TF-IDF weights of the most frequent objects in the weighted passages, highest first."""
    term_frequencies: dict[str, float] = {}
    for passage, passage_weight in passage_weights.items():
        for key, mention_count in Counter(passage.objects).items():
            frequency = math.sqrt(mention_count / len(passage.objects))
            term_frequencies[key] = term_frequencies.get(key, 0) + passage_weight * frequency
    term_frequencies = _sort_by_value(term_frequencies, MAX_CANDIDATE_OBJECTS)
    document_frequencies, paper_count = catalog.get_paper_counts(term_frequencies), catalog.paper_count
    weights = {
        key: frequency * math.log((paper_count + 2) / (document_frequencies.get(key, 0) + 1))
        for key, frequency in term_frequencies.items()
    }
    return _sort_by_value(weights)


def _sort_by_value(values: Mapping[str, float], limit: int | None = None) -> dict[str, float]:
    """Return the `limit` items of `values` with the greatest values, in descending order."""
    return dict(sorted(values.items(), key=lambda item: -item[1])[:limit])


def _build_sparse_graph(keys: list[str], associations: list[list[float]]) -> Adjacency:
    """Return the maximum spanning tree of the matrix `associations`, plus the mutual nearest neighbour edges.

    The spanning tree is the sparsest Pathfinder network.
    """
    complete_graph = {
        key: {
            other_key: min(weight, 1) for other_key, weight in zip(keys, row, strict=True) if other_key != key
        }
        for key, row in zip(keys, associations, strict=True)
    }
    neighbours = {
        key: list(_sort_by_value(weights, MUTUAL_NEIGHBOUR_COUNT)) for key, weights in complete_graph.items()
    }
    edges = list_edges(complete_graph)
    mutual_edges = [
        edge for edge in edges if edge[0] in neighbours[edge[1]] and edge[1] in neighbours[edge[0]]
    ]
    graph: Adjacency = {key: {} for key in keys}
    for source, target, weight in [*select_maximum_spanning_tree(edges), *mutual_edges]:
        graph[source][target] = graph[target][source] = weight
    return graph
