"""Triples between an instrument and what it is used on: "we use X to constrain Y", "limits on Y from X"."""

from collections.abc import Iterator

from facetry.text.word_lists import parse_word_map, parse_word_set
from indexer.annotate.relations.arguments import AUTHORS_TOKEN, Argument, ArgumentResolver
from indexer.annotate.relations.clause_negation import is_infinitive
from indexer.annotate.relations.clauses import ClauseAnalyzer
from indexer.annotate.relations.modality import Modality
from indexer.annotate.relations.noun_negation import has_negative_determiner
from indexer.annotate.relations.triple_builder import TripleBuilder
from indexer.annotate.terms.keys import get_key
from ontology.semantic_groups import infer_groups_from_key

# What the authors do to Y -> the predicate from the instrument to Y.
_PREDICATE_BY_VERB = {
    **{
        verb: verb
        for verb in parse_word_set(
            """constrain measure detect observe discover probe test study investigate explore estimate infer
            describe model simulate explain predict image compute"""
        )
    },
    **parse_word_map("bound: constrain, search: search for, look: search for, calculate: compute"),
    **dict.fromkeys(
        parse_word_set("examine analyze characterize determine reveal identify uncover map visualize"),
        "study",
    ),
}
# "Using X, we show that Y..." studies Y with X.
_FINDING_VERBS = parse_word_set("show find demonstrate reveal")
# What is used to study an aspect of Y ("transport in Y", "the spectrum of Y") is used to study Y.
_STUDY_PREDICATES = parse_word_set("study investigate explore probe simulate compute measure")
# A noun -> its predicate, and the preposition before Y.
_FRAME_BY_NOUN = {
    **dict.fromkeys(["constraint", "limit", "bound"], ("constrain", "on")),
    **dict.fromkeys(["search", "hunt"], ("search for", "for")),
    "measurement": ("measure", "of"),
    "determination": ("determine", "of"),
    "observation": ("observe", "of"),
    "detection": ("detect", "of"),
    "discovery": ("discover", "of"),
    "test": ("test", "of"),
    **dict.fromkeys(["study", "investigation", "spectroscopy", "imaging"], ("study", "of")),
    "simulation": ("simulate", "of"),
    "calculation": ("compute", "of"),
}
_TECHNIQUE_NOUNS = parse_word_set("simulation spectroscopy imaging")
_USE_VERBS = parse_word_set("use employ apply exploit utilize leverage combine analyze perform adopt")
_USE_PARTICIPLES = parse_word_set("using employing utilizing exploiting")
_INSTRUMENT_PREPOSITIONS = parse_word_set("with via through from at by")
# With these predicates any noun can be the instrument: "constraining dark matter with dwarf galaxies".
_OPEN_PREDICATES = parse_word_set("constrain probe test")
_DATA_NOUNS = parse_word_set("data datum dataset catalog catalogue map image imaging theory lensing")
_QUALITY_NOUNS = parse_word_set(
    "precision accuracy sensitivity significance resolution confidence uncertainty luminosity level respect"
)
_MAX_ATTACHMENT_DEPTH = 4  # of prepositional phrases between a predicate and its instrument


