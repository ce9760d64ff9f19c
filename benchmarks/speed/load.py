"""The portal under load: throughput, pages beside costly requests, and memory.

Every request goes to a server that this module starts on loopback. It takes under two minutes.
"""

import socket
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http import HTTPStatus
from http.client import HTTPConnection
from statistics import median
from urllib.parse import quote

import psutil

from benchmarks.speed.indexing import LARGE
from benchmarks.speed.pages import build_results_path
from benchmarks.speed.programs import ServerProcess, build_facetry_command, measure_memory, run_server_process
from benchmarks.speed.queries import create_query_sampler
from benchmarks.table import ResultTable
from facetry.settings import MAX_DEFAULT_WEB_WORKERS, Settings
from portal.web.server.arbiter import WORKERS_PER_BATCH_WORKER

Rows = list[tuple[str, int | float]]
PathSampler = Callable[[int], list[str]]

CLIENT_COUNT, ROUND_COUNT = 8, 2
PAGE_COUNT = 60  # for each measurement with one client; with several, three times as many
DOWNLOAD_COUNT, DOWNLOAD_BYTES_PER_SECOND, DOWNLOAD_START_SECONDS = 50, 100_000, 40
INTERSECT_CLIENT_COUNT, BROAD_QUERY = 4, "model OR results OR study"
STATEMENT_COUNT = 50
TIMEOUT_SECONDS = 60


def run(settings: Settings, name: str = LARGE) -> list[ResultTable]:
    """Return the throughput, latency and memory under load, for the collection `name`."""
    sample_queries = create_query_sampler(settings, name)

    def sample_paths(count: int) -> list[str]:
        return [build_results_path(name, query) for query in sample_queries(count)]

    with run_server_process(build_facetry_command("serve"), settings) as server:
        solr = psutil.Process(int((settings.home / "solr" / "solr.pid").read_text()))
        rows, processes = Rows(), [server.process, solr]
        with _track_peak(lambda: sum(map(measure_memory, processes))) as get_peak_megabytes:
            rows += _measure_throughput(server, sample_paths)
            rows += _measure_sheet(server, name, [query.key for query in sample_queries(STATEMENT_COUNT)])
            rows += _measure_interference(server, name, sample_paths)
        rows += _measure_workers(server, get_peak_megabytes())
    return [ResultTable("Under load", ("what", "measured"), rows)]


def _measure_throughput(server: ServerProcess, sample_paths: PathSampler) -> Rows:
    """Return the pages a second of one client and of CLIENT_COUNT clients, which take turns."""
    _fetch_pages(server, sample_paths(3 * PAGE_COUNT), CLIENT_COUNT)  # warms the workers and Solr
    single_rate = parallel_rate = 0.0
    for _ in range(ROUND_COUNT):
        single_rate += _fetch_pages(server, sample_paths(PAGE_COUNT), 1)[0] / ROUND_COUNT
        parallel_rate += _fetch_pages(server, sample_paths(3 * PAGE_COUNT), CLIENT_COUNT)[0] / ROUND_COUNT
    return [
        ("pages a second, one client", single_rate),
        (f"pages a second, {CLIENT_COUNT} clients", parallel_rate),
        ("their ratio (target 1.7 on two cores)", parallel_rate / single_rate),
    ]


def _measure_interference(server: ServerProcess, name: str, sample_paths: PathSampler) -> Rows:
    """Return a page's median time beside slow downloads and beside `engine=intersect`, relative to alone."""
    _, alone_seconds = _fetch_pages(server, sample_paths(PAGE_COUNT), 1)
    open_downloads: list[HTTPConnection] = []
    download = partial(_download_slowly, server, f"/{name}/export/ris", open_downloads)
    with _run_clients(download, DOWNLOAD_COUNT):
        deadline = time.monotonic() + DOWNLOAD_START_SECONDS
        while len(open_downloads) < DOWNLOAD_COUNT and time.monotonic() < deadline:
            time.sleep(0.1)
        open_count = len(open_downloads)
        _, download_seconds = _fetch_pages(server, sample_paths(PAGE_COUNT), 1)
        health_ms = server.time_request("/healthz")
    path = f"/{name}/search?engine=intersect&q={quote(BROAD_QUERY)}"
    with _run_clients(partial(_repeat_request, server, path), INTERSECT_CLIENT_COUNT):
        _, intersect_seconds = _fetch_pages(server, sample_paths(PAGE_COUNT), 1)
    return [
        ("slow downloads open", open_count),
        ("a page beside them, times as long (target 2 at most)", download_seconds / alone_seconds),
        ("/healthz beside them, ms", health_ms),
        (
            f"a page beside {INTERSECT_CLIENT_COUNT} clients of engine=intersect, times as long",
            intersect_seconds / alone_seconds,
        ),
    ]


