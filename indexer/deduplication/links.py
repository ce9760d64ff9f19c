"""The types that comparison, clustering and the store exchange. Records are named by their row ids."""

from typing import Literal, NamedTuple

# identifier: they share one. metadata: title, authors and citation agree. doubtful: a librarian must decide.
MatchKind = Literal["identifier", "metadata", "doubtful"]


class MatchResult(NamedTuple):
    """The result of comparing two records that are, or may be, one paper."""

    kind: MatchKind
    score: float  # higher for stronger evidence


class RecordLink(NamedTuple):
    """Two records that match."""

    first: int
    second: int
    kind: MatchKind
    score: float


# A librarian's decision: the records in each list are one paper, and different lists are different papers.
Partition = list[list[int]]
