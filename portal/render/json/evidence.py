"""Serializes an evidence search as JSON, for both the API and the command line."""

from collections.abc import Sequence
from urllib.parse import urlencode

import msgspec

from portal.features.evidence.batch import StatementResult
from portal.features.evidence.explanation.candidates import ClaimMatch, EvidenceCandidate
from portal.features.evidence.finder import CAVEAT, EvidenceFinder
from portal.features.evidence.provenance import build_provenance
from portal.features.evidence.ranking.comparison import compare_methods
from portal.features.evidence.statement.analyzer import StatementClaim
from portal.features.evidence.statement.terms import StatementTerm
from portal.render.json.search import Json, serialize_paper


def serialize_evidence(
    finder: EvidenceFinder,
    include_comparison: bool = False,
    candidates: Sequence[EvidenceCandidate] | None = None,
) -> Json:
    """Return the results of `finder` as JSON, listing `candidates` or by default the requested page."""
    provenance, statement = build_provenance(finder), finder.analyzed_statement
    include_abstracts = finder.collection.permissions.can_export_abstracts
    if candidates is None:
        candidates = finder.page_candidates
    return {
        "statement": finder.request.statement,
        "method": finder.request.method,
        "total": finder.total_count,
        "undatedStart": finder.undated_start,
        "papers": [_serialize_candidate(candidate, include_abstracts) for candidate in candidates],
        "terms": [_serialize_term(term) for term in finder.searched_terms],
        "relations": [_serialize_claim(claim) for claim in statement.claims],
        "dropped": [
            _serialize_term(item) if isinstance(item, StatementTerm) else _serialize_claim(item)
            for item in statement.dropped
        ],
        "cited": {"found": finder.cited.paper_ids, "lacking": finder.cited.missing_identifiers},
        "relevant": finder.relevant.paper_ids,
        "irrelevant": finder.irrelevant.paper_ids,
        "keywordTerms": [term.key for term in finder.keyword_selection.terms],
        "pubmedQuery": finder.pubmed_query,
        "comparison": msgspec.to_builtins(compare_methods(finder)) if include_comparison else None,
        "notes": finder.notes,
        "caveat": CAVEAT,
        "searched": provenance.searched_at,
        "collection": msgspec.to_builtins(provenance.snapshot),
        "repeat": urlencode(provenance.parameters),
        "rerun": urlencode(provenance.update_parameters),
    }


def serialize_statement_result(result: StatementResult, include_comparison: bool = False) -> Json:
    """Return the result for one statement of a guideline as JSON, with its counts and recall scores."""
    scores = [msgspec.to_builtins(score) | {"recall": score.recall} for score in result.recall_scores]
    evidence = serialize_evidence(result.finder, include_comparison, result.explain_candidates())
    return {
        "name": result.name,
        **evidence,
        "counts": result.count_by_method,
        "scores": scores,
        "notes": result.notes,
    }


def _serialize_candidate(candidate: EvidenceCandidate, include_abstract: bool) -> Json:
    """Return the paper of `candidate` as JSON, with the explanation of its relevance."""
    sentence = None
    if candidate.sentence:
        sentence = {
            "text": candidate.sentence.text if include_abstract else None,
            "move": candidate.sentence.move,
            "order": candidate.sentence_index,
            "marks": candidate.highlights if include_abstract else (),
        }
    return serialize_paper(candidate.paper, include_abstract) | {
        "sentence": sentence,
        "relation": _serialize_claim_match(candidate.claim_match) if candidate.claim_match else None,
        "names": candidate.matched_labels,
        "study": candidate.paper.study.name,
        "finding": candidate.claim_finding and candidate.claim_finding.reading.finding,
        "negates": candidate.may_contradict,
        "added": candidate.paper.added,
    }


def _serialize_claim_match(match: ClaimMatch) -> Json:
    """Return a paper's relation as JSON, with the key of the claim that it matches."""
    return {
        "label": match.label,
        "subject": match.relation.subject,
        "predicate": match.relation.predicate,
        "object": match.relation.object,
        "semantic": match.relation.semantic_predicate,
        "negated": match.relation.is_negated,
        "order": match.relation.sentence_index,
        "matches": match.claim.key,
    }


def _serialize_term(term: StatementTerm) -> Json:
    """Return the public fields of `term` as JSON."""
    return {
        "key": term.key,
        "label": term.label,
        "words": term.surface_form,
        "source": term.source,
        "role": term.role,
        "part": term.slot,
        "alternatives": term.alternatives,
        "concepts": term.concepts,
        "narrower": term.narrower,
        "papers": term.paper_count,
    }


def _serialize_claim(claim: StatementClaim) -> Json:
    """Return `claim` as JSON, with its arguments as term keys."""
    return {
        "key": claim.key,
        "label": claim.label,
        "subject": claim.subject.key,
        "predicate": claim.predicate,
        "object": claim.object.key,
        "negated": claim.is_negated,
    }
