"""Reader for JATS articles, alone or in sets, from PubMed Central and from publishers."""

import datetime
import html
import re
from collections.abc import Iterator
from html.entities import html5
from typing import BinaryIO, cast

from lxml import etree

from facetry import limits
from facetry.errors import InputError
from facetry.models.record import Author, Paragraph, SourceEntry
from facetry.text.elements import convert_content_to_text
from facetry.text.normalization import normalize_line
from indexer.sources.formats.sections import ABSTRACT_LABEL_PATTERN, SECTION_SEPARATOR, format_section_path
from indexer.sources.formats.xml.reader import (
    LANGUAGE_ATTRIBUTE,
    Element,
    format_location,
    get_local_name,
    iter_elements,
)
from indexer.sources.metadata.authors import make_author, parse_author_names
from indexer.sources.metadata.licenses import find_stated_license
from indexer.sources.record_builder import build_record

# Raw field -> its paths under <article-meta>, best first.
_PATHS_BY_FIELD = {
    "title": "title-group/article-title title-group/trans-title-group/trans-title",
    "doi": "article-id[@pub-id-type='doi']",
    "pmid": "article-id[@pub-id-type='pmid']",
    "pmcid": "article-id[@pub-id-type='pmc'] article-id[@pub-id-type='pmcid']",
    "arxiv": "article-id[@pub-id-type='arxiv'] article-id[@pub-id-type='arXiv']",
    "journal": "../journal-meta//journal-title ../journal-meta//abbrev-journal-title",
    "volume": "volume",
    "issue": "issue",
    "first_page": "fpage elocation-id",
    "last_page": "lpage",
    "keywords": "kwd-group//kwd",
}
# Types of publication date, best first. The other types say when an archive received or released the article.
_PUBLICATION_DATE_TYPES = (
    "epub",
    "pub",
    "electronic",
    "ppub",
    "epub-ppub",
    "print",
    "publication",
    "collection",
    "",
)
_RETRACTION_PATH = "related-article[@related-article-type='retraction-forward']"
_NON_TOPICAL_SUBJECT_PATTERN = re.compile(
    r"\d\d|^research$|\b(?:article|paper|report|letter|review|communication)s?$|^original ", re.I
)
_FLOAT_TAGS = {"fig", "fig-group", "table-wrap", "table-wrap-group"}
_IGNORED_TAGS = {
    "fn",
    "fn-group",
    "ref-list",
    "object-id",
    "alt-text",
    "long-desc",
    "permissions",
    "array",
    "media",
}
_IGNORED_TAGS |= {"supplementary-material", "graphic", "inline-graphic", "index-term", "contrib-group"}
_DOI_NOTE_PATTERN = re.compile(r"DOI: ?\S+")
_CDATA_INSTRUCTION_PATTERN = re.compile(rb"<\?CDATA\s((?:[^?<]|\?(?!>)|<(?!\?))*+)\?>")
_ENTITY_PATTERN = re.compile(rb"&([A-Za-z]\w{1,30};)")
_ARTICLE_END_TAG = b"</article>"


def read_jats(stream: BinaryIO, location: str) -> Iterator[SourceEntry]:
    """Yield an entry for each <article> of `stream`. Raise InputError if it has none."""
    article_number, source = 0, cast(BinaryIO, _PreprocessedStream(stream))
    for article_number, article in enumerate(iter_elements(source, "article"), 1):
        yield _convert_article(article, format_location(article, location, article_number))
    if not article_number:
        raise InputError("it holds no article")


