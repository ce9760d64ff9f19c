"""A paper's kind of study: from its record's publication types, or else inferred from its text.

The inference combines the designs that the paper states (`study_cues`) with a shipped logistic model, which
knows the vocabulary of each kind and of medicine as opposed to physics.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from facetry.models.record import Record
from facetry.models.study import POPULATIONS, Study
from indexer.classification.fields import DISCIPLINE_MODEL_PATH
from indexer.classification.study_cues import BLINDED_TRIAL, SYNTHESIS_DESIGNS, find_stated_designs
from indexer.classification.text_model import extract_features, load_shipped_model

STUDY_MODEL_PATH = Path(__file__).with_name("study_types.npz")

# The strongest design first.
PUBLICATION_TYPE_PATTERNS = {
    "meta-analysis": re.compile(r"meta-?analysis"),
    "systematic review": re.compile(r"systematic review"),
    "review": re.compile(r"^(systematic |scoping |short )?review([- ]article)?$|; review$"),
    "randomised trial": re.compile(r"randomi[sz]ed (controlled |clinical )+trial$"),
    "trial": re.compile(r"trial(, phase [iv]+)?$"),
    "observational study": re.compile(r"observational study"),
    "case report": re.compile(r"case[- ]reports?"),
    "guideline": re.compile(r"guideline$"),
}
POPULATION_BY_SUBJECT = {"humans": "humans", "human": "humans", "animals": "animals", "animal": "animals"}
PHYSICS_KINDS = ("experiment", "observation", "simulation", "theory")


class DesignRule(NamedTuple):
    """A paper has `design` if it states `cue` and the model gives `label` at least `min_probability`."""

    design: str
    cue: str | None  # a key of `study_cues.CUE_BY_DESIGN`; None if the model alone decides
    label: str
    min_probability: float


# In order of precedence.
DESIGN_RULES = (
    DesignRule("meta-analysis", "meta-analysis", "review", 0.2),
    DesignRule("systematic review", "systematic review", "review", 0.2),
    DesignRule("review", "review", "review", 0.25),
    DesignRule("review", None, "review", 0.6),
    DesignRule("randomised trial", "randomised trial", "randomised trial", 0.05),
    DesignRule("randomised trial", BLINDED_TRIAL, "randomised trial", 0.2),
    DesignRule("case report", "case report", "case report", 0.1),
    DesignRule("case report", None, "case report", 0.5),
    DesignRule("cohort study", "cohort study", "humans", 0.5),
    DesignRule("observational study", "observational study", "observational study", 0.1),
    DesignRule("trial", "trial", "humans", 0.5),
    DesignRule("trial", BLINDED_TRIAL, "randomised trial", 0.05),
    DesignRule("observational study", None, "observational study", 0.6),
)
BROADER_DESIGN = {
    "systematic review": "review",
    "randomised trial": "trial",
    "cohort study": "observational study",
}
MIN_POPULATION_PROBABILITY = 0.7
# A design other than a review needs "humans", or this probability of it and a word for participants.
MIN_CLINICAL_PROBABILITY = 0.3
PARTICIPANTS_PATTERN = re.compile(
    r"(?i)\b(?:patients?|participants|subjects|volunteers|(?:wo)?men|children)\b"
)
MIN_PHYSICS_PROBABILITY = 0.5
# Experiments are often described in the vocabulary of theory, so "theory" needs more evidence.
MIN_THEORY_PROBABILITY = 0.6
MAX_EXPERIMENT_PROBABILITY_OF_THEORY = 0.1
MEASUREMENT_PATTERN = re.compile(
    r"(?i)\bwe (?:\w+ly )?(?:report|observe|measure|fabricate|realize|detect|image)\b"
    r"|\b(?:measurements|spectroscopy|microscopy) (?:reveal|show|of|on|in)"
)
MIN_DISCIPLINE_PROBABILITY = 0.35  # a paper is in physics if one of PhySH's disciplines reaches this
STATED_DESIGN_REPETITIONS = 8  # as a feature, a stated design weighs as much as a word repeated this often


def classify_study(record: Record, sentences: Sequence[str]) -> Study:
    """Return the kind of study of `record`. `sentences` are its title and its abstract, as plain text."""
    recorded = Study(tuple(list_recorded_study_types(record)))
    if recorded.design:
        return recorded
    stated_designs = find_stated_designs(sentences)
    if is_indexed_as_blinded_trial(record):
        stated_designs |= {"randomised trial", BLINDED_TRIAL}
    features = extract_study_features(sentences, stated_designs)
    if not (probabilities := load_shipped_model(STUDY_MODEL_PATH).predict_probabilities(features)):
        return recorded
    populations = recorded.types or tuple(
        population for population in POPULATIONS if probabilities[population] >= MIN_POPULATION_PROBABILITY
    )
    is_clinical = (bool(recorded.types) or probabilities["humans"] >= MIN_CLINICAL_PROBABILITY) and (
        "humans" in populations or (not populations and any(map(PARTICIPANTS_PATTERN.search, sentences)))
    )
    designs = _infer_designs(stated_designs, probabilities, is_clinical)
    types = (*(designs or _infer_physics_kinds(sentences, features, probabilities)), *populations)
    return Study(types, is_inferred=types != recorded.types)


def list_recorded_study_types(record: Record) -> list[str]:
    """Return the designs in the publication types of `record`, then the populations in its subjects."""
    publication_types = [name.lower() for name in record.publication_types]
    designs = [
        design
        for design, pattern in PUBLICATION_TYPE_PATTERNS.items()
        if any(map(pattern.search, publication_types))
    ]
    populations = {POPULATION_BY_SUBJECT.get(subject.lower(), "") for subject in record.subjects} - {""}
    return designs + sorted(populations)


def is_indexed_as_blinded_trial(record: Record) -> bool:
    """Return True if the MeSH headings of `record` are those of a double-blind trial in humans."""
    is_about_trials = any(subject.endswith(" as Topic") for subject in record.subjects)
    return {"Double-Blind Method", "Humans"}.issubset(record.subjects) and not is_about_trials


def extract_study_features(sentences: Sequence[str], stated_designs: set[str]) -> Counter[str]:
    """Return the model's features: the words of `sentences`, and one feature for each of `stated_designs`."""
    features = extract_features(sentences[0], " ".join(sentences[1:]))
    features.update({f"<{design}>": STATED_DESIGN_REPETITIONS for design in stated_designs})
    return features


