"""Analyzes the texts of an evidence request into terms, and claims that relate those terms."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import zip_longest
from threading import Lock

from cachetools import LRUCache, cached
from msgspec import Struct, structs

from facetry.models.annotation import Annotation, Relation
from ontology import normalize_term
from portal.features.evidence.paper_counts import count_papers_by_query
from portal.features.evidence.request import EvidenceRequest
from portal.features.evidence.statement.annotator_cache import StatementAnnotator, get_statement_annotator
from portal.features.evidence.statement.boolean_structure import TermGroup, build_required_groups
from portal.features.evidence.statement.occurrences import TermOccurrence, find_term_occurrences
from portal.features.evidence.statement.patterns import RECOMMENDATION_PATTERN, UNNAMED_TREATMENT_PATTERN
from portal.features.evidence.statement.recommendation import find_alternative_lists, parse_recommendation
from portal.features.evidence.statement.terms import PRIMARY_SOURCES, StatementTerm, TermSource, build_term
from portal.search.collection import Collection
from portal.text.relation_labels import format_relation_phrase, join_phrase
from solr_config.query import MATCH_ALL

# These limits keep every query far below Solr's maximum of 1,024 clauses.
MAX_PRIMARY_TERMS = 30
MAX_CONTEXT_TERMS = 15
MAX_CLAIMS = 20
MAX_SENTENCES = 100  # terms are extracted from this many sentences of each text
MAX_CACHED_STATEMENTS = 64
STATED_ASSERTIONS = ("asserted", "negated")  # an aim or a guess is no evidence on a claim


class StatementClaim(Struct, frozen=True):
    """A relation between two terms that a statement asserts or denies."""

    subject: StatementTerm
    predicate: str  # a semantic predicate in upper case, such as TREATS, or else the verb
    object: StatementTerm
    is_negated: bool

    @property
    def key(self) -> str:
        """The identifier of the claim in the `drop` parameter."""
        return f"{self.subject.key}|{self.predicate}|{self.object.key}"

    @property
    def label(self) -> str:
        """The claim as an English phrase."""
        return format_claim(self.subject.label, self.predicate, self.object.label, self.is_negated)


class AnalyzedStatement(Struct, frozen=True):
    """The terms and claims of a request. Those that the user dropped appear only in `dropped`."""

    text: str  # the statement and the heading, with dropped terms blanked out
    terms: tuple[StatementTerm, ...]
    claims: tuple[StatementClaim, ...]
    dropped: tuple[StatementTerm | StatementClaim, ...]
    required_groups: tuple[TermGroup, ...]  # the conditions and interventions, in conjunctive normal form
    is_truncated: bool  # the statement exceeded MAX_PRIMARY_TERMS or MAX_SENTENCES

    @property
    def is_about_treatment(self) -> bool:
        """Whether the statement is about a treatment, so that trials are the best evidence."""
        roles = {term.role for term in self.primary_terms}
        has_drug = any(term.is_drug and term.role == "intervention" for term in self.primary_terms)
        return (
            any(claim.predicate in ("TREATS", "PREVENTS") for claim in self.claims)
            or ("intervention" in roles and bool(RECOMMENDATION_PATTERN.search(self.text)))
            or ("condition" in roles and bool(UNNAMED_TREATMENT_PATTERN.search(self.text)))
            or (has_drug and not self.claims)  # another claim is about a mechanism or a harm
        )

    @property
    def primary_terms(self) -> list[StatementTerm]:
        """The terms of the statement and the heading, without those of the context."""
        return [term for term in self.terms if term.is_primary]

    def get_alternatives(self, term: StatementTerm) -> list[StatementTerm]:
        """Return `term` and the terms that the statement lists as its alternatives ("A, B or C")."""
        return [other for other in self.terms if other == term or other.key in term.alternatives]


class _AnnotatedText(Struct, frozen=True):
    """One text of a request, with the term occurrences in each of its first sentences."""

    source: TermSource
    annotation: Annotation
    occurrences_by_sentence: list[list[TermOccurrence]]

    def iter_sentences(self) -> Iterator[tuple[str, list[TermOccurrence]]]:
        """Yield the text and the term occurrences of each sentence that was searched for terms."""
        for sentence, occurrences in zip(
            self.annotation.sentences, self.occurrences_by_sentence, strict=False
        ):
            yield sentence.text, occurrences


def format_claim(subject_label: str, predicate: str, object_label: str, is_negated: bool) -> str:
    """Return a relation as an English phrase, such as "omeprazole does not treat ulcer"."""
    if predicate in ("TREATS", "PREVENTS", "CAUSES"):
        predicate = predicate.lower().removesuffix("s")
    phrase = join_phrase(format_relation_phrase(subject_label, predicate, object_label, is_negated))
    return f"{phrase} (denied)" if is_negated and predicate.isupper() else phrase


def _get_analysis_key(request: EvidenceRequest, collection: Collection) -> tuple[object, ...]:
    """Return the cache key of the analysis of `request`. It omits the marks and the filters."""
    texts = request.statement, request.heading, request.section, request.neighbour
    return collection.cache_key, texts, request.drop


@cached(LRUCache(MAX_CACHED_STATEMENTS), key=_get_analysis_key, lock=Lock())
def analyze_statement(request: EvidenceRequest, collection: Collection) -> AnalyzedStatement:
    """Return the terms and claims in the texts of `request`, linked to the concepts of `collection`."""
    annotator = get_statement_annotator(collection)
    texts = _annotate_request(request, annotator, collection)
    statement_text = texts[0]
    base_terms, primary_key_count = _select_terms(texts, annotator, collection)
    all_terms = base_terms | _assign_roles(statement_text, base_terms)

    dropped_keys = {*request.drop, *map(normalize_term, request.drop)}
    dropped_terms = {
        key: term
        for key, term in all_terms.items()
        if dropped_keys & {key, normalize_term(term.surface_form)}
    }
    active_terms = {key: term for key, term in all_terms.items() if key not in dropped_terms}
    claims_by_key: dict[str, StatementClaim] = {}
    query_sentences: list[str] = []
    for text in texts:
        if text.source != "neighbour":
            for claim in _extract_claims(text, base_terms, active_terms):
                # A section covers other topics too, so a claim must involve a primary term, if there is one.
                if claim.subject.is_primary or claim.object.is_primary or not primary_key_count:
                    claims_by_key.setdefault(claim.key, claim)
        if text.source in PRIMARY_SOURCES:
            query_sentences += _mask_terms(text, dropped_terms)
    claims = list(claims_by_key.values())[:MAX_CLAIMS]
    sentence_count = len(statement_text.annotation.sentences) - 1
    return AnalyzedStatement(
        text=" ".join(query_sentences).strip(),
        terms=tuple(active_terms.values()),
        claims=tuple(claim for claim in claims if claim.key not in dropped_keys),
        dropped=(*dropped_terms.values(), *(claim for claim in claims if claim.key in dropped_keys)),
        required_groups=build_required_groups(statement_text.iter_sentences(), active_terms),
        is_truncated=primary_key_count > MAX_PRIMARY_TERMS or sentence_count > MAX_SENTENCES,
    )


def _annotate_request(
    request: EvidenceRequest, annotator: StatementAnnotator, collection: Collection
) -> list[_AnnotatedText]:
    """Return the non-empty texts of `request`, annotated, with the statement first."""
    texts: list[tuple[TermSource, str]] = [("statement", request.statement), ("heading", request.heading)]
    texts += [("section", request.section), *(("neighbour", text) for text in request.neighbour)]
    texts = [(source, text) for source, text in texts if text]
    annotations = annotator.annotate([text for _, text in texts])
    annotated_texts = []
    for (source, _), annotation in zip(texts, annotations, strict=True):
        sentences = annotation.sentences[: MAX_SENTENCES + 1]  # sentence 0 is the empty title
        occurrences = [find_term_occurrences(sentence, annotator, collection) for sentence in sentences]
        annotated_texts.append(_AnnotatedText(source, annotation, occurrences))
    return annotated_texts


def _select_terms(
    texts: Sequence[_AnnotatedText], annotator: StatementAnnotator, collection: Collection
) -> tuple[dict[str, StatementTerm], int]:
    """Return the most frequent terms of `texts` by key, and the number of primary terms before the limit."""
    first_occurrences: dict[str, tuple[str, TermSource]] = {}  # key -> surface form and source
    frequencies: Counter[str] = Counter()
    for text in texts:
        for sentence_text, occurrences in text.iter_sentences():
            for occurrence in occurrences:
                surface_form = sentence_text[occurrence.start : occurrence.end]
                first_occurrences.setdefault(occurrence.key, (surface_form, text.source))
                frequencies[occurrence.key] += 1
    primary_keys: list[str] = []
    context_keys: list[str] = []
    for key, _ in frequencies.most_common():
        _, source = first_occurrences[key]
        (primary_keys if source in PRIMARY_SOURCES else context_keys).append(key)
    selected_keys = {*primary_keys[:MAX_PRIMARY_TERMS], *context_keys[:MAX_CONTEXT_TERMS]}
    terms = [
        build_term(key, surface_form, source, annotator, collection)
        for key, (surface_form, source) in first_occurrences.items()
        if key in selected_keys
    ]
    return _add_paper_counts(terms, collection), len(primary_keys)


def _add_paper_counts(terms: list[StatementTerm], collection: Collection) -> dict[str, StatementTerm]:
    """Return `terms` by key, with `paper_count` set from one Solr request."""
    queries = {term.key: term.to_query(include_narrower=True) for term in terms}
    paper_counts = count_papers_by_query(collection, queries, MATCH_ALL)
    return {term.key: structs.replace(term, paper_count=paper_counts[term.key]) for term in terms}


def _assign_roles(
    text: _AnnotatedText, terms_by_key: Mapping[str, StatementTerm]
) -> dict[str, StatementTerm]:
    """Return the terms to which the wording of `text` gives a slot, a role or alternatives, by key."""
    updated_terms: dict[str, StatementTerm] = {}
    for sentence_text, occurrences in text.iter_sentences():
        for clause in parse_recommendation(sentence_text, occurrences, terms_by_key):
            for term in clause.terms:
                if term.key not in updated_terms or updated_terms[term.key].role == "other":
                    updated_terms[term.key] = term
    for sentence_text, occurrences in text.iter_sentences():
        for keys in find_alternative_lists(sentence_text, occurrences):
            updated_terms |= {
                key: structs.replace(updated_terms.get(key, terms_by_key[key]), alternatives=keys)
                for key in keys
                if key in terms_by_key
            }
    return updated_terms


def _mask_terms(text: _AnnotatedText, masked_keys: Container[str]) -> Iterator[str]:
    """Yield each sentence of `text` after its heading, with the terms in `masked_keys` replaced by spaces."""
    for sentence, occurrences in zip_longest(text.annotation.sentences, text.occurrences_by_sentence):
        masked_text = sentence.text
        for occurrence in occurrences or ():
            if occurrence.key in masked_keys:
                start, end = occurrence.start, occurrence.end
                masked_text = masked_text[:start] + " " * (end - start) + masked_text[end:]
        yield f"{sentence.heading} {masked_text}"


def _extract_claims(
    text: _AnnotatedText, base_terms: Mapping[str, StatementTerm], active_terms: Mapping[str, StatementTerm]
) -> Iterator[StatementClaim]:
    """Yield the claims that the recommendations in `text` imply, and those that its parsed relations state.

    `base_terms` has all terms before role assignment; `active_terms` has the final, undropped terms.
    """
    for sentence_index, (sentence_text, occurrences) in enumerate(text.iter_sentences()):
        clauses = parse_recommendation(sentence_text, occurrences, base_terms)
        parsed_claims = list(_iter_parsed_claims(text.annotation, sentence_index, occurrences, active_terms))
        harms = {
            (claim.subject.key, claim.object.key) for claim in parsed_claims if claim.predicate == "CAUSES"
        }
        # "Offer X to people with Y" has no verb between X and Y, but implies that X treats Y.
        implied_claims = [
            StatementClaim(active_terms[subject_key], predicate, active_terms[object_key], clause.is_negative)
            for clause in clauses
            for subject_key, predicate, object_key in clause.iter_triples()
            if subject_key in active_terms
            and object_key in active_terms
            and (subject_key, object_key) not in harms
        ]
        yield from implied_claims
        # In a recommendation, the parser's relations are reliable only for harms and intended outcomes.
        outcome_keys = {
            term.key
            for clause in clauses
            if not clause.is_negative
            for term in clause.terms
            if term.slot == "outcome"
        }
        is_covered_by_rules = bool(implied_claims) or any(
            clause.is_negative or not clause.is_about_efficacy for clause in clauses
        )
        for claim in parsed_claims:
            is_intended_outcome = claim.subject.role == "intervention" and claim.object.key in outcome_keys
            if is_intended_outcome or claim.predicate == "CAUSES" or not is_covered_by_rules:
                yield claim


def _iter_parsed_claims(
    annotation: Annotation,
    sentence_index: int,
    occurrences: Sequence[TermOccurrence],
    terms_by_key: Mapping[str, StatementTerm],
) -> Iterator[StatementClaim]:
    """Yield a claim for each relation in one sentence whose subject and object are different terms."""
    occurrences = [occurrence for occurrence in occurrences if occurrence.key in terms_by_key]
    terms_by_argument = {occurrence.phrase.key: terms_by_key[occurrence.key] for occurrence in occurrences}
    terms_by_argument |= {occurrence.key: terms_by_key[occurrence.key] for occurrence in occurrences}
    for relation in annotation.relations:
        subject_term = terms_by_argument.get(relation.subject)
        object_term = terms_by_argument.get(relation.object)
        if relation.sentence_index != sentence_index or not subject_term or not object_term:
            continue
        if subject_term == object_term or subject_term.is_manner:
            continue
        if predicate := _choose_predicate(relation, subject_term, object_term):
            yield StatementClaim(subject_term, predicate, object_term, relation.is_negated)


def _choose_predicate(
    relation: Relation, subject_term: StatementTerm, object_term: StatementTerm
) -> str | None:
    """Return the predicate of the claim that `relation` makes, or None if it makes none."""
    has_treatment_roles = (subject_term.role, object_term.role) == ("intervention", "condition")
    if (
        not relation.semantic_predicate
        and relation.predicate in ("for", "effective in")
        and has_treatment_roles
    ):
        return "TREATS"  # the linker did not recognize the subject as a drug
    if relation.semantic_predicate == "AFFECTS":
        return relation.predicate  # the verb preserves the direction of the effect
    return relation.semantic_predicate or (relation.predicate if relation.type == "grammatical" else None)
