"""Ranks and screens the reviews through the evidence API, in one collection with MeSH."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask.testing import FlaskClient

from benchmarks.retrieval import ONTOLOGY_PATH
from benchmarks.reviews.protocol import (
    BATCH_SIZE,
    RECALL_DEPTHS,
    SCREENING_COLUMNS,
    Review,
    build_review_table,
    compute_recall,
    evaluate_ranker,
    read_reviews,
)
from benchmarks.table import ResultTable
from facetry.settings import Settings
from indexer.jobs.import_files import ImportOptions, index_files
from indexer.store.papers import resolve_identifier
from indexer.store.paths import list_collection_names
from indexer.store.store import Store
from portal.search.state import MAX_LIMIT
from portal.web.app import create_app
from solr_config.connection import connect_to_solr

COLLECTION_NAME = "reviews"
RECORD_FIELDS = ("id", "title", "abstract", "year", "doi", "pmid")


class ReviewSearch:
    """Calls the evidence API with the title of `review`, under the filter of its candidates.

    The index merges duplicate records into one paper, so each of those records gets that paper's rank.
    """

    def __init__(self, client: FlaskClient, store: Store, review: Review) -> None:
        self._client, self._review = client, review
        self._paper_id_by_record = {
            record["id"]: paper_id
            for record in review.records
            for paper_id in resolve_identifier(store, record["id"])[:1]
        }
        self._record_ids_by_paper: dict[str, list[str]] = {}
        for record_id, paper_id in self._paper_id_by_record.items():
            self._record_ids_by_paper.setdefault(paper_id, []).append(record_id)

    def rank_from_title(self, record_count: int) -> list[str]:
        """Return the ids of at least the first `record_count` records, without any label."""
        pages = range(1, math.ceil(record_count / MAX_LIMIT) + 1)
        return [record_id for page in pages for record_id in self._search(limit=MAX_LIMIT, page=page)]

    def rank_with_labels(self, included: list[str], excluded: list[str]) -> list[str]:
        """Return the ids of the next records to screen. Duplicates of a marked paper are first."""
        relevant = dict.fromkeys(self._get_paper_ids(included))
        irrelevant = [paper_id for paper_id in self._get_paper_ids(excluded) if paper_id not in relevant]
        screened_ids = {*included, *excluded}
        duplicates = [
            record_id
            for record_id in self._get_record_ids([*relevant, *irrelevant])
            if record_id not in screened_ids
        ]
        return duplicates + self._search(limit=BATCH_SIZE, relevant=list(relevant), irrelevant=irrelevant)

    def _search(self, **parameters: object) -> list[str]:
        body = {"statement": self._review.title, "f": f"subject:{self._review.name}", "retracted": True}
        response = self._client.post(f"/api/{COLLECTION_NAME}/evidence", json=body | parameters)
        return self._get_record_ids([paper["id"] for paper in response.get_json()["papers"]])

    def _get_paper_ids(self, record_ids: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(filter(None, map(self._paper_id_by_record.get, record_ids))))

    def _get_record_ids(self, paper_ids: Sequence[str]) -> list[str]:
        return [
            record_id for paper_id in paper_ids for record_id in self._record_ids_by_paper.get(paper_id, ())
        ]


def evaluate_reviews(data_directory: Path, settings: Settings) -> list[ResultTable]:
    """Return the tables of recall from the title alone, and of screening with labels."""
    reviews, title_scores, screening_scores = read_reviews(data_directory), {}, {}
    if COLLECTION_NAME not in list_collection_names(settings.home):
        _index_reviews(reviews, data_directory, settings)
    with connect_to_solr(settings) as solr, Store.open(settings.home, COLLECTION_NAME) as store:
        client = create_app(settings, solr).test_client()
        for review in reviews:
            search = ReviewSearch(client, store, review)
            ranking = search.rank_from_title(math.ceil(RECALL_DEPTHS[0] * len(review.records)))
            title_scores[review.name] = [compute_recall(review, ranking, RECALL_DEPTHS[0])]
            screening_scores[review.name] = evaluate_ranker(review, search.rank_with_labels)
    return [
        build_review_table("From the title alone", SCREENING_COLUMNS[1:2], reviews, title_scores),
        build_review_table("With labels fed back", SCREENING_COLUMNS, reviews, screening_scores),
    ]


def _index_reviews(reviews: Sequence[Review], data_directory: Path, settings: Settings) -> None:
    """Index the records of `reviews`, each with the names of its reviews as subjects."""
    records_by_id: dict[str, dict[str, Any]] = {}
    for review in reviews:
        for record in review.records:
            fields: dict[str, Any] = {name: record[name] for name in RECORD_FIELDS} | {"subjects": []}
            records_by_id.setdefault(record["id"], fields)["subjects"].append(review.name)
    lines = (json.dumps(record) + "\n" for record in records_by_id.values())
    with TemporaryDirectory() as directory:
        (path := Path(directory, "reviews.jsonl")).write_text("".join(lines))
        index_files(settings, COLLECTION_NAME, [path], ImportOptions([str(data_directory / ONTOLOGY_PATH)]))
