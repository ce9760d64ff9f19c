"""One real Solr and one published sample for the whole run."""

import itertools
import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest

from facetry.settings import Settings
from indexer.jobs.sample import index_sample
from portal.search.collection import Collection
from portal.web.app import create_app
from solr_config.connection import connect_to_solr

_counter = itertools.count(1)


@pytest.fixture(scope="session")
def home_settings(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    return replace(
        Settings.from_environment(), home=home, solr_url=None, shard_count=1, replica_count=1, solr_heap="1g"
    )


@pytest.fixture(scope="session")
def solr(home_settings):
    with connect_to_solr(home_settings) as solr:
        yield solr


@pytest.fixture(scope="session")
def sample(home_settings, solr):
    """The name of the collection that holds the bundled sample. Tests leave it unchanged."""
    return index_sample(home_settings, "papers")


@pytest.fixture
def collection(home_settings, solr, sample):
    with Collection.open(home_settings.home, solr, sample) as sample_collection:
        yield sample_collection


@pytest.fixture(scope="session")
def app(home_settings, solr, sample):
    return create_app(home_settings, solr)


@pytest.fixture
def client(app):
    return app.test_client()


@pytest.fixture
def name():
    """A collection name that no other test uses."""
    return f"c{next(_counter)}"


@pytest.fixture(scope="session")
def environment(home_settings, solr):
    """The process environment for a command that uses the shared home."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("FACETRY_")}
    return inherited | {"FACETRY_HOME": str(home_settings.home), "FACETRY_CACHE": str(home_settings.cache)}


@pytest.fixture(scope="session")
def facetry(environment):
    """A function that runs the command in the shared home. It must succeed unless `fails`, with no
    traceback."""

    def run_facetry(*arguments, fails=False, **variables):
        command = [sys.executable, "-m", "portal.cli", *map(str, arguments)]
        process = subprocess.run(
            command, env=environment | variables, capture_output=True, text=True, timeout=600
        )
        assert "Traceback" not in process.stderr, process.stderr
        assert bool(process.returncode) == fails, process.stderr
        return process

    return run_facetry


@pytest.fixture
def jsonl(tmp_path):
    """A function that writes records to a new JSON Lines file and returns its path."""

    def write_jsonl(*records):
        path = tmp_path / f"papers-{next(_counter)}.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
        return path

    return write_jsonl