def add_verb_instrument_triples(
    builder: TripleBuilder, analyzer: ClauseAnalyzer, verb: int, subjects: list[int]
) -> list[int]:
    """Add the triples from the instruments of `verb` to its objects, and return the instruments' tokens."""
    tree, resolver, lemma = builder.tree, builder.resolver, analyzer.get_lemma(verb)
    if (
        lemma in _FINDING_VERBS
        and subjects == [AUTHORS_TOKEN]
        and (clauses := tree.find_children(verb, "ccomp"))
    ):
        instruments = [
            noun
            for child in tree.children[verb]
            if tree.words[child] in _USE_PARTICIPLES
            for noun in tree.find_children(child, "dobj", "pobj")
        ]
        targets = tree.find_children(clauses[0], "nsubj", "nsubjpass")
        modality = analyzer.modality_analyzer.infer_method_modality(verb)
        _add_triples(builder, _resolve_instruments(resolver, instruments), "study", targets, modality)
        return instruments
    if not (predicate := _PREDICATE_BY_VERB.get(lemma)):
        return []
    instruments = _find_used_nouns(analyzer, verb)
    if analyzer.is_passive(verb):
        targets = subjects
    elif instruments or subjects in ([AUTHORS_TOKEN], []):
        is_search = predicate == "search for"
        targets = (
            resolver.find_prepositional_objects(verb, "for") if is_search else analyzer.find_objects(verb)
        )
    else:
        return []
    if AUTHORS_TOKEN in targets or not targets:
        return []
    instruments = instruments or [*_iter_instruments(resolver, verb, predicate)][:1]
    modality = analyzer.modality_analyzer.infer_method_modality(verb)
    _add_triples(builder, _resolve_instruments(resolver, instruments), predicate, targets, modality)
    return instruments


def add_noun_instrument_triples(builder: TripleBuilder, noun: int, noun_key: str) -> None:
    """Add the triples of `noun` in "constraints on Y from X" and "X observations of Y"."""
    if noun_key not in _FRAME_BY_NOUN:
        return
    tree, resolver, (predicate, preposition) = builder.tree, builder.resolver, _FRAME_BY_NOUN[noun_key]
    if not (targets := resolver.find_prepositional_objects(noun, preposition)[:1]):
        return
    instruments = [*_iter_instruments(resolver, noun, predicate)][:1]
    if tree.deps[noun] == "dobj":  # "we use X to set limits on Y"
        verb = tree.heads[noun]
        instruments = instruments or [*_iter_instruments(resolver, verb, predicate)][:1]
    subjects = _resolve_instruments(resolver, instruments) or [
        modifier
        for modifier in resolver.find_modifier_arguments(noun)
        if _is_instrument(resolver, modifier.term_index)
        or (noun_key == "constraint" and " " in resolver.terms[modifier.term_index].key)
    ]
    if not subjects and noun_key in _TECHNIQUE_NOUNS and len(tree.noun_phrases[noun]) > 1:
        # "Monte Carlo simulations of Y"
        subjects = _drop_generic_arguments(resolver, resolver.resolve_arguments(noun))[:1]
        predicate = "study"
    modality = builder.modality_analyzer.infer_presupposed_modality(noun)
    _add_triples(
        builder,
        subjects,
        predicate,
        targets,
        modality._replace(is_negated=has_negative_determiner(tree, noun)),
    )


def _add_triples(
    builder: TripleBuilder,
    instruments: list[Argument],
    predicate: str,
    targets: list[int],
    modality: Modality,
) -> None:
    """Add a triple from each of `instruments` to each term that the tokens `targets` stand for."""
    resolver = builder.resolver
    if not instruments:
        return
    objects = [
        argument for token in targets for argument in resolver.resolve_arguments(token, is_study_topic=True)
    ]
    builder.add_argument_triples(instruments, predicate, _drop_generic_arguments(resolver, objects), modality)
    if predicate in _STUDY_PREDICATES and objects and not modality.is_negated:
        topics = [
            topic
            for preposition, noun in resolver.iter_prepositional_phrases(objects[-1].nouns[-1])
            if preposition in ("in", "of") and noun not in resolver.used_arguments
            for topic in resolver.resolve_arguments(noun, is_study_topic=True)
        ]
        builder.add_argument_triples(
            instruments, "study", _drop_generic_arguments(resolver, topics), modality
        )


def _drop_generic_arguments(resolver: ArgumentResolver, arguments: list[Argument]) -> list[Argument]:
    """Return those of `arguments` that are more than a generic noun."""
    return [argument for argument in arguments if not resolver.terms[argument.term_index].is_auxiliary]


