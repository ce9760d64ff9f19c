"""The accuracy of the PDF reader, measured against the publisher's JATS of the same article."""

import json
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from lxml import etree
from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

from benchmarks.table import ResultTable
from facetry.models.record import Record
from facetry.settings import Settings
from indexer.sources.files import read_paths

_FLOAT_TAGS = ("fig", "table-wrap", "fn", "supplementary-material", "ref-list")
_FORMULA_MARKER = "\ue000"
_ALIGNED_OPTION_PATTERN = re.compile(r"(?<=\\begin\{aligned\})\[.\]")  # the converter would print it
_SENTENCE_BOUNDARY_PATTERN = re.compile(
    r"(?<=[.?!])(?<!\b[A-Z]\.)(?<!\bal\.)(?<!\b(?:Eq|vs|cf)\.)(?<!\b(?:Fig|Ref|Eqs|e\.g|i\.e)\.)\s+(?=[A-Z])"
)
_LATEX_CONTEXT = get_default_latex_context_db()
_LATEX_CONTEXT.add_context_category(
    "printed, but dropped by the converter",
    macros=[MacroTextSpec("Re", "ℜ"), MacroTextSpec("Im", "ℑ"), MacroTextSpec("xrightarrow", "→%s%s")],
    prepend=True,
)
_LATEX_CONVERTER = LatexNodes2Text(_LATEX_CONTEXT)


class _SentenceResult(NamedTuple):
    """The outcome for one sentence of the JATS body."""

    is_recovered: bool
    has_formula: bool


def run(data_directory: Path, settings: Settings) -> list[ResultTable]:
    """Return tables of the sentences and the front matter recovered from each PDF that has a JATS version."""
    formats_directory = data_directory / "formats"
    manifest = json.loads((formats_directory / "expected.json").read_text(encoding="utf-8"))
    sentence_rows: list[list[str | int | float]] = []
    front_matter_rows: list[list[str | int | float]] = []
    results_by_field: dict[str, list[_SentenceResult]] = {}
    for expected in manifest:
        if expected["format"] != "jats" or "pair" not in expected:
            continue
        jats_path, pdf_path = formats_directory / expected["file"], formats_directory / expected["pair"]
        jats_record, article = _read_record(jats_path), _parse_jats(jats_path)
        cpu_seconds_before = _measure_child_cpu_seconds()
        pdf_record = _read_record(pdf_path)
        cpu_seconds = _measure_child_cpu_seconds() - cpu_seconds_before

        results = _evaluate_sentences(list(_extract_sentences(article)), pdf_record)
        for field in (expected["field"], "all"):
            results_by_field.setdefault(field, []).extend(results)
        sentence_rows.append([pdf_path.stem, *_summarize_results(results)])
        matches = [
            "yes" if is_equal else "no"
            for is_equal in _compare_front_matter(pdf_record, jats_record, expected)
        ]
        image_count = sum(bool(paragraph.image) for paragraph in pdf_record.full_text)
        images = f"{image_count} of {len(article.findall('.//fig'))}"
        front_matter_rows.append([pdf_path.stem, *matches, images, cpu_seconds])
    for field in sorted(results_by_field, key=lambda field: field == "all"):
        sentence_rows.append([field, *_summarize_results(results_by_field[field])])
    return [
        ResultTable(
            "Sentences whole and in order",
            ["paper", "sentences", "share", "without a formula", "share"],
            sentence_rows,
        ),
        ResultTable(
            "Front matter",
            ["paper", "title", "authors", "abstract", "DOI", "year", "images", "CPU s"],
            front_matter_rows,
        ),
    ]


def _read_record(path: Path) -> Record:
    """Return the one record in the file at `path`, or an empty record if the file is rejected."""
    (entry,) = read_paths([path])
    return entry if isinstance(entry, Record) else Record()


def _parse_jats(path: Path) -> etree._ElementTree:
    """Return the XML tree of the file at `path`, without namespaces."""
    article = etree.parse(path)
    for element in article.iter("{*}*"):
        element.tag = etree.QName(element).localname
    return article


