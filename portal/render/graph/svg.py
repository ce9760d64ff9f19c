"""Renders a small graph as SVG, for a page or a file.

Colours are presentation attributes, which a file needs and a content security policy allows. In a page,
static/graph.css overrides them by class; put the SVG in `<div class="graph-frame">`.
"""

import math
import re
import textwrap
import unicodedata
from collections.abc import Sequence
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from msgspec import Struct

from portal.render.graph.layout import LayoutBox, LayoutEdge, TreeEdgeRoute, compute_layout

Emphasis = Literal["focus", "strong", "plain", "faint"]
Point = tuple[float, float]


class GraphNode(Struct, frozen=True):
    """A labelled node, which is a link if it has a `url`."""

    key: str
    label: str
    url: str = ""
    emphasis: Emphasis = "plain"  # the node with the highest emphasis is the root of the layout
    description: str = ""  # its tooltip and accessible name; by default the label


class GraphEdge(Struct, frozen=True):
    """An edge between two node keys, which is a link if it has a `url`."""

    source: str  # a node's key
    target: str
    label: str = ""
    weight: float = 1.0  # the heaviest edge is the thickest
    url: str = ""
    is_directed: bool = False
    is_dashed: bool = False
    description: str = ""


BACKGROUND_COLOR = "#ffffff"
TEXT_COLOR = "#1d2329"
MUTED_COLOR = "#59626b"
ACCENT_COLOR = "#175a8a"
TINT_COLOR = "#e5eff6"
LINE_COLOR = "#858c92"
# Fill, outline and text, from the highest emphasis down.
COLORS_BY_EMPHASIS: dict[Emphasis, tuple[str, str, str]] = {
    "focus": (ACCENT_COLOR, ACCENT_COLOR, BACKGROUND_COLOR),
    "strong": (TINT_COLOR, ACCENT_COLOR, TEXT_COLOR),
    "plain": (BACKGROUND_COLOR, LINE_COLOR, TEXT_COLOR),
    "faint": (BACKGROUND_COLOR, LINE_COLOR, MUTED_COLOR),
}
FONTS = "Arial, Helvetica, 'Liberation Sans', sans-serif"  # which all have the same widths
# Upper bounds in ems, for bold too. `_get_character_width` estimates the other characters.
CHARACTER_WIDTHS = {
    **dict.fromkeys("ijlI.,' ", 0.28),
    **dict.fromkeys("ftr-()/:;", 0.39),
    **dict.fromkeys("acekJsvxyz0123456789", 0.56),
    **dict.fromkeys("ABCDEFGHKLNOPQRSTUVXYZw&", 0.78),
    **dict.fromkeys("mMW%@…—", 1.0),
}
MARGIN, ARROW_LENGTH, CURVE_OFFSET = 8, 8, 45
_INVALID_XML_PATTERN = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class _WrappedText(NamedTuple):
    """A label broken into at most three lines."""

    lines: list[str]
    font_size: int

    @classmethod
    def wrap(cls, text: str, font_size: int, column_count: int) -> _WrappedText:
        """Wrap `text` at `column_count` characters, or at the length of its longest word if that is more."""
        lines = textwrap.wrap(
            text, max(column_count, *map(len, text[:60].split() or [""])), max_lines=3, placeholder="…"
        )
        return cls(lines, font_size)

    def measure(self, padding_x: float, padding_y: float) -> tuple[float, float]:
        """Return the width and height in pixels, with the given padding."""
        width_in_ems = max((sum(map(_get_character_width, line)) for line in self.lines), default=0)
        return width_in_ems * self.font_size + padding_x, len(self.lines) * (self.font_size + 2) + padding_y


