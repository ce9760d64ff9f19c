"""Lists on the shared sample: adding, notes, exports, searching within one, and who may open it."""

import csv
import io
import logging
import re
from urllib.parse import parse_qs, urlsplit

import lxml.html
import pytest
import rispy

from portal.render.exports import EXPORT_FORMATS
from portal.workspace import limits

PAPER_IDS = [f"sample-{number:03}" for number in (15, 2, 3, 16, 40, 41, 42, 70)]
NOTE = '=1+1 <xss> "quoted" }\nER  - \nsecond line'


@pytest.fixture
def collection_name(sample):
    return sample


@pytest.fixture
def visitor(create_visitor):
    return create_visitor()


def get_key(url):
    return parse_qs(urlsplit(url).query)["key"][0]


def get_links(visitor, url):
    """Return the edit link, the read-only link and the search URL of the list at `url`."""
    return (
        visitor.fetch_document(url).xpath("//input[@id='edit-link']/@value")
        + visitor.fetch_document(url).xpath("//input[@id='view-link']/@value | //a[@id='list-search']/@href")[
            ::-1
        ]
    )


def test_anonymous_reader_adds_a_second_paper_with_one_button(visitor):
    results = visitor.get("search?q=dark+matter")
    assert "Set-Cookie" not in results.headers
    paper_ids = visitor.list_paper_ids("search?q=dark+matter")
    choice = visitor.click_button(lxml.html.fromstring(results.text), "Add to a list")
    list_url = visitor.click_button(lxml.html.fromstring(choice.text), "Create the list").location
    (return_url,) = visitor.fetch_document(list_url).xpath("//a[starts-with(., 'Go back')]/@href")
    page = visitor.fetch_document(return_url)
    assert page.xpath("//button[.='In “Reading list”']/@value") == paper_ids[:1]
    path, _, anchor = visitor.click_button(page, "Add to “Reading list”").location.partition("#")
    assert path == "/papers/search?q=dark+matter"
    assert visitor.fetch_document(path).get_element_by_id(anchor).text == "In “Reading list”"
    assert visitor.list_paper_ids(list_url) == paper_ids[:2]
    assert visitor.get(path).headers["Cache-Control"] == "private, no-cache"


@pytest.mark.parametrize(
    "url",
    [
        "paper/sample-015",
        "passages?q=what+forms+halos",
        "search?q=halo&view=sentences",
        "findings?subject=dark+matter&object=halo",
        "concept/dark%20matter",
    ],
)
def test_papers_are_added_from_other_pages(visitor, url):
    list_url, page = visitor.create_list(), visitor.fetch_document(url)
    assert visitor.click_button(page, "Add to “Seminar”").location.startswith(f"/papers/{url}#")
    assert visitor.list_paper_ids(list_url) == visitor.list_paper_ids(url)[:1]


def test_ticked_papers_or_else_all_results_are_added(visitor):
    list_url, page = visitor.create_list(), visitor.fetch_document("search?q=axion&limit=2")
    all_ids = [paper["id"] for paper in visitor.get("/api/papers/search?q=axion&limit=50").json["papers"]]
    assert len(all_ids) > 2
    for ticks, expected_ids in ((all_ids[:1], all_ids[:1]), ([], all_ids)):
        visitor.click_button(
            lxml.html.fromstring(visitor.click_button(page, "Add ticked", id=ticks).text), "Seminar"
        )
        assert visitor.list_paper_ids(list_url) == expected_ids


def test_notes_stay_text_on_the_page_and_in_every_export(visitor):
    url = visitor.create_list(*PAPER_IDS[:3], name='"<xss>\r\nSet-Cookie: a')
    visitor.click_button(visitor.fetch_document(url), "Save the note", 1, note=NOTE)
    visitor.click_button(visitor.fetch_document(url), "Remove from the list", 2)
    assert "<xss>" not in visitor.get(url).text + visitor.get("search").text + visitor.get("workspace").text
    assert visitor.fetch_document(url).find_class("entry-note")[0].text == NOTE
    files = {name: visitor.get(f"list/export/{name}?key={get_key(url)}").text for name in EXPORT_FORMATS}
    assert all("second line" in text for text in files.values())
    assert [entry["id"] for entry in rispy.loads(files["ris"])] == PAPER_IDS[:2]
    assert [row["note"] for row in csv.DictReader(io.StringIO(files["csv"]))] == ["", f"'{NOTE}"]
    assert "annote = " in files["bibtex"] and " note = " not in files["bibtex"]
    assert "second line" not in visitor.get(f"list/export/ris?key={get_key(url)}&notes=false").text
    assert visitor.get(f"list/export/ris?key={get_key(url)}&notes=0").status_code == 400
    assert visitor.get(f"list/export/ris?key={get_key(visitor.create_list())}").text == ""


