"""Scores sentences by their relations, position and style, and selects a summary's sentences greedily."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from portal.features.summary.aspects import ASPECT_CUE_WORDS, ASPECTS, OTHER_ASPECT
from portal.features.summary.relation_queries import RelationOccurrence, SentenceText
from portal.text.sentence_quality import count_style_features, extract_normalized_words, is_self_contained

MAX_CANDIDATES = 180  # sentences whose text is read
WEIGHTS = {
    # Features of a sentence's best relation.
    "definition": 0.8,
    "occurrence": 0.3,
    "causes": 0.6,
    "effects": 0.6,
    "measurement": 0.5,
    "treatment": 0.5,
    "adverse": 0.6,
    OTHER_ASPECT: -0.5,
    "subject": 0.7,
    "support": 0.2,
    "graph": 0.2,
    "phrase": -1.5,
    "verbless": -0.2,
    "nested": -1.1,
    "aspects": 0.5,
    # Features of its position.
    "background": 0.8,
    "conclusion": 0.3,
    "method": -0.5,
    "first_sentence": 0.2,
    "concept_in_title": 0.8,
    # Features of its style.
    "starts_with_concept": 1.2,
    "late_mention": -0.1,
    "definition_form": 0.8,
    "subordinate_opening": -1.0,
    "definite_subject": -2.0,
    "negation": -1.0,
    "proper_names": -0.3,
    "first_person": -2.5,
    "past_tense": -1.6,
    "research_words": -1.2,
    "numbers": -0.5,
    "acronyms": -0.4,
    "generalization": 0.6,
    "long_word_share": -5.0,
    "excess_words": -0.12,
    # Relative to the sentences already selected.
    "brevity": -0.25,
    "new_words": 20.0,
    "similarity": -4.0,
    "same_aspect": -1.3,
    "same_arguments": -2.0,
    "same_paper": -0.3,
}
PLAIN_WORD_LENGTH, LONG_WORD_LENGTH = 6.4, 9  # letters
MIN_PREFERRED_WORDS, MAX_PREFERRED_WORDS = 26, 34
# Words before the concept: a sentence that names it late is about something else.
EARLY_MENTION_INDEX, LATE_MENTION_INDEX = 6, 20
MAX_FEATURE_COUNT = 3  # matches of one style pattern
CUE_WORD_WEIGHT = 1.2  # added to the weight of one of ASPECT_CUE_WORDS
DEFINITION_FORM_BONUS = 1.5  # for "X is a...", in the choice of the first sentence
DUPLICATE_SIMILARITY = 0.55  # the cosine from which one sentence repeats another
MIN_SENTENCE_SCORE = -2.5  # a sentence with a lower score is never selected
_GUESS_PATTERN = re.compile(r"\b(?:may|might|could|whether)\b")


class SentenceCandidate(NamedTuple):
    """A sentence that may be quoted, before its text is fetched."""

    id: str
    paper_id: str
    aspect: str
    score: float  # of its relations and its position
    other_key: str = ""  # the other argument of its best relation


def score_position(sentence_index: int, move: str) -> float:
    """Return the score of a sentence's position in its abstract and of its `move`."""
    return WEIGHTS["first_sentence"] * (sentence_index == 1) + WEIGHTS.get(move, 0)


def build_candidates(
    occurrences: Sequence[RelationOccurrence], graph_keys: Container[str]
) -> list[SentenceCandidate]:
    """Return a scored candidate for each sentence of `occurrences`. `graph_keys` are the graph's neighbours.

    Titles are excluded: few of them are sentences.
    """
    paper_counts = Counter(claim for claim, _ in {(row.claim, row.paper_id) for row in occurrences})
    occurrences_by_sentence: dict[str, list[RelationOccurrence]] = defaultdict(list)
    for occurrence in occurrences:
        if occurrence.sentence_index:
            occurrences_by_sentence[occurrence.sentence_id].append(occurrence)

    def score_occurrence(occurrence: RelationOccurrence) -> float:
        is_subject, _, other_key = occurrence.claim
        is_phrase = not occurrence.has_verb and occurrence.aspect == OTHER_ASPECT
        return (
            WEIGHTS[occurrence.aspect]
            + WEIGHTS["support"] * math.log(paper_counts[occurrence.claim])
            + WEIGHTS["graph"] * (other_key in graph_keys)
            + WEIGHTS["nested"] * occurrence.is_nested
            + WEIGHTS["phrase"] * is_phrase
            + (WEIGHTS["subject"] * is_subject if occurrence.has_verb else WEIGHTS["verbless"])
        )

    candidates = []
    for sentence_id, relations in occurrences_by_sentence.items():
        best = max(relations, key=score_occurrence)
        aspects = {relation.aspect for relation in relations} - {OTHER_ASPECT}
        total_score = (
            score_occurrence(best)
            + score_position(best.sentence_index, best.move)
            + WEIGHTS["aspects"] * len(aspects)
        )
        candidates.append(
            SentenceCandidate(sentence_id, best.paper_id, best.aspect, total_score, best.claim[2])
        )
    return candidates


