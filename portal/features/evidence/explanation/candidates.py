"""Explains each retrieved paper with its most relevant finding and the relation that matches a claim."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct

from facetry.models.annotation import Relation, Sentence
from indexer.catalog.reader import Catalog, Paper
from portal.features.evidence.explanation.agreement import ClaimChecker, ClaimFinding
from portal.features.evidence.explanation.contradiction import (
    ExpectedEffect,
    find_contradiction,
    list_expected_effects,
)
from portal.features.evidence.explanation.term_matcher import StatementTermMatcher
from portal.features.evidence.statement.analyzer import AnalyzedStatement, StatementClaim, format_claim
from portal.features.evidence.statement.patterns import BOILERPLATE_WORDS
from portal.text.highlighting import Highlighter, Span
from portal.text.query_words import WORD_PATTERN, is_stop_word
from portal.text.snippets import select_best_sentence
from portal.text.stemming import stem_word
from solr_config.field_values import FINDINGS, MOVE_GROUPS

# The features of a sentence's score. A statement word that occurs in no other sentence scores 1.
TERM_WEIGHT = 0.5
CLAIM_WEIGHT = 1.0
CONCLUSION_WEIGHT = 0.3
CONTRADICTION_HINT = "May contradict the statement: check the paper."


class ClaimMatch(Struct, frozen=True):
    """A relation in a paper that matches one of the statement's claims."""

    claim: StatementClaim
    relation: Relation
    label: str  # the relation as an English phrase


class EvidenceCandidate(Struct, frozen=True):
    """A retrieved paper with the explanation of its relevance to the statement."""

    paper: Paper
    sentence_index: int | None  # the sentence to display; None for a paper without an abstract
    highlights: tuple[Span, ...]
    title_highlights: tuple[Span, ...]
    matched_labels: dict[str, str]  # label of a statement term -> label of the paper's object that matches it
    claim_match: ClaimMatch | None
    claim_finding: ClaimFinding | None
    may_contradict: bool | None  # None if hints were not requested

    @property
    def sentence(self) -> Sentence | None:
        """The sentence to display."""
        return None if self.sentence_index is None else self.paper.annotation.sentences[self.sentence_index]


def explain_candidates(
    papers: Sequence[Paper], statement: AnalyzedStatement, include_hints: bool, catalog: Catalog
) -> list[EvidenceCandidate]:
    """Return an explanation of the relevance of each of `papers` to `statement`, in the same order."""
    matcher, word_highlighter = StatementTermMatcher(statement), Highlighter(_extract_query_words(statement))
    object_keys = {paper_object.key for paper in papers for paper_object in paper.annotation.objects}
    labels = catalog.get_labels(key for key in object_keys if matcher.match_object(key))
    checker, effects = ClaimChecker(statement), list_expected_effects(statement) if include_hints else None
    return [_explain_paper(paper, matcher, checker, word_highlighter, effects, labels) for paper in papers]


def _extract_query_words(statement: AnalyzedStatement) -> list[str]:
    """Return the words of `statement` that distinguish a relevant sentence from the others."""
    words = [word for word in WORD_PATTERN.findall(statement.text) if not is_stop_word(word)]
    if not statement.is_about_treatment:
        return words
    # "dose" and "8 weeks" occur in all results of a trial.
    boilerplate_stems = set(map(stem_word, BOILERPLATE_WORDS))
    return [word for word in words if not word.isdigit() and stem_word(word) not in boilerplate_stems]


def _explain_paper(
    paper: Paper,
    matcher: StatementTermMatcher,
    checker: ClaimChecker,
    word_highlighter: Highlighter,
    effects: Sequence[ExpectedEffect] | None,
    labels: Mapping[str, str],
) -> EvidenceCandidate:
    """Return `paper` as a candidate, with its best sentence and best matching relation.

    `labels` has the label of each object that matches a term of the statement, by key. `effects` are those
    that the paper may contradict, or None if no hint is requested.
    """
    sentences = paper.annotation.sentences
    finding_indexes = [
        index for index, sentence in enumerate(sentences) if sentence.move in MOVE_GROUPS[FINDINGS]
    ]
    matches = [
        ClaimMatch(claim, relation, _format_relation(relation, labels))
        for claim, relation in matcher.match_claims(paper.annotation)
    ]
    sentence_index = _select_sentence(
        sentences, finding_indexes or range(1, len(sentences)), matches, matcher, word_highlighter
    )
    claim_finding = checker.find_finding(paper.annotation)
    contradiction_index = find_contradiction(paper.annotation, effects) if effects else None
    sentence_index = contradiction_index or sentence_index  # sentence 0 is the title, which is shown too
    best_match = max(
        matches,
        key=lambda match: (
            match.relation.sentence_index == sentence_index,
            match.relation.sentence_index in finding_indexes,
        ),
        default=None,
    )
    highlighter = Highlighter(object_keys=labels) if matcher.statement.terms else word_highlighter
    return EvidenceCandidate(
        paper=paper,
        sentence_index=sentence_index,
        highlights=()
        if sentence_index is None
        else highlighter.highlight_sentence(sentences[sentence_index]),
        title_highlights=highlighter.highlight_sentence(sentences[0]),
        matched_labels=_get_matched_labels(sentences, matcher, labels),
        claim_match=best_match,
        claim_finding=claim_finding,
        may_contradict=None if effects is None else contradiction_index is not None,
    )


def _select_sentence(
    sentences: Sequence[Sentence],
    candidate_indexes: Sequence[int],
    matches: Sequence[ClaimMatch],
    matcher: StatementTermMatcher,
    word_highlighter: Highlighter,
) -> int | None:
    """Return the index in `candidate_indexes` of the sentence that best matches the statement, or None."""
    # The prefix "|" keeps a term key distinct from an equal stem.
    features_by_sentence = [
        word_highlighter.match_phrases(sentence.text)
        | {
            f"|{key}": TERM_WEIGHT
            for mention in sentence.mentions
            for key in matcher.match_object(mention.key)
        }
        for sentence in sentences
    ]
    claim_indexes = {match.relation.sentence_index for match in matches}

    def get_bonus(index: int) -> float:
        is_conclusion = sentences[index].move == "conclusion"
        return CLAIM_WEIGHT * (index in claim_indexes) + CONCLUSION_WEIGHT * is_conclusion

    return select_best_sentence(features_by_sentence, candidate_indexes, get_bonus, discount_repeats=True)


def _format_relation(relation: Relation, labels: Mapping[str, str]) -> str:
    """Return `relation` as an English phrase, using the `labels` of its arguments."""
    return format_claim(
        labels[relation.subject], relation.predicate, labels[relation.object], relation.is_negated
    )


def _get_matched_labels(
    sentences: Sequence[Sentence], matcher: StatementTermMatcher, labels: Mapping[str, str]
) -> dict[str, str]:
    """Return, by the label of each primary term in `sentences`, the label of its most frequent match."""
    key_counts = Counter(mention.key for sentence in sentences for mention in sentence.mentions).most_common()
    object_keys_by_label = {
        term.label: next((key for key, _ in key_counts if term.key in matcher.match_object(key)), None)
        for term in matcher.statement.primary_terms
    }
    return {label: labels[key] for label, key in object_keys_by_label.items() if key}
