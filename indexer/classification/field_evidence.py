"""The votes of a paper's concepts and subject headings for its fields and subfields."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from facetry.caching import Memo
from facetry.models.annotation import Annotation
from facetry.models.record import Record
from indexer.catalog.reader import Catalog, Paper
from indexer.classification.text_model import extract_features
from ontology import normalize_term
from ontology.concept import Category

ARXIV_CATEGORIES_PATH = Path(__file__).with_name("arxiv_categories.csv")
# Fields and subfields whose concepts occur in papers on any subject, or that group by chemical structure or
# by taxonomy. They do not divide a search result, so a paper gets them only if it is about little else.
GENERIC_CATEGORY_NAMES = frozenset(
    Path(__file__).with_name("generic_categories.txt").read_text(encoding="utf-8").splitlines()
)
GENERIC_CATEGORY_WEIGHT = 0.2
# In medicine a paper belongs first to the field of its disease.
DISEASE_FIELD_PATTERN = re.compile(r"Diseases|Disorders|Infections|Injuries|Neoplasms")
DISEASE_WEIGHT = 2.0
TITLE_MENTION_WEIGHT = 2
MENTION_COUNT_EXPONENT = 0.7  # each repetition counts less
SINGLE_WORD_WEIGHT = 0.5  # a single word is more often linked to the wrong sense than a phrase is
MAJOR_TOPIC_WEIGHT = 3
PRIMARY_ARXIV_CATEGORY_WEIGHT = 1.6
# Added to the total weight of the votes, so that one passing mention does not decide a paper's field.
VOTE_SMOOTHING = 1.0
# A vote's share for one of its fields is (that field's prior / the highest one) ** PRIOR_EXPONENT.
MIN_PRIOR = 0.02
PRIOR_EXPONENT = 2
MAX_CACHED_VOTES = 50_000

# A field has the score of `Category(field)`, and a subfield that of `Category(field, subfield)`.
CategoryScores = dict[Category, float]


class Vote(NamedTuple):
    """What one concept or heading adds to the tally of any paper, for each unit of its weight there."""

    total: float
    by_field: dict[Category, float]
    by_subfield: list[tuple[Category, Category, float]]  # with the field first
    specific_fields: list[Category]  # or all its fields, if they are generic


WeightedVotes = list[tuple[Vote, float]]


class FieldEvidence(NamedTuple):
    """The input from which one paper's fields are decided."""

    features: Counter[str]  # of its title and abstract
    concept_votes: WeightedVotes
    heading_votes: WeightedVotes

    def tally_votes(self, prior: Mapping[Category, float]) -> CategoryScores:
        """Return each category's share of the votes, from 0 to 1. `prior` resolves the ambiguous ones."""
        tallies = [_tally_votes(self.concept_votes, prior)]
        if self.heading_votes:
            tallies.append(_tally_votes(self.heading_votes, prior))
        return combine_scores(*((tally, 1 / len(tallies)) for tally in tallies))


class FieldEvidenceCollector:
    """Collects the evidence of papers, with the categories that `catalog` has for their concepts."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._vote_by_keys = Memo(self._load_vote, MAX_CACHED_VOTES)

    def collect_evidence(self, paper: Paper) -> FieldEvidence:
        """Return the words of `paper`, and the votes of its concepts and of its record's headings."""
        title, *sentences = (sentence.text for sentence in paper.annotation.sentences)
        return FieldEvidence(
            extract_features(title, " ".join(sentences)),
            self._list_votes(_weigh_concepts(paper.annotation)),
            self._list_votes(_weigh_headings(paper.record)),
        )

    def _list_votes(self, weights: Mapping[tuple[str, ...], float]) -> WeightedVotes:
        """Return the vote and the weight of each group of concept keys in `weights` that has a category."""
        return [(vote, weight) for keys, weight in weights.items() if (vote := self._vote_by_keys[keys])]

    def _load_vote(self, keys: tuple[str, ...]) -> Vote | None:
        """Return the vote of the group of concepts `keys`, or None if none of them has a category."""
        categories_by_key = self._catalog.get_categories(keys)
        categories = [category for key in keys for category in categories_by_key.get(key, ())]
        return _build_vote(categories) if categories else None


