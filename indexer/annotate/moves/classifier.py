"""Assigning a move to each sentence of an abstract, from the model's scores and the authors' headings."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from facetry.models.annotation import MOVES, Move
from indexer.annotate.segmentation.headings import infer_section_moves
from indexer.annotate.segmentation.sentences import SentenceSegment

MODEL_PATH = Path(__file__).with_name("model.npz")


class MoveClassifier:
    """Predicts moves with the model at `path`."""

    def __init__(self, path: Path = MODEL_PATH) -> None:
        from indexer.annotate.moves.scorer import MoveScorer  # NumPy is slow to import

        self._scorer = MoveScorer(path)

    def predict_moves(self, title: str, segments: list[SentenceSegment]) -> list[Move | None]:
        """Return the move of each of `segments`; None for boilerplate. A heading restricts the choice."""
        return self.predict_batch([(title, segments)])[0]

    def predict_batch(self, papers: Sequence[tuple[str, list[SentenceSegment]]]) -> list[list[Move | None]]:
        """Return `predict_moves` of each (title, segments) of `papers`, which are scored together."""
        inputs = [
            (title, sentences)
            for title, segments in papers
            if (sentences := [segment.text for segment in segments if not segment.is_boilerplate])
        ]
        rows = chain.from_iterable(matrix.tolist() for matrix in self._scorer.predict_probabilities(inputs))
        return [
            [
                None if segment.is_boilerplate else _select_best_move(next(rows), allowed_moves)
                for segment, allowed_moves in zip(
                    segments, infer_section_moves([segment.heading for segment in segments]), strict=True
                )
            ]
            for _, segments in papers
        ]


def _select_best_move(probabilities: list[float], allowed_moves: frozenset[Move]) -> Move:
    """Return the most probable of `allowed_moves`, or of all moves if that set is empty."""
    _, best_move = max(
        (probability, move)
        for probability, move in zip(probabilities, MOVES, strict=True)
        if not allowed_moves or move in allowed_moves
    )
    return best_move
