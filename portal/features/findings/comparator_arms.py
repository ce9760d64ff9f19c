"""Decides whether a paper has the comparator as a group, and not only as a run-in or in its background."""

import re
from difflib import get_close_matches

from facetry.text.word_lists import parse_word_set
from portal.features.findings.terms import FindingTerm, TermLocator, TokenizedPaper
from portal.text.stemming import stem_word

# The share of free wording that a paper must have anywhere. Abstracts paraphrase a long description.
MIN_NAME_COVERAGE = 0.6
MIN_DESCRIPTION_COVERAGE = 0.4
MIN_SPELLING_SIMILARITY = 0.85
# A comparator that consists of these words is any control group.
CONTROL_WORDS = parse_word_set("control controls group no treatment intervention baseline none")
# The other level of the subject's factor, which an abstract may leave implicit: "lesser attendance".
_LEVEL_STEMS = frozenset(
    map(
        stem_word,
        parse_word_set(
            """less lesser lower higher greater more early late delayed pre post short long general normal
            regular traditional conventional standard usual routine"""
        ),
    )
)
# Wording with one of these words describes a control group, which an abstract may name otherwise.
_CONTROL_WORDING_PATTERN = re.compile(
    r"\b(?:placebo|control|sham|usual|standard|routine|conventional|saline|vehicle|no\b|non|not\b|un\w+ed\b|without|wait)"
)
_PLACEBO_PATTERN = re.compile(r"\b(?:placebo|sham|saline|vehicle)")
_CONTROL_GROUP_PATTERN = re.compile(
    r"\b(?:placebo|sham|saline|vehicle|controls|control (?:group|arm|condition|subject|patient)"
    r"|controlled|usual care|untreated|(?:both|two|between|the)[ -]groups)"
)
_PROPOSAL_PATTERN = re.compile(r"\b(?:studies|trials?|research) (?:\w+ ){0,6}(?:needed|warranted|required)")
_DESIGN_PATTERN = re.compile(r"\b(?:randomi[sz]|we |this (?:study|trial)|p ?[<=])")  # even in the background
_CROSSOVER_PATTERN = re.compile(r"\bcross(?:ed)?[- ]?over")
# The patterns below match a sentence's lowercase tokens, joined by spaces, with "@" for the comparator.
_RUN_IN = r"(?:run(?:ning)? in|runin|lead in|wash ?out|baseline)"
_DURATION = r"(?:weeks?|wks?|days?|months?)"
_RUN_IN_PATTERN = re.compile(
    rf"@ (?:treatment |controlled )?{_RUN_IN}|{_RUN_IN} (?:period |phase )?(?:on |with |of )?@"
    rf"|\b(?:after|following|preceded by|initial) (?:\w+ ){{0,4}}{_DURATION} (?:(?!or |and )\w+ ){{0,3}}@"
    rf"|(?<!and )(?<!or )@ for (?:\w+ ){{1,3}}{_DURATION} (?:, |and )*(?:then|followed|before|were then)"
)
_PERIOD_PATTERN = re.compile(r"@ (?:treatment )?(?:period|phase)")
_ARM_PATTERN = re.compile(
    r"@ (?:controlled|groups?|arms?|treated|recipients|or|versus|vs|\( n)\b"
    r"|\b(?:or|versus|vs|than|(?:randomi[sz]ed|assigned|allocated) to)"
    r" (?:(?:a|with|to|receive|either|matching|matched) ){0,2}@|@ , (?:\S+ ){1,14}or\b"
)


def is_any_control(comparator: FindingTerm) -> bool:
    """Return True if `comparator` only says "control group" or "no treatment"."""
    return CONTROL_WORDS.issuperset(map(str.lower, comparator.words))


def has_comparator_arm(comparator: TermLocator, subject: TermLocator, paper: TokenizedPaper) -> bool:
    """Return True if `comparator` is a group of `paper`. A word shared with `subject` is not enough."""
    term, text = comparator.term, " ".join(paper.lowercase_texts)
    if is_any_control(term):
        return True
    if len(term.words) > 1 and not term.keys:
        level_weight = sum(weight for stem, weight in term.weights.items() if stem in _LEVEL_STEMS)
        min_coverage = MIN_NAME_COVERAGE if len(term.words) == 2 else MIN_DESCRIPTION_COVERAGE
        if (coverage := comparator.measure_paper_coverage()) and coverage + level_weight >= min_coverage:
            return True
    if not (contexts := _list_contexts(comparator, subject, paper)):
        if term.text.lower() == "placebo":
            return "placebo" not in text and bool(_PLACEBO_PATTERN.search(text))
        if _has_spelling_variant(term, text):
            return True
        return bool(
            _CONTROL_WORDING_PATTERN.search(term.text.lower()) and _CONTROL_GROUP_PATTERN.search(text)
        )
    if len(term.specific_words) > 1:
        return True
    has_run_in = any(map(_RUN_IN_PATTERN.search, contexts)) or (
        any(map(_PERIOD_PATTERN.search, contexts)) and not _CROSSOVER_PATTERN.search(text)
    )
    return not has_run_in or any(
        _ARM_PATTERN.search(_RUN_IN_PATTERN.sub("", context)) for context in contexts
    )


def _has_spelling_variant(term: FindingTerm, text: str) -> bool:
    """Return True if `term` is one unknown word that `text` spells a little differently: "remifentanyl"."""
    if term.keys or len(term.specific_words) > 1:
        return False
    word = term.specific_words[0].lower()
    candidates = set(re.findall(rf"\b{re.escape(word[:3])}\w+", text))
    return word not in candidates and bool(get_close_matches(word, candidates, 1, MIN_SPELLING_SIMILARITY))


def _list_contexts(comparator: TermLocator, subject: TermLocator, paper: TokenizedPaper) -> list[str]:
    """Return each sentence about the study of `paper` that names `comparator`, with "@" in its place."""
    contexts = []
    for index, sentence in enumerate(paper.annotation.sentences):
        if not comparator.may_occur(index) or _PROPOSAL_PATTERN.search(paper.lowercase_texts[index]):
            continue
        if sentence.move == "background" and not _DESIGN_PATTERN.search(paper.lowercase_texts[index]):
            continue
        token_indexes = {
            token_index
            for occurrence in comparator.find_occurrences(index)
            if comparator.score_group(occurrence, subject)
            for token_index in occurrence.indexes
        }
        if token_indexes:
            tokens, _ = paper.get_tokens(index)
            words = ("@" if offset in token_indexes else token.lower() for offset, token in enumerate(tokens))
            contexts.append(" ".join(words))
    return contexts
