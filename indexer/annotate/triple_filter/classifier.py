"""Scoring a linked triple by logistic regression. `python -m training.triple_filter` writes the weights."""

from functools import cache, lru_cache
from pathlib import Path

from msgspec.structs import replace

from facetry.models.annotation import AUTHORS_KEY, UNLINKED_SUFFIX, Relation
from facetry.text.generic_nouns import ABSTRACT_NOUNS, BROAD_NOUNS, GENERIC_NOUNS
from indexer.annotate.linking.term_linking import LinkedTerm
from indexer.annotate.parse_result import ParsedTriple
from indexer.annotate.relations.word_lists import COHORT_NOUNS, RESEARCH_VERBS
from indexer.annotate.terms.bracketing import is_known_phrase
from indexer.annotate.triple_filter import word_lists
from ontology.matching.word_classes import CONTEXT_REQUIRED_WORDS, VAGUE_WORDS

WEIGHTS_PATH = Path(__file__).with_name("weights.tsv")
# Thresholds on the log odds that a triple is correct.
MIN_SCORE = 0.75
MIN_STATEMENT_SCORE = 0.0  # for a triple with a family or a semantic predicate
MIN_FALLBACK_SCORE = -2.5  # for the best triple of a sentence that would have none

# A relation followed by its nested relations, and its features if the filter applies to it.
Candidate = tuple[list[Relation], list[str] | None]

# A head noun has the first of these classes that lists it.
_NOUNS_BY_CLASS = {
    "cohort": COHORT_NOUNS | word_lists.PARTICIPANT_NOUNS,
    "anaphoric": word_lists.ANAPHORIC_NOUNS,
    "relational": word_lists.RELATIONAL_NOUNS,
    "abstract": ABSTRACT_NOUNS,
    "generic": GENERIC_NOUNS,
    "vague": VAGUE_WORDS,
    "broad": BROAD_NOUNS,
    "everyday": CONTEXT_REQUIRED_WORDS,
}
_VERBS_BY_CLASS = {
    "incomplete": word_lists.INCOMPLETE_VERBS,
    "empty": word_lists.EMPTY_VERBS,
    "research": RESEARCH_VERBS,
}
_EVENT_SUFFIXES = ("ion", "ment", "nce", "ity", "ing", "ness", "ncy")


def filter_candidates(candidates: list[Candidate]) -> list[Relation]:
    """Return the relations of those `candidates` of one sentence that reach their threshold.

    If none does, the best one with a subject of its own is kept without a family, so that the sentence can
    still be found by relation and makes no statement.
    """
    kept: list[Relation] = []
    fallback: list[Relation] = []
    fallback_score, has_accepted = MIN_FALLBACK_SCORE, False
    for relations, features in candidates:
        if features is None:
            kept += relations
            continue
        relation, score = relations[0], _compute_score(features)
        if score >= (MIN_STATEMENT_SCORE if relation.family or relation.semantic_predicate else MIN_SCORE):
            kept += relations
            has_accepted = True
        elif score > fallback_score and relation.subject != AUTHORS_KEY:
            fallback, fallback_score = relations, score
    if not has_accepted:
        kept += [replace(relation, family=None, is_inverse=False) for relation in fallback]
    return kept


def extract_features(
    triple: ParsedTriple, relation: Relation, source: LinkedTerm, target: LinkedTerm
) -> list[str]:
    """Return the features of `relation`, linked from `triple` between the terms `source` and `target`."""
    verb, _, complement = triple.predicate.partition(" ")
    if triple.subject_index is None:
        form = "we"
    elif not triple.syntax_features:
        form = "phrase"
    else:
        form = "verb" if not complement else "noun" if " " in complement else "preposition"
    family = "family" if relation.family else "none"
    features = ["bias", f"form={form}/{family}", f"verb={verb}", f"predicate={form}/{triple.predicate}"]
    for name, verbs in _VERBS_BY_CLASS.items():
        if verb in verbs:
            features += [f"verb.class={name}", f"verb.class={name}/{form}"]
    if form == "preposition":
        features.append(f"preposition={complement}/{family}")
    if relation.semantic_predicate:
        features.append("semantic")
    if relation.is_investigated:
        features.append("investigated")
    if triple.direction:
        features.append("direction")
    if form != "we":
        features += _extract_term_features(
            "s", form, source.key, _classify_link(source), triple.subject_topic_index is not None
        )
    features += _extract_term_features(
        "o", form, target.key, _classify_link(target), bool(relation.object_topic)
    )
    syntax_features = triple.syntax_features.split()
    # A single word without a topic is more often incomplete if it has dependents.
    for role, term in (("s", source), ("o", target)):
        if " " not in term.key and term.label:
            prefixes = (f"{role}.after", f"{role}.before")
            features += [f"word/{feature}" for feature in syntax_features if feature.startswith(prefixes)]
    return features + syntax_features


def _compute_score(features: list[str]) -> float:
    """Return the log odds that a triple with `features` is correct."""
    weights = _load_weights()
    return sum([weights.get(feature, 0.0) for feature in features])


def _classify_link(term: LinkedTerm) -> str:
    """Return whether `term` is a concept, ends in one, has capitals like a name, or is a plain word."""
    if term.concept_key:
        return "concept" if term.concept_key == term.key else "subconcept"
    return "plain" if term.label.islower() else "name"


@lru_cache(maxsize=1 << 15)
def _extract_term_features(role: str, form: str, key: str, link: str, has_topic: bool) -> tuple[str, ...]:
    """Return the features of the term `key`, which is the subject or object (`role`) of a triple."""
    words = key.removesuffix(UNLINKED_SUFFIX).split()
    head = words[-1]
    head_class = next((name for name, nouns in _NOUNS_BY_CLASS.items() if head in nouns), None) or (
        "event" if head.endswith(_EVENT_SUFFIXES) else "other"
    )
    size = "topic" if has_topic else str(min(len(words), 3))
    features = [
        f"{role}.link={link}",
        f"{role}.size={size}",
        f"term={link}/{size}",
        f"term={head_class}/{size}",
        f"{role}.term={form}/{size}",
        f"{role}.class={head_class}/{link}",
    ]
    if len(words) > 1:
        features.append(f"modifier={words[0]}")
        if words[0] in word_lists.VAGUE_MODIFIERS:
            features.append(f"vague_modifier/{size}")
        if is_known_phrase(*words[-2:]):
            features.append(f"known_phrase/{size}")
    if not has_topic:
        features.append(f"head={head}")
        if len(words) == 1:
            features.append(f"word={head}")
    return tuple(features)


@cache
def _load_weights() -> dict[str, float]:
    """Return the weight of each feature. The first line of the file is a comment."""
    rows = (line.rpartition("\t") for line in WEIGHTS_PATH.read_text(encoding="utf-8").splitlines()[1:])
    return {feature: float(weight) for feature, _, weight in rows}
