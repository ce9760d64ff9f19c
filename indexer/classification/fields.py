"""Decides a paper's fields and subfields from its whole text.

Its concepts and subject headings vote for categories. A ridge regression learns from the votes in the whole
collection which words indicate each category, and so outvotes a single wrong link. For PhySH's disciplines a
shipped model, trained on papers that APS classified, takes that role.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facetry.caching import memoize
from indexer.catalog.queries import list_broad_subfield_names, list_field_names, sample_papers
from indexer.catalog.reader import Catalog, Paper
from indexer.catalog.writer import CatalogWriter
from indexer.classification.field_evidence import (
    DISEASE_FIELD_PATTERN,
    CategoryScores,
    FieldEvidence,
    FieldEvidenceCollector,
    combine_scores,
)
from indexer.classification.text_model import TextModel, load_shipped_model
from ontology.categories import ASTRONOMY_DISCIPLINE, PHYSH_SUBFIELDS_BY_UAT_FIELD
from ontology.concept import Category

DISCIPLINE_MODEL_PATH = Path(__file__).with_name("physh_disciplines.npz")
FIELD_MODEL_NAME = "fields"  # in the catalog
# The starter ontology's field for each of PhySH's disciplines that it covers.
STARTER_FIELD_BY_DISCIPLINE = {
    ASTRONOMY_DISCIPLINE: "Astrophysics, cosmology and gravitation",
    "Accelerators & Beams": "Methods and instruments",
    **dict.fromkeys(["Nuclear Physics", "Particles & Fields"], "Particle and nuclear physics"),
    **dict.fromkeys(
        [
            "Atomic, Molecular & Optical",
            "Condensed Matter, Materials & Applied Physics",
            "Fluid Dynamics",
            "Nonlinear Dynamics",
            "Plasma Physics",
            "Polymers & Soft Matter",
            "Quantum Information, Science & Technology",
            "Statistical Physics & Thermodynamics",
        ],
        "Matter, light and quantum systems",
    ),
}

# Training. The limits bound its time, whatever the collection's size.
MIN_TRAINING_PAPERS = 50
TRAINING_SAMPLE_SIZE = 3000
MIN_FEATURE_FREQUENCY = 3
MAX_FEATURES = 10_000
MIN_CATEGORY_SUPPORT = 2.0  # the sum of a category's scores over the sample
MAX_LEARNED_CATEGORIES = 100
RIDGE_PENALTY = 3.0
LABEL_SEPARATOR = "\t"
MAX_CACHED_LABELS = 10_000

# Scoring. The score of the text is 0 to 1, as is the share of the votes.
VOTE_WEIGHT = 0.6
MIN_LEARNED_SCORE = 0.02
MIN_ASTRONOMY_PROBABILITY = 0.1  # below this, UAT alone has no field for a paper


class SelectionRule(NamedTuple):
    """Which of several competing categories a paper gets."""

    min_score: float
    min_ratio: float  # relative to the best of them
    limit: int


DISCIPLINE_RULE = SelectionRule(0.25, 0.62, 3)
FIELD_RULE = SelectionRule(0.12, 0.56, 3)
# In medicine fields complement each other, as a disease and a drug class do.
MEDICAL_FIELD_RULE = SelectionRule(0.12, 0.45, 4)
SUBFIELD_RULE = SelectionRule(0.08, 0.65, 3)


class TrainingExample(NamedTuple):
    """One paper of the sample from which a collection's model is learned."""

    word_counts: dict[str, int]
    scores: CategoryScores


