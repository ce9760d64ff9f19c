"""Streaming XML parsing, one record at a time, without external entities or network access."""

import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from lxml import etree

from facetry import limits
from facetry.errors import InputError
from facetry.text.elements import convert_content_to_text
from facetry.text.elements import get_local_name as get_local_name

Element = etree._Element

SAFE_PARSER_OPTIONS: dict[str, Any] = {
    "resolve_entities": "internal",
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}
LANGUAGE_ATTRIBUTE = "{http://www.w3.org/XML/1998/namespace}lang"
_CHUNK_SIZE = 1 << 16


def iter_elements(stream: BinaryIO, *local_names: str) -> Iterator[Element]:
    """Yield each outermost element with one of `local_names`. It is cleared when the next is requested."""
    tags = [f"{{*}}{name}" for name in local_names]
    parser: Any = etree.XMLPullParser(events=("end",), tag=tags, **SAFE_PARSER_OPTIONS)
    chunk, record_size, error_message = stream.read(_CHUNK_SIZE).lstrip(), 0, ""
    while True:
        try:
            parser.feed(chunk) if chunk else parser.close()
        except etree.XMLSyntaxError as error:
            error_message = error.msg
        for _, element in parser.read_events():
            if next(element.iterancestors(*tags), None) is None:
                yield element
                record_size = 0
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
        # A pull parser only logs an undefined or external entity, and raises nothing.
        if error_message := error_message or "".join(
            error.message for error in parser.feed_error_log.filter_from_errors()
        ):
            raise InputError(f"it is not well-formed XML: {error_message[:200]}")
        if not chunk:
            return
        record_size += len(chunk)
        if record_size > limits.MAX_RECORD_SIZE:
            raise limits.make_record_size_error()
        chunk = stream.read(_CHUNK_SIZE)


def find_all(element: Element, path: str) -> list[Element]:
    """Return the elements at `path` below `element`, in any namespace."""
    return element.findall(re.sub(r"(^|/)(?=\w)", r"\1{*}", path))


def find_texts(element: Element, *paths: str) -> list[str]:
    """Return the text of each element at each of `paths` below `element`, in any namespace."""
    return [get_text(match) for path in paths for match in find_all(element, path)]


def find_joined_text(element: Element, *paths: str) -> str:
    """Return the concatenated text of the elements at `paths` below `element`, or "" if there are none."""
    return "".join(find_texts(element, *paths))


def get_text(element: Element) -> str:
    """Return the text inside `element`, with its inline markup and MathML converted to Unicode."""
    return convert_content_to_text(element)


def format_location(element: Element, location: str, record_number: int) -> str:
    """Return `location` with the line of `element` and `record_number`, since a file may be one long line."""
    return f"{location}, line {element.sourceline}, record {record_number}"
