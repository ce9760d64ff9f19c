"""The registry of file formats, and detection of a file's format from the start of its content."""

import re
from collections.abc import Iterator, Mapping
from importlib import import_module

from facetry.errors import InputError
from facetry.models.record import Notice, SourceEntry
from facetry.text.encoding import (
    COMMON_ENCODINGS,
    UNICODE_ENCODINGS,
    SourceStream,
    detect_encoding,
    read_sample,
)
from facetry.text.normalization import ANSI_COLOR_PATTERN
from indexer.sources.formats.column_mapping import has_table_header
from indexer.sources.formats.reference_lists import describe_reference_list


def _make_xml_signature(root_names: str) -> str:
    """Return a regular expression for an XML document whose root element matches `root_names`."""
    prolog = r"\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>"
    return rf"(?s)\A(?:{prolog})*+<(?:[\w.-]+:)?(?:{root_names})[\s>/]"


# Reader, as "module.function" -> its signature. A reader takes a stream and its location, and yields entries.
FORMATS = {
    "pdf.read_pdf": r"\A\s*%PDF-",
    "table.read_workbook": r"\APK\x03\x04|\A\ufffd+\x11\u0871\x1a",
    "marc.read_marc": r"\A\s*\d{5}[a-z ]{3}.{4}\d{5}.{7}\w{3}\d{9}",
    "xml.pubmed_xml.read_pubmed_xml": _make_xml_signature(
        "PubmedArticleSet|PubmedBookArticleSet|PubmedArticle|PubmedBookArticle|MedlineCitation(?:Set)?"
    ),
    "xml.jats.read_jats": _make_xml_signature("article|pmc-articleset"),
    "xml.arxiv_atom.read_arxiv_atom": _make_xml_signature("feed"),
    "xml.oai_pmh.read_oai_pmh": _make_xml_signature("OAI-PMH"),
    "marc.read_marcxml": _make_xml_signature("collection|record|searchRetrieveResponse"),
    "xml.endnote_xml.read_endnote_xml": _make_xml_signature("xml") + r"\s*<records",
    "xml.zotero_rdf.read_zotero_rdf": _make_xml_signature("RDF") + r".*?<\w+:itemType>",
    "json.reader.read_json": r'\A\s*(?:\[\s*[{\]]|\{\s*["}])',
    "tagged.ris.read_ris": r"(?m)^ *TY {1,3}- ?",
    "tagged.medline.read_medline": r"(?m)^(?:PMID- ?\d|OWN - )",
    "tagged.wos.read_wos": r"(?m)\A\s*FN .*\nVR |^PT [A-Z] *\n\n?[A-Z]{2} ",
    "tagged.ris.read_endnote": r"(?m)^%0 [A-Z]",
    "tagged.ris.read_refworks": r"(?m)^RT [A-Z][A-Za-z ,/]+\n\n?[A-Z][A-Z0-9] ",
    "tagged.ovid.read_ovid": r"(?m)^<\d+\.? ?> *\n\n?(?:[A-Z]{2} {1,2}- |[A-Z][A-Za-z ]+\n\n?[ \t]+\S)",
    "bibtex.read_bibtex": r"(?mi)^[ \t]*@[a-z]+\s*[{(]\s*+[^\n,=]{0,200}+\s*[,=]",
}
# Reader -> the signature of a file in which no record has its first line.
_FALLBACK_SIGNATURES = {
    "tagged.ris.read_ris": r"(?m)^[A-Z][A-Z0-9]  - .*\n+ER  -",
    "tagged.ris.read_endnote": r"\A\s*(?:%[A-Z] .*\n){3}",
}
# Used when no signature matches: a first line may be corrupt, and plain text has no signature.
_FILE_NAME_PATTERNS = {
    "table.read_delimited": re.compile(r"\.(?:csv|tsv|tab)(?:\.\w{2,3})?$", re.I),
    "json.reader.read_json": re.compile(r"\.(?:jsonl?|ndjson)(?:\.\w{2,3})?$", re.I),
    "text.read_text": re.compile(r"\.(?:txt|text)(?:\.\w{2,3})?$", re.I),
}
_MARKDOWN_NAME_PATTERN = re.compile(r"\.(?:md|markdown)$", re.I)
_EXPORT_HINT = "export it as RIS, BibTeX or CSV"
# Signature of an unsupported file -> the reason to give for rejecting it.
_UNSUPPORTED_FORMATS = {
    r"\A\s*\Z": "the file is empty",
    _make_xml_signature("eSearchResult"): (
        "it is a list of PubMed ids without their records; use `facetry harvest pubmed`"
    ),
    _make_xml_signature("html|HTML") + r"|(?i:\A\s*<!doctype html)": (
        "it is a web page, not an export; download it again"
    ),
    r"(?m)^TI(?:  -|:) |\AScopus\nEXPORT DATE|\A\s*1[.:] (?s:.*)\bPMID: \d": (
        f"it is a printout; {_EXPORT_HINT}"
    ),
    r"\A\s*<\?xml": f"it is XML of a kind that Facetry does not read; {_EXPORT_HINT}",
}
# Prefixes of the readers whose formats are binary or declare their encoding.
_SELF_DECODING_READERS = ("pdf.", "xml.", "marc.", "table.read_workbook")
_DETECTION_SAMPLE_SIZE = 1 << 18


