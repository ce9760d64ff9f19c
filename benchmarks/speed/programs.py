"""Runs Facetry and the systems that it is compared with as users do: as processes, and over HTTP on
loopback."""

import os
import socket
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

import psutil
import requests

from facetry.settings import Settings

POLL_INTERVAL_SECONDS = 0.05
POLLS_PER_MEMORY_SAMPLE = 20
START_TIMEOUT_SECONDS = 120
LOG_TAIL_BYTES = 20_000
MEGABYTE = 2**20


class ResourceUsage(NamedTuple):
    """The wall-clock time and peak memory of one command."""

    seconds: float
    megabytes: int  # the peak of the process and its children together


def build_facetry_command(*arguments: object) -> list[str]:
    """Return the command line that runs `facetry` with `arguments` in this interpreter."""
    return [sys.executable, "-m", "portal.cli", *map(str, arguments)]


def build_environment(settings: Settings) -> dict[str, str]:
    """Return the process environment with the home and cache of `settings`."""
    return os.environ | {"FACETRY_HOME": str(settings.home), "FACETRY_CACHE": str(settings.cache)}


def measure_command(command: Sequence[str], settings: Settings) -> ResourceUsage:
    """Run `command` and return its time and peak memory. Raise RuntimeError if it fails."""
    with tempfile.TemporaryFile() as log:
        started, peak_megabytes, poll_count = time.perf_counter(), 0, 0
        process = psutil.Popen(command, env=build_environment(settings), stdout=log, stderr=log)
        while process.poll() is None:
            if poll_count % POLLS_PER_MEMORY_SAMPLE == 0:
                peak_megabytes = max(peak_megabytes, measure_memory(process))
            poll_count += 1
            time.sleep(POLL_INTERVAL_SECONDS)
        if process.returncode:
            raise RuntimeError(f"{command} failed: {_read_log_tail(log)}")
        return ResourceUsage(time.perf_counter() - started, peak_megabytes)


def measure_memory(process: psutil.Process) -> int:
    """Return the resident megabytes of `process` and its children, less mapped files, which the system can
    reclaim."""
    total_bytes = 0
    with suppress(psutil.NoSuchProcess):
        for member in (process, *process.children(recursive=True)):
            memory_info = member.memory_info()
            total_bytes += memory_info.rss - getattr(memory_info, "shared", 0)
    return total_bytes // MEGABYTE


class ServerProcess:
    """A running HTTP server, with one keep-alive session to it."""

    def __init__(self, process: psutil.Popen, address: str) -> None:
        self.process, self.address = process, address
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.headers["Accept-Encoding"] = "identity"  # on loopback, compression only costs time

    def get(self, path: str) -> requests.Response:
        return self.session.get(self.address + path, timeout=120)

    def time_request(self, path: str) -> float:
        """Return the milliseconds that a GET of `path` takes. Raise on an error status."""
        started = time.perf_counter()
        self.get(path).raise_for_status()
        return 1000 * (time.perf_counter() - started)


@contextmanager
def run_server_process(
    command: Sequence[str], settings: Settings, health_path: str = "/healthz", port_option: str = "--port="
) -> Iterator[ServerProcess]:
    """Start `command` on a free port, wait until `health_path` answers, and stop it on exit."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(
            [*command, f"{port_option}{port}"], env=build_environment(settings), stdout=log, stderr=log
        )
        try:
            server = ServerProcess(process, f"http://127.0.0.1:{port}")
            _wait_until_healthy(server, health_path)
            yield server
        except Exception as error:
            error.add_note(f"The log of {command} ends with:\n{_read_log_tail(log)}")
            raise
        finally:
            process.terminate()
            process.wait()


def _wait_until_healthy(server: ServerProcess, health_path: str) -> None:
    """Wait until `health_path` answers. Raise RuntimeError if `server` exits or takes too long to start."""
    deadline = time.monotonic() + START_TIMEOUT_SECONDS
    while time.monotonic() < deadline and server.process.poll() is None:
        with suppress(requests.ConnectionError):
            if server.get(health_path).ok:
                return
        time.sleep(0.2)
    raise RuntimeError(f"The server at {server.address} did not start.")


def _read_log_tail(log: IO[bytes]) -> str:
    """Return the last LOG_TAIL_BYTES of `log`."""
    log.seek(0)
    return log.read()[-LOG_TAIL_BYTES:].decode(errors="replace")
