"""TREATS relations for sentences that report a treatment's success without the disease as their object.

"Rizatriptan relieved headache" in a paper on migraine, and "lisinopril is safe and effective" under the title
"Lisinopril in essential hypertension", both say that the drug treats the disease of the title.
"""

import re
from collections.abc import Iterator

from facetry.models.annotation import FINDING_MOVES, Mention, Relation, Sentence
from indexer.annotate.inference.outcomes import GENERAL_OUTCOMES, get_disease_outcomes
from indexer.annotate.inference.typed_paper import (
    HEDGE_PATTERN,
    INTERVENTION_TYPES,
    NON_ASSERTION_PATTERN,
    TypedPaper,
    find_clause_span,
)

TREATMENT_PREDICATE = "effective for"
CONTEXT_LENGTH = 60  # characters before a mention that are searched for its cue

_THERAPY_NOUN = r"(?:treatment|management|therapy|healing|relief|control|eradication)"
_MODIFIERS = r"(?:(?!in |on |and |with |after |of )[\w-]+ ){0,4}"
_PATIENTS = r"(?:(?:[\w-]+ ){0,2}(?:patients|children|adults|women|men|subjects) with )?"
# Before a disease, these make it the one that is treated. "In patients with" alone does not.
_INDICATION_PATTERN = re.compile(
    rf"\b(?:(?:{_THERAPY_NOUN} (?:of|for|in)|treating|treat) {_PATIENTS}|(?:for|in|against) ){_MODIFIERS}$",
    re.IGNORECASE,
)
_THERAPY_AFTER_PATTERN = re.compile(rf" {_THERAPY_NOUN}\b", re.IGNORECASE)
_POPULATION_AFTER_PATTERN = re.compile(
    r" (?:[\w-]+ )?(?:patients?|subjects|women|men|children|adults|surgery|prevention|prophylaxis)\b", re.I
)
_PREVENTION_PATTERN = re.compile(r"prevent|prophyla|risk|induced|effects? of .* on\b", re.IGNORECASE)
_EFFICACY_PATTERN = re.compile(
    r"\b(?:is|are|was|were|be|been|proved|proven|remains?|offers?|provides?|represents?) "
    r"(?:(?!less |least |cost |in |of |for |to |than |at )[\w-]+,? ){0,6}?(?:effective|efficacious)\b"
)
# Between "effective" and a disease, only these leave the disease as what is treated.
_EFFICACY_GAP_PATTERN = re.compile(
    rf"(?:,? (?!in |at |for |on )[\w/.-]+){{0,9}}? (?:in|for|against|as) (?:the |a )?(?:[\w-]+ )??"
    rf"(?:{_THERAPY_NOUN} (?:of|for|in) |treating |healing |relieving |controlling |eradicating )?"
    rf"{_PATIENTS}(?:(?!in |on |of |with |after |and )(?![\w-]+ing )[\w-]+ ){{0,4}}"
)
# After "effective", these name what it is effective for.
_COMPLEMENT_PATTERN = re.compile(r"\b(?:in|at|for|against|on|to|with regard|when|as an?)\b")
# After one of these, a drug is a comparator, a failed treatment or a part of the population.
_OTHER_ROLE_PATTERN = re.compile(
    r"\b(?:than|to|over|versus|vs\.?|unlike|despite|from|receiving|taking|on|by|after|compared with"
    r"|comparison with|(?:patients|those) \w+ with) (?:[\w-]+ ){0,3}$",
    re.IGNORECASE,
)
_MODIFIER_ROLE_PATTERN = re.compile(
    r"[- ](?:induced|resistant|refractory|associated|related|treated|naive)\b"
)
_ALL_ARMS_PATTERN = re.compile(r"\b[Bb]oth (?:drugs|treatments|agents|regimens|medications|therapies)\b")


def iter_treatment_relations(paper: TypedPaper) -> Iterator[Relation]:
    """Yield a TREATS relation for each sentence of `paper` that reports success against a disease."""
    sentences = paper.annotation.sentences
    title_diseases = paper.list_mentions(sentences[0], ("disease",))
    indication = _find_indication(sentences[0], title_diseases)
    for relation in paper.annotation.relations:
        sentence = sentences[relation.sentence_index]
        is_claim = relation.assertion in ("asserted", "hedged") and (
            relation.family or relation.type == "grammatical"
        )
        is_finding = is_claim and not relation.is_nested and sentence.move in (*FINDING_MOVES, "title")
        if is_finding and not relation.is_inverse and paper.get_type(relation.subject) in INTERVENTION_TYPES:
            diseases = [*paper.list_mentions(sentence, ("disease",)), *title_diseases]
            if key := _find_treated_key(paper, relation, diseases, indication):
                yield _build_relation(relation.sentence_index, relation.subject, key, relation.is_hedged)
    for index, sentence in enumerate(sentences):
        has_cue = "effective" in sentence.text or "efficacious" in sentence.text
        if has_cue and sentence.move in (*FINDING_MOVES, "title", "background"):
            yield from _iter_efficacy_relations(paper, index, indication)


