"""Screening through the pages: decisions, several screeners, access, and persistence."""

import html
import re
from concurrent.futures import ThreadPoolExecutor
from ipaddress import ip_network

import pytest
from playwright.sync_api import expect

from facetry.settings import PortalSettings
from indexer.jobs.backup import create_backup, restore_backup
from indexer.jobs.corrections import merge_duplicates, set_papers_removed, undo_overrides
from indexer.store.reader_data import ReaderDatabase
from indexer.store.store import Store
from portal.features.screening import retraining
from portal.web.app import create_app
from tests.portal.features.screening.conftest import ScreeningClient
from tests.portal.web.test_browser import browser, open_page, serve_app  # noqa: F401

ALL_UNREAD = {"Records identified": 12, "Duplicates removed": 1, "Not yet screened": 11}


def test_every_candidate_is_shown_once_and_the_counts_equal_their_lists(owner):
    assert owner.get_counts() == ALL_UNREAD
    shown_ids = []
    for verdict in ["include"] * 3 + ["maybe", "exclude"] + ["exclude:Off topic"] * 6:
        shown_ids.append(owner.get_next_id())
        owner.post_decision(shown_ids[-1], verdict)
    assert len(set(shown_ids)) == 11 and "no paper left" in owner.get().text
    assert owner.get_counts() == {
        "Records identified": 12,
        "Duplicates removed": 1,
        "Records screened": 11,
        "Excluded": 7,
        "Excluded: Off topic": 6,
        "Excluded: No reason given": 1,
        "Included": 3,
        "Maybe": 1,
    }
    links = re.findall(r'href="([^"]*outcome=[^"]*)">(\d+)<', owner.get("progress").text)
    assert len(links) == 5
    for url, count in links:
        assert f"<strong>{count} paper" in owner.http.get(html.unescape(url)).text


def test_undo_restores_the_note_for_its_screener_only(owner, create_browser):
    owner.post_decision("reflux-1", "maybe", note="Check <table 2>")
    url = owner.post("screening/undo", decision=owner.find_input(owner.get(), "decision")).location
    assert "Check &lt;table 2&gt;</textarea>" in owner.http.get(url).text
    assert "table 2" not in create_browser(owner.key).http.get(url).text


def test_history_labels_a_replaced_decision(owner):
    for verdict in ("exclude", "include"):
        owner.post_decision("reflux-1", verdict)
    entries = re.findall(r"(?s)<li><b>Author, A\.</b>.*?</li>", owner.get("decisions").text)
    assert ["replaced" in entry for entry in entries] == [True, False]


def test_undo_and_change_stay_in_the_log_and_a_double_click_does_not(owner):
    for verdict in ("include", "include", "exclude:Wrong outcome", "maybe"):
        owner.post_decision("reflux-1", verdict, note="See\r\ntable 2")
    decision_id = owner.find_input(owner.get(), "decision")
    for _ in range(2):
        assert "paper=reflux-1" in owner.post("screening/undo", decision=decision_id).location
    rows = owner.export_rows()
    assert [(row["decision"], row["status"]) for row in rows] == [
        ("include", "replaced"),
        ("exclude", "current"),
        ("maybe", "undone"),
    ]
    assert (rows[1]["screener"], rows[1]["reason"], rows[1]["note"]) == (
        "Author, A.",
        "Wrong outcome",
        "See\ntable 2",
    )


def test_queue_learns_from_decisions_after_a_dead_process_lease_expires(owner, home_settings, monkeypatch):
    with (
        Store.open(home_settings.home, "screened") as store,
        ReaderDatabase.open(store.path.parent) as database,
    ):
        database.execute("UPDATE screening_project SET ranking_started = unixepoch()")
    for paper_id in ("reflux-0", "reflux-1", "reflux-2", "undated"):
        owner.post_decision(paper_id, "exclude")
    for paper_id in ("quokka-0", "quokka-1"):
        owner.post_decision(paper_id, "include")
    assert owner.get_next_id() == owner.get_next_id() != "quokka-2"
    monkeypatch.setattr(retraining, "LEASE_SECONDS", 0)
    owner.get()
    assert owner.get_next_id() == "quokka-2"


