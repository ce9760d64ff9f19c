"""Every route of the URL map, for each kind of reader and of collection. A new route must be listed here."""

import io
import re
import zipfile
from urllib.parse import urlencode

import pytest

from portal.render.evidence import EVIDENCE_FORMATS
from portal.render.exports import EXPORT_FORMATS
from portal.render.screening import PROJECT_FORMATS
from portal.web.access.guard import OPEN_ENDPOINTS
from tests.licensed_papers import ABSTRACT_SENTENCES, CLOSED_SENTENCES
from tests.screening_project import PROJECT_KEY, create_fixed_project
from tests.workspace_items import LIST_KEY, SEARCH_KEY, create_fixed_items

STATEMENT = "statement=Aspirin+prevents+stroke"
# Endpoint: URLs that have results. NAME is the collection.
URLS_BY_ENDPOINT = {
    "concept.show_concept": ["/NAME/concept/aspirin"],
    "concept.show_ontology": ["/NAME/ontology"],
    "evidence.export_evidence": [
        f"/NAME/evidence/export?{STATEMENT}&format={name}" for name in EVIDENCE_FORMATS
    ],
    "evidence.get_evidence_json": [f"/api/NAME/evidence?{STATEMENT}"],
    "evidence.show_evidence": [f"/NAME/evidence?{STATEMENT}"],
    "exports.export_papers": [
        *(f"/NAME/export/{name}" for name in EXPORT_FORMATS),
        "/NAME/export/csv?q=aspirin&view=sentences",
    ],
    "exports.get_feed": ["/NAME/feed"],
    "findings.download_findings": ["/NAME/findings.csv?subject=aspirin&object=stroke"],
    "findings.get_findings_json": ["/api/NAME/findings?subject=aspirin&object=stroke"],
    "findings.show_findings": ["/NAME/findings?subject=aspirin&object=stroke"],
    "list_additions.choose_list": ["/NAME/list/choose?q=aspirin"],
    "lists.export_list": [f"/NAME/list/export/{name}?key={LIST_KEY}" for name in EXPORT_FORMATS],
    "lists.show_list": [f"/NAME/list?key={LIST_KEY}"],
    "lookups.get_completions_json": ["/api/NAME/suggest?q=asp"],
    "lookups.get_facet_values_json": ["/api/NAME/facet/grammatical?q=aspirin"],
    "lookups.get_paper_json": ["/api/NAME/paper/trial-2020", "/api/NAME/paper/closed"],
    "paper.show_paper": ["/NAME/paper/closed"],
    "passages.get_figure": ["/NAME/figure/1/open"],
    "passages.get_passages_json": ["/api/NAME/passages?q=aspirin"],
    "passages.show_full_text": ["/NAME/text/open"],
    "passages.show_passages": ["/NAME/passages?q=aspirin"],
    "quantities.export_quantities": ["/NAME/quantities/export?property=dose"],
    "quantities.apply_value_range": ["/NAME/quantities/filter?property=dose&min=1&unit=mg"],
    "quantities.get_quantities_json": ["/api/NAME/quantities?property=dose"],
    "quantities.show_quantities": ["/NAME/quantities?property=dose"],
    "author.show_author": ["/NAME/author/Author2020, A."],
    "saved_searches.save_search": ["/NAME/saved-search/new?q=aspirin"],
    "saved_searches.show_saved_search": [f"/NAME/saved-search?key={SEARCH_KEY}"],
    "screening.show_paper": ["/NAME/screening", f"/NAME/screening?key={PROJECT_KEY}"],
    "screening_reports.export_project": [
        f"/NAME/screening/export?key={PROJECT_KEY}&format={name}" for name in PROJECT_FORMATS
    ],
    "screening_reports.show_decisions": [f"/NAME/screening/decisions?key={PROJECT_KEY}"],
    "screening_reports.show_progress": [f"/NAME/screening/progress?key={PROJECT_KEY}"],
    "screening_setup.show_settings": [f"/NAME/screening/settings?key={PROJECT_KEY}"],
    "search.apply_year_range": ["/NAME/years?from=2000"],
    "search.show_advanced_form": ["/NAME/advanced"],
    "search.show_explanation": ["/NAME/explain?q=aspirin"],
    "search.show_facet_values": ["/NAME/facet/year"],
    "search.show_help": ["/NAME/help"],
    "search.show_home": ["/NAME/"],
    "search.show_results": ["/NAME/search?q=aspirin"],
    "search_api.get_search_json": [
        "/api/NAME/search?q=aspirin",
        "/api/NAME/search?view=sentences&limit=200",
        "/api/NAME/search?q=What+prevents+stroke%3F",
        "/api/NAME/search?q=aspirin+hypertension+zebrafish",
    ],
    "sitemap.get_sitemap": ["/NAME/sitemap-1.xml"],
    "summary.download_summary_graph": ["/NAME/summary.svg?concept=aspirin"],
    "summary.get_summary_json": ["/api/NAME/summary?concept=aspirin"],
    "summary.show_summary": ["/NAME/summary?concept=aspirin"],
    "summary.show_summary_fragment": ["/NAME/summary/part?concept=aspirin"],
    "thread.get_thread_json": ["/api/NAME/thread?q=aspirin"],
    "thread.show_thread": ["/NAME/thread?q=aspirin"],
    "tokens.manage_tokens": ["/NAME/tokens"],
    "workspace.show_workspace": ["/NAME/workspace"],
}
# The routes that take only a POST.
WRITE_URL_BY_ENDPOINT = {
    "alerts.change_subscription": "/NAME/workspace/mail",
    "evidence_marks.mark_paper": "/NAME/evidence/mark",
    "list_additions.add_to_list": f"/NAME/list/add?key={LIST_KEY}",
    "lists.change_entry": f"/NAME/list/entry?key={LIST_KEY}",
    "screening.decide_on_paper": f"/NAME/screening/decide?key={PROJECT_KEY}",
    "screening.set_screener_name": f"/NAME/screening/screener?key={PROJECT_KEY}",
    "screening.undo_own_decision": f"/NAME/screening/undo?key={PROJECT_KEY}",
    "screening_setup.change_rules": f"/NAME/screening/settings?key={PROJECT_KEY}",
    "screening_setup.create_project": "/NAME/screening/new",
    "screening_setup.import_decisions": f"/NAME/screening/import?key={PROJECT_KEY}",
    "screening_setup.repeat_search": f"/NAME/screening/search?key={PROJECT_KEY}",
    "workspace.change_item": f"/NAME/workspace/item?key={LIST_KEY}",
    "workspace.forget_browser": "/NAME/workspace/forget",
}
COLLECTION_URLS = [url for urls in URLS_BY_ENDPOINT.values() for url in urls]
PROFILE_BY_VISIBILITY = {
    "public": {},
    "restricted": {"restricted": True},
    "unpublished": {"published": False},
}


