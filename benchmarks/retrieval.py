"""Shared code of the retrieval benchmarks: corpora, queries, nDCG and the BM25 baseline."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.table import read_jsonl
from facetry.settings import Settings
from facetry.text.word_lists import parse_word_set
from indexer.jobs.fingerprint import list_reindex_reasons
from indexer.jobs.import_files import ImportOptions, index_files
from indexer.store.paths import list_collection_names
from indexer.store.store import Store
from portal.search.collection import Collection
from solr_config.connection import connect_to_solr
from solr_config.query import MATCH_ALL, PhraseQuery, TermQuery, match_any_of

ONTOLOGY_PATH = "ontologies/mesh2019.xml.gz"
# Lucene's English stop words, which the published BM25 baselines remove.
STOP_WORDS = parse_word_set(
    "a an and are as at be but by for if in into is it no not of on or such that the their then there these "
    "they this to was will with"
)

JudgedQuery = dict[str, Any]  # "id", "text", and "grades" by paper id or "evidence" texts


@contextmanager
def open_corpus(
    data_directory: Path, settings: Settings, name: str, embeddings: bool = False, allow_stale: bool = False
) -> Iterator[Collection]:
    """Yield the corpus `retrieval/NAME.*` as a collection linked to MeSH, indexing it if necessary.

    An existing collection is reused if no reindex is due, or with `allow_stale` even if one is.
    """
    with connect_to_solr(settings) as solr:
        if not _can_reuse_collection(settings, name, embeddings, allow_stale):
            directory = data_directory / "retrieval"
            paths = [*directory.glob(f"{name}.corpus.*"), *directory.glob(f"{name}.jats.*")]
            index_files(
                settings, name, paths, ImportOptions([str(data_directory / ONTOLOGY_PATH)], embeddings)
            )
        with Collection.open(settings.home, solr, name) as collection:
            yield collection


def index_if_missing(
    settings: Settings, name: str, paths: Sequence[Path], ontology_paths: Sequence[Path] = ()
) -> None:
    """Index `paths` with `ontology_paths` as the collection `name`, unless that collection exists."""
    if name not in list_collection_names(settings.home):
        index_files(settings, name, paths, ImportOptions([*map(str, ontology_paths)]))


def read_queries(data_directory: Path, name: str) -> list[JudgedQuery]:
    """Return the queries of the corpus `name`, with their relevance judgments."""
    return read_jsonl(data_directory / "retrieval" / f"{name}.queries.jsonl.gz")


def compute_ndcg(ranking: Sequence[str], grades: Mapping[str, int], depth: int = 10) -> float:
    """Return the nDCG of the paper ids `ranking` at `depth`. The gain is the grade, as in trec_eval."""

    def compute_dcg(gains: Sequence[int]) -> float:
        return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains[:depth], 1))

    ideal_dcg = compute_dcg(sorted(grades.values(), reverse=True))
    return compute_dcg([grades.get(paper_id, 0) for paper_id in ranking]) / ideal_dcg


def rank_with_bm25(collection: Collection, text: str, limit: int) -> list[str]:
    """Return the ids of the top `limit` papers for `text`, by BM25 on title and abstract as one field."""
    return [row["paperId"] for row in search_bm25_rows(collection, text, limit, abstracts_only=True)]


def search_bm25_rows(
    collection: Collection, text: str, limit: int, abstracts_only: bool = False
) -> list[dict[str, Any]]:
    """Return the `paperId` and `content` of the top `limit` passages for `text`, by BM25."""
    words = [word for word in re.findall(r"\w+(?:['’.]\w+)*", text.lower()) if word not in STOP_WORDS]
    return collection.generation.search_rows(
        "passage",
        match_any_of(PhraseQuery("content", word) for word in words),
        fields=["paperId", "content"],
        limit=limit,
        filter=TermQuery("passageOrder", "0") if abstracts_only else MATCH_ALL,
    )


def _can_reuse_collection(settings: Settings, name: str, needs_embeddings: bool, allow_stale: bool) -> bool:
    """Return True if the collection `name` is completely indexed and, unless `allow_stale`, up to date."""
    if name not in list_collection_names(settings.home):
        return False
    with Store.open(settings.home, name) as store:
        if not store.generation or store.list_pending_paper_ids():
            return False
        if needs_embeddings and not store.profile.embedding_model:
            return False
        return allow_stale or not list_reindex_reasons(store)
