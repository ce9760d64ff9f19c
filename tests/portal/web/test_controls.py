"""Tests of ticks, facet lists, the year form, author pages, and of every count against its link."""

import csv
import io
import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from lxml import html

from portal.search.facets.registry import FACETS

SEARCH_URL = "/papers/search?q=dark+matter"
CRAWLED_URLS = [
    "/papers/",
    SEARCH_URL,
    f"{SEARCH_URL}&view=sentences",
    "/papers/search?q=galaxy&not=year:2020",
    "/papers/concept/dark matter",
    "/papers/thread?q=dark+matter",
]


def get_page(client, url):
    response = client.get(url, follow_redirects=True)
    assert response.status_code == 200, url
    return html.fromstring(response.text)


def parse_count(text):
    return int(re.search(r"\d[\d,]*", text)[0].replace(",", ""))


def get_total(client, url):
    """Return the total of the results page at `url`, from the API and without counting facets."""
    return client.get(f"/api{url.partition('#')[0]}&facets=none&limit=0").json["total"]


def list_counted_links(page):
    """Return (count, URL) for each count that stands in or beside a link to a results page."""
    pairs = [
        (parse_count(count.text_content()), link.get("href"))
        for count in page.xpath("//*[@class='count']")
        for link in count.xpath("self::a | ../a[1][not(../@class='chosen')]")[-1:]
    ]
    pairs += [(parse_count(link.text), link.get("href")) for link in page.xpath("//*[@class='assertions']/a")]
    return [(count, url) for count, url in pairs if "/search?" in url]


@pytest.mark.parametrize("url", CRAWLED_URLS)
def test_every_count_equals_the_total_of_its_link(client, url):
    pairs = list_counted_links(get_page(client, url))
    assert pairs
    assert [(get_total(client, link), link) for _, link in pairs] == pairs


@pytest.mark.parametrize("text", ["dark", "gal", "dark matter dw", "year:2021- ha"])
def test_completion_count_equals_its_search(client, text):
    completions = client.get("/api/papers/suggest", query_string={"q": text}).json["suggestions"]
    assert completions
    for completion in completions:
        results = client.get("/api/papers/search", query_string={"q": completion["query"], "facets": "none"})
        assert results.json["total"] == completion["papers"]


def test_ticked_papers_are_kept_on_the_next_page(client):
    first_id = get_page(client, f"{SEARCH_URL}&limit=2").xpath("//input[@name='id']/@value")[0]
    location = client.post(f"{SEARCH_URL}&limit=2&page=2", data={"id": first_id}).location
    page = get_page(client, location)
    assert page.xpath("//input[@name='id'][@checked]/@value") == [first_id]
    assert page.get_element_by_id("tick-count").text == "1 ticked"
    assert not page.xpath("//*[contains(@class, 'notices')]")


def test_ticks_that_exceed_the_url_limit_stay_in_the_page(client):
    ticked_ids = [f"paper-{number}" for number in range(500)]
    page = html.fromstring(client.post(SEARCH_URL, data={"id": ticked_ids}).text)
    assert page.xpath("//input[@name='id'][@checked]/@value") == ticked_ids


def test_ticked_values_survive_finding_and_become_alternatives(client):
    url = "/papers/facet/year?ticks=true&tick=2020&tick=2021"
    page = get_page(client, f"{url}&contains=2021")
    assert page.xpath("//input[@name='tick'][@checked]/@value") == ["2020", "2021"]
    location = client.get(f"{url}&apply=true").location
    assert parse_qsl(urlsplit(location).query) == [("or", "year:2020"), ("or", "year:2021")]


def test_two_required_values_do_not_become_alternatives(client):
    filters = "f=paperTerm:dark matter&f=paperTerm:galaxy"
    page = get_page(client, f"/papers/facet/paperTerm?{filters}&alternatives=true")
    assert not page.xpath("//input[@name='tick']")


@pytest.mark.parametrize("facet_name", list(FACETS))
def test_find_matches_labels_as_shown(client, facet_name):
    url = f"/papers/facet/{facet_name}"

    def list_labels(**parameters):
        page = html.fromstring(client.get(url, query_string={"q": "dark matter", **parameters}).text)
        return [link.text_content() for link in page.xpath("//ul[contains(@class, 'whole')]/li/a[1]")]

    assert [label for label in list_labels()[:2] if label not in list_labels(contains=label)] == []


@pytest.mark.parametrize(
    ("first_date", "last_date"), [("2020", "2022"), ("2020-03", "2021"), ("", "2020-06"), ("2021", "2021")]
)
def test_year_form_shows_the_active_range(client, first_date, last_date):
    page = get_page(client, f"/papers/years?from={first_date}&to={last_date}")
    assert page.xpath("//input[@name='from' or @name='to']/@value")[-2:] == [first_date, last_date]


def test_sentences_view_exports_sentences(client):
    query = "q=dark+matter&view=sentences"
    rows = list(csv.DictReader(io.StringIO(client.get(f"/papers/export/csv?{query}").text[1:])))
    assert len(rows) == get_total(client, f"/papers/search?{query}")
    assert all(row["sentence"] and row["id"] for row in rows)


def test_author_page_and_facet_with_a_large_collaboration(client, facetry, name, jsonl):
    members = [f"Member{chr(97 + number // 26)}{chr(97 + number % 26)}, A." for number in range(60)]
    author_lists = [[*members, "Author, A."]] * 3 + [["Author, A.", "Author, B."], ["Author, B."]]
    titles = ["Muon decay", "Jet quenching", "Top quark mass", "Halo shapes", "Dwarf galaxies"]
    papers = (
        {"id": title, "title": title, "authors": authors, "date": str(2020 + index)}
        for index, (title, authors) in enumerate(zip(titles, author_lists, strict=True))
    )
    facetry("index", jsonl(*papers), "-c", name)
    facet = client.get(f"/api/{name}/search").json["facets"]["author"]
    assert [(value["label"], value["count"]) for value in facet] == [("Author, A.", 4), ("Author, B.", 2)]
    assert members[-1] in client.get(f"/{name}/facet/author?contains=member").text

    author_url = get_page(client, f"/{name}/paper/Dwarf galaxies").xpath("//p[@class='authors']/a/@href")[0]
    page = get_page(client, author_url)
    assert [title.text for title in page.xpath("//h3[@class='paper-title']/a")] == titles[:2:-1]
    assert page.xpath("//a[contains(@href, '/author/')]/text()") == ["Author, A."]
    assert all(get_total(client, url) == count for count, url in list_counted_links(page))
    assert client.get(f"/{name}/author/Nobody").status_code == 404
    for variant in ("B. Author", "Author, B"):
        response = client.get(f"/{name}/author/{variant}")
        assert response.status_code == 302
        assert get_total(client, response.location) == 2


@pytest.mark.usefixtures("sample")
def test_facet_list_counts_sentences_in_the_sentences_view(client):
    query = "q=dark+matter&view=sentences"
    expected_values = client.get(f"/api/papers/search?{query}").json["facets"]["move"]
    values = client.get(f"/api/papers/facet/move?{query}").json["values"]
    assert values
    assert values == expected_values
    assert all(client.get(value["url"]).json["total"] == value["count"] for value in values)
    assert client.get(f"/api/papers/facet/author?{query}").status_code == 400
