"""The parent of the server's processes: it starts and stops them, and restarts a crashed local Solr."""

import os
import pickle
import resource
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from facetry.errors import FacetryError, SetupError
from facetry.progress import print_message
from facetry.settings import PortalSettings, Settings
from solr_config.client import SolrClient
from solr_config.server.lifecycle import restart_solr_if_crashed

POLL_INTERVAL_SECONDS = 3.0
GRACEFUL_TIMEOUT_SECONDS = 3  # for the requests in progress when the server is stopped
MAX_OPEN_FILES = 16_384
READY_LINE = "ready"
SHARED_MEMORY_DIRECTORY = Path("/dev/shm")  # unaffected by a full disk, and by the cleaning of /tmp
DEFAULT_ENVIRONMENT = {
    "MALLOC_ARENA_MAX": "2",  # glibc's default of 8 for each core keeps the memory that threads have freed
    "OMP_NUM_THREADS": "1",  # there is a worker for each core already
    "OPENBLAS_NUM_THREADS": "1",
}


class ServerConfig(NamedTuple):
    """What the arbiter receives on its stdin."""

    settings: Settings
    portal_settings: PortalSettings
    solr: SolrClient
    url_prefix: str
    socket_descriptor: int
    runtime_directory: Path  # private; for the batch workers' socket and the metrics


def run_server(
    settings: Settings,
    portal_settings: PortalSettings,
    solr: SolrClient,
    bound_socket: socket.socket,
    url_prefix: str,
    on_ready: Callable[[], None],
) -> None:
    """Serve the portal on `bound_socket` until interrupted. Calls `on_ready` once it is listening."""
    _raise_open_file_limit()
    parent_directory = SHARED_MEMORY_DIRECTORY if os.access(SHARED_MEMORY_DIRECTORY, os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix="facetry-", dir=parent_directory) as directory:
        config = ServerConfig(
            settings, portal_settings, solr, url_prefix, bound_socket.fileno(), Path(directory)
        )
        with suppress(KeyboardInterrupt, SystemExit), _run_arbiter(config) as arbiter:
            bound_socket.close()  # so that the port is free as soon as the arbiter has exited
            on_ready()
            if exit_status := _watch_processes(arbiter, settings):
                raise SetupError(f"The server's master process ended with status {exit_status}.")


@contextmanager
def _run_arbiter(config: ServerConfig) -> Iterator[subprocess.Popen[bytes]]:
    """Start the arbiter, and yield it once it is listening. On exit, stop it and its workers.

    It stops when its stdin is closed, which also happens when this process is killed. It has its own
    session, so that it survives a signal to this process group for long enough to stop Solr.
    """
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "portal.web.server.arbiter"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=DEFAULT_ENVIRONMENT | os.environ | {"PROMETHEUS_MULTIPROC_DIR": str(config.runtime_directory)},
        pass_fds=[config.socket_descriptor],
        start_new_session=True,
    ) as arbiter:
        assert arbiter.stdin and arbiter.stdout
        try:
            pickle.dump(config, arbiter.stdin)
            arbiter.stdin.flush()
            if (line := arbiter.stdout.readline().decode().strip()) != READY_LINE:
                raise SetupError(line or "The server's master process failed to start.")
            yield arbiter
        finally:
            try:
                arbiter.stdin.close()
                with suppress(subprocess.TimeoutExpired):
                    arbiter.wait(2 * GRACEFUL_TIMEOUT_SECONDS)
            finally:
                with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for zombies
                    os.killpg(arbiter.pid, signal.SIGKILL)


def _watch_processes(arbiter: subprocess.Popen[bytes], settings: Settings) -> int:
    """Restart the local Solr whenever it crashes. Return the exit status of `arbiter` once it has ended."""
    while True:
        with suppress(subprocess.TimeoutExpired):
            return arbiter.wait(POLL_INTERVAL_SECONDS)
        try:
            restart_solr_if_crashed(settings)
        except FacetryError as error:
            print_message(str(error))


def _raise_open_file_limit() -> None:
    """Raise the soft limit on open files to MAX_OPEN_FILES if possible, as each connection needs some."""
    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        limit = max(soft_limit, min(hard_limit, MAX_OPEN_FILES))
        resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard_limit))
