"""Finding the quantities in a sentence, and telling them from years, citations, names and list numbers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from facetry.quantities.numbers import Amount, read_amount, read_unit
from facetry.quantities.properties import get_conventional_property, get_property_noun
from facetry.quantities.units import get_dimension
from facetry.text.word_lists import parse_word_map, parse_word_set

MAX_PREFIX_LENGTH = 32  # characters before a number that can hold its bound or approximation
RELATION_SIGNS = "=<>≤≥≈≃∼~≲≳⩽⩾≅≪≫"

_NUMBER_BY_WORD = {
    word: number
    for number, word in enumerate(
        """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
        sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
    )
} | {
    word: 10 * number
    for number, word in enumerate(
        ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"), 2
    )
}
_MULTIPLIER_BY_WORD = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
# A vague number is a range.
_RANGE_BY_WORD = {
    **{"few": (2, 5), "several": (3, 9), "tens": (10, 100), "dozens": (24, 100), "hundreds": (100, 1000)},
    **{"thousands": (1e3, 1e4), "millions": (1e6, 1e7), "billions": (1e9, 1e10)},
}
_START_WORDS = frozenset([*_NUMBER_BY_WORD, *_RANGE_BY_WORD, "sub"])
# The two characters before a number that is part of a name, a script or a ratio.
_ATTACHED_PATTERN = re.compile(r"(?:[\w^/.–−+#'’*₋-]|[_^]\(|\d:)$")
_FUNCTION_CALL_PATTERN = re.compile(r"\b[^\W\d_](?:_\w+|[₀-₉]+)?\([^\s(),=]+(?:, ?[^\s(),=]+)+\)")
_DIGITS_PATTERN = re.compile(r"[0-9]+")
_NUMBER_WORD = "|".join([*_NUMBER_BY_WORD, *_MULTIPLIER_BY_WORD])
_WORD_NUMBER_PATTERN = re.compile(
    rf"(?:{_NUMBER_WORD})\b(?:(?:[ -]|(?<=hundred) and )(?:{_NUMBER_WORD})\b){{0,6}}", re.IGNORECASE
)
_VAGUE_NUMBER_PATTERN = re.compile(
    r"(?P<sub>sub)-?|(?P<word>\w+)(?: (?P<multiplier>hundred|thousand|million|billion)s?)?(?: tens)?(?: of)?",
    re.IGNORECASE,
)
# What a phrase before a number makes of it. "Up to 203 K" is a value that was reached, and not a bound.
_ROLE_BY_PREFIX = parse_word_map(
    """<: upper, ≤: upper, ≲: upper, ⩽: upper, ≪: upper, <=: upper, <<: upper, less than: upper,
    below: upper, lower than: upper, smaller than: upper, fewer than: upper, lighter than: upper,
    shorter than: upper, younger than: upper, at most: upper, no more than: upper, not more than: upper,
    not exceed: upper, not exceeding: upper, better than: upper, less massive than: upper, >: lower,
    ≥: lower, ≳: lower, ⩾: lower, ≫: lower, >=: lower, >>: lower, more than: lower, above: lower,
    greater than: lower, higher than: lower, larger than: lower, heavier than: lower, longer than: lower,
    older than: lower, at least: lower, exceeding: lower, exceeds: lower, exceed: lower, exceeded: lower,
    in excess of: lower, beyond: lower, no less than: lower, surpassing: lower, more massive than: lower,
    > or =: lower, < or =: upper, >/=: lower, </=: upper, ≧: lower, ≦: upper, up to: maximum,
    between: between"""
)
_PREFIX_PATTERN = re.compile(
    rf"(?:(?<![A-Za-z])|(?=[^A-Za-z]))({'|'.join(map(re.escape, _ROLE_BY_PREFIX))})? ?"
    r"((?:[~∼≈≃≅]|about|approximately|around|roughly|nearly|almost|ca\.) ?)?$"
)
_PREFIX_LAST_WORDS = {prefix.split()[-1] for prefix in _ROLE_BY_PREFIX} | parse_word_set(
    "about approximately around roughly nearly almost ca."
)
_OPEN_END_PATTERN = re.compile(
    r" (?:or|and) (?:(more|older|higher|greater|above|over|longer)|less|younger|lower|below|under)\b(?! than)"
)
_INEQUALITY_PATTERN = re.compile(r" ?(?:[<≤≲⩽]=?|\\la) ?([^\s<≤≲⩽=]{1,24}(?: [^\s<≤≲⩽=]{1,16})?) ?[<≤≲⩽]=? ?")
# A number after one of these words is a label.
_LABEL_WORDS = parse_word_set(
    """figure figures fig. figs. table tables section sections sect. eq. eqs. equation equations ref. refs.
    chapter appendix type types phase phases stage stages grade grades class group groups step steps day days
    week weeks month months year version no. number part case cases experiment study model models visit cycle
    site sites line lines page pages vol. chromosome exon codon position run level item question release
    january february march april may june july august september october november december rank genus
    codimension"""
)
_FIGURE_PREFIXES = ("Fig. ", "Figs. ", "Figure ", "Figures ", "Table ")
_MONTHS = parse_word_set(
    "January February March April May June July August September October November December"
)
_NON_NOUNS = parse_word_set(
    """is was has as this its thus plus minus versus vs does across whereas towards always times less unless
    shows gives yields provides suggests indicates reveals remains contains includes"""
)
_IRREGULAR_PLURALS = parse_word_set("children women men people mice spectra nuclei teeth supernovae criteria")
_COUNTED_WORDS_PATTERN = re.compile(r"(?: [\w'’/-]+){1,5}")
_FUNCTION_WORDS = parse_word_set(
    """a an and are as at be by for from in is of on or that the to was were which with we has have had than
    after before during using over under between within can may will would could should must it"""
)
# "3-fold", and a multiple of a radius that only the paper defines: "3 R_vir"
_MULTIPLE_PATTERN = re.compile(r"[- ]?(?:fold|times|orders? of magnitude)\b|×(?! ?\d)| ?R_?[a-z]{1,4}\b")
_LIST_TAIL_PATTERN = re.compile(r"(?:(?:,|,? and|,? or) [\d.]+){1,8}")


