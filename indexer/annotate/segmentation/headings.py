"""The headings of structured abstracts, and the rhetorical moves that they name."""

import re
from collections.abc import Sequence

from facetry.models.annotation import Move
from facetry.text.word_lists import parse_word_set

# A heading consists of the words of the next four lists only, each with or without a plural "s".
_WORDS_BY_MOVE: dict[Move, str] = {
    "background": "background context introduction importance rationale motivation premise problem",
    "objective": "aim objective purpose goal hypothesis hypotheses question",
    "method": """method methodology methodologies material design setting participant patient subject
        intervention measure measurement exposure source selection extraction collection criteria search
        strategy analysis analyses procedure approach population sample animal outcome endpoint""",
    "result": "result finding synthesis observation presentation",
    "conclusion": """conclusion interpretation discussion implication significance relevance limitation
        impact recommendation perspective originality outlook""",
}
_BOILERPLATE_WORDS = parse_word_set(
    """registration registry funding keyword supplementary copyright ethic dissemination availability contact
    pacs acknowledgement acknowledgment disclosure identifier"""
)
_NEUTRAL_WORDS = parse_word_set("abstract summary")
_OPTIONAL_WORDS = parse_word_set(
    """and & of the for main primary secondary key principal major study studies research data clinical trial
    review recent statistical author reviewer case evidence number electronic practice practical
    eligibility systematic value unique implementation acquisition information learning"""
)

_MOVE_BY_WORD: dict[str, Move] = {
    word: move for move, words in _WORDS_BY_MOVE.items() for word in words.split()
}
_INDICATOR_WORDS = frozenset([*_MOVE_BY_WORD, *_BOILERPLATE_WORDS, *_NEUTRAL_WORDS])  # one is in each heading
_HEADING_WORDS = _INDICATOR_WORDS | _OPTIONAL_WORDS
_SUFFIX_PATTERN = re.compile(r"\(s\)|['’]s")
_WORD_PATTERN = re.compile(r"[a-z]+|&")


def is_heading(text: str) -> bool:
    """Return True if `text` is a section heading, such as "Main outcome measures:"."""
    words = _tokenize_heading(text)
    return _HEADING_WORDS.issuperset(words) and not _INDICATOR_WORDS.isdisjoint(words)


def is_boilerplate_heading(heading: str) -> bool:
    """Return True if the section under `heading` is not about the research, as with "Funding:"."""
    return not _BOILERPLATE_WORDS.isdisjoint(_tokenize_heading(heading))


def get_heading_moves(heading: str) -> frozenset[Move]:
    """Return the moves that `heading` names: one, several ("Methods and results") or none ("Summary")."""
    return frozenset(_MOVE_BY_WORD[word] for word in _tokenize_heading(heading) if word in _MOVE_BY_WORD)


def infer_section_moves(headings: Sequence[str]) -> list[frozenset[Move]]:
    """Return the moves of the section that each sentence is in, given each sentence's heading or ""."""
    # A single "Purpose:" opens a whole abstract, and does not apply to its later sentences.
    is_structured = sum(map(bool, headings)) > 1
    moves_by_sentence: list[frozenset[Move]] = []
    section_moves: frozenset[Move] = frozenset()
    for heading in headings:
        if heading:
            # "Secondary outcomes:" among the results is a subheading.
            if get_heading_moves(heading) != {"method"} or "result" not in section_moves:
                section_moves = get_heading_moves(heading)
        elif not is_structured and "conclusion" not in section_moves:
            section_moves = frozenset()
        moves_by_sentence.append(section_moves)
    return moves_by_sentence


def _tokenize_heading(heading: str) -> list[str]:
    """Return the words of `heading`, in lower case and in the singular."""
    words = _WORD_PATTERN.findall(_SUFFIX_PATTERN.sub("", heading.lower()).replace("key word", "keyword"))
    return [word if word in _HEADING_WORDS else word.removesuffix("s") for word in words]
