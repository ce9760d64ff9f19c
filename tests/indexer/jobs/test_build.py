"""A full build in worker processes, and the recovery from a damaged catalog."""

import gc
import os
from dataclasses import replace
from functools import partial

import pytest

from facetry.errors import FacetryError
from indexer.catalog.reader import get_catalog_path, open_live_catalog
from indexer.classification.fields import FIELD_MODEL_NAME
from indexer.jobs import build, process_pool
from indexer.jobs.import_files import index_files, publish_pending
from indexer.jobs.sample import index_sample
from indexer.jobs.verify import verify_collection
from indexer.publish import generations
from indexer.store.store import Store


def read_catalog_content(settings, name):
    """Return the annotations, studies, object counts and field model of the collection `name`."""
    with Store.open(settings.home, name) as store, open_live_catalog(store) as catalog:
        papers = catalog.get_papers(catalog.list_paper_ids())
        objects = catalog.execute("SELECT * FROM object").fetchall()
        model = catalog.get_model(FIELD_MODEL_NAME)
    return [(paper.annotation, paper.study) for paper in papers], objects, model


def test_parallel_build_with_merged_segments_equals_serial_build(home_settings, sample, name, monkeypatch):
    monkeypatch.setattr(process_pool, "MIN_PAPERS_PER_PROCESS", 10)
    monkeypatch.setattr(build, "MIN_MERGED_PAPER_COUNT", 1)
    monkeypatch.setattr(build, "SEND_BATCH_SIZE", 10)
    index_sample(replace(home_settings, worker_count=2), name)
    assert read_catalog_content(home_settings, name) == read_catalog_content(home_settings, sample)
    assert verify_collection(home_settings, name).remaining == []


def test_index_rebuilds_an_empty_catalog(home_settings, solr, name, jsonl, monkeypatch):
    monkeypatch.setattr(generations, "SWITCH_GRACE_SECONDS", 0)
    index_files(home_settings, name, [jsonl({"id": "a", "title": "Dark matter in dwarf galaxies"})])
    gc.collect()  # closes the build's connections, whose journal would mask the damage
    with Store.open(home_settings.home, name) as store:
        get_catalog_path(store, store.generation).write_bytes(b"")
    publish_pending(home_settings, name)
    assert len(read_catalog_content(home_settings, name)[0]) == 1


def test_killed_worker_raises_an_error_that_names_the_cause():
    paper_count = 2 * process_pool.MIN_PAPERS_PER_PROCESS
    with (
        process_pool.WorkerPool(partial(os._exit, 1), 2, paper_count) as pool,
        pytest.raises(FacetryError, match="worker process was killed"),
    ):
        list(pool.map(max, range(100), 1))
