import random
from itertools import combinations
from xml.etree import ElementTree

import pytest

from portal.render.graph.layout import LayoutBox
from portal.render.graph.svg import GraphEdge, GraphNode, render_graph

SVG = "{http://www.w3.org/2000/svg}"
WORDS = ["halo", "dark matter", "weakly interacting massive particle", "W" * 70, "暗黒物質", "γ-ray burst"]


def parse_boxes(markup):
    """Return the accessible name and the box of each node and edge label in `markup`."""
    boxes = []
    for group in ElementTree.fromstring(markup).iterfind(f"*[{SVG}rect]"):
        x, y, width, height = (
            float(group.find(f"{SVG}rect").get(attribute)) for attribute in ("x", "y", "width", "height")
        )
        boxes.append(
            (group.get("aria-label"), LayoutBox(x + width / 2, y + height / 2, width - 0.5, height - 0.5))
        )
    return boxes


@pytest.mark.parametrize("seed", range(40))
def test_labels_do_not_overlap_or_leave_the_view_box(seed):
    rng = random.Random(seed)
    nodes = [GraphNode(str(index), rng.choice(WORDS)) for index in range(rng.randint(2, 25))]
    edges = [
        GraphEdge(
            rng.choice(nodes).key,
            rng.choice(nodes).key,
            rng.choice(["", *WORDS]),
            is_directed=seed % 2,
        )
        for _ in range(rng.randint(0, 35))
    ]
    markup = render_graph(nodes, edges, "A graph")
    boxes = [box for _, box in parse_boxes(markup)]
    left, top, width, height = map(float, ElementTree.fromstring(markup).get("viewBox").split())
    assert len(boxes) >= len(nodes)
    assert not any(first.intersects(second) for first, second in combinations(boxes, 2))
    assert all(
        left < box.get_edge_x(-1) and box.get_edge_x(1) < left + width and top < box.y < top + height
        for box in boxes
    )
    assert markup == render_graph(nodes, edges, "A graph")


def test_edges_at_the_focus_read_from_left_to_right():
    nodes = [
        GraphNode("a", "aspirin"),
        GraphNode("m", "migraine", emphasis="focus"),
        GraphNode("n", "nausea"),
    ]
    edges = [GraphEdge("a", "m", "treats", is_directed=True), GraphEdge("m", "n", "causes", is_directed=True)]
    in_order = [
        name for name, _ in sorted(parse_boxes(render_graph(nodes, edges, "")), key=lambda pair: pair[1].x)
    ]
    assert in_order == ["aspirin", "aspirin treats migraine", "migraine", "migraine causes nausea", "nausea"]


def test_edge_weight_dashes_and_links_are_rendered():
    nodes = [GraphNode("a", "a", "/a"), GraphNode("b", "b"), GraphNode("c", "c")]
    svg = ElementTree.fromstring(
        render_graph(
            nodes, [GraphEdge("a", "b", weight=9, url="/ab"), GraphEdge("b", "c", is_dashed=True)], ""
        )
    )
    heavy, light = svg.iterfind(".//*[@class='line']")
    assert float(heavy.get("stroke-width")) > float(light.get("stroke-width"))
    assert light.get("stroke-dasharray") and not heavy.get("stroke-dasharray")
    assert [link.get("href") for link in svg.iter(f"{SVG}a")] == ["/a", "/ab"]


def test_labels_are_escaped_and_no_inline_style_is_used():
    markup = render_graph(
        [GraphNode("a", '<script>"&\x00'), GraphNode("b", "")], [GraphEdge("a", "b", "</svg>")], "<b>"
    )
    svg = ElementTree.fromstring(markup)
    assert '<script>"&' in "".join(svg.itertext())
    assert "<script" not in markup and "style" not in markup


def test_empty_graph_renders_valid_svg():
    assert ElementTree.fromstring(render_graph([], [], "Nothing")).get("aria-label") == "Nothing"
