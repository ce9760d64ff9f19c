"""Conversion between URL parameters and structs whose fields are those parameters.

A field's parameter name is its encoded name, so `msgspec.field(name=...)` renames it. A tuple field is a
repeatable parameter. Commands convert their options to parameters, and so share the pages' validation.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, get_args, get_origin
from urllib.parse import quote

import msgspec
from msgspec import Struct, structs

from facetry.errors import InputError
from facetry.text.normalization import remove_control_characters

Parameters = list[tuple[str, str]]

MAX_QUOTED_LENGTH = 40  # characters of an invalid value that an error message repeats
_DESCRIPTION_BY_TYPE: dict[Any, str] = {
    bool: "true or false",
    int: "a whole number",
    int | None: "a whole number",
}


def strip_value(value: str) -> str:
    """Return `value` without control characters or surrounding whitespace, and with line breaks as LF."""
    if value.isprintable():
        return value.strip()
    return "\n".join(remove_control_characters(value).strip().replace("\x1f", " ").splitlines())


def decode_parameters[T: Struct](
    struct_type: type[T],
    parameters: Iterable[tuple[str, str]],
    *,
    normalize: Callable[[str], str] = strip_value,
    descriptions: Mapping[str, str] | None = None,
) -> T:
    """Return a `struct_type` built from `parameters`, or raise `InputError` for a value of the wrong type.

    Unknown parameters and values that are empty after `normalize` are ignored. A tuple field takes every
    distinct value, and any other field the last. `descriptions` gives, by parameter name, the text that
    follows "must be" in the error message.
    """
    fields = _get_fields(struct_type)
    values_by_name: dict[str, list[str]] = defaultdict(list)
    for name, raw_value in parameters:
        if name in fields and (value := normalize(raw_value)):
            values_by_name[name].append(value)
    arguments = {
        fields[name].name: _convert_values(fields[name], values, (descriptions or {}).get(name))
        for name, values in values_by_name.items()
    }
    return struct_type(**arguments)


def encode_parameters(struct: Struct, names: Iterable[str] | None = None) -> Parameters:
    """Return the parameters for the fields of `struct` that differ from their defaults.

    `names` selects and orders the parameters. By default all are encoded, in the order of the fields.
    """
    parameters: Parameters = []
    for name, attribute, default in _list_defaults(type(struct), None if names is None else tuple(names)):
        if (value := getattr(struct, attribute)) != default:
            parameters += _encode_value(name, value)
    return parameters


def encode_options(options: Mapping[str, object]) -> Parameters:
    """Return a command's `options`, keyed by parameter name, as parameters. None is omitted."""
    return [parameter for name, value in options.items() for parameter in _encode_value(name, value)]


@cache
def _get_fields(struct_type: type[Struct]) -> dict[str, structs.FieldInfo]:
    """Return the fields of `struct_type` by parameter name."""
    return {field.encode_name: field for field in structs.fields(struct_type)}


@cache
def _list_defaults(struct_type: type[Struct], names: tuple[str, ...] | None) -> list[tuple[str, str, Any]]:
    """Return (parameter name, attribute, default) for `names`. Cached, since every link needs them."""
    fields = _get_fields(struct_type)
    return [(name, fields[name].name, fields[name].default) for name in (fields if names is None else names)]


def _convert_values(field: structs.FieldInfo, values: Sequence[str], description: str | None) -> Any:
    """Return the value of `field` for its parameter's `values`."""
    if get_origin(field.type) is tuple:
        return tuple(dict.fromkeys(values))
    try:
        return msgspec.convert(values[-1], field.type, strict=False)
    except msgspec.ValidationError:
        expected = description or _DESCRIPTION_BY_TYPE.get(field.type) or " or ".join(get_args(field.type))
        actual = values[-1][:MAX_QUOTED_LENGTH]
        raise InputError(f"`{field.encode_name}` must be {expected}, not {actual!r}.") from None


def _encode_value(name: str, value: object) -> Parameters:
    """Return one parameter for `value`, one for each item of a tuple, or none for None."""
    if isinstance(value, tuple):
        return [(name, str(item)) for item in value]
    if value is None:
        return []
    return [(name, str(value).lower() if isinstance(value, bool) else str(value))]


def quote_path(text: str) -> str:
    """Return `text` percent-encoded. Slashes stay, unless a browser or proxy would normalize the path."""
    return quote(text, safe=":" if {"", ".", ".."}.intersection(text.split("/")) else "/:")
