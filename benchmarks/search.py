"""The main search box: its ranking against passage search, known items, and pasted strategies."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean

from benchmarks.retrieval import (
    ONTOLOGY_PATH,
    JudgedQuery,
    compute_ndcg,
    index_if_missing,
    open_corpus,
    read_queries,
)
from benchmarks.splits import is_held_out_by_sha256
from benchmarks.strategies import STRATEGIES, ReferenceSearch
from benchmarks.table import ResultTable
from facetry.settings import Settings
from portal.search.collection import Collection
from portal.search.executor import execute_search, iter_paper_ids
from portal.search.passages.ranking import rank_passages
from portal.search.plan import SearchPlan
from portal.search.state import Search
from portal.web.templating.filters import format_formulas
from solr_config.connection import connect_to_solr

CORPORA = ("nfcorpus", "scifact", "cystic-fibrosis")
NDCG_DEPTH = 10
KNOWN_ITEM_COUNT = 200
# The patterns of each collection's files, and its ontologies, in the data directory.
FILES_BY_COLLECTION = {
    "physics-search": ("arxiv/physics-0[01].*", ["ontologies/physh.ttl", "ontologies/uat.rdf"]),
    "pubmed": ("pubmed/*", [ONTOLOGY_PATH]),
}


def run(data_directory: Path, settings: Settings) -> list[ResultTable]:
    """Return the tables of ranking, of known items and of strategies."""
    ranking_rows: list[list[str | float]] = []
    known_item_rows: list[list[str | float]] = []
    for name in CORPORA:
        with open_corpus(data_directory, settings, name) as collection:
            queries = [
                query for query in read_queries(data_directory, name) if is_held_out_by_sha256(query["id"])
            ]
            ranking_rows.append([name, len(queries), *measure_ranking(collection, queries)])
    for name in FILES_BY_COLLECTION:
        with open_collection(data_directory, settings, name) as collection:
            known_item_rows.append([name, *measure_known_items(collection)])
    with open_collection(data_directory, settings, "pubmed") as collection:
        strategy_rows = measure_strategies(collection, ReferenceSearch(data_directory))
    return [
        ResultTable("nDCG@10", ["corpus", "queries", "main box", "passage search", "ratio"], ranking_rows),
        ResultTable("Found on the first page", ["collection", "authors", "titles"], known_item_rows),
        ResultTable(
            "Strategies", ["strategy", "script", "Facetry", "only script", "only Facetry"], strategy_rows
        ),
    ]


@contextmanager
def open_collection(data_directory: Path, settings: Settings, name: str) -> Iterator[Collection]:
    """Yield the collection `name` of FILES_BY_COLLECTION, indexing it if it does not exist."""
    pattern, ontology_files = FILES_BY_COLLECTION[name]
    ontology_paths = [data_directory / file_name for file_name in ontology_files]
    with connect_to_solr(settings) as solr:
        index_if_missing(settings, name, sorted(data_directory.glob(pattern)), ontology_paths)
        with Collection.open(settings.home, solr, name) as collection:
            yield collection


def list_first_page_ids(collection: Collection, text: str) -> list[str]:
    """Return the ids of the papers, and then of the related papers, on the first page for `text`."""
    results = execute_search(SearchPlan(collection, Search.from_parameters([("q", text)])), facet_names=())
    return [hit.paper.id for hit in (*results.hits, *results.related_hits)]


def measure_ranking(collection: Collection, queries: Sequence[JudgedQuery]) -> tuple[float, float, float]:
    """Return the mean nDCG on `queries` of the main box and of passage search, and their ratio."""
    plan, box_scores, passage_scores = SearchPlan(collection, Search()), [], []
    for query in queries:
        box_scores.append(compute_ndcg(list_first_page_ids(collection, query["text"]), query["grades"]))
        paper_ids = list(rank_passages(plan, query["text"], NDCG_DEPTH).paper_scores)
        passage_scores.append(compute_ndcg(paper_ids, query["grades"]))
    return fmean(box_scores), fmean(passage_scores), fmean(box_scores) / fmean(passage_scores)


def measure_known_items(collection: Collection) -> tuple[float, float]:
    """Return the shares of random authors and of random titles that have their paper on the first page.

    Each is taken as a browser copies it from a page.
    """
    rng = random.Random(0)
    paper_ids = rng.sample(sorted(collection.catalog.list_paper_ids()), 2 * KNOWN_ITEM_COUNT)
    papers = collection.catalog.get_papers(paper_ids)
    names = [
        (paper.id, rng.choice(paper.record.authors).display_name) for paper in papers if paper.record.authors
    ]
    titles = [(paper.id, format_formulas(paper.title).striptags()) for paper in papers]

    def measure_hit_rate(items: list[tuple[str, str]]) -> float:
        return fmean(
            paper_id in list_first_page_ids(collection, text) for paper_id, text in items[:KNOWN_ITEM_COUNT]
        )

    return measure_hit_rate(names), measure_hit_rate(titles)


def measure_strategies(collection: Collection, reference: ReferenceSearch) -> list[list[str | int]]:
    """Return for each of STRATEGIES the sizes of both results, and of their differences, in PMIDs."""
    rows: list[list[str | int]] = []
    for name, (text, run_script) in STRATEGIES.items():
        paper_ids = iter_paper_ids(
            SearchPlan(collection, Search.from_parameters([("q", text), ("sort", "newest")]))
        )
        actual = {paper.record.pmid for paper in collection.catalog.get_papers(list(paper_ids))}
        expected = run_script(reference)
        rows.append([name, len(expected), len(actual), len(expected - actual), len(actual - expected)])
    return rows