def test_second_screener_is_blind_and_a_resolution_settles_the_conflict(create_browser):
    first = create_browser().start_project(screeners_per_paper="2").set_name("Author, A.")
    second = create_browser(first.key).set_name("Author, B.")
    first.post_decision("quokka-1", "include", note="Promising")
    assert first.get_counts()["Awaiting a second screener"] == 1 and first.get_next_id() != "quokka-1"
    assert second.get_next_id() == "quokka-1"
    assert "Promising" not in second.get().text + second.get("decisions").text
    second.post_decision("quokka-1", "exclude:Off topic")
    page = second.get(review="conflict")
    assert "Promising" in page.text and second.find_input(page, "resolution") == "true"
    assert first.get_counts()["In conflict"] == 1 and "agree on 0 of 1 paper" in first.get("progress").text
    other_decision_id = first.find_input(first.get(), "decision")
    assert second.post("screening/undo", decision=other_decision_id).status_code == 400
    second.post_decision("quokka-1", "include", resolution="true")
    assert first.get_counts() == ALL_UNREAD | {"Records screened": 1, "Included": 1, "Not yet screened": 10}


def test_simultaneous_screeners_get_different_papers_and_lose_no_decision(owner, create_browser):
    colleague = create_browser(owner.key).set_name("Author, B.")
    owner.post_decision("quokka-0", "maybe")
    colleague.post_decision("quokka-1", "maybe")
    owner.get()  # retrains
    assert owner.get_next_id() != colleague.get_next_id()

    def decide_on_all(client):
        for number in range(6):
            client.post_decision(f"reflux-{number}", "include")

    with ThreadPoolExecutor() as pool:
        list(pool.map(decide_on_all, (owner, colleague)))
    assert len(owner.export_rows()) == 14


def test_typed_name_takes_over_unnamed_decisions_and_resumes_in_another_browser(create_browser):
    first = create_browser().start_project()
    first.post_decision("reflux-1", "include")
    first.set_name("Ångström, A.")
    create_browser(first.key).set_name(" ångström,  a.").post_decision("reflux-1", "exclude")
    assert [(row["screener"], row["status"]) for row in first.export_rows()] == [
        ("Ångström, A.", "replaced"),
        ("ångström, a.", "current"),
    ]


def test_signed_in_reader_decides_under_their_own_name_and_resumes_without_a_link(
    screening_collection, home_settings, solr
):
    settings = PortalSettings(proxy_networks=(ip_network("127.0.0.1"),), reader_header="X-Remote-User")
    portal = create_app(home_settings, solr, settings)
    reader = ScreeningClient(portal, "screened", HTTP_X_REMOTE_USER="author-a").start_project()
    reader.set_name("Someone else").post_decision("reflux-1", "include")
    (row,) = ScreeningClient(portal, "screened", reader.key, HTTP_X_REMOTE_USER="author-a").export_rows()
    assert (row["screener"], row["identity"]) == ("author-a", "signed in")
    assert (
        ScreeningClient(portal, "screened", reader.key, HTTP_X_REMOTE_USER="author-b").get().status_code
        == 404
    )


def test_stale_criteria_form_does_not_overwrite_a_newer_edit(owner):
    digest = owner.find_input(owner.get(), "rules_digest")
    assert owner.post("screening/settings", criteria="Only <trials>", rules_digest=digest).status_code == 303
    assert owner.post("screening/settings", criteria="Anything", rules_digest=digest).status_code == 409
    assert "Only &lt;trials&gt;" in owner.get().text


@pytest.mark.parametrize(
    ("page", "fields", "expected_text"),
    [
        ("decide", {"paper": "reflux-1", "verdict": "perhaps"}, "`verdict` must be"),
        ("decide", {"paper": "reflux-1", "verdict": "maybe", "note": "x" * 2001}, "`note` has 2,001"),
        ("undo", {"decision": "9" * 30}, "`decision` must be"),
        ("screener", {"screener": " "}, "`screener` must not be empty"),
        ("settings", {"recall_target": "0"}, "`recall_target` must be"),
        ("search", {"statement": "Something else"}, "keeps its `statement`"),
        ("import", {}, "Choose a `file`"),
    ],
)
def test_invalid_form_is_refused(owner, page, fields, expected_text):
    response = owner.post(f"screening/{page}", **fields)
    assert response.status_code == 400 and expected_text in response.text