def _measure_sheet(server: ServerProcess, name: str, terms: Sequence[str]) -> Rows:
    """Return the portal's peak memory during a sheet of one statement, and of one for each of `terms`."""
    rows = Rows()
    for count in (1, len(terms)):
        sheet = "statement\n" + "".join(f'"{term} affects the outcome"\n' for term in terms[:count])
        with _track_peak(partial(measure_memory, server.process)) as get_peak_megabytes:
            server.session.post(
                f"{server.address}/{name}/evidence/export",
                files={"sheet": ("sheet.csv", sheet)},
                timeout=TIMEOUT_SECONDS,
            ).raise_for_status()
        rows.append((f"the portal during a sheet of {count}, peak MB", get_peak_megabytes()))
    return rows


def _measure_workers(server: ServerProcess, peak_megabytes: int) -> Rows:
    """Return each kind of worker's memory, and `peak_megabytes` extrapolated to the most default workers."""
    (arbiter,) = server.process.children()
    interactive_sizes, batch_sizes = list[int](), list[int]()
    for worker in arbiter.children():
        (batch_sizes if worker.nice() > arbiter.nice() else interactive_sizes).append(measure_memory(worker))
    added_megabytes = max(interactive_sizes) * (MAX_DEFAULT_WEB_WORKERS - len(interactive_sizes))
    added_megabytes += max(batch_sizes) * (
        MAX_DEFAULT_WEB_WORKERS // WORKERS_PER_BATCH_WORKER - len(batch_sizes)
    )
    return [
        ("an interactive worker, MB", max(interactive_sizes)),
        ("a batch worker, MB", max(batch_sizes)),
        ("portal and Solr together, peak MB (target 6,000)", peak_megabytes),
        (
            f"the same extrapolated to {MAX_DEFAULT_WEB_WORKERS} or more cores",
            peak_megabytes + added_megabytes,
        ),
    ]


def _fetch_pages(server: ServerProcess, paths: list[str], client_count: int) -> tuple[float, float]:
    """Fetch each of `paths` once with `client_count` clients. Return (pages a second, median seconds)."""
    remaining_paths, latencies = iter(paths), []

    def run_client(_: int) -> None:
        with _connect(server) as connection:
            for path in remaining_paths:
                start_time = time.perf_counter()
                if (status := _send_request(connection, path)) != HTTPStatus.OK:
                    raise RuntimeError(f"{path} answered {status}.")
                latencies.append(time.perf_counter() - start_time)

    start_time = time.perf_counter()
    with ThreadPoolExecutor(client_count) as executor:
        list(executor.map(run_client, range(client_count)))
    return len(paths) / (time.perf_counter() - start_time), median(latencies)


def _download_slowly(
    server: ServerProcess, path: str, open_downloads: list[HTTPConnection], stop: threading.Event
) -> None:
    """Read `path` at DOWNLOAD_BYTES_PER_SECOND until `stop`, retrying after a 503."""
    while not stop.is_set():
        with _connect(server) as connection:
            connection.connect()
            connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)  # as on a slow link
            connection.request("GET", path)
            with connection.getresponse() as response:
                if response.status == HTTPStatus.OK:
                    open_downloads.append(connection)
                    while response.read(DOWNLOAD_BYTES_PER_SECOND // 2) and not stop.wait(0.5):
                        pass
                    open_downloads.remove(connection)
        stop.wait(1)


def _repeat_request(server: ServerProcess, path: str, stop: threading.Event) -> None:
    """Request `path` without a pause until `stop`."""
    with _connect(server) as connection:
        while not stop.is_set():
            _send_request(connection, path)


def _connect(server: ServerProcess) -> closing[HTTPConnection]:
    """Return a connection to `server`. `requests` would take much of the CPU time that is measured."""
    return closing(HTTPConnection(server.address.removeprefix("http://"), timeout=TIMEOUT_SECONDS))


def _send_request(connection: HTTPConnection, path: str) -> int:
    """Get `path`, read the body, and return the status."""
    connection.request("GET", path)
    with connection.getresponse() as response:
        response.read()
        return response.status


@contextmanager
def _run_clients(run_client: Callable[[threading.Event], None], count: int) -> Iterator[None]:
    """Call `run_client(stop)` in `count` threads during the block."""
    stop = threading.Event()
    with ThreadPoolExecutor(count) as executor:
        futures = [executor.submit(run_client, stop) for _ in range(count)]
        try:
            yield
        finally:
            stop.set()
    for future in futures:
        future.result()


@contextmanager
def _track_peak(measure: Callable[[], int]) -> Iterator[Callable[[], int]]:
    """Sample `measure` twice a second during the block and at its end. Yield a getter of the maximum."""
    samples = [measure()]

    def sample_until(stop: threading.Event) -> None:
        while not stop.wait(0.5):
            samples.append(measure())
        samples.append(measure())

    with _run_clients(sample_until, 1):
        yield partial(max, samples)
