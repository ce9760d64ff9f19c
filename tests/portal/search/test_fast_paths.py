"""Each function that replaces a slower one gives the same results as that one."""

import csv
import io
import random
from urllib.parse import quote, quote_plus

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facetry.models.annotation import Annotation, Sentence
from facetry.models.record import Record
from facetry.text.normalization import normalize_line
from facetry.text.spreadsheet import escape_formulas
from indexer.catalog.partial_papers import get_partial_papers
from indexer.catalog.reader import Paper
from portal.render.exports.reference import Reference
from portal.render.exports.ris import write_ris
from portal.render.exports.spreadsheet import write_csv_table
from portal.search.passages import graph_algorithms
from portal.search.state import FacetFilter, Search
from portal.text.percent_encoding import encode_component, encode_query_value


@given(st.text() | st.text("a ,:|%+&/é"))
def test_percent_encoding_equals_urllib(text):
    assert encode_query_value(text) == quote_plus(text, safe=":")
    assert encode_component(text) == quote(text, safe="")


@given(st.lists(st.text("a ,;'\"=-\t\r\n") | st.integers() | st.none(), min_size=2))
def test_csv_row_equals_that_of_the_csv_module(row):
    expected = io.StringIO()
    csv.writer(expected).writerow(escape_formulas(cell) if isinstance(cell, str) else cell for cell in row)
    assert list(write_csv_table(["a", "b"], [row]))[-1] == expected.getvalue()


@given(st.text(), st.text("a é\u0301\t\n\xa0\u200b"))
def test_ris_values_are_normalized_lines(title, journal):
    annotation = Annotation((Sentence(title, "title"),), (), (), {})
    paper = Paper(Record(id="1", journal=journal), annotation, "")
    (record,) = write_ris([Reference(paper, "papers", with_abstract=True)])
    value_by_tag = dict(line.split("  - ", 1) for line in record.split("\r\n") if line)
    assert value_by_tag.get("TI", "") == normalize_line(title)
    assert value_by_tag.get("T2", "") == normalize_line(journal)


@pytest.mark.parametrize("value", ["A & B|c", "2020", "2021"])
def test_filtered_query_string_equals_that_of_the_filtered_search(value):
    filters = FacetFilter("year", "2020", "any"), FacetFilter("year", "2021", "exclude")
    for search in (Search(), Search("a b", filters, sort="newest", page=3)):
        for mode, add_filter in (("require", search.with_required), ("exclude", search.with_excluded)):
            expected = add_filter("year", value).to_query_string()
            assert search.to_filtered_query_string("year", value, mode) == expected


@pytest.mark.parametrize("seed", range(5))
def test_graph_algorithms_equal_networkx(seed):
    generator, graph = random.Random(seed), nx.complete_graph("abcdefgh")
    for *_, edge in graph.edges(data=True):
        edge["weight"] = generator.random()
        edge["distance"] = 1 - edge["weight"]
    adjacency = {node: {other: edge["weight"] for other, edge in graph[node].items()} for node in graph}
    personalization = {node: generator.random() for node in graph}
    tree = graph_algorithms.select_maximum_spanning_tree(graph_algorithms.list_edges(adjacency))
    assert {edge[:2] for edge in tree} == set(nx.maximum_spanning_tree(graph).edges)
    assert graph_algorithms.compute_page_ranks(adjacency, personalization) == pytest.approx(
        nx.pagerank(graph, personalization=personalization, tol=1e-4)
    )
    expected_paths = nx.single_source_dijkstra_path(graph, "a", weight="distance")
    assert graph_algorithms.find_shortest_paths(adjacency, "a") == expected_paths


def test_partial_paper_has_the_same_record_and_text_and_fails_on_a_skipped_part(collection):
    paper_ids = collection.catalog.list_paper_ids()[::-7]
    papers = collection.catalog.get_papers(paper_ids)
    for paper, partial in zip(
        papers, get_partial_papers(collection.catalog, paper_ids, "mentions"), strict=True
    ):
        assert (partial.record, partial.study, partial.added) == (paper.record, paper.study, paper.added)
        assert [(sentence.text, sentence.mentions) for sentence in partial.annotation.sentences] == [
            (sentence.text, sentence.mentions) for sentence in paper.annotation.sentences
        ]
        with pytest.raises(TypeError):
            list(partial.annotation.relations)


def test_suggestions_without_counts_are_the_same_suggestions(client, sample):
    counted, uncounted, after_words = (
        client.get(f"/api/{sample}/suggest?{query}").json["suggestions"]
        for query in ("q=dar", "q=dar&counts=false", "q=galaxy+AND+dar&counts=false")
    )
    assert counted and uncounted == [suggestion | {"papers": None} for suggestion in counted]
    assert after_words and all(suggestion["papers"] for suggestion in after_words)
