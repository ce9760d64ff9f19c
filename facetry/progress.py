"""Messages and progress reports. They go to stderr, so that stdout carries only data.

By default they are text and progress bars. A parent process that sets EVENTS_VARIABLE receives JSON Lines
instead, and reads them with `parse_events`.
"""

import os
import sys
import threading
from collections.abc import Iterable
from typing import Any, NoReturn

import msgspec
from msgspec import Struct
from tqdm import tqdm

EVENTS_VARIABLE = "FACETRY_PROGRESS_EVENTS"  # set by /admin for its jobs; not a user setting

# Minimum time between two updates of a progress report, by destination.
TERMINAL_INTERVAL_SECONDS = 0.2
EVENT_INTERVAL_SECONDS = 2.0
LOG_INTERVAL_SECONDS = 5.0

# The default is a multiprocessing lock, which starts a resource tracker process and leaks after `kill -9`.
tqdm.set_lock(threading.RLock())


class MessageEvent(Struct, frozen=True, tag="message"):
    """A message for the user."""

    text: str


class ProgressEvent(Struct, frozen=True, tag="progress"):
    """The state of one task. It supersedes earlier events with the same `task_id`."""

    task_id: str
    label: str
    completed: float
    total: float | None
    unit: str
    remaining_seconds: float | None  # None while the total or the rate is unknown

    @property
    def percent(self) -> int | None:
        """The completed share from 0 to 100, or None if the total is unknown."""
        return min(100, int(100 * self.completed / self.total)) if self.total else None


Event = MessageEvent | ProgressEvent

_EVENT_DECODER = msgspec.json.Decoder(Event)


def print_message(message: str) -> None:
    """Write `message` to stderr without disturbing an open progress bar."""
    if os.environ.get(EVENTS_VARIABLE):
        _emit_event(MessageEvent(message.encode(errors="backslashreplace").decode()))
    else:
        tqdm.write(message, file=sys.stderr)


def track_progress(label: str, total: int | None = None, unit: str = "papers") -> tqdm[NoReturn]:
    """Return a progress bar for `total` units of work: `with track_progress(...) as bar: bar.update(n)`."""
    bar_type: type[tqdm[Any]]
    if os.environ.get(EVENTS_VARIABLE):
        bar_type, interval_seconds = _EventReporter, EVENT_INTERVAL_SECONDS
    else:
        bar_type = tqdm
        interval_seconds = TERMINAL_INTERVAL_SECONDS if sys.stderr.isatty() else LOG_INTERVAL_SECONDS
    return bar_type(
        desc=label,
        total=total,
        unit=f" {unit}",
        file=sys.stderr,
        mininterval=interval_seconds,
        smoothing=0.1,
        dynamic_ncols=True,
    )


def parse_events(lines: Iterable[str]) -> list[Event]:
    """Return the events in a process's output `lines`, with each task once, in its latest state.

    A line that is not an event, such as stdout or a traceback, becomes a MessageEvent.
    """
    event_by_key: dict[str | int, Event] = {}
    for line_index, line in enumerate(lines):
        if not line.strip():
            continue
        try:
            event = _EVENT_DECODER.decode(line)
        except msgspec.DecodeError:
            event = MessageEvent(line.strip())
        event_by_key[event.task_id if isinstance(event, ProgressEvent) else line_index] = event
    return list(event_by_key.values())


class _EventReporter(tqdm):  # type: ignore[type-arg]
    """A tqdm that emits a ProgressEvent wherever tqdm would draw its bar."""

    def __init__(self, **options: Any) -> None:
        self._task_id = os.urandom(4).hex()
        super().__init__(**options)

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        """Emit the current state. The arguments concern a terminal, and are ignored."""
        rate = self.format_dict["rate"]
        remaining_seconds = max(0, self.total - self.n) / rate if self.total and rate else None
        _emit_event(
            ProgressEvent(self._task_id, self.desc, self.n, self.total, self.unit.strip(), remaining_seconds)
        )


def _emit_event(event: Event) -> None:
    """Write `event` as one line in one call, so that the output of several processes does not interleave."""
    sys.stderr.write(f"{msgspec.json.encode(event).decode()}\n")
    sys.stderr.flush()
