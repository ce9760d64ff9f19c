"""Graph algorithms for the concept graph. At a dozen nodes, networkx and SciPy would be mostly overhead."""

import heapq
from collections.abc import Mapping, Sequence

import numpy as np

Edge = tuple[str, str, float]  # two nodes and a weight from 0 to 1
Adjacency = dict[str, dict[str, float]]

DAMPING_FACTOR = 0.85
TOLERANCE_PER_NODE = 1e-4
MAX_ITERATIONS = 100


def select_maximum_spanning_tree(edges: Sequence[Edge]) -> list[Edge]:
    """Return the `edges` of a maximum spanning tree (Kruskal). Of equal weights the earlier edge wins."""
    component_by_node = {node: frozenset([node]) for edge in edges for node in edge[:2]}
    tree = []
    for source, target, weight in sorted(edges, key=lambda edge: -edge[2]):
        if target not in component_by_node[source]:
            component = component_by_node[source] | component_by_node[target]
            component_by_node |= dict.fromkeys(component, component)
            tree.append((source, target, weight))
    return tree


def list_edges(graph: Adjacency) -> list[Edge]:
    """Return each edge of the undirected `graph` once."""
    index_by_node = {node: index for index, node in enumerate(graph)}
    return [
        (source, target, weight)
        for source, weights in graph.items()
        for target, weight in weights.items()
        if index_by_node[source] < index_by_node[target]
    ]


def compute_page_ranks(graph: Adjacency, personalization: Mapping[str, float]) -> dict[str, float]:
    """Return the personalized PageRank of each node of the connected `graph`, by power iteration."""
    transitions = np.array([[weights.get(target, 0.0) for target in graph] for weights in graph.values()])
    transitions /= transitions.sum(axis=1, keepdims=True)
    restart = np.array([personalization[node] for node in graph])
    restart *= (1 - DAMPING_FACTOR) / restart.sum()
    ranks = np.full(len(graph), 1 / len(graph))
    for _ in range(MAX_ITERATIONS):
        previous_ranks, ranks = ranks, DAMPING_FACTOR * (ranks @ transitions) + restart
        if np.abs(ranks - previous_ranks).sum() < len(graph) * TOLERANCE_PER_NODE:
            break
    return dict(zip(graph, ranks.tolist(), strict=True))


def find_shortest_paths(graph: Adjacency, source: str) -> dict[str, list[str]]:
    """Return a shortest path from `source` to each node (Dijkstra). An edge has the length 1 - weight."""
    paths: dict[str, list[str]] = {}
    queue = [(0.0, [source])]
    while queue:
        distance, path = heapq.heappop(queue)
        if paths.setdefault(path[-1], path) is path:
            for node, weight in graph[path[-1]].items():
                heapq.heappush(queue, (distance + 1 - weight, [*path, node]))
    return paths
