"""The number of papers that support a topic's statements, and the precision of the first ten statements.

`python -m benchmarks.statements` prints the first statements with their sentences, for labelling.
"""

import csv
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from benchmarks.retrieval import index_if_missing
from benchmarks.table import ResultTable
from facetry.settings import Settings
from indexer.catalog.statements.general_terms import is_general_term
from portal.search.collection import Collection
from portal.search.executor import count_matching_papers, execute_search
from portal.search.facets.values import FacetValue
from portal.search.plan import SearchPlan
from portal.search.query.analyzer import format_object_query
from portal.search.state import Search
from solr_config.connection import connect_to_solr

LABELS_PATH = Path(__file__).with_name("statements-model-labelled.tsv")
LABELS = ("informative", "trivial", "wrong")
LABELLED_FACETS = ("grammatical", "denied")
MIN_TOPIC_PAPERS, MAX_TOPIC_PAPERS = 100, 3000
SAMPLED_TOPIC_COUNT = 40
QUOTE_COUNT = 2

# By collection: its papers, its ontologies, and ten common topics.
COLLECTIONS = {
    "physics": (
        ("arxiv/physics-00.jsonl.gz", "arxiv/physics-01.jsonl.gz"),
        ("physh_skos_compat.ttl", "uat.rdf"),
        """gamma-ray bursts, pulsars, quasars, star formation, cosmic microwave background, axions,
        turbulence, white dwarfs, galaxy clusters, ferromagnetism""",
    ),
    "pubmed": (
        ("pubmed",),
        ("mesh2019.xml.gz",),
        """hypertension, heart failure, schizophrenia, obesity, omeprazole, morphine, dengue, metformin,
        methylphenidate, urinary incontinence""",
    ),
}
# By collection: ten held-out topics, whose statements are labelled in LABELS_PATH.
UNSEEN_TOPICS = {
    "physics": """supermassive black holes, molecular clouds, altermagnetism, dwarf galaxies, phonons,
        charge density waves, solar corona, asteroids, X-ray binaries, perovskites""",
    "pubmed": """risperidone, lansoprazole, bupivacaine, amlodipine, gabapentin, smoking, atrial fibrillation,
        osteoarthritis, myocardial infarction, lung cancer""",
}


class TopicSupport(NamedTuple):
    """The papers that support the first ten statements and groups of one topic."""

    mean_paper_count: float  # a missing statement counts as 0
    group_share: float


def run(data_directory: Path, settings: Settings) -> list[ResultTable]:
    """Return the support and the labelled quality of statements, indexing a collection that is missing."""
    support_rows: list[list[str | int | float]] = []
    quality_rows: list[list[str | int | float]] = []
    with connect_to_solr(settings) as solr:
        for name, (paths, ontologies, topics) in COLLECTIONS.items():
            ontology_paths = [data_directory / "ontologies" / ontology for ontology in ontologies]
            index_if_missing(settings, name, [data_directory / path for path in paths], ontology_paths)
            with Collection.open(settings.home, solr, name) as collection:
                queries_by_title = {
                    "common": parse_topics(topics),
                    "unseen": parse_topics(UNSEEN_TOPICS[name]),
                    "random": sample_topics(collection),
                }
                for title, queries in queries_by_title.items():
                    supports = [measure_support(SearchPlan(collection, Search(query))) for query in queries]
                    averages = [
                        average(column)
                        for column in zip(*supports, strict=True)
                        for average in (mean, median)
                    ]
                    support_rows.append([name, f"{len(queries)} {title}", *map(float, averages)])
                quality_rows += count_labels(collection)
    support_columns = ("papers a statement, mean", "median", "share in ten groups, mean", "median")
    return [
        ResultTable("Support of statements", ("collection", "topics", *support_columns), support_rows),
        ResultTable(
            "The first ten values, model-labelled",
            ("collection", "facet", *LABELS, "unlabelled"),
            quality_rows,
        ),
    ]


def parse_topics(text: str) -> list[str]:
    return [topic.strip() for topic in text.split(",")]


def sample_topics(collection: Collection) -> list[str]:
    """Return the queries of randomly drawn concepts whose paper counts are within the topic limits."""
    keys = collection.catalog.fetch_column(
        "SELECT key FROM object JOIN concept USING (key) WHERE papers BETWEEN ? AND ? ORDER BY key",
        MIN_TOPIC_PAPERS,
        MAX_TOPIC_PAPERS,
    )
    keys = [key for key in keys if not is_general_term(key)]
    sampled_keys = random.Random(0).sample(keys, min(SAMPLED_TOPIC_COUNT, len(keys)))
    return [format_object_query(key, collection.catalog) for key in sampled_keys]


def measure_support(plan: SearchPlan) -> TopicSupport:
    """Return the support of the statements in the result of `plan`."""
    results = execute_search(
        plan.with_search(plan.search.replace(limit=0)), ("grammatical", "statementGroup")
    )
    search, groups = plan.search, results.facets["statementGroup"]
    for group in groups:
        search = search.with_alternative(group.facet, group.value)
    grouped_count = count_matching_papers(plan.with_search(search)) if groups else 0
    return TopicSupport(
        sum(value.count for value in results.facets["grammatical"]) / 10, grouped_count / results.total
    )


def iter_top_values(collection: Collection) -> Iterator[tuple[Search, FacetValue]]:
    """Yield the first ten statements and denials of each unseen topic, with the topic's search."""
    for topic in parse_topics(UNSEEN_TOPICS[collection.name]):
        search = Search(topic, limit=0)
        for values in execute_search(SearchPlan(collection, search), LABELLED_FACETS).facets.values():
            for value in values:
                yield search, value


def count_labels(collection: Collection) -> list[list[str | int | float]]:
    """Return a row for each labelled facet, with the number of top values that have each label."""
    with LABELS_PATH.open(encoding="utf-8", newline="") as file:
        label_by_value = {
            (row["facet"], row["value"]): row["label"] for row in csv.DictReader(file, delimiter="\t")
        }
    counts = Counter(
        (value.facet, label_by_value.get((value.facet, value.value)))
        for _, value in iter_top_values(collection)
    )
    return [
        [collection.name, facet, *(counts[facet, label] for label in (*LABELS, None))]
        for facet in LABELLED_FACETS
    ]


def print_top_values(settings: Settings, collection_names: Sequence[str]) -> None:
    """Print each top value of the unseen topics, with the sentences of its first papers."""
    with connect_to_solr(settings) as solr:
        for name in collection_names:
            with Collection.open(settings.home, solr, name) as collection:
                for search, value in iter_top_values(collection):
                    print(search.q, value.facet, value.value, value.label, value.count, sep="\t")
                    filtered_search = search.with_required(value.facet, value.value).replace(
                        limit=QUOTE_COUNT
                    )
                    for hit in execute_search(SearchPlan(collection, filtered_search), ()).hits:
                        title = (
                            f" [{hit.paper.title}]" if len(hit.highlights) < 2 and hit.sentence_index else ""
                        )
                        print(f"    {hit.sentence.text if hit.sentence else ''}{title}")


if __name__ == "__main__":
    print_top_values(Settings.from_environment(), list(COLLECTIONS))
