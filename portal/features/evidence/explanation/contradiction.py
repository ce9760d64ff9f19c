"""Finds the sentence of a paper that seems to contradict a statement, for the `hints` option.

It favours recall: a paper need only share most words of the two terms, and the statement need not be parsed.
The patterns match the symbols of `findings.cues`.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from facetry.models.annotation import Annotation
from facetry.text.word_lists import parse_word_set
from portal.features.evidence.explanation.agreement import (
    FINDING_BY_SYMBOL,
    convert_term,
    get_expected_finding,
    is_contradiction,
)
from portal.features.evidence.statement.analyzer import AnalyzedStatement
from portal.features.evidence.statement.patterns import RECOMMENDATION_PATTERN
from portal.features.findings.classifier import FindingQuestion, PaperReader
from portal.features.findings.cues import SYMBOL_BY_WORD
from portal.features.findings.stated_effects import Finding, resolve_valence
from portal.features.findings.terms import FindingTerm, TermLocator, TokenizedPaper, parse_term

# The share of a term's words that stands for the term.
MIN_SUBJECT_COVERAGE = 0.4
MIN_OBJECT_COVERAGE = 0.55
MAX_STATEMENT_WORDS = 60  # a longer text is compared by its claims only

_OPPOSITES: dict[Finding, Finding] = {"increase": "decrease", "decrease": "increase"}
_SETTING_WORDS = parse_word_set("in among across during after by through via when than compared")
_WORD_PATTERN = re.compile(r"\w[\w'’/-]*")
# "[Hormone therapy] [is not associated with a [lower]] risk of [coronary events]"
_STATEMENT_PATTERN = re.compile(
    r"(?P<subject>[^x]*x[^vn]*?)(?P<link>[vn!~_]*(?:[acd][mt][_!]*)?(?P<cue>[-+bwad=]|c))[@tfmr_E]*(?P<object>.+)"
)
_LESS_SUBJECT_PATTERN = re.compile(r"^_?[-L]|h")
_EFFECT_PATTERNS = (
    re.compile(r"(?P<link>n[vx!tEamc]{0,4})(?P<cue>[-+])[xrft&]{0,6}O"),  # "did not reduce the rate of O"
    re.compile(r"(?P<link>n)[vx!]{0,3}(?P<cue>[ade])[xrft&@mB]{0,4}O"),  # "no significant difference in O"
    re.compile(r"(?P<link>)(?<![-+])(?P<cue>[-+])(?:x?r+[ft]|[@r])?O"),  # "a lower risk of O"
    re.compile(r"(?<![@m])Or?(?P<link>v[vn!]*)(?P<cue>[-+])"),  # "O was lower"
)
_UNASSERTED_PATTERN = re.compile(r"[?W]")


class ExpectedEffect(NamedTuple):
    """The effect of a subject on an object, as a statement asserts or denies it."""

    question: FindingQuestion
    finding: Finding
    is_denied: bool


def list_expected_effects(statement: AnalyzedStatement) -> list[ExpectedEffect]:
    """Return the effects that the wording of `statement` gives, or else those of its claims."""
    if effect := _parse_worded_effect(statement):
        return [effect]
    return [
        ExpectedEffect(
            FindingQuestion(_build_term(claim.subject.surface_form, statement), object_term),
            finding,
            claim.is_negated,
        )
        for claim in statement.claims
        for object_term in [convert_term(claim.object)]
        if (finding := get_expected_finding(claim.predicate, object_term.is_adverse))
    ]


def find_contradiction(annotation: Annotation, effects: Sequence[ExpectedEffect]) -> int | None:
    """Return the index of a sentence of `annotation` that seems to contradict one of `effects`, or None.

    The conclusion decides. If it says nothing on an effect, the paper's finding and its results must agree.
    """
    for effect in effects:
        reader = PaperReader(annotation, effect.question)
        subject_coverage, object_coverage = reader.coverages
        if subject_coverage < MIN_SUBJECT_COVERAGE or object_coverage < MIN_OBJECT_COVERAGE:
            continue
        findings = list(_iter_worded_findings(annotation, effect, "conclusion"))
        if not findings:
            reading = reader.read_finding()
            if reading and reading.finding != "investigated":
                findings = [(reading.finding, reading.sentence_indexes[0])]
            findings += _iter_worded_findings(annotation, effect, "result")
        if findings and all(
            is_contradiction(finding, effect.finding, effect.is_denied) for finding, _ in findings
        ):
            return findings[0][1]
    return None


def _iter_worded_findings(
    annotation: Annotation, effect: ExpectedEffect, move: str
) -> Iterator[tuple[Finding, int]]:
    """Yield (finding, sentence index) for each sentence of `move` that states an effect on the object."""
    paper, question = TokenizedPaper(annotation), effect.question
    subject, object_locator = TermLocator(question.subject, paper), TermLocator(question.object, paper)
    for index, sentence in enumerate(annotation.sentences):
        if sentence.move != move or object_locator.get_coverage(index) < MIN_OBJECT_COVERAGE:
            continue
        symbols = [SYMBOL_BY_WORD.get(token.lower(), "x") for token in paper.get_tokens(index)[0]]
        # "The treatment" is the subject of a paper whose title names it.
        is_implied = "E" in symbols and subject.get_coverage(0) >= MIN_SUBJECT_COVERAGE
        if not (is_implied or subject.get_coverage(index) >= MIN_SUBJECT_COVERAGE):
            continue
        for occurrence in object_locator.find_occurrences(index):
            if occurrence.coverage == object_locator.get_coverage(index):
                symbols[occurrence.indexes[0]] = "O"
        # "Worsening heart failure" names an outcome, and reports no effect.
        encoded = resolve_valence(re.sub(r"(?<![xEv!])wO", "O", "".join(symbols)), question.object.is_adverse)
        match = next(filter(None, (pattern.search(encoded) for pattern in _EFFECT_PATTERNS)), None)
        if not match or _UNASSERTED_PATTERN.search(encoded):
            continue
        finding = FINDING_BY_SYMBOL.get(match["cue"], "association")
        if "n" not in match["link"]:
            yield finding, index
        elif finding != _OPPOSITES.get(effect.finding):  # "does not increase" is no denial of a decrease
            yield "no_effect", index


def _parse_worded_effect(statement: AnalyzedStatement) -> ExpectedEffect | None:
    """Return the effect at the first cue word of `statement`; None if it has none or is a recommendation."""
    words = _WORD_PATTERN.findall(statement.text)
    if len(words) > MAX_STATEMENT_WORDS or RECOMMENDATION_PATTERN.search(statement.text):
        return None
    symbols = "".join(SYMBOL_BY_WORD.get(word.lower(), "x") or "_" for word in words)
    if not (match := _STATEMENT_PATTERN.match(symbols)):
        return None
    object_words = words[match.start("object") :]
    object_end = next((index for index, word in enumerate(object_words) if word in _SETTING_WORDS), None)
    subject_words = [
        word for word, symbol in zip(words, match["subject"], strict=False) if symbol not in "+-hHL"
    ]
    subject, object_term = (
        _build_term(" ".join(part), statement) for part in (subject_words, object_words[:object_end])
    )
    if not (subject.words and object_term.words):
        return None
    finding = FINDING_BY_SYMBOL.get(resolve_valence(match["cue"], object_term.is_adverse), "association")
    is_inverse = bool(_LESS_SUBJECT_PATTERN.search(match["subject"]))
    return ExpectedEffect(
        FindingQuestion(subject, object_term),
        _OPPOSITES.get(finding, finding) if is_inverse else finding,
        is_denied=("n" in match["link"]) != (match["cue"] == "="),
    )


def _build_term(text: str, statement: AnalyzedStatement) -> FindingTerm:
    """Return the term that `text` describes, with the concepts of the first term of `statement` in it."""
    term = next((term for term in statement.terms if term.surface_form in text), None)
    if not term:
        return parse_term(text)
    return parse_term(text, (*term.keys, *term.narrower), term.role == "condition")
