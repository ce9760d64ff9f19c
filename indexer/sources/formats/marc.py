"""Readers for MARC 21, in binary form and as MARCXML."""

import io
import re
from collections.abc import Iterator
from contextlib import redirect_stderr
from typing import BinaryIO

import pymarc
from pymarc.exceptions import PymarcException

from facetry import limits
from facetry.models.record import Rejection, SourceEntry
from indexer.sources.formats.xml.reader import Element, find_all, format_location, get_text, iter_elements
from indexer.sources.record_builder import build_record

# Raw field -> its tags, each with a subfield code, best first.
_SUBFIELDS_BY_FIELD = {
    "date": "260c 264c 269c 269a 773y 502d",
    "url": "856u",
    "links": "856u 037a 035a",
    "journal": "773t 773p",
    "volume": "773v",
    "issue": "773n",
    "pages": "773c",
    "language": "041a",
    "keywords": "653a",
    "subjects": "600a 610a 630a 650a 651a 695a",
    "publication_types": "655a",
    "notes": "500a",
}
_RECORD_TERMINATOR = b"\x1d"
_LEADER_PATTERN = re.compile(rb"(?=(\d{5})[a-z ]{3}.{4}\d{5})")
# Cataloguers end each subfield with the punctuation that introduces the next. An initial keeps its period.
_TRAILING_PUNCTUATION_PATTERN = re.compile(r"(?: ?[/:;=,]|(?<=[^\W\dA-Z])\.|(?<=[\d)\]])\.)$")


def read_marc(stream: BinaryIO, location: str) -> Iterator[SourceEntry]:
    """Yield an entry for each record of a binary MARC `stream`."""
    for record_number, data in enumerate(_split_records(stream), 1):
        record_location = f"{location}, record {record_number}"
        if data[:5] != b"%05d" % len(data):
            yield Rejection(
                record_location,
                "its length is not what its leader says; it is cut short, or was saved by an editor",
            )
            continue
        # The leader is often wrong about the encoding. MARC-8 is never valid UTF-8, unless it has escapes.
        is_utf_8 = b"\x1b" not in data and data.decode("utf-8", "ignore").encode() == data
        try:
            with redirect_stderr(io.StringIO()):  # pymarc prints warnings about indicators and subfield codes
                marc_record = pymarc.Record(data[:9] + (b"a" if is_utf_8 else b" ") + data[10:])
        except (PymarcException, ValueError, IndexError, TypeError) as error:
            yield Rejection(record_location, f"it is not valid MARC ({error})")
        else:
            yield _convert_marc_record(marc_record, record_location)


def _split_records(stream: BinaryIO) -> Iterator[bytes]:
    """Yield each record's bytes, split at terminators: a corrupt length then affects no other record."""
    remainder = b""
    while chunk := stream.read(limits.MB):
        *complete_records, remainder = (remainder + chunk).split(_RECORD_TERMINATOR)
        for data in complete_records:
            yield from _split_after_truncated_record(data.lstrip() + _RECORD_TERMINATOR)
        if len(remainder) > limits.MAX_RECORD_SIZE:
            raise limits.make_record_size_error()
    if remainder.strip(b"\r\n\0\x1a "):
        yield remainder


def _split_after_truncated_record(data: bytes) -> list[bytes]:
    """Return `data` in two parts if a complete record follows a truncated one, else in one."""
    for leader in _LEADER_PATTERN.finditer(data):
        if int(leader[1]) == len(data) - leader.start():
            return [part for part in (data[: leader.start()], data[leader.start() :]) if part]
    return [data]


def read_marcxml(stream: BinaryIO, location: str) -> Iterator[SourceEntry]:
    """Yield an entry for each <record> of a MARCXML `stream`."""
    for record_number, element in enumerate(iter_elements(stream, "record"), 1):
        yield convert_marcxml_record(element, format_location(element, location, record_number))


def convert_marcxml_record(element: Element, location: str) -> SourceEntry:
    """Return the record or rejection for a MARCXML <record> `element`."""
    marc_record = pymarc.Record()
    for control_field in find_all(element, ".//controlfield[@tag='008']"):
        marc_record.add_field(pymarc.Field("008", data=get_text(control_field)))
    for field in find_all(element, ".//datafield"):
        subfields = [pymarc.Subfield(subfield.get("code", ""), get_text(subfield)) for subfield in field]
        if re.fullmatch(r"[0-9]{3}", field.get("tag", "")):
            marc_record.add_field(pymarc.Field(field.get("tag", ""), subfields=subfields))
    return _convert_marc_record(marc_record, location)


def _convert_marc_record(marc_record: pymarc.Record, location: str) -> SourceEntry:
    """Return the record or rejection for a parsed `marc_record`."""

    def get_values(subfield_names: str) -> list[str]:
        return [
            _TRAILING_PUNCTUATION_PATTERN.sub("", value.strip())
            for name in subfield_names.split()
            for field in marc_record.get_fields(name[:3])
            for value in field.get_subfields(name[3])
        ]

    raw_fields = {field: get_values(names) for field, names in _SUBFIELDS_BY_FIELD.items()}
    fixed_length_data = "".join(field.data or "" for field in marc_record.get_fields("008"))
    raw_fields["date"].append(fixed_length_data[7:11])
    raw_fields["language"] = [code[:3] for code in (fixed_length_data[35:38], *raw_fields["language"])]
    main_title = ": ".join(get_values("245a 245b") or get_values("245k"))
    raw_fields["title"] = [". ".join([main_title, *get_values("245n 245p")])]
    raw_fields["abstract"] = [
        "\n".join(part for field in marc_record.get_fields("520") for part in field.get_subfields("a", "b"))
    ]
    raw_fields["authors"] = get_values("100a 700a")
    raw_fields["groups"] = get_values("110a 111a 710g") or (
        [] if raw_fields["authors"] else get_values("710a 711a")
    )
    for field in marc_record.get_fields("024"):
        scheme = "".join(field.get_subfields("2")).lower()
        if scheme in ("doi", "pmid", "arxiv"):
            raw_fields.setdefault(scheme, []).extend(field.get_subfields("a"))
    raw_fields["doi"] = raw_fields.get("doi", []) + get_values("773a")
    return build_record(raw_fields, location)
