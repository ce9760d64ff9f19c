"""Converting a paper's relations to statements, whose arguments count under several keys."""

from collections.abc import Callable
from typing import NamedTuple

from facetry.models.annotation import Annotation, Assertion, Relation
from facetry.models.families import get_family
from indexer.catalog.statements.arguments import ArgumentResolver, AspectByKey, Widening
from indexer.catalog.statements.denials import is_unrestricted_denial

# A term beside a shorter name of it needs this many papers to have statements of its own.
MIN_SHARED_PAPER_COUNT = 3
TITLE_AND_FINDING_MOVES = ("title", "result", "conclusion")
# What is used to study dark matter halos is used to study dark matter.
STUDY_FAMILIES = frozenset(("CONSTRAINS", "DESCRIBES", "MEASURES", "PROBES"))
# The families that still hold of a topic when they hold of its property. "X increases" does not.
PROPERTY_FAMILIES = frozenset(("AFFECTS", "DETECTS", "EXPLAINS", "PREDICTS"))
# The families that do not hold of a topic when they hold of its process: a merger is a source, a star is not.
IDENTITY_FAMILIES = frozenset(("LOCATED_IN", "OUTPERFORMS", "PART_OF", "REQUIRES", "USES"))


class Statement(NamedTuple):
    """What one relation says: each of `subjects` is related by `family` to each of `objects`."""

    subjects: AspectByKey
    family: str
    objects: AspectByKey
    assertion: Assertion
    is_finding: bool  # in the title, a result or a conclusion


def extract_statements(
    annotation: Annotation,
    is_shared: Callable[[str], bool] = lambda key: True,
    is_selected: Callable[[Relation], bool] | None = None,
) -> dict[int, Statement]:
    """Return the statements of `annotation`, by the index of their relation.

    `is_shared` tells whether `MIN_SHARED_PAPER_COUNT` papers use a term. By default every term is kept.
    With `is_selected`, only the relations that it accepts are resolved.
    """
    relations = [
        (index, relation, relation.family)
        for index, relation in enumerate(annotation.relations)
        if relation.family and not relation.is_nested and (not is_selected or is_selected(relation))
    ]
    if not relations:
        return {}
    resolver, statements = ArgumentResolver(annotation, is_shared), {}
    for index, relation, family in relations:
        sentence = annotation.sentences[relation.sentence_index]
        if relation.assertion == "negated" and not is_unrestricted_denial(sentence.text):
            continue
        topic_keys = (relation.subject_topic, relation.object_topic)[:: -1 if relation.is_inverse else 1]
        subjects, objects = (
            resolver.resolve_argument(key, topic_key, sentence, widening)
            for key, topic_key, widening in zip(
                relation.family_arguments, topic_keys, _select_widenings(relation), strict=True
            )
        )
        subjects = resolver.drop_treated_diseases(relation.family_arguments[0], subjects)
        if family not in ("TREATS", "PREVENTS"):
            objects = resolver.drop_treated_diseases(relation.family_arguments[1], objects)
        for key in subjects.keys() & objects.keys():
            del subjects[key], objects[key]
        if subjects and objects:
            is_finding = sentence.move in TITLE_AND_FINDING_MOVES
            statements[index] = Statement(subjects, family, objects, relation.assertion, is_finding)
    return statements


def _select_widenings(relation: Relation) -> tuple[Widening, Widening]:
    """Return how far the subject and the object of the family of `relation` may be widened."""
    family = relation.family or ""
    if relation.assertion == "negated":
        return "synonym", "synonym"  # "vitamin D2 does not ..." says nothing of vitamin D
    if family in STUDY_FAMILIES:
        return "instrument", "any"
    if family == "TREATS" and not relation.predicate.startswith("treat"):  # "treated patients" is a method
        return "process", "population"
    if family == "ISA":
        return "name", "class"
    if family.startswith("ASSOCIATED_WITH"):
        return "population", "population"
    if family in IDENTITY_FAMILIES or get_family(family).is_symmetric:
        return "name", "name"
    return "process", "property" if family in PROPERTY_FAMILIES else "name"
