"""Reader for BibTeX and biblatex."""

import json
import logging
import re
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from typing import BinaryIO

import bibtexparser
from bibtexparser import model
from bibtexparser.middlewares.names import split_multiple_persons_names

from facetry import limits
from facetry.models.record import Author, Rejection, SourceEntry
from facetry.text.bibtex import convert_bibtex_to_text, convert_tex_name
from facetry.text.encoding import iter_lines, open_text
from indexer.sources.formats.notices import ANY_FORMAT_START_PATTERN, OTHER_FORMAT_REASON, NoticeCollector
from indexer.sources.metadata.authors import make_author, parse_author_names
from indexer.sources.metadata.journal_macros import expand_journal_macro
from indexer.sources.record_builder import build_record, find_labelled_identifiers, split_terms

# Parse failures are reported as rejections instead.
logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)

# Raw field -> its BibTeX fields, best first.
_TEXT_FIELDS = {
    "abstract": "abstract",
    "date": "year date",
    "month": "month",
    "journal": "journal journaltitle booktitle",
    "volume": "volume",
    "issue": "number issue",
    "pages": "pages page eid art_number article-number articleno",
    "language": "language langid",
    "notes": "note annote comment",
}
_VERBATIM_FIELDS = {
    "doi": "doi",
    "pmid": "pmid pubmed_id pubmed-id pubmedid pubmed",
    "pmcid": "pmcid pmc",
    "url": "url adsurl",
}
_READ_FIELDS = frozenset(
    " ".join(
        [
            *_TEXT_FIELDS.values(),
            *_VERBATIM_FIELDS.values(),
            "@type @key title subtitle chapter issuetitle author editor collaboration crossref howpublished",
            "arxivid arxiv eprint archiveprefix eprinttype author_keywords keywords keyword keywords-plus",
            "primaryclass type document_type",
        ]
    ).split()
)
# The standard fields, and those of common exporters, that no Record field corresponds to.
_ROUTINE_FIELD_PATTERN = re.compile(
    r"(?:abbrev|acm|added|ads|affiliation|annotat|author-email|bdsk|bib|book|cite|correspondence|date-|editor"
    r"|event|funding|index|inter|intra|journal-|langid|main|mendeley|number-of|orcid|orig|related|research"
    r"|series|short|sort|usage|web-of).*"
    r"|address|afterword|chemicals_cas|coden|commentator|copyright|da|day|doc-delivery-number|edition|e?issn"
    r"|entryset|eprintclass|file|foreword|groups|holder|institution|introduction|isbn|issue_date|key|label"
    r"|lccn|location|numpages|oa|options|organization|owner|page_count|pagetotal|pagination|part|pdf|priority"
    r"|publication_stage|publisher|references|reportnumber|rights|school|source|sponsors"
    r"|times-cited|timestamp|translator|unique-id|urldate|venue|version|volumes"
)
_INHERITED_FIELDS = ("year", "date", "month", "author")
_BLOCK_START_PATTERN = re.compile(r"\s*@\s*[A-Za-z]+\s*[{(]")
_ENTRY_START_PATTERN = re.compile(r"(?=@[A-Za-z]+ ?\{[^\s,{}]*,)")
_MAIN_FIELDS = ("title", "author", "abstract", "journal", "year", "doi")
_STRAY_FIELD_PATTERN = re.compile(rf"(?mi)^[ \t]*(?:{'|'.join(_MAIN_FIELDS)})\s*=")
_VALUE_TOKEN_PATTERN = re.compile(r'\\.|[{}"#=]', re.S)
_COMMENTED_OUT_PATTERN = re.compile(r"\s*%\s*(?:@|[\w-]+\s*=|\}\s*$)")
_SYNTAX_ERROR = "the entry is not valid BibTeX; look for a missing brace, quotation mark, comma or @ line"

# Field name in lower case -> value, with the entry's type and key under "@type" and "@key".
BibtexFields = dict[str, str]


def read_bibtex(stream: BinaryIO, location: str) -> Iterator[SourceEntry]:
    """Yield the entries of `stream`. It takes two passes, since `crossref` may name a later entry."""
    inherited_fields_by_key: dict[str, BibtexFields] = {}
    notices = NoticeCollector(location)
    with tempfile.TemporaryFile("w+") as spool_file:
        for line_number, fields in _parse_entries(stream):
            print(json.dumps([line_number, fields]), file=spool_file)
            if isinstance(fields, dict) and fields["@type"] not in ("article", "inproceedings"):
                inherited_fields = {name: fields[name] for name in _INHERITED_FIELDS if name in fields}
                inherited_fields_by_key[fields["@key"]] = inherited_fields | {
                    "booktitle": fields.get("title", "")
                }
        spool_file.seek(0)
        for line_number, fields in map(json.loads, spool_file):
            entry_location = f"{location}, line {line_number}"
            if isinstance(fields, str):
                yield Rejection(entry_location, fields)
            else:
                inherited_fields = inherited_fields_by_key.get(fields.get("crossref", "").lower(), {})
                yield _convert_entry(inherited_fields | fields, entry_location)
                notices.add_unread_fields(_find_unread_fields(fields), line_number)
    yield from notices.iter_notices()


