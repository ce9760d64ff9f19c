"""Detecting columns and ordering runs into lines. Only positions count: the drawing order is unreliable.

A gutter is the x coordinate of the gap between two columns.
"""

import re
from bisect import bisect, insort
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise

from indexer.sources.formats.pdf.layout.runs import PageText, TextRun, build_run

_MIN_PROSE_LENGTH = 22  # characters in a run that counts as evidence for a column
_MIN_LABEL_LENGTH = 9  # characters in a run beside that column, which may be a list of keywords
_ALIGNMENT_TOLERANCE_POINTS = 1.5
_MIN_CELL_GAP_EM = 1.6


class TextLine(TextRun, frozen=True):
    """The runs on one baseline of one column."""

    page_number: int
    column_id: int  # unique in the document
    column_left: float
    column_right: float
    cell_count: int  # of the parts that wide gaps separate


def build_lines(pages: list[PageText]) -> list[TextLine]:
    """Return the lines of `pages` in reading order."""
    # A page of formulas, or with one short column, shows no gutter. It takes the most common gutter of the
    # pages with the same parity.
    gutters = [_find_best_gutter(page.runs) for page in pages]
    most_common_by_parity = [Counter(filter(None, gutters[parity::2])).most_common(1) for parity in (0, 1)]
    lines: list[TextLine] = []
    for page_index, (page, gutter) in enumerate(zip(pages, gutters, strict=True)):
        for common_gutter, page_count in most_common_by_parity[page_index % 2]:
            is_frequent = page_count >= max(2, len(pages) / 6)
            if is_frequent and (
                gutter is None or _should_use_common_gutter(common_gutter, gutter, page.runs)
            ):
                gutter = common_gutter
        for column_runs in _split_columns(page.runs, gutter):
            lines += _build_column_lines(column_runs, page.number, column_id=len(lines))
    return lines


def _should_use_common_gutter(common_gutter: int, page_gutter: int, runs: Sequence[TextRun]) -> bool:
    """Return True if the document's `common_gutter` fits a page's `runs` and should replace `page_gutter`.

    The edge of a table column, or of aligned formulas, can be mistaken for the page's gutter.
    """
    return common_gutter != page_gutter and (
        _count_crossing_runs(runs, common_gutter) < _count_crossing_runs(runs, page_gutter)
        or common_gutter in _find_gutters(runs)
    )


def _count_crossing_runs(runs: Sequence[TextRun], gutter: int) -> int:
    return sum(run.left < gutter < run.right for run in runs)


def _find_best_gutter(runs: Sequence[TextRun]) -> int | None:
    """Return the most likely gutter of `runs`, or None if they form a single column."""
    return next(iter(_find_gutters(runs)), None)


def _find_gutters(runs: Sequence[TextRun]) -> list[int]:
    """Return the candidate gutters, best first: left edges of several prose runs with text to their left."""
    prose_runs = [run for run in runs if len(run.text) >= _MIN_PROSE_LENGTH]
    candidates = []
    for edge in {round(run.left) for run in prose_runs}:
        baselines = [
            run.baseline for run in prose_runs if abs(run.left - edge) <= _ALIGNMENT_TOLERANCE_POINTS
        ]
        if len(baselines) < 3:
            continue
        gutter = edge - 2
        left_runs = [run for run in runs if run.right < gutter and len(run.text) >= _MIN_LABEL_LENGTH]
        paired_count = sum(
            any(abs(run.baseline - baseline) < 2 * run.size for run in left_runs) for baseline in baselines
        )
        if paired_count >= 3 or (paired_count and len(baselines) >= 8):
            candidates.append((_count_crossing_runs(runs, gutter), -paired_count, gutter))
    return [gutter for _, _, gutter in sorted(candidates)]


def _split_columns(runs: Sequence[TextRun], gutter: int | None) -> Iterator[Sequence[TextRun]]:
    """Yield the runs of each column in reading order, splitting recursively.

    Text that crosses `gutter` cuts the page into horizontal bands. Each other band is read left, then right.
    """
    if gutter is None:
        if runs:
            yield runs
        return
    crossing_runs = [
        run
        for run in runs
        if run.left < gutter and (gutter < run.right or _is_continued_across_gutter(run, runs, gutter))
    ]
    runs_from_top = sorted(runs, key=lambda run: run.baseline)
    for is_full_width, group in groupby(
        runs_from_top, lambda run: _is_in_full_width_band(run, crossing_runs)
    ):
        band = list(group)
        sides = [run for run in band if run.left < gutter], [run for run in band if run.left >= gutter]
        for part in [band] if is_full_width else sides:
            yield from _split_columns(part, _find_best_gutter(part) if len(part) < len(runs) else None)