def read_stream(
    stream: SourceStream, location: str, column_overrides: Mapping[str, str], encoding: str | None
) -> Iterator[SourceEntry]:
    """Yield the entries of `stream`. Raise InputError for an unsupported format.

    `encoding` is that of a text file that is not Unicode, or None to detect it.
    """
    sample = read_sample(stream)
    reader_name = detect_format(sample, location, column_overrides)
    if not reader_name.startswith(_SELF_DECODING_READERS):
        candidates = UNICODE_ENCODINGS if reader_name.startswith("json.") else COMMON_ENCODINGS
        stream.encoding, doubtful_word = detect_encoding(sample, candidates, encoding)
        if doubtful_word:
            yield Notice(
                location,
                f'it is not UTF-8, and was read as {stream.encoding}, which gives "{doubtful_word[:40]}"; '
                "if that is garbled, name the encoding with --encoding",
            )
    module_name, _, function_name = reader_name.rpartition(".")
    reader = getattr(import_module(f"{__name__}.{module_name}"), function_name)
    options = {"column_overrides": column_overrides} if module_name == "table" else {}
    yield from reader(stream, location, **options)


def detect_format(sample: bytes, file_name: str, column_overrides: Mapping[str, str]) -> str:
    """Return the reader, as "module.function", for a file that starts with `sample`, or raise InputError."""
    text = sample[:_DETECTION_SAMPLE_SIZE].decode(detect_encoding(sample, UNICODE_ENCODINGS).name, "replace")
    text = ANSI_COLOR_PATTERN.sub("", text)
    return _detect_format(re.sub(r"\r\n?", "\n", text).lstrip("\ufeff"), file_name, column_overrides)


def _detect_format(text: str, file_name: str, column_overrides: Mapping[str, str]) -> str:
    """Return the reader, as "module.function", for a file that starts with `text`."""
    # The earliest signature decides, since a cell or a note may quote another format.
    matches = [
        (match.start(), name) for name, signature in FORMATS.items() if (match := re.search(signature, text))
    ]
    offset, reader_name = min(matches, key=lambda match: match[0], default=(len(text), ""))
    if offset and _MARKDOWN_NAME_PATTERN.search(file_name):  # Markdown often ends with a BibTeX citation
        return "text.read_text"
    if has_table_header(text[:offset], column_overrides):
        return "table.read_delimited"
    if reader_name:
        return reader_name
    for reader_name, signature in _FALLBACK_SIGNATURES.items():
        if re.search(signature, text):
            return reader_name
    for signature, reason in _UNSUPPORTED_FORMATS.items():
        if re.search(signature, text):
            raise InputError(reason)
    for reader_name, pattern in _FILE_NAME_PATTERNS.items():
        if pattern.search(file_name):
            if reader_name == "text.read_text" and (description := describe_reference_list(text)):
                raise InputError(f"it is {description}, not the text of one paper; {_EXPORT_HINT}")
            return reader_name
    raise InputError(f"its format is not one that Facetry reads; {_EXPORT_HINT}")
