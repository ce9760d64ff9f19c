"""Recognizes in the local Solr's logs that its heap is too small or its disk is full.

Java exits on an OutOfMemoryError. With slightly more heap it stalls instead, in repeated full collections.
"""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from facetry.progress import print_message
from facetry.system_errors import DISK_FULL_ADVICE

GC_LOG_NAME = "gc.log"
LOG_TAIL_BYTES = 1 << 16
POLL_INTERVAL_SECONDS = 5.0
HEAP_ADVICE = (
    "Solr's heap is too small. Run `facetry solr stop`, and try again with a larger FACETRY_SOLR_HEAP."
)
MIN_FULL_COLLECTIONS = 10  # among the latest in the log; a heap that is large enough needs almost none
MIN_PAUSED_SHARE = 0.3  # of the time since the first of them
_FULL_COLLECTION_PATTERN = re.compile(r"^\[([\d.]+)s\].* Pause Full .* ([\d.]+)ms$", re.MULTILINE)
_OUT_OF_HEAP_PATTERN = re.compile("OutOfMemoryError: (Java heap|GC overhead)")
_UPTIME_PATTERN = re.compile(r"^\[([\d.]+)s\]", re.MULTILINE)


def build_gc_log_flags(log_directory: Path) -> list[str]:
    """Return the Java flags that log collections in `log_directory`, unless its path cannot be quoted."""
    if re.search('["%]', str(log_directory)):
        return []
    return [f'-Xlog:gc:file="{log_directory / GC_LOG_NAME}":uptime:filecount=1,filesize=1m']


def describe_resource_shortage(solr_home: Path) -> str:
    """Return advice if the latest run of the node in `solr_home` lacked heap or disk space, or else ""."""
    if is_heap_exhausted(solr_home):
        return HEAP_ADVICE
    # A failed build frees its space, so the disk may no longer be full.
    if "No space left on device" in _read_tail(solr_home / "logs" / "solr.log"):
        return f"Solr's log says that the disk was full. {DISK_FULL_ADVICE}"
    return ""


@contextmanager
def monitor_heap(solr_home: Path) -> Iterator[None]:
    """Print HEAP_ADVICE once if the heap is exhausted during the block, which may be waiting for Solr."""
    has_ended = threading.Event()

    def poll_logs() -> None:
        while not has_ended.wait(POLL_INTERVAL_SECONDS):
            if is_heap_exhausted(solr_home):
                print_message(HEAP_ADVICE)
                return

    threading.Thread(target=poll_logs, daemon=True).start()
    try:
        yield
    finally:
        has_ended.set()


def is_heap_exhausted(solr_home: Path) -> bool:
    """Return True if the latest run of the node in `solr_home` ran out of heap, or stalls for lack of it."""
    if _OUT_OF_HEAP_PATTERN.search(_read_tail(solr_home / "logs" / "console.log")):
        return True
    log = _read_tail(solr_home / "logs" / GC_LOG_NAME)
    collections = _FULL_COLLECTION_PATTERN.findall(log)[-MIN_FULL_COLLECTIONS:]
    if len(collections) < MIN_FULL_COLLECTIONS:
        return False
    elapsed_seconds = float(_UPTIME_PATTERN.findall(log)[-1]) - float(collections[0][0])
    return (
        sum(float(pause_ms) for _, pause_ms in collections[1:]) / 1000 >= MIN_PAUSED_SHARE * elapsed_seconds
    )


def _read_tail(path: Path) -> str:
    """Return the last LOG_TAIL_BYTES of the file `path`, or "" if it cannot be read."""
    with suppress(OSError), path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - LOG_TAIL_BYTES))
        return file.read().decode(errors="replace")
    return ""