def render_graph(nodes: Sequence[GraphNode], edges: Sequence[GraphEdge], title: str) -> str:
    """Return SVG markup that is safe to put in a page. `title` is its accessible name.

    An edge that closes a cycle shows its label only where there is room; it always has its tooltip.
    """
    nodes_by_key = {
        node.key: node
        for node in sorted(nodes, key=lambda node: list(COLORS_BY_EMPHASIS).index(node.emphasis))
    }
    edges = sorted((edge for edge in edges if edge.source != edge.target), key=lambda edge: edge.is_dashed)
    node_labels = {key: _WrappedText.wrap(node.label, 14, 16) for key, node in nodes_by_key.items()}
    edge_labels = [_WrappedText.wrap(edge.label, 12, 13) for edge in edges]
    layout_edges = [
        LayoutEdge(
            edge.source,
            edge.target,
            label.measure(2 * ARROW_LENGTH + 12 if edge.label else ARROW_LENGTH, 2),
            edge.is_directed,
        )
        for edge, label in zip(edges, edge_labels, strict=True)
    ]
    boxes, routes = (
        compute_layout({key: label.measure(14, 12) for key, label in node_labels.items()}, layout_edges)
        if nodes
        else ({}, {})
    )
    occupied_boxes = [*boxes.values(), *(route.label_box for route in routes.values())]

    svg = _add_element(
        None, "svg", xmlns="http://www.w3.org/2000/svg", class_="graph", role="group", aria_label=title
    )
    _add_element(svg, "title").text = title
    background = _add_element(svg, "rect", class_="ground", fill=BACKGROUND_COLOR)
    line_group = _add_element(svg, "g", fill="none", aria_hidden="true")
    max_weight = max((edge.weight for edge in edges), default=0) or 1
    for key, node in nodes_by_key.items():
        _draw_node(svg, node, node_labels[key], boxes[key])
    for edge_index, (edge, label) in enumerate(zip(edges, edge_labels, strict=True)):
        if route := routes.get(edge_index):
            points = _route_tree_edge(route, boxes, edge)
            label_box = LayoutBox(*route.label_box[:2], *label.measure(4, 2))
        else:
            points = _route_cycle_edge(boxes[edge.source], boxes[edge.target])
            label_box = _find_label_box(points, label, occupied_boxes)
            occupied_boxes += [label_box, *(LayoutBox(*point, 0, 0) for point in points)]
        description_parts = [
            nodes_by_key[edge.source].label,
            edge.label or "–",
            nodes_by_key[edge.target].label,
        ]
        _draw_line(line_group, edge, points, 1 + 2.5 * math.sqrt(max(edge.weight, 0) / max_weight))
        _draw_label(
            _add_labelled_group(svg, "edge", edge.url, edge.description or " ".join(description_parts)),
            label,
            label_box,
        )
    _fit_view_box(svg, background, occupied_boxes)
    return _INVALID_XML_PATTERN.sub(" ", tostring(svg, encoding="unicode"))


def _route_tree_edge(route: TreeEdgeRoute, boxes: dict[str, LayoutBox], edge: GraphEdge) -> list[Point]:
    """Return the six points of a tree edge, from source to target: a line, a Bézier curve and a line."""
    parent, child = boxes[route.parent], boxes[route.child]
    middle_x = (route.curve_start_x + route.curve_end_x) / 2
    direction = route.curve_end_x - route.curve_start_x
    points = [(x, parent.y) for x in (parent.get_edge_x(direction), route.curve_start_x, middle_x)]
    points += [(x, child.y) for x in (middle_x, route.curve_end_x, child.get_edge_x(-direction))]
    return points if edge.source == route.parent else points[::-1]


def _route_cycle_edge(source: LayoutBox, target: LayoutBox) -> list[Point]:
    """Return the six points of an edge outside the spanning tree, from `source` to `target`."""
    if abs(target.x - source.x) > (source.width + target.width) / 2:
        start_x, end_x = source.get_edge_x(target.x - source.x), target.get_edge_x(source.x - target.x)
        control_x = (start_x + end_x) / 2
        offset_y = CURVE_OFFSET if abs(source.y - target.y) < source.height else 0
    else:  # in one column, so around its outer side
        start_x, end_x, offset_y = source.get_edge_x(source.x), target.get_edge_x(source.x), 0
        control_x = max(start_x, end_x) + CURVE_OFFSET if source.x > 0 else min(start_x, end_x) - CURVE_OFFSET
    return (
        [(start_x, source.y)] * 2
        + [(control_x, source.y + offset_y), (control_x, target.y + offset_y)]
        + [(end_x, target.y)] * 2
    )


