"""Fits the weights of `portal.features.findings.comparison_model` on Evidence Inference's training split.

python -m training.findings DATA
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import batched
from pathlib import Path
from typing import Any

import click
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.table import read_jsonl
from facetry.models.annotation import Annotation
from indexer.annotate.annotator import Annotator
from ontology.hierarchy import Ontology
from ontology.matching.lexicon import Lexicon
from portal.features.findings.classifier import FindingQuestion, PaperReader
from portal.features.findings.comparison_features import (
    Features,
    extract_direction_features,
    extract_effect_features,
    extract_relevance_features,
)
from portal.features.findings.comparison_model import WEIGHTS_PATH
from portal.features.findings.terms import parse_term

CREDIT = (
    "# Trained on Evidence Inference (Lehman et al. 2019, DeYoung et al. 2020; MIT licence) by"
    " training/findings.py."
)
L2_PENALTIES = {"relevance": 3.0, "effect": 10.0, "direction": 3.0}
MIN_FEATURE_COUNT = 5
MIN_WEIGHT = 0.02
EVIDENCE_PROBE_LENGTH = 25  # the letters that a sentence must share with an evidence span
BATCH_SIZE = 50

Prompt = dict[str, Any]
Example = tuple[str, Features, bool]  # classifier, features, label


def iter_examples(prompt: Prompt, annotation: Annotation) -> Iterator[Example]:
    """Yield the training examples of `prompt` for the three classifiers. `annotation` is of its paper."""
    intervention, outcome, comparator = (
        parse_term(prompt[name]) for name in ("intervention", "outcome", "comparator")
    )
    sentences = PaperReader(
        annotation, FindingQuestion(intervention, outcome, comparator)
    ).list_comparison_sentences()
    evidence = "|".join(map(_extract_letters, prompt["evidence"]))
    labels = [
        _is_evidence(annotation.sentences[sentence.sentence_index].text, evidence) for sentence in sentences
    ]
    if not any(labels):
        return
    has_effect = prompt["label"] != "no difference"
    for sentence, is_evidence in zip(sentences, labels, strict=True):
        if not all(labels):
            yield "relevance", extract_relevance_features(sentence), is_evidence
        if is_evidence:
            yield "effect", extract_effect_features(sentence, outcome), has_effect
        if is_evidence and has_effect:
            yield "direction", extract_direction_features(sentence, outcome), prompt["label"] == "increased"


def fit_weights(prompts: Sequence[Prompt], annotations: Mapping[str, Annotation]) -> dict[str, Features]:
    """Return the weights by classifier and feature. `annotations` has each paper of `prompts` by its id."""
    examples = [
        example for prompt in prompts for example in iter_examples(prompt, annotations[prompt["paper"]])
    ]
    weights = {}
    for classifier, penalty in L2_PENALTIES.items():
        rows, labels = zip(*(example[1:] for example in examples if example[0] == classifier), strict=True)
        counts = Counter(name for row in rows for name in row)
        vectorizer = DictVectorizer()
        matrix = vectorizer.fit_transform(
            {name: float(value) for name, value in row.items() if counts[name] >= MIN_FEATURE_COUNT}
            for row in rows
        )
        # Relevance is only compared within a paper, and the other two have a bias among their features.
        model = LogisticRegression(alpha=penalty, fit_intercept=classifier == "relevance", max_iter=500)
        coefficients = model.fit(matrix, labels).coef_[0]
        weights[classifier] = {
            name: float(weight)
            for name, weight in zip(vectorizer.feature_names_, coefficients, strict=True)
            if abs(weight) >= MIN_WEIGHT
        }
    return weights


def write_weights(weights: Mapping[str, Features]) -> None:
    """Write `weights` to WEIGHTS_PATH."""
    lines = [
        f"{classifier}\t{name}\t{weight:.3f}"
        for classifier in weights
        for name, weight in weights[classifier].items()
    ]
    WEIGHTS_PATH.write_text("\n".join([CREDIT, *lines, ""]), encoding="utf-8")


def _extract_letters(text: str) -> str:
    """Return the letters of `text` in lower case."""
    return "".join(filter(str.isalpha, text.lower()))


def _is_evidence(text: str, evidence_letters: str) -> bool:
    """Return True if most of `text` is in `evidence_letters`, or if it contains one of their spans."""
    letters = _extract_letters(text)
    probes = [
        letters[start : start + EVIDENCE_PROBE_LENGTH]
        for start in range(0, max(len(letters) - EVIDENCE_PROBE_LENGTH, 1), 5)
    ]
    match_count = sum(probe in evidence_letters for probe in probes)
    return match_count > len(probes) / 2 or any(
        span in letters for span in evidence_letters.split("|") if len(span) > 10
    )


@click.command()
@click.argument(
    "data_directory", metavar="DATA", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
def main(data_directory: Path) -> None:
    """Fit the weights on Evidence Inference in DATA, and replace the shipped weights."""
    prompts = read_jsonl(data_directory / "findings" / "evidence-inference.train.jsonl.gz")
    texts = {prompt["paper"]: (prompt["title"], prompt["abstract"]) for prompt in prompts}
    annotator = Annotator(Lexicon(Ontology([])))
    annotations = [
        annotation
        for batch in batched(texts.values(), BATCH_SIZE, strict=False)
        for annotation in annotator.annotate(batch)
    ]
    write_weights(fit_weights(prompts, dict(zip(texts, annotations, strict=True))))


if __name__ == "__main__":
    main()
