"""Tests of placeholders, joined names, journal references, headings, trial numbers and amendments."""

import json

import msgspec
import pytest

from facetry.models.record import Amendment, Author, Record, record_to_dict
from indexer.sources.metadata.authors import make_author
from indexer.sources.record_builder import build_record

PUBMED_CITATION = """<MedlineCitation><PMID>7</PMID><Article><ArticleTitle>Tides</ArticleTitle>
<AuthorList><Author><LastName>Doe</LastName><ForeName>Ann</ForeName><Suffix>Jr</Suffix></Author></AuthorList>
<DataBankList><DataBank><DataBankName>ClinicalTrials.gov</DataBankName><AccessionNumberList>
<AccessionNumber>NCT00000001</AccessionNumber></AccessionNumberList></DataBank>
<DataBank><DataBankName>GENBANK</DataBankName><AccessionNumberList><AccessionNumber>AB123</AccessionNumber>
</AccessionNumberList></DataBank></DataBankList></Article><CommentsCorrectionsList>
<CommentsCorrections RefType="ErratumIn"><RefSource>Seas. 2020;2:1. doi: 10.1000/E.</RefSource>
</CommentsCorrections>
<CommentsCorrections RefType="ExpressionOfConcernIn"><RefSource>Seas. 2021;3:1</RefSource>
<PMID>9</PMID></CommentsCorrections><CommentsCorrections RefType="ErratumFor"><RefSource>Other</RefSource>
</CommentsCorrections></CommentsCorrectionsList><MeshHeadingList>
<MeshHeading><DescriptorName MajorTopicYN="Y">Moon</DescriptorName></MeshHeading>
<MeshHeading><DescriptorName>Asthma</DescriptorName><QualifierName MajorTopicYN="Y">therapy</QualifierName>
<QualifierName>blood</QualifierName></MeshHeading></MeshHeadingList></MedlineCitation>"""
AMENDMENTS = (
    Amendment("expression of concern", "Seas. 2021;3:1", pmid="9"),
    Amendment("erratum", "Seas. 2020;2:1.", doi="10.1000/e"),
)


def build_titled_record(**raw_fields):
    return build_record({"title": ["Tides"], **raw_fields}, "test")


@pytest.mark.parametrize("placeholder", ["None", "NULL", "NA", "nan", "N/A", " null "])
def test_placeholder_is_read_as_a_missing_value(placeholder):
    fields = (
        "id abstract authors author_list journal volume issue pages first_page last_page language keywords"
    )
    fields += " subjects headings categories publication_types trial_numbers journal_reference groups"
    assert build_titled_record(**{field: [placeholder] for field in fields.split()}) == Record(title="Tides")
    assert build_titled_record(pages=[f"12-{placeholder}"]).pages == "12"
    assert make_author(placeholder, placeholder) == Author("")


def test_names_and_terms_that_resemble_placeholders_are_retained():
    record = build_titled_record(
        authors=["Na", "Null", "Null, Ann", "Li, Nan", "Doe, NA", "Roe, None"], keywords=["NA", "influenza"]
    )
    assert [author.name for author in record.authors] == [
        "Na",
        "Null",
        "Null, Ann",
        "Li, Nan",
        "Doe, NA",
        "Roe",
    ]
    assert record.keywords == ("NA", "influenza")
    assert make_author("Doe", "NA") == Author("Doe", "NA")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ann B. DoeBo McRoeÉva Poe", "Doe, Ann B.|McRoe, Bo|Poe, Éva"),
        ("Ann DoéB. Roe Jr.Cy Poe", "Doé, Ann|Roe, B. Jr.|Poe, Cy"),
        ("Ann Doe MD, PhDBo Roe PhD", "Doe, Ann|Roe, Bo"),
        ("Doe A. B.de Roe C.O'Poe J.-P.Li X.", "Doe, A. B.|de Roe, C.|O'Poe, J.-P.|Li, X."),
        ("Doe, A.Roe, B.", "Doe, A.|Roe, B."),
        ("A.B.Doe", "Doe, A.B."),
        ("Ann DeRoe Poe", "Poe, Ann DeRoe"),
        ("Mary JoAnn", "JoAnn, Mary"),
        ("The IceCube Collaboration", "IceCube Collaboration"),
    ],
)
def test_joined_names_are_split(text, expected):
    assert "|".join(author.name for author in build_titled_record(author_list=[text]).authors) == expected


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("Phys.Rev.D12:034005,2007", "Phys. Rev. D|12||034005"),
        ("Phys. Rev. D 12, 2001 (1998)", "Phys. Rev. D|12||2001"),
        ("Nucl.Phys. B12 (1997) no.3, 3-42", "Nucl. Phys. B|12|3|3-42"),
        ("Nano Lett., 2010, 12 (5), pp 1-5", "Nano Lett.|12|5|1-5"),
        ("2007, A&A, 12, L6", "A&A|12||L6"),
        ("Seas, Vol. 12, No. 1, pp. 1-10, January 2012", "Seas|12|1|1-10"),
        ("Seas 12, 5 (2007); Erratum 13, 1 (2008)", "Seas|12||5"),
        ("J. Stat. Mech. (2007) P01234", "J. Stat. Mech.|||P01234"),
        ("Proc. 3rd Workshop on Tides, pp. 6-9", "Proc. 3rd Workshop on Tides|||6-9"),
        ("Tides 2020", "Tides 2020|||"),
        ("TIDE-20, 2020", "TIDE-20, 2020|||"),
    ],
)
def test_journal_reference_gives_citation_and_is_retained(reference, expected):
    record = build_titled_record(journal_reference=[reference], date=["1990"])
    assert f"{record.journal}|{record.volume}|{record.issue}|{record.pages}" == expected
    assert (record.journal_reference, record.date) == (reference, "1990")


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        ("1234-56", ("1234", "1256")),
        ("S12-4", ("S12", "S14")),
        ("98-103", ("98", "103")),
        ("15-9; discussion 20", ("15", "19")),
        ("iv-x", ("iv", "x")),
        ("e123", ("e123", "")),
    ],
)
def test_page_range_expands_last_page(pages, expected):
    assert Record(pages=pages).page_range == expected