def _is_in_full_width_band(run: TextRun, crossing_runs: list[TextRun]) -> bool:
    """Return True if `run` is level with one of `crossing_runs`, or is the short last line below one."""
    return any(
        abs(offset := run.baseline - crossing.baseline) < 0.6 * crossing.size
        or (
            0 < offset < 1.5 * crossing.size
            and run.size == crossing.size
            and -_ALIGNMENT_TOLERANCE_POINTS < crossing.left - run.left < 2 * crossing.size
        )
        for crossing in crossing_runs
    )


def _is_continued_across_gutter(run: TextRun, runs: Sequence[TextRun], gutter: int) -> bool:
    """Return True if another run continues the line of `run` beyond `gutter`, after only a word space."""
    max_left = run.right + 0.6 * run.size
    return max_left > gutter and any(
        gutter <= other.left < max_left and abs(other.baseline - run.baseline) < run.size / 2
        for other in runs
    )


def _build_column_lines(runs: Sequence[TextRun], page_number: int, column_id: int) -> Iterator[TextLine]:
    """Yield the lines that the `runs` of one column form, from top to bottom."""
    runs_by_baseline = _group_by_baseline(runs)
    rows = [_merge_row(row_runs) for row_runs in runs_by_baseline.values()]
    prose_rows = [row for row in rows if len(row.text) >= _MIN_PROSE_LENGTH] or rows
    outlier_count = len(prose_rows) // 10
    column_left = sorted(row.left for row in prose_rows)[outlier_count]
    column_right = sorted(row.right for row in prose_rows)[-1 - outlier_count]
    for (baseline, row_runs), row in zip(runs_by_baseline.items(), rows, strict=True):
        if any(map(str.isalnum, row.text)):  # not a dotted line, or the pieces of a tall bracket
            yield TextLine(
                words=row.words,
                text=row.text,
                left=row.left,
                right=row.right,
                baseline=baseline,
                size=row.size,
                font=row.font,
                page_number=page_number,
                column_id=column_id,
                column_left=column_left,
                column_right=column_right,
                cell_count=_count_cells(row) if len(row_runs) > 1 else 1,
            )


def _group_by_baseline(runs: Sequence[TextRun]) -> dict[float, list[TextRun]]:
    """Return `runs` grouped by the baseline of their line, from top to bottom."""
    runs_by_baseline: dict[float, list[TextRun]] = {}
    baselines: list[float] = []
    # Long runs come first and define the baselines, so that raised and lowered runs join the right line.
    for run in sorted(runs, key=lambda run: -len(run.text) * run.size**2):
        index = bisect(baselines, run.baseline)
        nearest = min(
            baselines[max(index - 1, 0) : index + 1], key=lambda y: abs(y - run.baseline), default=None
        )
        if (
            nearest is not None
            and abs(nearest - run.baseline)
            < _get_max_baseline_offset_em(run) * runs_by_baseline[nearest][0].size
        ):
            runs_by_baseline[nearest].append(run)
        else:
            runs_by_baseline[run.baseline] = [run]
            insort(baselines, run.baseline)
    return {baseline: runs_by_baseline[baseline] for baseline in baselines}


def _get_max_baseline_offset_em(run: TextRun) -> float:
    """Return how far `run` may be from its line's baseline. Parts of formulas may be further than words."""
    return 0.55 if re.search(r"[^\W\d_]{4}", run.text) else 0.85


def _is_margin_note(run: TextRun, title_run: TextRun) -> bool:
    """Return True if `run` is unrelated small text that is level with `title_run`, a line of a title."""
    is_separate = max(run.left - title_run.right, title_run.left - run.right) > title_run.size
    return (
        is_separate and len(title_run.text) > _MIN_LABEL_LENGTH and title_run.size > max(13, 1.4 * run.size)
    )


def _merge_row(runs: list[TextRun]) -> TextRun:
    """Return the `runs` of one line as a single run, from left to right."""
    if len(runs) == 1:
        return runs[0]
    largest_run = max(runs, key=lambda run: run.size)
    runs = sorted((run for run in runs if not _is_margin_note(run, largest_run)), key=lambda run: run.left)
    words = [word for run in runs for word in run.words]
    if any(run.left < previous.right - run.size for previous, run in pairwise(runs)):
        # Formulas drawn after the text fall inside its runs. Text overprinted to simulate bold is kept once.
        unique_words = {(word.text, round(word.left)): word for word in words}.values()
        words = sorted(unique_words, key=lambda word: word.left)
    return build_run(words)


def _count_cells(row: TextRun) -> int:
    """Return the number of parts of `row` that wide gaps separate."""
    right_edges = accumulate((word.right for word in row.words), max)
    return 1 + sum(
        word.left - right_edge > _MIN_CELL_GAP_EM * row.size
        for right_edge, word in zip(right_edges, row.words[1:], strict=False)
    )
