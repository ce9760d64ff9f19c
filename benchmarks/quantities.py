"""Quantities: spans and properties on MeasEval, range searches in physics abstracts, and the CPU time."""

import csv
import hashlib
import re
import time
from collections import Counter
from collections.abc import Sequence
from itertools import batched
from pathlib import Path
from typing import Any

from benchmarks.retrieval import index_if_missing
from benchmarks.splits import is_held_out_by_sha256
from benchmarks.table import ResultTable, read_jsonl
from benchmarks.terms import annotate_abstracts
from facetry.errors import InputError
from facetry.quantities.numbers import read_amount
from facetry.settings import Settings
from facetry.text.stop_words import FUNCTION_WORDS
from indexer.annotate.quantities.extraction import add_quantities
from indexer.catalog.quantities import list_usage_keys, resolve_symbols
from indexer.publish.quantity_rows import build_quantity_fields, build_quantity_rows
from portal.search.collection import Collection
from portal.search.plan import SearchPlan
from portal.search.state import Search
from solr_config.connection import connect_to_solr
from solr_config.generation import CORES
from solr_config.query import TermQuery, match_all_of

COLLECTION_NAME = "physics-quantities"
SHARD_NAMES = ("physics-00.jsonl.gz", "physics-01.jsonl.gz")
SEARCH_TOLERANCE = 0.01  # a value is searched for in a range of this relative tolerance
MAX_PROPERTY_WORDS = 6
TIMED_PAPER_COUNT = 2000


def run(data_directory: Path, settings: Settings) -> list[ResultTable]:
    """Return the four tables. The collection COLLECTION_NAME is indexed if it does not exist."""
    tables = [score_measeval(data_directory, settings)]
    with connect_to_solr(settings) as solr:
        index_if_missing(settings, COLLECTION_NAME, [data_directory / "arxiv" / name for name in SHARD_NAMES])
        with Collection.open(settings.home, solr, COLLECTION_NAME) as collection:
            tables += [measure_recall(collection), measure_precision(collection), measure_cost(collection)]
    return tables


def score_measeval(data_directory: Path, settings: Settings) -> ResultTable:
    """Return the span and property scores on each half of MeasEval's paragraphs."""
    paragraphs = [
        paragraph
        for split in ("train", "trial")
        for paragraph in read_jsonl(data_directory / "quantities" / f"measeval.{split}.jsonl.gz")
    ]
    annotations = annotate_abstracts([paragraph["abstract"] for paragraph in paragraphs])
    counts_by_half = {"tuning": Counter[str](), "held out": Counter[str]()}
    for paragraph, annotation in zip(paragraphs, annotations, strict=True):
        half = "held out" if is_held_out_by_sha256(paragraph["id"]) else "tuning"
        counts_by_half[half] += _count_matches(paragraph, annotation["quantities"])
    rows: list[list[str | float]] = [
        [
            half,
            counts["gold"],
            counts["matched"] / counts["predicted"],
            counts["matched"] / counts["gold"],
            2 * counts["matched"] / (counts["predicted"] + counts["gold"]),
            counts["property"] / counts["matched"],
        ]
        for half, counts in counts_by_half.items()
    ]
    return ResultTable("MeasEval", ["half", "quantities", "precision", "recall", "F1", "property"], rows)


def measure_recall(collection: Collection) -> ResultTable:
    """Return, by property, how many of the labelled values a query for a narrow range finds."""
    totals, hit_counts = Counter[str](), Counter[str]()
    for label in _read_labels("quantities-found.tsv"):
        query = _build_query(label["property"], label["value"])
        totals[label["property"]] += 1
        try:
            paper_query = SearchPlan(collection, Search(query)).paper_query
        except InputError:  # no value was extracted in this unit
            continue
        paper_id = collection.get_paper(label["paper"]).id
        hit_query = match_all_of([paper_query, TermQuery("paperId", paper_id)])
        hit_counts[label["property"]] += collection.generation.count_rows("document", hit_query)
    return _build_fraction_table("Range searches", "found", totals, hit_counts)


