"""A harvest into a collection, from a local stub of an OAI-PMH repository."""

from indexer.jobs.corrections import undo_import
from indexer.jobs.harvest import harvest_papers
from indexer.sources.harvest.request import HarvestRequest
from indexer.store.harvest_checkpoints import HarvestCheckpoint, load_checkpoint, save_checkpoint
from indexer.store.importer import Importer
from tests.indexer.sources.harvest.replays import make_oai_response


def make_numbered_page(numbers, token="", deleted_numbers=()):
    """Return a ListRecords response with a record for each of `numbers`, and deletions."""
    records = "".join(
        f"<record><header><identifier>oai:x:{number}</identifier></header>"
        f"<metadata><dc><title>Dark matter {number}</title></dc></metadata></record>"
        for number in numbers
    )
    records += "".join(
        f'<record><header status="deleted"><identifier>oai:x:{number}</identifier></header></record>'
        for number in deleted_numbers
    )
    return make_oai_response(
        f"<ListRecords>{records}<resumptionToken>{token}</resumptionToken></ListRecords>"
    )


def test_harvest_resumes_applies_deletions_and_refetches_an_undone_import(
    facetry, home_settings, client, name, stub_server
):
    def list_paper_numbers():
        """Return the number in the title of each published paper."""
        return sorted(paper["title"][-1] for paper in client.get(f"/api/{name}/search").json["papers"])

    def run_harvest():
        return harvest_papers(
            home_settings, name, HarvestRequest("oai", url=stub_server.url), wait=lambda seconds: None
        )

    stub_server.queued_responses = [make_numbered_page("12", "next"), (403, "No", {})]
    process = facetry("-c", name, "harvest", "oai", stub_server.url, fails=True)
    assert "2 added" in process.stdout
    assert "incomplete" in process.stderr
    assert list_paper_numbers() == ["1", "2"]

    stub_server.respond = lambda parameters: make_numbered_page(
        "3" if "resumptionToken" in parameters else "", deleted_numbers="1"
    )
    second_result = run_harvest()
    assert (second_result.service_error, list_paper_numbers()) == (None, ["2", "3"])
    assert run_harvest().import_id is None
    assert stub_server.requests[-1]["from"] == "2024-05-16"

    undo_import(home_settings, name, second_result.import_id)
    assert list_paper_numbers() == ["1", "2"]
    run_harvest()
    assert list_paper_numbers() == ["2", "3"]


def test_undoing_an_earlier_run_resets_the_harvest_state(store):
    for state in "abc":
        save_checkpoint(
            store, "h", load_checkpoint(store, "h").with_import(Importer(store, "h").import_id, state)
        )
    store.connection.execute("DELETE FROM import WHERE id = 2")
    assert load_checkpoint(store, "h") == HarvestCheckpoint("", (1, 3))
