"""The PDF reader. It parses in a worker process with limits, so that no file can hang or crash an import.

The worker goes through three packages: `text` (glyphs to words), `layout` (words to blocks in reading order)
and `structure` (blocks to metadata and paragraphs).
"""

import atexit
import multiprocessing
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from typing import BinaryIO

import msgspec

from facetry.limits import MB
from facetry.models.record import Record, Rejection, SourceEntry

MAX_FILE_BYTES = 256 * MB
MAX_PAGE_COUNT = 2000
MAX_MEMORY_BYTES = 2048 * MB
TIMEOUT_SECONDS = 120.0


class _WorkerProcess:
    """A child process that runs the `worker` module, and the pipe to it."""

    def __init__(self) -> None:
        self._pipe, worker_pipe = multiprocessing.Pipe()
        with worker_pipe:
            # -P keeps files in the working directory from being imported.
            command = [sys.executable, "-P", "-m", f"{__name__}.worker"]
            self._process = subprocess.Popen(
                command, stdin=worker_pipe.fileno(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )

    def parse(self, pdf_bytes: bytes) -> Record | str:
        """Send `pdf_bytes` to the process and return its reply: a record, or the reason for rejection."""
        self._pipe.send_bytes(msgspec.msgpack.encode((TIMEOUT_SECONDS, pdf_bytes)))
        return msgspec.msgpack.decode(self._pipe.recv_bytes(), type=Record | str)

    def kill(self) -> int:
        """Kill the process, if it is still running, and return its exit status."""
        self._process.kill()
        self._pipe.close()
        return self._process.wait()


# Starting a worker costs as much as parsing a paper, so a worker that has replied is reused.
_idle_workers: list[_WorkerProcess] = []
os.register_at_fork(after_in_child=_idle_workers.clear)
atexit.register(lambda: [worker.kill() for worker in _idle_workers])


def read_pdf(stream: BinaryIO, location: str) -> Iterator[SourceEntry]:
    """Yield the record of the PDF in `stream`, or a rejection at `location` that says why there is none."""
    pdf_bytes = stream.read(MAX_FILE_BYTES + 1)
    if len(pdf_bytes) > MAX_FILE_BYTES:
        yield Rejection(location, f"the PDF is larger than the limit of {MAX_FILE_BYTES // MB} MB")
        return
    result = _parse_in_worker(pdf_bytes)
    yield Rejection(location, result) if isinstance(result, str) else result


def _parse_in_worker(pdf_bytes: bytes) -> Record | str:
    """Return the record of a PDF, or the reason for rejection, which may be a crash or a timeout."""
    try:
        worker = _idle_workers.pop()
    except IndexError:
        worker = _WorkerProcess()
    try:
        result = worker.parse(pdf_bytes)
    except EOFError, OSError:
        if (status := worker.kill()) == -signal.SIGALRM:
            return f"the PDF was not read within the limit of {TIMEOUT_SECONDS:g} seconds; it may be broken"
        max_megabytes = MAX_MEMORY_BYTES // MB
        return f"the PDF is broken or needs more than {max_megabytes} MB of memory (exit status {status})"
    except BaseException:
        worker.kill()
        raise
    _idle_workers.append(worker)
    return result
