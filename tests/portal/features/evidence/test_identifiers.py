"""Tests of identifier lists, and of the guideline tables that hold them."""

import pytest

from portal.features.evidence.batch import read_statements
from portal.features.evidence.identifiers import parse_identifier_list
from portal.features.evidence.request import EvidenceRequest
from portal.render.evidence.worksheets import Worksheet, write_workbook

SICI_DOI = "10.1002/(sici)1097-0258(199601)15:2<1::aid-sim1>3.0.co;2-x"


@pytest.mark.parametrize(
    ("text", "expected_items"),
    [
        (f"PMID: 12345;678, {SICI_DOI};\n9", ["PMID:12345", "678", SICI_DOI, "9"]),
        ("1234567 and 7654321.", ["1234567", "7654321"]),
        ("(doi 10.1000/a(1)), [PMC123].", ["doi:10.1000/a(1)", "PMC123"]),
        ("W12 W13", ["W12", "W13"]),
        (
            "Author A, Author B. A trial. Lancet. 2019; 393: 123456. doi: 10.1000/x. PMID: 12345.",
            ["doi:10.1000/x", "PMID:12345"],
        ),
        ("Author 2019; Writer 2020 (23456789)", ["Author 2019", "23456789"]),
        ("Very low certainty, 3 trials", ["Very low certainty, 3 trials"]),
    ],
)
def test_parse_identifier_list(text, expected_items):
    assert parse_identifier_list(text) == expected_items
    assert parse_identifier_list("\n".join(expected_items)) == expected_items


def test_prose_is_reported_and_not_counted_as_missing_paper(find_evidence):
    result = find_evidence(cited="10.1000/class.\nHigh\nAuthor et al. 2019\n999999")
    assert result["cited"] == {"found": ["class"], "lacking": ["999999"]}
    assert "ignored: High; Author et al. 2019." in result["notes"][0]


@pytest.mark.parametrize(
    "cover_rows",
    [[["Version 2", None]], [["Recommendations", None]], [["Question", "Which drug?"], ["Date", "May"]]],
)
def test_read_statements_skips_cover_sheet(cover_rows):
    workbook = write_workbook(
        [
            Worksheet("Cover", {"A guideline": 10, "Draft": 10}, cover_rows),
            Worksheet(
                "Table", {"Recommendation": 10, "Cited": 10}, [["Offer aspirin.", "Author 2019\n12345"]]
            ),
        ]
    )
    [statement] = read_statements(workbook, EvidenceRequest())
    assert (statement.request.statement, statement.request.cited) == (
        "Offer aspirin.",
        ("Author 2019", "12345"),
    )