class Measurement(NamedTuple):
    """The quantity at characters `start` to `end` of a sentence, without its property."""

    start: int
    end: int
    value: float | None
    low: float | None
    high: float | None
    unit: str
    symbol: str = ""  # as written between two bounds: "6 < z < 10"
    counted_noun: str = ""  # "patients"


def find_measurements(text: str) -> Iterator[Measurement]:
    """Yield the quantities of the sentence `text` in order."""
    starts = [match.start() for match in _DIGITS_PATTERN.finditer(text)]
    # The lower case of "İ" has two characters, which would shift the later offsets.
    spaced_text = f" {text.replace('İ', 'I').lower().replace('-', ' ').replace('(', ' ')} "
    if words := _START_WORDS.intersection(spaced_text.split()):
        starts += [match.start() for word in words for match in re.finditer(f" {word} ", spaced_text)]
        starts.sort()
    previous_end = 0
    for start in starts:
        if previous_end <= start < len(text):
            read = _read_digits if text[start].isdigit() else _read_number_words
            measurement, previous_end = read(text, start, previous_end)
            if measurement:
                yield measurement


def _read_digits(text: str, start: int, previous_end: int) -> tuple[Measurement | None, int]:
    """Return the quantity whose first digit is at `start`, or None, and the offset at which to continue."""
    start -= text[start - 1 : start] == "." and not text[start - 2 : start - 1].isalnum()
    before = text[max(start - 2, 0) : start].rjust(2)
    if before[1] in "-−+–" and before[0] in f" ([,{RELATION_SIGNS}" and start > previous_end:
        start, before = start - 1, f" {before[0]}"
    if text.endswith("sub-", previous_end, start) and (amount := read_amount(text, start)) and amount.unit:
        bound = amount.high if amount.value is None else amount.value
        return Measurement(start - len("sub-"), amount.end, None, None, bound, amount.unit), amount.end
    if _ATTACHED_PATTERN.search(before) or (before[1] in "(," and _is_function_argument(text, start)):
        return None, start + 1
    group_start = start - 1 - (before[1] in "~∼")
    if text[max(group_start, 0)] in "([" and (group := read_amount(text, group_start)):
        return _apply_bound_cues(text, group_start, group, previous_end), group.end
    allows_conjunction = "between" in text[max(start - 24, previous_end) : start]
    if not (amount := read_amount(text, start, allows_conjunction)):
        return None, start + 1
    if inequality := _read_inequality(text, start, amount):
        return inequality, inequality.end
    if amount.unit and text[:start].endswith(_FIGURE_PREFIXES):  # "Figure 3K"
        return None, amount.end
    if amount.unit:
        return _apply_bound_cues(text, start, amount, previous_end), amount.end
    if multiple := _MULTIPLE_PATTERN.match(text, amount.end):
        return _apply_bound_cues(
            text, start, amount._replace(end=multiple.end()), previous_end
        ), multiple.end()
    counted_noun = _find_counted_noun(text, amount.end) if text[start : amount.end][-1].isalnum() else ""
    if not _is_pure_number(text, start, amount, counted_noun):
        return None, amount.end
    return _apply_bound_cues(text, start, amount, previous_end)._replace(
        counted_noun=counted_noun
    ), amount.end


