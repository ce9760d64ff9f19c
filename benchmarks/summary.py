"""Concept summaries against MedlinePlus's descriptions: stemmed ROUGE recall of the first 200 words."""

import random
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple
from urllib.parse import quote

import numpy as np
from msgspec import structs
from rouge_score.rouge_scorer import RougeScorer
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from benchmarks.retrieval import ONTOLOGY_PATH, index_if_missing
from benchmarks.table import ResultTable, read_jsonl
from facetry.settings import Settings
from indexer.publish.rows import list_object_keys
from portal.features.concept import resolve_object_key
from portal.features.summary.aspects import OTHER_ASPECT
from portal.features.summary.relation_queries import SentenceText
from portal.features.summary.sentence_selection import (
    SentenceCandidate,
    limit_candidates,
    score_position,
    select_sentences,
)
from portal.features.summary.service import DEFAULT_SUMMARY_LENGTH, SummaryRequest, summarize_concept
from portal.search.collection import Collection
from portal.search.executor import iter_paper_ids
from portal.search.plan import SearchPlan
from portal.search.state import Search
from portal.web.app import create_app
from solr_config.client import SolrClient
from solr_config.connection import connect_to_solr

COLLECTION_NAME = "pubmed"
WORD_LIMIT = 200
MEASURES = ("rouge1", "rouge2", "rougeL")
RANDOM_DRAW_COUNT = 10  # of the random baseline
REPEAT_COUNT = 21  # of each timed page
BM25_K, BM25_B, BM25_WEIGHT, SIMILARITY_PENALTY = 2.0, 0.75, 0.75, 3.0  # the published method's


class TopicSentence(NamedTuple):
    """A sentence of a topic's paper. The title has `sentence_index` 0."""

    text: str
    paper_id: str
    sentence_index: int
    move: str
    mentions_concept: bool


class SummaryTopic(NamedTuple):
    """A concept, with every sentence of the papers that name it and are not retracted."""

    key: str
    plan: SearchPlan
    sentences: list[TopicSentence]

    @property
    def mentioning_sentences(self) -> list[TopicSentence]:
        return [sentence for sentence in self.sentences if sentence.mentions_concept]


# Returns summaries as lists of sentences, best first: one, or one for each draw of a random method.
Summarizer = Callable[[SummaryTopic], list[list[str]]]


def summarize_with_facetry(topic: SummaryTopic, **overrides: bool) -> list[list[str]]:
    """Return Facetry's summary, with `overrides` applied to the request."""
    request = structs.replace(SummaryRequest(topic.key), **overrides)
    return [[sentence.text for sentence in summarize_concept(request, topic.plan).sentences]]


def summarize_without_relations(topic: SummaryTopic) -> list[list[str]]:
    """Return Facetry's selection, by position and style scores, among all sentences that name the concept."""
    ids_with_title_mention = {
        sentence.paper_id for sentence in topic.mentioning_sentences if not sentence.sentence_index
    }
    texts = {
        str(index): SentenceText(sentence.text, sentence.paper_id in ids_with_title_mention)
        for index, sentence in enumerate(topic.mentioning_sentences)
    }
    candidates = [
        SentenceCandidate(
            str(index),
            sentence.paper_id,
            OTHER_ASPECT,
            score_position(sentence.sentence_index, sentence.move),
        )
        for index, sentence in enumerate(topic.mentioning_sentences)
        if sentence.sentence_index
    ]
    return [
        [
            texts[sentence.id].text
            for sentence in select_sentences(
                topic.key, limit_candidates(candidates), texts, DEFAULT_SUMMARY_LENGTH, min_score=-np.inf
            )
        ]
    ]


