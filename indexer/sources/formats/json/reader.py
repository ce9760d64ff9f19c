"""Reader for JSON Lines, and for JSON documents that hold one paper or a list of papers."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, TextIO

import msgspec

from facetry import limits
from facetry.models.record import Record, Rejection, SourceEntry
from facetry.text import encoding
from indexer.sources.formats.json.csl import convert_csl_item
from indexer.sources.formats.json.europe_pmc import convert_europe_pmc_result
from indexer.sources.formats.json.generic import convert_generic_object, find_unread_keys
from indexer.sources.formats.json.openalex import convert_openalex_work
from indexer.sources.metadata.unread_fields import make_unread_notice

# The keys that identify a schema, with its converter. Any other object is converted as a generic one.
_SCHEMAS: list[tuple[set[str], Callable[[dict[str, Any], str], SourceEntry]]] = [
    ({"authorships", "abstract_inverted_index", "display_name"}, convert_openalex_work),
    ({"issued", "container-title", "citation-key"}, convert_csl_item),
    ({"authorString", "journalInfo", "pageInfo", "pubTypeList", "inEPMC"}, convert_europe_pmc_result),
]
_ENVELOPE_KEYS = (
    "message",
    "items",
    "results",
    "data",
    "papers",
    "records",
    "articles",
    "resultList",
    "result",
)
# A JSON value that should be a paper, with its location.
type _LocatedItem = tuple[Any, str]

_VALUE_SEPARATOR_PATTERN = re.compile(r"[\s,\[\]\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)  # accepts an unescaped tab or line break inside a string


def read_json(stream: BinaryIO, location: str) -> Iterator[SourceEntry]:
    """Yield the entries of a JSON or JSON Lines `stream`, then a Notice of any keys that were not read."""
    text_stream = encoding.open_text(stream, encoding.UNICODE_ENCODINGS)
    sample = text_stream.buffer.peek().decode(text_stream.encoding, "replace")  # type: ignore[attr-defined]
    if _is_json_lines(sample):
        items = _read_json_lines(encoding.iter_lines(text_stream), location)
    else:
        items = _read_json_document(text_stream, location)
    unread_keys: dict[str, None] = {}
    for item in items:
        yield item if isinstance(item, Rejection) else _convert_item(*item, unread_keys)
    if unread_keys:
        yield make_unread_notice(
            location, "keys", unread_keys, "rename them as `facetry read` names its fields"
        )


def _is_json_lines(sample: str) -> bool:
    """Return True if `sample` has one value per line, even if its first line is malformed."""
    first_line, _, other_lines = sample.lstrip("\ufeff \t\r\n").replace("\r", "\n").partition("\n")
    first_line = first_line.strip()
    starts_document = first_line == "{" or first_line.startswith("[") or first_line.endswith("[")
    return not starts_document and re.search(r'(?m)^\ufeff? ?\{ ?"', other_lines) is not None


def _read_json_lines(lines: Iterator[str], location: str) -> Iterator[_LocatedItem | Rejection]:
    """Yield the items of each non-empty line, and a Rejection for each malformed one."""
    for line_number, line in enumerate(lines, 1):
        if line := line.strip().removesuffix(","):
            line_location = f"{location}, line {line_number}"
            try:
                value = _decode_line(line)
            except (ValueError, RecursionError) as error:
                yield Rejection(line_location, _describe_error(error))
            else:
                yield from _unwrap_items(value, line_location)


def _decode_line(line: str) -> Any:
    """Return the value of `line`. The faster decoder rejects NaN, raw tabs and lone surrogates."""
    try:
        return msgspec.json.decode(line)
    except msgspec.DecodeError, UnicodeError:
        return _DECODER.decode(line)


def _read_json_document(text_stream: TextIO, location: str) -> Iterator[_LocatedItem | Rejection]:
    """Yield the items of an array or of concatenated values, holding only one value in memory at a time."""
    buffer, offset, line_number, item_count, array_depth = "", 0, 1, 0, 0
    while True:
        separator = _VALUE_SEPARATOR_PATTERN.match(buffer, offset)[0]  # type: ignore[index]
        offset += len(separator)
        line_number += separator.count("\n")
        array_depth += separator.count("[") - separator.count("]")
        try:
            value, end = _DECODER.raw_decode(buffer, offset)
        except (ValueError, RecursionError) as error:
            error_offset = getattr(error, "pos", 0)
            is_incomplete = error_offset > len(buffer) - 20 or str(error).startswith("Unterminated")
            if is_incomplete and len(buffer) - offset > limits.MAX_RECORD_SIZE:
                raise limits.make_record_size_error() from None
            if is_incomplete and (chunk := text_stream.read(max(encoding.SAMPLE_SIZE, len(buffer) - offset))):
                buffer, offset = buffer[offset:] + chunk, 0
                continue
            if offset < len(buffer) or array_depth:
                line_number += buffer.count("\n", offset, error_offset)
                yield Rejection(
                    f"{location}, line {line_number}",
                    f"{_describe_error(error)}; nothing after this was read",
                )
            return
        if end - offset > limits.MAX_RECORD_SIZE:
            raise limits.make_record_size_error()
        item_count += 1
        yield from _unwrap_items(
            value, f"{location}, line {line_number}" + (f", item {item_count}" if array_depth else "")
        )
        offset, line_number = end, line_number + buffer.count("\n", offset, end)


def _describe_error(error: Exception) -> str:
    """Return the rejection reason for a JSON decoding `error`."""
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    cause = re.sub("(?: starting)? at$", "", str(getattr(error, "msg", error)))
    return f"it is not valid JSON ({cause})"


def _unwrap_items(value: Any, location: str) -> Iterator[_LocatedItem]:
    """Yield `value` if it is a paper, or the papers inside an API response's envelope."""
    while isinstance(value, dict) and "title" not in value and "abstract" not in value:
        payload = next(
            (value[key] for key in _ENVELOPE_KEYS if isinstance(value.get(key), dict | list)), None
        )
        if payload is None:
            break
        if isinstance(payload, list):
            yield from ((item, f"{location}, item {number}") for number, item in enumerate(payload, 1))
            return
        value = payload
    yield value, location


def _convert_item(item: Any, location: str, unread_keys: dict[str, None]) -> SourceEntry:
    """Return the record or rejection for one paper by its schema, and add to `unread_keys` what it omits."""
    if not isinstance(item, dict):
        return Rejection(location, "a paper must be a JSON object")
    schemas = _SCHEMAS if "authors" not in item else ()  # none of the schemas has this key
    convert = next(
        (convert for keys, convert in schemas if not keys.isdisjoint(item)), convert_generic_object
    )
    try:
        entry = convert(item, location)
    except msgspec.ValidationError as error:
        return Rejection(location, f"a field has the wrong type: {error}")
    except UnicodeEncodeError:
        return Rejection(location, "it holds half of a surrogate pair where a name or a number should be")
    if convert is convert_generic_object and isinstance(entry, Record):
        unread_keys |= dict.fromkeys(find_unread_keys(item, entry))
    return entry