class FieldClassifier:
    """Classifies papers into the categories of `catalog`, with the model that its full build learned.

    With `use_shipped_model` False, PhySH is treated like any other ontology.
    """

    def __init__(self, catalog: Catalog, use_shipped_model: bool = True) -> None:
        self._catalog = catalog
        self._collector = FieldEvidenceCollector(catalog)
        self._broad_subfields = list_broad_subfield_names(catalog)
        field_names = list_field_names(catalog)
        self._field_by_discipline = _map_disciplines(field_names) if use_shipped_model else {}
        self._is_astronomy_only = use_shipped_model and field_names == PHYSH_SUBFIELDS_BY_UAT_FIELD.keys()
        if any(map(DISEASE_FIELD_PATTERN.search, field_names)):
            self._field_rule = MEDICAL_FIELD_RULE
        else:
            self._field_rule = DISCIPLINE_RULE if self._field_by_discipline else FIELD_RULE

    def classify_paper(self, paper: Paper) -> list[Category]:
        """Return the categories of `paper`, the best field first. A paper may have none."""
        evidence = self._collector.collect_evidence(paper)
        return self._select_categories(self._score_categories(evidence, self._learned_model))

    def build_example(self, paper: Paper) -> TrainingExample:
        """Return the words of `paper`, and the scores that it has without a learned model."""
        evidence = self._collector.collect_evidence(paper)
        word_counts = {feature: count for feature, count in evidence.features.items() if " " not in feature}
        return TrainingExample(word_counts, self._score_categories(evidence, None))

    @cached_property
    def _learned_model(self) -> TextModel | None:
        """The model that `fit_field_model` saved in the catalog's full build."""
        data = self._catalog.get_model(FIELD_MODEL_NAME)
        return TextModel.from_bytes(data) if data else None

    def _score_categories(self, evidence: FieldEvidence, learned_model: TextModel | None) -> CategoryScores:
        """Return the score of each category for the paper of `evidence`."""
        disciplines = {}
        if self._field_by_discipline or self._is_astronomy_only:
            disciplines = load_shipped_model(DISCIPLINE_MODEL_PATH).predict_probabilities(evidence.features)
        is_outside_astronomy = disciplines.get(ASTRONOMY_DISCIPLINE, 1) < MIN_ASTRONOMY_PROBABILITY
        if self._is_astronomy_only and is_outside_astronomy and not evidence.heading_votes:
            return {}
        text_scores = _predict_categories(learned_model, evidence) if learned_model else {}
        # In ascending order, so that a field of several disciplines keeps the highest probability.
        for name in sorted(self._field_by_discipline.keys() & disciplines, key=disciplines.__getitem__):
            text_scores[self._field_by_discipline[name]] = disciplines[name]
        if not text_scores:
            return evidence.tally_votes(evidence.tally_votes({}))
        return combine_scores((text_scores, 1), (evidence.tally_votes(text_scores), VOTE_WEIGHT))

    def _select_categories(self, scores: CategoryScores) -> list[Category]:
        """Return the best fields of `scores`, each with its best subfields, or alone if it has none."""
        # A broad subfield always outscores its parts, so they do not compete.
        groups: dict[tuple[str, bool], CategoryScores] = defaultdict(dict)
        for category, score in scores.items():
            field_name = category.top if category.second else ""
            groups[field_name, category.second in self._broad_subfields][category] = score
        categories = []
        for field in _select_best(groups["", False], self._field_rule):
            subfields = [
                subfield
                for is_broad in (False, True)
                for subfield in _select_best(groups[field.top, is_broad], SUBFIELD_RULE)
            ]
            categories += subfields or [field]
        return categories


def learn_field_model(catalog: CatalogWriter, use_shipped_model: bool = True) -> None:
    """Train a model on a sample of the papers of `catalog`, all in this process, and save it there."""
    papers = sample_papers(catalog, TRAINING_SAMPLE_SIZE)
    fit_field_model(catalog, [*map(FieldClassifier(catalog, use_shipped_model).build_example, papers)])


def fit_field_model(catalog: CatalogWriter, examples: Sequence[TrainingExample]) -> None:
    """Save in `catalog` a model of `examples`, for this build and later updates, unless they are too few."""
    if len(examples) < MIN_TRAINING_PAPERS:
        return
    support = Counter(combine_scores(*((example.scores, 1) for example in examples)))
    categories = [
        category
        for category, total in support.most_common(MAX_LEARNED_CATEGORIES)
        if total >= MIN_CATEGORY_SUPPORT
    ]
    word_counts = [example.word_counts for example in examples]
    word_frequencies = Counter(chain.from_iterable(word_counts))
    if not categories or max(word_frequencies.values(), default=0) < MIN_FEATURE_FREQUENCY:
        return

    from sklearn.linear_model import Ridge

    targets = [[example.scores.get(category, 0) for category in categories] for example in examples]
    # Without an intercept, a paper that resembles no other gets no score, rather than the average one.
    model = TextModel.fit(
        Ridge(RIDGE_PENALTY, fit_intercept=False, solver="sparse_cg", tol=1e-2),
        word_counts,
        np.minimum(np.array(targets, np.float32), 1),
        [f"{category.top}{LABEL_SEPARATOR}{category.second}" for category in categories],
        MIN_FEATURE_FREQUENCY,
        MAX_FEATURES,
    )
    catalog.save_model(FIELD_MODEL_NAME, model.to_bytes())


def _map_disciplines(field_names: set[str]) -> dict[str, Category]:
    """Return the field among `field_names` for each discipline of the shipped model that has one."""
    if ASTRONOMY_DISCIPLINE in field_names:
        return {name: Category(name) for name in field_names}
    if field_names.issuperset(STARTER_FIELD_BY_DISCIPLINE.values()):
        return {discipline: Category(name) for discipline, name in STARTER_FIELD_BY_DISCIPLINE.items()}
    return {}


def _predict_categories(model: TextModel, evidence: FieldEvidence) -> CategoryScores:
    """Return the scores that the learned `model` gives the text of `evidence`, without negligible ones."""
    scores = model.predict_scores(evidence.features)
    return {_parse_label(label): score for label, score in scores.items() if score > MIN_LEARNED_SCORE}


@memoize(MAX_CACHED_LABELS)
def _parse_label(label: str) -> Category:
    """Return the category of a `label` of the learned model."""
    return Category(*label.split(LABEL_SEPARATOR))


def _select_best(scores: CategoryScores, rule: SelectionRule) -> list[Category]:
    """Return the categories of `scores` that `rule` admits, the best first."""
    threshold = max(rule.min_score, rule.min_ratio * max(scores.values(), default=0))
    admitted = [category for category, score in scores.items() if score >= threshold]
    return sorted(admitted, key=lambda category: (-scores[category], category))[: rule.limit]
