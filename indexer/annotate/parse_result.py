"""The annotation of a paper that needs no ontology.

The store caches these structs as positional arrays, so the order of their fields is part of its format.
"""

from typing import Literal

from msgspec import Struct

from facetry.models.annotation import Direction, Move, RelationType


class ParsedTerm(Struct, frozen=True, array_like=True, gc=False):
    """A noun phrase, or a part of one, at character offsets `start` to `end` of its sentence."""

    start: int
    end: int
    head_start: int  # the character offset of its head noun
    key: str  # normalized, with the paper's abbreviations expanded
    label: str  # singular, in the case that it has inside a sentence
    is_nested: bool = False  # inside a longer term
    is_negated: bool = False
    # An adjective ("cold") or a generic noun ("effect"): it can be an argument of a triple, not a mention.
    is_auxiliary: bool = False
    # The modality of a relation that the term is in without a verb: "X-induced Y", "Y after X".
    is_hedged: bool = False
    is_investigated: bool = False
    is_topic: bool = False  # a part of an aim or a method


class ParsedTriple(Struct, frozen=True, array_like=True, gc=False):
    """A relation between two terms of a sentence, given by their indexes in `ParsedSentence.terms`.

    A grammatical predicate is a lemma with what it governs ("cause", "lead to", "increase risk of"), or,
    where there is no agent to make it active, a participle or adjective ("treated with", "effective in").
    """

    subject_index: int | None  # None if the subject is the paper's authors
    predicate: str
    object_index: int
    type: RelationType
    is_negated: bool = False
    is_hedged: bool = False
    is_comparison: bool = False
    is_investigated: bool = False
    is_qualified: bool = False  # it holds only with a restriction that it lacks, and so makes no statement
    direction: Direction | None = None
    # The index of the term that an argument is an aspect of: "neutrino" for "the mass of neutrinos".
    subject_topic_index: int | None = None
    object_topic_index: int | None = None
    syntax_features: str = ""  # for the triple filter; empty for a triple inside one noun phrase


class ParsedSentence(Struct, frozen=True, array_like=True, gc=False):
    """A sentence with its rhetorical move, its terms and the triples between them."""

    text: str
    move: Move | Literal["title"] | None
    heading: str = ""
    terms: tuple[ParsedTerm, ...] = ()
    triples: tuple[ParsedTriple, ...] = ()


class ParseResult(Struct, frozen=True, array_like=True, gc=False):
    """The parsed title and abstract of one paper."""

    sentences: tuple[ParsedSentence, ...]  # the title is sentence 0
    abbreviations: dict[str, str]  # short form -> long form, both as written
    is_english: bool = True
