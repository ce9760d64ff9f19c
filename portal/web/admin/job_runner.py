"""Runs the long jobs of /admin as detached `facetry` commands.

A job's state is in files, so every worker sees it, and it outlives the worker and the portal. Its processes
inherit a file lock, and it is running exactly as long as that is held.
"""

import errno
import fcntl
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec import Struct

from facetry.errors import InputError, StoreError
from facetry.progress import EVENTS_VARIABLE, Event, parse_events
from facetry.settings import Settings
from indexer.jobs.locking import lock_collection
from indexer.store.database import format_current_time
from portal.web.admin.upload_storage import get_admin_directory
from solr_config.server.state import is_locked, lock_file, write_private_file

LOG_TAIL_BYTES = 1 << 24
# Arguments: the job's directory, a directory to delete afterwards or "", and the command.
# The shell returns once the pid is written, and its subshell stays to record the exit status.
DETACH_SCRIPT = """
directory=$1 temporary=$2; shift 2
started=$(
    ( "$@" >&2 & echo $! > "$directory/pid"; exec >&2
      wait $! 2> /dev/null; echo $? > "$directory/status"
      [ -z "$temporary" ] || rm -rf -- "$temporary" ) &
)
"""


class JobRequest(Struct, frozen=True):
    """A `facetry` command, and what /admin does when it has ended.

    Users' text goes into `arguments` only as `--option=VALUE` or after `--`, so it is never an option.
    """

    title: str
    arguments: list[str]
    next_path: str = ""  # under /admin: the page to go on to
    success_message: str = ""  # if set, a successful job redirects to `next_path`, which shows it
    temporary_directory: str = ""  # deleted afterwards


@dataclass(frozen=True)
class AdminJob:
    """The state of a running or finished job at the time when it was loaded."""

    request: JobRequest
    start_time: str  # ISO 8601
    directory: Path
    is_running: bool  # until the process has exited and the temporary directory is deleted
    exit_status: int | None  # None while the process runs, and if it ended with the machine

    @property
    def has_succeeded(self) -> bool:
        """True if the job has ended with exit status 0."""
        return not self.is_running and self.exit_status == 0

    @property
    def was_stopped(self) -> bool:
        """True if a signal ended the job, which gives the exit status 128 plus its number."""
        return not self.is_running and (self.exit_status is None or self.exit_status > 128)

    def read_events(self) -> list[Event]:
        """Return the job's messages, and the current state of each of its tasks."""
        log_path = self.directory / "log"
        with log_path.open("rb") as file:
            offset = file.seek(max(0, log_path.stat().st_size - LOG_TAIL_BYTES))
            lines = file.read().decode(errors="replace").split("\n")
        # The last line may still be being written, and the first is cut if the log is read from an offset.
        return parse_events(lines[1 if offset else 0 : -1])

    def terminate(self) -> None:
        """Send SIGTERM to the job's process, if it is running."""
        if self.is_running and self.exit_status is None and (pid := _read_integer(self.directory / "pid")):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)


@dataclass(frozen=True)
class JobRunner:
    """Starts jobs, one at a time for each collection, and keeps the latest job of each."""

    settings: Settings

    def get_latest_job(self, collection_name: str) -> AdminJob | None:
        """Return the latest job of a collection, or None if it has none or `collection_name` is invalid."""
        with suppress(InputError, FileNotFoundError):
            directory = get_admin_directory(self.settings.home, collection_name)
            with lock_file(directory / "control.lock", fcntl.LOCK_SH):
                return _load_job(directory)
        return None

    def get_running_job(self, collection_name: str) -> AdminJob | None:
        """Return the job that is running on a collection, if any."""
        job = self.get_latest_job(collection_name)
        return job if job and job.is_running else None

    def start_job(self, collection_name: str, request: JobRequest) -> None:
        """Start `request` on a collection. Raise StoreError if the collection is busy with anything else.

        If the same command is already running, as after a double click, nothing more is started.
        """
        if any("\0" in argument for argument in request.arguments):
            raise InputError("A value contains a null character. Remove it and try again.")
        directory = get_admin_directory(self.settings.home, collection_name)
        directory.mkdir(0o700, parents=True, exist_ok=True)
        with lock_file(directory / "control.lock"):
            if (latest_job := _load_job(directory)) and latest_job.is_running:
                if latest_job.request.arguments == request.arguments:
                    return
                raise StoreError(
                    f"Another job is running on {collection_name!r}. Try again when it has ended."
                )
            with lock_collection(self.settings.home, collection_name):
                pass  # taking the lock rejects a collection that another command is writing
            self._launch_job(directory, request, build_job_command(collection_name, request.arguments))

    def _launch_job(self, directory: Path, request: JobRequest, command: Sequence[str]) -> None:
        """Record `request` in `directory` as its latest job, and start `command` in a new session."""
        for file_name in ("job.json", "pid", "status", "running.lock"):
            (directory / file_name).unlink(missing_ok=True)
        with (directory / "running.lock").open("wb") as lock, (directory / "log").open("wb") as log_file:
            fcntl.flock(lock, fcntl.LOCK_EX)
            write_private_file(directory / "job.json", msgspec.json.encode((request, format_current_time())))
            try:
                subprocess.run(
                    ["/bin/sh", "-c", DETACH_SCRIPT, "sh", directory, request.temporary_directory, *command],
                    stdin=subprocess.DEVNULL,
                    stdout=log_file,
                    stderr=log_file,
                    env=_build_child_environment(self.settings),
                    pass_fds=[lock.fileno()],
                    start_new_session=True,
                )
            except OSError as error:
                (directory / "job.json").unlink()
                if error.errno == errno.E2BIG:
                    raise InputError(
                        "A value is longer than a command's argument can be. Shorten it."
                    ) from None
                raise


def build_job_command(collection_name: str, arguments: Sequence[str]) -> list[str]:
    """Return the command line that runs `facetry` with `arguments` on a collection."""
    return [sys.executable, "-P", "-m", "portal.cli", "-c", collection_name, *arguments]


def _load_job(directory: Path) -> AdminJob | None:
    """Return the job that is recorded in `directory`, if any. Needs the control lock."""
    try:
        encoded = (directory / "job.json").read_bytes()
        request, start_time = msgspec.json.decode(encoded, type=tuple[JobRequest, str])
    except FileNotFoundError, msgspec.DecodeError:
        return None
    is_running = is_locked(directory / "running.lock", fcntl.LOCK_SH)  # first: the status precedes the unlock
    return AdminJob(request, start_time, directory, is_running, _read_integer(directory / "status"))


def _read_integer(path: Path) -> int | None:
    """Return the integer in the file `path`, or None if it has not been written."""
    with suppress(FileNotFoundError, ValueError):
        return int(path.read_text())
    return None


def _build_child_environment(settings: Settings) -> dict[str, str]:
    """Return the environment of a job: the server's home, cache and Solr, without the admin password."""
    return os.environ | {
        "FACETRY_HOME": str(settings.home),
        "FACETRY_CACHE": str(settings.cache),
        "FACETRY_SOLR_URL": settings.solr_url or "",
        "FACETRY_ADMIN_PASSWORD": "",
        EVENTS_VARIABLE: "1",
        "PYTHONIOENCODING": "utf-8",
    }
