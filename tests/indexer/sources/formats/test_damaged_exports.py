"""Tests of exports that are truncated, concatenated, or lack the lines that delimit a record."""

import pymarc
import pytest

from facetry.models.record import Notice, Record, Rejection
from tests.indexer.sources.entries import list_titles, select_entries

TEMPLATES = {
    "ris": "TY  - JOUR\nTI  - {title}\nAU  - {name}, A.\nPY  - {year}\nAB  - {abstract}\nDO  - {doi}\n"
    "ER  - \n",
    "medline": "PMID- {year}\nOWN - NLM\nDP  - {year}\nTI  - {title}\nLID - {doi} [doi]\nAB  - {abstract}\n"
    "FAU - {name}, A.\n",
    "wos": "PT J\nAU {name}, A\nTI {title}\nAB {abstract}\nPY {year}\nDI {doi}\nER\n",
    "endnote": "%0 Journal Article\n%A {name}, A.\n%D {year}\n%T {title}\n%R {doi}\n%X {abstract}\n",
    "refworks": "RT Journal Article\nA1 {name}, A.\nT1 {title}\nYR {year}\nDO {doi}\nAB {abstract}\n",
    "ovid_tags": "<1. >\nUI  - {year}\nTI  - {title}\nAU  - {name} A\nAB  - {abstract}\nDO  - {doi}\n",
    "ovid_labels": "<1>\nAuthors\n  {name} A\nTitle\n  {title}\nAbstract\n  {abstract}\nDOI\n  {doi}\n",
    "bibtex": "@article{{key,\n title = {{{title}}},\n author = {{{name}, A.}},\n doi = {{{doi}}},\n"
    " abstract = {{{abstract}}}\n}}\n",
}
NAMES = ("Alpha", "Beta", "Gamma")


def make_records(format_name):
    return [
        TEMPLATES[format_name].format(
            title=f"{name} title", name=name, year=year, abstract=f"{name} text.", doi=f"10.5555/{name}"
        )
        for year, name in enumerate(NAMES, 2001)
    ]


def assert_papers_are_separate(entries):
    for record in select_entries(entries, Record):
        assert sum(name.lower() in repr(record).lower() for name in NAMES) <= 1, record


@pytest.mark.parametrize("format_name", TEMPLATES)
def test_complete_file_has_only_records(read_file, format_name):
    entries = read_file("\n".join(make_records(format_name)))
    assert [entry.doi for entry in entries] == [f"10.5555/{name.lower()}" for name in NAMES]


@pytest.mark.parametrize("format_name", TEMPLATES)
def test_record_after_truncation_at_any_offset_is_intact(read_file, format_name):
    first, second, third = make_records(format_name)
    [expected] = read_file(third)
    for offset in range(len(second)):
        entries = read_file(f"{first}\n{second[:offset]}{third}")
        assert_papers_are_separate(entries)
        assert expected in entries, second[:offset]
        if "Beta" in second[:offset] and second[offset - 1].isalpha() and not second[:offset].endswith("ER"):
            assert select_entries(entries, Notice | Rejection), second[:offset]


@pytest.mark.parametrize("separator", ["", "\n"])
@pytest.mark.parametrize("format_name", TEMPLATES)
def test_record_without_delimiters_is_read_or_reported(read_file, format_name, separator):
    first, second, third = make_records(format_name)
    without_end = first.removesuffix("ER  - \n").removesuffix("ER\n").removesuffix("}\n")
    for previous in (first, without_end):
        entries = read_file(separator.join([previous, second.partition("\n")[2], third]))
        assert_papers_are_separate(entries)
        titles = list_titles(entries)
        if format_name == "bibtex":
            assert titles[-1] == "Gamma title"
            assert select_entries(entries, Rejection)
        else:
            assert titles == [f"{name} title" for name in NAMES]
            assert "lacks its first line" in " ".join(
                notice.message for notice in select_entries(entries, Notice)
            )


def test_fields_of_two_papers_without_a_boundary_are_rejected(read_file):
    first, second, _ = make_records("ris")
    [rejection] = read_file(first.removesuffix("ER  - \n") + second[second.index("AU  -") :])
    assert "lines 1 to 10 mix the fields of several papers" in rejection.reason


def test_fragment_without_title_or_abstract_is_rejected(read_file):
    _, rejection = read_file(make_records("ris")[0] + "AU  - Author, B.\nER  - \n")
    assert rejection.location.endswith("line 8")


def test_truncated_identifier_is_omitted(read_file):
    first, second, _ = make_records("ris")
    truncated_record, _, notice = read_file(first[: first.index("5555/Al") + 7] + second)
    assert (truncated_record.title, truncated_record.doi) == ("Alpha title", "")
    assert "identifier was left out" in notice.message


def test_missing_end_lines_give_one_notice(read_file):
    *records, notice = read_file("".join(make_records("ris")).replace("ER  - \n", ""))
    assert len(records) == 3
    assert notice.message.endswith("it has no ER line (also at line 7, 13)")


def test_ris_without_any_type_line_is_read(read_file):
    entries = read_file("".join(make_records("ris")).replace("TY  - JOUR\n", ""), "export.txt")
    assert len(select_entries(entries, Record)) == 3


def test_bilingual_record_is_one_paper(read_file):
    record, notice = read_file("TY  - JOUR\nTI  - Moss\nAB  - Text.\nTI  - Musgo\nAB  - Texto.\nER  - \n")
    assert (record.title, record.abstract) == ("Moss", "Text. Texto.")
    assert "a second TI" in notice.message


def test_fields_before_start_tag_belong_to_their_record(read_file):
    entries = read_file("\n".join(f"PMC - PMC{n}\nPMID- {n}\nTI  - Paper {n}\n" for n in (1, 2)))
    assert [(entry.pmcid, entry.pmid) for entry in entries] == [("PMC1", "1"), ("PMC2", "2")]


@pytest.mark.parametrize(
    ("outer", "inner"), [("ris", "medline"), ("ris", "bibtex"), ("medline", "ris"), ("bibtex", "ris")]
)
def test_records_of_another_format_are_rejected(read_file, outer, inner):
    first, _, third = make_records(outer)
    before, rejection, after = read_file("\n".join([first, make_records(inner)[1], third]))
    assert [before, after] == read_file(f"{first}\n{third}")
    assert "another format" in rejection.reason


def test_text_between_records_is_reported(read_file):
    first, second, _ = make_records("ris")
    *_, notice = read_file(f"Provider: Example\n1.\n{first}the end of an abstract\nand more.\n2.\n{second}")
    assert (notice.location[-7:], notice.message) == ("line 10", "text outside any record was not read")


def test_marc_record_after_truncation_is_read(read_file):
    title = pymarc.Field("245", pymarc.Indicators("0", "0"), [pymarc.Subfield("a", "Mosses")])
    data = pymarc.Record(fields=[title]).as_marc()
    rejection, record = read_file(data[:-5] + data)
    assert "cut short" in rejection.reason
    assert record.title == "Mosses"
