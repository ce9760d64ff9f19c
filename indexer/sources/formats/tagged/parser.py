"""Parsing of any tagged format into records, with a report of the input that was not read whole."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise
from typing import BinaryIO

from facetry import limits
from facetry.models.record import Record, Rejection, SourceEntry
from facetry.text.encoding import iter_lines, open_text
from indexer.sources.formats.notices import ANY_FORMAT_START_PATTERN, OTHER_FORMAT_REASON, NoticeCollector
from indexer.sources.formats.tagged.boundaries import (
    has_repeated_key_tags,
    has_several_papers,
    split_joined_records,
)
from indexer.sources.formats.tagged.syntax import TaggedField, TaggedSyntax, ValuesByTag

# Takes the tags and the location of one record.
RecordConverter = Callable[[ValuesByTag, str], SourceEntry]

_TYPOGRAPHIC_TO_ASCII = str.maketrans("\xa0–—", " --")  # a word processor substitutes these around a tag
# What exporters write between records: numbers, rules, links and a header.
_SEPARATOR_TEXT_PATTERN = re.compile(
    r"[\W\d]*$|Link to |https?://|Record #?\d|(?:Provider|Database|Content|Tagformat|Exported?)\b", re.I
)
_MAX_START_LINE_LENGTH = 60
_OVID_LINK_PREFIXES = ("Link to the Ovid", "Link to the External")
_PMID_PATTERN = re.compile(r"[1-9]\d{6,7}")
_PAGE_RANGE_PATTERN = re.compile(r"[A-Za-z]?\d{1,4} ?[-–] ?[A-Za-z]?\d{1,4}")
_TRUNCATION_MESSAGE = "the record may be cut short, since {}"
_SEVERAL_PAPERS_REASON = (
    "lines {} to {} mix the fields of several papers; the file was cut or joined there, so export it again"
)


def read_records(
    stream: BinaryIO, location: str, syntax: TaggedSyntax, convert: RecordConverter
) -> Iterator[SourceEntry]:
    """Yield the entry that `convert` returns for each record of `stream`, and then the file's notices."""
    notices = NoticeCollector(location)
    yield from _TaggedParser(location, syntax, convert, notices).iter_entries(iter_lines(open_text(stream)))
    yield from notices.iter_notices()