def limit_candidates(candidates: Iterable[SentenceCandidate]) -> list[SentenceCandidate]:
    """Return the best MAX_CANDIDATES of `candidates`, taken round-robin from the aspects.

    By score alone, a well-known concept would have only definitions.
    """
    candidates_by_aspect: dict[str, list[SentenceCandidate]] = defaultdict(list)
    for candidate in sorted(candidates, key=lambda candidate: -candidate.score):
        candidates_by_aspect[candidate.aspect].append(candidate)
    return [*islice(filter(None, chain(*zip_longest(*candidates_by_aspect.values()))), MAX_CANDIDATES)]


def _sum_weighted_features(features: Mapping[str, float]) -> float:
    return sum(WEIGHTS[name] * value for name, value in features.items())


def select_sentences(
    key: str,
    candidates: Sequence[SentenceCandidate],
    texts: Mapping[str, SentenceText],
    length: int,
    penalize_redundancy: bool = True,
    min_score: float = MIN_SENTENCE_SCORE,
) -> list[SentenceCandidate]:
    """Return up to `length` of `candidates` that score above `min_score`, ordered by aspect."""
    eligible = {
        candidate.id: candidate
        for candidate in candidates
        if candidate.id in texts
        and is_self_contained(texts[candidate.id].text)
        # Without an aspect, the asserted relation can be a mere phrase in a guess: "low-dose X may reduce Y".
        and not (candidate.aspect == OTHER_ASPECT and _GUESS_PATTERN.search(texts[candidate.id].text))
    }
    pool = _CandidateWords(
        {sentence_id: extract_normalized_words(texts[sentence_id].text) for sentence_id in eligible}
    )
    features = {
        candidate.id: _extract_style_features(key, texts[candidate.id], pool.words[candidate.id])
        for candidate in eligible.values()
    }
    scores = {
        sentence_id: eligible[sentence_id].score + _sum_weighted_features(sentence_features)
        for sentence_id, sentence_features in features.items()
    }
    eligible = {
        sentence_id: candidate._replace(aspect=_adjust_aspect(candidate.aspect, features[sentence_id]))
        for sentence_id, candidate in eligible.items()
        if scores[sentence_id] > min_score
    }
    # The first sentence is the best definition, whatever its gain.
    definitions = [candidate for candidate in eligible.values() if candidate.aspect == "definition"]
    selected = heapq.nlargest(
        1,
        definitions,
        key=lambda candidate: (
            scores[candidate.id] + DEFINITION_FORM_BONUS * features[candidate.id]["definition_form"]
        ),
    )

    def compute_gain(candidate: SentenceCandidate) -> float:
        brevity = WEIGHTS["brevity"] * max(MIN_PREFERRED_WORDS - len(pool.words[candidate.id]), 0)
        return (
            scores[candidate.id]
            + brevity
            + pool.score_novelty(candidate, selected if penalize_redundancy else [])
        )

    # Lazy greedy selection: a gain only falls as sentences are selected, so only the top one is recomputed.
    queue = sorted(
        (-compute_gain(candidate), candidate.id)
        for candidate in eligible.values()
        if candidate not in selected
    )
    while queue and len(selected) < length and queue[0][0] < math.inf:
        negated_bound, sentence_id = heapq.heappop(queue)
        if (gain := compute_gain(eligible[sentence_id])) < -negated_bound:
            heapq.heappush(queue, (-gain, sentence_id))
        else:
            selected.append(eligible[sentence_id])
    return sorted(selected, key=lambda candidate: [*ASPECTS, OTHER_ASPECT].index(candidate.aspect))


