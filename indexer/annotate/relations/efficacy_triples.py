"""Triples from a claim of efficacy: "X was superior to placebo in the treatment of Y", "in relieving Y".

The indication is found by position, because a comparator or a second adjective often takes its arc.
"""

from facetry.text.word_lists import parse_word_map, parse_word_set
from indexer.annotate.relations import word_lists
from indexer.annotate.relations.arguments import AUTHORS_TOKEN
from indexer.annotate.relations.clauses import ClauseAnalyzer
from indexer.annotate.relations.modality import Modality
from indexer.annotate.relations.triple_builder import TripleBuilder
from indexer.annotate.syntax.tree import VERB_TAGS, DependencyTree
from indexer.annotate.terms.keys import get_key

INDICATION_PREPOSITIONS = parse_word_set("in for against")
_PURPOSE_PREPOSITIONS = INDICATION_PREPOSITIONS | {"at", "as"}
_COMPARATIVES = parse_word_set("superior better preferable")
_VERB_BY_OUTCOME_NOUN = word_lists.VERB_BY_PURPOSE_NOUN | parse_word_map(
    """relief: relieve, control: control, healing: heal, eradication: eradicate, reduction: reduce,
    alleviation: alleviate, suppression: suppress"""
)
_PREDICATIVE_DEPS = parse_word_set("acomp attr oprd")
_BOUNDARY_TAGS = parse_word_set("VBZ VBP VBD MD WDT WP WRB :")
_BOUNDARY_WORDS = parse_word_set("but whereas although though while because if unless")
_MAX_INDICATION_DISTANCE = 25  # tokens


def extract_efficacy_triples(builder: TripleBuilder, analyzer: ClauseAnalyzer) -> set[int]:
    """Add the triples of each efficacy adjective to `builder`, and return the gerunds that they cover."""
    tree = builder.tree
    gerunds: set[int] = set()
    if word_lists.EFFICACY_ADJECTIVES.isdisjoint(tree.words):
        return gerunds
    for adjective, word in enumerate(tree.words):
        if word not in word_lists.EFFICACY_ADJECTIVES or (copula := _find_copula(tree, adjective)) is None:
            continue
        subjects = analyzer.find_subjects(copula)
        preposition = _find_indication(tree, adjective, copula)
        if preposition is None or AUTHORS_TOKEN in subjects:
            continue
        builder.anchor = copula
        modality = _infer_modality(builder, adjective, copula, preposition)
        if (gerund := _find_gerund(tree, preposition)) is None:
            _add_indication_triples(builder, subjects, adjective, preposition, modality)
            continue
        for verb in tree.get_conjuncts(gerund):
            if tree.tags[verb] == "VBG":
                gerunds.add(verb)
                builder.add_triples(subjects, analyzer.get_lemma(verb), analyzer.find_objects(verb), modality)
    return gerunds


def _find_copula(tree: DependencyTree, adjective: int) -> int | None:
    """Return the verb that predicates `adjective` or its noun: "was safe and effective", if any."""
    token = next((head for head, phrase in tree.noun_phrases.items() if adjective in phrase), adjective)
    while tree.deps[token] in ("conj", "amod") and tree.tags[token] not in VERB_TAGS:
        token = tree.heads[token]
    if tree.deps[token] in _PREDICATIVE_DEPS:
        token = tree.heads[token]
    elif not tree.has_child(token, "auxpass"):  # "was well tolerated and effective"
        return None
    return token if tree.tags[token] in VERB_TAGS and not tree.has_child(token, "expl") else None