@pytest.fixture(scope="module")
def client_by_reader(portal, sign_in, post_form):
    """Clients by kind of reader. The signed-out one has kept its cookie from before the sign-out."""
    clients = {reader: portal.test_client() for reader in ("anonymous", "signed in", "signed out")}
    sign_in(clients["signed in"])
    sign_in(clients["signed out"])
    cookie = clients["signed out"].get_cookie("facetry_reader")
    assert post_form(clients["signed out"], "/sign-out").status_code == 303
    clients["signed out"].set_cookie(cookie.key, cookie.value)
    return clients


@pytest.fixture(scope="module", autouse=True)
def fixed_items(home_settings, solr, licensed_collection):
    create_fixed_project(home_settings, solr, licensed_collection, "Aspirin prevents stroke")
    create_fixed_items(home_settings.home, licensed_collection)


def read_content(response):
    """Return the lower-case words of `response`, or of the files in it if it is an archive, without tags."""
    content = response.data
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            content = b" ".join(map(archive.read, archive.namelist()))
    return join_words(re.sub("</?mark>", "", content.decode(errors="replace")))


def join_words(text):
    return " ".join(re.findall(r"\w+", text.lower()))


def list_methods(app, url):
    return set(app.url_map.bind("localhost").allowed_methods(url.partition("?")[0])) - {"HEAD", "OPTIONS"}


