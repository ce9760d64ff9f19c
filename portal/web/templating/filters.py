"""Jinja filters that format numbers, dates, names and highlighted text, and count pages."""

import calendar
import math
from collections.abc import Iterable, Sequence

from markupsafe import Markup

from facetry.models.record import Author
from indexer.catalog.reader import Paper
from portal.web.templating.formulas import render_svg_text, render_text


def format_number(value: int) -> str:
    """Return `value` with thousands separators."""
    return f"{value:,}"


def format_count(count: int, noun: str) -> str:
    """Return `count` followed by `noun` in the matching number: "1 paper", "3 papers"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def capitalize_label(label: str) -> str:
    """Return `label` with an initial capital, unless its case matters, as in "mRNA", "p53" or "α decay"."""
    first_word = label.partition(" ")[0]
    is_ordinary_word = (
        first_word.isascii()
        and first_word.islower()
        and first_word[:2].isalpha()
        and not any(map(str.isdigit, first_word))
    )
    return label[0].upper() + label[1:] if is_ordinary_word else label


def format_date(iso_date: str) -> str:
    """Return a complete or partial ISO date in words: "2024-05-07" becomes "7 May 2024"."""
    year, month, day, *_ = (*iso_date.split("-"), "", "")
    return " ".join(filter(None, (day.lstrip("0"), calendar.month_name[int(month or 0)], year)))


def highlight_spans(text: str, spans: Iterable[tuple[int, int]]) -> Markup:
    """Return `text` as `format_formulas` does, with each of the sorted, disjoint `spans` in <mark>."""
    return render_text(text, spans)


def format_formulas(text: str) -> Markup:
    """Return `text` as HTML with its subscripts and superscripts. It must not be used in an attribute."""
    return render_text(text)


def format_svg_text(text: str) -> Markup:
    """Return `text` with its subscripts and superscripts, for a text element of an SVG image."""
    return render_svg_text(text)


def format_authors(authors: Sequence[Author], limit: int = 3) -> str:
    """Return the names of the first `limit` authors and "and N more". A single extra author is named too."""
    named_authors = authors[:limit] if len(authors) > limit + 1 else authors
    names = ", ".join(author.display_name for author in named_authors)
    return f"{names} and {len(authors) - limit:,} more" if len(named_authors) < len(authors) else names


def format_source(paper: Paper) -> str:
    """Return the authors, journal, year and kind of study of `paper`, as far as they are known."""
    record = paper.record
    parts = format_authors(record.authors), record.journal, record.date[:4], paper.study.label
    return " · ".join(filter(None, parts))


def count_pages(result_count: int, page_size: int) -> int:
    """Return the number of pages that `result_count` results fill; 0 if `page_size` is 0."""
    return math.ceil(result_count / page_size) if page_size else 0
