"""Recovery from SIGKILL of the indexer or of Solr at each stage, in a home with a separate Solr."""

import itertools
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from facetry.settings import Settings
from indexer.annotate.pipeline import PaperParser
from indexer.jobs.build import ANNOTATE_BATCH_SIZE
from indexer.jobs.import_files import index_files
from indexer.jobs.verify import verify_collection
from indexer.publish import generations
from indexer.store.store import Store
from portal.web.app import create_app
from solr_config.connection import connect_to_solr
from solr_config.generation import CHILD_CORES, Generation
from solr_config.server import jvm
from solr_config.server.lifecycle import is_solr_running, restart_solr_if_crashed

COLLECTION_NAME = "papers"
PAPER_IDS = [f"p{number}" for number in range(ANNOTATE_BATCH_SIZE + 12)]
CRASH_SCRIPT_PATH = Path(__file__).parents[2] / "crash.py"
_revision_numbers = itertools.count(1)

# Incremental updates alternate with full builds, so that they never accumulate enough to force a rebuild.
CRASH_SCENARIOS = [
    ("indexer", "full", "reading"),
    ("indexer", "incremental", "reading"),
    ("indexer", "full", "annotating"),
    ("indexer", "incremental", "annotating"),
    ("indexer", "full", "children"),
    ("indexer", "incremental", "children"),
    ("indexer", "full", "documents"),
    ("indexer", "incremental", "documents"),
    ("indexer", "full", "committed"),
    ("indexer", "incremental", "committed"),
    ("indexer", "full", "switched"),
    ("indexer", "full", "aliased"),
    ("solr", "full", "annotating"),
    ("solr", "incremental", "children"),
    ("solr", "full", "children"),
    ("solr", "incremental", "documents"),
    ("solr", "full", "documents"),
    ("solr-restarted", "incremental", "children"),
    ("solr", "full", "switched"),
]


class CollectionDriver:
    """Indexes and searches one collection, in this process or in a child process."""

    def __init__(self, settings, solr):
        self.settings, self.client = settings, create_app(settings, solr).test_client()

    def write_revision(self, paper_ids):
        """Write a file in which `paper_ids` contain a new marker word, and return the marker and the path."""
        marker = f"quokka{'x' * next(_revision_numbers)}"
        path = self.settings.home / f"{marker}.jsonl"
        abstract = f"The {marker} heats dark matter."
        papers = (
            {"id": paper_id, "title": f"Dark matter in halo {paper_id}", "abstract": abstract}
            for paper_id in paper_ids
        )
        path.write_text("\n".join(map(json.dumps, papers)))
        return marker, path

    def index_file(self, path):
        index_files(self.settings, COLLECTION_NAME, [path])

    def start_python(self, *arguments):
        """Start Python with `arguments` in this home, and return the process."""
        overrides = {"FACETRY_HOME": str(self.settings.home), "FACETRY_SOLR_URL": "", "FACETRY_WORKERS": "1"}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([sys.executable, *map(str, arguments)], env=os.environ | overrides, **pipes)

    def search(self, query, **parameters):
        """Return the API's response to `query`, with every matching paper."""
        query_string = {"q": query, "limit": 200, **parameters}
        response = self.client.get(f"/api/{COLLECTION_NAME}/search", query_string=query_string)
        assert response.status_code == 200, response.text
        assert response.json["total"] == len(response.json["papers"])
        return response.json

    def search_ids(self, query, **parameters):
        return {paper["id"] for paper in self.search(query, **parameters)["papers"]}

    def get_generation_number(self):
        with Store.open(self.settings.home, COLLECTION_NAME) as store:
            return store.generation


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    settings = replace(
        Settings.from_environment(),
        home=tmp_path_factory.mktemp("crashes"),
        solr_url=None,
        shard_count=1,
        replica_count=1,
        solr_heap="1g",
        worker_count=1,
    )
    with connect_to_solr(settings) as solr:
        driver = CollectionDriver(settings, solr)
        driver.index_file(driver.write_revision(PAPER_IDS)[1])
        yield driver


