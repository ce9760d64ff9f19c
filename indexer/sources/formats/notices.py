"""Reporting of the input that a reader read only in part, with one Notice per file and kind."""

import re
from collections.abc import Iterable, Iterator

from facetry.models.record import Notice

# Files that were concatenated may differ in format, and a reader reports the records that are not its own.
ANY_FORMAT_START_PATTERN = re.compile(
    r"TY  - [A-Z]|PMID- \d|%0 [A-Z]|PT [A-Z]\s*$|FN (?:Clarivate|Thomson|ISI)|RT (?:Journal|Book)\b"
    r"|@[A-Za-z]+\s*\{[^\s,]*,|<\?xml"
)
OTHER_FORMAT_REASON = "records of another format start here; import them as a file of their own"

_MAX_LISTED_COUNT = 20


class NoticeCollector:
    """Collects messages by line number, and the names of unread fields, for the file at `location`."""

    def __init__(self, location: str) -> None:
        self._location = location
        self._line_numbers_by_message: dict[str, list[int]] = {}
        self._line_number_by_unread_field: dict[str, int] = {}

    def add_message(self, message: str, line_number: int) -> None:
        """Record that `message` applies to the input that starts at `line_number`."""
        self._line_numbers_by_message.setdefault(message, []).append(line_number)

    def add_unread_fields(self, names: Iterable[str], line_number: int) -> None:
        """Record that the fields `names` of the record at `line_number` have content that was not read."""
        for name in names:
            self._line_number_by_unread_field.setdefault(name, line_number)

    def iter_notices(self) -> Iterator[Notice]:
        """Yield one Notice per message and one for all unread fields, each at its first line."""
        for message, (first, *others) in self._line_numbers_by_message.items():
            suffix = f" (also at line {_format_list(list(map(str, others)))})" if others else ""
            yield Notice(f"{self._location}, line {first}", message + suffix)
        if unread_fields := self._line_number_by_unread_field:
            yield Notice(
                f"{self._location}, line {min(unread_fields.values())}",
                f"these fields have content that was not read: {_format_list(sorted(unread_fields))}",
            )


def _format_list(items: list[str]) -> str:
    """Return the first of `items` separated by commas, and the count of the others."""
    omitted_count = len(items[_MAX_LISTED_COUNT:])
    return ", ".join(items[:_MAX_LISTED_COUNT]) + (f" and {omitted_count:,} more" if omitted_count else "")
