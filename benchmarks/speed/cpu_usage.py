"""Measures how a command's CPU time divides among its main process, its workers and Solr."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

from facetry.settings import Settings
from solr_config.server.jvm import read_pid

POLL_INTERVAL_SECONDS = 0.25


@dataclass
class CpuUsage:
    """The CPU seconds of one command. Only those of its main process cannot be spread over more cores."""

    main_seconds: float = 0.0
    worker_seconds: float = 0.0
    solr_seconds: float = 0.0  # 0 for a Solr on another machine

    @property
    def total_seconds(self) -> float:
        return self.main_seconds + self.worker_seconds + self.solr_seconds

    @property
    def serial_share(self) -> float:
        return self.main_seconds / self.total_seconds

    def estimate_seconds(self, core_count: int) -> float:
        """Return the command's duration on `core_count` cores, by Amdahl's law."""
        return self.main_seconds + (self.worker_seconds + self.solr_seconds) / core_count


@contextmanager
def measure_cpu_usage(settings: Settings) -> Iterator[CpuUsage]:
    """Yield the usage of the commands that the block runs and of the local Solr. It is filled at the exit.

    The processes are polled, because the workers are children of a fork server, for which nothing waits.
    """
    usage, has_ended = CpuUsage(), threading.Event()
    seconds_by_process: dict[tuple[int, bool], float] = {}  # by (pid, is a command's main process)

    def poll_processes() -> None:
        benchmark = psutil.Process()
        while not has_ended.wait(POLL_INTERVAL_SECONDS):
            for process in benchmark.children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    key = process.pid, process.ppid() == benchmark.pid
                    seconds_by_process[key] = _read_cpu_seconds(process)

    solr_processes = [] if settings.solr_url else [psutil.Process(read_pid(settings.home / "solr"))]
    initial_solr_seconds = sum(map(_read_cpu_seconds, solr_processes))
    poller = threading.Thread(target=poll_processes)
    poller.start()
    try:
        yield usage
    finally:
        has_ended.set()
        poller.join()
    usage.main_seconds = sum(seconds for (_, is_main), seconds in seconds_by_process.items() if is_main)
    usage.worker_seconds = sum(seconds_by_process.values()) - usage.main_seconds
    usage.solr_seconds = sum(map(_read_cpu_seconds, solr_processes)) - initial_solr_seconds


def _read_cpu_seconds(process: psutil.Process) -> float:
    """Return the user and system time of `process`, without that of its children."""
    times = process.cpu_times()
    return float(times.user + times.system)
