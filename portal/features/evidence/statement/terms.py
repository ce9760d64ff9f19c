"""The terms of a statement, linked to concepts and expanded with their narrower terms."""

import re
from typing import Literal

from msgspec import Struct, structs

from ontology import normalize_term
from ontology.drug_classes import is_class_form
from portal.features.evidence.statement.annotator_cache import StatementAnnotator
from portal.features.evidence.statement.drug_classes import (
    get_suffix_groups,
    resolve_plural_class_name,
    resolve_short_class_name,
)
from portal.features.evidence.statement.patterns import (
    ASSESSMENT_NOUNS,
    BOILERPLATE_WORDS,
    CARE_NOUNS,
    MANNER_MODIFIERS,
    REVIEW_TYPE_PATTERN,
    ClauseSlot,
)
from portal.search.collection import Collection
from solr_config.query import PhraseQuery, Query, TermsQuery, match_any_of

TermRole = Literal["intervention", "condition", "other"]
TermSource = Literal["statement", "heading", "section", "neighbour"]

PRIMARY_SOURCES = ("statement", "heading")  # the other sources are context
# For a term in several groups, the first listed decides.
ROLE_BY_SEMANTIC_GROUP: dict[str, TermRole] = {
    "disorder": "condition",
    "chemical": "intervention",
    "procedure": "intervention",
    "people": "other",
    "organism": "condition",
}
MESH_IRI_PREFIX = "http://id.nlm.nih.gov/mesh/"
_ABBREVIATED_SPECIES_PATTERN = re.compile(r"[a-z] [a-z]{4,}")  # "h pylori"
_QUALIFIER_PATTERN = re.compile(r" (?:with|and) ")  # "heart failure with reduced ejection fraction"


class StatementTerm(Struct, frozen=True):
    """A term of an evidence request, with its concepts and its function in the statement."""

    key: str
    label: str
    surface_form: str
    source: TermSource
    role: TermRole
    concepts: tuple[str, ...]  # keys of all senses of the surface form; empty for an unlinked term
    narrower: tuple[str, ...] = ()  # keys of descendants and drug class members, by descending paper count
    mesh_heading: str = ""  # empty unless its concept is from MeSH
    paper_count: int = 0  # papers that mention the term or a narrower one
    slot: ClauseSlot = "named"
    is_drug: bool = False
    is_disorder: bool = False
    has_fixed_role: bool = False  # people and manners of care never become an intervention or a condition
    alternatives: tuple[str, ...] = ()  # keys of the list "A, B or C" that contains the term

    @property
    def is_primary(self) -> bool:
        """Whether the term is from the statement or the heading, and not from the context."""
        return self.source in PRIMARY_SOURCES

    @property
    def is_manner(self) -> bool:
        """Whether the term is a manner of care ("acute treatment"), which names no intervention."""
        return self.has_fixed_role and self.slot == "aside"

    @property
    def is_comorbidity(self) -> bool:
        """Whether the term is a disorder that narrows the population ("who have diabetes")."""
        return self.is_disorder and self.slot == "qualifier"

    @property
    def keys(self) -> tuple[str, ...]:
        """The term's key and those of its concepts, without duplicates."""
        return tuple(dict.fromkeys((self.key, *self.concepts)))

    def to_query(self, include_narrower: bool = False) -> Query:
        """Return a query for the papers that mention the term, as an object or as a phrase."""
        keys = (self.key, *self.concepts[:1], *(self.narrower if include_narrower else ()))
        phrase_queries = [PhraseQuery(field, self.surface_form) for field in ("title", "abstract")]
        return match_any_of([TermsQuery("objects", keys), *phrase_queries])


