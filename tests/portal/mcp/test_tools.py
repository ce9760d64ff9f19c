"""The MCP server, through the SDK's client."""

import asyncio
import json
import sys
from urllib.parse import urlsplit

import pytest
from mcp import Client, StdioServerParameters

from portal.access.policy import ANONYMOUS_READER, NETWORK_READER, OWNER
from portal.mcp.answers import MAX_ANSWER_TOKENS, AnswerBuilder, estimate_token_count
from portal.mcp.context import ToolContext
from portal.mcp.server import create_mcp_server
from tests.licensed_papers import ABSTRACT_SENTENCES

# Tool: (arguments, the key of its rows, the API request that has the same total)
EXAMPLE_CALLS = {
    "search_papers": ({"query": "aspirin"}, "papers", "search?q=aspirin"),
    "get_paper": ({"id": "10.1000/2005"}, "sentences", None),
    "list_statements": ({"concept": "aspirin"}, "statements", None),
    "count_findings": (
        {"subject": "aspirin", "object": "stroke"},
        "papers",
        "findings?subject=aspirin&object=stroke",
    ),
    "list_quantities": ({"property": "dose", "unit": "g", "min": 0.05}, "values", "quantities?property=dose"),
    "search_passages": ({"question": "Does aspirin prevent stroke?"}, "passages", None),
}


@pytest.fixture
def call_tool(home_settings, solr, licensed_collection):
    """A function that calls a tool as `reader`, and returns its decoded answer or its error message."""

    def call_as_reader(name, reader=ANONYMOUS_READER, **arguments):
        context = ToolContext(home_settings, lambda: solr, reader, licensed_collection, "http://localhost")

        async def send_request():
            async with Client(create_mcp_server(context)) as client:
                return await client.call_tool(name, arguments)

        result = asyncio.run(send_request())
        (content,) = result.content
        return content.text if result.is_error else json.loads(content.text)

    return call_as_reader


@pytest.mark.parametrize("name", EXAMPLE_CALLS)
def test_rows_have_a_retraction_flag_and_a_link_to_their_sentence(call_tool, client, name):
    arguments, rows_key, api_request = EXAMPLE_CALLS[name]
    answer = call_tool(name, **arguments)
    assert answer[rows_key]
    if api_request:
        assert answer["total"] == client.get(f"/api/licensed/{api_request}").json["total"]
    for source in [answer] if name == "get_paper" else [row.get("source", row) for row in answer[rows_key]]:
        assert source["retracted"] == (source["id"] == "trial-2005")
        page = client.get(source["url"].partition("#")[0])
        assert page.status_code == 200
        if source.get("sentence"):
            fragment = urlsplit(source["url"]).fragment
            assert f'id="{fragment}"' in page.text
            assert source["sentence"].startswith([source["title"], *ABSTRACT_SENTENCES][int(fragment[1:])])
    assert "url" not in answer or client.get(answer["url"]).status_code == 200


def test_every_count_equals_the_total_of_its_filter(call_tool):
    facets = call_tool("search_papers", query="aspirin")["facets"]
    for value in [values[0] for values in facets.values() if values]:
        assert (
            call_tool("search_papers", query="aspirin", filters=[value["filter"]])["total"] == value["count"]
        )
    statement = call_tool("list_statements", concept="aspirin")["statements"][0]
    assert (
        call_tool("search_papers", filters=[statement["filter"]])["total"] == statement["papers"]["asserted"]
    )


def test_question_gets_answers_and_a_partial_match_gets_related_papers(call_tool):
    answer = call_tool("search_papers", query="What reduces stroke?")["answers"][0]
    assert (answer["answer"], answer["papers"]["asserted"] > 0) == ("aspirin", True)
    result = call_tool("search_papers", query="hypertension zebrafish")
    assert (result["total"], len(result["related"]) > 0) == (0, True)


def test_pages_list_every_paper_once(call_tool, sample):
    paper_ids, page = [], 1
    while page:
        answer = call_tool("search_papers", query="dark matter", page=page, collection=sample)
        paper_ids += [paper["id"] for paper in answer["papers"]]
        page = answer["nextPage"]
    assert len(set(paper_ids)) == len(paper_ids) == answer["total"] > 20


def test_tools_get_what_their_reader_gets(call_tool, set_profile):
    texts = [
        call_tool("search_passages", reader, question="thunder")["passages"][0]["text"]
        for reader in (ANONYMOUS_READER, NETWORK_READER)
    ]
    assert texts[0] is None and "thunder rattled" in texts[1]
    set_profile(export_abstracts=False)
    for name, (arguments, rows_key, _) in EXAMPLE_CALLS.items():
        answer = call_tool(name, **arguments)
        assert answer[rows_key] and not any(sentence[:30] in str(answer) for sentence in ABSTRACT_SENTENCES)
    set_profile(restricted=True)
    for name, (arguments, _, _) in EXAMPLE_CALLS.items():
        assert "--access reader" in call_tool(name, **arguments)
    set_profile(published=False)
    assert "no collection named" in call_tool("search_papers", NETWORK_READER)
    assert call_tool("search_papers", OWNER)["total"] == 6


@pytest.mark.parametrize(
    ("name", "arguments", "expected_message"),
    [
        ("search_papers", {"filters": ["colour:red"]}, "no facet named"),
        ("search_papers", {"page": 0}, "greater than or equal to 1"),
        ("search_papers", {"collection": "../x"}, "The collections are"),
        ("get_paper", {"id": "absent"}, "No paper"),
        ("list_statements", {"concept": "aspirin", "relation": "likes"}, "treats"),
        ("count_findings", {"subject": "aspirin", "object": " "}, "Give both"),
    ],
)
def test_invalid_argument_gives_a_message(call_tool, name, arguments, expected_message):
    assert expected_message in call_tool(name, **arguments)


def test_large_answer_keeps_every_row_and_link(collection):
    rows = [{"url": f"http://localhost/{index}/{'x' * 100}", "sentence": "α1 " * 5000} for index in range(10)]
    text = AnswerBuilder(collection, "").encode({"papers": rows})
    answer = json.loads(text)
    assert estimate_token_count(text.encode()) <= MAX_ANSWER_TOKENS
    assert [row["url"] for row in answer["papers"]] == [row["url"] for row in rows]
    assert "shortened" in answer["notices"][0]


def test_command_serves_read_only_tools_on_stdio_as_an_anonymous_reader(environment, licensed_collection):
    arguments = ["-m", "portal.cli", "mcp", "-c", licensed_collection]

    async def send_requests():
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=environment)
        ) as client:
            return await client.list_tools(), await client.call_tool(
                "search_passages", {"question": "thunder"}
            )

    listing, result = asyncio.run(send_requests())
    assert {tool.name for tool in listing.tools if tool.annotations.read_only_hint} == set(EXAMPLE_CALLS)
    (passage,) = json.loads(result.content[0].text)["passages"]
    assert (passage["id"], passage["pageInPaper"], passage["text"]) == ("closed", 3, None)