def _find_label_box(
    points: list[Point], label: _WrappedText, occupied_boxes: Sequence[LayoutBox]
) -> LayoutBox:
    """Return the free box for `label` nearest to the middle of the curve, or else a box of zero size."""

    def create_box_on_curve(t: float, width: float, height: float) -> LayoutBox:
        coefficients = (1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3
        x, y = (
            sum(
                coefficient * point[axis]
                for coefficient, point in zip(coefficients, points[1:5], strict=True)
            )
            for axis in (0, 1)
        )
        return LayoutBox(x, y, width, height)

    candidate_boxes = (
        create_box_on_curve(0.5 + step / 20, *label.measure(4, 2)) for step in sorted(range(-8, 9), key=abs)
    )
    return next(
        (label_box for label_box in candidate_boxes if not any(map(label_box.intersects, occupied_boxes))),
        create_box_on_curve(0.5, 0, 0),
    )


def _draw_node(svg: Element, node: GraphNode, label: _WrappedText, box: LayoutBox) -> None:
    """Add the rectangle and text of `node` to `svg`."""
    fill, outline, text_color = COLORS_BY_EMPHASIS[node.emphasis]
    group = _add_labelled_group(svg, f"node {node.emphasis}", node.url, node.description or node.label)
    _draw_rectangle(
        group, box, rx=6, fill=fill, stroke=outline, stroke_dasharray="3 3" * (node.emphasis == "faint")
    )
    _draw_text(group, label, box, fill=text_color, font_weight="bold" * (node.emphasis == "focus"))


def _draw_line(line_group: Element, edge: GraphEdge, points: list[Point], thickness: float) -> None:
    """Add the path of `edge` to `line_group`, with an arrowhead if it is directed."""
    (x, y), previous_point = points[-1], next(point for point in reversed(points) if point != points[-1])
    if edge.is_directed:
        arrow_base_x = x - math.copysign(ARROW_LENGTH, x - previous_point[0])
        _add_element(
            line_group,
            "path",
            class_="arrow",
            fill=LINE_COLOR,
            d=f"M{x:.1f} {y:.1f}L{arrow_base_x:.1f} {y - 5:.1f}v10z",
        )
        points = [(arrow_base_x, y) if point == (x, y) else point for point in points]
    path = "M{} L{} C{} {} {} L{}".format(*(f"{x:.1f},{y:.1f}" for x, y in points))
    _add_element(
        line_group,
        "path",
        class_="line",
        d=path,
        stroke=LINE_COLOR,
        stroke_width=thickness,
        stroke_dasharray="5 4" * edge.is_dashed,
    )


def _draw_label(group: Element, label: _WrappedText, label_box: LayoutBox) -> None:
    """Add an edge's `label` to `group`, or an invisible circle if it has no text or no room."""
    if label.lines and label_box.width:
        _draw_rectangle(group, label_box, rx=3, fill=BACKGROUND_COLOR)
        _draw_text(group, label, label_box, fill=ACCENT_COLOR if group.tag == "a" else MUTED_COLOR)
    else:  # a target for the pointer, so that the tooltip and the link still work
        _add_element(group, "circle", cx=label_box.x, cy=label_box.y, r=12, fill="none", pointer_events="all")


def _fit_view_box(svg: Element, background: Element, boxes: Sequence[LayoutBox]) -> None:
    """Size `svg` and its `background` to contain all `boxes`."""
    xs = [box.get_edge_x(direction) for box in boxes for direction in (-1, 1)] or [0]
    ys = [box.y + half * box.height for box in boxes for half in (-0.5, 0.5)] or [0]
    x, y = round(min(xs)) - MARGIN, round(min(ys)) - MARGIN
    size = {"width": str(round(max(xs)) + MARGIN - x), "height": str(round(max(ys)) + MARGIN - y)}
    background.attrib |= {"x": str(x), "y": str(y), **size}
    svg.attrib |= {"viewBox": f"{x} {y} {' '.join(size.values())}", **size}
    svg.attrib |= {"font-family": FONTS, "text-anchor": "middle"}


def _add_labelled_group(svg: Element, css_class: str, url: str, accessible_name: str) -> Element:
    """Add and return a group with a tooltip and an accessible name. It is a link if `url` is given."""
    attributes = {"href": url, "rel": "nofollow"} if url else {"role": "img"}
    group = _add_element(svg, "a" if url else "g", class_=css_class, aria_label=accessible_name, **attributes)
    _add_element(group, "title").text = accessible_name
    return group


def _draw_rectangle(group: Element, box: LayoutBox, **attributes: str | float) -> None:
    _add_element(
        group,
        "rect",
        x=box.get_edge_x(-1),
        y=box.y - box.height / 2,
        width=box.width,
        height=box.height,
        **attributes,
    )


def _draw_text(group: Element, text: _WrappedText, box: LayoutBox, **attributes: str) -> None:
    """Add the lines of `text` to `group`, centred in `box`."""
    for line_index, line in enumerate(text.lines):
        y = box.y + (line_index - (len(text.lines) - 1) / 2) * (text.font_size + 2) + 0.34 * text.font_size
        element = _add_element(group, "text", x=box.x, y=y, font_size=text.font_size, **attributes)
        element.text, element.tail = line, " "  # so that the lines are read as separate words


def _add_element(parent: Element | None, tag: str, **attributes: str | float) -> Element:
    """Return a new child of `parent`, or a root element.

    Underscores in the names of `attributes` become hyphens, and empty values are omitted.
    """
    svg_attributes = {
        name.strip("_").replace("_", "-"): value if isinstance(value, str) else f"{round(value, 1):g}"
        for name, value in attributes.items()
        if value != ""
    }
    return Element(tag, svg_attributes) if parent is None else SubElement(parent, tag, svg_attributes)


def _get_character_width(character: str) -> float:
    """Return an upper bound of the width of `character`, in ems."""
    default_width = (
        0.62 if character.isascii() else 1.05 if unicodedata.east_asian_width(character) in "WF" else 0.8
    )
    return CHARACTER_WIDTHS.get(character, default_width)
