"""The features of a sentence that compares groups, for the three classifiers of `comparison_model`."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from portal.features.findings.encoding import EncodedSentence
from portal.features.findings.stated_effects import Finding, resolve_valence
from portal.features.findings.terms import FindingTerm

Features = dict[str, float]

_SIGN_BY_SYMBOL = {"+": 1, "-": -1, "U": 1, "D": -1, "u": 1, "l": -1}
_SIGN_BY_FINDING = {"increase": 1, "decrease": -1}
_ARM_TRANSLATION = str.maketrans("EK", "SC")
_REPEAT_PATTERN = re.compile(r"(.)\1+")
_NOT_CUE_PATTERN = re.compile(r"[^-+=nd!PQNUDqO;>Bz]")
_NOT_ARM_PATTERN = re.compile(r"[^SC>*]")
_NOT_ROLE_PATTERN = re.compile(r"[^SCO>*;]")
_CUE_BEFORE_PATTERN = re.compile(r"([-+])[rxf@t!,&#PUDul]{0,12}$")
_DIRECTION_PATTERN = re.compile(r"[-+]")
_ARM_VALUE_PATTERNS = tuple(
    map(
        re.compile,
        (
            # "12% with S and 18% with C"
            r"(?P<first>#)[^SC>&,;]{0,6}(?P<first_arm>[SC]?)[^SC>&;]{0,6}[>&,][^#SC>;]{0,3}"
            r"(?P<second>#)[^SC>&,;]{0,6}(?P<second_arm>[SC])",
            # "S, 12%, versus C, 18%"
            r"(?P<first_arm>[SC])[^#SC>;]{0,5}(?P<first>#)[^SC;]{0,6}"
            r"(?P<second_arm>[SC])[^#SC>;]{0,3}(?P<second>#)",
        ),
    )
)
_CHANGE_PATTERN = re.compile(r"[-b]|d@z")
_SIGN_BY_ARMS = {("S", "C"): 1, ("", "C"): 1, ("C", "S"): -1, ("", "S"): -1}


class ComparisonSentence(NamedTuple):
    """A sentence that names the object, with its context in the paper."""

    sentence_index: int
    move: str
    encoded: EncodedSentence
    clause_span: tuple[int, int]  # of the clause that names the object, in `encoded.symbols`
    stated_effect: Finding | None
    coverage: float  # of the object, by its best occurrence
    sentence_coverage: float  # of the object, by all occurrences in the sentence
    coverage_gap: float  # how much less `sentence_coverage` is than the paper's best

    @property
    def clause(self) -> str:
        return self.encoded.symbols[slice(*self.clause_span)]

    @property
    def inverse_measure(self) -> str:
        """R or M if the clause reports a measure of less of the object, or an empty string."""
        return self.encoded.get_inverse_measure(self.clause_span[0])


def extract_relevance_features(sentence: ComparisonSentence) -> Features:
    """Return the features that tell whether `sentence` reports the comparison that was asked for."""
    symbols, clause = sentence.encoded.symbols, sentence.clause
    return {
        "coverage": sentence.coverage,
        "sentence coverage": sentence.sentence_coverage,
        "coverage gap": sentence.coverage_gap,
        "best coverage": not sentence.coverage_gap,
        f"move {sentence.move}": 1,
        "both arms": "S" in symbols and "C" in symbols,
        "stated": sentence.stated_effect is not None,
        **{f"sentence {symbol}": 1 for symbol in set(symbols)},
        **{f"clause {symbol}": 1 for symbol in set(clause)},
    }


def extract_effect_features(sentence: ComparisonSentence, outcome: FindingTerm) -> Features:
    """Return the features that tell whether `sentence` reports a difference in `outcome`."""
    symbols = resolve_valence(sentence.encoded.symbols, False).replace("-", "+").replace("D", "U")
    start, end = sentence.clause_span
    clause, index = symbols[start:end], symbols.index("O", start)
    before = _NOT_CUE_PATTERN.sub("", symbols[start:index]).replace("O", "")
    after = _NOT_CUE_PATTERN.sub("", symbols[index:]).replace("O", "")
    compact = _REPEAT_PATTERN.sub(r"\1", clause.replace("#", "").replace("x", "").replace("r", ""))
    tests = re.findall(r"[PQNU]", symbols[index:end])
    names = [
        "bias",
        f"stated {'effect' if sentence.stated_effect in _SIGN_BY_FINDING else sentence.stated_effect}",
        f"first test {tests[:1]}",
        f"tests {sorted(set(tests))}",
        f"before {before[-1:]}",
        f"before {before[-2:]}.",
        f"after {after[:1]}",
        f"after {after[:2]}.",
        f"after {after[:3]}..",
        f"around {before[-1:]} {after[:1]}",
        f"arms {_get_arm_order(clause)}",
        *(f"in {symbol}" for symbol in set(clause)),
        *(f"before has {symbol}" for symbol in set(before)),
        *(f"later {symbol}" for symbol in set(_NOT_CUE_PATTERN.sub("", symbols[end:]))),
        *(f"pair {first}{second}" for first, second in pairwise(compact)),
        *(f"outcome {stem}" for stem in outcome.weights),
    ]
    return dict.fromkeys(names, 1)


def extract_direction_features(sentence: ComparisonSentence, outcome: FindingTerm) -> Features:
    """Return the features that tell whether the subject has more of `outcome` than the comparator.

    The value of a feature is the sign of its cue, so that the model learns only whose side a cue is on.
    """
    stated_sign = _SIGN_BY_FINDING.get(sentence.stated_effect or "", 0)
    if not sentence.inverse_measure:
        return {"stated": stated_sign, **_extract_cue_features(sentence, outcome.is_adverse, outcome.weights)}
    features = _extract_cue_features(sentence, sentence.inverse_measure == "M", ())
    return {"stated": stated_sign, **{name: -value for name, value in features.items()}}


def _extract_cue_features(sentence: ComparisonSentence, is_adverse: bool, stems: Iterable[str]) -> Features:
    """Return the signed features of the measure in `sentence`, which has `stems` and may be adverse."""
    symbols = resolve_valence(sentence.encoded.symbols.replace("e", "b"), is_adverse)
    start, end = sentence.clause_span
    index = symbols.index("O", start)
    features: Features = {}
    before = _CUE_BEFORE_PATTERN.search(symbols, start, index)
    after = _DIRECTION_PATTERN.search(symbols, index, end)
    first_index = start if sentence.inverse_measure else 0  # an earlier clause's cue is on the object itself
    earlier_indexes = [match.start() for match in _DIRECTION_PATTERN.finditer(symbols, first_index, index)]
    cue_index = before.start() if before else after.start() if after else max(earlier_indexes, default=-1)
    if cue_index >= 0:
        sign = _SIGN_BY_SYMBOL[symbols[cue_index]]
        kind = "before" if before else "after" if after else "far"
        if before and after and re.fullmatch(r"O[^&,PUD]*v[!x]?", symbols[index : after.start()]):
            cue_index, sign = after.start(), sign * _SIGN_BY_SYMBOL[after[0]]  # "the fall in O was smaller"
        marked = f"{symbols[:cue_index]}*{symbols[cue_index + 1 :]}"
        is_evaluative = sentence.encoded.symbols[cue_index] in "bwe"
        features |= dict.fromkeys(_iter_side_features(marked, min(start, cue_index), end), sign)
        features[f"cue {kind} {is_evaluative}"] = sign
        if is_evaluative:
            valence = -1 if sentence.encoded.symbols[cue_index] == "w" else 1
            features |= {f"better {stem}": valence for stem in stems}
    arm_order = _get_arm_order(symbols[start:end].replace(">", ""))[:2]
    if ratio := re.search(r"[UDul]", symbols[index:end]):
        features[f"ratio {ratio[0].isupper()} {cue_index >= 0}"] = _SIGN_BY_SYMBOL[ratio[0]]
    first = symbols.count("#", 0, index)
    if len(numbers := sentence.encoded.numbers[first : symbols.count("#", 0, end)]) > 1:
        if versus := re.search(r"#[xr]{0,2}>#", symbols[index:end]):
            first = symbols.count("#", index, index + versus.start())
            numbers = numbers[first:]
        difference = (numbers[0] > numbers[1]) - (numbers[0] < numbers[1])
        features[f"numbers {arm_order} {bool(versus)} {cue_index >= 0}"] = difference
    features[f"adverse {is_adverse} {cue_index >= 0}"] = 1
    return features


def compare_arm_values(sentence: ComparisonSentence) -> int:
    """Return the sign of the subject's value minus the comparator's: "12% with S versus 18% with C", or 0."""
    symbols, numbers = sentence.encoded.symbols.translate(_ARM_TRANSLATION), sentence.encoded.numbers
    start, end = sentence.clause_span
    if _CHANGE_PATTERN.search(symbols, start, end):
        return 0  # the values can be the sizes of two reductions, as a token has no minus sign
    for pattern in _ARM_VALUE_PATTERNS:
        match = pattern.search(symbols, symbols.index("O", start), end) or pattern.search(symbols, start, end)
        if match and (arms := (match["first_arm"], match["second_arm"])) in _SIGN_BY_ARMS:
            first, second = (
                numbers[symbols.count("#", 0, match.start(name))] for name in ("first", "second")
            )
            sign = _SIGN_BY_ARMS[arms] * ((first > second) - (first < second))
            return -sign if sentence.inverse_measure else sign
    return 0


def _iter_side_features(marked: str, start: int, end: int) -> Iterator[str]:
    """Yield the features of the groups' positions around the direction cue, which is "*" in `marked`."""
    clause = marked[start:end]
    for name, text in (("named", clause), ("any", clause.translate(_ARM_TRANSLATION))):
        order = _REPEAT_PATTERN.sub(r"\1", _NOT_ARM_PATTERN.sub("", text))
        left, _, right = order.partition("*")
        yield f"{name} order {left[-2:]}*{right[:3]}"
        yield f"{name} left {left[-2:]}"
        yield f"{name} right {right[:2]}"
        if than := re.search(r">[^SC>,]{0,6}([SC])", text):
            yield f"{name} than {than[1]}"
        if side := re.search(r"(?<!>)([SC])", _NOT_ARM_PATTERN.sub("", text)):
            yield f"{name} side {side[1]} {'>' in text}"
    roles = _REPEAT_PATTERN.sub(r"\1", _NOT_ROLE_PATTERN.sub("", marked))
    cue_index = roles.index("*")
    yield f"roles {roles[max(cue_index - 2, 0) : cue_index + 3]}"


def _get_arm_order(clause: str) -> str:
    """Return the order of the groups and comparisons in `clause`, such as "S>C"."""
    return _REPEAT_PATTERN.sub(r"\1", _NOT_ARM_PATTERN.sub("", clause.translate(_ARM_TRANSLATION)))[:4]
