"""Building a paper's objects and relations from its parse. A new ontology repeats only this cheap step."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from facetry.models.annotation import AUTHORS_KEY, Annotation, KnowledgeObject, Relation, Sentence
from indexer.annotate.concepts.concept_linking import find_paper_concepts
from indexer.annotate.concepts.short_names import expand_short_names
from indexer.annotate.linking.cue_patterns import extract_cued_relations, extract_interaction_relations
from indexer.annotate.linking.predicates import PredicateRule
from indexer.annotate.linking.relation_linking import RelationLinker
from indexer.annotate.linking.term_linking import LinkedTerm, build_mentions, link_terms, make_term_key
from indexer.annotate.parse_result import ParsedTerm, ParseResult
from ontology import normalize_term
from ontology.matching.lexicon import Lexicon

# "X causes toxicity" names no specific effect, so it gets no semantic predicate.
GENERIC_EFFECT_KEYS = ("drug related side effect and adverse reaction",)


def link_paper(
    parse_result: ParseResult, lexicon: Lexicon, rules: Sequence[PredicateRule] = ()
) -> Annotation:
    """Return the annotation of `parse_result`. `rules` take precedence over the built-in predicate rules."""
    rules = tuple(rules)
    parse_result = expand_short_names(parse_result, lexicon)
    sentence_concepts, key_by_form = find_paper_concepts(parse_result, lexicon)
    sentences = []
    relations: list[Relation] = []
    terms_by_key: dict[str, LinkedTerm] = {}
    for index, sentence in enumerate(parse_result.sentences):
        matches, implicit_mentions = sentence_concepts[index]
        linked_terms = link_terms(sentence.terms, matches, lexicon)
        terms_by_key |= {term.key: term for term in linked_terms if term}
        relation_linker = RelationLinker(index, sentence, linked_terms, lexicon, rules)
        parsed_relations = dict.fromkeys(relation_linker.link_triples())
        relations += parsed_relations
        if cued_relations := [
            *extract_cued_relations(index, sentence, matches, lexicon, rules),
            *extract_interaction_relations(index, sentence, matches, lexicon),
        ]:
            relations += _select_new_relations(cued_relations, parsed_relations)
        mentions = build_mentions(sentence.terms, linked_terms, matches, implicit_mentions)
        term_spans = _list_term_spans(sentence.terms, linked_terms, parsed_relations)
        sentences.append(Sentence(sentence.text, sentence.move, mentions, sentence.heading, term_spans))
    long_forms = {short: normalize_term(long) for short, long in parse_result.abbreviations.items()}
    return Annotation(
        tuple(sentences),
        tuple(_build_objects(sentences, relations, terms_by_key, lexicon)),
        _clear_subsumed_predicates(_clear_partial_denials(relations, sentences), terms_by_key, lexicon),
        {short: key_by_form.get(form) or make_term_key(form, lexicon) for short, form in long_forms.items()},
        parse_result.is_english,
    )


def _select_new_relations(
    cued_relations: list[Relation], parsed_relations: Iterable[Relation]
) -> list[Relation]:
    """Return distinct `cued_relations` whose arguments lack a semantic predicate in `parsed_relations`."""
    related_pairs = {
        frozenset((relation.subject, relation.object))
        for relation in parsed_relations
        if relation.semantic_predicate
    }
    return [
        relation
        for relation in dict.fromkeys(cued_relations)
        if frozenset((relation.subject, relation.object)) not in related_pairs
    ]


def _list_term_spans(
    terms: Sequence[ParsedTerm], linked_terms: Sequence[LinkedTerm | None], relations: Iterable[Relation]
) -> tuple[tuple[int, int], ...]:
    """Return the (start, end) of the maximal `terms`.

    An auxiliary noun counts only where it is indexed, which is in a relation: "formation of stars".
    """
    argument_keys = {key for relation in relations for key in (relation.subject, relation.object)}
    return tuple(
        (term.start, term.end)
        for term, linked_term in zip(terms, linked_terms, strict=True)
        if linked_term and not term.is_nested and (not term.is_auxiliary or linked_term.key in argument_keys)
    )


def _clear_partial_denials(relations: Sequence[Relation], sentences: Sequence[Sentence]) -> list[Relation]:
    """Return `relations`, clearing the family of each denial whose arguments a finding of the paper relates.

    Such a denial holds only for a subgroup, a dose or a period.
    """
    related_pairs = {
        frozenset(relation.family_arguments)
        for relation in relations
        if relation.family
        and relation.assertion == "asserted"
        and sentences[relation.sentence_index].move in ("result", "conclusion")
    }
    return [
        replace(relation, family=None, is_inverse=False)
        if relation.is_negated and frozenset(relation.family_arguments) in related_pairs
        else relation
        for relation in relations
    ]


def _clear_subsumed_predicates(
    relations: list[Relation], terms_by_key: Mapping[str, LinkedTerm], lexicon: Lexicon
) -> tuple[Relation, ...]:
    """Return `relations`, clearing each semantic predicate that is also stated of a narrower concept.

    "Analgesics cause asthma" loses CAUSES beside "aspirin causes asthma". So does a generic effect.
    """
    get_ancestors = lexicon.ontology.get_ancestors

    def get_concept_key(key: str) -> str | None:
        return terms_by_key[key].concept_key if key in terms_by_key else key

    claims_by_index = {
        index: (
            relation.semantic_predicate,
            get_concept_key(relation.subject),
            get_concept_key(relation.object),
        )
        for index, relation in enumerate(relations)
        if relation.semantic_predicate and not relation.is_negated
    }
    concept_claims = {
        (predicate, subject_key, object_key)
        for predicate, subject_key, object_key in claims_by_index.values()
        if subject_key and object_key
    }
    for index, (predicate, subject_key, object_key) in claims_by_index.items():
        is_subsumed = not relations[index].is_nested and any(
            other_predicate == predicate
            and (other_subject, other_object) != (subject_key, object_key)
            and subject_key in (other_subject, *get_ancestors(other_subject))
            and object_key in (other_object, *get_ancestors(other_object))
            for other_predicate, other_subject, other_object in concept_claims
        )
        if is_subsumed or object_key in GENERIC_EFFECT_KEYS:
            relations[index] = replace(relations[index], semantic_predicate=None)
    return tuple(relations)


def _build_objects(
    sentences: Sequence[Sentence],
    relations: Sequence[Relation],
    terms_by_key: Mapping[str, LinkedTerm],
    lexicon: Lexicon,
) -> Iterator[KnowledgeObject]:
    """Yield an object for each key in the mentions of `sentences` and the arguments of `relations`."""
    mentioned_keys = dict.fromkeys([mention.key for sentence in sentences for mention in sentence.mentions])
    keys = mentioned_keys | dict.fromkeys(
        [key for relation in relations for key in (relation.subject, relation.object)]
    )
    keys.pop(AUTHORS_KEY, None)
    concepts = lexicon.ontology.concepts
    for key in keys:
        if key in concepts:
            yield KnowledgeObject(key, lexicon.get_label(key), concepts[key].iri)
        else:
            term = terms_by_key[key]
            yield KnowledgeObject(key, term.label, None, term.concept_key, key not in mentioned_keys)