def test_encoding_omits_fields_with_default_values():
    record = build_titled_record(authors=["Doe, Ann"])
    assert msgspec.to_builtins(record) == {"title": "Tides", "authors": ({"family": "Doe", "given": "Ann"},)}


def test_pubmed_xml_keeps_headings_trials_and_amendments(read_file):
    [record] = read_file(f"<PubmedArticle>{PUBMED_CITATION}</PubmedArticle>")
    assert (record.subjects, record.major_topics) == (("Moon", "Asthma"), ("Moon", "Asthma/therapy"))
    assert record.subheadings == ("Asthma/therapy", "Asthma/blood")
    assert (record.trial_numbers, record.amendments, record.retracted) == (
        ("NCT00000001",),
        AMENDMENTS,
        False,
    )
    assert record.authors[0].display_name == "Ann Doe Jr"
    assert read_file(PUBMED_CITATION) == [record]
    assert read_file(json.dumps(record_to_dict(record))) == [msgspec.structs.replace(record, id="7")]


def test_crossref_work_keeps_trials_and_amendments(read_file):
    update = {"DOI": "10.1000/C", "type": "expression_of_concern", "updated": {"date-parts": [[2021, 3]]}}
    trial = {"clinical-trial-number": "nct00000001"}
    work = {"title": ["Tides"], "issued": {}, "updated-by": [update], "clinical-trial-number": [trial]}
    [record] = read_file(json.dumps(work))
    assert record.amendments == (Amendment("expression of concern", "2021-03", "10.1000/c"),)
    assert (record.trial_numbers, record.retracted) == (("NCT00000001",), False)


def test_europe_pmc_core_and_lite_results_are_read(read_file):
    common = {"id": "7", "source": "MED", "pmid": "7", "title": "Tides", "pubYear": "2019", "pageInfo": "5-9"}
    common |= {"authorString": "Doe A, Roe BC.", "firstPublicationDate": "2019-05-17"}
    qualifiers = {"meshQualifier": [{"qualifierName": "therapy", "majorTopic_YN": "Y"}]}
    comment = {"type": "Expression of concern in", "source": "MED", "id": "9", "reference": "Seas. 2021;3:1"}
    lite = {"journalTitle": "Seas", "journalVolume": "2", "issue": "1", "pubType": "review; journal article"}
    core = {
        "authorList": {"author": [{"lastName": "Doe", "firstName": "Ann"}, {"collectiveName": "Tide Team"}]},
        "journalInfo": {"volume": "2", "issue": "1", "journal": {"title": "Seas"}},
        "abstractText": "<h4>Aim</h4>To see.<h4>Results</h4>Seas rise.",
        "pubTypeList": {"pubType": ["Review", "Journal Article"]},
        "keywordList": {"keyword": ["moon"]},
        "meshHeadingList": {"meshHeading": [{"descriptorName": "Asthma", "meshQualifierList": qualifiers}]},
        "commentCorrectionList": {"commentCorrection": [comment]},
    }
    records = read_file(json.dumps({"resultList": {"result": [common | lite, common | core]}}))
    for record in records:
        assert (record.journal, record.volume, record.issue, record.pages) == ("Seas", "2", "1", "5-9")
        assert (record.date, record.publication_types) == ("2019-05-17", ("Review", "Journal Article"))
    lite_record, record = records
    assert lite_record.authors == (Author("Doe", "A"), Author("Roe", "BC"))
    assert record.authors == (Author("Doe", "Ann"), Author("Tide Team"))
    assert record.abstract == "Aim: To see.\nResults: Seas rise."
    assert (record.keywords, record.major_topics) == (("moon",), ("Asthma/therapy",))
    assert record.amendments == AMENDMENTS[:1]


def test_unread_bibliographic_keys_are_named_once(read_file):
    item = {"title": "Tides", "start_page": 5, "vol_no": 2, "info": {"pubmedNumber": 7}, "citationCount": 3}
    record, _, notice = read_file(f"{json.dumps(item)}\n" * 2)
    assert record.pages == "5"
    assert 'not read: "vol_no", "info.pubmedNumber";' in notice.message


def test_masters_thesis_is_also_a_thesis(read_file):
    [record] = read_file(
        json.dumps({"title": "Tides", "issued": {}, "type": "thesis", "genre": "Master's thesis"})
    )
    assert record.publication_types == ("Thesis", "Master's Thesis")
    assert build_titled_record(publication_types=["mastersthesis"]) == record
