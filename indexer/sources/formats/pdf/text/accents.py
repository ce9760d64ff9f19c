"""Combining an accent that is drawn as a separate glyph with the letter under it."""

from msgspec.structs import replace

from indexer.sources.formats.pdf.text.dehyphenation import COMBINING_MARK_BY_GLYPH
from indexer.sources.formats.pdf.text.spatial_index import SpatialIndex
from indexer.sources.formats.pdf.text.words import WORD_GAP_EM, PdfWord


def attach_accents(words: list[PdfWord]) -> list[PdfWord]:
    """Return `words` with each separate accent merged, as a combining mark, into the word under it."""
    accents = [word for word in words if word.text in COMBINING_MARK_BY_GLYPH]
    if not accents:
        return words
    word_index = SpatialIndex(words)
    for accent in accents:
        x = accent.center_x
        top, bottom = accent.baseline - 0.3 * accent.size, accent.baseline + 0.6 * accent.size
        candidates = [
            word
            for word in word_index.find_words(x, top, x, bottom)
            if word.text and word.text not in COMBINING_MARK_BY_GLYPH
        ]
        if not candidates:
            continue
        base = max(candidates, key=lambda word: (word.size, -abs(word.left + word.right - 2 * x)))
        # PDFium measured the gaps to the accent, not to the letter.
        gap_left = base.left - WORD_GAP_EM * base.size
        preceding_words = word_index.find_words(gap_left, base.baseline - 0.5, gap_left, base.baseline + 0.5)
        touches_letter = any(word.text not in COMBINING_MARK_BY_GLYPH for word in preceding_words)
        has_space_before = not touches_letter and (accent.has_space_before or base.has_space_before)
        text = _insert_combining_mark(base, x, COMBINING_MARK_BY_GLYPH[accent.text])
        word_index.merge([base, accent], replace(base, text=text, has_space_before=has_space_before))
    return word_index.list_words()


def _insert_combining_mark(word: PdfWord, x: float, mark: str) -> str:
    """Return the text of `word` with `mark` after the letter at the horizontal position `x`."""
    index = int(len(word.text) * (x - word.left) / (word.right - word.left or 1))
    # The accent's glyph split the word in two, so its letter is nearly always the first or the last.
    if min(x - word.left, word.right - x) < 0.5 * word.size:
        index = 0 if x - word.left < word.right - x else len(word.text) - 1
    letter = word.text[index : index + 1].replace("ı", "i")
    return word.text[:index] + letter + mark + word.text[index + 1 :]