def build_term(
    key: str, surface_form: str, source: TermSource, annotator: StatementAnnotator, collection: Collection
) -> StatementTerm:
    """Return the term `key` with its concepts, its narrower terms and the role of its semantic group."""
    lexicon, catalog = annotator.lexicon, collection.catalog
    concept_keys = _link_term(key, surface_form, annotator, collection)
    main_key = concept_keys[0] if concept_keys else key
    groups = lexicon.get_groups(main_key) or get_suffix_groups(key, lexicon)
    # A drug class that no ontology has still has members, by the stems of their names.
    narrower_keys = {descendant for root in {main_key, key} for descendant in catalog.list_descendants(root)}
    if is_class_form(key):
        groups = {"chemical"}
    paper_counts = catalog.get_paper_counts(narrower_keys - {key, *concept_keys})
    concept = lexicon.ontology.concepts.get(main_key)
    term = StatementTerm(
        key=key,
        label=catalog.get_labels([key])[key],
        surface_form=surface_form,
        source=source,
        role=next((role for group, role in ROLE_BY_SEMANTIC_GROUP.items() if group in groups), "other"),
        concepts=tuple(dict.fromkeys(concept_keys)),
        narrower=tuple(sorted(paper_counts, key=lambda other_key: (-paper_counts[other_key], other_key))),
        mesh_heading=concept.label if concept and concept.iri.startswith(MESH_IRI_PREFIX) else "",
    )
    is_assessment = not concept_keys and key.rpartition(" ")[2] in ASSESSMENT_NOUNS
    if is_assessment or _is_manner_of_care(normalize_term(surface_form)):
        return structs.replace(term, role="other", slot="aside", has_fixed_role=True)
    return structs.replace(
        term,
        slot="aside" if REVIEW_TYPE_PATTERN.fullmatch(surface_form) else term.slot,
        is_drug="chemical" in groups,
        is_disorder="disorder" in groups,
        has_fixed_role="people" in groups,
    )


def _link_term(
    key: str, surface_form: str, annotator: StatementAnnotator, collection: Collection
) -> list[str]:
    """Return the keys of the concepts that a term can denote, with the most likely one first."""
    lexicon, form = annotator.lexicon, normalize_term(surface_form)
    if key in lexicon.ontology.concepts:
        # A plural names a class, even if the ontology gives the word to a concept without members.
        is_class = surface_form.endswith("s") and not form.endswith("s")
        if (
            is_class
            and "chemical" in lexicon.get_groups(key)
            and not collection.catalog.list_descendants(key)
            and (class_key := resolve_short_class_name(form, annotator.drug_class_index, collection, key))
        ):
            return [class_key, key]
        return [key, *lexicon.get_senses(form)]
    is_abbreviation = key != form
    concept_key = (
        (_find_concept_in_long_form(key, annotator) if is_abbreviation else None)
        or _resolve_species(key, annotator, collection)
        or resolve_short_class_name(key, annotator.drug_class_index, collection)
        or resolve_plural_class_name(surface_form, lexicon)
    )
    return [concept_key] if concept_key else []


def _find_concept_in_long_form(long_form: str, annotator: StatementAnnotator) -> str | None:
    """Return the concept that `long_form` names without its first word, last word or qualifier, or None."""
    words = long_form.split()
    if len(words) <= 2:
        return None
    for form in (" ".join(words[1:]), " ".join(words[:-1]), _QUALIFIER_PATTERN.split(long_form)[0]):
        if concept_keys := annotator.lexicon.get_senses(form):
            return concept_keys[0]
    return None


def _resolve_species(key: str, annotator: StatementAnnotator, collection: Collection) -> str | None:
    """Return the organism that a name like "h pylori" abbreviates; of several, the one in the most papers."""
    if not _ABBREVIATED_SPECIES_PATTERN.fullmatch(key):
        return None
    candidates = [
        name
        for name, concept in annotator.lexicon.ontology.concepts.items()
        if name.endswith(key[1:]) and name.startswith(key[0]) and "organism" in concept.groups
    ]
    paper_counts = collection.catalog.get_paper_counts(candidates)
    return max(candidates, key=lambda name: paper_counts.get(name, 0), default=None)


def _is_manner_of_care(form: str) -> bool:
    """Return True if the normalized `form` is a care noun with only generic modifiers ("acute treatment")."""
    *modifiers, head = form.split() or [""]
    return head in CARE_NOUNS and all(
        word in MANNER_MODIFIERS or word in BOILERPLATE_WORDS for word in modifiers
    )
