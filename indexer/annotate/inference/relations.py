"""The last step of linking: completing and correcting a paper's relations from the types of its objects."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache, partial

from msgspec.structs import replace

from facetry.models.annotation import FINDING_MOVES, Annotation, KnowledgeObject, Relation
from facetry.text.word_lists import parse_word_set
from indexer.annotate.inference.adverse_effects import iter_adverse_effect_relations
from indexer.annotate.inference.treatments import iter_treatment_relations
from indexer.annotate.inference.trial_results import iter_trial_result_relations
from indexer.annotate.inference.typed_paper import INTERVENTION_TYPES, TypedPaper
from ontology.drug_classes import is_class_form

_TRIAL_PATTERN = re.compile(r"[Rr]andom(?:i[sz]ed|ly a)|[Dd]ouble-blind|[Pp]lacebo")
# In a randomized trial, what is associated with an arm is an effect of its intervention.
_EFFECT_BY_ASSOCIATION = {"ASSOCIATED_WITH_LESS": "DECREASES", "ASSOCIATED_WITH_MORE": "INCREASES"}
# What is said of a concept of one of these types is said of a kind of its parent.
_KIND_TYPES = ("disease", "adverse effect", "astronomical object", "material", "particle")
_EVENT_HEADS = parse_word_set(
    "death event fracture hospitalization infarction mortality recurrence relapse stroke"
)
_is_drug_class = lru_cache(maxsize=1 << 17)(is_class_form)


def infer_relations(annotation: Annotation, get_ancestors: Callable[[str], Iterable[str]]) -> Annotation:
    """Return `annotation` with the inferred relations, and with the `parent_key` of its concepts.

    `get_ancestors` returns the keys of the concepts above a concept's key, nearest first.
    """
    annotation = _add_drug_class_types(annotation)
    paper = TypedPaper(annotation)
    if paper.has_intervention:
        for step in _CLINICAL_STEPS:
            paper.annotation = replace(annotation, relations=step(paper))
        annotation = paper.annotation
    return replace(annotation, objects=_add_parent_keys(annotation, get_ancestors))


def _add_drug_class_types(annotation: Annotation) -> Annotation:
    """Return `annotation`, in which a drug class that no ontology has is a drug: "triptan"."""
    if not any(entry.semantic_type in ("drug", "disease") for entry in annotation.objects):
        return annotation
    objects = tuple(
        replace(entry, semantic_type="drug")
        if not entry.semantic_type and _is_drug_class(entry.key)
        else entry
        for entry in annotation.objects
    )
    return replace(annotation, objects=objects)


def _convert_trial_associations(paper: TypedPaper) -> tuple[Relation, ...]:
    """Return the relations of `paper`, in which a trial's findings on an intervention are effects."""
    sentences, relations = paper.annotation.sentences, paper.annotation.relations
    if not any(_TRIAL_PATTERN.search(sentence.text) for sentence in sentences):
        return relations
    arm_keys = {mention.key for mention in paper.list_mentions(sentences[0], INTERVENTION_TYPES)}
    return tuple(
        replace(relation, family=_EFFECT_BY_ASSOCIATION[relation.family])
        if relation.family in _EFFECT_BY_ASSOCIATION
        and not relation.is_inverse
        and not arm_keys.isdisjoint([relation.subject, *relation.subject.split()])
        and sentences[relation.sentence_index].move in FINDING_MOVES
        else relation
        for relation in relations
    )


def _convert_event_reductions(paper: TypedPaper) -> tuple[Relation, ...]:
    """Return the relations of `paper`, in which an intervention that reduces an event reduces its risk."""
    return tuple(
        replace(relation, family="PREVENTS")
        if relation.family == "DECREASES"
        and relation.object.rpartition(" ")[2] in _EVENT_HEADS
        and paper.get_type(relation.subject) in INTERVENTION_TYPES
        else relation
        for relation in paper.annotation.relations
    )


def _append_relations(
    iter_relations: Callable[[TypedPaper], Iterable[Relation]], paper: TypedPaper
) -> tuple[Relation, ...]:
    """Return the relations of `paper`, followed by those from `iter_relations` that repeat none of them."""
    annotation, new_relations = paper.annotation, list(iter_relations(paper))
    relation_by_claim: dict[tuple[object, ...], Relation] = {}
    for relation in new_relations:
        relation_by_claim.setdefault(_get_claim_key(relation), relation)
    for relation in annotation.relations if new_relations else ():
        relation_by_claim.pop(_get_claim_key(relation), None)
    return (*annotation.relations, *relation_by_claim.values())


def _get_claim_key(relation: Relation) -> tuple[object, ...]:
    """Return a key that is equal for two relations if they make the same statement in one sentence."""
    return relation.sentence_index, relation.family, relation.assertion, *relation.family_arguments


def _add_parent_keys(
    annotation: Annotation, get_ancestors: Callable[[str], Iterable[str]]
) -> tuple[KnowledgeObject, ...]:
    """Return the objects of `annotation`. A concept's parent is an ancestor that its name contains."""
    objects = []
    for entry in annotation.objects:
        is_qualified_name = entry.concept_iri and entry.semantic_type in _KIND_TYPES and " " in entry.key
        ancestors = get_ancestors(entry.key) if is_qualified_name else ()
        parent_key = next((key for key in ancestors if f" {key} " in f" {entry.key} "), None)
        objects.append(replace(entry, parent_key=parent_key) if parent_key else entry)
    return tuple(objects)


# Each step reads the relations that the one before it returned.
_CLINICAL_STEPS: tuple[Callable[[TypedPaper], tuple[Relation, ...]], ...] = (
    _convert_trial_associations,
    _convert_event_reductions,
    *(
        partial(_append_relations, iter_relations)
        for iter_relations in (
            iter_trial_result_relations,
            iter_treatment_relations,
            iter_adverse_effect_relations,
        )
    ),
)
