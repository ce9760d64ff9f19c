"""Selecting the sentences that the research thread quotes for each move."""

import math
import re
from collections.abc import Container, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from facetry.models.annotation import Move, Sentence
from indexer.catalog.reader import Paper
from portal.text.highlighting import Highlighter, Span
from portal.text.sentence_quality import is_self_contained

QUOTES_PER_MOVE = 3
CANDIDATE_SENTENCE_COUNT = 16  # for each move, the sentences whose clarity is scored
IDEAL_WORD_COUNT = 28

# A sentence that has the usual wording of its move is the likeliest to be classified correctly.
CUE_PATTERN_BY_MOVE = {
    move: re.compile(rf"\b(?:{cues})", re.IGNORECASE)
    for move, cues in {
        "background": "remain|known|common|widely|unclear|leading|major|ha(?:s|ve) been",
        "objective": "aim|purpose|objective|whether|we (?:investigate|study|examine|explore|test)",
        "method": "us(?:e|ed|ing)\\b|employ|perform|comput|measured|simulat|analy[sz]|random|enrol|fit",
        "result": "we (?:find|found|show|observe)|reveal|showed|significant",
        "conclusion": "suggest|conclude|indicat|impl[yi]|support",
    }.items()
}
# Wording that depends on an earlier sentence: an addition, or an abbreviation without its long form.
_BACK_REFERENCE_PATTERN = re.compile(
    r"\balso\b|\bfurther\b|\bthe (?:proposed|corresponding)|(?<![(\w])[A-Z]{2}"
)
# A paper's references to itself, which look like back references but need no earlier sentence.
_SELF_REFERENCE_PATTERN = re.compile(
    r"^(?:(?:Here|In this (?:paper|work|study|letter|article)),? we|To|In conclusion,)\b"
    r"|\b(?:this|the present) (?:paper|work|study|letter|article)\b",
    re.IGNORECASE,
)


class ThreadQuote(Struct, frozen=True):
    """A sentence that is typical of a move, with the move's terms highlighted."""

    paper: Paper
    sentence: Sentence
    highlights: tuple[Span, ...]


class _QuoteCandidate(NamedTuple):
    """A self-contained sentence, with its `_score_clarity`."""

    paper: Paper
    sentence: Sentence
    clarity: float


def select_quotes(
    papers: Sequence[Paper],
    move: Move,
    weight_by_key: Mapping[str, float],
    topic_keys: set[str],
    highlighted_keys: Container[str],
) -> list[ThreadQuote]:
    """Return clear sentences of `move` that mention high-weighted terms and, preferably, `topic_keys`.

    Each quote is from a different paper, and a term scores only in the first quote that mentions it.
    """
    remaining_weights, max_weight = dict(weight_by_key), max(weight_by_key.values(), default=1.0)
    topic_bonus = 0.2 if move == "method" else 0.7

    def score_relevance(sentence: Sentence) -> float:
        keys = {mention.key for mention in sentence.mentions}
        term_score = math.sqrt(sum(remaining_weights.get(key, 0) for key in keys) / max_weight)
        return 0.1 + term_score + (0 if topic_keys.isdisjoint(keys) else topic_bonus)

    papers_and_sentences = [
        (paper, sentence)
        for paper in papers
        for sentence in paper.annotation.sentences
        if sentence.move == move
    ]
    papers_and_sentences.sort(key=lambda pair: score_relevance(pair[1]), reverse=True)
    all_candidates = (
        _QuoteCandidate(paper, sentence, _score_clarity(sentence.text, move))
        for paper, sentence in papers_and_sentences
        if is_self_contained(_SELF_REFERENCE_PATTERN.sub("We", sentence.text))
    )
    candidates = list(islice(all_candidates, CANDIDATE_SENTENCE_COUNT))
    highlighter = Highlighter(object_keys=highlighted_keys)
    quotes: list[ThreadQuote] = []
    while candidates and len(quotes) < QUOTES_PER_MOVE:
        paper, sentence, _ = max(
            candidates, key=lambda candidate: score_relevance(candidate.sentence) * candidate.clarity
        )
        quotes.append(ThreadQuote(paper, sentence, highlighter.highlight_sentence(sentence)))
        remaining_weights |= {mention.key: 0 for mention in sentence.mentions}
        candidates = [candidate for candidate in candidates if candidate.paper is not paper]
    return quotes


def _score_clarity(text: str, move: Move) -> float:
    """Return a factor that rewards the cues of `move` in `text`, and penalizes back references and length."""
    cue_factor = 1.5 if CUE_PATTERN_BY_MOVE[move].search(text) else 1
    back_reference_factor = 0.8 ** len(_BACK_REFERENCE_PATTERN.findall(text))
    return cue_factor * back_reference_factor / max(1, text.count(" ") / IDEAL_WORD_COUNT)
