"""The example on each page with an empty form, and the sample's content for the pages that it leads to."""

import lxml.html
import pytest
from msgspec.structs import replace

from facetry.models.record import Record
from indexer.jobs.import_files import ImportOptions, index_entries
from portal.features.examples import EFFECT_FAMILIES, ExampleEffect

FORM_PAGES = ("findings", "passages", "evidence", "screening")
RECORDS = [
    Record(
        id=material,
        title=f"A study of {material}",
        abstract=f"We measure {material}. We find that a magnetic field reduces superconductivity.",
    )
    for material in ("niobium", "aluminium")
]


def list_example_urls(client, url):
    response = client.get(url)
    assert response.status_code == 200
    return lxml.html.fromstring(response.text).xpath("//a[@class='example']/@href")


def get_example_json(client, page):
    [url] = list_example_urls(client, f"/papers/{page}")
    return client.get(f"/api{url}").json


def test_findings_example_has_every_finding(client):
    assert get_example_json(client, "findings")["counts"] == {
        "increase": 3,
        "decrease": 1,
        "no_effect": 1,
        "association": 1,
        "mixed": 1,
        "investigated": 1,
    }


@pytest.mark.parametrize("page", ["passages", "evidence"])
def test_example_lists_a_paper_that_states_the_effect(client, page):
    [url] = list_example_urls(client, f"/papers/{page}")
    text = " ".join(lxml.html.fromstring(client.get(url).text).text_content().split())
    assert "increases the critical temperature of the cuprate" in text


def test_screening_example_fills_the_review_question(client):
    [url] = list_example_urls(client, "/papers/screening")
    assert lxml.html.fromstring(client.get(url).text).xpath("//textarea[@name='statement']/text()") == [
        "Does hydrostatic pressure increase critical temperature?"
    ]


@pytest.mark.parametrize("page", FORM_PAGES)
def test_example_omits_the_filters_and_is_hidden_once_followed(client, page):
    [url] = list_example_urls(client, f"/papers/{page}?f=year:1900")
    assert "1900" not in url
    assert list_example_urls(client, url) == []


def test_example_is_drawn_from_the_latest_publication(client, home_settings, name):
    index_entries(home_settings, name, "tests", RECORDS[:1], ImportOptions())
    assert [url for page in FORM_PAGES for url in list_example_urls(client, f"/{name}/{page}")] == []
    index_entries(home_settings, name, "tests", RECORDS[1:], ImportOptions())
    assert list_example_urls(client, f"/{name}/findings") == [
        f"/{name}/findings?subject=magnetic+field&object=superconductivity"
    ]


def test_retracted_papers_supply_no_example(client, home_settings, name):
    records = [replace(record, retracted=True) for record in RECORDS]
    index_entries(home_settings, name, "tests", records, ImportOptions())
    assert list_example_urls(client, f"/{name}/findings") == []


def test_each_effect_family_forms_a_question():
    assert [ExampleEffect("X", family, "Y").question for family in EFFECT_FAMILIES] == [
        f"Does X {verb} Y?"
        for verb in ("cause", "raise the risk of", "increase", "treat", "reduce the risk of", "reduce")
    ]


@pytest.mark.parametrize(
    ("property_name", "unit", "expected_values"),
    [
        ("critical temperature", "K", [0.15, 0.92, 2.3, 3.1, 7.4, 38, 94, 190]),
        ("coherence time", "ms", [0.0009, 0.068, 0.12, 0.31, 2500]),
        ("Hubble constant", "km/s/Mpc", [67.6, 68.1, 70, 73]),
    ],
)
def test_sample_has_a_distribution_of_values(client, property_name, unit, expected_values):
    response = client.get("/api/papers/quantities", query_string={"property": property_name, "unit": unit})
    assert sorted(row["value"] for row in response.json["values"]) == pytest.approx(expected_values)
