"""Testing whether one term is part of another."""

from facetry.models.annotation import UNLINKED_SUFFIX


def is_subterm(part: str, term: str) -> bool:
    """Return True if the words of `part` occur consecutively in `term`. A term is its own subterm."""
    return f" {part} " in f" {term} "


def are_terms_disjoint(first_key: str, second_key: str) -> bool:
    """Return True if neither object key is a subterm of the other, as "matter" is of "dark matter"."""
    first, second = first_key.removesuffix(UNLINKED_SUFFIX), second_key.removesuffix(UNLINKED_SUFFIX)
    return not is_subterm(first, second) and not is_subterm(second, first)
