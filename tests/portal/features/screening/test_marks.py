"""The evidence finder's marks, which a project saves."""

import re

from tests.portal.features.evidence.test_interfaces import read_workbook
from tests.portal.features.screening.conftest import STATEMENT


def read_marks(response):
    """Return the decision of each marked paper in the finder's workbook `response`, by paper id."""
    header, *rows = read_workbook(response.data)["Candidates"]
    return {
        row[header.index("id")]: row[header.index("decision")]
        for row in rows
        if row[header.index("decision")]
    }


def test_first_mark_saves_the_marks_of_the_address_and_keeps_the_page(create_browser):
    client = create_browser()
    fields = {"statement": STATEMENT, "relevant": "10.1000/reflux-1", "page": "2", "limit": "3"}
    response = client.adopt_key(client.post("evidence/mark", mark="exclude:quokka-0", **fields))
    assert "page=2" in response.location and "relevant" not in response.location
    page = client.http.get(response.location).text
    assert "Your marks are saved" in page and "/evidence/mark#rank-4" in page and "<summary>Abstract" in page
    assert read_marks(client.post("evidence/export", statement=STATEMENT)) == {
        "reflux-1": "relevant",
        "quokka-0": "not relevant",
    }
    client.post("evidence/mark", statement=STATEMENT, unmark=re.search(r'"unmark" value="(\d+)"', page)[1])
    assert read_marks(client.post("evidence/export", statement=STATEMENT)) == {"quokka-0": "not relevant"}


def test_mark_after_the_back_button_goes_to_the_same_project(create_browser):
    client = create_browser()
    client.post("evidence/mark", statement=STATEMENT, mark="include:reflux-1")
    client.adopt_key(client.post("evidence/mark", statement=STATEMENT, mark="include:reflux-2"))
    assert [row["id"] for row in client.export_rows()] == ["reflux-1", "reflux-2"]


def test_marks_do_not_follow_into_the_next_statement(owner, create_browser):
    owner.post_decision("reflux-1", "include")
    other_statement = "Count quokka burrows."
    assert "key=" not in owner.post("evidence", statement=other_statement).location
    assert read_marks(owner.post("evidence/export", statement=other_statement)) == {}
    assert (
        owner.key
        not in owner.post("evidence/mark", statement=other_statement, mark="include:quokka-0").location
    )
    assert len(owner.export_rows()) == 1

    client = create_browser()
    page = client.http.get(
        "/screened/evidence", query_string={"statement": STATEMENT, "relevant": "reflux-1"}
    )
    fields = {"relevant": "reflux-1", "marks_digest": client.find_input(page, "marks_digest")}
    assert "relevant=reflux-1" in client.post("evidence", statement=STATEMENT, **fields).location
    assert "relevant" not in client.post("evidence", statement=other_statement, **fields).location


def test_marked_long_statement_has_a_short_address(create_browser):
    client = create_browser()
    response = client.post("evidence/mark", statement=f"{STATEMENT} " * 60, mark="include:reflux-1")
    assert re.fullmatch(r"/screened/evidence\?key=\w+", response.location)
    assert "Marked relevant" in client.http.get(response.location).text


def test_undated_papers_follow_their_heading_under_since(create_browser):
    def get_page(**parameters):
        return (
            create_browser()
            .http.get("/screened/evidence", query_string={"statement": STATEMENT} | parameters)
            .text
        )

    dated_part, undated_part = get_page(since=2022).split("Papers without a date</h2>")
    assert (
        re.findall(r'value="include:(.*?)"', undated_part) == ["undated"] and "include:reflux-5" in dated_part
    )
    assert "Papers without a date</h2>" not in get_page() + get_page(since=2022, limit=2)
    assert "Papers without a date</h2>" in get_page(since=2022, limit=2, page=2)


def test_project_keeps_its_filters_until_the_search_is_replaced(create_browser):
    client = create_browser().start_project(q="quokka")
    client.post("evidence/mark", statement=STATEMENT, mark="include:reflux-1")
    counts = client.get_counts()
    assert (counts["Records identified"], counts["Outside the search"]) == (4, 1)
    client.post("screening/search", statement=STATEMENT)
    assert client.get_counts()["Not yet screened"] == 10


def test_queue_ranks_undated_papers_among_the_others_under_since(create_browser):
    client = create_browser().start_project(since="2021")
    shown_ids = []
    while paper_id := client.get_next_id():
        shown_ids.append(paper_id)
        client.post_decision(paper_id, "exclude" if "quokka" in paper_id else "include")
    assert shown_ids.index("undated") < shown_ids.index("quokka-0")


def test_finder_hides_the_first_vote_from_the_second_screener(create_browser):
    first = create_browser().start_project(screeners_per_paper="2").set_name("Author, A.")
    first.post_decision("reflux-1", "include")
    first.post_decision("reflux-2", "exclude")
    second = create_browser(first.key).set_name("Author, B.")
    page = second.http.get("/screened/evidence", query_string={"key": first.key}).text
    assert "Marked relevant" not in page and "Marked not relevant" not in page
    assert 'value="include:reflux-1"' in page and read_marks(second.post("evidence/export")) == {}
    second.post("evidence/mark", statement=STATEMENT, mark="include:reflux-1")
    assert read_marks(second.post("evidence/export")) == {"reflux-1": "relevant"}
    assert read_marks(first.post("evidence/export")) == {"reflux-1": "relevant", "reflux-2": "not relevant"}
