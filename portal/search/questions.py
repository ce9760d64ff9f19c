"""Recognizing a question that statements can answer: "What causes X?", "What does X emit?"."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import ClassVar

from msgspec import Struct, structs

from facetry.models.annotation import Assertion
from facetry.models.semantic_types import SemanticType
from facetry.text.word_lists import parse_word_set
from facetry.text.wordings import FAMILY_BY_WORDING
from portal.search.question_exclusions import iter_inner_exclusions, split_final_exclusion
from portal.text.relation_labels import to_third_person

MAX_CATEGORY_WORDS = 3  # "which kinds of drug treat ..."
MAX_VERB_WORDS = 5

# A family's name, and whether a phrase runs from the family's object to its subject.
Predicate = tuple[str, bool]

# A question on the first family of a row is answered from all of them.
RELATED_FAMILIES = {
    names[0]: names
    for names in (
        ("CAUSES", "PRODUCES", "EMITS", "EXPLAINS", "PREDISPOSES"),
        ("PRODUCES", "EMITS", "CAUSES", "ACCELERATES"),
        ("EMITS", "PRODUCES"),
        ("TREATS", "PREVENTS", "IMPROVES", "DECREASES"),
        ("PREVENTS", "ASSOCIATED_WITH_LESS"),
        ("PREDISPOSES", "CAUSES", "ASSOCIATED_WITH_MORE"),
        ("DETECTS", "PROBES", "MEASURES"),
        ("PROBES", "DETECTS", "CONSTRAINS"),
        ("MEASURES", "PROBES", "CONSTRAINS"),
        ("EXPLAINS", "RESOLVES", "DESCRIBES"),
        ("RESOLVES", "EXPLAINS"),
        ("PART_OF", "CANDIDATE_FOR"),
        ("DECREASES", "PREVENTS"),
        ("INCREASES", "PREDISPOSES"),
        ("AFFECTS", "INCREASES", "DECREASES", "IMPROVES", "IMPAIRS", "MEDIATES"),
        ("ASSOCIATED_WITH", "ASSOCIATED_WITH_MORE", "ASSOCIATED_WITH_LESS"),
    )
}
ADVERSE_EFFECT_NOUNS = ("side effect", "adverse effect", "adverse event", "adverse reaction", "complication")
# Papers report adverse effects in these words as often as they say "causes".
ADVERSE_EFFECT_FAMILIES = ("CAUSES", "PREDISPOSES", "INCREASES", "ASSOCIATED_WITH_MORE", "ASSOCIATED_WITH")
_NOUNS_BY_TYPES: dict[tuple[SemanticType, ...], Iterable[str]] = {
    ("adverse effect", "disease"): (
        *ADVERSE_EFFECT_NOUNS,
        *parse_word_set("disease disorder illness symptom"),
    ),
    ("drug",): parse_word_set("antibiotic drug medication medicine"),
    ("procedure",): parse_word_set("operation procedure surgery"),
    ("organism",): parse_word_set("animal bacteria bacterium microbe organism pathogen"),
    ("instrument",): parse_word_set("detector facility instrument mission observatory survey telescope"),
    ("method", "procedure"): parse_word_set("algorithm method technique"),
    ("material",): parse_word_set("material"),
    ("particle",): parse_word_set("particle"),
    ("astronomical object",): parse_word_set("galaxy planet star"),
    ("theory",): parse_word_set("theory"),
}
# The semantic types to which a question's noun restricts the answers: "which telescopes detect X".
TYPES_BY_NOUN = {noun: types for types, nouns in _NOUNS_BY_TYPES.items() for noun in nouns}
# "What are the NOUN of X?" asks for the subjects of a family, or with True for its objects.
PREDICATE_BY_NOUN: dict[str, Predicate] = {
    **dict.fromkeys(("cause", "origin", "trigger"), ("CAUSES", False)),
    **dict.fromkeys(("source", "progenitor"), ("PRODUCES", False)),
    **dict.fromkeys(("treatment", "therapy", "cure", "remedy", "drug"), ("TREATS", False)),
    **dict.fromkeys((*ADVERSE_EFFECT_NOUNS, "consequence"), ("CAUSES", True)),
    **dict.fromkeys(("constraint", "limit"), ("CONSTRAINS", False)),
    "risk factor": ("PREDISPOSES", False),
    "vector": ("TRANSMITS", False),
    "predictor": ("PREDICTS", False),
    "explanation": ("EXPLAINS", False),
    "component": ("PART_OF", False),
    "candidate": ("CANDIDATE_FOR", False),
    "solution": ("RESOLVES", False),
    "probe": ("PROBES", False),
    "effect": ("AFFECTS", True),
}
# Phrases of questions that the parser would not give as a wording.
PREDICATE_BY_PHRASE: dict[str, Predicate] = {
    **dict.fromkeys(
        ("help", "help with", "work for", "good for", "used for", "used to treat"), ("TREATS", False)
    ),
    **dict.fromkeys(("increase risk of", "raise risk of"), ("PREDISPOSES", False)),
    **dict.fromkeys(("reduce risk of", "lower risk of", "decrease risk of"), ("PREVENTS", False)),
    **dict.fromkeys(("made of", "made from"), ("PART_OF", True)),
    "accelerate": ("ACCELERATES", False),
    "used to study": ("PROBES", False),
    "come from": ("PRODUCES", True),
}
# Before a verb, these are the category of the answers: "what models explain X".
CATEGORY_NOUNS = parse_word_set("forms hosts measures models probes")
ARTICLES = parse_word_set("a an the")
COPULAS = parse_word_set("is are was were be been")
IGNORED_WORDS = ARTICLES | COPULAS | parse_word_set("can could may might")
QUESTION_WORDS = ("what", "which", "where", "how")
# Apart from a verb, these can follow an exclusion inside a question: "which drugs besides X can treat Y".
_CONTINUATION_WORDS = COPULAS | {*QUESTION_WORDS} | parse_word_set("can could may might do does did of for")

_CATEGORY = rf"(?:(?P<category>[\w-]+(?: [\w-]+){{0,{MAX_CATEGORY_WORDS - 1}}}) )??"
_NOUN_QUESTION_PATTERN = re.compile(
    r"(?:what|which)(?: is| are|'s) (?:the |an? )?(?:(?:best|main|possible|known|common) )?"
    r"(?P<noun>[\w-]+(?: \w+)??) (?:of|for|on|to) (?P<topic>.+)",
    re.IGNORECASE,
)
_TOPIC_FIRST_PATTERN = re.compile(
    rf"(?:what|which|where) {_CATEGORY}(?:do|does|did|can|could|may|might|is|are) (?P<rest>.+)", re.IGNORECASE
)
_HOW_PATTERN = re.compile(
    r"how (?:(?P<active>to|(?:do|can|should) (?:i|we|you|one))|is|are|can|should) (?P<rest>.+)", re.IGNORECASE
)
_VERB_FIRST_PATTERN = re.compile(r"(?:what|which) (?P<rest>.+)", re.IGNORECASE)
# Case-sensitive: NOT is an operator, and NO is nitric oxide.
_NEGATION_PATTERN = re.compile(
    r"(?<= )(?:(?:not|never)(?! only| otherwise)(?: (?:always|usually|significantly|directly|really))?"
    r"|no(?: longer)?|rarely|hardly|seldom|(?:fail(?:s|ed)?|unable|unlikely) to) "
)
_CONTRACTION_PATTERN = re.compile(
    r"\b(?:(?:ca|wo)n['’]?t|cannot|(do|does|did|is|are|was|were|could)n['’]?t)\b"
)
_ARTICLE_PATTERN = re.compile(r"^(?:the|an?) ")


class Question(Struct, frozen=True):
    """A question for what stands in one of `families` to `topic`."""

    topic: str  # as typed, to be searched for
    families: tuple[str, ...]
    is_topic_subject: bool  # "what does X emit", and not "what emits X"
    category: str = ""  # "drugs" in "which drugs treat X"
    excluded_names: tuple[str, ...] = ()  # "Y" in "what treats X other than Y"

    answer_assertions: ClassVar[tuple[Assertion, ...]] = ("asserted", "hedged")  # in order of preference

    @property
    def query(self) -> str:
        """The query for the papers on `topic` that mention none of `excluded_names`."""
        if not self.excluded_names:
            return self.topic
        return f"({self.topic}) NOT ({' OR '.join(self.excluded_names)})"

    @property
    def answer_types(self) -> tuple[SemanticType, ...]:
        """The semantic types that `category` names. If there are none, the answers are not restricted."""
        words = _to_singular(self.category).split()
        nouns = (" ".join(words[start:]) for start in range(len(words)))
        return next((TYPES_BY_NOUN[noun] for noun in nouns if noun in TYPES_BY_NOUN), ())


class NegatedQuestion(Question, frozen=True):
    """A question that denials answer: "what does X not prevent"."""

    answer_assertions: ClassVar[tuple[Assertion, ...]] = ("negated",)


@lru_cache(maxsize=256)
def parse_question(text: str) -> Question | None:
    """Return the question that `text` asks, or None if it is none that statements can answer."""
    text = " ".join(text.rstrip("?. ").split())
    final_split = split_final_exclusion(text)
    if final_split and (question := _parse_simple_question(final_split.prefix)):
        topic = " ".join([question.topic, *final_split.suffix_words])
        return structs.replace(question, topic=topic, excluded_names=final_split.excluded_names)
    for prefix, excluded_names, words in iter_inner_exclusions(text):
        is_continuation = words[0].lower() in _CONTINUATION_WORDS or any(_iter_leading_verbs(words))
        if is_continuation and (question := _parse_simple_question(" ".join([prefix, *words]).strip())):
            return structs.replace(question, excluded_names=excluded_names)
    return _parse_simple_question(text)


def _parse_simple_question(text: str) -> Question | None:
    """Return the affirmative or negated question that `text` asks, without regard to exclusions."""
    if not text.lower().startswith(QUESTION_WORDS):
        return None
    expanded_text = _CONTRACTION_PATTERN.sub(lambda match: f"{match[1] or 'can'} not", text)
    if not (negation := _NEGATION_PATTERN.search(expanded_text)):
        return _parse_affirmative_question(text)
    before, after = expanded_text[: negation.start()], expanded_text[negation.end() :]
    if any(_iter_leading_verbs(after.split())):
        before = re.sub(r" (?:do|does|did|will) $", " ", before)  # "what does not cause X"
    question = _parse_affirmative_question(before + after)
    # The verb is negated if the topic is wholly before or after the negation.
    if question and (question.topic in before or question.topic in after):
        has_second_negation = _NEGATION_PATTERN.search(f" {after.replace(question.topic, '')} ")
        return None if has_second_negation else NegatedQuestion(*structs.astuple(question))
    # Otherwise the negation is a part of the topic: "what treats asthma not controlled by steroids".
    question = _parse_affirmative_question(text)
    return question if question and text.endswith(question.topic) else None


def _parse_affirmative_question(text: str) -> Question | None:
    """Return the question of the first form that `text` has, without regard to negation."""
    parsers = (_parse_noun_question, _parse_verb_first, _parse_topic_first, _parse_how_question)
    return next((question for parse in parsers if (question := parse(text))), None)


def _parse_noun_question(text: str) -> Question | None:
    """Parse "what are the causes of X"."""
    if match := _NOUN_QUESTION_PATTERN.fullmatch(text):
        noun = _to_singular(match["noun"])
        if predicate := PREDICATE_BY_NOUN.get(noun):
            category = match["noun"] if noun in TYPES_BY_NOUN else ""
            question = _build_question(match["topic"].split(), *predicate, category)
            is_adverse = noun in ADVERSE_EFFECT_NOUNS
            return structs.replace(question, families=ADVERSE_EFFECT_FAMILIES) if is_adverse else question
    return None


def _to_singular(noun: str) -> str:
    """Return `noun` in lower case, without a regular plural ending or a hyphen."""
    return re.sub(r"ies$", "y", noun.lower().replace("-", " ")).removesuffix("s")


def _parse_verb_first(text: str) -> Question | None:
    """Parse "what causes X", "which drugs treat X" and "what is caused by X"."""
    if not (match := _VERB_FIRST_PATTERN.fullmatch(text)):
        return None
    words = match["rest"].split()
    for start in range(min(MAX_CATEGORY_WORDS + 1, len(words))):
        is_category = words[start].lower() in CATEGORY_NOUNS and any(_iter_leading_verbs(words[start + 1 :]))
        for (family, is_inverse), topic_words in () if is_category else _iter_leading_verbs(words[start:]):
            return _build_question(topic_words, family, is_inverse, " ".join(words[:start]))
        if words[start].lower() in (*IGNORED_WORDS, "do", "does", "did"):
            break
    return None


def _parse_topic_first(text: str) -> Question | None:
    """Parse "what do magnetars emit" and "what is X made of"."""
    if match := _TOPIC_FIRST_PATTERN.fullmatch(text):
        words = match["rest"].split()
        for start in range(max(1, len(words) - MAX_VERB_WORDS), len(words)):
            if words[start].lower() not in ARTICLES and (predicate := _find_predicate(words[start:])):
                return _build_question(words[:start], predicate[0], not predicate[1], match["category"] or "")
    return None


def _parse_how_question(text: str) -> Question | None:
    """Parse "how to treat X" and "how is X detected"."""
    if not (match := _HOW_PATTERN.fullmatch(text)):
        return None
    words = match["rest"].split()
    if match["active"]:
        return next(
            (_build_question(topic, *predicate) for predicate, topic in _iter_leading_verbs(words)), None
        )
    predicate = _find_predicate([words[-1], "by"])
    topic_words = [word for word in words[:-1] if word.lower() != "be"]
    return _build_question(topic_words, predicate[0], not predicate[1]) if predicate and topic_words else None


def _iter_leading_verbs(words: list[str]) -> Iterator[tuple[Predicate, list[str]]]:
    """Yield each predicate that `words` start with, the longest first, with the words after it."""
    for end in range(min(MAX_VERB_WORDS + 2, len(words) - 1), 0, -1):
        if words[end - 1].lower() not in IGNORED_WORDS and (predicate := _find_predicate(words[:end])):
            yield predicate, words[end:]


def _find_predicate(words: list[str]) -> Predicate | None:
    """Return the predicate that `words` express, ignoring articles and auxiliaries."""
    phrase = " ".join(word for word in map(str.lower, words) if word not in IGNORED_WORDS)
    if " " not in phrase and not COPULAS.isdisjoint(map(str.lower, words)):
        return None  # "is the power" has no verb
    return _load_predicates().get(phrase)


@cache
def _load_predicates() -> dict[str, Predicate]:
    """Return the predicate of each wording as a question has it: "cause", "causes", "caused by"."""
    predicates = {}
    for wording, (family, is_inverse) in (FAMILY_BY_WORDING | PREDICATE_BY_PHRASE).items():
        verb, *others = wording.removeprefix("be ").split()
        if verb != "be":
            predicates[" ".join([to_third_person(verb), *others])] = family, is_inverse
            if not others:
                predicates |= {f"{form} by": (family, not is_inverse) for form in _list_participles(verb)}
            predicates[" ".join([verb, *others])] = family, is_inverse
    return predicates


def _list_participles(verb: str) -> tuple[str, ...]:
    """Return the possible spellings of the past participle of `verb`. The wrong ones match no word."""
    return f"{verb}d", f"{verb}ed", f"{verb}n", f"{verb}{verb[-1]}ed", f"{verb[:-1]}ied"


def _build_question(
    topic_words: list[str], family: str, is_topic_subject: bool, category: str = ""
) -> Question:
    topic = _ARTICLE_PATTERN.sub("", " ".join(topic_words))
    return Question(topic, RELATED_FAMILIES.get(family, (family,)), is_topic_subject, category)
