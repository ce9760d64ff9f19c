"""Alternative labels that are not synonyms, such as "Berry phase" under Geometric & topological phases.

Each becomes a concept of its own, so that it is found as itself. `label_relations.csv` lists those of PhySH,
the UAT and MeSH. A full build finds more from the collection's usage.
"""

import csv
import re
from collections.abc import Container
from functools import cache
from typing import Literal, NamedTuple
from urllib.parse import quote

from msgspec.structs import replace

from ontology.concept import Concept, ConceptLink
from ontology.data import DATA_DIRECTORY
from ontology.normalization.keys import normalize_term

# "unrelated": the label usually means something else, so it is removed and becomes no concept.
LabelRelation = Literal["narrower", "related", "unrelated"]
LABEL_RELATIONS: tuple[LabelRelation, ...] = ("narrower", "related", "unrelated")

_DERIVED_IRI_PATTERN = re.compile(r"(.*?)\?(narrower|related)=")


class DistinctLabel(NamedTuple):
    """A `name` that has `relation` to the concept `key`, and is not a synonym of it."""

    key: str
    name: str
    relation: LabelRelation


@cache
def load_label_relations() -> dict[str, list[tuple[str, LabelRelation]]]:
    """Return the (name, relation) pairs of `label_relations.csv` by the lower-case label of their concept."""
    with (DATA_DIRECTORY / "label_relations.csv").open(encoding="utf-8") as file:
        return {
            row["concept"].lower(): [
                (name, relation) for relation in LABEL_RELATIONS for name in row[relation].split("|") if name
            ]
            for row in csv.DictReader(file)
        }


def remove_synonyms(concept: Concept, forms: Container[str]) -> Concept:
    """Return `concept` without the synonyms whose normalized form is in `forms`."""
    synonyms = tuple(synonym for synonym in concept.synonyms if normalize_term(synonym) not in forms)
    return replace(concept, synonyms=synonyms)


def derive_concept(source: Concept, name: str, relation: LabelRelation) -> Concept:
    """Return a concept called `name`: a child of `source` if `relation` is "narrower", and else a sibling."""
    is_narrower = relation == "narrower"
    return Concept(
        iri=f"{source.iri}?{relation}={quote(normalize_term(name).replace(' ', '-'))}",
        label=name[0].upper() + name[1:] if name[:2].islower() and name[1:2].isalpha() else name,
        parents=(source.iri,) if is_narrower else source.parents,
        links=() if is_narrower else (ConceptLink("is related to", source.iri),),
        categories=source.categories,
        groups=source.groups,
    )


def get_published_iri(iri: str | None) -> str | None:
    """Return `iri` if an ontology has it. For a derived concept, return its broader concept's IRI, if any."""
    if not (match := _DERIVED_IRI_PATTERN.match(iri or "")):
        return iri
    return match[1] if match[2] == "narrower" else None
