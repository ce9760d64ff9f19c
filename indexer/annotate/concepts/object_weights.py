"""The weight of an object in a paper, after Zhang, Ding and Liu's multidimensional semantic index.

    weight = p/q * (R + M) / 2 * S

p counts the object's mentions and q those of all objects; R and M are the mean weights of its relations and
its moves. Negated mentions ("no headache") do not count. The index multiplies the weight by the IDF.

S is an addition to their formula: how likely indexers are to assign the concept as a subject of this paper.
It is 1 for an object without a subject profile.
"""

import math
from collections import defaultdict
from collections.abc import Collection

from facetry.models.annotation import Annotation
from indexer.annotate.concepts.object_types import list_object_words
from ontology.matching.stems import get_stem
from ontology.matching.subject_profiles import SubjectProfile, load_subject_profiles

MOVE_WEIGHTS = {
    "title": 1.0,
    "background": 0.7,
    "objective": 0.8,
    "method": 1.0,
    "result": 0.9,
    "conclusion": 1.0,
}
RELATION_WEIGHTS = {"grammatical": 1.0, "modifier": 1.0, "compound": 0.8, "connection": 0.7}
HEADING_WEIGHT = 0.8  # a subject heading counts as one mention, in a move of this weight
# The factors of S, from a logistic regression on papers with assigned subjects.
TITLE_FACTOR = 1.6
OVERLAP_COEFFICIENT = 3.0
MEAN_OVERLAP = 0.25


def compute_object_weights(annotation: Annotation, heading_keys: Collection[str]) -> dict[str, float]:
    """Return the weight of each object that `annotation` affirms or that is among `heading_keys`, by key."""
    move_weights: dict[str, list[float]] = defaultdict(list)
    relation_weights: dict[str, list[float]] = defaultdict(list)
    for sentence in annotation.sentences:
        move_weight = MOVE_WEIGHTS[sentence.move or "background"]
        for mention in sentence.mentions:
            if not mention.is_negated:
                move_weights[mention.key].append(move_weight)
    for key in heading_keys:
        move_weights[key].append(HEADING_WEIGHT)
    for relation in annotation.relations:
        relation_weight = RELATION_WEIGHTS[relation.type]
        relation_weights[relation.subject].append(relation_weight)
        relation_weights[relation.object].append(relation_weight)
    mention_count = sum(map(len, move_weights.values()))
    weights = {
        key: len(values) / mention_count * (_compute_mean(relation_weights[key]) + _compute_mean(values)) / 2
        for key, values in move_weights.items()
    }
    profiles = load_subject_profiles()
    profiled_objects = [
        entry for entry in annotation.objects if entry.concept_iri in profiles and entry.key in weights
    ]
    if profiled_objects:
        stems = set(map(get_stem, list_object_words(annotation)))
        title_keys = {mention.key for mention in annotation.sentences[0].mentions}
        for entry in profiled_objects:
            weights[entry.key] *= _compute_subject_factor(
                profiles[entry.concept_iri or ""], stems, entry.key in title_keys
            )
    return weights


def _compute_subject_factor(profile: SubjectProfile, stems: set[str], is_in_title: bool) -> float:
    """Return S for a concept with `profile`, in a paper whose objects have the word `stems`."""
    overlap = profile.compute_overlap(stems)
    context_factor = 1.0 if overlap is None else math.exp(OVERLAP_COEFFICIENT * (overlap - MEAN_OVERLAP))
    return profile.prior * context_factor * (TITLE_FACTOR if is_in_title else 1.0)


def _compute_mean(values: list[float]) -> float:
    """Return the mean of `values`, or 0 if there are none."""
    return sum(values) / len(values) if values else 0.0
