"""Compares two titles."""

import re
from typing import Literal, NamedTuple

from rapidfuzz.distance import OSA, Indel

from indexer.deduplication.normalization import differs_only_in_encoding, fold_text, split_folded_words
from indexer.sources.metadata.retractions import strip_retraction_marker

TitleAgreement = Literal[
    "missing",
    "same",
    "generic",  # equal, but too short to identify a paper
    "misspelled",
    "extended",  # one has words that the other lacks, such as a subtitle
    "other_sign",  # "B+" and "B-"
    "similar",  # a few words are replaced, or one is marked as a translation
    "different",
    "other_part",  # parts I and II, two years of a report, or a paper and its erratum
]

MIN_DISTINCTIVE_BYTES = 16  # "Introduction" and "Editorial" identify no paper
MAX_TITLE_LENGTH = 1000
MIN_SHARED_WORD_RATIO = 0.6  # Jaccard similarity of "similar" titles
MIN_NOTICE_WORD_OVERLAP = 0.3  # Jaccard similarity of the titles of a paper and its erratum or reply

_APPENDED_NOTICE_PATTERN = re.compile(
    r"[\[(](?:published )?(?:erratum|correction|retraction|comment|republished)s? (?:appears? )?in\b.*", re.I
)
# "[Review]", "[42 refs]", "[German]", "(Structured abstract)"; not "[part 2]" or the ion "[C II]".
_TRAILING_TAG_PATTERN = re.compile(
    r"(?:\[(?![Pp]art\b)(?=\d+\]|[^\]]*[a-z]{3})[^\[\]]{1,60}\]"
    r"|\((?i:(?:[a-z']+ )?(?:abstract|review|transl|record))\))[\s.]*$"
)
_NOTICE_WORDS = r"errat(?:um|a)|corrigend(?:um|a)|addendum|reply|replies|respon(?:ds?|se)|rejoinder"
_NOTICE_PATTERN = re.compile(
    r"^\W*(?:(?:publisher|author)s?'?s? )?(errat|corrigend|addend|repl(?=y)|rejoinder|re(?=:)"
    r"|(?:correction|retraction|comment|commentary|response|discussion|note)s?(?=:| (?:to|on|of|note)\b)"
    r"|expression of concern)"
    rf"|(?:[-.:(\[]|authors?'?s?) ?({_NOTICE_WORDS}|correction|comment)\W*$"
    r"|\((vol)\.? \d+, pg?\.? "
)
_NOTICE_KINDS = {"err": "erratum", "cor": "erratum", "vol": "erratum", "rep": "reply", "res": "reply"}
# A final asterisk is a footnote mark, and a minus cannot be distinguished from a hyphen.
_SIGN_PATTERN = re.compile(r"([+<>]|\*(?=.*\w))")
_SIGN_TO_ASCII = str.maketrans("±≤⩽≥⩾∗", "+<<>>*")
_NUMBER_NAMES = (
    "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx",
    "one two three four five six seven eight nine ten eleven twelve",
    "first second third fourth fifth sixth seventh eighth ninth tenth",
)
_DIGITS_BY_NAME = {name: str(n) for names in _NUMBER_NAMES for n, name in enumerate(names.split(), 1)}
_STOP_WORDS = frozenset(["a", "an", "the", "of", "in", "on", "for", "to", "and", "with", "by", "at", "s"])
_NEGATIONS = frozenset(["no", "non", "not", "without"])
_WORD_SYNONYMS = _DIGITS_BY_NAME | {"vs": "versus"}


class TitleFeatures(NamedTuple):
    """A title without the tags that databases append."""

    text: str
    words: list[str]
    letters: str  # the words without spaces
    notice_kind: str  # "erratum", "reply" and the like; "" for an ordinary paper


def strip_title_tags(title: str) -> str:
    """Return `title` without a retraction marker and without trailing tags like "[Review] [42 refs]"."""
    title = strip_retraction_marker(title[:MAX_TITLE_LENGTH])
    if "[" in title or "(" in title:
        title = _APPENDED_NOTICE_PATTERN.sub("", title) or title
        while (match := _TRAILING_TAG_PATTERN.search(title)) and title[: match.start()].strip():
            title = title[: match.start()]
    return title.strip()


def simplify_digraphs(letters: str) -> str:
    """Return `letters` with "e" for the digraphs of British "oedema" and "anaemia"."""
    return letters.replace("oe", "e").replace("ae", "e")


def extract_title_features(title: str) -> TitleFeatures:
    """Return the normalized forms of `title`."""
    text = strip_title_tags(title)
    words = split_folded_words(text)
    match = _NOTICE_PATTERN.search(title[:MAX_TITLE_LENGTH].lower())
    prefix = match[match.lastindex or 0][:3] if match else ""
    return TitleFeatures(text, words, "".join(words), _NOTICE_KINDS.get(prefix, prefix))


