"""The evidence finder's recall at 200 on drug class reviews, and its ranking and explanations on SciFact."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import mean, median
from typing import Any

from benchmarks.retrieval import JudgedQuery, compute_ndcg, open_corpus, rank_with_bm25, read_queries
from benchmarks.splits import is_held_out_by_sha256
from benchmarks.table import ResultTable, read_jsonl
from facetry.settings import Settings
from portal.features.evidence.finder import SHORTLIST_SIZE, EvidenceFinder
from portal.features.evidence.request import EvidenceRequest
from portal.search.collection import Collection
from portal.search.plan import SearchPlan
from portal.search.state import Search
from solr_config.query import TermsQuery, match_all_of

CITED_COUNT = 3  # included papers that are given to the finder as cited
DRAW_COUNT = 3  # random draws of those, for each review
RANKED_CLAIM_COUNT = 100  # the size of the fixed sample of SciFact claims for nDCG


def run(data_directory: Path, settings: Settings) -> list[ResultTable]:
    """Return the tables for the drug reviews and for SciFact."""
    with open_corpus(data_directory, settings, "drug-reviews", embeddings=True) as collection:
        tables = evaluate_drug_reviews(data_directory, collection, settings)
    with open_corpus(data_directory, settings, "scifact") as collection:
        return [*tables, *evaluate_scifact(data_directory, collection, settings)]


def evaluate_drug_reviews(
    data_directory: Path, collection: Collection, settings: Settings
) -> list[ResultTable]:
    """Return tables of each method's recall in the shortlist, and of the baselines' result sets."""
    reviews = read_queries(data_directory, "drug-reviews")
    recalls: dict[str, list[float]] = defaultdict(list)
    set_sizes: dict[str, list[int]] = defaultdict(list)
    set_recalls: dict[str, list[float]] = defaultdict(list)
    for review in reviews:
        included_ids = set(review["grades"])
        finder = _create_finder(collection, settings, review["text"])
        for name, recall in _iter_shortlist_recalls(finder, included_ids):
            recalls[name].append(recall)
        for method, query in finder.baseline_queries.items():
            hit_query = match_all_of([query, TermsQuery("paperId", tuple(included_ids))])
            set_sizes[method].append(collection.generation.count_rows("document", query))
            set_recalls[method].append(
                collection.generation.count_rows("document", hit_query) / len(included_ids)
            )
    bm25_recall = mean(recalls["BM25"])
    return [
        ResultTable(
            f"Drug reviews: share of the included papers in the first {SHORTLIST_SIZE}",
            ["method", "mean", "times BM25", *(review["id"] for review in reviews)],
            [[name, mean(values), mean(values) / bm25_recall, *values] for name, values in recalls.items()],
        ),
        ResultTable(
            "Drug reviews: the published methods' whole sets",
            ["method", "median papers", "share of the included"],
            [[method, int(median(sizes)), mean(set_recalls[method])] for method, sizes in set_sizes.items()],
        ),
    ]


def evaluate_scifact(data_directory: Path, collection: Collection, settings: Settings) -> list[ResultTable]:
    """Return the table of nDCG, rationale selection and contradiction hints on the SciFact claims."""
    rationales = read_jsonl(data_directory / "retrieval" / "scifact.rationales.jsonl.gz")
    evidence_by_claim = {str(row["id"]): row["evidence"] for row in rationales}
    claims = read_queries(data_directory, "scifact")
    sampled_ids = {
        claim["id"] for claim in random.Random(0).sample(claims, min(RANKED_CLAIM_COUNT, len(claims)))
    }
    scores: dict[str, list[float]] = defaultdict(list)
    for claim in claims:
        finder = _create_finder(collection, settings, claim["text"], hints=True)
        for measure, is_correct in _iter_explanation_outcomes(finder, claim, evidence_by_claim[claim["id"]]):
            scores[measure].append(is_correct)
        if claim["id"] in sampled_ids:
            for name, ranking in _rank_with_each_method(finder).items():
                scores[f"nDCG@10, {name}"].append(compute_ndcg(ranking, claim["grades"]))
    rows = [(measure, float(mean(values)), len(values)) for measure, values in sorted(scores.items())]
    return [ResultTable("SciFact", ["measure", "value", "cases"], rows)]


def _iter_shortlist_recalls(finder: EvidenceFinder, included_ids: set[str]) -> Iterator[tuple[str, float]]:
    """Yield the name of each configuration and its recall of `included_ids` for one review."""

    def measure_recall(cited: tuple[str, ...] = (), **changes: object) -> float:
        ranking = finder.replace_request(cited=cited, **changes).ranked_paper_ids
        return _compute_recall(ranking, included_ids, cited)

    bm25_ranking = rank_with_bm25(finder.collection, finder.request.statement, SHORTLIST_SIZE + CITED_COUNT)
    yield "BM25", _compute_recall(bm25_ranking, included_ids)
    for method in (*finder.baseline_queries, "fusion"):
        yield method, measure_recall(method=method)
    if finder.collection.catalog.fingerprint.embeddings:
        yield "fusion, embeddings", measure_recall(embeddings=True)
    draws = [
        tuple(random.Random(seed).sample(sorted(included_ids), CITED_COUNT)) for seed in range(DRAW_COUNT)
    ]
    yield (
        "BM25, 3 cited left out",
        mean(_compute_recall(bm25_ranking, included_ids, cited) for cited in draws),
    )
    yield "fusion, 3 cited", mean(map(measure_recall, draws))


def _iter_explanation_outcomes(
    finder: EvidenceFinder, claim: JudgedQuery, rationales_by_paper: Mapping[str, list[dict[str, Any]]]
) -> Iterator[tuple[str, bool]]:
    """Yield the name of a measure and whether it succeeded, for each case that `claim` contributes."""
    refuting_ids = {
        paper_id
        for paper_id, rationales in rationales_by_paper.items()
        if rationales[0]["label"] == "CONTRADICT"
    }
    for candidate in finder.explain_papers(claim["grades"]):
        paper = candidate.paper
        rationales = rationales_by_paper.get(paper.id, ())
        # SciFact numbers the sentences of the abstract from 0, while sentence 0 here is the title.
        if rationale_indexes := {index + 1 for rationale in rationales for index in rationale["sentences"]}:
            yield "sentence shown is a rationale", candidate.sentence_index in rationale_indexes
            yield "last sentence is a rationale", len(paper.annotation.sentences) - 1 in rationale_indexes
        half = "held out" if is_held_out_by_sha256(min(rationales_by_paper, default="")) else "tuned on"
        if rationales and candidate.may_contradict:
            yield f"hint is right, {half}", paper.id in refuting_ids
        if paper.id in refuting_ids:
            yield f"refuting papers with a hint, {half}", bool(candidate.may_contradict)


def _create_finder(
    collection: Collection, settings: Settings, statement: str, hints: bool = False
) -> EvidenceFinder:
    """Return the finder that the API would create for `statement` in a collection without embeddings."""
    request = EvidenceRequest(statement, hints=hints, embeddings=False)
    return EvidenceFinder(SearchPlan(collection, Search()), request, settings.cache)


def _rank_with_each_method(finder: EvidenceFinder) -> Mapping[str, Sequence[str]]:
    """Return the ranked paper ids of BM25, each published method and the fusion, by name."""
    baseline_rankings = {
        str(method): finder.replace_request(method=method).ranked_paper_ids
        for method in finder.baseline_queries
    }
    bm25_ranking = rank_with_bm25(finder.collection, finder.request.statement, 10)
    return {"BM25": bm25_ranking, **baseline_rankings, "fusion": finder.ranked_paper_ids}


def _compute_recall(ranking: Sequence[str], included_ids: set[str], cited_ids: Iterable[str] = ()) -> float:
    """Return the recall of `included_ids` in the shortlist of `ranking`, ignoring `cited_ids` in both."""
    known_ids = set(cited_ids)
    shortlist = [paper_id for paper_id in ranking if paper_id not in known_ids][:SHORTLIST_SIZE]
    return len(included_ids.intersection(shortlist)) / len(included_ids - known_ids)
