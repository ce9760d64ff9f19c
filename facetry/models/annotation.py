"""A paper as linked to one lexicon: what the indexer publishes and the portal shows.

An object is identified by its key, the `ontology.normalize_term` form of its name ("dwarf galaxy").
These structs are serialized by position: never reorder their fields.
"""

from typing import Literal, get_args

from msgspec import Struct

from facetry.models.quantity import Quantity
from facetry.models.semantic_types import SemanticType

Move = Literal["background", "objective", "method", "result", "conclusion"]
MOVES: tuple[Move, ...] = get_args(Move)
FINDING_MOVES: tuple[Move, ...] = ("result", "conclusion")
RelationType = Literal["grammatical", "modifier", "compound", "connection"]
Assertion = Literal["asserted", "hedged", "investigated", "negated"]
ASSERTIONS: tuple[Assertion, ...] = get_args(Assertion)
Direction = Literal["increase", "decrease"]

AUTHORS_KEY = "we"  # the subject of relations whose agent is the paper's authors; never an object's key
UNLINKED_SUFFIX = " (term)"  # ends the key of an unlinked term that is spelled like a concept


class Mention(Struct, frozen=True, array_like=True, gc=False):
    """An occurrence of the object `key` at characters `start` to `end` of a sentence."""

    start: int
    end: int
    key: str
    is_nested: bool = False  # inside a longer mention; mentions that are not nested never overlap
    is_negated: bool = False  # "no headache"
    is_implicit: bool = False  # the span has only a part of the name: "lung" in "lung and liver cancer"


class Sentence(Struct, frozen=True, array_like=True, gc=False):
    """The title or one sentence of the abstract, with its rhetorical move and its mentions."""

    text: str  # readable, without markup and without its heading
    move: Move | Literal["title"] | None  # None: not English, or a copyright notice
    mentions: tuple[Mention, ...] = ()  # in text order
    heading: str = ""  # the authors' section heading, on the first sentence of the section
    # The (start, end) of each maximal noun phrase, linked or not.
    term_spans: tuple[tuple[int, int], ...] = ()

    @property
    def heading_label(self) -> str:
        """`heading` without the colon, period or dash that ends it."""
        return self.heading.rstrip(" :.-–—")


class KnowledgeObject(Struct, frozen=True, array_like=True, gc=False):
    """A concept or an unlinked term that a paper mentions or uses as an argument of a relation."""

    key: str
    label: str  # as written inside a sentence: "X-ray binary", "dark matter"
    concept_iri: str | None = None  # None for a term outside the ontology
    head_key: str | None = None  # the concept that contains a term's head: "hepatitis" for "severe hepatitis"
    is_auxiliary: bool = False  # has no mention, and is only an argument of relations: "cold", "effect"
    semantic_type: SemanticType | None = None
    weight: float = 0.0  # its prominence in the paper: the weight without the IDF
    is_heading: bool = False  # a subject heading of the record, which the text need not mention
    parent_key: str | None = None  # an ancestor in a concept's name: "pain" for "postoperative pain"


class Relation(Struct, frozen=True, array_like=True, gc=False):
    """A subject-predicate-object triple that one sentence states."""

    sentence_index: int
    subject: str  # an object's key, or AUTHORS_KEY
    predicate: str  # "form", "search for", "modifies", "combines with", "in", "and"
    object: str
    type: RelationType
    semantic_predicate: str | None = None  # TREATS, CAUSES, ...
    is_negated: bool = False
    is_hedged: bool = False
    is_comparison: bool = False  # "no more effective than": the negation does not deny the relation
    is_nested: bool = False  # repeats another relation for a shorter term that contains an argument's head
    is_investigated: bool = False  # an aim, a question, a hypothesis, a method or a comparator arm
    direction: Direction | None = None  # of the family's object, for more of the family's subject
    family: str | None = None  # a name for `families.get_family`; None if the relation makes no statement
    is_inverse: bool = False  # `family` runs from `object` to `subject`: "depends on", "consists of"
    # The key of the term that an argument is an aspect of: "neutrino" for "mass" in "the mass of neutrinos".
    subject_topic: str | None = None
    object_topic: str | None = None

    @property
    def assertion(self) -> Assertion:
        """The commitment of the sentence. Only "asserted" is a fact, and only "negated" a denial."""
        if self.is_investigated or (self.is_negated and self.is_comparison):
            return "investigated"
        if self.is_negated:
            return "negated"
        return "hedged" if self.is_hedged else "asserted"

    @property
    def family_arguments(self) -> tuple[str, str]:
        """The keys of (subject, object) in the order in which `family` relates them."""
        return (self.object, self.subject) if self.is_inverse else (self.subject, self.object)


class Annotation(Struct, frozen=True, array_like=True, gc=False):
    """The sentences, objects and relations of one paper."""

    sentences: tuple[Sentence, ...]  # the title is sentence 0
    objects: tuple[KnowledgeObject, ...]  # one for each distinct key of the mentions and the arguments
    relations: tuple[Relation, ...]
    abbreviations: dict[str, str]  # those that the paper defines: "DM" -> the key "dark matter"
    is_english: bool = True
    quantities: tuple[Quantity, ...] = ()  # in text order

    @property
    def title(self) -> str:
        """The text of sentence 0."""
        return self.sentences[0].text
