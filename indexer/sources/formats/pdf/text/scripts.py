"""Linearizing subscripts, superscripts and the limits of operators.

Limits and stacked scripts become "∑_{n=1}^N" and "S_7^2", the lower first. A power of a number becomes
"10^5". Any other single script is not changed.
"""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from indexer.sources.formats.pdf.text.spatial_index import SpatialIndex
from indexer.sources.formats.pdf.text.symbols import LARGE_OPERATORS
from indexer.sources.formats.pdf.text.words import WORD_GAP_EM, PdfWord, find_text_size

_MAX_SCRIPT_SIZE_RATIO = 0.88  # of a script's font size to that of its base
_LIMIT_FUNCTION_PATTERN = re.compile(r"(?:arg ?)?(?:lim|max|min|sup|inf)")
_EXPONENT_PATTERN = re.compile(r"^[−+][^\W\d_]|[^\W\d_][−+]\w")  # excludes charges, units and genotypes
_POWER_PATTERN = re.compile(r"[-−–+]?\d")


def linearize_scripts(word_index: SpatialIndex) -> None:
    """Merge limits, subscripts and superscripts in `word_index` with the words that they belong to."""
    words = word_index.list_words()
    count_by_size = Counter(word.size for word in words)
    for word in words:
        if word in word_index and (
            word.text in LARGE_OPERATORS or _LIMIT_FUNCTION_PATTERN.fullmatch(word.text)
        ):
            _merge_limits(word_index, word)
    if len(count_by_size) < 2:
        return
    text_size = find_text_size(count_by_size, min_count=len(words) / 20)
    for base in _find_script_bases(word_index, text_size):
        if base in word_index:
            _merge_scripts(word_index, base)


def merge_formula_parts(word_index: SpatialIndex, base: PdfWord, parts: list[PdfWord], text: str) -> None:
    """Replace `parts` by one word that covers them all and has `text` and the baseline and font of `base`."""
    left, right = min(word.left for word in (base, *parts)), max(word.right for word in (base, *parts))
    top, bottom = min(word.top for word in parts), max(word.bottom for word in parts)
    word_index.merge(parts, replace(base, text=text, left=left, right=right).with_extent(top, bottom))


def format_row(words: Sequence[PdfWord]) -> str:
    """Return the text of `words` from left to right, with the scripts among them linearized."""
    if len({word.size for word in words}) > 1:
        word_index = SpatialIndex(words)
        linearize_scripts(word_index)
        words = word_index.list_words()
    text, previous_right, previous_size = "", float("inf"), 0.0
    for word in sorted(words, key=lambda word: word.left):
        if word.left - previous_right > WORD_GAP_EM * previous_size and word.size >= previous_size:
            text += " "
        text += word.text
        previous_right, previous_size = word.right, word.size
    return " ".join(text.split())


def _find_script_bases(word_index: SpatialIndex, text_size: float) -> list[PdfWord]:
    """Return the words that may have scripts, largest first: tall words and those before a smaller word."""
    words = word_index.list_words()
    base_by_id = {id(word): word for word in words if _is_tall(word)}
    for word in words:
        if (em := word.size) < _MAX_SCRIPT_SIZE_RATIO * text_size and len(word.text) < 20:
            for base in word_index.find_words(
                word.left - em, word.baseline - em, word.left, word.baseline + em
            ):
                if em < _MAX_SCRIPT_SIZE_RATIO * base.size and base.right < word.left + em:
                    base_by_id[id(base)] = base
    return sorted(base_by_id.values(), key=lambda word: (-word.size, word.left))


def _is_tall(word: PdfWord) -> bool:
    """Return True if `word` is clearly taller than a letter."""
    return word.extra_ascent + word.extra_descent > 0.15 * word.size


def _merge_limits(word_index: SpatialIndex, operator: PdfWord) -> None:
    """Merge `operator`, such as "∑" or "lim", with the limits below and above it, if it has a lower one."""
    em = operator.size
    lower_limit = _find_limit(word_index, operator, operator.bottom + 0.25 * em, operator.bottom + 1.15 * em)
    if not lower_limit:
        return
    second_row, upper_limit = [], []
    if operator.text in LARGE_OPERATORS:
        baseline = max(word.baseline for word in lower_limit)
        words_below = _find_limit(word_index, operator, baseline + 0.4 * em, baseline + 0.9 * em)
        second_row = [word for word in words_below if word.size <= lower_limit[0].size]
        upper_limit = _find_limit(word_index, operator, operator.top - 0.6 * em, operator.top)
    lower_text = ", ".join(format_row(row) for row in (lower_limit, second_row) if row)
    text = _format_scripts(operator.text, lower_text, format_row(upper_limit)) + " "
    merge_formula_parts(word_index, operator, [operator, *lower_limit, *second_row, *upper_limit], text)


