"""With two screeners for each paper, no page or export reveals a decision that awaits the second one."""

import html
import re
from ipaddress import ip_network

import pytest

from facetry.settings import PortalSettings
from portal.features.screening.decisions import Decision, Screener
from portal.features.screening.ledger import Ledger, blind_decisions, find_independent_verdicts
from portal.web.app import create_app
from portal.web.screening import context
from tests.portal.features.evidence.test_interfaces import read_workbook
from tests.portal.features.screening.conftest import ScreeningClient
from tests.portal.features.screening.test_marks import read_marks

PAGES = (
    ("", {"paper": "reflux-1"}),
    ("progress", {}),
    ("decisions", {}),
    ("decisions", {"reason": "Off topic"}),
    ("decisions", {"reason": ""}),
    ("decisions", {"screener": "Author, A."}),
    *(("export", {"format": name}) for name in ("csv", "prisma", "ris")),
)


def get_view_key(client):
    return re.search(r'id="view-link" value="[^"]*key=(\w+)', client.get("settings").text)[1]


def read_outputs(client):
    """Return all that `client` can read of its project, without the keys, tokens and times."""
    outputs = [client.get(page, **parameters).text for page, parameters in PAGES]
    outputs.append(repr(read_workbook(client.get("export").data)))
    outputs.append(repr(read_marks(client.http.get(f"/screened/evidence/export?key={client.key}"))))
    return [re.sub(r"<time .*?</time>|[\d-]{10}T[\d:]+Z|[\w-]{32,}", "", output) for output in outputs]


@pytest.fixture
def first(create_browser):
    """The browser of "Author, A.", with a new project that has two screeners for each paper."""
    return create_browser().start_project(screeners_per_paper="2").set_name("Author, A.")


@pytest.mark.parametrize("link", ["edit", "view"])
def test_outputs_do_not_depend_on_the_first_decision(create_browser, monkeypatch, link):
    monkeypatch.setattr(context, "run_in_background", lambda job: None)  # keeps the order of the unread
    outputs = []
    for verdict, note in (("include", "Promising"), ("exclude:Off topic", "")):
        first = create_browser().start_project(screeners_per_paper="2").set_name("Author, A.")
        first.post_decision("reflux-1", "maybe", note=note)
        first.post_decision("reflux-1", verdict, note=note)
        first.post_decision("reflux-2", verdict, note=note)
        first.post("screening/undo", decision=first.find_input(first.get(), "decision"))
        reader = create_browser(first.key).set_name("Author, B.")
        if link == "view":
            reader.key = get_view_key(first)
        outputs.append(read_outputs(reader))
    assert outputs[0] == outputs[1]


def test_decision_is_revealed_after_the_second_one(first, create_browser):
    first.post_decision("reflux-1", "include", note="Promising")
    second, viewer = create_browser(first.key).set_name("Author, B."), create_browser(get_view_key(first))

    def list_decisions(client):
        return [(row["decision"], row["note"]) for row in client.export_rows()]

    assert list_decisions(first) == [("include", "Promising")]
    assert list_decisions(second) == list_decisions(viewer) == [("hidden", "")]
    assert (
        second.get_counts() == first.get_counts() and second.get_counts()["Awaiting a second screener"] == 1
    )
    second.post_decision("reflux-1", "maybe")
    assert list_decisions(second) == list_decisions(viewer) == [("include", "Promising"), ("maybe", "")]


def test_complete_export_restores_the_project_and_a_blinded_one_says_what_it_lacks(first, create_browser):
    first.post_decision("reflux-1", "include")
    create_browser(first.key).set_name("Author, B.").post_decision("reflux-2", "exclude:Off topic")
    blinded_response = first.get("export")
    assert "-blinded.xlsx" in blinded_response.headers["Content-Disposition"]
    page = create_browser().import_file(blinded_response.data).text
    assert "1 decision imported" in page and "1 hidden decision" in page
    copy = create_browser(re.search(r"key=(\w+)", page)[1])
    assert copy.get_counts()["Records identified"] == 12

    url = re.search(r'href="([^"]*format=xlsx&amp;complete=true)"', first.get("progress").text)[1]
    page = create_browser().import_file(first.http.get(html.unescape(url)).data).text
    copy = create_browser(re.search(r"key=(\w+)", page)[1])
    text = copy.get("export", format="csv", complete="true").text
    assert ",include," in text and ",exclude,Off topic," in text and "hidden" not in text
    assert create_browser(get_view_key(first)).get("export", complete="true").status_code == 403
    assert first.get("export", complete="perhaps").status_code == 400