def summarize_with_shang(topic: SummaryTopic, use_relations: bool) -> list[list[str]]:
    """Return a summary by steps 3 and 4 of Shang et al.: BM25 and position, then a similarity penalty."""
    summary = summarize_concept(SummaryRequest(topic.key), topic.plan)
    texts = [sentence.text for sentence in topic.sentences]
    counter = CountVectorizer(stop_words="english")
    counts = counter.fit_transform(texts).tocsc()
    lengths = np.asarray(counts.sum(axis=1))
    position_scores = np.array(
        [sentence.move in ("title", "background", "conclusion") for sentence in topic.sentences]
    )
    scores = np.full(len(texts), -np.inf)
    relation_labels = [relation.label for relation in summary.relations] if use_relations else []
    for query in relation_labels or [summary.label]:
        tf = counts[:, counter.transform([query]).indices].toarray()
        sentence_counts = (tf > 0).sum(axis=0)
        idf = np.log(1 + (len(texts) - sentence_counts + 0.5) / (sentence_counts + 0.5))
        bm25 = (
            idf * tf * (BM25_K + 1) / (tf + BM25_K * (1 - BM25_B + BM25_B * lengths / lengths.mean()))
        ).sum(axis=1)
        combined_scores = BM25_WEIGHT * bm25 / (bm25.max() or 1) + (1 - BM25_WEIGHT) * position_scores
        top_indexes = np.argsort(-combined_scores, kind="stable")[: 5 if use_relations else None]
        scores[top_indexes] = np.maximum(scores[top_indexes], combined_scores[top_indexes])
    vectors = _compute_tfidf(texts)
    selected_texts: list[str] = []
    while np.isfinite(scores).any() and sum(len(text.split()) for text in selected_texts) < WORD_LIMIT:
        best_index = int(scores.argmax())
        selected_texts.append(texts[best_index])
        scores -= SIMILARITY_PENALTY * (vectors @ vectors[best_index].T).toarray().ravel()
        scores[best_index] = -np.inf
    return [selected_texts]


def summarize_with_lexrank(topic: SummaryTopic) -> list[list[str]]:
    """Rank sentences by PageRank over the pairs whose cosine is above 0.1 (Erkan and Radev 2004)."""
    texts = [sentence.text for sentence in topic.mentioning_sentences]
    vectors = _compute_tfidf(texts)
    links = ((vectors @ vectors.T) > 0.1).astype(float)
    degrees, ranks = np.maximum(np.asarray(links.sum(axis=1)).ravel(), 1), np.ones(len(texts))
    for _ in range(50):
        ranks = 0.15 + 0.85 * (links @ (ranks / degrees))
    return [_sort_by_score(texts, ranks)]


def summarize_with_centroid(topic: SummaryTopic) -> list[list[str]]:
    """Rank sentences by their similarity to the mean TF-IDF vector."""
    texts = [sentence.text for sentence in topic.mentioning_sentences]
    vectors = _compute_tfidf(texts)
    return [_sort_by_score(texts, vectors @ np.asarray(vectors.mean(axis=0)).ravel())]


def summarize_with_lead(topic: SummaryTopic) -> list[list[str]]:
    """Return the first sentence of each abstract, the best match first."""
    return [[sentence.text for sentence in topic.sentences if sentence.sentence_index == 1]]


def summarize_at_random(topic: SummaryTopic) -> list[list[str]]:
    """Return RANDOM_DRAW_COUNT random orders of the sentences that name the concept."""
    texts = [sentence.text for sentence in topic.mentioning_sentences if sentence.sentence_index]
    return [
        random.Random(seed).sample(texts, min(len(texts), WORD_LIMIT)) for seed in range(RANDOM_DRAW_COUNT)
    ]


SUMMARIZERS: dict[str, Summarizer] = {
    "Facetry": summarize_with_facetry,
    "Facetry without expansion": partial(summarize_with_facetry, expand_graph=False),
    "Facetry without the generality filter": partial(summarize_with_facetry, filter_generic_objects=False),
    "Facetry without redundancy removal": partial(summarize_with_facetry, penalize_redundancy=False),
    "Facetry without relations": summarize_without_relations,
    "Shang et al., on Facetry's graph": partial(summarize_with_shang, use_relations=True),
    "Shang et al. without relations": partial(summarize_with_shang, use_relations=False),
    "random sentences": summarize_at_random,
    "LexRank": summarize_with_lexrank,
    "centroid": summarize_with_centroid,
    "lead": summarize_with_lead,
}


