"""Moves: sentence accuracy, with each abstract given as running text, and the CPU time of all three steps."""

import re
import time
from bisect import bisect
from itertools import accumulate
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from benchmarks.table import ResultTable, read_jsonl
from facetry.models.annotation import Move
from facetry.settings import Settings
from facetry.text.markup import to_readable_text
from indexer.annotate.moves.classifier import MoveClassifier
from indexer.annotate.segmentation.headings import get_heading_moves
from indexer.annotate.segmentation.sentences import split_sentences

# (name, file stem, minimum confidence of a label). The model was trained on no part of BioRC800.
EVALUATION_SETS = (
    ("physics", "physics-model-labelled.dev", 0.0),
    ("astronomy", "astro-headings.dev", 0.0),
    ("BioRC800", "biorc800.dev", 0.0),
    ("BioRC800, its training split", "biorc800.train", 0.0),
    ("CSAbstruct", "csabstruct.dev", 0.0),
    ("CSAbstruct, confidence 0.7 or more", "csabstruct.dev", 0.7),
)
TIMED_ABSTRACT_COUNT = 2000


def run(data_directory: Path, settings: Settings) -> list[ResultTable]:
    """Return the accuracy on each of `EVALUATION_SETS`, and the CPU time per abstract."""
    classifier = MoveClassifier()
    with threadpool_limits(1):
        rows = [
            (name, *_measure_accuracy(classifier, data_directory, file_stem, min_confidence))
            for name, file_stem, min_confidence in EVALUATION_SETS
        ]
        return [
            ResultTable("Moves", ["set", "sentences", "accuracy"], rows),
            _measure_speed(classifier, data_directory),
        ]


def _measure_accuracy(
    classifier: MoveClassifier, data_directory: Path, file_stem: str, min_confidence: float
) -> tuple[int, float]:
    """Return (sentence count, accuracy) for the labels in `file_stem` that reach `min_confidence`."""
    outcomes = []
    for row in read_jsonl(data_directory / "moves" / f"{file_stem}.jsonl.gz"):
        confidences = row.get("confs", [1.0] * len(row["labels"]))
        for move, label, confidence in zip(
            _predict_aligned_moves(classifier, row), row["labels"], confidences, strict=True
        ):
            if (gold_moves := get_heading_moves(label)) and confidence >= min_confidence:
                counts_as_result = file_stem.startswith("csabstruct") and move == "conclusion"
                outcomes.append(("result" if counts_as_result else move) in gold_moves)
    return len(outcomes), sum(outcomes) / len(outcomes)


def _predict_aligned_moves(classifier: MoveClassifier, row: dict[str, Any]) -> list[Move | None]:
    """Return for each gold sentence in `row` the move of the segment that contains its middle letter."""
    segments = split_sentences(" ".join(row["sentences"]))
    moves = classifier.predict_moves("", segments)
    ends = list(accumulate(_count_letters(segment.heading + segment.text) for segment in segments))
    sizes = [_count_letters(to_readable_text(sentence)) for sentence in row["sentences"]]
    middles = (end - size / 2 for end, size in zip(accumulate(sizes), sizes, strict=True))
    return [moves[bisect(ends[:-1], middle)] for middle in middles]


def _count_letters(text: str) -> int:
    return len(re.findall(r"[A-Za-z]", text))


def _measure_speed(classifier: MoveClassifier, data_directory: Path) -> ResultTable:
    """Return the CPU time per arXiv abstract, for splitting and for classifying."""
    papers = read_jsonl(min((data_directory / "arxiv").glob("*.jsonl.gz")))[:TIMED_ABSTRACT_COUNT]
    start = time.process_time()
    abstracts = [split_sentences(paper["abstract"]) for paper in papers]
    split_end = time.process_time()
    for paper, segments in zip(papers, abstracts, strict=True):
        classifier.predict_moves(paper["title"], segments)
    seconds_by_step = {"clean and split": split_end - start, "label": time.process_time() - split_end}
    rows = [(step, 1000 * step_seconds / len(papers)) for step, step_seconds in seconds_by_step.items()]
    return ResultTable("Moves: speed", ["step", "CPU ms per abstract"], rows)
