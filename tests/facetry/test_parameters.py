"""The codec between URL parameters and structs."""

from typing import Literal

import pytest
from msgspec import Struct, field

from facetry.errors import InputError
from facetry.parameters import decode_parameters, encode_options, encode_parameters


class ExampleRequest(Struct, frozen=True):
    text: str = ""
    dropped_terms: tuple[str, ...] = field(default=(), name="drop")
    year: int | None = None
    expand: bool = True
    sort: Literal["new", "old"] = "new"


def test_decode_keeps_distinct_tuple_values_and_the_last_scalar():
    parameters = [("drop", "a"), ("drop", " a "), ("drop", "b"), ("year", "1"), ("year", "2"), ("year", " ")]
    request = decode_parameters(ExampleRequest, [*parameters, ("unknown", "x"), ("text", "a\r\nb")])
    assert request == ExampleRequest("a\nb", ("a", "b"), 2)


def test_encode_omits_defaults_and_round_trips():
    request = ExampleRequest(dropped_terms=("a", "b"), expand=False)
    assert encode_parameters(request) == [("drop", "a"), ("drop", "b"), ("expand", "false")]
    assert decode_parameters(ExampleRequest, encode_parameters(request)) == request


@pytest.mark.parametrize(
    ("name", "expected"), [("year", "a year"), ("expand", "true or false"), ("sort", "new or old")]
)
def test_decode_error_names_the_parameter_and_the_value(name, expected):
    with pytest.raises(InputError, match=f"`{name}` must be {expected}, not 'x'"):
        decode_parameters(ExampleRequest, [(name, "x")], descriptions={"year": "a year"})


def test_encode_options_repeats_tuples_and_omits_none():
    options = {"f": ("a", "b"), "since": None, "limit": 0, "expand": True}
    assert encode_options(options) == [("f", "a"), ("f", "b"), ("limit", "0"), ("expand", "true")]