def run(data_directory: Path, settings: Settings) -> list[ResultTable]:
    """Return the ROUGE scores of every summarizer, and the latency of the summary pages."""
    references = read_jsonl(data_directory / "summaries" / "references.jsonl")
    with connect_to_solr(settings) as solr:
        index_if_missing(
            settings, COLLECTION_NAME, [data_directory / COLLECTION_NAME], [data_directory / ONTOLOGY_PATH]
        )
        with Collection.open(settings.home, solr, COLLECTION_NAME) as collection:
            topics = [_load_topic(reference["mesh_id"], collection) for reference in references]
            scores = {
                name: np.array(
                    [
                        compute_rouge(reference["reference"], method(topic))
                        for reference, topic in zip(references, topics, strict=True)
                    ]
                )
                for name, method in SUMMARIZERS.items()
            }
        largest_topic = max(topics, key=lambda topic: len(topic.sentences))
        latency_table = _measure_page_latency(largest_topic.key, settings, solr)
    facetry_scores = scores["Facetry"][:, 0]
    rows: list[list[str | int | float]] = [
        [
            name,
            *map(float, method_scores.mean(axis=0)),
            f"{facetry_scores.mean() / method_scores[:, 0].mean() - 1:+.1%}",
            int((facetry_scores > method_scores[:, 0]).sum()),
            float(method_scores[1::2, 0].mean()),
        ]
        for name, method_scores in scores.items()
    ]
    # The weights were chosen on the first, third, fifth... condition; the others are held out.
    columns = (
        "method",
        "ROUGE-1",
        "ROUGE-2",
        "ROUGE-L",
        "Facetry's lead",
        "conditions that Facetry wins",
        "ROUGE-1, held out",
    )
    return [
        ResultTable(f"Summaries of {len(topics)} conditions: recall in {WORD_LIMIT} words", columns, rows),
        latency_table,
    ]


def compute_rouge(reference: str, summaries: Sequence[Sequence[str]]) -> list[float]:
    """Return the mean recall of `summaries` against `reference`, for each of MEASURES."""
    scorer = RougeScorer(MEASURES, use_stemmer=True)
    truncated_summaries = (" ".join(" ".join(texts).split()[:WORD_LIMIT]) for texts in summaries)
    summary_scores = [scorer.score(reference, summary) for summary in truncated_summaries]
    return [fmean(scores[measure].recall for scores in summary_scores) for measure in MEASURES]


def _measure_page_latency(key: str, settings: Settings, solr: SolrClient) -> ResultTable:
    """Return the median latency of three uncached pages of `key`.

    The requests alternate, so that a change in machine load affects the pages equally.
    """
    client = create_app(settings, solr).test_client()
    pages = {
        "results page": f"search?q={quote(key)}",
        "summary page": f"summary?concept={quote(key)}",
        "concept page": f"concept/{quote(key)}",
    }
    times: dict[str, list[float]] = {name: [] for name in pages}
    for name in [*pages] * REPEAT_COUNT:
        summarize_concept.cache_clear()
        start = time.perf_counter()
        if client.get(f"/{COLLECTION_NAME}/{pages[name]}").status_code != 200:
            raise RuntimeError(f"The {name} failed.")
        times[name].append(1000 * (time.perf_counter() - start))
    results_page_time = median(times["results page"])
    rows = [
        (name, round(median(page_times)), median(page_times) / results_page_time)
        for name, page_times in times.items()
    ]
    return ResultTable(f"Uncached pages of {key}", ("page", "median ms", "times the results page"), rows)


def _load_topic(mesh_id: str, collection: Collection) -> SummaryTopic:
    """Return the concept with `mesh_id` and the sentences of its papers."""
    key = resolve_object_key(mesh_id, collection.catalog)
    papers = collection.catalog.get_papers(iter_paper_ids(SearchPlan(collection, Search(f'concept:"{key}"'))))
    sentences = [
        TopicSentence(sentence.text, paper.id, index, sentence.move or "", key in list_object_keys(sentence))
        for paper in papers
        if not paper.record.retracted
        for index, sentence in enumerate(paper.annotation.sentences)
    ]
    return SummaryTopic(key, SearchPlan(collection, Search()), sentences)


def _compute_tfidf(texts: Sequence[str]) -> csr_matrix:
    return TfidfVectorizer(stop_words="english").fit_transform(texts)


def _sort_by_score(texts: Sequence[str], scores: Iterable[float]) -> list[str]:
    """Return the distinct `texts`, the highest of `scores` first."""
    return list(dict.fromkeys(text for _, text in sorted(zip(scores, texts, strict=True), reverse=True)))
