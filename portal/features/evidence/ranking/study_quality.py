"""Scores the strength of a paper's evidence."""

import math
import re

from indexer.catalog.reader import Paper

PARTICIPANTS_REGEX = (
    r"\b(?:(?:out)?patients|participants|subjects|volunteers|women|men|children|adults|people)\b"
)

# The usual hierarchy of evidence. Animal studies and other designs score 0.
DESIGN_SCORES = {
    "meta-analysis": 1.0,
    "randomised trial": 1.0,
    "systematic review": 0.7,
    "trial": 0.6,
    "cohort study": 0.4,
    "observational study": 0.4,
    None: 0.25,
    "case report": -0.5,
    "review": -0.5,  # a narrative one
}
_SAMPLE_SIZE_PATTERN = re.compile(
    rf"\b(\d{{1,3}}(?:[, ]\d{{3}}){{1,2}}|\d{{2,6}})\)? (?:[a-z-]+ ){{0,3}}{PARTICIPANTS_REGEX}"
)


def score_study_quality(paper: Paper) -> float:
    """Return the strength of the evidence in `paper`, up to 1: by its design and its size."""
    text = " ".join(sentence.text for sentence in paper.annotation.sentences)
    sample_sizes = (int(re.sub(r"\D", "", number)) for number in _SAMPLE_SIZE_PATTERN.findall(text))
    sample_size = max(sample_sizes, default=0)
    size_score = math.log10(min(max(sample_size, 10), 1000) / 10) / 2  # 0 at 10 participants, 1 at 1,000
    return 0.6 * DESIGN_SCORES.get(paper.study.name, 0) + 0.4 * size_score
