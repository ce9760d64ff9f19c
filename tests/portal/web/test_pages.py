"""The public pages, checked by parsing their HTML."""

import random
from html import unescape
from urllib.parse import parse_qsl, quote, urlsplit

import lxml.html
import pytest
from flask import g

from portal.search.facets.values import FacetValue
from portal.search.state import FacetFilter, Search
from portal.web import parameters
from portal.web.templating import charts
from portal.web.templating.facet_links import FacetLinkBuilder
from portal.web.urls import build_page_url

MARKUP = quote('<xss onclick="alert(1)">\'</title>')


@pytest.fixture
def get_page(client, edge_case_collection):
    def get(path):
        response = client.get(path, follow_redirects=True)
        assert response.status_code == 200, path
        return lxml.html.fromstring(response.text)

    return get


def get_text(element):
    return " ".join(element.text_content().split())


def get_total(document):
    """Return the result count in the heading of a results page."""
    return int(get_text(document.find(".//h1")).split()[0].replace(",", ""))


def find_link_url(document, link_text):
    return next(anchor.get("href") for anchor in document.iter("a") if link_text in get_text(anchor))


def iter_facet_links(document):
    """Yield (URL that requires it, count, URL that excludes it) for each facet value in `document`."""
    for item in document.xpath("//ul[contains(@class, 'values')]/li[a[@class='not']]"):
        require_url, exclude_url = item.xpath("a/@href")
        yield require_url, int(item.xpath("string(span[@class='count'])").replace(",", "")), exclude_url


def test_facet_link_builder_matches_search_methods(app):
    rng, words = random.Random(1), ["a b", 'x"&<y>', "é|ü:+%", "2020", "", "\n"]

    def choose_facet_value():
        return rng.choice(["year", "author"]), rng.choice(words)

    with app.test_request_context(base_url="http://localhost/a prefix"):
        g.collection_name = "papers"
        for _ in range(500):
            filters = {
                choose_facet_value(): rng.choice(["require", "any", "exclude"])
                for _ in range(rng.randrange(4))
            }
            search = Search(
                rng.choice(words),
                tuple(FacetFilter(*facet_value, mode) for facet_value, mode in filters.items()),
                anchor=rng.choice(words),
                meaning=tuple(rng.sample(words, rng.randrange(2))),
                narrower=rng.random() < 0.3,
                page=rng.randrange(1, 3),
            )
            links, facet_value = FacetLinkBuilder(search), choose_facet_value()
            assert unescape(links.build_filter_url(*facet_value)) == build_page_url(
                "search", search.with_required(*facet_value)
            )
            assert unescape(links.build_filter_url(*facet_value, "exclude")) == build_page_url(
                "search", search.with_excluded(*facet_value)
            )
            assert links.build_facet_page_url("author") == build_page_url("facet/author", search.replace())


@pytest.mark.parametrize(
    "path",
    [
        "/awkward/search?q=zinc",
        "/papers/search?q=dark+matter&not=year:2020",
        "/papers/search?q=we+measure",
        "/papers/search?q=dark+matter&view=sentences",
    ],
)
def test_facet_count_equals_the_total_of_its_link(get_page, path):
    results_page = get_page(path)
    facet_links = list(iter_facet_links(results_page))
    assert len(facet_links) > 8
    for require_url, count, exclude_url in random.Random(1).sample(facet_links, min(len(facet_links), 25)):
        assert (get_total(get_page(require_url)), get_total(get_page(exclude_url))) == (
            count,
            get_total(results_page) - count,
        ), require_url


def test_special_character_filters_can_be_added_and_removed(get_page):
    for facet in ("author", "journal", "subject", "topCategory"):
        for require_url, count, _ in iter_facet_links(get_page(f"/awkward/facet/{facet}")):
            filtered_page = get_page(require_url)
            assert get_total(filtered_page) == count
            assert get_total(get_page(find_link_url(filtered_page, "Remove"))) == 4


def test_markup_is_escaped_on_every_reachable_page(get_page):
    query_string = f"q=zinc+OR+{MARKUP}&not=author:{MARKUP}&anchor={MARKUP}"
    start_paths = [
        "",
        f"search?{query_string}",
        f"search?q={MARKUP}zzz&f=year:1800",
        f"facet/author?{query_string}&contains={MARKUP}",
    ]
    queue, visited_paths = [f"/awkward/{path}" for path in [*start_paths, f"ontology?q={MARKUP}"]], set()
    for path in queue:
        document = get_page(path)
        assert not document.xpath("//xss | //*[@onclick or @style] | //script[not(@src)] | //style"), path
        for url in document.xpath("//a/@href"):
            assert not url.startswith("javascript")
            url_path = urlsplit(url).path
            if (
                url_path.startswith("/awkward/")
                and url_path not in visited_paths
                and not url_path.endswith("feed")
                and "/export/" not in url_path
            ):
                visited_paths.add(url_path)
                queue.append(url)
    assert {
        "/awkward/explain",
        "/awkward/concept/alzheimer%20disease",
        "/awkward/paper/undated",
    } < visited_paths
    assert "Diseases <xss>" in get_text(get_page("/awkward/ontology"))


def test_links_with_parameters_are_nofollow(get_page):
    for path in ("", "search?q=axion", "concept/axion", "paper/sample-015", "facet/author"):
        assert not get_page(f"/papers/{path}").xpath(
            "//a[contains(@href, '?')][not(contains(@rel, 'nofollow'))]"
        )


