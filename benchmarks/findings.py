"""Findings on Evidence Inference's development split, through the API: macro F1 and reversals."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from flask.testing import FlaskClient
from sklearn.metrics import f1_score

from benchmarks.retrieval import ONTOLOGY_PATH
from benchmarks.table import ResultTable, read_jsonl
from facetry.settings import Settings
from indexer.jobs.import_files import ImportOptions, index_files
from indexer.store.paths import list_collection_names
from portal.web.app import create_app
from solr_config.connection import connect_to_solr

COLLECTION_NAME = "trial-findings"
LABEL_BY_FINDING = {"increase": "increased", "decrease": "decreased", "no_effect": "no difference"}
UNANSWERED = "unanswered"  # any other finding, or a paper that is not listed; it is always wrong
# Whether the comparator is given, and whether `q` selects the paper.
OPTIONS_BY_QUESTION = {
    "intervention, outcome and comparator": (True, False),
    "the same, within the one paper": (True, True),
    "without the comparator": (False, False),
}

Prompt = dict[str, Any]


def run(data_directory: Path, settings: Settings) -> list[ResultTable]:
    """Return the scores with and without the comparator. No rule or weight was fitted to this split."""
    prompts = read_jsonl(data_directory / "findings" / "evidence-inference.dev.jsonl.gz")
    with connect_to_solr(settings) as solr:
        if COLLECTION_NAME not in list_collection_names(settings.home):
            index_trials(prompts, settings, data_directory)
        client = create_app(settings, solr).test_client()
        rows = [
            (name, *score_answers(prompts, [fetch_answer(client, prompt, *options) for prompt in prompts]))
            for name, options in OPTIONS_BY_QUESTION.items()
        ]
    columns = ("question", "macro F1", "answered", "right, of the answered", "opposite, of the answered")
    return [ResultTable(f"Findings: {len(prompts)} questions of Evidence Inference", columns, rows)]


def index_trials(prompts: Sequence[Prompt], settings: Settings, data_directory: Path) -> None:
    """Index the titles and abstracts of `prompts` with MeSH as COLLECTION_NAME."""
    records = {
        prompt["paper"]: {"id": prompt["paper"], "title": prompt["title"], "abstract": prompt["abstract"]}
        for prompt in prompts
    }
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "trials.jsonl"
        path.write_text("\n".join(map(json.dumps, records.values())), encoding="utf-8")
        index_files(settings, COLLECTION_NAME, [path], ImportOptions([str(data_directory / ONTOLOGY_PATH)]))


def fetch_answer(client: FlaskClient, prompt: Prompt, has_comparator: bool, is_filtered: bool) -> str:
    """Return the API's label for the paper of `prompt`. With `is_filtered`, only that paper is searched."""
    parameters = {
        "subject": prompt["intervention"],
        "object": prompt["outcome"],
        "comparator": prompt["comparator"] if has_comparator else "",
        "q": prompt["paper"] if is_filtered else "",
    }
    papers = (
        client.get(f"/api/{COLLECTION_NAME}/findings", query_string=parameters).get_json().get("papers", [])
    )
    finding = next((paper["finding"] for paper in papers if paper["id"] == prompt["paper"]), "")
    return LABEL_BY_FINDING.get(finding, UNANSWERED)


def score_answers(prompts: Sequence[Prompt], answers: Sequence[str]) -> tuple[float, float, float, float]:
    """Return the macro F1, the share of `prompts` answered, and the shares of those correct and reversed."""
    labels = [prompt["label"] for prompt in prompts]
    answered = [pair for pair in zip(labels, answers, strict=True) if pair[1] != UNANSWERED]
    return (
        float(f1_score(labels, answers, labels=list(LABEL_BY_FINDING.values()), average="macro")),
        len(answered) / len(prompts),
        fmean(label == answer for label, answer in answered),
        fmean({*pair} == {"increased", "decreased"} for pair in answered),
    )
