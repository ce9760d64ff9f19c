"""Breadth-first search in a hierarchy that may have multiple parents and cycles."""

from collections.abc import Mapping, Sequence


def find_reachable(start: str, edges: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """Return the distance of each node that `edges` reach from `start`, nearest first, without `start`."""
    distances = {start: 0}
    queue = [start]
    for node in queue:
        for neighbor in edges.get(node, ()):
            if neighbor not in distances:
                distances[neighbor] = distances[node] + 1
                queue.append(neighbor)
    del distances[start]
    return distances