def test_paper_page_resolves_any_id_and_has_citation_metadata(client, get_page):
    assert client.get("/awkward/paper/10.1000/a<b>%23c").location == "/awkward/paper/hep-th/9901001"
    paper = get_page("/awkward/paper/hep-th/9901001")
    citation_metadata = {
        meta.get("name"): meta.get("content")
        for meta in paper.xpath("//meta[starts-with(@name, 'citation_')]")
    }
    assert citation_metadata["citation_title"] == get_text(paper.find(".//h1"))
    assert (citation_metadata["citation_publication_date"], citation_metadata["citation_lastpage"]) == (
        "2020/05/07",
        "19",
    )
    assert len(paper.xpath("//meta[@name='citation_author']")) == 2
    assert find_link_url(paper, "doi:") == "https://doi.org/10.1000/a%3Cb%3E%23c"
    assert "no abstract" in get_text(get_page("/awkward/paper/bare"))


def test_relation_links_of_a_paper_find_that_paper(get_page):
    paper = get_page("/papers/paper/sample-015")
    relations = paper.xpath("//ul[contains(@class, 'values')]//a/@href")
    assert relations
    for url in relations:
        assert get_page(f"{url}&limit=80").xpath("//input[@value='sample-015']"), url


def test_retracted_paper_is_flagged_on_every_page(get_page):
    paths = ("", "search?q=zinc", "search?q=zinc&view=sentences", "concept/zinc", "paper/undated")
    for document in (get_page(f"/awkward/{path}") for path in paths):
        paper_links = document.xpath("//a[contains(@href, '/paper/')][contains(., 'ageing brain')]")
        assert paper_links and all("Retracted" in get_text(link.getparent()) for link in paper_links)
    assert "Retracted" in get_text(get_page(paper_links[0].get("href")).find(".//article"))


def test_accents_are_ignored_in_sorting_and_filtering(get_page):
    def list_label_prefixes(path):
        return [get_text(link)[:4] for link in get_page(path).xpath("//main//li//a[text()][not(@class)]")]

    assert list_label_prefixes("/awkward/facet/author?list=alphabetical") == [
        "Ångs",
        "Beta",
        "Müll",
        "O'Pl",
        "Zeta",
    ]
    assert list_label_prefixes("/awkward/facet/author?contains=muller") == ["Müll"]
    assert list_label_prefixes("/awkward/ontology/matter")[-3:] == ["Ångs", "Boro", "Zinc"]


def test_year_range_replaces_the_year_filter_and_reports_undated_papers(client, get_page):
    url = client.get("/awkward/years?q=zinc&f=year:1950&from=2000&to=").location
    assert parse_qsl(urlsplit(url).query) == [("q", "zinc"), ("f", "year:2000-")]
    results_page = get_page(url)
    assert get_total(results_page) == 1 and "leaves out 1 paper without a date" in get_text(results_page)
    assert get_total(get_page(find_link_url(results_page, "Include undated"))) == 2
    assert client.get("/awkward/years?from=20x0").status_code == 400


def test_year_chart_groups_years_beyond_max_bars():
    chart = charts.build_year_count_chart(
        [FacetValue("year", str(year), "", 1) for year in range(1900, 2026)]
    )
    assert len(chart.bars) <= charts.MAX_BARS and sum(bar.paper_count for bar in chart.bars) == 126
    assert (chart.bars[0].years, chart.bars[-1].years) == ("1900-1903", "2024-2025")


def test_truncated_facet_list_is_reported(client, get_page, monkeypatch):
    monkeypatch.setattr(parameters, "SHORT_LIST_LIMIT", 2)
    body = client.get("/api/awkward/facet/author").json
    assert (len(body["values"]), body["truncated"]) == (2, True)
    assert client.get(body["values"][0]["url"]).json["total"] == body["values"][0]["count"]
    assert get_page("/awkward/facet/author").xpath("//button[@name='long']/text()") == ["Show more"]
    assert len(list(iter_facet_links(get_page("/awkward/facet/author?long=true")))) == 5


@pytest.mark.parametrize(
    ("query_string", "link_text"),
    [
        ("q=drak+mattre", "Did you mean dark matter"),
        ("q=dwarf+galaxeis", "Did you mean dwarf galaxies"),
        ("q=axion&f=year:1800", "Drop the filter Year: 1800"),
        ("q=axoin&f=year:1800", "Did you mean axion, without the filters"),
        ("q=axion+zzzzqq", "Leave out zzzzqq"),
        ("q=%22matter+dark+halo%22", "without the quotes"),
    ],
)
def test_empty_result_links_to_a_relaxed_search(get_page, query_string, link_text):
    empty_page = get_page(f"/papers/search?{query_string}")
    assert get_total(empty_page) == 0 and get_total(get_page(find_link_url(empty_page, link_text))) > 0


def test_long_query_succeeds_with_no_cache_header(client):
    response = client.get(
        "/papers/search", query_string={"q": " ".join(f"word{'s' * (index % 4)}" for index in range(120))}
    )
    assert (response.status_code, response.headers["Cache-Control"]) == (200, "no-cache")


def test_home_page_example_queries_have_results(get_page):
    examples = get_page("/papers/").xpath("//ul[@aria-label='Example queries']//a/@href")
    assert len(examples) >= 3 and all(get_total(get_page(url)) for url in examples)


def test_explanation_ends_with_the_result_total(get_page):
    results_page = get_page("/papers/search?q=dark+matter&f=move:method&not=year:2020")
    explanation_page = get_page(find_link_url(results_page, "each core selects"))
    assert f"which leaves {get_total(results_page)}." in get_text(explanation_page.xpath("//ol/li")[-1])
    assert "papers_sentence" in get_text(explanation_page)
