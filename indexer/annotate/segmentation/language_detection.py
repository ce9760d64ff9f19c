"""Detection of non-English text by its script and its stop words.

Titles and formulas may contain no stop word of any language, so a text is English by default.
"""

import re

from facetry.text.stop_words import ENGLISH_MARKER_WORDS
from facetry.text.word_lists import parse_word_set

# Words that also occur in English papers ("de Sitter", "et al.", "in", "an", "die") are left out.
_MARKER_WORDS_BY_LANGUAGE = {
    "French": "le les des du une est sont dans pour sur avec nous cette ces qui que aux été chez à ou au",
    "German": "und das ist sind wir mit von für eine einer ein wird wurde nicht bei zur zum auf im dem",
    "Spanish": "el los las una por para con se es fue fueron este esta más entre sobre como del la en",
    "Portuguese": "da dos uma não são com em foi foram pelo pela ao na os",
    "Italian": "il di della delle dei degli che sono nel nella gli è questo alla",
    "Dutch": "het een zijn voor niet wordt deze bij naar worden werd uit",
    "Nordic": "och og att är av för på som med til till det ikke ja että oli ovat",
    "Slavic": "się jest oraz nie przez dla że od ze jsou byl pro za je su",
    "Turkish": "ve bir bu ile için olarak olan",
    "Indonesian": "dan yang dengan untuk ini dari pada dalam",
    "Others": "și în cu pentru este és az hogy egy của và các",
}
_FOREIGN_WORDS = parse_word_set(" ".join(_MARKER_WORDS_BY_LANGUAGE.values()))
# They count as foreign only if the text has other foreign words.
_AMBIGUOUS_WORDS = frozenset(["de", "der", "die", "den", "et", "un", "van"])

_WORD_PATTERN = re.compile(r"[^\W\d_]+")
# Greek counts only in words with an accent, because its plain letters are mathematical symbols.
_NON_LATIN_SCRIPT_PATTERN = re.compile(r"[\u0400-\u1cff\u3040-\u9fff\uac00-\ud7af]|[α-ω]*[ά-ίό-ώ][α-ω]*")
_LATIN_WORD_PATTERN = re.compile(r"[A-Za-z]{3,}")
_MAX_SAMPLE_CHARACTERS = 1500


def is_english(text: str) -> bool:
    """Return False if the start of `text` shows evidence of a language other than English."""
    text = text[:_MAX_SAMPLE_CHARACTERS]
    if not text.isascii():
        non_latin_count = sum(map(len, _NON_LATIN_SCRIPT_PATTERN.findall(text)))
        # A Chinese character carries as much information as three letters.
        if 3 * non_latin_count > sum(map(len, _LATIN_WORD_PATTERN.findall(text))):
            return False
    words = _WORD_PATTERN.findall(text)
    english_count = sum(map(ENGLISH_MARKER_WORDS.__contains__, map(str.lower, words)))
    if english_count * 6 > len(words):
        return True
    # Capitalized inside a text, these words are names and symbols: "La", "Los Alamos".
    foreign_count = sum(word in _FOREIGN_WORDS for word in [text.partition(" ")[0].lower(), *words[1:]])
    if foreign_count:
        foreign_count += sum(word in _AMBIGUOUS_WORDS for word in words)
    if foreign_count >= 2 and foreign_count > english_count:
        return False
    # A long text without English words is in a language that has no list here.
    return english_count > 0 or sum(len(word) > 3 and word.islower() for word in words) < 25
