"""Lays out a small graph as a spanning tree that grows left and right from its root.

Each depth has a column and each subtree a band of rows, so nothing can overlap. A node with an edge to the
root is on its left, so that most edges read from left to right.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

Size = tuple[float, float]

ROW_GAP = 9
CURVE_WIDTH = 30  # the horizontal distance over which a parent's edges diverge
MAX_TWO_SIDED_WIDTH = 1150  # beyond it, an undirected tree grows to the right only


class LayoutBox(NamedTuple):
    """A rectangle centred on (x, y)."""

    x: float
    y: float
    width: float
    height: float

    def get_edge_x(self, direction: float) -> float:
        """Return the x of the right edge if `direction` is positive, and of the left edge otherwise."""
        return self.x + (self.width if direction > 0 else -self.width) / 2

    def intersects(self, other: LayoutBox) -> bool:
        return (
            abs(self.x - other.x) < (self.width + other.width) / 2
            and abs(self.y - other.y) < (self.height + other.height) / 2
        )


class LayoutEdge(NamedTuple):
    """An edge between two node keys, with the size of its label."""

    source: str
    target: str
    label_size: Size
    is_directed: bool


class TreeEdgeRoute(NamedTuple):
    """The path of a spanning tree edge: horizontal to `curve_start_x`, curved to `curve_end_x`, then
    horizontal to the child."""

    parent: str
    child: str
    curve_start_x: float
    curve_end_x: float
    label_box: LayoutBox


class GraphLayout(NamedTuple):
    """The box of each node by its key, and the routes of the spanning tree's edges."""

    boxes: dict[str, LayoutBox]
    routes: dict[int, TreeEdgeRoute]  # by edge index; edges that close a cycle have none

    @property
    def width(self) -> float:
        boxes = self.boxes.values()
        return max(box.get_edge_x(1) for box in boxes) - min(box.get_edge_x(-1) for box in boxes)


def compute_layout(sizes: Mapping[str, Size], edges: Sequence[LayoutEdge]) -> GraphLayout:
    """Return the layout of the nodes in `sizes`.

    Earlier nodes are preferred as roots, and earlier `edges` as tree edges.
    """
    forest = _SpanningForest(sizes, edges)
    two_sided_layout = forest.compute_positions(two_sided=True)
    if two_sided_layout.width <= MAX_TWO_SIDED_WIDTH or any(edge.is_directed for edge in edges):
        return two_sided_layout
    return min(two_sided_layout, forest.compute_positions(two_sided=False), key=lambda layout: layout.width)


class _SpanningForest:
    """A breadth-first spanning tree for each connected component."""

    def __init__(self, sizes: Mapping[str, Size], edges: Sequence[LayoutEdge]) -> None:
        self.sizes, self.edges = sizes, edges
        self.roots: list[str] = []
        self.children: dict[str, list[str]] = {}
        self.parent_edge_indexes: dict[str, int] = {}  # by child key
        for root in sizes:
            if root not in self.children:
                self._build_tree(root)

    def _build_tree(self, root: str) -> None:
        """Add the tree of all nodes that are reachable from `root`."""
        self.roots.append(root)
        self.children[root], queue = [], [root]
        for parent in queue:
            for edge_index, edge in enumerate(self.edges):
                child = {edge.source: edge.target, edge.target: edge.source}.get(parent)
                if child is not None and child not in self.children:
                    self.children[parent].append(child)
                    self.children[child], self.parent_edge_indexes[child] = [], edge_index
                    queue.append(child)

    def compute_positions(self, two_sided: bool) -> GraphLayout:
        """Return a layout with the trees stacked vertically. Unless `two_sided`, they grow rightwards."""
        layout, top = GraphLayout({}, {}), 0.0
        for root in self.roots:
            children_by_side = self._split_children_by_side(root) if two_sided else {1: self.children[root]}
            height = max(self.sizes[root][1] + ROW_GAP, *map(self._measure_height, children_by_side.values()))
            layout.boxes[root] = LayoutBox(0, top + height / 2, *self.sizes[root])
            for direction, side_children in children_by_side.items():
                self._lay_out_column(layout, {root: side_children}, direction)
            top += height + ROW_GAP
        return layout

    def _split_children_by_side(self, root: str) -> dict[int, list[str]]:
        """Return the children of `root` on its right (1) and left (-1).

        A child with an undirected edge goes to the side with the smaller height.
        """
        children_by_side: dict[int, list[str]] = {1: [], -1: []}
        for child in sorted(
            self.children[root], key=lambda child: not self._get_parent_edge(child).is_directed
        ):
            edge = self._get_parent_edge(child)
            if edge.is_directed:
                child_side = 1 if edge.source == root else -1
            else:
                child_side = min((1, -1), key=lambda side: self._measure_height(children_by_side[side]))
            children_by_side[child_side].append(child)
        return children_by_side

    def _lay_out_column(
        self, layout: GraphLayout, children_by_parent: dict[str, list[str]], direction: int
    ) -> None:
        """Add the children of one column to `layout` as the next column in `direction`, then recurse."""
        column = [child for children in children_by_parent.values() for child in children]
        if not column:
            return
        curve_start_x = direction * max(
            direction * layout.boxes[parent].get_edge_x(direction) for parent in children_by_parent
        )
        label_width = max(self._get_parent_edge(child).label_size[0] for child in column)
        curve_end_x = curve_start_x + direction * CURVE_WIDTH
        for parent, children in children_by_parent.items():
            top = layout.boxes[parent].y - self._measure_height(children) / 2
            for child in children:
                subtree_height, (width, height) = self._measure_height([child]), self.sizes[child]
                y = top + subtree_height / 2
                layout.boxes[child] = LayoutBox(
                    curve_end_x + direction * (label_width + width / 2), y, width, height
                )
                label_box = LayoutBox(
                    curve_end_x + direction * label_width / 2, y, *self._get_parent_edge(child).label_size
                )
                layout.routes[self.parent_edge_indexes[child]] = TreeEdgeRoute(
                    parent, child, curve_start_x, curve_end_x, label_box
                )
                top += subtree_height
        self._lay_out_column(layout, {child: self.children[child] for child in column}, direction)

    def _get_parent_edge(self, child: str) -> LayoutEdge:
        """Return the tree edge between `child` and its parent."""
        return self.edges[self.parent_edge_indexes[child]]

    def _measure_height(self, children: Sequence[str]) -> float:
        """Return the total height of the subtrees of `children`."""
        return sum(
            max(
                self.sizes[child][1] + ROW_GAP,
                self._get_parent_edge(child).label_size[1] + ROW_GAP,
                self._measure_height(self.children[child]),
            )
            for child in children
        )
