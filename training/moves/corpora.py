"""Reading the training abstracts from a data directory, without any that a benchmark evaluates on."""

import gzip
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from msgspec import Struct

from facetry.errors import InputError
from facetry.models.annotation import MOVES, Move
from facetry.text.markup import to_readable_text
from indexer.annotate.segmentation.headings import get_heading_moves, infer_section_moves
from indexer.annotate.segmentation.sentences import SentenceSegment, split_sentences

FIELDS = ("physics", "astronomy", "medicine", "computing", "engineering")
FIELD_BY_TRAINING_SET = {
    "physics-model-labelled": "physics",
    "astro-headings": "astronomy",
    "csabstruct": "computing",
    "raamove": "engineering",
}
EVALUATION_GLOBS = ("*.dev.jsonl.gz", "biorc800.*")
# An arXiv id and the initial of each sentence's move, given by a language model.
MODEL_LABELS_PATH = Path(__file__).with_name("model-labelled.tsv")
MOVE_BY_INITIAL: dict[str, Move] = {move[0].upper(): move for move in MOVES}
MOVE_BY_RAAMOVE_LABEL: dict[str, Move] = {
    "BAC": "background",
    "GAP": "background",
    "PUR": "objective",
    "MTD": "method",
    "RST": "result",
    "CLN": "conclusion",
    "CTN": "conclusion",
    "IMP": "conclusion",
}
MIN_CONFIDENCE = 0.45  # below it, most of CSAbstruct's crowd workers chose another label
ANY_MOVE = frozenset(MOVES)
OPENING_MOVES: frozenset[Move] = frozenset(["background", "objective"])
RESULTS_HEADING_PATTERN = re.compile(r"(?:Results|RESULTS|Findings|FINDINGS) ?[.:]")


class TrainingAbstract(Struct, frozen=True):
    """An abstract from the research field `field`, with partial or complete move labels."""

    id: str
    field: str
    sentences: list[str]
    moves: list[frozenset[Move]]  # the possible moves of each sentence; ANY_MOVE if it is unlabelled


def read_corpora(data_directory: Path, max_unlabelled_counts: dict[str, int]) -> list[TrainingAbstract]:
    """Return each labelled abstract once, and unlabelled ones from "arxiv" and "pubmed" up to a limit."""
    seen_fingerprints: set[str] = set()
    for pattern in EVALUATION_GLOBS:
        for row in _read_rows(data_directory / "moves", pattern):
            seen_fingerprints |= _compute_fingerprints(row["id"], map(to_readable_text, row["sentences"]))
    abstracts = []
    for abstract in chain(
        _read_training_sets(data_directory),
        _read_papers(data_directory / "arxiv", "physics", "astronomy", max_unlabelled_counts["arxiv"]),
        _read_papers(data_directory / "pubmed", "medicine", "medicine", max_unlabelled_counts["pubmed"]),
    ):
        fingerprints = _compute_fingerprints(abstract.id, abstract.sentences)
        if abstract.sentences and seen_fingerprints.isdisjoint(fingerprints):
            abstracts.append(abstract)
            seen_fingerprints |= fingerprints
    return abstracts


def _compute_fingerprints(identifier: str, sentences: Iterable[str]) -> set[str]:
    """Return what identifies duplicates of an abstract: its id, and the ends of its long sentences."""
    letter_strings = (re.sub(r"[^a-z]+", "", sentence.lower()) for sentence in sentences)
    return {identifier, *(text[-100:] for text in letter_strings if len(text) >= 100)}


def _read_rows(directory: Path, pattern: str) -> Iterator[dict[str, Any]]:
    """Yield the rows of the gzipped JSON Lines files in `directory` that match the glob `pattern`."""
    paths = sorted(directory.glob(pattern))
    if not paths:
        raise InputError(
            f"{directory} has no {pattern}. See docs/benchmarks/moves.md for the data directory."
        )
    for path in paths:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def _read_training_sets(data_directory: Path) -> Iterator[TrainingAbstract]:
    """Yield the abstracts of the labelled corpora, with their labels mapped to moves."""
    for name, field in FIELD_BY_TRAINING_SET.items():
        for row in _read_rows(data_directory / "moves", f"{name}.train.jsonl.gz"):
            moves = [
                get_heading_moves(MOVE_BY_RAAMOVE_LABEL.get(label, label)) or ANY_MOVE
                for label in row["labels"]
            ]
            if name == "csabstruct":  # its results include conclusions
                moves = [move | {"conclusion"} if "result" in move else move for move in moves]
                moves = [
                    move if confidence >= MIN_CONFIDENCE else ANY_MOVE
                    for move, confidence in zip(moves, row["confs"], strict=True)
                ]
            yield TrainingAbstract(
                row["id"], field, [to_readable_text(sentence) for sentence in row["sentences"]], moves
            )


def _read_papers(
    directory: Path, field: str, structured_field: str, max_unlabelled_count: int
) -> Iterator[TrainingAbstract]:
    """Yield the abstracts in `directory` that have headings or model labels, and the first unlabelled ones.

    An abstract with headings gets the field `structured_field`, and any other gets `field`.
    """
    initials_by_id = dict(line.split() for line in MODEL_LABELS_PATH.read_text(encoding="utf-8").splitlines())
    for index, row in enumerate(_read_rows(directory, "*.jsonl.gz")):
        initials = initials_by_id.get(row["id"], "")
        if not (index < max_unlabelled_count or initials or RESULTS_HEADING_PATTERN.search(row["abstract"])):
            continue
        segments = [segment for segment in split_sentences(row["abstract"]) if not segment.is_boilerplate]
        sentences = [segment.text for segment in segments]
        if sum(bool(segment.heading) for segment in segments) >= 3:
            yield TrainingAbstract(
                row["id"], structured_field, sentences, _infer_moves_from_headings(segments)
            )
        elif len(initials) == len(sentences):
            yield TrainingAbstract(
                row["id"], field, sentences, [frozenset([MOVE_BY_INITIAL[letter]]) for letter in initials]
            )
        elif index < max_unlabelled_count:
            yield TrainingAbstract(row["id"], field, sentences, [ANY_MOVE] * len(sentences))


def _infer_moves_from_headings(segments: list[SentenceSegment]) -> list[frozenset[Move]]:
    """Return the possible moves of each of `segments`, according to the authors' headings."""
    moves = [move or ANY_MOVE for move in infer_section_moves([segment.heading for segment in segments])]
    if all({move} in moves for move in OPENING_MOVES):
        return moves
    # A journal with one heading for background and aims has both under it.
    return [OPENING_MOVES if move <= OPENING_MOVES else move for move in moves]