class _TaggedParser:
    """Groups the lines of one file into fields and records."""

    def __init__(
        self, location: str, syntax: TaggedSyntax, convert: RecordConverter, notices: NoticeCollector
    ) -> None:
        self._location, self._syntax, self._convert, self._notices = location, syntax, convert, notices
        self._known_tags = syntax.read_tags | syntax.routine_tags | syntax.custom_tags | {syntax.start_tag}
        self._fields: list[TaggedField] = []  # of the open record
        self._record_size = 0
        self._is_skipping = False  # the previous line was outside any record, and is reported

    def iter_entries(self, lines: Iterable[str]) -> Iterator[SourceEntry]:
        """Yield the entries of `lines`."""
        syntax = self._syntax
        follows_blank_line = is_other_format = is_in_value = False
        for line_number, line, is_truncated in self._split_at_record_starts(lines):
            self._record_size += len(line)
            if self._record_size > limits.MAX_RECORD_SIZE:
                raise limits.make_record_size_error()
            if is_in_value and line.startswith("  ") and not is_truncated and (text := line.strip()):
                self._fields[-1].lines.append(text)  # the most common line, and never a tag
                follows_blank_line = False
                continue
            if line.isspace():
                follows_blank_line = True
                continue
            if is_other_format or not self._fields or (follows_blank_line and not syntax.end_tag):
                if syntax.start_pattern.match(line):
                    is_other_format = False
                elif not is_other_format and self._is_other_format(line):
                    yield from self._close_record()
                    yield Rejection(f"{self._location}, line {line_number}", OTHER_FORMAT_REASON)
                    is_other_format, is_in_value = True, False
                if is_other_format:
                    self._record_size = 0
                    continue
            normalized_line = line if line.isascii() else line[:8].translate(_TYPOGRAPHIC_TO_ASCII) + line[8:]
            if match := syntax.line_pattern.match(normalized_line):
                tag = syntax.tag_by_alias.get(match[1], match[1])
                if tag == syntax.end_tag:
                    yield from self._close_record(has_end_line=True)
                else:
                    if self._fields and self._is_record_start(tag, follows_blank_line):
                        yield from self._close_record()
                    value = line[match.start(2) :].strip()
                    self._fields.append(TaggedField(tag, [value], line_number, follows_blank_line))
                is_in_value, self._is_skipping = bool(self._fields), False
            elif is_in_value and not line.startswith(_OVID_LINK_PREFIXES):
                self._fields[-1].lines.append(line.strip())
            else:
                is_in_value = False
                self._skip_line(line.strip(), line_number)
            if is_truncated and self._fields:
                yield from self._close_truncated_record()
            follows_blank_line, is_in_value = False, is_in_value and not is_truncated
        yield from self._close_record()

    def _split_at_record_starts(self, lines: Iterable[str]) -> Iterator[tuple[int, str, bool]]:
        """Yield each line's number, its text, and whether the start of another record truncates it."""
        find_start = self._syntax.start_pattern.search
        for line_number, (line, next_line) in enumerate(pairwise(chain(lines, [""])), 1):
            if (
                (match := find_start(line, len(line) - _MAX_START_LINE_LENGTH))
                and (head := line[: match.start()].rstrip("\ufeff")).strip()
                and next_line.startswith(self._syntax.second_line_prefixes)
            ):
                yield line_number, head, True
                yield line_number, line[match.start() :], False
            else:
                yield line_number, line, False

    def _is_other_format(self, line: str) -> bool:
        """Return True if `line`, which does not match the start pattern, starts another format's record."""
        match = self._syntax.line_pattern.match(line)
        is_own_start = match and self._syntax.tag_by_alias.get(match[1], match[1]) == self._syntax.start_tag
        return not is_own_start and bool(ANY_FORMAT_START_PATTERN.match(line))

    def _is_record_start(self, tag: str, follows_blank_line: bool) -> bool:
        """Return True if `tag` ends the open record. Some exporters put fields before the start tag."""
        start_tag = self._syntax.start_tag
        if tag == start_tag:
            return follows_blank_line or any(field.tag == start_tag for field in self._fields)
        return (
            follows_blank_line
            and not self._syntax.end_tag
            and tag == self._fields[0].tag
            and not self._fields[-1].follows_blank_line
        )

    def _skip_line(self, line: str, line_number: int) -> None:
        """Report `line`, which is outside any record, unless it is routine or continues a reported text."""
        if not (self._is_skipping or self._syntax.has_preamble or _SEPARATOR_TEXT_PATTERN.match(line)):
            self._notices.add_message("text outside any record was not read", line_number)
            self._is_skipping = True
        if not self._fields:
            self._record_size = 0

    def _close_truncated_record(self) -> Iterator[SourceEntry]:
        """Yield the entries of the open record, whose last line is truncated by the start of another."""
        cause = "the next record starts inside its last line"
        if self._fields[-1].tag in self._syntax.identifier_tags:  # part of one may identify another paper
            self._fields[-1].lines.clear()
            cause += ", whose identifier was left out"
        yield from self._close_record(truncation_cause=cause)

    def _close_record(self, has_end_line: bool = False, truncation_cause: str = "") -> Iterator[SourceEntry]:
        """Yield the entries of the open record: several if it turns out to hold several papers."""
        fields, syntax = self._fields, self._syntax
        self._fields, self._record_size = [], 0
        if not fields:
            return
        if syntax.end_tag and not has_end_line:
            truncation_cause = truncation_cause or f"it has no {syntax.end_tag} line"
        if not has_repeated_key_tags(fields, syntax):
            yield from self._convert_fields(fields, truncation_cause)
            return
        parts = split_joined_records(fields, syntax)
        for part, next_part in pairwise([*parts, []]):
            if has_several_papers(part, syntax):
                first, last = part[0].line_number, part[-1].line_number
                yield Rejection(f"{self._location}, line {first}", _SEVERAL_PAPERS_REASON.format(first, last))
            elif not next_part:
                yield from self._convert_fields(part, truncation_cause)
            else:
                is_complete = not syntax.end_tag and next_part[0].follows_blank_line
                yield from self._convert_fields(part, "" if is_complete else "another paper's fields follow")

    def _convert_fields(self, fields: list[TaggedField], truncation_cause: str) -> Iterator[SourceEntry]:
        """Yield the entry for `fields`, unless they are a file's header or a record's trailer."""
        tags: ValuesByTag = {}
        for field in fields:
            tags.setdefault(field.tag, []).append("\n".join(field.lines).strip())
        has_start_line = self._syntax.start_tag in tags
        if not has_start_line and self._syntax.read_tags.isdisjoint(tags):
            return
        line_number = fields[0].line_number
        entry = self._convert(tags, f"{self._location}, line {line_number}")
        yield entry
        if isinstance(entry, Record):
            if not has_start_line:
                self._notices.add_message("the record lacks its first line, and may lack more", line_number)
            if truncation_cause:
                self._notices.add_message(_TRUNCATION_MESSAGE.format(truncation_cause), line_number)
            self._notices.add_unread_fields(self._find_unread_tags(tags, entry), line_number)

    def _find_unread_tags(self, tags: ValuesByTag, record: Record) -> Iterator[str]:
        """Yield the unknown tags with content, and the custom ones that may hold what `record` lacks."""
        yield from (tag for tag in tags.keys() - self._known_tags if any(tags[tag]))
        yield from (f"a second {tag}" for tag in self._syntax.title_tags if len(set(tags.get(tag, ()))) > 1)
        for tag in self._syntax.custom_tags.intersection(tags):
            if (not record.pmid and _PMID_PATTERN.fullmatch(tags[tag][0])) or (
                not record.pages and _PAGE_RANGE_PATTERN.fullmatch(tags[tag][0])
            ):
                yield tag