def _adjust_aspect(relation_aspect: str, features: Mapping[str, float]) -> str:
    """Return the aspect of a sentence: it is a definition only if it names the concept early."""
    if relation_aspect == "definition" and features["late_mention"]:
        return OTHER_ASPECT
    return (
        "definition" if features["definition_form"] and relation_aspect == OTHER_ASPECT else relation_aspect
    )


class _CandidateWords:
    """The words of all candidates, for scoring what a sentence adds to those already selected."""

    def __init__(self, words: Mapping[str, Sequence[str]]) -> None:
        self.words = words
        self.bags = {
            sentence_id: dict.fromkeys(sentence_words).keys() for sentence_id, sentence_words in words.items()
        }
        sentence_counts = Counter(word for bag in self.bags.values() for word in bag)
        self.word_weights = {
            word: _compute_word_weight(word, count / len(words)) for word, count in sentence_counts.items()
        }
        self.rarity = {word: math.log(1 + len(words) / count) ** 2 for word, count in sentence_counts.items()}

    def score_novelty(self, candidate: SentenceCandidate, selected: Sequence[SentenceCandidate]) -> float:
        """Return the score of the new words of `candidate`, less its overlap with `selected`.

        It is -inf for a duplicate.
        """
        similarities = [self._compute_similarity(candidate.id, other.id) for other in selected]
        if max(similarities, default=0) >= DUPLICATE_SIMILARITY:
            return -math.inf
        new_words = set(self.bags[candidate.id]).difference(*(self.bags[other.id] for other in selected))
        return _sum_weighted_features(
            {
                "new_words": math.fsum(map(self.word_weights.__getitem__, new_words))
                / max(len(self.words[candidate.id]), MIN_PREFERRED_WORDS),
                "similarity": sum(similarities),
                "same_aspect": sum(candidate.aspect == other.aspect for other in selected),
                "same_arguments": sum(
                    bool(candidate.other_key) and candidate.other_key == other.other_key for other in selected
                ),
                "same_paper": sum(candidate.paper_id == other.paper_id for other in selected),
            }
        )

    def _compute_similarity(self, first_id: str, second_id: str) -> float:
        """Return the cosine of the binary TF-IDF vectors of two candidates."""
        bags = self.bags[first_id] & self.bags[second_id], self.bags[first_id], self.bags[second_id]
        dot_product, first_norm, second_norm = (math.fsum(map(self.rarity.__getitem__, bag)) for bag in bags)
        return dot_product and dot_product / math.sqrt(first_norm * second_norm)


def _compute_word_weight(word: str, share: float) -> float:
    """Return the value of including `word`, which occurs in a `share` of the candidates, once in the summary.

    Length approximates rarity in English: a table of word frequencies measured no better.
    """
    return min(1, PLAIN_WORD_LENGTH / len(word) * share**0.25) + CUE_WORD_WEIGHT * (word in ASPECT_CUE_WORDS)


def _extract_style_features(key: str, text: SentenceText, words: Sequence[str]) -> dict[str, float]:
    """Return the style features of a sentence about the object `key`, by their names in WEIGHTS."""
    features = {
        name: min(count, MAX_FEATURE_COUNT) for name, count in count_style_features(text.text).items()
    }
    name_words = key.split()
    starts_with_concept = next((word for word in words if word not in ("a", "an", "the")), "") in name_words
    mention_index = next(
        (index for index, word in enumerate(words) if word in name_words),
        (EARLY_MENTION_INDEX + LATE_MENTION_INDEX) // 2,
    )
    return features | {
        "concept_in_title": text.is_concept_in_title,
        "starts_with_concept": starts_with_concept,
        "late_mention": min(max(mention_index, EARLY_MENTION_INDEX), LATE_MENTION_INDEX)
        - EARLY_MENTION_INDEX,
        "definition_form": starts_with_concept and features["definition_form"],
        "long_word_share": sum(len(word) >= LONG_WORD_LENGTH for word in words) / max(len(words), 1),
        "excess_words": max(len(words) - MAX_PREFERRED_WORDS, 0),
    }
