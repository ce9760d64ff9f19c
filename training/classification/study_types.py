"""`python -m training.classification.study_types DATA` trains the shipped model of study types.

PubMed's records are labelled by their publication types and MeSH headings, which NLM assigned. arXiv's have
no such labels, so those with a clear wording or category are labelled by the rules below, and the model
extends these to other wordings. The benchmark's held-out papers are never used.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from benchmarks.classification import list_sentences, load_typed_pubmed_records
from benchmarks.splits import is_held_out_by_crc32
from benchmarks.table import read_jsonl
from facetry.models.record import Record
from indexer.classification.study_cues import find_stated_designs
from indexer.classification.study_types import (
    STUDY_MODEL_PATH,
    extract_study_features,
    is_indexed_as_blinded_trial,
    list_recorded_study_types,
)
from training.classification.fitting import Example, write_logistic_model

ARXIV_SHARDS = ("physics-08.jsonl.gz", "physics-09.jsonl.gz")
UNTYPED_PUBMED_SHARD = "pubmed-0.jsonl.gz"
OBSERVATIONAL_HEADINGS = {
    "Case-Control Studies",
    "Cohort Studies",
    "Cross-Sectional Studies",
    "Longitudinal Studies",
    "Retrospective Studies",
}
LABELS = (
    "animals",
    "case report",
    "experiment",
    "humans",
    "observation",
    "observational study",
    "randomised trial",
    "review",
    "simulation",
    "theory",
)
# The wordings that label an arXiv abstract. "data" becomes "observation" in astronomy, else "experiment".
_WE = r"\b(?:we|here)\b[^.]{0,80}?"
PHYSICS_CUES = {
    "data": rf"{_WE}\b(?:experimentally|fabricat|synthesi[sz]ed?\b|grow\b|grown\b"
    r"|measurements? (?:on|of|reveal)|spectroscopy|microscopy|diffraction|photoemission|magnetometry"
    r"|observations? (?:of|with|from|at)|observed with|photometr|light curves of|catalog|survey data|archival"
    r"|data (?:from|release)|(?:a|the) sample of|spectra of|discovery of|detection of)"
    r"|\bour (?:measurements|experiments|observations)\b|\bintegrated luminosity\b",
    "simulation": rf"{_WE}\b(?:simulations?|simulate|first.principles|ab initio|density.functional"
    r"|monte carlo|molecular dynamics|n-body|dmrg|density.matrix renormalization)\b|\bour simulations\b"
    r"|^using\b[^.]{0,50}\b(?:simulations|first.principles)",
    "theory": rf"{_WE}\b(?:theoretically|analytical(?:ly)?|derive (?:an?|the) (?:exact|effective|general)"
    r"|prove|(?:a|the) (?:\w+ )?theory (?:of|for)|theoretical (?:framework|model|study|analysis)|formalism"
    r"|exact solution|mean.field|field theory|effective hamiltonian|perturbation theory"
    r"|propose a (?:\w+ )?(?:scheme|mechanism))\b",
}
# The wording of a prediction or a proposal, in which a "data" cue is not about the paper's own data.
PREDICTION_PATTERN = re.compile(
    r"\b(?:can be|could be|future|upcoming|propose|predict|theoretical|recent|explain|consistent with"
    r"|motivated)"
)
# An abstract without a cue is theory if it has the words of the first pattern, and none of the second.
THEORY_WORD_PATTERN = re.compile(
    r"(?i)\b(?:we (?:predict|propose|derive|consider|calculate)|hamiltonian|theor)"
)
DATA_WORD_PATTERN = re.compile(
    r"(?i)\b(?:measured|observed|samples?|data|we report|experimentally|telescope)\b"
)
KIND_BY_ARXIV_CATEGORIES = {
    "gr-qc": "theory",
    "gr-qc hep-th": "theory",
    "hep-th gr-qc": "theory",
    "hep-th": "theory",
    "hep-ph": "theory",
    "hep-ph hep-th": "theory",
    "quant-ph math-ph": "theory",
    "hep-ex": "experiment",
    "hep-ex nucl-ex": "experiment",
    "nucl-ex": "experiment",
    "hep-lat": "simulation",
}
REVIEW_COMMENT_PATTERN = re.compile(
    r"(?i)\b(?:invited review|review (?:article|paper|chapter)|lecture notes)"
)
L2_PENALTY = 0.1
MIN_FEATURE_FREQUENCY = 8
MAX_FEATURES = 20_000


def iter_pubmed_examples(data_directory: Path) -> Iterator[Example]:
    """Yield an example for each PubMed record that has publication types and is not held out."""
    for record in load_typed_pubmed_records(data_directory):
        if record.subjects and not is_held_out_by_crc32(record.id):
            labels = set(list_recorded_study_types(record))
            if labels & {"meta-analysis", "systematic review"}:
                labels.add("review")
            elif OBSERVATIONAL_HEADINGS.intersection(record.subjects) and not labels & {"review", "trial"}:
                labels.add("observational study")
            sentences = list_sentences(record)
            yield extract_study_features(sentences, find_stated_designs(sentences)), labels


def iter_drug_trial_examples(data_directory: Path) -> Iterator[Example]:
    """Yield examples from records without publication types, if their headings indicate the design.

    The records with types include few trials, and hardly any of the older drug trials.
    """
    for paper in read_jsonl(data_directory / "pubmed" / UNTYPED_PUBMED_SHARD):
        record = Record(title=paper["title"], abstract=paper["abstract"], subjects=tuple(paper["mesh"]))
        if paper["publication_types"] or is_held_out_by_crc32(paper["id"]):
            continue
        if is_indexed_as_blinded_trial(record):
            label = "randomised trial"
        elif "Retrospective Studies" in record.subjects:
            label = "observational study"
        elif "Randomized Controlled Trials as Topic" in record.subjects:
            label = "review"
        else:
            continue
        sentences = list_sentences(record)
        features = extract_study_features(sentences, find_stated_designs(sentences))
        yield features, {label, *list_recorded_study_types(record)}


def iter_arxiv_examples(data_directory: Path) -> Iterator[Example]:
    """Yield an example for each arXiv paper that the rules can label."""
    for shard in ARXIV_SHARDS:
        for paper in read_jsonl(data_directory / "arxiv" / shard):
            sentences = list_sentences(Record(title=paper["title"], abstract=paper["abstract"]))
            designs = find_stated_designs(sentences)
            is_review = "review" in designs or REVIEW_COMMENT_PATTERN.search(paper["comments"] or "")
            if labels := {"review"} if is_review else _label_physics_paper(paper, sentences):
                yield extract_study_features(sentences, designs), labels


def _label_physics_paper(paper: dict[str, Any], sentences: list[str]) -> set[str]:
    """Return the kinds of study that the categories of `paper` and its `sentences` clearly indicate."""
    labels = {
        kind
        for sentence in map(str.lower, sentences[1:])
        for kind, cue in PHYSICS_CUES.items()
        if re.search(cue, sentence) and not (kind == "data" and PREDICTION_PATTERN.search(sentence))
    }
    if kind := KIND_BY_ARXIV_CATEGORIES.get(paper["categories"]):
        return {kind} if kind != "theory" or "simulation" not in labels else labels - {"data"}
    abstract = paper["abstract"]
    if not labels and THEORY_WORD_PATTERN.search(abstract) and not DATA_WORD_PATTERN.search(abstract):
        return {"theory"}
    data_kind = "observation" if "astro-ph" in paper["categories"] else "experiment"
    return {data_kind if label == "data" else label for label in labels}


@click.command()
@click.argument(
    "data_directory", metavar="DATA", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
def main(data_directory: Path) -> None:
    """Train the model of study types on the papers in DATA, and replace the shipped model."""
    examples = [
        *iter_pubmed_examples(data_directory),
        *iter_drug_trial_examples(data_directory),
        *iter_arxiv_examples(data_directory),
    ]
    write_logistic_model(
        STUDY_MODEL_PATH,
        examples,
        LABELS,
        l2_penalty=L2_PENALTY,
        min_feature_frequency=MIN_FEATURE_FREQUENCY,
        max_features=MAX_FEATURES,
    )


if __name__ == "__main__":
    main()
