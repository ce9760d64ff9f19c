"""Semantic relations from the words between two concepts: "hepatitis after a short course of isoniazid".

Titles have no verb, and long clinical sentences are often misparsed. This module needs no
tree: a relation holds if the significant words between two lists of concepts are a rule's indicator.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, product

from facetry.models.annotation import Relation, RelationType
from facetry.text.negation import NEGATION_PATTERN
from facetry.text.word_lists import parse_word_map, parse_word_set
from indexer.annotate.linking.predicates import PARSE_ERROR_PREDICATE, PredicateRule, find_predicate_rule
from indexer.annotate.parse_result import ParsedSentence
from indexer.annotate.relations.word_lists import CONNECTOR_BY_PREPOSITION, VERB_BY_PURPOSE_NOUN
from ontology import normalize_term
from ontology.matching.disambiguation import ConceptCandidate
from ontology.matching.lexicon import MEDICAL_GROUPS, ConceptMatch, Lexicon

MAX_GAP_LENGTH = 90  # characters
IMPROVEMENT_WINDOW_LENGTH = 30  # characters
MAX_LIST_LENGTH = 8
PARENTHETICAL_PATTERN = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
LIST_SEPARATOR_PATTERN = re.compile(r"-? ?(,|/|,? ?(and|or|and/or|as well as|plus))")
INDUCED_PATTERN = re.compile(r"-(induced|associated|related) |(induced|caused) by |due to ")
PARTICIPLE_PATTERN = re.compile(r"[- ](\w+ed) ")
INTERACTION_PATTERN = re.compile(
    r"[-–](?P<partner>\w+(?: \w+)?) (?:interaction|coupling|scattering)s?\b", re.I
)
IMPROVEMENT_PATTERN = re.compile(
    r"\b(?:resol|improv|remi[st]|reduc|decreas|relie[fv]|recover|revers(?!ible)|regress|prevent|disappear|less"
    r"|lower|invers|protect|negatively)",
    re.I,
)
_CONNECTION_PREDICATES = frozenset([*CONNECTOR_BY_PREPOSITION, "and risk of"])
# The first words of indicators that state only co-occurrence or order in time.
WEAK_INDICATOR_WORDS = frozenset(
    [*CONNECTOR_BY_PREPOSITION, "following", "associated", "linked", "related", "carry"]
)
REACTION_PATTERN = re.compile(r"[\w -]*\b(?:reactions?|allergy|hypersensitivity|anaphylaxis) to ", re.I)
DURATION_PATTERN = re.compile(r"\bfor \S+ (?:day|week|month|year)s?\b")
PURPOSE_PATTERN = re.compile(
    rf"\s*(?:in|for|as) (?:[\w-]+ ){{0,2}}({'|'.join(VERB_BY_PURPOSE_NOUN)}) (?:of|for) "
)
# The significant words between two concepts -> the indicator, in the form that the parser would give.
INDICATOR_BY_GAP = parse_word_map(
    """induced: induce, induced in: induce, to induce: induce, caused: cause, to cause: cause,
    produced: produce, to produce: produce, provoked: provoke, evoked: evoke, elicited: elicit,
    precipitated: precipitate, exacerbated: exacerbate, resulted in: result in, led to: lead to,
    developed: followed by, develop: followed by, presenting with: followed by, associated: associated with,
    related: associated with, associated with development: associated with,
    associated with risk: associated with risk of, and risk: and risk of, increase risk: increase risk of,
    increased risk: increase risk of, to treat: treat, in treating: treat, for treating: treat,
    to prevent: prevent, prevented: prevent, in preventing: prevent, for preventing: prevent,
    reduced: reduce, improved: improve, relieved: relieve, attenuated: attenuate,
    as result: due to, as consequence: due to, in receiving: after, while receiving: after,
    after receiving: after, after switch to: after, after switching to: after, in taking: after,
    occurring in association with: associated with, occurring after: after, developing after: after,
    occurring during: during"""
)
IGNORED_GAP_WORDS = parse_word_set(
    """a an the of is are was were be been being has have had can may might could also often which that who
    administration use treatment therapy infusion injection ingestion exposure intake dose dosage course
    overdose application pretreatment initiation starting chemotherapy regimen anesthesia abuse intoxication
    poisoning acute chronic severe high low long short term single oral intravenous intramuscular
    subcutaneous intrathecal topical systemic prolonged repeated continuous concomitant combined combination
    transient reversible fatal significant marked mild moderate progressive recurrent dependent mg kg g day
    week month year hour h patient child woman man infant rat mouse case two three known activity symptom
    episode syndrome event attack commencement introduction consumption"""
)


def extract_cued_relations(
    sentence_index: int,
    sentence: ParsedSentence,
    matches: Sequence[ConceptMatch],
    lexicon: Lexicon,
    rules: tuple[PredicateRule, ...],
) -> Iterator[Relation]:
    """Yield the relations that cue words state between adjacent lists of drugs and disorders in `matches`."""
    arguments = [
        match
        for match in matches
        if not match.is_nested and MEDICAL_GROUPS.intersection(lexicon.get_groups(match.key))
    ]
    if len(arguments) < 2:
        return
    text = sentence.text
    for left, right in pairwise(_group_into_lists(arguments, text, lexicon)):
        groups = lexicon.get_groups(left[0].key), lexicon.get_groups(right[0].key)
        if (
            MEDICAL_GROUPS.intersection(*groups)
            or right[0].start - left[-1].end > MAX_GAP_LENGTH
            # A negated sentence is left to the parser, which can determine the scope of the negation.
            or NEGATION_PATTERN.search(text, 0, right[0].start)
        ):
            continue
        indicator = _extract_indicator(left[-1], right[0], sentence)
        indicator = INDICATOR_BY_GAP.get(indicator, indicator)
        rule = find_predicate_rule(indicator, *groups, rules)
        if (
            not rule
            or rule.predicate == PARSE_ERROR_PREDICATE
            or describes_improvement(rule, indicator, text, left[0].start, right[0].start)
        ):
            continue
        terms = [
            term
            for term in sentence.terms
            if any(term.start <= match.start < term.end for match in (left[-1], right[0]))
        ]
        is_hedged = any(term.is_hedged for term in terms)
        # Without a tree, the words between a treatment and a disorder do not show that it works.
        is_investigated = rule.predicate != "CAUSES" or any(
            term.is_investigated or term.is_topic for term in terms
        )
        predicate = rule.reversed_indicator or indicator
        relation_type = get_relation_type(predicate)
        for pair in product(left[-MAX_LIST_LENGTH:], right[:MAX_LIST_LENGTH]):
            source, target = pair[::-1] if rule.reversed_indicator else pair
            yield Relation(
                sentence_index,
                source.key,
                predicate,
                target.key,
                relation_type,
                rule.predicate,
                is_hedged=is_hedged,
                is_investigated=is_investigated,
            )


def extract_interaction_relations(
    sentence_index: int, sentence: ParsedSentence, matches: Sequence[ConceptMatch], lexicon: Lexicon
) -> Iterator[Relation]:
    """Yield a relation between the two concepts that a hyphen joins in "electron-phonon coupling"."""
    for cue in INTERACTION_PATTERN.finditer(sentence.text):
        left = [match.key for match in matches if match.end == cue.start()]
        right = lexicon.get_senses(normalize_term(cue["partner"]))
        term = next((term for term in sentence.terms if term.start <= cue.start() < term.end), None)
        if left and right and left[0] != right[0] and term and not term.is_negated:
            yield Relation(
                sentence_index,
                left[0],
                "interact with",
                right[0],
                "grammatical",
                "INTERACTS_WITH",
                is_hedged=term.is_hedged,
                is_investigated=term.is_investigated or term.is_topic,
                family="INTERACTS_WITH",
            )


def get_relation_type(predicate: str) -> RelationType:
    """Return "connection" if `predicate` only connects two terms, like a preposition; else "grammatical"."""
    return "connection" if predicate in _CONNECTION_PREDICATES else "grammatical"


def describes_improvement(rule: PredicateRule, indicator: str, text: str, *argument_starts: int) -> bool:
    """Return True if `rule` infers CAUSES from a weak `indicator`, but `text` reports an improvement.

    Examples: "relief of pain after morphine", "fiber is inversely associated with cancer".
    """
    is_weak_cause = rule.predicate == "CAUSES" and indicator.partition(" ")[0] in WEAK_INDICATOR_WORDS
    if not is_weak_cause:
        return False
    window_start = max(min(argument_starts) - IMPROVEMENT_WINDOW_LENGTH, 0)
    return bool(IMPROVEMENT_PATTERN.search(text, window_start, max(argument_starts)))


def find_drug_induced_senses(
    text: str, candidates: Sequence[ConceptCandidate], lexicon: Lexicon
) -> dict[str, str]:
    """Return the drug-induced sense of each disorder form that `text` attributes to a drug.

    In "levodopa-induced dyskinesia", "dyskinesia" is the concept Dyskinesia, Drug-Induced.
    """
    if not INDUCED_PATTERN.search(text):
        return {}
    drugs = [candidate for candidate in candidates if "chemical" in lexicon.get_groups(candidate.senses[0])]
    return {
        candidate.form: induced_senses[0]
        for candidate in candidates
        if "disorder" in lexicon.get_groups(candidate.senses[0])
        and (induced_senses := lexicon.get_senses(f"drug induced {candidate.form}"))
        for drug in drugs
        if INDUCED_PATTERN.search(text, min(candidate.end, drug.end), max(candidate.start, drug.start))
    }


def _group_into_lists(
    arguments: Sequence[ConceptMatch], text: str, lexicon: Lexicon
) -> list[list[ConceptMatch]]:
    """Return `arguments` grouped into coordinated lists of one semantic group: "nausea and asthma"."""
    lists = [[arguments[0]]]
    for previous, match in pairwise(arguments):
        gap_words = PARENTHETICAL_PATTERN.sub("", text[previous.end : match.start]).split()
        is_coordinated = LIST_SEPARATOR_PATTERN.fullmatch(
            " ".join(word for word in gap_words if word not in IGNORED_GAP_WORDS or word == "of")
        )
        if is_coordinated and MEDICAL_GROUPS.intersection(
            lexicon.get_groups(previous.key), lexicon.get_groups(match.key)
        ):
            lists[-1].append(match)
        else:
            lists.append([match])
    return lists


def _extract_indicator(left: ConceptMatch, right: ConceptMatch, sentence: ParsedSentence) -> str:
    """Return the significant words between `left` and `right`, or "" if punctuation separates the two."""
    text = sentence.text
    right_term = next((term for term in sentence.terms if term.start <= right.start < term.end), None)
    if (
        right_term
        and right_term.start < left.end
        and (participle := PARTICIPLE_PATTERN.match(text, left.end))
    ):
        return participle[1].lower()  # "aspirin-induced asthma"
    gap_end = right_term.start if right_term and right_term.start > left.end else right.start
    gap = PARENTHETICAL_PATTERN.sub("", text[left.end : gap_end])
    if purpose := PURPOSE_PATTERN.match(gap):
        return VERB_BY_PURPOSE_NOUN[purpose[1]]
    gap = DURATION_PATTERN.sub("", gap)
    if "," in gap or ";" in gap or ":" in gap:
        return ""
    if not gap.strip() and "toxic" in right.form:
        return "induce"  # "cisplatin nephrotoxicity"
    if gap.split()[:1] == ["of"] and "toxic" in left.form:
        return "due to"  # "the cardiotoxicity of doxorubicin"
    if REACTION_PATTERN.fullmatch(text, left.start, gap_end):
        return "due to"
    return " ".join(
        word
        for word in normalize_term(gap).split()
        if word not in IGNORED_GAP_WORDS and word.isalpha() and not word.endswith("ly")
    )