def _infer_designs(cues: set[str], probabilities: Mapping[str, float], is_clinical: bool) -> list[str]:
    """Return the first design of `DESIGN_RULES` that applies, and the broader designs that it implies.

    Unless the paper `is_clinical`, it can only be a review of some kind.
    """
    designs = [
        rule.design
        for rule in DESIGN_RULES
        if (rule.cue is None or rule.cue in cues)
        and probabilities[rule.label] >= rule.min_probability
        and (is_clinical or rule.design in SYNTHESIS_DESIGNS)
    ]
    # A meta-analysis may be a systematic review as well.
    designs = designs[:2] if "systematic review" in designs else designs[:1]
    return list(dict.fromkeys([*designs, *filter(None, map(BROADER_DESIGN.get, designs))]))


def _infer_physics_kinds(
    sentences: Sequence[str], features: Counter[str], probabilities: Mapping[str, float]
) -> list[str]:
    """Return the probable `PHYSICS_KINDS`, the most probable first; empty outside physics."""
    kinds = [kind for kind in PHYSICS_KINDS if probabilities[kind] >= MIN_PHYSICS_PROBABILITY]
    if "theory" in kinds and (
        probabilities["theory"] < MIN_THEORY_PROBABILITY
        or probabilities["experiment"] > MAX_EXPERIMENT_PROBABILITY_OF_THEORY
        or any(map(MEASUREMENT_PATTERN.search, sentences))
    ):
        kinds.remove("theory")
    disciplines = load_shipped_model(DISCIPLINE_MODEL_PATH).predict_probabilities(features) if kinds else {}
    if max(disciplines.values(), default=0) < MIN_DISCIPLINE_PROBABILITY:
        return []
    return sorted(kinds, key=probabilities.__getitem__, reverse=True)