def _find_limit(word_index: SpatialIndex, operator: PdfWord, top: float, bottom: float) -> list[PdfWord]:
    """Return the row of small words that is centered on `operator`, with baselines from `top` to `bottom`."""
    em, center = operator.size, operator.center_x
    nearby_words = word_index.find_words(center - 6 * em, top, center + 6 * em, bottom)
    small_words = [word for word in nearby_words if word.size < _MAX_SCRIPT_SIZE_RATIO * em]
    row = [word for word in small_words if word.left < operator.right and word.right > operator.left]
    if not row:
        return []
    while adjacent := [word for word in small_words if word not in row and _is_adjacent(word, row, 0.4 * em)]:
        row += adjacent
    # The limits of two consecutive sums can touch, so only the part symmetric about the center counts.
    half_width = min(center - min(word.left for word in row), max(word.right for word in row) - center)
    return [word for word in row if abs(word.center_x - center) < half_width + 1]


def _is_adjacent(word: PdfWord, row: list[PdfWord], max_gap: float) -> bool:
    """Return True if `word` is horizontally closer than `max_gap` to a word of `row`."""
    return any(max(word.left - other.right, other.left - word.right) < max_gap for other in row)


def _merge_scripts(word_index: SpatialIndex, base: PdfWord) -> None:
    """Merge `base` with its scripts if they are stacked, are an exponent, or follow a tall symbol."""
    subscript, superscript = _find_scripts(word_index, base)
    is_stacked = (
        subscript
        and superscript
        and max(subscript[0].left, superscript[0].left) < min(subscript[-1].right, superscript[-1].right)
    )
    is_exponent = not subscript and _EXPONENT_PATTERN.search("".join(word.text for word in superscript))
    if is_stacked or is_exponent or (_is_tall(base) and (subscript or superscript)):
        text = _format_scripts(base.text, format_row(subscript), format_row(superscript))
        merge_formula_parts(word_index, base, [base, *subscript, *superscript], text)
    elif (
        base.text[-1:].isdigit() and _POWER_PATTERN.match(power := format_row(superscript)) and not subscript
    ):
        merge_formula_parts(word_index, base, [base, *superscript], f"{base.text}^{power}")


def _find_scripts(word_index: SpatialIndex, base: PdfWord) -> tuple[list[PdfWord], list[PdfWord]]:
    """Return the words of the subscript and of the superscript of `base`, each from left to right."""
    em = base.size
    nearby_words = word_index.find_words(
        base.right - em, base.top - 0.3 * em, base.right + 12 * em, base.bottom + 0.3 * em
    )
    max_overlap = (0.7 if base.text in LARGE_OPERATORS else 0.35) * em  # under a slanted symbol
    min_left = max(base.right - max_overlap, base.left)
    following_words = [word for word in nearby_words if word.left > min_left and word is not base]
    subscript: list[PdfWord] = []
    superscript: list[PdfWord] = []
    for word in sorted(following_words, key=lambda word: word.left):
        if word.size >= _MAX_SCRIPT_SIZE_RATIO * em:
            if abs(word.baseline - base.baseline) < 0.3 * em:
                break
            continue
        script = subscript if word.baseline > base.baseline - 0.05 * em else superscript
        # A script of a script can cross the baseline.
        parents = [row for row in (script, subscript, superscript) if _is_nested_script(word, row, em)]
        if parents:
            script = parents[0]
        elif word.baseline < base.top - 0.05 * em:
            continue
        if word.left - max((other.right for other in script), default=base.right) < 0.35 * em:
            script.append(word)
    return subscript, superscript


def _is_nested_script(word: PdfWord, script: list[PdfWord], base_size: float) -> bool:
    """Return True if `word` is a smaller script that directly follows the words of `script`."""
    return (
        bool(script)
        and word.size < _MAX_SCRIPT_SIZE_RATIO * script[0].size
        and abs(word.baseline - script[0].baseline) < 0.55 * script[0].size
        and word.left - max(other.right for other in script) < 0.2 * base_size
    )


def _format_scripts(base: str, subscript: str, superscript: str) -> str:
    """Return `base` with its scripts in TeX notation, as in "A_{12}^n". Empty scripts are omitted."""
    text = base.rstrip()
    for marker, script in (("_", subscript), ("^", superscript)):
        if script:
            text += marker + (script if len(script) == 1 else f"{{{script}}}")
    return text