def _find_unread_fields(fields: BibtexFields) -> list[str]:
    """Return the names of the non-empty `fields` that are neither read nor routine."""
    return [
        name
        for name in fields.keys() - _READ_FIELDS
        if fields[name] and not _ROUTINE_FIELD_PATTERN.fullmatch(name)
    ]


def _parse_entries(stream: BinaryIO) -> Iterator[tuple[int, BibtexFields | str]]:
    """Yield the line number and the fields of each entry, or the reason to reject it."""
    macros: dict[str, str] = {}
    for line_number, text in _split_blocks(stream):
        entries = list(_parse_block(text, line_number, macros))
        if all(fields != _SYNTAX_ERROR for _, fields in entries):
            yield from entries
            continue
        # In a file that was cut and joined, the next entry starts inside a line of the invalid one.
        for part in _ENTRY_START_PATTERN.split(text):
            yield from _parse_block(part, line_number, macros)
            line_number += part.count("\n")


def _parse_block(
    text: str, first_line_number: int, macros: dict[str, str]
) -> Iterator[tuple[int, BibtexFields | str]]:
    """Yield the entries of `text` as `_parse_entries` does, and add its @string definitions to `macros`."""
    for block in bibtexparser.parse_string(text, parse_stack=[]).blocks:
        line_number = first_line_number + (block.start_line or 0)
        if isinstance(block, model.ParsingFailedBlock):  # a duplicate key or field may be harmless
            block = block.ignore_error_block or block
        if isinstance(block, model.String):
            macros[block.key.lower()] = _expand_value(block.value, macros)
        elif isinstance(block, model.Entry) and not (_has_missing_comma(block) or _has_several_papers(block)):
            fields = _get_fields(block, macros)
            if block.entry_type not in ("set", "xdata") or "title" in fields:
                yield line_number, fields
        elif isinstance(block, model.ParsingFailedBlock | model.Entry) or _is_misparsed_entry(block):
            yield line_number, _SYNTAX_ERROR
        elif isinstance(block, model.ImplicitComment) and any(
            map(ANY_FORMAT_START_PATTERN.match, block.comment.split("\n"))
        ):
            yield line_number, OTHER_FORMAT_REASON


def _get_fields(entry: model.Entry, macros: dict[str, str]) -> BibtexFields:
    """Return the expanded fields of `entry`. Of a repeated field, the first value is used."""
    fields = {field.key.lower(): _expand_value(field.value, macros) for field in reversed(entry.fields)}
    if "keywords" in fields:  # IEEE and EBSCO repeat the field for each keyword
        fields["keywords"] = ";".join(
            _expand_value(field.value, macros) for field in entry.fields if field.key.lower() == "keywords"
        )
    if len(fields) < len(entry.fields):  # reported as unread
        fields |= {f"a second {name}": name for name in _find_conflicting_fields(entry)}
    return fields | {"@type": entry.entry_type.lower(), "@key": entry.key.lower()}


def _has_missing_comma(entry: model.Entry) -> bool:
    """Return True if a value of `entry` has an unquoted "=", and so includes the next field."""
    return any(_find_unquoted(field.value, "=") for field in entry.fields)


def _has_several_papers(entry: model.Entry) -> bool:
    """Return True if `entry` repeats several of its main fields, as when lines between entries are lost."""
    return len(_find_conflicting_fields(entry)) > 1


def _find_conflicting_fields(entry: model.Entry) -> list[str]:
    """Return the names of the main fields for which `entry` has different values."""
    names = [name for name, _ in {(field.key.lower(), field.value) for field in entry.fields}]
    return [name for name in _MAIN_FIELDS if names.count(name) > 1]


def _is_misparsed_entry(block: model.Block) -> bool:
    """Return True if `block` is an entry with a malformed start, which the parser returns as a comment."""
    return isinstance(block, model.ImplicitComment) and bool(_STRAY_FIELD_PATTERN.search(block.comment))