def _is_function_argument(text: str, start: int) -> bool:
    """Return True if the number at `start` is one of several arguments of a symbol: "E(0,g)"."""
    calls = _FUNCTION_CALL_PATTERN.finditer(
        text, max(start - MAX_PREFIX_LENGTH, 0), start + MAX_PREFIX_LENGTH
    )
    return any(call.start() < start < call.end() for call in calls)


def _read_number_words(text: str, start: int, previous_end: int) -> tuple[Measurement | None, int]:
    """Return the quantity that is spelled out at `start`, or None, and the offset at which to continue."""
    if not (match := _WORD_NUMBER_PATTERN.match(text, start)):
        measurement = _read_vague_number(text, start)
        return measurement, measurement.end if measurement else start + 1
    number = _parse_number_words(match[0])
    end, unit = read_unit(text, match.end())
    if len(unit) == 1 or text[start - 1 : start] == "-":
        end, unit = match.end(), ""
    multiple = _MULTIPLE_PATTERN.match(text, end)
    counted_noun = "" if unit or multiple or number < 2 else _find_counted_noun(text, end)
    if not (unit or multiple or counted_noun):
        return None, end
    amount = Amount(multiple.end() if multiple else end, number, unit=unit)
    return _apply_bound_cues(text, start, amount, previous_end)._replace(
        counted_noun=counted_noun
    ), amount.end


def _parse_number_words(text: str) -> int:
    """Return the value of a match of `_WORD_NUMBER_PATTERN`: 1200 for "one thousand two hundred"."""
    total = group = 0  # `group` is the number since the last "thousand", "million" or "billion"
    for word in re.split("[ -]", text.lower()):
        multiplier = _MULTIPLIER_BY_WORD.get(word, 1)
        if multiplier < 1000:
            group = group * multiplier + _NUMBER_BY_WORD.get(word, 0)
        elif total < multiplier:  # "two thousand million"
            total, group = (total + group) * multiplier, 0
        else:
            total, group = total + group * multiplier, 0
    return total + group


def _read_vague_number(text: str, start: int) -> Measurement | None:
    """Return the bound "sub-GeV", or the range "tens of kelvin", that starts at `start`, or None."""
    if not (match := _VAGUE_NUMBER_PATTERN.match(text, start)):
        return None
    end, unit = read_unit(text, match.end())
    if not unit or (match["sub"] and len(unit) == 1 and unit != "K"):
        return None
    if match["sub"]:
        return Measurement(start, end, None, None, 1.0, unit)
    factor = _MULTIPLIER_BY_WORD.get((match["multiplier"] or "").lower(), 10 if " tens" in match[0] else 1)
    low, high = _RANGE_BY_WORD.get(match["word"].lower(), (0, 0))
    return Measurement(start, end, None, low * factor, high * factor, unit) if high else None


def _read_inequality(text: str, start: int, lower: Amount) -> Measurement | None:
    """Return the range "6 < z < 10" if `lower`, which starts at `start`, is its first number."""
    match = _INEQUALITY_PATTERN.match(text, lower.end)
    upper = read_amount(text, match.end()) if match else None
    if (
        not (match and upper)
        or lower.value is None
        or upper.value is None
        or lower.unit not in ("", upper.unit)
    ):
        return None
    low, high = sorted((lower.value, upper.value))
    return Measurement(start, upper.end, None, low, high, upper.unit, match[1])


