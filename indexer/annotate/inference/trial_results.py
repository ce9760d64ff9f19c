"""Relations from a trial's drugs to an outcome that a result reports as decreased. They need no tree.

Results have many numbers and are often misparsed: "Mean blood pressure fell to 146/90 mm Hg with valsartan
and to 147/90 mm Hg with atenolol". A sentence counts only if none of its words can indicate an increase.
"""

import re
from collections.abc import Iterator

from facetry.models.annotation import FINDING_MOVES, Mention, Relation, Sentence
from indexer.annotate.inference.outcomes import get_disease_outcomes
from indexer.annotate.inference.typed_paper import (
    HEDGE_PATTERN,
    NON_ASSERTION_PATTERN,
    TypedPaper,
)

RESULT_PREDICATE = "followed by less"

_DECREASE_WORD = r"(?:reduc(?:ed|es|tions?)|decreas(?:ed|es?)|lower(?:ed|s)|f[ae]ll(?:s)?|declined?|dropped)"
_DECREASE_PATTERN = re.compile(rf"\b{_DECREASE_WORD}\b")
_DECREASE_BEFORE_PATTERN = re.compile(
    rf"\b{_DECREASE_WORD} (?:(?:in|of) )?(?:(?!in |of |with |than )[\w/-]+,? ){{0,5}}$"
)
_DECREASE_AFTER_PATTERN = re.compile(
    r"s?(?: \([^()]*\))?(?: (?:was|were|levels?|values?|also|\w+ly|and))*"
    r" (?:reduced|decreased|lowered|fell|declined|dropped)\b(?! (?:the|their|its)\b)"
)
_OTHER_DIRECTION_PATTERN = re.compile(
    r"\b(?:increas\w+|r[io]se|higher|elevat\w+|unchanged|only|but|whereas|while|although|despite|less"
    r"|withdraw\w*|discontinu\w+|stopp\w+|correlat\w+|related|independent\w*|predict\w*|uncontrolled|because"
    r"|switch\w*|add(?:ed|ing|ition))\b",
    re.IGNORECASE,
)
# Before a drug that follows the outcome, these make it an arm.
_ARM_CUE_PATTERN = re.compile(
    r"\b(?:with|by|after|during|following|on|under|for|in the|in both the|and)"
    r"(?: (?!than |compared )[\w/.-]+){0,4} $"
)
_COMPARATOR_CUE_PATTERN = re.compile(r"\b(?:than|compar\w+|versus|vs)\b")
_BOTH_ARMS_PATTERN = re.compile(
    r"\b[Bb]oth (?:active )?(?:drugs|treatments|agents|regimens|medications|therapies)\b"
)


def iter_trial_result_relations(paper: TypedPaper) -> Iterator[Relation]:
    """Yield a DECREASES relation from each drug of the title to each outcome that a result says it lowered.

    Only the outcomes that define success against a disease of the title are read.
    """
    title = paper.annotation.sentences[0]
    patterns = [
        outcomes.lowered
        for mention in paper.list_mentions(title, ("disease",))
        if (outcomes := get_disease_outcomes(mention.key))
    ]
    drug_keys = paper.list_drug_keys(title)
    for index, sentence in enumerate(paper.annotation.sentences) if patterns and drug_keys else ():
        if sentence.move not in FINDING_MOVES or not _reports_only_decrease(sentence.text):
            continue
        for outcome in sentence.mentions:
            is_outcome = not outcome.is_nested and any(
                re.search(pattern, outcome.key) for pattern in patterns
            )
            if is_outcome and _is_lowered(sentence.text, outcome):
                for key in _list_arm_keys(sentence, outcome, drug_keys):
                    yield Relation(
                        index,
                        key,
                        RESULT_PREDICATE,
                        outcome.key,
                        "connection",
                        direction="decrease",
                        family="DECREASES",
                    )


def _reports_only_decrease(text: str) -> bool:
    """Return True if `text` has a word for a decrease, and no negation, hedge, contrast or increase."""
    blockers = (NON_ASSERTION_PATTERN, HEDGE_PATTERN, _OTHER_DIRECTION_PATTERN)
    return bool(_DECREASE_PATTERN.search(text)) and not any(pattern.search(text) for pattern in blockers)


def _is_lowered(text: str, outcome: Mention) -> bool:
    """Return True if `text` has a decrease beside `outcome`, outside parentheses (a definition)."""
    if text.count("(", 0, outcome.start) > text.count(")", 0, outcome.start):
        return False
    return bool(
        _DECREASE_AFTER_PATTERN.match(text, outcome.end)
        or _DECREASE_BEFORE_PATTERN.search(text, 0, outcome.start)
    )


def _list_arm_keys(sentence: Sentence, outcome: Mention, drug_keys: list[str]) -> list[str]:
    """Return those of the title's `drug_keys` that `sentence` names as lowering `outcome`."""
    text = sentence.text
    if len(drug_keys) == 2 and _BOTH_ARMS_PATTERN.search(text):
        return drug_keys
    return [
        mention.key
        for mention in sentence.mentions
        if mention.key in drug_keys
        and not _COMPARATOR_CUE_PATTERN.search(
            text, max(min(mention.start - 40, outcome.end), 0), mention.start
        )
        and (mention.end < outcome.start or _ARM_CUE_PATTERN.search(text, outcome.end, mention.start))
    ]