def test_every_route_is_listed(portal):
    adapter = portal.url_map.bind("localhost")
    endpoints = {rule.endpoint for rule in portal.url_map.iter_rules() if not rule.rule.startswith("/admin")}
    assert endpoints == OPEN_ENDPOINTS | set(URLS_BY_ENDPOINT) | set(WRITE_URL_BY_ENDPOINT)
    for endpoint, urls in URLS_BY_ENDPOINT.items():
        assert {adapter.match(url.partition("?")[0])[0] for url in urls} == {endpoint}


@pytest.mark.parametrize("visibility", PROFILE_BY_VISIBILITY)
def test_write_routes_follow_visibility_and_need_a_csrf_token(client_by_reader, set_profile, visibility):
    set_profile(**PROFILE_BY_VISIBILITY[visibility])
    expected_statuses = {"public": {401, 403}, "restricted": {401}, "unpublished": {404}}[visibility]
    for template in WRITE_URL_BY_ENDPOINT.values():
        url = template.replace("NAME", "licensed")
        assert client_by_reader["anonymous"].post(url).status_code in expected_statuses, url
        status = client_by_reader["signed in"].post(url).status_code
        assert status == (404 if visibility == "unpublished" else 403), url


def test_unlisted_route_is_closed(create_portal):
    app = create_portal()
    app.add_url_rule("/<name>/forgotten", "forgotten", lambda name: "licensed text")
    assert app.test_client().get("/licensed/forgotten").status_code == 403


@pytest.mark.parametrize("reader", ["anonymous", "signed in", "signed out"])
@pytest.mark.parametrize("visibility", PROFILE_BY_VISIBILITY)
def test_collection_routes_follow_visibility_and_reader(
    portal, client_by_reader, set_profile, visibility, reader
):
    set_profile(**PROFILE_BY_VISIBILITY[visibility])
    client, is_signed_in = client_by_reader[reader], reader == "signed in"
    for template in COLLECTION_URLS:
        url = template.replace("NAME", "licensed")
        if visibility == "unpublished":
            response, missing = client.get(url), client.get(template.replace("NAME", "absent"))
            assert (response.status_code, response.text.replace("licensed", "absent")) == (404, missing.text)
        elif not is_signed_in and (visibility == "restricted" or "/tokens" in url):
            for method in list_methods(portal, url):
                response = client.open(url, method=method)
                assert response.status_code == 401, url
                assert not re.search("report|in 20", response.text), url
        elif visibility == "restricted" and "/sitemap" in url:
            assert client.get(url).status_code == 404
        else:
            response = client.get(url, follow_redirects=True)
            assert response.status_code == 200, url
            if is_signed_in:
                assert response.headers["Cache-Control"] == "no-store", url
            else:
                assert not re.search("quokka|numbat|wombat|walled", read_content(response)), url


@pytest.mark.parametrize("reader", ["anonymous", "signed in", "signed out"])
@pytest.mark.parametrize("visibility", PROFILE_BY_VISIBILITY)
def test_other_routes_name_only_readable_collections(
    portal, client_by_reader, set_profile, visibility, reader
):
    set_profile(**PROFILE_BY_VISIBILITY[visibility])
    is_readable = visibility == "public" or (visibility, reader) == ("restricted", "signed in")
    client, naming_paths = client_by_reader[reader], set()
    for rule in portal.url_map.iter_rules():
        if rule.rule.startswith("/admin"):  # a reader's session is no administrator's
            path = re.sub(r"<any\((\w+).*?>|<(int:)?\w+>", lambda match: match[1] or "1", rule.rule)
            assert client.open(path, method=min(rule.methods - {"OPTIONS"})).status_code == 403
        elif rule.endpoint in OPEN_ENDPOINTS and not rule.arguments:
            response = client.get(rule.rule, environ_base={"REMOTE_ADDR": "198.51.100.7"})
            assert response.status_code < 500, rule.rule
            if re.search(r'/licensed/|"licensed"', response.text):
                naming_paths.add(rule.rule)
    expected_paths = {"/", "/healthz"} if is_readable else set()
    assert naming_paths == expected_paths | ({"/sitemap.xml"} if visibility == "public" else set())