def _apply_bound_cues(text: str, start: int, amount: Amount, previous_end: int) -> Measurement:
    """Return `amount`, which starts at `start`, with the words or signs that make it a bound."""
    end, value, low, high, unit = amount
    window_start = max(start - MAX_PREFIX_LENGTH, previous_end)
    last_word = text[window_start:start].rstrip().rpartition(" ")[2]
    role = ""
    if last_word in _PREFIX_LAST_WORDS or (last_word and last_word[-1] in RELATION_SIGNS):
        match = _PREFIX_PATTERN.search(text, window_start, start)
        if match and (match[1] or match[2]):
            start, role = match.start(1 if match[1] else 2), _ROLE_BY_PREFIX.get(match[1], "")
    if last_word == "over" and value is not None and get_dimension(unit) not in ("s", "m", "rad^2"):
        start, role = text.rindex("over", window_start, start), "lower"  # "over 3 years" is a duration
    elif last_word == "under" and any(map(get_property_noun, text[:start].split()[-2:-1])):
        start, role = text.rindex("under", window_start, start), "upper"  # "under 5 GPa" is a condition
    if not role and (suffix := _OPEN_END_PATTERN.match(text, end)):
        end, role = suffix.end(), "lower" if suffix[1] else "upper"
    if role == "lower":
        value, low, high = None, low if value is None else value, None
    elif role == "upper":
        value, low, high = None, None, high if value is None else value
    elif role == "maximum" and low is None:
        high = value
    return Measurement(start, end, value, low, high, unit)


def _find_counted_noun(text: str, start: int) -> str:
    """Return the plural noun that heads the words at `start`: "patients" for " adult patients were"."""
    match = _COUNTED_WORDS_PATTERN.match(text, start)
    for word in match[0].split() if match else ():
        if word in _FUNCTION_WORDS or word in _NON_NOUNS:
            break
        if word in _IRREGULAR_PLURALS or (word[-1] == "s" and not word.endswith(("ss", "us", "is", "'s"))):
            return word
    return ""


def _is_pure_number(text: str, start: int, amount: Amount, counted_noun: str) -> bool:
    """Return True if `amount`, which starts at `start` and has no unit, is a quantity and not a label."""
    written, following = text[start : amount.end], text[amount.end : amount.end + 2]
    left_text = text[max(start - 40, 0) : start].rstrip()
    previous_word = left_text.rpartition(" ")[2]
    if following[:1].isalpha() or following[:1] in ("_", "^", "/", "+") or re.match(r"[-.:]\w", following):
        return False
    if left_text[-1:] and left_text[-1] in RELATION_SIGNS:
        return True
    bare_word = previous_word.strip("([,:;")
    if get_conventional_property(bare_word) and len(bare_word) > 1 and not written.isdigit():
        return True  # "OR 2.3"
    is_first_word = " " not in left_text and start < 40
    is_name = previous_word[-1:].isalnum() and not previous_word.islower() and previous_word != "CI"
    if bare_word.lower() in _LABEL_WORDS or (is_name and not (is_first_word and previous_word.istitle())):
        return False
    if re.fullmatch(r"(?:1[89]|20)\d\d(?:(?:\D{1,5})(?:19|20)?\d\d)?", written):
        is_object = previous_word.lower() in ("", "of", "with", "among") or previous_word.endswith("ed")
        return bool(counted_noun) and written.isdigit() and is_object  # "we enrolled 2000 patients"
    if not re.fullmatch(r"\d+(?:[-–]\d+)?", written):
        return True
    tail = _LIST_TAIL_PATTERN.match(text, amount.end)
    if tail and read_unit(text, tail.end())[1] not in ("", "%"):
        return True  # "5, 10 and 20 mg"
    if counted_noun:
        return text[amount.end + 1 :].partition(" ")[0] not in _MONTHS
    if previous_word[-1:] in ("(", "[") or (following[:1] in (")", "]") and previous_word[-1:] in ",;:"):
        return False
    words = left_text.split()[-3:]
    return any(map(get_property_noun, words)) or previous_word in ("aged", "CI", "range")
