"""Explains an error that comes from an unquoted exclusion, which click reads as an option: `axion -wimp`."""

import re
from collections.abc import Iterable
from itertools import takewhile

import click

_EXCLUDED_WORD_PATTERN = re.compile(r"-[^\W\d]\S+")
_VALUE_OPTIONS = ("-c", "-f")  # the short options that take the rest of an argument as their value


def build_quoting_hint(error: click.ClickException, arguments: Iterable[str]) -> str:
    """Return advice on quoting if one of `arguments` looks like an exclusion and caused `error`, else ""."""
    for argument in filter(_EXCLUDED_WORD_PATTERN.fullmatch, takewhile("--".__ne__, arguments)):
        option, value = argument[:2], argument[2:]
        advice = f'To exclude the word, quote the whole query: "WORD {argument}".'
        if option in _VALUE_OPTIONS:
            if f"named {value!r}" in error.format_message():  # an unknown collection or facet
                return f"{argument} was read as the option {option} with the value {value!r}. {advice}"
        elif isinstance(error, click.NoSuchOption) and error.option_name == f"-{argument.lstrip('-h')[:1]}":
            return f"{argument} was read as an option. {advice}"  # -h is a flag, so -halo fails at -a
    return ""