def test_withheld_abstracts_are_on_no_route_but_pages(client_by_reader, set_profile):
    word_lists = [join_words(sentence).split() for sentence in ABSTRACT_SENTENCES]
    phrases = [" ".join(words[start : start + 6]) for words in word_lists for start in range(len(words) - 5)]

    def list_quoting_urls():
        quoting_urls = []
        for url in COLLECTION_URLS:
            response = client_by_reader["signed in"].get(url.replace("NAME", "licensed"))
            assert response.status_code in (200, 302), url
            if response.mimetype != "text/html" and any(map(read_content(response).__contains__, phrases)):
                quoting_urls.append(url)
        return quoting_urls

    assert len(list_quoting_urls()) > 12
    set_profile(export_abstracts=False)
    assert list_quoting_urls() == []


def test_long_pages_of_withheld_abstracts_need_a_known_reader(client_by_reader, set_profile):
    set_profile(export_abstracts=False)
    for path in ("search?view=sentences", "passages?q=stroke"):
        statuses = [
            client_by_reader[reader].get(f"/licensed/{path}&limit={limit}").status_code
            for reader, limit in (("anonymous", 40), ("anonymous", 200), ("signed in", 200))
        ]
        assert statuses == [200, 400, 200]


def crawl_passages(client, words):
    """Return the words of every answer of the passages page and API to each of `words`, less that word."""
    return " ".join(
        read_content(client.get(f"{path}?{urlencode({'q': word, 'limit': 200})}")).replace(word, "")
        for word in words
        for path in ("/licensed/passages", "/api/licensed/passages")
    )


def test_crawl_of_passages_recovers_no_word_of_a_closed_text(client_by_reader):
    rare_words = [
        "quokkas",
        "keepers",
        "numbats",
        "wombats",
        "gardens",
        "thunder",
        "swallowed",
        "brass",
        "elderly",
    ]
    anonymous_content = crawl_passages(client_by_reader["anonymous"], [*rare_words, "aspirin", "stroke"])
    assert [word for word in rare_words if word.removesuffix("s") in anonymous_content] == []
    client = client_by_reader["signed in"]
    texts = {
        passage["text"]
        for word in rare_words[:4]
        for passage in client.get(f"/api/licensed/passages?q={word}").json["passages"]
    }
    assert texts >= set(CLOSED_SENTENCES)


@pytest.mark.parametrize("separator", [" ", "-", "_", "/"])
def test_quoted_phrase_does_not_reveal_the_word_order_of_a_closed_text(client_by_reader, separator):
    def search_phrase(*words):
        query = urlencode({"q": f'"{separator.join(words)}" aspirin', "expand": "false"})
        answer = client_by_reader["anonymous"].get(f"/api/licensed/passages?{query}").json
        return answer["notices"], [
            (hit["paperId"], hit["number"], hit["score"]) for hit in answer["passages"]
        ]

    assert search_phrase("Quokkas", "Swallowed") == search_phrase("Swallowed", "Quokkas")


def test_anonymous_reader_gets_the_location_of_a_closed_passage_and_all_of_an_open_text(client_by_reader):
    client = client_by_reader["anonymous"]
    (passage,) = client.get("/api/licensed/passages?q=thunder").json["passages"]
    fields = [passage[name] for name in ("paperId", "section", "page", "text", "marks", "withheld")]
    assert fields == ["closed", "Results", 3, None, [], True]
    assert "Sign in</a> to read their passages" in client.get("/licensed/passages?q=thunder").text
    assert "Bilbies hop" in client.get("/api/licensed/passages?q=bilbies").json["passages"][0]["text"]
    for reader_client in client_by_reader.values():
        statuses = [
            reader_client.get(f"/licensed/{path}/closed").status_code for path in ("text", "figure/1")
        ]
        assert statuses == [404, 404]