def _find_used_nouns(analyzer: ClauseAnalyzer, verb: int) -> list[int]:
    """Return X if `verb` is the infinitive in "we use X to constrain Y", or else []."""
    tree = analyzer.tree
    while tree.deps[verb] == "conj":
        verb = tree.heads[verb]
    if not is_infinitive(tree, verb):
        return []
    head = tree.heads[verb]
    while head >= 0 and tree.tags[head][0] != "V":
        head = tree.heads[head]
    is_used = head >= 0 and analyzer.get_lemma(head) in _USE_VERBS
    return tree.find_children(head, "dobj", "nsubjpass") if is_used else []


def _iter_instruments(resolver: ArgumentResolver, head: int, predicate: str, depth: int = 0) -> Iterator[int]:
    """Yield the instruments that depend on `head`, directly or through its objects' prepositions."""
    tree = resolver.tree
    for child in tree.children[head] if depth <= _MAX_ATTACHMENT_DEPTH else ():
        word = tree.words[child]
        if word in _USE_PARTICIPLES:
            yield from tree.find_children(child, "dobj", "pobj")
        elif word == "by" and (gerund := tree.find_child(child, "pcomp")) is not None:
            yield from tree.find_children(gerund, "dobj") if tree.words[gerund] in _USE_PARTICIPLES else ()
        elif tree.deps[child] in ("prep", "agent") and (noun := tree.find_child(child, "pobj")) is not None:
            if word in _INSTRUMENT_PREPOSITIONS and _can_be_instrument(resolver, noun, predicate, depth):
                yield noun
            elif child > head:
                yield from _iter_instruments(resolver, noun, predicate, depth + 1)
        elif tree.deps[child] == "dobj":
            yield from _iter_instruments(resolver, child, predicate, depth + 1)


def _can_be_instrument(resolver: ArgumentResolver, noun: int, predicate: str, depth: int) -> bool:
    """Return True if the object `noun`, `depth` phrases below `predicate`, can be its instrument."""
    tree, key = resolver.tree, get_key(resolver.tree.words[noun])
    preposition = tree.get_word(tree.heads[noun])
    if key in _QUALITY_NOUNS:
        return False
    if preposition == "from":
        governor_key = get_key(tree.get_word(tree.heads[tree.heads[noun]]))
        if "radiation" in infer_groups_from_key(governor_key):
            return False  # "limits on gamma rays from X" names their source
    if predicate in _OPEN_PREDICATES and preposition != "at" and (not depth or preposition != "with"):
        return preposition != "from" or predicate == "constrain"
    index = resolver.term_index_by_head.get(noun)
    return index is not None and (
        _is_instrument(resolver, index, accepts_names=not depth and preposition in ("with", "by"))
    )


def _is_instrument(resolver: ArgumentResolver, index: int, accepts_names: bool = True) -> bool:
    """Return True if the term at `index` names a method, an instrument or data, or is a proper name."""
    term = resolver.terms[index]
    if groups := infer_groups_from_key(term.key):
        return "method" in groups or "instrument" in groups or term.key.endswith(" theory")
    is_name = not term.label.rpartition(" ")[2].islower() and not term.key.endswith(" ray")
    return term.key.rpartition(" ")[2] in _DATA_NOUNS or (accepts_names and is_name)


def _resolve_instruments(resolver: ArgumentResolver, nouns: list[int]) -> list[Argument]:
    """Return the terms that the instruments `nouns` stand for: X for "data from X"."""
    resolver.used_arguments.update(nouns)
    arguments = []
    for noun in nouns:
        index = resolver.term_index_by_head.get(noun)
        is_generic = index is None or resolver.terms[index].is_auxiliary
        sources = resolver.find_prepositional_objects(noun, "from") if is_generic else []
        arguments += resolver.resolve_arguments(sources[0] if sources else noun, is_study_topic=True)
    return [
        argument
        for argument in _drop_generic_arguments(resolver, arguments)
        if not resolver.terms[argument.term_index].key.endswith("constraint")
    ]
