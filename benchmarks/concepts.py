"""A paper's five top concepts against its assigned subjects, and samples of links and types to label."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.splits import is_held_out_by_sha256
from benchmarks.table import ResultTable, read_jsonl
from facetry.models.annotation import Annotation
from facetry.settings import Settings
from indexer.annotate.annotator import Annotator
from indexer.annotate.serialization import serialize_annotation
from ontology import load_vocabulary
from ontology.hierarchy import Ontology
from ontology.matching.lexicon import Lexicon

TOP_CONCEPT_COUNT = 5
SAMPLE_PAPER_COUNT = 500
SAMPLE_LINK_COUNT = 200
CONTEXT_LENGTH = 40  # characters on each side of a sampled link
TOP_VALUE_COUNT = 10
Paper = dict[str, Any]


def run(data_directory: Path, settings: Settings) -> list[ResultTable]:
    """Return the scores on the held-out halves, and samples of papers that guided no rule."""

    def annotate_papers(papers: Sequence[Paper], *ontology_files: str) -> list[Annotation]:
        paths = (data_directory / "ontologies" / name for name in ontology_files)
        lexicon = Lexicon(Ontology(load_vocabulary(str(path), settings.cache) for path in paths))
        return Annotator(lexicon).annotate([(paper["title"], paper["abstract"]) for paper in papers])

    score_rows: list[list[Any]] = []
    for name, ontology_file, papers in (
        ("UAT", "uat.rdf", read_jsonl(data_directory / "subjects" / "uat.dev.jsonl.gz")),
        ("PhySH", "physh.ttl", read_physh_papers(data_directory)),
    ):
        papers = [paper for paper in papers if is_held_out_by_sha256(paper["id"])]
        scores = map(score_subjects, papers, annotate_papers(papers, ontology_file), strict=True)
        score_rows.append([name, len(papers), *map(fmean, zip(*scores, strict=True))])
    tables = [
        ResultTable("Leading concepts", ["vocabulary", "papers", "F1 at five", "recall of all"], score_rows)
    ]
    for name, papers_file, ontology_files in (
        ("physics", "arxiv/physics-07.jsonl.gz", ("physh.ttl", "uat.rdf")),
        ("medicine", "pubmed/pubmed-2.jsonl.gz", ("mesh2019.xml.gz",)),
    ):
        annotations = annotate_papers(
            read_jsonl(data_directory / papers_file)[-SAMPLE_PAPER_COUNT:], *ontology_files
        )
        links = random.Random(0).sample(list(iter_links(annotations)), SAMPLE_LINK_COUNT)
        tables.append(ResultTable(f"Random links, {name}", ["mention", "concept"], links))
        tables.append(ResultTable(f"Top values, {name}", ["type", "values"], list_top_values(annotations)))
    return tables


def read_physh_papers(data_directory: Path) -> list[Paper]:
    """Return the arXiv papers that have PhySH concepts assigned, each with its `concepts`."""
    subjects_by_id = {
        row["id"]: row for row in read_jsonl(data_directory / "subjects" / "physh.dev.jsonl.gz")
    }
    return [
        paper | subjects_by_id[paper["id"]]
        for shard in sorted((data_directory / "arxiv").glob("*.jsonl.gz"))
        for paper in read_jsonl(shard)
        if paper["id"] in subjects_by_id
    ]


def score_subjects(paper: Paper, annotation: Annotation) -> tuple[float, float]:
    """Return the F1 of the five top-weighted concepts of `annotation` for `paper`, and the recall of all."""
    objects = sorted(serialize_annotation("", annotation)["objects"], key=lambda entry: -entry["weight"])
    iris, gold_iris = [entry["concept"] for entry in objects if entry["concept"]], set(paper["concepts"])
    top_iris = set(iris[:TOP_CONCEPT_COUNT])
    f1 = 2 * len(top_iris & gold_iris) / (len(top_iris) + len(gold_iris))
    return f1, len(gold_iris.intersection(iris)) / len(gold_iris)


def iter_links(annotations: Sequence[Annotation]) -> Iterator[tuple[str, str]]:
    """Yield (first mention in its context, concept label) for each concept of each of `annotations`."""
    for annotation in annotations:
        labels = {entry.key: entry.label for entry in annotation.objects if entry.concept_iri}
        for sentence in annotation.sentences:
            for mention in sentence.mentions:
                if label := labels.pop(mention.key, None):
                    text, start, end = sentence.text, mention.start, mention.end
                    before, after = (
                        text[max(start - CONTEXT_LENGTH, 0) : start],
                        text[end : end + CONTEXT_LENGTH],
                    )
                    yield f"{before}[{text[start:end]}]{after}", label


def list_top_values(annotations: Sequence[Annotation]) -> list[tuple[str, str]]:
    """Return (semantic type, the labels of its most frequent objects) for each type in `annotations`."""
    counts_by_type: dict[str, Counter[str]] = defaultdict(Counter)
    for annotation in annotations:
        for entry in annotation.objects:
            if entry.semantic_type and entry.weight:
                counts_by_type[entry.semantic_type][entry.label] += 1
    return [
        (
            semantic_type,
            "; ".join(f"{label} ({count})" for label, count in counts.most_common(TOP_VALUE_COUNT)),
        )
        for semantic_type, counts in sorted(counts_by_type.items())
    ]