def _find_indication(tree: DependencyTree, adjective: int, copula: int) -> int | None:
    """Return the preposition that says what `adjective` holds for, after it or before the subject."""
    words, bracket_depth = tree.words, 0
    for token in range(adjective + 1, min(adjective + _MAX_INDICATION_DISTANCE, len(words) - 1)):
        word, tag = words[token], tree.tags[token]
        bracket_depth += (word == "(") - (word == ")")
        if bracket_depth > 0:
            continue
        if word in _BOUNDARY_WORDS or (tag in _BOUNDARY_TAGS and word != "tolerated"):
            break
        if word not in _PURPOSE_PREPOSITIONS:
            continue
        if word != "as" and _find_gerund(tree, token) is not None:
            return token
        if (noun := tree.find_child(token, "pobj")) is not None:
            key = get_key(words[noun])
            is_indication = word in INDICATION_PREPOSITIONS and key not in word_lists.CIRCUMSTANCE_NOUNS
            if is_indication or (key in _VERB_BY_OUTCOME_NOUN and tree.get_word(noun + 1) in ("of", "for")):
                return token
    for child in tree.children[copula]:  # "in patients with Y, X is effective"
        if (
            child < copula
            and words[child] in ("in", "for")
            and _is_person(tree, tree.find_child(child, "pobj"))
        ):
            return child
    return None


def _find_gerund(tree: DependencyTree, preposition: int) -> int | None:
    """Return the gerund that `preposition` governs, if any."""
    gerund = tree.find_child(preposition, "pcomp")
    return gerund if gerund is not None and tree.tags[gerund] == "VBG" else None


def _is_person(tree: DependencyTree, noun: int | None) -> bool:
    """Return True if `noun` is one of `PERSON_NOUNS`."""
    return noun is not None and get_key(tree.words[noun]) in word_lists.PERSON_NOUNS


def _infer_modality(builder: TripleBuilder, adjective: int, copula: int, preposition: int) -> Modality:
    """Return the modality of the efficacy that `adjective` states for the object of `preposition`."""
    tree = builder.tree
    is_predicative = tree.deps[adjective] in ("acomp", "conj") and tree.heads[adjective] < adjective
    modality = builder.modality_analyzer.infer_clause_modality(adjective if is_predicative else copula)
    degree_words, comparator_words = tree.words[copula:adjective], tree.words[adjective:preposition]
    is_comparison = tree.words[adjective] in _COMPARATIVES or not {"more", "as"}.isdisjoint(degree_words)
    is_ineffective = "as" in degree_words and "placebo" in comparator_words
    return modality._replace(
        is_negated=modality.is_negated != (tree.words[adjective] == "ineffective"),
        is_hedged=modality.is_hedged or "potentially" in degree_words,
        is_comparison=is_comparison,
        is_qualified=modality.is_qualified
        or is_ineffective
        or not {"less", "least"}.isdisjoint(degree_words),
    )


def _add_indication_triples(
    builder: TripleBuilder, subjects: list[int], adjective: int, preposition: int, modality: Modality
) -> None:
    """Add the triples from `subjects` to the object of `preposition`: "in Y", "for the relief of Y"."""
    tree, resolver, word = builder.tree, builder.resolver, builder.tree.words[adjective]
    for indication in tree.find_children(preposition, "pobj"):
        if get_key(tree.words[indication]) not in _VERB_BY_OUTCOME_NOUN:
            # "Superior to Y in accuracy" names no indication.
            has_placebo = "placebo" in tree.words[adjective:preposition]
            if word not in _COMPARATIVES or has_placebo or _is_person(tree, indication):
                predicate = "effective" if word in _COMPARATIVES or word == "ineffective" else word
                builder.add_triples(
                    subjects, f"{predicate} {tree.words[preposition]}", [indication], modality
                )
            continue
        for noun in tree.get_conjuncts(indication):
            if verb := _VERB_BY_OUTCOME_NOUN.get(get_key(tree.words[noun])):
                complements = resolver.find_shared_complements(noun) or resolver.find_prepositional_objects(
                    noun, "for"
                )
                objects = (
                    resolver.resolve_arguments(complements[0], is_clinical=True)
                    if complements
                    else resolver.find_modifier_arguments(noun)
                )
                builder.add_argument_triples(
                    resolver.resolve_subjects(subjects, verb), verb, objects, modality
                )