def _split_blocks(stream: BinaryIO) -> Iterator[tuple[int, str]]:
    """Yield the first line number and the text of each @-block, with commented-out lines blanked."""
    first_line_number, size, lines = 1, 0, list[str]()
    for line_number, line in enumerate(iter_lines(open_text(stream)), 1):
        if _BLOCK_START_PATTERN.match(line):
            yield first_line_number, "".join(lines)
            first_line_number, size, lines = line_number, 0, []
        size += len(line)
        if size > limits.MAX_RECORD_SIZE:
            raise limits.make_record_size_error()
        lines.append("\n" if _COMMENTED_OUT_PATTERN.match(line) else line)
    yield first_line_number, "".join(lines)


def _find_unquoted(source: str, character: str) -> list[int]:
    """Return the offsets of `character` in `source` outside braces and quotation marks."""
    offsets, depth, is_quoted = [], 0, False
    for token in _VALUE_TOKEN_PATTERN.finditer(source) if character in source else ():
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        is_quoted ^= token[0] == '"' and not depth
        if token[0] == character and not depth and not is_quoted:
            offsets.append(token.start())
    return offsets


def _expand_value(source: str, macros: dict[str, str]) -> str:
    """Return the concatenated parts of a value like `"a" # b # {c}`. An unknown macro expands to its name."""
    boundaries = [-1, *_find_unquoted(source, "#"), len(source)]
    parts = [source[start + 1 : end].strip() for start, end in pairwise(boundaries)]
    texts = [part[1:-1] if part.startswith(("{", '"')) else macros.get(part.lower(), part) for part in parts]
    if sum(map(len, texts)) > limits.MAX_RECORD_SIZE:
        raise limits.make_record_size_error()
    return "".join(texts)


def _convert_entry(fields: BibtexFields, location: str) -> SourceEntry:
    """Return the record or rejection for one entry's `fields`."""

    def get_texts(names: str) -> list[str]:
        return [convert_bibtex_to_text(fields[name]) for name in names.split() if fields.get(name)]

    def get_verbatim(names: str) -> list[str]:
        return [re.sub(r"\\url|[\\{}]", "", fields[name]) for name in names.split() if fields.get(name)]

    def get_terms(names: str, allow_commas: bool = False) -> list[str]:
        return [term for text in get_texts(names) for term in split_terms(text, allow_commas)]

    raw_fields = {field: get_texts(names) for field, names in _TEXT_FIELDS.items()}
    raw_fields |= {field: get_verbatim(names) for field, names in _VERBATIM_FIELDS.items()}
    raw_fields["title"] = [": ".join(get_texts("title subtitle")), *get_texts("chapter booktitle issuetitle")]
    raw_fields["journal"] = list(map(expand_journal_macro, raw_fields["journal"]))
    raw_fields["arxiv"] = get_verbatim("arxivid arxiv")
    eprint_archive = "".join(get_verbatim("archiveprefix eprinttype")[:1]).lower() or "arxiv"
    if eprint_field := {"arxiv": "arxiv", "pubmed": "pmid"}.get(eprint_archive):
        raw_fields[eprint_field] += get_verbatim("eprint")
    raw_fields["links"] = [
        *get_verbatim("howpublished"),
        *find_labelled_identifiers(" ".join(raw_fields["notes"]), skip_cross_references=True),
        *find_labelled_identifiers(" ".join(raw_fields["journal"])),  # "arXiv preprint arXiv:1706.03762"
    ]
    raw_fields["keywords"] = get_terms("author_keywords keywords keyword", allow_commas=True)
    raw_fields["subjects"] = get_terms("primaryclass keywords-plus")
    raw_fields["publication_types"] = get_terms("document_type type") or [fields["@type"]]
    raw_fields["groups"] = [
        f"{name.removesuffix('Collaboration').strip()} Collaboration" for name in get_texts("collaboration")
    ]
    author_list = fields.get("author") or fields.get("editor", "")
    return build_record(raw_fields, location, _parse_authors(" ".join(author_list.split())))


def _parse_authors(author_list: str) -> Iterator[Author]:
    """Yield the authors of a BibTeX `author_list`, whose names are separated by "and"."""
    for name in split_multiple_persons_names(author_list):
        # Braces group the words of an institution, or of a family name after its given names.
        if braced := re.fullmatch(r"([^{},]*?) ?\{(?!\\)([^{}]* [^{}]*)\}", name):
            yield make_author(
                re.sub("^[Tt]he ", "", convert_tex_name(braced[2])), convert_tex_name(braced[1])
            )
        elif "family=" in name:  # biblatex's extended name format
            parts = dict(re.findall(r"(\w+)=([^,]*)", convert_tex_name(name)))
            yield make_author(f"{parts.get('prefix', '')} {parts.get('family', '')}", parts.get("given", ""))
        else:
            yield from parse_author_names([name])