def measure_precision(collection: Collection) -> ResultTable:
    """Return, by property, how many of the labelled values that are still shown are correct."""
    totals, correct_counts = Counter[str](), Counter[str]()
    for label in _read_labels("quantities-shown.tsv"):
        paper_id = collection.get_paper(label["paper"]).id
        row_query = match_all_of([TermQuery("paperId", paper_id), TermQuery("names", label["property"])])
        rows = collection.generation.search_rows("quantity", row_query, fields=["text"], limit=100)
        if any(label["text"] in row["text"] for row in rows):
            totals[label["property"]] += 1
            correct_counts[label["property"]] += label["correct"] == "yes"
    return _build_fraction_table("Values shown", "correct", totals, correct_counts)


def measure_cost(collection: Collection) -> ResultTable:
    """Return the CPU time of all that a build does for quantities in Python, and their share of the rows."""
    catalog = collection.catalog
    papers = catalog.get_papers(sorted(catalog.list_paper_ids(), key=_hash_id)[:TIMED_PAPER_COUNT])
    start_time = time.process_time()
    for paper in papers:
        list_usage_keys(add_quantities(paper.annotation, paper.annotation.abbreviations))
    for batch in batched(papers, 128, strict=False):
        for paper in resolve_symbols(batch, catalog):  # once for the child cores, and once for the documents
            build_quantity_rows(paper)
        for paper in resolve_symbols(batch, catalog):
            build_quantity_fields(paper)
    milliseconds = 1000 * (time.process_time() - start_time) / len(papers)
    row_counts = {core: collection.generation.count_rows(core) for core in CORES}
    row = [catalog.paper_count, milliseconds, row_counts["quantity"] / sum(row_counts.values())]
    return ResultTable("Cost", ["papers", "CPU ms a paper", "share of Solr's rows"], [row])


def _count_matches(paragraph: dict[str, Any], quantities: Sequence[dict[str, Any]]) -> Counter[str]:
    """Return the counts of gold, predicted and matched quantities, and of matches with a correct property."""
    text, unmatched, offset = paragraph["abstract"], list(paragraph["quantities"]), 0
    counts = Counter(gold=len(unmatched), predicted=len(quantities))
    for quantity in quantities:
        if (start := text.find(quantity["text"], offset)) < 0:
            continue
        offset = start + len(quantity["text"])
        if gold := next((gold for gold in unmatched if gold["start"] < offset and start < gold["end"]), None):
            unmatched.remove(gold)
            gold_words = _list_content_words(" ".join(gold["properties"] + gold["entities"]))
            words = _list_content_words(quantity["property"])[:MAX_PROPERTY_WORDS]
            counts.update(matched=1, property=int(not set(words).isdisjoint(gold_words)))
    return counts


def _list_content_words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text.lower()) if word not in FUNCTION_WORDS]


def _build_query(name: str, value_text: str) -> str:
    """Return the query for a labelled value, range or bound of the property `name`."""
    amount = read_amount(value_text.lstrip("<>"), 0)
    assert amount
    number = amount.value if amount.value is not None else ((amount.low or 0) + (amount.high or 0)) / 2
    low, high = number - abs(number) * SEARCH_TOLERANCE, number + abs(number) * SEARCH_TOLERANCE
    comparison = {">": f"> {low:g}", "<": f"< {high:g}"}.get(value_text[0], f"between {low:g} and {high:g}")
    return f'"{name}" {comparison} {amount.unit}'.strip()


def _read_labels(file_name: str) -> list[dict[str, str]]:
    """Return the rows of a file of model-labelled values beside this module."""
    lines = Path(__file__).with_name(file_name).read_text(encoding="utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def _hash_id(paper_id: str) -> bytes:
    return hashlib.sha256(paper_id.encode()).digest()


def _build_fraction_table(title: str, column: str, totals: Counter[str], counts: Counter[str]) -> ResultTable:
    """Return a table of `counts` among `totals`, by property and in all."""
    rows = [
        *((name, total, counts[name]) for name, total in totals.items()),
        ("all", totals.total(), counts.total()),
    ]
    return ResultTable(
        title, ["property", "values", column, "share"], [[*row, row[2] / row[1]] for row in rows]
    )
