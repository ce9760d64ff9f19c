"""Terms against STEM-ECR, ScienceIE and SciERC: micro F1 of each abstract's set of term strings."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from benchmarks.metrics import compute_micro_scores
from benchmarks.stock_model import load_stock_model
from benchmarks.table import ResultTable, read_jsonl
from facetry.settings import Settings
from indexer.annotate.annotator import Annotator
from indexer.annotate.serialization import serialize_annotation
from ontology.hierarchy import Ontology
from ontology.matching.lexicon import Lexicon

FILE_STEM_BY_DATASET = {"STEM-ECR": "stem-ecr", "ScienceIE": "scienceie", "SciERC": "scierc"}
DETERMINER_PATTERN = re.compile(r"^(?:the|an?|this|that|these|those|our|their|its) ")


def annotate_abstracts(texts: Sequence[str]) -> list[dict[str, Any]]:
    """Return what `facetry annotate` prints for each of `texts` as an abstract, with no ontology."""
    annotator = Annotator(Lexicon(Ontology([])))
    annotations = annotator.annotate([("", text) for text in texts])
    return [serialize_annotation("", annotation) for annotation in annotations]


def run(data_directory: Path, settings: Settings) -> list[ResultTable]:
    """Return a table of precision, recall and F1 for Facetry's terms and for spaCy's noun chunks."""
    nlp = load_stock_model(settings.cache)
    scores: list[list[str | float]] = []
    for name, file_stem in FILE_STEM_BY_DATASET.items():
        rows = read_jsonl(data_directory / "terms" / f"{file_stem}.dev.jsonl.gz")
        texts = [row["text"] for row in rows]
        gold = [
            _normalize_terms(row["text"][entity["start"] : entity["end"]] for entity in row["entities"])
            for row in rows
        ]
        chunks = [
            _normalize_terms(chunk.text for chunk in doc.noun_chunks if chunk.root.pos_ != "PRON")
            for doc in nlp.pipe(texts)
        ]
        predicted_terms = [
            _normalize_terms(term for sentence in paper["sentences"] for term in sentence["terms"])
            for paper in annotate_abstracts(texts)
        ]
        scores += [
            [name, "spaCy noun chunks", *_compute_scores(chunks, gold)],
            [name, "Facetry", *_compute_scores(predicted_terms, gold)],
        ]
        if file_stem == "stem-ecr":
            scores.append(
                [name, "Facetry, every second abstract", *_compute_scores(predicted_terms[1::2], gold[1::2])]
            )
    return [ResultTable("Terms, development sets", ["set", "method", "precision", "recall", "F1"], scores)]


def _normalize_terms(terms: Iterable[str]) -> set[str]:
    """Return `terms` in lower case, without a leading determiner."""
    return {DETERMINER_PATTERN.sub("", " ".join(term.lower().split())) for term in terms}


def _compute_scores(predicted: Sequence[set[str]], gold: Sequence[set[str]]) -> tuple[float, float, float]:
    """Return micro-averaged precision, recall and F1 of the `predicted` terms of each abstract."""
    scores = compute_micro_scores(zip(gold, predicted, strict=True))
    return scores.precision, scores.recall, scores.f1
