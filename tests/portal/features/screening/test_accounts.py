"""Projects with signed-in screeners: who may decide and import, and whose a restored decision is."""

import re
from ipaddress import ip_network

import pytest

from facetry.settings import PortalSettings
from portal.web.app import create_app
from portal.web.screening import context
from tests.portal.features.screening.conftest import STATEMENT, ScreeningClient


@pytest.fixture
def create_client(screening_collection, home_settings, solr, monkeypatch):
    """A function that returns a ScreeningClient of the account `user`, or an anonymous one for ""."""
    monkeypatch.setattr(context, "run_in_background", lambda job: None)
    settings = PortalSettings(proxy_networks=(ip_network("127.0.0.1"),), reader_header="X-Remote-User")
    portal = create_app(home_settings, solr, settings)
    return lambda user, key="": ScreeningClient(portal, screening_collection, key, HTTP_X_REMOTE_USER=user)


@pytest.fixture
def ann(create_client):
    """The owner of a two-screener project, who has included "reflux-1"."""
    client = create_client("ann").start_project(screeners_per_paper="2")
    client.post_decision("reflux-1", "include", note="Promising")
    return client


@pytest.fixture
def bob(create_client, ann):
    return create_client("bob", get_edit_key(ann))


def get_edit_key(client):
    return re.search(r'id="edit-link" value="[^"]*key=(\w+)', client.get("settings").text)[1]


def list_votes(client):
    return [(row["screener"], row["decision"], row["status"]) for row in client.export_rows()]


@pytest.mark.parametrize(
    "row",
    [
        "reflux-1,exclude,ann,",
        "reflux-1,include,ANN,",  # skipping it as known would reveal the hidden verdict
        "reflux-1,maybe,ASReview,",
        "reflux-1,exclude,bob,yes",
    ],
)
def test_only_the_owner_imports_other_screeners_rows_and_resolutions(ann, bob, row):
    data = f"id,decision,screener,resolution\nreflux-2,maybe,,\n{row}\n".encode()
    response = bob.import_file(data)
    assert response.status_code == 403 and "Line 3" in response.text
    assert list_votes(bob) == [("ann", "hidden", "current")]
    assert ann.import_file(data).status_code == 200


def test_editor_imports_own_rows_and_own_export(bob):
    data = b"id,decision,screener\nreflux-1,maybe,Bob\nreflux-2,exclude,\n"
    assert "2 decisions imported" in bob.import_file(data).text
    assert "0 decisions imported, and 3 skipped" in bob.import_file(bob.get("export").data).text


def test_typed_name_or_import_cannot_replace_an_accounts_vote_without_an_owner(create_client):
    anonymous = create_client("").start_project().set_name("Author, A.")
    signed_in = create_client("ann", anonymous.key)
    signed_in.post_decision("reflux-1", "include")
    assert anonymous.import_file(b"id,decision,screener\nreflux-1,exclude,ann\n").status_code == 403
    anonymous.set_name("ann").post_decision("reflux-1", "exclude")
    signed_in.post_decision("reflux-2", "include")
    assert signed_in.get_counts()["In conflict"] == 1


def test_anonymous_browser_only_reads_a_two_screener_project_of_an_account(create_client, ann):
    anonymous = create_client("", get_edit_key(ann))
    responses = [
        anonymous.post("screening/decide", paper="reflux-1", verdict="maybe"),
        anonymous.post("screening/screener", screener="Carol"),
        anonymous.post("evidence/mark", statement=STATEMENT, mark="include:reflux-1"),
        anonymous.import_file(b"id,decision\nreflux-1,maybe\n"),
    ]
    assert [response.status_code for response in responses] == [401] * 4
    page = anonymous.get(paper="reflux-1").text
    assert "Sign in</a> to screen" in page and 'name="verdict"' not in page
    assert list_votes(anonymous) == [("ann", "hidden", "current")]


def test_anonymous_browser_decides_in_a_one_screener_project_of_an_account(create_client):
    create_client("", get_edit_key(create_client("ann").start_project())).post_decision("reflux-1", "maybe")


def test_restored_project_keeps_its_signed_in_screeners(create_client, ann, bob):
    bob.post_decision("reflux-2", "exclude", note="Adults only")
    copy = create_client("ann")
    copy.key = re.search(r"key=(\w+)", copy.import_file(ann.get("export", complete="true").data).text)[1]
    bob.key = get_edit_key(copy)
    assert list_votes(bob) == [("ann", "hidden", "current"), ("bob", "exclude", "current")]

    anonymous = create_client("", bob.key)
    anonymous.http.set_cookie(context.NAME_COOKIE, "bob")
    assert "Adults only" not in anonymous.get("export", format="csv").text

    bob.post_decision("reflux-1", "include")
    assert bob.get_next_id() != "reflux-2"
    bob.post_decision("reflux-2", "exclude")
    assert copy.get_counts()["Awaiting a second screener"] == 1
    assert re.findall(r"(\w+ and \w+) agree", copy.get("progress").text) == ["ann and bob"]


def test_resolution_of_a_paper_that_lacks_votes_is_a_vote(ann, bob):
    bob.post_decision("reflux-1", "exclude", resolution="true")
    bob.post_decision("reflux-2", "exclude", resolution="true")
    counts = ann.get_counts()
    assert (counts["In conflict"], counts["Awaiting a second screener"]) == (1, 1)
