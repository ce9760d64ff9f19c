"""The home page's examples, which lead to each feature with results from the sample."""

import lxml.html
import pytest


@pytest.fixture
def get_example_json(client):
    """A function that returns the API's response for the first link that an XPath selects on the page."""
    page = lxml.html.fromstring(client.get("/papers/").text)
    return lambda xpath: client.get("/api" + page.xpath(f"{xpath}/@href")[0]).json


def test_example_question_has_answers(get_example_json):
    assert get_example_json("//li[contains(span, 'a question')]/a")["answers"]


def test_example_comparison_has_results(get_example_json):
    assert get_example_json("//li[contains(span, 'such a value')]/a")["total"]


def test_example_denial_has_a_denied_statement(get_example_json):
    assert get_example_json("//li[contains(span, 'denies')]/a")["facets"]["denied"]


def test_example_findings_disagree(get_example_json):
    counts = get_example_json("//a[@class='example']")["counts"]
    assert counts["increase"] and counts["no_effect"]


def test_links_to_features_types_and_authors_resolve(client):
    page = lxml.html.fromstring(client.get("/papers/").text)
    for heading in ("Beyond search", "What the papers name", "Authors"):
        urls = page.xpath(f"//section[h2='{heading}']//a/@href")[:5]
        assert {client.get(url).status_code for url in urls} == {200}, heading


def test_findings_example_equals_that_of_the_empty_form(client):
    home_url, form_url = (
        lxml.html.fromstring(client.get(url).text).xpath("//a[@class='example']/@href")[0]
        for url in ("/papers/", "/papers/findings")
    )
    assert home_url == form_url