def compare_titles(first: TitleFeatures, second: TitleFeatures) -> TitleAgreement:
    """Return how far the titles agree."""
    if not (first.letters and second.letters):
        return "missing"
    if first.notice_kind != second.notice_kind:
        return "other_part" if compute_word_overlap(first, second) >= MIN_NOTICE_WORD_OVERLAP else "different"
    is_distinctive = min(len(title.letters.encode()) for title in (first, second)) >= MIN_DISTINCTIVE_BYTES
    if first.letters == second.letters or differs_only_in_encoding(first.text, second.text):
        if first.text != second.text and _find_signs(first.text) != _find_signs(second.text):
            return "other_sign"
        return "same" if is_distinctive else "generic"
    agreement = _compare_words(*sorted((first.words, second.words)))
    if agreement in ("misspelled", "extended") and not is_distinctive:
        return "generic" if agreement == "misspelled" else "similar"
    if agreement == "different" and first.text.startswith("[") != second.text.startswith("["):
        return "similar"  # MEDLINE puts a translated title in brackets
    return agreement


def compute_word_overlap(first: TitleFeatures, second: TitleFeatures) -> float:
    """Return the Jaccard similarity of the titles' word sets."""
    first_words, second_words = set(first.words), set(second.words)
    return len(first_words & second_words) / (len(first_words | second_words) or 1)


def _compare_words(first: list[str], second: list[str]) -> TitleAgreement:
    """Return the agreement of two unequal titles, from the words that an alignment leaves unmatched."""
    first, second = ([_WORD_SYNONYMS.get(word, word) for word in words] for words in (first, second))
    first_unmatched, second_unmatched = _find_unmatched_words(first, second)
    if not (first_unmatched or second_unmatched):
        return "misspelled"
    first_words, second_words = set(first) - _STOP_WORDS, set(second) - _STOP_WORDS
    first_only, second_only = set(first_unmatched) - second_words, set(second_unmatched) - first_words
    shared_count = len(first_words - first_only)
    if not (first_unmatched and second_unmatched):
        extra_words = first_unmatched or second_unmatched
        is_part_number = len(extra_words) <= 2 and extra_words[-1].isdigit() and len(extra_words[-1]) < 3
        if is_part_number or not _NEGATIONS.isdisjoint(extra_words):
            return "similar"  # "Title" and "Title, part II"
        return "extended"
    if shared_count < MIN_SHARED_WORD_RATIO * (shared_count + len(first_only) + len(second_only)):
        return "different"
    has_own_number = [any(map(str.isdigit, "".join(words))) for words in (first_only, second_only)]
    return "other_part" if all(has_own_number) else "similar"


def _find_unmatched_words(first: list[str], second: list[str]) -> tuple[list[str], list[str]]:
    """Return the content words of each title that the other lacks at that position, in any spelling."""
    first_unmatched: list[str] = []
    second_unmatched: list[str] = []
    first_end = second_end = 0
    for block in Indel.opcodes(first, second).as_matching_blocks():
        gaps = [first[first_end : block.a], second[second_end : block.b]]
        first_end, second_end = block.a + block.size, block.b + block.size
        if _is_spelling_variant(*map("".join, gaps)):
            continue
        # "a" is a content word where it replaces one: "hepatitis A" and "hepatitis B".
        stop_words = _STOP_WORDS - {"a"} if all(len("".join(gap)) == 1 for gap in gaps) else _STOP_WORDS
        first_gap, second_gap = ([word for word in gap if word not in stop_words] for gap in gaps)
        while first_gap and second_gap and _is_spelling_variant(first_gap[0], second_gap[0]):
            del first_gap[0], second_gap[0]
        while first_gap and second_gap and _is_spelling_variant(first_gap[-1], second_gap[-1]):
            del first_gap[-1], second_gap[-1]
        first_unmatched += first_gap
        second_unmatched += second_gap
    return first_unmatched, second_unmatched


def _is_spelling_variant(first: str, second: str) -> bool:
    """Return True for "anaerobic" and "anerobic", but not for "hypertension" and "hypotension"."""
    first, second = simplify_digraphs(first), simplify_digraphs(second)
    if first == second:
        return True
    length = max(len(first), len(second))
    if length < 5 or first[:1] != second[:1] or re.findall(r"\d+", first) != re.findall(r"\d+", second):
        return False
    max_distance = 2 if length >= 10 and first[:4] == second[:4] else 1
    return OSA.distance(first, second) <= max_distance


def _find_signs(title: str) -> list[tuple[int, str]]:
    """Return each sign in `title`, with the number of letters and digits since the previous sign."""
    parts = _SIGN_PATTERN.split(fold_text(title).translate(_SIGN_TO_ASCII))
    return [(sum(map(str.isalnum, text)), sign) for text, sign in zip(parts[::2], parts[1::2], strict=False)]
