"""Compares a paper's finding with the effect that a claim of the statement expects."""

from collections.abc import Iterator
from typing import NamedTuple

from facetry.models.annotation import Annotation
from portal.features.evidence.statement.analyzer import AnalyzedStatement, StatementClaim
from portal.features.evidence.statement.terms import StatementTerm
from portal.features.findings.classifier import FindingQuestion, PaperReader, Reading
from portal.features.findings.cues import SYMBOL_BY_WORD
from portal.features.findings.stated_effects import FINDING_BY_FAMILY, Finding, resolve_valence
from portal.features.findings.terms import FindingTerm, parse_term

FINDING_BY_SYMBOL: dict[str, Finding] = {
    "+": "increase",
    "c": "increase",
    "-": "decrease",
    "a": "association",
    "d": "association",
}
# The semantic predicates that are not families.
_FINDING_BY_PREDICATE: dict[str, Finding] = {
    **dict.fromkeys(("STIMULATES", "AUGMENTS", "ENHANCES"), "increase"),
    **dict.fromkeys(("INHIBITS", "DISRUPTS", "SUPPRESSES"), "decrease"),
}


class ClaimFinding(NamedTuple):
    """What a paper finds on the subject and the object of one claim."""

    claim: StatementClaim
    reading: Reading
    is_contradiction: bool


def get_expected_finding(predicate: str, is_adverse: bool = False) -> Finding | None:
    """Return the effect that a semantic or worded `predicate` states, or None if it states none."""
    if predicate.isupper():
        return FINDING_BY_FAMILY.get(predicate) or _FINDING_BY_PREDICATE.get(predicate)
    symbol = SYMBOL_BY_WORD.get(predicate.partition(" ")[0], "")
    return FINDING_BY_SYMBOL.get(resolve_valence(symbol, is_adverse))


class ClaimChecker:
    """Reads papers' findings on those claims of `statement` that state an effect."""

    def __init__(self, statement: AnalyzedStatement) -> None:
        self._questions = [
            (claim, FindingQuestion(convert_term(claim.subject), object_term), expected)
            for claim in statement.claims
            for object_term in [convert_term(claim.object)]
            if (expected := get_expected_finding(claim.predicate, object_term.is_adverse))
        ]

    def find_finding(self, annotation: Annotation) -> ClaimFinding | None:
        """Return the finding of `annotation` on one claim: a contradiction if it has one, else the first."""
        return max(
            self._iter_findings(annotation), key=lambda finding: finding.is_contradiction, default=None
        )

    def _iter_findings(self, annotation: Annotation) -> Iterator[ClaimFinding]:
        for claim, question, expected in self._questions:
            reading = PaperReader(annotation, question).read_finding()
            if reading and reading.finding != "investigated":
                yield ClaimFinding(
                    claim, reading, is_contradiction(reading.finding, expected, claim.is_negated)
                )


def is_contradiction(finding: Finding, expected: Finding, is_denied: bool) -> bool:
    """Return True if `finding` contradicts the `expected` effect or, if `is_denied`, its absence."""
    if finding == "mixed":
        return False
    is_confirmed = finding != "no_effect" if expected == "association" else finding == expected
    return is_confirmed if is_denied else not is_confirmed and finding != "association"


def convert_term(term: StatementTerm) -> FindingTerm:
    """Return `term` as the name that a paper must use, by its words or by one of its concepts."""
    converted = parse_term(term.surface_form, (*term.keys, *term.narrower), term.role == "condition")
    return converted.require_words(converted.words)
