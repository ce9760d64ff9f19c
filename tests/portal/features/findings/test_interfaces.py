"""The findings page, its API, its CSV file and its command, on one small collection."""

import csv
import html
import io
import json
import re

import pytest

from indexer.jobs.import_files import ImportOptions, index_files

NAME = "findings"
QUESTION = {"subject": "hormone therapy", "object": "breast cancer"}
ONTOLOGY = """format-version: 1.2
ontology: care

[Term]
id: CARE:1
name: hormone therapy

[Term]
id: CARE:2
name: estrogen replacement
is_a: CARE:1

[Term]
id: CARE:3
name: breast cancer
synonym: "mammary carcinoma" EXACT []
"""
ABSTRACTS = {
    "trial": "METHODS: We randomly assigned 16,608 women to hormone therapy or placebo. RESULTS: "
    "Breast cancer was more frequent with hormone therapy than with placebo (HR 1.26, 95% CI 1.02-1.59).",
    "synonym": "RESULTS: Estrogen replacement increased the risk of mammary carcinoma.",
    "lower": "RESULTS: Hormone therapy was associated with a decreased risk of breast cancer.",
    "neutral": "RESULTS: Hormone therapy was not associated with breast cancer.",
    "aim": "OBJECTIVE: We investigate whether hormone therapy causes breast cancer. METHODS: A cohort.",
    "mention": "BACKGROUND: Hormone therapy causes breast cancer. RESULTS: Walking was popular.",
    "retracted": "RESULTS: Hormone therapy prevents breast cancer.",
}
EXPECTED_FINDINGS = {
    "trial": "increase",
    "synonym": "increase",
    "lower": "decrease",
    "neutral": "no_effect",
    "aim": "investigated",
}


@pytest.fixture(scope="module", autouse=True)
def index_collection(home_settings, solr, tmp_path_factory):
    directory = tmp_path_factory.mktemp(NAME)
    records = [
        {
            "id": key,
            "title": f"=Paper <i {year}",
            "abstract": abstract,
            "year": year,
            "retracted": key == "retracted",
        }
        for year, (key, abstract) in enumerate(ABSTRACTS.items(), 2001)
    ]
    (directory / "papers.jsonl").write_text("\n".join(map(json.dumps, records)))
    (directory / "care.obo").write_text(ONTOLOGY)
    index_files(
        home_settings, NAME, [directory / "papers.jsonl"], ImportOptions([str(directory / "care.obo")])
    )


@pytest.fixture
def get_findings(client):
    return lambda **parameters: client.get(f"/api/{NAME}/findings", query_string=QUESTION | parameters).json


def map_findings(answer):
    return {paper["id"]: paper["finding"] for paper in answer["papers"]}


@pytest.mark.parametrize("engine", ["fast", "intersect"])
def test_papers_are_sorted_by_finding(get_findings, engine):
    answer = get_findings(engine=engine)
    assert map_findings(answer) == EXPECTED_FINDINGS
    assert sum(answer["counts"].values()) == answer["total"] == len(EXPECTED_FINDINGS)
    assert [notice.split()[0] for notice in answer["notices"]] == ["Retracted", "Papers"]


def test_row_has_sentence_design_size_and_year(get_findings):
    (paper,) = get_findings(f="year:2001")["papers"]
    assert paper["sentence"].startswith("Breast cancer was more frequent")
    assert (paper["study"], paper["size"], paper["year"]) == ("randomised trial (inferred)", 16608, 2001)


def test_every_count_equals_its_link(client, get_findings):
    answer = get_findings(f="year:2002-")
    assert answer["counts"]["increase"] == 1
    for finding, count in answer["counts"].items():
        linked = client.get(answer["urls"][finding]).json
        assert [paper["finding"] for paper in linked["papers"]] == [finding] * count


def test_query_and_paging_narrow_the_list(get_findings):
    assert map_findings(get_findings(q="placebo")) == {"trial": "increase"}
    answer = get_findings(limit=2, page=2, sort="oldest")
    assert (list(map_findings(answer)), answer["total"]) == (["lower", "neutral"], 5)


def test_papers_without_the_comparator_are_counted_in_a_notice(get_findings):
    assert map_findings(get_findings(comparator="placebo")) == {"trial": "increase"}
    answer = get_findings(comparator="xyzzy")
    assert answer["total"] == 0
    assert answer["notices"] == ["Papers left out because the comparator is not one of their groups: 7."]


def test_free_wording_finds_the_closest_paper_and_says_so(get_findings):
    answer = get_findings(subject="placebo tablets", object="new breast cancer", comparator="hormone therapy")
    assert map_findings(answer) == {"trial": "decrease"}
    assert answer["papers"][0]["partial"]
    assert "part of the wording" in answer["notices"][0]


@pytest.mark.parametrize(
    "parameters", [{"object": ""}, {"subject": "the ?"}, {"comparator": "x" * 501}, {"finding": "up"}]
)
def test_invalid_parameter_is_named(get_findings, parameters):
    assert f"`{next(iter(parameters))}`" in get_findings(**parameters)["error"]


def test_solr_syntax_is_only_text(get_findings):
    assert get_findings(subject='{!lucene} *:* "id" \\ (a', comparator="NOT [x TO y]")["total"] == 0


def test_csv_has_every_row_without_formulas(client):
    response = client.get(f"/{NAME}/findings.csv", query_string=QUESTION | {"limit": 1})
    rows = list(csv.DictReader(io.StringIO(response.data.decode("utf-8-sig"))))
    assert {row["id"]: row["finding"] for row in rows} == EXPECTED_FINDINGS
    assert all(row["title"].startswith("'=") for row in rows)


def test_two_concept_search_links_to_the_page(client):
    results_page = client.get(f"/{NAME}/search?q=hormone+therapy+breast+cancer&f=year:2002-").text
    url = html.unescape(re.search(r'href="([^"]*/findings\?[^"]*)"', results_page)[1])
    page = client.get(url).text
    assert page.count("<rect") == 4
    assert "weighs no evidence" in page
    assert "<i 200" not in page
    assert "/findings?" not in client.get(f"/{NAME}/search?q=breast+cancer").text


def test_page_without_a_question_is_a_form(client):
    assert 'name="subject"' in client.get(f"/{NAME}/findings").text


def test_command_prints_what_the_api_answers(facetry, get_findings):
    assert json.loads(facetry("findings", *QUESTION.values(), "-c", NAME, "--json").stdout) == get_findings()
