"""The search as a value: its URL parameters and its filters."""

import pytest

from facetry.errors import InputError
from portal.search.state import FacetFilter, Search


@pytest.mark.parametrize(
    "parameters",
    [
        [("limit", "201")],
        [("limit", "ten")],
        [("page", "0")],
        [("page", "501")],
        [("sort", "score desc")],
        [("narrower", "perhaps")],
        [("q", "a" * 1001)],
        [("f", f"year:{year}") for year in range(1990, 2021)],
    ],
)
def test_from_parameters_rejects_invalid_values(parameters):
    with pytest.raises(InputError):
        Search.from_parameters(parameters)


def test_with_alternative_turns_required_values_into_alternatives():
    search = (
        Search(page=3)
        .with_required("year", "2020")
        .with_required("author", "A")
        .with_alternative("year", "2021")
    )
    assert search == Search(
        filters=(
            FacetFilter("year", "2020", "any"),
            FacetFilter("author", "A"),
            FacetFilter("year", "2021", "any"),
        )
    )
    assert search.with_required("year", "2021").filters == (
        FacetFilter("author", "A"),
        FacetFilter("year", "2021"),
    )
