"""Semantic groups (disorder, chemical, particle...), from a MeSH tree number or from a name's head noun."""

import csv
from collections.abc import Iterable
from functools import cache

from facetry.caching import memoize
from ontology.data import DATA_DIRECTORY

MIN_STEM_LENGTH = 3  # letters before a suffix


@cache
def load_groups_by_cue() -> dict[str, tuple[str, ...]]:
    """Return the groups of each cue: a tree number ("C04"), a head noun ("therapy") or a suffix ("-itis")."""
    with (DATA_DIRECTORY / "groups.csv").open(encoding="utf-8") as file:
        return {
            cue: tuple(row["groups"].split()) for row in csv.DictReader(file) for cue in row["cues"].split()
        }


def infer_groups_from_tree_numbers(tree_numbers: Iterable[str]) -> tuple[str, ...]:
    """Return the sorted groups of MeSH `tree_numbers`. The longest known prefix of each number decides."""
    groups: set[str] = set()
    for number in tree_numbers:
        groups.update(_find_groups(number[:end] for end in range(len(number), 0, -1)))
    return tuple(sorted(groups))


def infer_groups_from_key(key: str) -> tuple[str, ...]:
    """Return the groups that the head noun of `key` indicates, or else its longest known suffix."""
    return _infer_groups_from_head(key.partition(" of ")[0].rpartition(" ")[2])


@memoize(1 << 16)
def _infer_groups_from_head(head: str) -> tuple[str, ...]:
    """Return the groups of the noun `head`. Terms seldom repeat, but their heads do."""
    suffixes = (f"-{head[start:]}" for start in range(MIN_STEM_LENGTH, len(head) - 2))
    return _find_groups([head, *suffixes])


def _find_groups(cues: Iterable[str]) -> tuple[str, ...]:
    """Return the groups of the first of `cues` that is in the table."""
    groups_by_cue = load_groups_by_cue()
    return next((groups_by_cue[cue] for cue in cues if cue in groups_by_cue), ())
