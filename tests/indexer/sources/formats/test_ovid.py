"""Tests of Ovid's text exports, and of the marks that Ovid adds to titles."""

import pytest

from facetry.models.record import Amendment, Author

LABELLED_EXPORT = """Database: Ovid MEDLINE(R) <1946 to present>
Search Strategy:
1     exp Asthma/ (120)

<1>
Unique Identifier
  12345678
Authors
  Author A;  Writer BC.
Institution
  Example University.
Title
  Steroids in asthma. [Review] [12 refs]
Comments
  Expression of concern in: J Sample. 2020;3(1):7; PMID: 23456789
Source
  Journal of Samples. 7(3):210-9, 2015 Mar.
MeSH Subject Headings
    *Asthma/dt [Drug Therapy]
    Humans
Abstract
  They help.
Secondary Source AN
  ClinicalTrials.gov/NCT01234567
Publication Type
  Journal Article.  Randomized Controlled Trial.
Shelf Mark
  A7

Link to the Ovid Full Text or citation:
https://example.org/ovid
"""


def test_labelled_export_is_read(read_file):
    record, notice = read_file(LABELLED_EXPORT, "citation.txt")
    assert (record.title, record.abstract, record.pmid) == ("Steroids in asthma.", "They help.", "12345678")
    assert record.authors == (Author("Author", "A"), Author("Writer", "BC"))
    assert (record.subjects, record.subheadings) == (("Asthma", "Humans"), ("Asthma/drug therapy",))
    assert (record.major_topics, record.trial_numbers) == (("Asthma",), ("NCT01234567",))
    assert record.has_expression_of_concern
    assert record.publication_types == ("Journal Article", "Randomized Controlled Trial", "Review")
    assert notice.message.endswith("not read: Shelf Mark")


def test_embase_identifier_is_not_a_pmid(read_file):
    template = "<1. >\nVN  - Ovid Technologies\nDB  - Embase\nUI  - 36000001\nTI  - Cracks.\n{}\n"
    without_pmid, with_pmid = read_file(
        template.format("") + template.format("PM  - 12345678 [https://example.org/?term=12345678]")
    )
    assert (without_pmid.pmid, with_pmid.pmid) == ("", "12345678")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("J. Samples. 7(3):210-9, 2015 Mar 04.", ("J. Samples", "7", "3", "210-9", "2015-03-04")),
        ("Samples. 7 Suppl 2:S1-5, 2015.", ("Samples", "7", "", "S1-5", "2015")),
        ("Samples. (3):CD000001, 2015.", ("Samples", "", "3", "CD000001", "2015")),
        ("Samples. 2015 Mar 04.", ("Samples", "", "", "", "2015-03")),
        (
            "Samples. 7 (3) (pp 210-219), 2015. Date of Publication: March 2015.",
            ("Samples", "7", "3", "210-219", "2015-03"),
        ),
        (
            "Samples. Conference: Meeting. 7(Supplement 3) (no pagination), 2015. Article Number: e12.",
            ("Samples", "7", "Supplement 3", "e12", "2015"),
        ),
        ("Samples. Vol.7(3), Mar 2015, pp. 210-219.", ("Samples", "7", "3", "210-219", "2015-03")),
        ("Samples March 2015;7(3):210-219", ("Samples", "7", "3", "210-219", "2015-03")),
    ],
)
def test_source_is_parsed(read_file, source, expected):
    [record] = read_file(f"<1. >\nTI  - Cracks.\nSO  - {source}\n")
    assert (record.journal, record.volume, record.issue, record.pages, record.date) == expected


def read_title(read_file, title):
    [record] = read_file(f"TY  - JOUR\nT1  - {title}\nER  - \n")
    return record


def test_title_marks_move_to_their_fields(read_file):
    record = read_title(
        read_file,
        "[Cracks]. [Review] [9 refs] [French].[Erratum appears in J Sample. 2011;2:4 Note: [added]]",
    )
    assert (record.title, record.language) == ("[Cracks].", "fr")
    assert record.publication_types == ("Journal Article", "Review")
    assert record.amendments == (Amendment("erratum", "J Sample. 2011;2:4 Note: [added]"),)
    assert read_title(read_file, "Cracks.[Retraction in J Sample. 2012;3:1]").retracted


@pytest.mark.parametrize(
    "title", ["[Review]", "[Cracks in films]", "Growth along [111]", "Uptake of [Ca]", "Cracks [Part Two]"]
)
def test_other_brackets_stay_in_title(read_file, title):
    assert read_title(read_file, title).title == title
