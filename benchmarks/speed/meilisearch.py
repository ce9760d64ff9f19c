"""Meilisearch over a collection's papers, with year, author and subject facets. Its index is reused."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import batched
from typing import Any
from urllib.parse import urlencode

from benchmarks.speed.programs import ServerProcess, run_server_process
from facetry.errors import SetupError
from facetry.settings import Settings
from indexer.catalog.partial_papers import get_partial_papers
from indexer.catalog.reader import Catalog, open_live_catalog
from indexer.store.store import Store
from portal.render.exports.reference import Reference

FACET_NAMES = ("year", "author", "subject")
INDEX_SETTINGS = {
    "searchableAttributes": ["title", "abstract"],
    "filterableAttributes": FACET_NAMES,
    "faceting": {"maxValuesPerFacet": 10, "sortFacetValuesBy": {"*": "count"}},
}
BATCH_SIZE = 10_000


def build_search_path(text: str) -> str:
    """Return the path of the first 20 papers that have every word of `text`, with the three facets."""
    parameters = {"q": text, "limit": 20, "matchingStrategy": "all", "facets": ",".join(FACET_NAMES)}
    return f"/indexes/papers/search?{urlencode(parameters)}"


@contextmanager
def run_meilisearch(settings: Settings, name: str) -> Iterator[ServerProcess]:
    """Serve the papers of the collection `name` on loopback, after indexing them if needed."""
    if not (program := shutil.which("meilisearch")):
        raise SetupError("`meilisearch` is not on the PATH. conda-forge has it.")
    directory = settings.home / "meilisearch" / name
    options = ["--no-analytics", "--db-path", f"{directory}/data", "--dump-dir", f"{directory}/dumps"]
    with run_server_process([program, *options], settings, "/health", "--http-addr=127.0.0.1:") as server:
        with Store.open(settings.home, name) as store, open_live_catalog(store) as catalog:
            if server.get("/indexes/papers/stats").json().get("numberOfDocuments") != catalog.paper_count:
                _index_papers(server, catalog)
        yield server


def _index_papers(server: ServerProcess, catalog: Catalog) -> None:
    """Replace the index with the papers of `catalog`, and wait until it is searchable."""

    def submit_task(method: str, path: str, body: object = None) -> Any:
        response = server.session.request(method, f"{server.address}/indexes/papers{path}", json=body)
        response.raise_for_status()
        return response.json()["taskUid"]

    submit_task("DELETE", "")
    task_ids = [submit_task("PATCH", "/settings", INDEX_SETTINGS)]
    for batch_index, paper_ids in enumerate(batched(catalog.list_paper_ids(), BATCH_SIZE, strict=False)):
        documents = [
            {
                "id": index,
                "title": paper.title,
                "abstract": Reference(paper, "", with_abstract=True).abstract,
                "year": paper.record.year,
                "author": [author.name for author in paper.record.authors],
                "subject": paper.record.subjects,
            }
            for index, paper in enumerate(
                get_partial_papers(catalog, paper_ids, "text"), batch_index * BATCH_SIZE
            )
        ]
        task_ids.append(submit_task("POST", "/documents?primaryKey=id", documents))
    for task_id in task_ids:
        while (task := server.get(f"/tasks/{task_id}").json())["status"] in ("enqueued", "processing"):
            time.sleep(1)
        if task["status"] != "succeeded":
            raise RuntimeError(f"Meilisearch could not index the papers: {task['error']}")