def _measure_child_cpu_seconds() -> float:
    """Return the CPU time of the running child processes. The PDF worker keeps running between files."""
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def _compare_front_matter(pdf_record: Record, jats_record: Record, expected: dict[str, Any]) -> list[bool]:
    """Return whether the title, the authors, the abstract, the DOI and the year of `pdf_record` match."""
    pdf_names, jats_names = (
        [_normalize_text(author.family) for author in record.authors] for record in (pdf_record, jats_record)
    )
    jats_abstract = _LATEX_CONVERTER.latex_to_text(jats_record.abstract.replace("%", ""))
    return [
        _normalize_text(pdf_record.title) == _normalize_text(expected["first_title"]),
        pdf_names == jats_names,
        _normalize_text(pdf_record.abstract) == _normalize_text(jats_abstract),
        pdf_record.doi == expected["doi"],
        pdf_record.year == expected["first_year"],
    ]


def _summarize_results(results: list[_SentenceResult]) -> list[int | float]:
    """Return the number and the recovered fraction of all sentences, then of those without a formula."""
    all_flags = [result.is_recovered for result in results]
    prose_flags = [result.is_recovered for result in results if not result.has_formula]
    return [
        len(all_flags),
        sum(all_flags) / len(all_flags),
        len(prose_flags),
        sum(prose_flags) / len(prose_flags),
    ]


def _normalize_text(text: str) -> str:
    """Return the letters and digits of `text`, case-folded and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text))).casefold()


def _extract_sentences(article: etree._ElementTree) -> Iterator[str]:
    """Yield the sentences of the body, directly from the XML so that the JATS reader cannot bias them."""
    for paragraph in article.iterfind("body//p"):
        if next(paragraph.iterancestors(*_FLOAT_TAGS), None) is None:
            yield from filter(_normalize_text, _SENTENCE_BOUNDARY_PATTERN.split(_extract_text(paragraph)))


def _extract_text(element: etree._Element) -> str:
    """Return the text of `element` without floats and nested paragraphs, and with each formula marked."""
    if element.tag in ("inline-formula", "disp-formula"):
        return _FORMULA_MARKER + _extract_formula_text(element)
    text = element.text or ""
    for child in element:
        if isinstance(child.tag, str) and child.tag not in (*_FLOAT_TAGS, "p"):
            text += _extract_text(child)
        text += child.tail or ""
    return text


def _extract_formula_text(formula: etree._Element) -> str:
    """Return `formula` as printed, with its label. A full stop before the label is repeated after it."""
    tex_element = formula.find(".//tex-math")
    if tex_element is None:
        return "".join(map(str, formula.itertext()))
    latex = (tex_element.text or "") + "".join(child.text or "" for child in tex_element)
    text = _LATEX_CONVERTER.latex_to_text(_ALIGNED_OPTION_PATTERN.sub("", latex))
    text += formula.findtext("label") or ""
    ends_sentence = text.rstrip("()0123456789 \n").endswith(".")
    return " ".join(text.split()) + (". " if ends_sentence else " ")


def _evaluate_sentences(sentences: list[str], pdf_record: Record) -> list[_SentenceResult]:
    """Return, for each of `sentences`, whether `pdf_record` has it inside one paragraph and in order.

    A sentence is in order if it is in the longest subsequence of sentences whose positions increase.
    """
    body_text = "|".join(
        _normalize_text(paragraph.text) for paragraph in pdf_record.full_text if not paragraph.caption
    )
    # For each length, the subsequence (of sentence indexes) that ends earliest, and its last position.
    subsequences: list[tuple[int, ...]] = [()]
    last_positions: list[int] = []
    for index, sentence in enumerate(sentences):
        positions = [match.start() for match in re.finditer(re.escape(_normalize_text(sentence)), body_text)]
        for position in reversed(positions):
            length = bisect_left(last_positions, position)
            last_positions[length : length + 1] = [position]
            subsequences[length + 1 : length + 2] = [(*subsequences[length], index)]
    recovered_indexes = set(subsequences[-1])
    return [
        _SentenceResult(index in recovered_indexes, _FORMULA_MARKER in sentence)
        for index, sentence in enumerate(sentences)
    ]
