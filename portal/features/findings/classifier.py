"""Decides what one paper reports about the effect of a subject on an object."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from facetry.models.annotation import FINDING_MOVES, Annotation
from portal.features.findings.active_comparators import ActiveComparatorDetector, remove_equal_changes
from portal.features.findings.comparator_arms import has_comparator_arm
from portal.features.findings.comparison_features import ComparisonSentence
from portal.features.findings.comparison_model import read_comparison
from portal.features.findings.encoding import EncodedSentence, encode_sentence
from portal.features.findings.inverse_measures import find_inverse_measures
from portal.features.findings.stated_effects import Finding, read_inverse_effect, read_stated_effect
from portal.features.findings.statements import list_statement_findings
from portal.features.findings.term_roles import OTHER_SUBJECT_NOUNS, is_held_constant, is_setting
from portal.features.findings.terms import FindingTerm, TermLocator, TokenizedPaper

MIN_RELATIVE_COVERAGE = 0.3  # of the object in a sentence, against its best coverage in the paper
MIN_UNSTATED_CONFIDENCE = 0.75  # of the model, where no comparator tells it which groups are meant
_TEST_PATTERN = re.compile(r"[PQNUDul]")
_RESULT_PATTERN = re.compile(r"[-+bwe=nd!>acPQNUDul#]")
# A comparison of groups of which the subject is one, and a result that is bound to the object.
_GROUPS_PATTERN = re.compile(
    r"(?=.*[PQNUDulKg])(?=.*(?:S.{0,16}O|O.{0,16}S|B#?E?g))"
    r"(?:.*[@mty>B][xrgf&]{0,3}S|.*S[xE#]{0,2}[-+gvbw>]|.*B#?E?g)"
)
_OBJECT_RESULT_PATTERN = re.compile(
    r"(?:[-+bw]|n!?d)(?:Bg)?[rf@t&,]*x?O|O[^-+bwOS]{0,9}(?:[-+bw=NUD]|nv?!?[d!])"
)
CONTROL_CUES = ("placebo", "control group", "controlled", "sham", "usual care")
_TRIAL_RESULT_PATTERN = re.compile(r"[PQNUDulK]|[@B>]x?[SE]?g")
_OTHER_AGENT_PATTERN = re.compile(r",?x+[v!]*[-+bwea]")  # "Smoking was associated with..."
# A title has the subject as comparator, cotreatment or background: "X versus S", "in women on S".
_SECONDARY_SUBJECT_PATTERN = re.compile(r"x[>&]x?S|S[x]?[>&]x|g[tmg]x?S|Sc")
# "After adjustment for age and S, ..."
_COVARIATE_PATTERN = re.compile(r"(j[tyf][xrgEOZf@,&]*)S(?![xE]{0,2}[-+v!])")
# One term bears on the other: "the effect of S on O", "how O depends on S", "S for O".
_RELATED_PATTERN = re.compile(
    r"[ad?][^SOZ]{0,6}(?:S[^SOZ]{0,10}[OZ]|[OZ][^SOZ]{0,10}S)|S[^SOZ;]{0,8}[-+bwecad=t][^SOZ;]{0,6}O"
    r"|O[^SOZ;]{0,8}[-+bwcad=@y][^SOZ;]{0,6}S"
)
# Both are items of a list, and not the sides of "between S and O" or of a title's "S and O".
_LISTED_PATTERN = re.compile(r"(?<!B)(?<!^)(?:S(?:,x{0,3})+&?[OZ]|[OZ](?:,x{0,3})+&?S|[mt](?:S&[OZ]|[OZ]&S))")
# Without its name, the paper's subject is "current use" or "the intervention group".
_UNNAMED_SUBJECT_PATTERN = re.compile(r"(?:(?<![^;,@my>B])x?|(?<=[@mt]))E+(?![f])")


class FindingQuestion(NamedTuple):
    """What is the effect of `subject` on `object`, against `comparator`?"""

    subject: FindingTerm
    object: FindingTerm
    comparator: FindingTerm | None = None


class Reading(NamedTuple):
    """A finding, with the indexes of the sentences that state it: one for each side of a mixed finding."""

    finding: Finding
    sentence_indexes: tuple[int, ...]


class PaperReader:
    """Reads the answer to `question` in the title and abstract of one paper."""

    def __init__(self, annotation: Annotation, question: FindingQuestion) -> None:
        self._question, self._paper = question, TokenizedPaper(annotation)
        self._moves = [sentence.move or "" for sentence in annotation.sentences]
        self._subject = TermLocator(question.subject, self._paper)
        self._object = TermLocator(question.object, self._paper)
        self._comparator = TermLocator(question.comparator, self._paper) if question.comparator else None
        self._active_comparators = ActiveComparatorDetector(question.subject, self._paper)
        self._encoded_by_index: dict[int, EncodedSentence] = {}

    @cached_property
    def coverages(self) -> tuple[float, ...]:
        """The share of the subject, the object and the comparator, if any, that the paper names."""
        locators = (self._subject, self._object, self._comparator)
        return tuple(locator.measure_paper_coverage() for locator in locators if locator)

    @cached_property
    def lacks_comparator(self) -> bool:
        """Whether the question has a comparator that is no group of the paper."""
        return bool(self._comparator and not has_comparator_arm(self._comparator, self._subject, self._paper))

    def read_finding(self) -> Reading | None:
        """Return the paper's finding, or None if it only mentions the terms or lacks the comparator."""
        if self.lacks_comparator:
            return None
        if self._comparator:
            if sentences := [*filter(self._concerns_comparator, self.list_comparison_sentences())]:
                reading = read_comparison(sentences, self._question.object)
                return Reading(reading.finding, (reading.sentence_index,))
        elif readings := list(self._iter_sentence_findings()):
            return self._combine_findings(readings)
        return self._find_aim()

    def list_aliases(self) -> list[str]:
        """Return the paper's abbreviations and group labels for the subject and the object."""
        return [*self._subject.aliases, *self._object.aliases]

    def list_comparison_sentences(self) -> list[ComparisonSentence]:
        """Return the sentences that can report how the object differs between the groups."""
        self._subject.add_group_labels()
        if self._comparator:
            self._comparator.add_group_labels()
        sentences = [
            sentence
            for index in self._object_indexes
            for sentence in self._build_comparison_sentences(index, self._encode_sentence(index))
            if _RESULT_PATTERN.search(sentence.encoded.symbols)
        ]
        return [
            sentence
            for sentence in sentences
            if sentence.move in FINDING_MOVES
            or _TEST_PATTERN.search(sentence.encoded.symbols)
            or (
                sentence.move != "background"
                and sentence.stated_effect in ("increase", "decrease", "no_effect")
            )
        ]

    @cached_property
    def _sentence_coverages(self) -> list[float]:
        """The share of the object that each sentence names. It is 0 for a sentence that is not read."""
        needs_subject = (
            not self._comparator and self._question.object.is_name and not self._subject.find_occurrences(0)
        )
        return [
            0
            if (move == "background" and not self._comparator)
            or (needs_subject and not self._subject.may_occur(index))
            else self._object.measure_sentence_coverage(index)
            for index, move in enumerate(self._moves)
        ]

    @cached_property
    def _best_coverage(self) -> float:
        """The largest share of the object that a result or a conclusion names."""
        pairs = zip(self._sentence_coverages, self._moves, strict=True)
        return max((coverage for coverage, move in pairs if move in FINDING_MOVES), default=0)

    @cached_property
    def _object_indexes(self) -> list[int]:
        """The indexes of the sentences that name enough of the object."""
        min_coverage = (MIN_RELATIVE_COVERAGE if self._comparator else 1) * self._best_coverage
        return [
            index
            for index, coverage in enumerate(self._sentence_coverages)
            if coverage and coverage >= min_coverage
        ]

    def _iter_sentence_findings(self) -> Iterator[tuple[Finding, int]]:
        """Yield each finding of a sentence, with its index. Outside the results, an association is an aim."""
        is_subject_in_title = bool(self._subject.find_occurrences(0))
        subject, object_term, _ = self._question
        for index in self._object_indexes:
            is_result = self._moves[index] in FINDING_MOVES
            is_named = bool(self._subject.find_occurrences(index))
            if self._paper.texts[index].endswith("?") or not (
                is_named
                or (
                    is_result
                    and is_subject_in_title
                    and not self._active_comparators.mentions_other_drug(index)
                )
            ):
                continue
            findings = list(self._iter_clause_findings(index, is_named))
            if is_named and not findings:
                findings = list_statement_findings(self._paper.annotation, index, subject, object_term)
                if findings and self._encode_sentence(index).measure_by_clause:
                    # A statement can have the object in place of its relief or its reduction.
                    findings = [finding for finding in findings if finding != "increase"]
            for finding in findings:
                if finding != "investigated" and (is_result or finding != "association"):
                    yield finding, index

    def _iter_clause_findings(self, index: int, is_subject_named: bool) -> Iterator[Finding]:
        """Yield what each clause of the sentence `index` states, or shows by comparing groups."""
        encoded = self._encode_sentence(index)
        symbols = _COVARIATE_PATTERN.sub(r"\1x", remove_equal_changes(encoded.symbols))
        if self._moves[index] == "method":  # "we model S leading to O" assumes the cause
            symbols = symbols.replace("c", "a")
        symbols = symbols if is_subject_named else _UNNAMED_SUBJECT_PATTERN.sub("S", symbols)
        for sentence in self._build_comparison_sentences(index, encoded._replace(symbols=symbols)):
            finding, is_result = sentence.stated_effect, sentence.move in FINDING_MOVES
            if finding in (None, "association") and is_result and self._is_group_comparison(sentence.clause):
                reading = read_comparison([sentence], self._question.object)
                finding = reading.finding if reading.confidence >= MIN_UNSTATED_CONFIDENCE else finding
            if finding and not self._active_comparators.has_active_comparator(
                sentence.clause, finding == "no_effect", index
            ):
                yield finding

    def _concerns_comparator(self, sentence: ComparisonSentence) -> bool:
        """Return False if `sentence` compares a third drug with the subject or with the comparator."""
        return not self._active_comparators.compares_third_drug(
            sentence.encoded.symbols,
            sentence.sentence_index,
            self._question.comparator,
            self._question.object,
        )

    def _is_group_comparison(self, clause: str) -> bool:
        """Return True if `clause` reports the object in groups of which the subject is one."""
        if "O" in clause and self._is_trial_of_subject and _TRIAL_RESULT_PATTERN.search(clause):
            return "S" in clause or not _OTHER_AGENT_PATTERN.match(clause)
        return bool(_OBJECT_RESULT_PATTERN.search(clause) and _GROUPS_PATTERN.match(clause))

    @cached_property
    def _is_trial_of_subject(self) -> bool:
        """Whether the paper is a controlled trial whose title has the subject as the intervention."""
        return (
            bool(self._subject.find_occurrences(0))
            and any(cue in text for text in self._paper.lowercase_texts for cue in CONTROL_CUES)
            and not _SECONDARY_SUBJECT_PATTERN.search(self._encode_sentence(0).symbols)
        )

    def _combine_findings(self, findings: list[tuple[Finding, int]]) -> Reading:
        """Return the paper's finding from its sentences' `findings`. The conclusion settles a conflict."""
        definite = [(finding, index) for finding, index in findings if finding != "association"] or findings
        concluded = [(finding, index) for finding, index in definite if self._moves[index] == "conclusion"]
        directions = {finding for finding, _ in definite} - {"no_effect"}
        index_by_finding = dict(reversed(definite if len(directions) > 1 else concluded or definite))
        finding = "mixed" if len(index_by_finding) > 1 else next(iter(index_by_finding))
        return Reading(finding, tuple(sorted(set(index_by_finding.values()))))

    def _find_aim(self) -> Reading | None:
        """Return the first sentence in which the paper itself studies both terms, preferring its aim."""
        is_subject_in_title = bool(self._subject.find_occurrences(0))
        indexes = [
            index
            for index in self._object_indexes
            if self._moves[index] != "background"
            and (self._comparator or is_subject_in_title or self._subject.find_occurrences(index))
        ]
        if not self._comparator:
            indexes = [index for index in indexes if self._is_aim(index, is_subject_in_title)]
        if not indexes:
            return None
        best_index = max(
            indexes,
            key=lambda index: (
                self._subject.get_coverage(index),
                self._moves[index] == "objective",
                index > 0,
            ),
        )
        return Reading("investigated", (best_index,))

    def _is_aim(self, index: int, is_subject_in_title: bool) -> bool:
        """Return True if the sentence `index` relates the two terms, and does not just list them."""
        if not self._subject.find_occurrences(index):
            return index == 0 or self._is_trial_of_subject or self._moves[index] == "objective"
        symbols = self._encode_sentence(index).symbols
        if index == 0 or (is_subject_in_title and self._moves[index] == "objective"):
            return not _LISTED_PATTERN.search(symbols)
        is_related = _RELATED_PATTERN.search(symbols) or _TEST_PATTERN.search(symbols)
        return bool(is_related) and not _LISTED_PATTERN.search(symbols)

    def _build_comparison_sentences(self, index: int, encoded: EncodedSentence) -> list[ComparisonSentence]:
        """Return the sentence `index` once for each of its clauses that names the object."""
        coverage = self._sentence_coverages[index]
        return [
            ComparisonSentence(
                index,
                self._moves[index],
                encoded,
                span,
                self._read_clause_effect(encoded, span),
                self._object.get_coverage(index),
                coverage,
                max(self._best_coverage - coverage, 0),
            )
            for span in encoded.list_object_clauses()
        ]

    def _read_clause_effect(self, encoded: EncodedSentence, span: tuple[int, int]) -> Finding | None:
        """Return the effect on the object that the clause at `span` of `encoded` states."""
        clause = encoded.symbols[slice(*span)]
        if measure := encoded.get_inverse_measure(span[0]):
            return read_inverse_effect(clause, is_loss=measure == "M")
        return read_stated_effect(clause, self._question.object.is_adverse)

    def _encode_sentence(self, index: int) -> EncodedSentence:
        """Return the sentence `index` as symbols, which are computed once."""
        if index not in self._encoded_by_index:
            self._encoded_by_index[index] = self._build_encoded_sentence(index)
        return self._encoded_by_index[index]

    def _build_encoded_sentence(self, index: int) -> EncodedSentence:
        """Return the sentence `index` as symbols. A word marks the group that it fits better."""
        tokens, _ = self._paper.get_tokens(index)
        symbols: dict[int, str] = {}
        scores: dict[int, float] = {}
        for symbol, locator, other in (
            ("S", self._subject, self._comparator),
            ("C", self._comparator, self._subject),
        ):
            if not locator:
                continue
            for occurrence in locator.find_occurrences(index):
                if not OTHER_SUBJECT_NOUNS.isdisjoint(tokens[occurrence.indexes[-1] + 1 :][:1]):
                    continue
                if not self._comparator and is_held_constant(tokens, occurrence.indexes[0]):
                    continue
                score = locator.score_group(occurrence, other)
                if score > max(scores.get(token_index, 0) for token_index in occurrence.indexes):
                    symbols |= dict.fromkeys(occurrence.indexes, symbol)
                    scores |= dict.fromkeys(occurrence.indexes, score)
        best_coverage, sentence = self._object.get_coverage(index), self._paper.annotation.sentences[index]
        noun_phrases = [sentence.text[start:end].replace("-", " ") for start, end in sentence.term_spans]
        for occurrence in self._object.find_occurrences(index):
            if occurrence.coverage == best_coverage:
                is_context = not self._comparator and is_setting(tokens, occurrence.indexes, noun_phrases)
                symbols |= dict.fromkeys(occurrence.indexes, "Z" if is_context else "O")
        symbols |= find_inverse_measures(tokens, symbols, self._question.object)
        text, homonym_pattern = self._paper.texts[index], self._paper.homonym_pattern
        return encode_sentence(homonym_pattern.sub("", text) if homonym_pattern else text, tokens, symbols)