class _PreprocessedStream:
    """Applies `_expand_entities` to a stream. Reads end with an article, so that no entity is split."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._buffer = stream, bytearray()

    def read(self, size: int) -> bytes:
        """Return one or more complete articles, or the rest of the stream. The result may exceed `size`."""
        end = -1
        while end < 0 and len(self._buffer) <= limits.MAX_RECORD_SIZE and (chunk := self._stream.read(size)):
            self._buffer += chunk
            search_start = max(len(self._buffer) - len(chunk) - len(_ARTICLE_END_TAG) + 1, 0)
            end = self._buffer.rfind(_ARTICLE_END_TAG, search_start)
        data = bytes(self._buffer[: end + len(_ARTICLE_END_TAG)] if end >= 0 else self._buffer)
        del self._buffer[: len(data)]
        return _expand_entities(data)


def _expand_entities(data: bytes) -> bytes:
    """Return `data` with the DTD's named entities as numeric ones, since the DTD is never fetched.

    TeX in <?CDATA ...?> processing instructions, which the parser would drop, becomes text.
    """

    def to_numeric_entity(entity: re.Match[bytes]) -> bytes:
        return (
            b"".join(b"&#%d;" % ord(character) for character in html5.get(entity[1].decode(), ""))
            or entity[0]
        )

    data = _CDATA_INSTRUCTION_PATTERN.sub(
        lambda tex: html.escape(tex[1].decode("latin-1")).encode("latin-1"), data
    )
    parts = re.split(rb"(<!\[CDATA\[(?:[^\]]|\](?!\]>))*+(?:\]\]>)?)", data)
    parts[::2] = [_ENTITY_PATTERN.sub(to_numeric_entity, part) for part in parts[::2]]
    return b"".join(parts)


def _convert_article(article: Element, location: str) -> SourceEntry:
    """Return the record or rejection for `article`, whose namespaces are removed in place."""
    for element in article.iter("{*}*"):
        element.tag = get_local_name(element)
    metadata = next(article.iterfind("front/article-meta"), etree.Element("article-meta"))
    raw_fields = {
        field: [_get_line(element) for path in paths.split() for element in metadata.iterfind(path)]
        for field, paths in _PATHS_BY_FIELD.items()
    }
    if raw_fields["title"] and (subtitle := _find_text(metadata, "title-group/subtitle")):
        raw_fields["title"][0] = f"{raw_fields['title'][0].rstrip(':')}: {subtitle}"
    abstracts = sorted(metadata.iterfind("abstract"), key=_is_secondary_abstract)
    raw_fields["abstract"] = list(map(_format_abstract, abstracts))
    raw_fields["subjects"] = _get_subjects(metadata)
    raw_fields["date"] = _get_dates(metadata)
    raw_fields["language"] = [article.get(LANGUAGE_ATTRIBUTE, "")]
    raw_fields["publication_types"] = [article.get("article-type", "").replace("-", " ").capitalize()]
    raw_fields["retracted"] = [str(metadata.find(_RETRACTION_PATH) is not None)]
    raw_fields["license"] = list(_iter_licenses(metadata))
    authors = [
        _parse_author(contributor)
        for contributor in metadata.iterfind("contrib-group/contrib")
        if contributor.get("contrib-type", "author") == "author"
    ]
    paragraphs = [
        paragraph
        for path in ("body", "back//app", "floats-group", "floats-wrap")
        for element in article.iterfind(path)
        for paragraph in _iter_paragraphs(element, [])
    ]
    return build_record(raw_fields, location, authors, paragraphs)


def _find_text(element: Element, path: str) -> str:
    """Return the text of the first element at `path` below `element`, or ""."""
    return next(map(_get_line, element.iterfind(path)), "")


def _iter_licenses(metadata: Element) -> Iterator[str]:
    """Yield the URLs and stated names of the article's licences, except those that are not yet in force."""
    today = datetime.date.today().isoformat()
    for element in metadata.iterfind("permissions/license"):
        references = element.findall("license_ref")
        if all(part.get("start_date", "") <= today for part in references):
            yield element.get("{http://www.w3.org/1999/xlink}href", "")
            yield from map(_get_line, references)
            yield element.get("license-type", "")
            yield find_stated_license([_get_line(element)])


def _get_subjects(metadata: Element) -> list[str]:
    """Return the article's subjects, without codes and journal sections like "Original Paper"."""
    subjects = map(_get_line, metadata.iterfind("article-categories//subject"))
    return [subject for subject in subjects if not _NON_TOPICAL_SUBJECT_PATTERN.search(subject)]


