"""Measures whether a sentence can be quoted without its abstract, and how general its style is."""

import re

from facetry.text.negation import NEGATIVE_FINDING_PATTERN
from ontology.normalization.keys import normalize_word

MIN_WORD_COUNT, MAX_WORD_COUNT = 7, 60

_WORD_PATTERN = re.compile(r"[^\W\d_]+")
# The sentence depends on the previous one, on the rest of its paper, or on a supposition.
_CONTEXT_DEPENDENT_PATTERN = re.compile(
    r"^\W*(?:th(?:is|ese|ose|at|eir|ey|en|us|erefore|ereby)|its?|such|both|he|she|here|however|but|and|yet|so"
    r"|hence|moreover|furthermore|further|also|additionally|concurrently|finally|lastly|similarly"
    r"|(?:first|second|third)(?:ly)?|(?:for|in|with) [^,]+, (?:it|they)(?! is| has)"
    r"|likewise|conversely|consequently|accordingly|nevertheless|nonetheless|instead|again|another|others?"
    r"|specifically|meanwhile|still|indeed|rather|overall|(?:in|by) (?:addition|contrast|particular|turn"
    r"|conclusion|summary|comparison)|as a (?:result|consequence)|on the (?:other|contrary)"
    r"|for (?:example|instance)|to (?!date)\w+|the (?:other|same|remaining|resulting|two|three|four"
    r"|model|method|results?|new|proposed)|if)\b"
    r"|\b(?:th(?:is|ese)|the (?:latter|former|above|present|authors?|article|study)"
    r"|aforementioned|here(?:in)?|therefore|in such|as such|et al"
    r"|(?:both|either|each|neither|the two|the three|all) (?:groups?|cases|drugs|treatments|models))\b"
    r"|^(?:\S+ ){1,6}however\b|^[\"“]|\.\.\.",
    re.IGNORECASE,
)
# "X is ..., and this ..." refers to nothing outside itself.
_INTERNAL_REFERENCE_PATTERN = re.compile(r"(?:[,;] (?:and|but)|;) th(?:is|ese)\b")
# Features that distinguish a report on one study from a general statement.
STYLE_PATTERNS = {
    "first_person": re.compile(r"\b(?:[Ww]e|[Oo]ur)\b|^I "),
    "past_tense": re.compile(r"\b(?:was|were|had|did|showed|received|underwent|occurred|revealed)\b"),
    "research_words": re.compile(
        r"\b(?:stud(?:y|ies|ied)|trials?|placebo|random\w+|data|results|findings|review\w*|investigat\w+"
        r"|research\w*|evaluat\w+|assess\w+|compared|efficacy|literature|report\w*|analys[ei]s|little"
        r"|unclear|not clear|examin\w+|rats|mice|scores?|presented|significantly)\b"
    ),
    "numbers": re.compile(r"(?<![\w.,-])\d|[=<>±^_\\]"),
    "acronyms": re.compile(r"(?<![(\w])[a-z]?[A-Z][a-z]?[A-Z\d]+"),
    "definite_subject": re.compile(
        r"^The [a-z]+(?:,| (?:is|are|was|were|has|have|can|may|\w+s (?:on|that|the|an?))\b)"
    ),
    "negation": NEGATIVE_FINDING_PATTERN,
    "proper_names": re.compile(r"(?<= )[A-Z][a-z]{2,}\b(?!['’])"),
    "subordinate_opening": re.compile(
        r"^(?:Whether|Since|Because|Due to|Given|Using|Despite|Although|While|As)\b"
    ),
    "definition_form": re.compile(
        r"^[^,;]{,60}(?:,[^,;]+, )?\b(?:is (?:an?|the|one of|defined|characteri[sz]ed)"
        r"|are (?:(?!\w+ed )[\w-]+ ){,3}\w{3,}s|makes? up)\b"
    ),
    "generalization": re.compile(
        r"\b(?:can|may|often|usually|typically|commonly|common|most|many|some|people|includ\w+|such as"
        r"|when|characterized|characterised|called|known as)\b"
    ),
}


def is_self_contained(text: str) -> bool:
    """Return True if `text` is a complete sentence of moderate length that needs no context."""
    is_complete = text.endswith(".") and not text.split()[0].islower() and text.count("(") == text.count(")")
    has_suitable_length = MIN_WORD_COUNT <= len(text.split()) <= MAX_WORD_COUNT
    return (
        is_complete
        and has_suitable_length
        and not _CONTEXT_DEPENDENT_PATTERN.search(_INTERNAL_REFERENCE_PATTERN.sub("", text))
    )


def count_style_features(text: str) -> dict[str, int]:
    """Return the number of matches in `text` of each of STYLE_PATTERNS."""
    return {name: len(pattern.findall(text)) for name, pattern in STYLE_PATTERNS.items()}


def extract_normalized_words(text: str) -> list[str]:
    """Return the words of `text` in the normal form that object keys use."""
    return [*map(normalize_word, _WORD_PATTERN.findall(text))]