def test_counts_within_a_list_equal_their_links_in_both_engines(visitor):
    url = visitor.create_list(*PAPER_IDS)
    api_url = "/api" + get_links(visitor, url)[2]
    answer, oracle = (visitor.get(f"{api_url}&engine={engine}").json for engine in ("fast", "intersect"))
    assert {paper["id"] for paper in answer["papers"]} == set(PAPER_IDS)
    assert sum(map(bool, answer["facets"].values())) > 5
    for name, values in answer["facets"].items():
        assert [value["count"] for value in values] == [value["count"] for value in oracle["facets"][name]]
        for value in values[:1]:
            assert visitor.get(value["url"] + "&facets=none").json["total"] == value["count"], value
    total = visitor.get("/api/papers/search").json["total"]
    assert visitor.get(api_url.replace("?f=", "?not=")).json["total"] == total - len(PAPER_IDS)
    visitor.click_button(visitor.fetch_document(url), "Remove from the list")
    assert visitor.get(api_url).json["total"] == len(PAPER_IDS) - 1


@pytest.mark.parametrize(
    "page", ["search", "search?view=sentences", "search?match=related", "passages", "explain"]
)
def test_other_views_stay_within_the_list(visitor, page):
    query = urlsplit(get_links(visitor, visitor.create_list(*PAPER_IDS))[2]).query
    url = f"{page}{'&' if '?' in page else '?'}q=dark+matter&{query}"
    assert "Seminar" in visitor.get(url).text
    paper_ids = set(visitor.list_paper_ids(url))
    assert paper_ids <= set(PAPER_IDS) and (paper_ids or page == "explain")
    assert not re.search(r"q=[^&\"]*list%3A", visitor.get(url).text)


def test_read_only_link_changes_nothing_and_no_key_leaks(visitor, create_visitor, caplog, collection):
    caplog.set_level(logging.INFO)
    edit_url, view_url, search_url = get_links(visitor, visitor.create_list(*PAPER_IDS))
    edit_key, view_key, filter_key = get_key(edit_url), get_key(view_url), search_url[-32:]
    student = create_visitor()
    assert student.list_paper_ids(view_url) == PAPER_IDS
    shared_page = student.get(view_url)
    assert edit_key not in shared_page.text
    expected_headers = {"Referrer-Policy": "no-referrer", "Cache-Control": "no-store"}
    assert {name: shared_page.headers[name] for name in expected_headers} == expected_headers
    for path, fields in (("list/add", {}), ("list/entry", {}), ("workspace/item", {"action": "keep"})):
        assert student.post(path, key=view_key, **fields).status_code == 403
    assert student.get(f"list?key={filter_key}").status_code == 404
    search_urls = (f"{search_url}&q=halo", search_url.replace("search", "feed"))
    assert not re.search(f"{edit_key}|{view_key}", "".join(visitor.get(url).text for url in search_urls))
    public_texts = [caplog.text, *(visitor.get(url).text for url in ("sitemap-1.xml", "/metrics"))]
    public_texts += [path.read_text("latin-1") for path in collection.store.path.parent.glob("searches.*")]
    assert not re.search(f"{edit_key}|{view_key}|{filter_key}", "".join(public_texts))


