"""Title and abstract screening on the systematic reviews of SYNERGY, with ASReview as the peer."""

from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.table import ResultTable

if TYPE_CHECKING:
    from facetry.settings import Settings


def run(data_directory: Path, settings: "Settings") -> list[ResultTable]:  # noqa: UP037
    """Return Facetry's tables. The import is deferred, because ASReview's environment lacks Facetry."""
    from benchmarks.reviews.api import evaluate_reviews

    return evaluate_reviews(data_directory, settings)
