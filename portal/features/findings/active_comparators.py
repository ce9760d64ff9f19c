"""Recognizing a result that compares the subject with another treatment, and so is not its own effect.

"Blood pressure was similar with enalapril and losartan" does not say that enalapril has no effect on it.
The patterns match the symbols of `cues`.
"""

import re
from functools import cached_property

from portal.features.findings.terms import FindingTerm, TokenizedPaper
from portal.text.stemming import stem_word

CONTROL_CUES = ("placebo", "control group", "controls", "sham", "usual care", "saline", "untreated")

# "A similar reduction", "decreased equally", "equally effective": the change is real in both arms.
_EQUAL_CHANGE_PATTERN = re.compile(r"=@?(?=e)|=(?=(?:&!)?[-+])|(?<=[-+])=")
_EQUAL_GROUPS_PATTERN = re.compile(r"B[x#ES&]*g|B[xE]*S|B[xE]+&|=(?!y)|>|[QN]")
# A comparison that lacks either the comparator or the subject.
_THIRD_ARM_PATTERN = re.compile(r"(?=.*(?:[>=]|[bw]t|nv?!?d))(?:[^CK]*|[^SE]*)")


def remove_equal_changes(symbols: str) -> str:
    """Return `symbols` without each "similar" that only compares the sizes of two changes."""
    return _EQUAL_CHANGE_PATTERN.sub("", symbols)


class ActiveComparatorDetector:
    """Finds the drugs of `paper` other than `subject`. It finds none unless that is one too."""

    def __init__(self, subject: FindingTerm, paper: TokenizedPaper) -> None:
        self._subject, self._paper = subject, paper

    def mentions_other_drug(self, sentence_index: int) -> bool:
        """Return True if the sentence `sentence_index` names another drug."""
        mentions = self._paper.annotation.sentences[sentence_index].mentions
        return any(
            mention.key in self._drug_keys and mention.key not in self._subject.keys for mention in mentions
        )

    def has_active_comparator(self, clause: str, is_null_result: bool, sentence_index: int) -> bool:
        """Return True if the symbols `clause` compare the subject with a group that is no control."""
        is_comparison = _EQUAL_GROUPS_PATTERN.search(clause) if is_null_result else ">" in clause
        if not is_comparison or "K" in clause or "a" in clause or not self._drug_keys:
            return False
        has_control = any(cue in text for text in self._paper.lowercase_texts for cue in CONTROL_CUES)
        return not has_control or self.mentions_other_drug(0) or self.mentions_other_drug(sentence_index)

    def compares_third_drug(
        self, symbols: str, sentence_index: int, comparator: FindingTerm | None, object_term: FindingTerm
    ) -> bool:
        """Return True if the sentence with `symbols` has another drug in place of either group."""
        if not (comparator and comparator.keys) or not _THIRD_ARM_PATTERN.fullmatch(symbols):
            return False
        mentions = self._paper.annotation.sentences[sentence_index].mentions
        keys = {mention.key for mention in mentions if not mention.is_nested} & self._drug_keys
        return any(
            object_term.weights.keys().isdisjoint(map(stem_word, key.split()))  # "morphine consumption"
            for key in keys - self._subject.keys - comparator.keys
        )

    @cached_property
    def _drug_keys(self) -> set[str]:
        objects = self._paper.annotation.objects
        keys = {entry.key for entry in objects if entry.semantic_type == "drug"}
        return set() if keys.isdisjoint(self._subject.keys) else keys