@pytest.fixture
def parsed_texts(monkeypatch):
    """The texts that this process parses."""
    texts, parse = [], PaperParser.parse
    monkeypatch.setattr(
        PaperParser, "parse", lambda parser, batch: texts.extend(batch) or parse(parser, batch)
    )
    monkeypatch.setattr(generations, "SWITCH_GRACE_SECONDS", 0)
    return texts


@pytest.mark.parametrize(("target", "build_kind", "stage"), CRASH_SCENARIOS)
def test_crash_loses_no_paper_and_the_next_run_recovers(driver, parsed_texts, target, build_kind, stage):
    published_ids, generation_number = driver.search_ids("dark matter"), driver.get_generation_number()
    ids = sorted(published_ids) if build_kind == "full" else [PAPER_IDS[0], f"new-{target}-{stage}"]
    marker, path = driver.write_revision(ids)

    child = driver.start_python(CRASH_SCRIPT_PATH, target, stage, "index", path)
    output = child.communicate(timeout=600)[0]
    assert "killing" in output
    assert "Traceback" not in output
    if target == "indexer":
        assert child.returncode == -signal.SIGKILL
    else:
        assert child.returncode == 1
        assert is_solr_running(driver.settings) == (target == "solr-restarted")
        restart_solr_if_crashed(driver.settings)  # as a running portal does

    assert driver.search_ids("dark matter") >= published_ids >= set(PAPER_IDS)
    assert driver.search_ids("dark matter", engine="intersect") >= published_ids
    if build_kind == "full":
        assert driver.search_ids(marker) == (set(ids) if stage in ("switched", "aliased") else set())

    driver.index_file(path)
    assert driver.search_ids(marker) == set(ids)
    assert verify_collection(driver.settings, COLLECTION_NAME).remaining == []
    assert (driver.get_generation_number() == generation_number) == (build_kind == "incremental")
    cached_count_by_stage = {
        "reading": 0,
        "annotating": ANNOTATE_BATCH_SIZE if target == "indexer" else len(ids),
    }
    assert len(parsed_texts) == max(0, len(ids) - cached_count_by_stage.get(stage, len(ids)))


def test_solr_killed_during_replica_creation_adds_no_duplicate_replica(driver):
    def count_replicas():
        status = solr.call_admin_api("collections", {"action": "CLUSTERSTATUS"})["cluster"]["collections"]
        child_names = status.keys() & map(generation.get_core_name, CHILD_CORES)
        return [len(status[name]["shards"]["shard1"]["replicas"]) for name in child_names]

    with connect_to_solr(driver.settings) as solr, ThreadPoolExecutor() as executor:
        generation = Generation(solr, "unfinished", "ab", 1)
        creation = executor.submit(generation.create, 1, 1)
        while not (creation.done() or any(count_replicas())):
            pass
        jvm.terminate_jvm(driver.settings.home / "solr", signal.SIGKILL)
        creation.exception()
        restart_solr_if_crashed(driver.settings)
        assert max(count_replicas()) == 1

        next_generation = replace(generation, number=2)
        next_generation.drop_stale_collections()
        assert next_generation.list_stale_collections() == []


def test_search_during_rebuild_reads_exactly_one_generation(driver):
    paper_ids = driver.search_ids("")
    old_marker, path = driver.write_revision(paper_ids)
    driver.index_file(path)
    new_marker, path = driver.write_revision(paper_ids)
    observed_markers = []

    def check_search():
        response = driver.search("dark matter")
        terms = {value["label"]: value["count"] for value in response["facets"]["sentenceTerm"]}
        (marker,) = {old_marker, new_marker} & set(terms)
        assert response["total"] == terms[marker] == len(paper_ids)
        assert all(f"{marker} heats" in json.dumps(paper) for paper in response["papers"])
        observed_markers.append(marker)

    check_search()
    with driver.start_python("-m", "portal.cli", "index", path) as child:
        while child.poll() is None:
            check_search()
    check_search()
    assert child.returncode == 0
    assert [marker for marker, _ in itertools.groupby(observed_markers)] == [old_marker, new_marker]