def _build_relation(sentence_index: int, subject_key: str, disease_key: str, is_hedged: bool) -> Relation:
    """Return the TREATS relation from `subject_key` to `disease_key`."""
    return Relation(
        sentence_index,
        subject_key,
        TREATMENT_PREDICATE,
        disease_key,
        "connection",
        is_hedged=is_hedged,
        family="TREATS",
    )


def _find_indication(title: Sentence, diseases: list[Mention]) -> str | None:
    """Return the key of the only one of `diseases` in `title`, if the title names it as what is treated."""
    if len({mention.key for mention in diseases}) != 1 or _PREVENTION_PATTERN.search(title.text):
        return None
    text, mention = title.text, diseases[0]
    cue = _INDICATION_PATTERN.search(text, max(mention.start - CONTEXT_LENGTH, 0), mention.start)
    is_population = _POPULATION_AFTER_PATTERN.match(text, mention.end) and not (cue and " of " in cue[0])
    is_treated = _THERAPY_AFTER_PATTERN.match(text, mention.end) or (cue and not is_population)
    return mention.key if is_treated else None


def _find_treated_key(
    paper: TypedPaper, relation: Relation, diseases: list[Mention], indication: str | None
) -> str | None:
    """Return the key of the disease against which `relation` reports success, or None."""
    if relation.family == "OUTPERFORMS" and relation.object == "placebo":
        sentence = paper.annotation.sentences[relation.sentence_index]
        return indication if sentence.move == "conclusion" else None
    for mention in diseases:
        outcomes = get_disease_outcomes(mention.key)
        if outcomes and mention.key != relation.object and outcomes.is_improved(relation):
            return mention.key
    return indication if GENERAL_OUTCOMES.is_improved(relation) else None


def _iter_efficacy_relations(paper: TypedPaper, index: int, indication: str | None) -> Iterator[Relation]:
    """Yield the relations of "X is effective" in the sentence `index`, which needs no tree."""
    sentence = paper.annotation.sentences[index]
    text = sentence.text
    for cue in _EFFICACY_PATTERN.finditer(text):
        start, end = find_clause_span(text, cue.start())
        if NON_ASSERTION_PATTERN.search(text, start, cue.end()) or "?" in text:
            continue
        disease_keys = [
            mention.key
            for mention in paper.list_mentions(sentence, ("disease",))
            if cue.end() < mention.start < end
            and (
                (
                    _EFFICACY_GAP_PATTERN.fullmatch(text, cue.end(), mention.start)
                    and (mention.key == indication or not _is_population(text, cue.end(), mention))
                )
                or (mention.start == cue.end() + 1 and _THERAPY_AFTER_PATTERN.match(text, mention.end))
            )
        ]
        is_bare = not _COMPLEMENT_PATTERN.search(text, cue.end(), end) and sentence.move in FINDING_MOVES
        if is_bare and indication and not re.search(r"\b(?:in|for) \w+ing\b", text[start : cue.start()]):
            disease_keys.append(indication)
        is_hedged = bool(HEDGE_PATTERN.search(text, start, cue.end()))
        for subject_key in _list_subject_keys(paper, sentence, start, cue.start()):
            yield from (_build_relation(index, subject_key, key, is_hedged) for key in disease_keys)


def _is_population(text: str, cue_end: int, disease: Mention) -> bool:
    """Return True if `disease` only says who was treated: "effective in patients with renal failure"."""
    gap = text[cue_end : disease.start]
    has_patients = " with " in gap or _POPULATION_AFTER_PATTERN.match(text, disease.end)
    return bool(has_patients) and not re.search(rf"{_THERAPY_NOUN}|treating", gap)


def _list_subject_keys(paper: TypedPaper, sentence: Sentence, start: int, end: int) -> list[str]:
    """Return the keys of the drugs that are the subject of the verb at `end`, in the clause from `start`."""
    text = sentence.text
    mentions = [
        mention
        for mention in paper.list_mentions(sentence, ("drug",))
        if start <= mention.start and mention.end <= end
    ]
    if not mentions and _ALL_ARMS_PATTERN.search(text, start, end):
        title = paper.annotation.sentences[0]
        keys = paper.list_drug_keys(title)
        return keys if len(keys) == 2 else []
    subject_keys = []
    for mention in mentions:
        if _OTHER_ROLE_PATTERN.search(text, start, mention.start) or _MODIFIER_ROLE_PATTERN.match(
            text, mention.end
        ):
            break
        if not re.search(r"\b(?:that|which|and (?:the|it|this))\b", text[mention.end : end]):
            subject_keys.append(mention.key)
    return subject_keys
