"""Tests of parsing and formatting the field values of a record edit."""

import pytest

from facetry.errors import InputError
from facetry.models.record import Author, Record
from indexer.sources.field_edits import RECORD_FIELD_BY_NAME, format_field, parse_field_edits

RECORD = Record(
    title="Halos with z < 2 & CO₂",
    authors=(Author("van der Author", "Zoë A."), Author("Cores and Cusps Collaboration"), Author("Solo")),
    date="2021-03",
    abstract="AIMS: To see.\nRESULTS: We saw.",
    doi="10.1000/a",
    pages="10-19",
    keywords=("halos, cold", "cores"),
    retracted=True,
)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"year": "1999"}, {"date": "1999"}),
        ({"month": "May", "Year": "1999"}, {"date": "1999-05"}),
        ({"doi": "https://doi.org/10.1000/ABC"}, {"doi": "10.1000/abc"}),
        ({"authors": "Author, A.; Other, B."}, {"authors": (Author("Author", "A."), Author("Other", "B."))}),
        ({"authors": "Van Author, Ana Maria"}, {"authors": (Author("Van Author", "Ana Maria"),)}),
        ({"authors": "García Author, Ana José"}, {"authors": (Author("García Author", "Ana José"),)}),
        ({"last_page": "25"}, {"pages": "10-25"}),
        (
            {"retracted": "no", "keywords": "", "abstract": ""},
            {"retracted": False, "keywords": (), "abstract": ""},
        ),
        ({"language": "German"}, {"language": "de"}),
    ],
)
def test_values_are_normalized_as_on_import(values, expected):
    assert parse_field_edits(values, RECORD) == expected


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("id", "x"),
        ("year", "soon"),
        ("date", "2021-13-01"),
        ("doi", "abc"),
        ("url", "javascript:x"),
        ("retracted", "?"),
        ("month", "13"),
    ],
)
def test_invalid_value_is_rejected_with_its_name(name, value):
    with pytest.raises(InputError, match=f"`{name}`"):
        parse_field_edits({name: value}, RECORD)


def test_formatted_fields_are_read_back_unchanged():
    values = {field: format_field(RECORD, field) for field in RECORD_FIELD_BY_NAME.values()}
    assert Record(**parse_field_edits(values, Record())) == RECORD