def test_project_needs_its_link_and_a_reading_link_cannot_write(owner, create_browser):
    owner.post_decision("reflux-1", "include")
    item_id = re.search(r"screening\?key=(\w+)", owner.http.get("/screened/screening").text)[1]
    view_key = re.search(r'id="view-link" value="[^"]*key=(\w+)', owner.get("settings").text)[1]
    viewer, stranger = create_browser(view_key), create_browser(item_id)
    for page in ("", "progress", "decisions", "settings", "export"):
        assert stranger.get(page).status_code == 404
        response = viewer.get(page, paper="reflux-1")
        assert response.status_code == 200 and owner.key.encode() not in response.data
    assert stranger.http.get(f"/screened/evidence?key={item_id}").status_code == 404
    for page in (
        "screening/decide",
        "screening/undo",
        "screening/settings",
        "screening/import",
        "evidence/mark",
    ):
        assert viewer.post(page, statement="Any", mark="include:reflux-2").status_code == 403


def test_decisions_persist_after_a_restore_a_merge_and_a_removal(
    owner, create_browser, home_settings, name, tmp_path
):
    owner.post_decision("reflux-1", "include")
    owner.post_decision("reflux-2", "exclude")
    original_counts, original_rows = owner.get_counts(), owner.export_rows()
    create_backup(home_settings, "screened", tmp_path / "backup")
    restore_backup(home_settings, tmp_path / "backup", name)  # which reindexes
    restored = create_browser(owner.key, name)
    assert restored.export_rows() == original_rows

    merge_duplicates(home_settings, name, ["reflux-1", "reflux-2"])
    assert restored.get_counts() == {
        "Records identified": 12,
        "Duplicates removed": 2,
        "Records screened": 1,
        "In conflict": 1,
        "Not yet screened": 9,
    }
    undo_overrides(home_settings, name, "reflux-1")
    assert restored.get_counts() == original_counts

    set_papers_removed(home_settings, name, ["reflux-1"], True)
    assert restored.get_counts()["Removed from the collection"] == 1
    assert [row["status"] for row in restored.export_rows()] == ["paper removed", "current"]


def test_keys_decide_and_undo_in_a_browser(browser, app, owner):  # noqa: F811
    with serve_app(app) as site_url, open_page(browser, site_url) as page:
        page.goto(f"{site_url}/screened/screening?key={owner.key}")
        for keys in (["n", "i", "Escape", "2"], ["i"], ["u"]):
            with page.expect_navigation():
                for key in keys:
                    page.keyboard.press(key)
        expect(page.get_by_role("status")).to_contain_text("Last saved: exclude")
    assert [(row["decision"], row["reason"], row["note"], row["status"]) for row in owner.export_rows()] == [
        ("exclude", "Wrong population", "i", "current"),
        ("include", "", "", "undone"),
    ]


def test_double_click_decides_once_and_keys_work_after_adding_to_a_list(browser, app, owner):  # noqa: F811
    with serve_app(app) as site_url, open_page(browser, site_url) as page:
        page.goto(f"{site_url}/screened/screening?key={owner.key}")
        with page.expect_navigation():
            page.get_by_role("button", name="Add to a list").click()
        with page.expect_navigation():
            page.get_by_role("button", name="Create the list").click()
        page.goto(f"{site_url}/screened/screening?key={owner.key}")
        with page.expect_navigation():
            page.get_by_role("button", name="Include").click()
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        page.get_by_role("button", name="Add to “").click()
        expect(page.locator(".list-button.listed")).to_be_visible()
        with page.expect_navigation():
            page.keyboard.press("e")
    assert [row["decision"] for row in owner.export_rows()] == ["include", "exclude"]
