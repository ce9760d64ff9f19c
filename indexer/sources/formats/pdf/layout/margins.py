"""Removing headers, footers, page numbers and line numbers: text at the same position on many pages."""

import re
from collections import Counter, defaultdict

from msgspec.structs import replace

from indexer.sources.formats.pdf.layout.runs import PageText, TextRun, build_run

_MARGIN_FRACTION = 0.18  # of the page's height
_BASELINE_TOLERANCE_POINTS = 3
_PAGE_X_OF_Y_PATTERN = re.compile(r"Page \d+ of \d+")
_PAGE_NUMBER_PATTERN = re.compile(r"[-–|\[ ]*[A-Za-z]?\d[-–/|\d\] of]*")


def strip_margins(pages: list[PageText]) -> tuple[list[PageText], list[str]]:
    """Return `pages` without headers, footers and line numbers, and the texts of the headers and footers."""
    positions_by_text: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for page in pages:
        for run in _find_edge_runs(page):
            positions_by_text[_mask_digits(run.text)].append((page.number, run.baseline))
    # Odd and even pages often differ, and the first page has a separate design.
    min_page_count = 2 if len(pages) < 7 else max(3, min(len(pages) // 4, 10))

    def is_recurring(run: TextRun) -> bool:
        """Return True if enough pages have the text of `run` on its baseline, or it is "Page 1 of 9"."""
        page_numbers = {
            page_number
            for page_number, baseline in positions_by_text[_mask_digits(run.text)]
            if abs(baseline - run.baseline) < _BASELINE_TOLERANCE_POINTS
        }
        return len(page_numbers) >= min_page_count or _PAGE_X_OF_Y_PATTERN.fullmatch(run.text) is not None

    stripped_pages, margin_texts = [], []
    for page in pages:
        recurring_runs = [run for run in _find_edge_runs(page) if is_recurring(run)]
        headers = [run for run in recurring_runs if run.baseline < page.bottom / 2]
        footers = [run for run in recurring_runs if run.baseline > page.bottom / 2]
        top = max((run.baseline + _BASELINE_TOLERANCE_POINTS for run in headers), default=0)
        bottom = min((run.baseline - run.size for run in footers), default=page.bottom)
        margin_texts += [run.text for run in page.runs if not top < run.baseline < bottom]
        body_runs = [run for run in page.runs if top < run.baseline < bottom]
        runs = _remove_side_numbers(_remove_attached_line_numbers(body_runs))
        stripped_pages.append(replace(page, top=top, bottom=bottom, runs=runs))
    return stripped_pages, margin_texts


def _find_edge_runs(page: PageText) -> list[TextRun]:
    """Return the candidates for headers and footers: the runs in the top two and bottom two rows of `page`.

    A page number without other text counts only in the first or the last row.
    """
    baselines = sorted({run.baseline for run in page.runs})
    edge_runs = []
    for run in page.runs:
        if _MARGIN_FRACTION < run.baseline / page.bottom < 1 - _MARGIN_FRACTION:
            continue
        edge_distance = min(run.baseline - baselines[0], baselines[-1] - run.baseline)
        if re.search(r"[^\W\d]{3}", run.text):
            is_candidate = edge_distance < 2.5 * run.size
        else:
            is_candidate = edge_distance < 1 and _PAGE_NUMBER_PATTERN.fullmatch(run.text) is not None
        if is_candidate and not _is_line_number(run, page):
            edge_runs.append(run)
    return edge_runs


def _is_line_number(run: TextRun, page: PageText) -> bool:
    """Return True if `run` is a number aligned with its successor or predecessor, unlike a page number."""
    if not (run.text.isdecimal() and len(run.text) < 6):
        return False
    adjacent_numbers = {str(int(run.text) + step) for step in (-1, 1)}
    return any(
        other.words[0].text in adjacent_numbers and abs(other.left - run.left) < run.size
        for other in page.runs
    )


def _mask_digits(text: str) -> str:
    """Return `text` without spaces and with "#" for each number, so that it is equal on every page."""
    return re.sub(r"\d+", "#", text.replace(" ", ""))


def _remove_attached_line_numbers(runs: list[TextRun]) -> list[TextRun]:
    """Return `runs` without leading line numbers. LaTeX sets them so close that they join the text's runs."""
    count_by_right_edge = Counter(
        round(run.words[0].right) for run in runs if run.text.isdigit() or _starts_with_small_number(run)
    )
    return [
        build_run(run.words[1:])
        if _starts_with_small_number(run) and count_by_right_edge[round(run.words[0].right)] > 1
        else run
        for run in runs
    ]


def _starts_with_small_number(run: TextRun) -> bool:
    """Return True if `run` starts with a small number on its baseline, followed by a wide space."""
    first_word, *other_words = run.words
    if not (other_words and first_word.text.isdigit() and first_word.size < 0.8 * run.size):
        return False
    gap = other_words[0].left - first_word.right
    return abs(first_word.baseline - run.baseline) < 0.5 and gap > 0.45 * run.size


def _remove_side_numbers(runs: list[TextRun]) -> tuple[TextRun, ...]:
    """Return `runs` without the line and page numbers that lie to the left or right of all other text."""
    text_runs = [run for run in runs if not run.text.isdigit()]
    left = min((run.left for run in text_runs), default=0)
    right = max((run.right for run in text_runs), default=0)
    return tuple(run for run in runs if run.right >= left and run.left <= right)
