"""A process pool that streams batches through a task, with one expensive context object per process."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from itertools import batched, islice
from multiprocessing import forkserver
from typing import Any, Self

from threadpoolctl import threadpool_limits

from facetry.errors import FacetryError

MIN_PAPERS_PER_PROCESS = 150  # with fewer, starting a process costs more than it saves
MAX_QUEUED_BATCHES_PER_PROCESS = 16  # keeps workers busy while the caller writes, and bounds memory
GC_THRESHOLD = 100_000  # with the default, scanning the models for garbage takes 5% of the time

_process_context: Any = None


class WorkerPool[C]:
    """Up to `max_processes` processes, each of which calls `create_context` once, before its first task.

    If `paper_count` is too small for two processes, the tasks run in the calling process.
    """

    def __init__(self, create_context: Callable[[], C], max_processes: int, paper_count: int) -> None:
        self._create_context = create_context
        self._process_count = min(max_processes, paper_count // MIN_PAPERS_PER_PROCESS)
        self._local_context: C | None = None
        self._executor = None
        if self._process_count > 1:
            self._executor = ProcessPoolExecutor(self._process_count, initializer=_initialize_process)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        if self._executor:
            self._executor.shutdown(cancel_futures=True)

    def map[T, R](self, task: Callable[[C, list[T]], R], items: Iterable[T], batch_size: int) -> Iterator[R]:
        """Return an iterator of `task(context, batch)` for each batch of `batch_size` `items`, in order.

        The workers start at once, so the caller can do other work before it reads the first result.
        """
        batches = map(list, batched(items, batch_size, strict=False))
        if (executor := self._executor) is None:
            context = self._local_context = self._local_context or self._create_context()
            return (task(context, batch) for batch in batches)
        submissions = (executor.submit(_run_task, self._create_context, task, batch) for batch in batches)
        with _translate_broken_pool_error():
            futures = deque(islice(submissions, MAX_QUEUED_BATCHES_PER_PROCESS * self._process_count))
        return _iter_results(futures, submissions)


def preload_workers(module_name: str) -> None:
    """Import `module_name` in the background, in the process that workers are forked from.

    It has no effect if that process is already running, or where workers are spawned, as on macOS.
    """
    if multiprocessing.get_start_method() == "forkserver":
        forkserver.set_forkserver_preload([module_name])
        # The fork server inherits the signal mask, so Ctrl-C during the import prints no traceback.
        signal_mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            forkserver.ensure_running()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, signal_mask)


@contextmanager
def collect_garbage_rarely() -> Iterator[None]:
    """Run the block with the garbage collector's threshold raised to `GC_THRESHOLD`."""
    thresholds = gc.get_threshold()
    gc.set_threshold(GC_THRESHOLD)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def _iter_results[R](futures: deque[Future[R]], submissions: Iterator[Future[R]]) -> Iterator[R]:
    """Yield the result of each of `futures`, and for each take another future from `submissions`."""
    with _translate_broken_pool_error():
        while futures:
            futures.extend(islice(submissions, 1))
            yield futures.popleft().result()


@contextmanager
def _translate_broken_pool_error() -> Iterator[None]:
    """Raise FacetryError if the block finds that a worker process has died."""
    try:
        yield
    except BrokenProcessPool:
        raise FacetryError(
            "A worker process was killed, perhaps for lack of memory. Nothing is lost: "
            "run the command again, with a lower FACETRY_WORKERS if it happens again."
        ) from None


def _initialize_process() -> None:
    """Set up a worker process: it collects garbage rarely, ignores Ctrl-C, and exits with its parent."""
    gc.set_threshold(GC_THRESHOLD)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_terminate_with_parent, daemon=True).start()


def _terminate_with_parent() -> None:
    """Block until the parent process has ended, then end this process."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_task[C, T, R](create_context: Callable[[], C], task: Callable[[C, list[T]], R], batch: list[T]) -> R:
    """Return `task(context, batch)` with this process's context, which the first call creates."""
    global _process_context
    if _process_context is None:
        _process_context = create_context()
        threadpool_limits(1)  # each core has a process, and idle BLAS threads would busy-wait on the others
    return task(_process_context, batch)
