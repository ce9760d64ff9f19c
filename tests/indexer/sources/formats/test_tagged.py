"""Tests of identifiers and retraction notices that RIS exporters embed in other text."""

import pytest


@pytest.mark.parametrize(
    ("line", "pmid"),
    [
        ("C3  - PUBMED 12345678,EMBASE 2000000001", "12345678"),
        ("C3  - EMBASE 2000000001,PUBMED 12345678", "12345678"),
        ("PM  - 12345678 [https://www.ncbi.nlm.nih.gov/pubmed/?term=12345678]", "12345678"),
        ("N1  - Publication Type: corrected article. NLM UID: 7654321. PMID: NLM12345678.", "12345678"),
        ("AN  - NLM12345678", "12345678"),
        ("C3  - EMBASE 20000001", ""),
        ("N1  - Comment in: J Sample. PMID: 12345678. NLM UID: 7654321.", ""),
    ],
)
def test_ris_pmid_is_extracted_from_mixed_tags(read_file, line, pmid):
    assert read_file(f"TY  - JOUR\nTI  - Cracks\n{line}\nER  - \n")[0].pmid == pmid


@pytest.mark.parametrize(
    ("abstract", "publication_type", "retracted"),
    [
        ("This article has been retracted at the request of the editor.", "", True),
        ("Doe A. Cracks. The above article, published online in May, has been retracted.", "", True),
        ("The authors have withdrawn their manuscript.", "", True),
        ("This article has been retracted.", "Retraction of Publication", False),
        ("This article asks why a paper is retracted.", "", False),
        ("The drug was withdrawn after a week.", "", False),
    ],
)
def test_retraction_notice_as_abstract_sets_retracted(read_file, abstract, publication_type, retracted):
    (record,) = read_file(f"TY  - JOUR\nTI  - Cracks\nAB  - {abstract}\nM3  - {publication_type}\nER  - \n")
    assert record.retracted is retracted


def test_medline_headings_trials_and_amendments_are_read(read_file):
    [record] = read_file(
        "PMID- 1\nTI  - Cracks\nSI  - ClinicalTrials.gov/NCT01234567\nSI  - GENBANK/AB000001\n"
        "EIN - J Sample. 2020;3:7. PMID: 2\nECI - J Sample. 2021;4:1.\n      PMID: 3\n"
        "MH  - Asthma/blood/*drug\n      therapy\nMH  - *Smoking\n"
    )
    assert record.subjects == ("Asthma", "Smoking")
    assert record.subheadings == ("Asthma/blood", "Asthma/drug therapy")
    assert record.major_topics == ("Asthma/drug therapy", "Smoking")
    assert record.trial_numbers == ("NCT01234567",)
    assert {(item.kind, item.pmid) for item in record.amendments} == {
        ("erratum", "2"),
        ("expression of concern", "3"),
    }
    assert not record.retracted


def test_ris_headings_trials_and_errata_are_read(read_file):
    [record] = read_file(
        "TY  - JOUR\nTI  - Cracks\nKW  - *Asthma/dt [Drug Therapy]\nKW  - and/or\nC3  - CTgov NCT01234567\n"
        "N1  - Erratum in: J Sample. 2020;3:7\nER  - \n"
    )
    assert (record.subheadings, record.keywords) == (("Asthma/drug therapy",), ("and/or",))
    assert (record.trial_numbers, record.amendments[0].kind) == (("NCT01234567",), "erratum")


@pytest.mark.parametrize(
    ("lines", "field", "expected"),
    [
        ("PG  - 12-19", "pages", "12-19"),
        ("BP  - 12\nEP  - 19\nPG  - 8", "pages", "12-19"),
        ("SP  - No\nEP  - Specified", "pages", ""),
        ("PMID- 12345678", "pmid", "12345678"),
        ("PMCID  - PMC123456", "pmcid", "PMC123456"),
    ],
)
def test_ris_nonstandard_tags_are_read(read_file, lines, field, expected):
    [record] = read_file(f"TY  - JOUR\nTI  - Cracks\n{lines}\nER  - \n")
    assert getattr(record, field) == expected


def test_unread_tags_give_one_notice(read_file):
    record = (
        "TY  - JOUR\nTI  - A\nZZ  - text\nYY  - \nPB  - Publisher\nU3  - 12345678\nU4  - 2020-01-01\nER  - \n"
    )
    _, _, notice = read_file(record * 2)
    assert notice.message == "these fields have content that was not read: U3, ZZ"


def test_refworks_export_is_read(read_file):
    [record] = read_file(
        "RT Book, Section\nSR Print(0)\nID 7\nA1 Author,Ann\nT1 Cracks\nT2 Films\nYR 2015\nFD Mar 4\nVO 2\n"
        "SP 10\nOP 19\nK1 films\nK1 cracks\nAB Films crack in the\nUK and elsewhere.\nED 2nd\nPB Publisher\n",
        "export.txt",
    )
    assert (record.title, record.journal, record.date, record.pages) == (
        "Cracks",
        "Films",
        "2015-03-04",
        "10-19",
    )
    assert record.abstract == "Films crack in the UK and elsewhere."
    assert [author.name for author in record.authors] == ["Author, Ann"]
    assert (record.keywords, record.publication_types) == (("films", "cracks"), ("Book Chapter",))