def test_only_a_signed_in_owner_can_end_the_blinding(screening_collection, home_settings, solr):
    settings = PortalSettings(proxy_networks=(ip_network("127.0.0.1"),), reader_header="X-Remote-User")
    portal = create_app(home_settings, solr, settings)
    owner = ScreeningClient(portal, "screened", HTTP_X_REMOTE_USER="author-a")
    owner.start_project(screeners_per_paper="2").post_decision("reflux-1", "include")
    edit_key = re.search(r'id="edit-link" value="[^"]*key=(\w+)', owner.get("settings").text)[1]
    second = ScreeningClient(portal, "screened", edit_key, HTTP_X_REMOTE_USER="author-b")
    assert "complete=true" not in second.get("progress").text
    assert [client.get("export", complete="true").status_code for client in (second, owner)] == [403, 200]
    fields = {"screeners_per_paper": "1", "rules_digest": owner.find_input(owner.get(), "rules_digest")}
    assert [client.post("screening/settings", **fields).status_code for client in (second, owner)] == [
        403,
        303,
    ]


@pytest.mark.parametrize("paper_id", ["merged", ""])
def test_one_screeners_decisions_on_merged_or_removed_papers_are_hidden(paper_id):
    decisions = [
        Decision(1, reference, paper_id, verdict, "", "", "name a", "A", "typed", "", "queue", False)
        for reference, verdict in (("store 1 one", "include"), ("store 2 two", "exclude"))
    ]
    ledger = Ledger(blind_decisions(decisions, 2, Screener.from_name("B")), 2)
    assert [decision.verdict for decision in ledger.decisions] == ["hidden", "hidden"]
    assert not ledger.count_by_outcome["conflict"]


def test_kappa_ignores_a_vote_repeated_after_an_undo(first, create_browser):
    second = create_browser(first.key).set_name("Author, B.")
    first.post_decision("reflux-1", "include")
    second.post_decision("reflux-1", "maybe")
    second.post("screening/undo", decision=second.find_input(second.get(), "decision"))
    second.post_decision("reflux-1", "include")
    assert first.get_counts()["Included"] == 1 and "agree on 0 of 1 paper" in first.get("progress").text


@pytest.mark.parametrize(
    ("log", "expected_verdicts"),
    [  # each entry is "SCREENER VERDICT DECIDED [UNDONE]"
        (["A maybe 1", "A include 2", "B include 3"], {"A": "include", "B": "include"}),
        (["A maybe 1", "A include 2 3", "B include 4"], {"A": "maybe", "B": "include"}),
        (["A maybe 1", "B include 2", "A include 3"], {"A": "maybe", "B": "include"}),
        (["A maybe 1 3", "B include 2", "A include 4"], {"A": "maybe", "B": "include"}),
        (["A maybe 1 2", "B include 3", "A include 4"], {"A": "include", "B": "include"}),
        (["A maybe 2", "B include 3", "B maybe 1"], {"A": "maybe", "B": "include"}),
        (["A maybe 1", "B include 2", "C include 3"], {"A": "maybe", "B": "include"}),
    ],
)
def test_independent_verdicts_are_those_held_when_the_blinding_ended(log, expected_verdicts):
    decisions = [
        Decision(index, "", "p", verdict, "", "", name, name, "typed", decided, "queue", False, *undone)
        for index, (name, verdict, decided, *undone) in enumerate(map(str.split, log))
    ]
    assert find_independent_verdicts(decisions) == expected_verdicts


def test_status_and_progress_count_the_second_screeners_work(first, create_browser):
    def get_status_line(client):
        return re.sub("<.*?>", "", re.search(r'<p>(<b>.*?)<span class="criteria-link"', client.get().text)[1])

    second = create_browser(first.key).set_name("Author, B.")
    while paper_id := first.get_next_id():
        first.post_decision(paper_id, "include")
    assert get_status_line(first) == "11 read by you · 0 included · 0 left for you"
    assert get_status_line(second) == "0 read by you · 0 included · 11 left for you"
    page = first.get("progress").text
    assert "has yet to decide on 11 papers" in page and "notice good" not in page
    while paper_id := second.get_next_id():
        second.post_decision(paper_id, "include")
    assert "Every candidate has been read." in first.get("progress").text