def combine_scores(*weighted_scores: tuple[Mapping[Category, float], float]) -> CategoryScores:
    """Return the sum of the (scores, factor) pairs in `weighted_scores`, by category."""
    totals: CategoryScores = defaultdict(float)
    for scores, factor in weighted_scores:
        for category, score in scores.items():
            totals[category] += factor * score
    return dict(totals)


def _build_vote(categories: Sequence[Category]) -> Vote:
    """Return the vote of a concept or heading that has `categories`.

    "Phase transition" is in six of PhySH's disciplines, and so has a sixth of the usual weight.
    """
    generic_categories = {
        category
        for category in categories
        if category.top in GENERIC_CATEGORY_NAMES or category.second in GENERIC_CATEGORY_NAMES
    }
    specific_names = {category.top for category in categories if category not in generic_categories}
    weight = 1 / (len(specific_names) or 1)
    weight *= DISEASE_WEIGHT if any(map(DISEASE_FIELD_PATTERN.search, specific_names)) else 1
    generic_weight = weight * GENERIC_CATEGORY_WEIGHT
    by_field = {
        Category(category.top): weight if category.top in specific_names else generic_weight
        for category in categories
    }
    by_subfield = [
        (Category(category.top), category, generic_weight if category in generic_categories else weight)
        for category in dict.fromkeys(categories)
        if category.second
    ]
    specific_fields = [field for field in by_field if field.top in specific_names] or list(by_field)
    return Vote(max(by_field.values()), by_field, by_subfield, specific_fields)


def _tally_votes(votes: WeightedVotes, prior: Mapping[Category, float]) -> CategoryScores:
    """Return each category's share of `votes`. A vote counts mainly for the fields that `prior` favors."""
    total_weight = VOTE_SMOOTHING + sum(vote.total * weight for vote, weight in votes)
    shares: CategoryScores = defaultdict(float)
    for vote, weight in votes:
        max_prior = MIN_PRIOR + max([prior.get(field, 0) for field in vote.specific_fields])
        factors = {}
        for field, field_weight in vote.by_field.items():
            relative_prior = min((MIN_PRIOR + prior.get(field, 0)) / max_prior, 1)
            factors[field] = weight / total_weight * relative_prior**PRIOR_EXPONENT
            shares[field] += factors[field] * field_weight
        for field, subfield, subfield_weight in vote.by_subfield:
            shares[subfield] += factors[field] * subfield_weight
    return shares


def _weigh_concepts(annotation: Annotation) -> dict[tuple[str, ...], float]:
    """Return the weight of each concept that `annotation` mentions, by its key as a tuple of one."""
    concept_keys = {entry.key for entry in annotation.objects if entry.concept_iri}
    mention_counts: Counter[str] = Counter()
    for index, sentence in enumerate(annotation.sentences):
        for mention in sentence.mentions:
            if mention.key in concept_keys and not mention.is_negated:
                mention_counts[mention.key] += 1 if index else TITLE_MENTION_WEIGHT
    return {
        (key,): count**MENTION_COUNT_EXPONENT * (1 if " " in key else SINGLE_WORD_WEIGHT)
        for key, count in mention_counts.items()
    }


def _weigh_headings(record: Record) -> dict[tuple[str, ...], float]:
    """Return the weight of each subject and keyword of `record`, by the concept keys that it stands for."""
    keys_by_category = _load_keys_by_arxiv_category()
    major_topics = {topic.partition("/")[0] for topic in record.major_topics}
    weights: dict[tuple[str, ...], float] = {(normalize_term(keyword),): 1 for keyword in record.keywords}
    for index, subject in enumerate(record.subjects):
        if keys := keys_by_category.get(subject) or keys_by_category.get(subject.partition(".")[0]):
            weights[keys] = weights.get(keys, 0) + (1 if index else PRIMARY_ARXIV_CATEGORY_WEIGHT)
        else:
            weights[(normalize_term(subject),)] = MAJOR_TOPIC_WEIGHT if subject in major_topics else 1
    return weights


@cache
def _load_keys_by_arxiv_category() -> dict[str, tuple[str, ...]]:
    """Return the keys of the concepts that match each arXiv category, in whichever ontology has them."""
    with ARXIV_CATEGORIES_PATH.open(encoding="utf-8") as file:
        return {
            category: tuple(map(normalize_term, row["concepts"].split("|")))
            for row in csv.DictReader(file)
            for category in row["categories"].split()
        }