def test_signed_in_readers_list_is_their_own(create_visitor):
    owner, other = create_visitor(True), create_visitor(True)
    owner_url = owner.create_list(*PAPER_IDS[:2], name="Unpublished idea")
    assert [reader.get(owner_url).status_code for reader in (other, create_visitor())] == [404, 401]
    assert other.post("list/add", key=get_key(owner_url), paper=PAPER_IDS[3]).status_code == 404
    assert ["Unpublished idea" in reader.get("workspace").text for reader in (owner, other)] == [True, False]

    old_urls = get_links(owner, owner_url)
    other.click_button(other.fetch_document(old_urls[0]), "Keep in my account")
    assert other.list_paper_ids(owner_url) == PAPER_IDS[:2]
    for action in ("delete", "replace-links"):
        assert other.post("workspace/item", key=get_key(owner_url), action=action).status_code == 403
    owner.click_button(owner.fetch_document(owner_url), "Replace the links")
    assert {other.get(url).status_code for url in (owner_url, *old_urls)} == {404}
    owner.click_button(owner.fetch_document(owner_url), "Delete this list")
    assert owner.get(owner_url).status_code == 404


def test_browser_forgets_its_lists_or_moves_them_to_an_account(visitor):
    kept_url, forgotten_url = (visitor.create_list(name=name) for name in ("Kept", "Forgotten"))
    visitor.client.environ_base["HTTP_X_REMOTE_USER"] = "mover"
    visitor.click_button(visitor.fetch_document(kept_url), "Keep in my account")
    visitor.click_button(visitor.fetch_document("workspace"), "Forget them")
    assert visitor.fetch_document("workspace").xpath("//a[@class='paper-title']/text()") == ["Kept"]
    visitor.client.environ_base["HTTP_X_REMOTE_USER"] = ""
    assert not visitor.fetch_document("workspace").find_class("paper-title")
    assert visitor.get(forgotten_url).status_code == 200


def test_write_needs_the_browsers_own_csrf_token(visitor, create_visitor):
    key = get_key(visitor.create_list())
    foreign_token = create_visitor().fetch_document("workspace").xpath("//input[@name='token']/@value")[0]
    for client in (visitor.client, create_visitor().client):
        for token in ("", foreign_token):
            fields = {"token": token, "key": key, "action": "delete"}
            assert client.post("/papers/workspace/item", data=fields).status_code == 403


def test_bad_input_changes_nothing(visitor):
    url = visitor.create_list(PAPER_IDS[0])
    key = get_key(url)
    assert visitor.post("list/add", key=key, paper=[PAPER_IDS[1], "missing"]).status_code == 404
    assert visitor.post("list/add", key=key, paper=["x"] * 5001).status_code == 400
    assert visitor.post("list/add", key=key, **{"return": "//example.org"}).location == url
    assert visitor.post("workspace/item", key=key, action="rename", name=" ").status_code == 400
    for path in (f"list?key={key}&page=x", "search?f=arrival:*..*", "list?key=%00%FF", "search?f=list:"):
        assert visitor.get(path).status_code in (400, 404)
    assert visitor.list_paper_ids(url) == PAPER_IDS[:1]


def test_anonymous_writing_is_limited_by_subnet_and_by_file_size(visitor, create_visitor, monkeypatch):
    monkeypatch.setitem(limits.RATE_LIMITS, "create", limits.RateLimit(1, "new lists"))
    url = visitor.create_list(*PAPER_IDS)
    neighbour = create_visitor()
    neighbour.client.environ_base["HTTP_X_FORWARDED_FOR"] = (
        visitor.client.environ_base["HTTP_X_FORWARDED_FOR"] + "2"
    )
    refusal = neighbour.post("list/add", name="More")
    assert refusal.status_code == 429 and 0 < int(refusal.headers["Retry-After"]) <= 3600

    monkeypatch.setattr(limits, "MAX_ANONYMOUS_FILE_BYTES", 0)
    fields = {"key": get_key(url), "action": "rename", "name": "Long", "description": "☃" * 5000}
    assert visitor.post("workspace/item", **fields).status_code == 403
    assert create_visitor(True).post("workspace/item", **fields).status_code == 303
    assert visitor.click_button(visitor.fetch_document(url), "Delete this list").status_code == 303


def test_form_adds_pasted_identifiers_or_none_if_one_is_unknown(visitor):
    url = visitor.create_list(PAPER_IDS[0])
    for text, expected_status in (
        ("{}, {}.\r\n{}".format(*PAPER_IDS[1:4]), 303),
        (f"{PAPER_IDS[4]}; 1", 404),
        ("…", 404),
    ):
        assert visitor.post("list/add", key=get_key(url), identifiers=text).status_code == expected_status
    assert visitor.list_paper_ids(url) == PAPER_IDS[:4]