def _get_dates(metadata: Element) -> list[str]:
    """Return the publication dates as text, best first; without any, the history dates in reverse."""
    typed_dates = [
        (date.get("pub-type") or date.get("date-type") or "", date) for date in metadata.iterfind("pub-date")
    ]
    dates = [
        date
        for preferred_type in _PUBLICATION_DATE_TYPES
        for date_type, date in typed_dates
        if date_type == preferred_type
    ]
    dates = dates or [date for _, date in typed_dates] or metadata.findall("history/date")[::-1]
    return [" ".join(_find_text(date, part) for part in ("year", "month", "day")) for date in dates]


def _parse_author(contributor: Element) -> Author:
    """Return the person or collaboration that a <contrib> element names; an empty Author if it names none."""
    if group := _find_text(contributor, "collab") or _find_text(contributor, "collab-alternatives/collab"):
        return Author(group)
    for name in contributor.iter("name", "string-name"):
        if not len(name):
            return next(iter(parse_author_names([_get_line(name)])), Author(""))
        return make_author(*(_find_text(name, part) for part in ("surname", "given-names", "suffix")))
    return Author("")


def _is_secondary_abstract(abstract: Element) -> bool:
    """Return True for a teaser, a digest, a graphical abstract or the like."""
    return abstract.get("abstract-type", "").lower() not in ("", "abstract", "structured", "main")


def _format_abstract(abstract: Element) -> str:
    """Return the text of `abstract` with one line per paragraph. A section starts with "LABEL: "."""
    lines, previous_label = [], ""
    for paragraph in _iter_paragraphs(abstract, []):
        label = paragraph.section.rpartition(SECTION_SEPARATOR)[2].upper()
        if not paragraph.caption:
            starts_section = label != previous_label and not ABSTRACT_LABEL_PATTERN.fullmatch(label)
            lines.append(f"{label}: {paragraph.text}" if starts_section and label else paragraph.text)
            previous_label = label
    return "\n".join(lines) if len(abstract) else _get_line(abstract)


def _iter_paragraphs(element: Element, headings: list[str]) -> Iterator[Paragraph]:
    """Yield the paragraphs and captions of `element`, which is under `headings`.

    A list or a formula stays in the paragraph that holds it. A figure's caption follows that paragraph.
    """
    if element.tag in _FLOAT_TAGS:
        caption = normalize_line(f"{_find_text(element, 'label')} {_find_text(element, 'caption')}")
        if _find_text(element, "caption"):
            yield Paragraph(caption, format_section_path(headings), caption=True)
    elif element.tag in ("p", "list", "def-list"):
        if text := _get_line(element):
            yield Paragraph(text, format_section_path(headings))
    elif element.tag not in _IGNORED_TAGS:
        headings = [*headings, _find_text(element, "title").rstrip(":.")]
        for child in element:
            yield from _iter_paragraphs(child, headings)
        return
    for nested_float in element.iterdescendants(*_FLOAT_TAGS):
        if (
            element.tag not in _IGNORED_TAGS
            and next(nested_float.iterancestors(element.tag, *_FLOAT_TAGS)) is element
        ):
            yield from _iter_paragraphs(nested_float, headings)


def _get_line(element: Element) -> str:
    """Return the text of `element` as one line; "" for a paragraph that only states a DOI."""
    text = normalize_line(convert_content_to_text(element, _convert_special_element))
    return "" if element.tag == "p" and _DOI_NOTE_PATTERN.fullmatch(text) else text


def _convert_special_element(element: Element) -> str | None:
    """Return "" for a note, a figure or an equation number, the text of a paragraph, and otherwise None."""
    if element.tag in _IGNORED_TAGS or element.tag in _FLOAT_TAGS:
        return ""
    if element.tag == "xref" and element.get("ref-type") in ("fn", "author-notes", "aff", "corresp"):
        return ""
    if element.tag == "label" and next(element.iterancestors()).tag == "disp-formula":
        return ""
    return f" {_get_line(element)} " if element.tag == "p" else None
