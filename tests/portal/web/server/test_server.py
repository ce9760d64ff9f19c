"""`facetry serve` with two interactive workers, over real connections on loopback."""

import re
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import psutil
import pytest
import requests

from indexer.store.store import Store
from portal.access.search_counts import list_common_queries
from portal.web.app import MAX_BODY_BYTES
from portal.web.server.worker import MAX_HEAD_BYTES
from tests.polling import wait_until
from tests.processes import wait_until_exited

TIMEOUT_SECONDS = 60


class RunningServer(NamedTuple):
    process: psutil.Popen
    port: int

    def request(self, path, method="GET", **options):
        with requests.Session() as session:
            session.trust_env = False
            url = f"http://127.0.0.1:{self.port}/library{path}"
            return session.request(method, url, timeout=TIMEOUT_SECONDS, **options)

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), TIMEOUT_SECONDS)

    def list_workers(self):
        """Return the interactive and the batch workers, once all three have started."""
        (arbiter,) = self.process.children()
        for _ in range(20 * TIMEOUT_SECONDS):
            workers = [worker for worker in arbiter.children() if worker.status() != psutil.STATUS_ZOMBIE]
            batch_workers = [worker for worker in workers if worker.nice() > arbiter.nice()]
            if len(workers) == 3 and batch_workers:
                return [worker for worker in workers if worker not in batch_workers], batch_workers
            time.sleep(0.05)
        pytest.fail("The workers did not start.")


def restore_sigint():
    """Give SIGINT its default action. A shell ignores it in background jobs, and children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def run_server(environment, log_path):
    command = [sys.executable, "-m", "portal.cli", "serve", "--port", "0", "--prefix", "/library"]
    with log_path.open("w") as log_file:
        process = psutil.Popen(
            command,
            env=environment | {"FACETRY_WEB_WORKERS": "2"},
            stderr=log_file,
            preexec_fn=restore_sigint,
        )
    try:
        wait_until(lambda: "Serving at " in log_path.read_text() or process.poll() is not None, 600)
        match = re.search(r"Serving at http://127.0.0.1:(\d+)/", log_path.read_text())
        assert match, log_path.read_text()
        yield RunningServer(process, int(match[1]))
    finally:
        if process.poll() is None:
            process.terminate()
        process.wait()
    assert "Traceback" not in log_path.read_text()


@pytest.fixture(scope="module")
def server(environment, sample, tmp_path_factory):
    with run_server(environment, tmp_path_factory.mktemp("server") / "log") as running_server:
        yield running_server


def test_forwarded_request_keeps_its_body_prefix_and_host_check(server, client):
    form = {"id": ["sample-015", "sample-002"], "engine": "intersect"}
    export = server.request("/papers/export/ris", "POST", data=form)
    assert export.content == client.post("/papers/export/ris", data=form).data
    assert export.headers["X-Total-Count"] == "2"
    page = server.request("/papers/search?q=Müller+OR+axion&engine=intersect")
    assert 'href="/library/papers/' in page.text and "Müller" in page.text
    assert server.request("/papers/export/ris", headers={"Host": "other.example"}).status_code == 400


def test_costly_request_waits_for_the_batch_worker_and_pages_do_not(server):
    _, (batch_worker,) = server.list_workers()
    batch_worker.suspend()
    with ThreadPoolExecutor() as executor:
        try:
            future = executor.submit(server.request, "/api/papers/search?engine=intersect")
            assert server.request("/api/papers/search").json()["total"] == 80
            assert not future.done()
        finally:
            batch_worker.resume()
        assert future.result().json()["total"] == 80


@pytest.mark.parametrize(
    "sent_bytes",
    [
        b"",
        b"GET /library/hea",
        b"POST /library/papers/export/ris HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\nid=",
        b"GET /library/robots.txt HTTP/1.0\r\n\r\n",  # and never closes the connection
    ],
    ids=["idle", "partial head", "partial body", "not closing"],
)
def test_stalled_clients_do_not_block_others(server, sent_bytes):
    with ExitStack() as stack:
        for _ in range(100):
            stack.enter_context(server.connect()).sendall(sent_bytes)
        assert server.request("/papers/search?q=axion").ok


def test_concurrent_searches_give_the_pages_that_one_client_gets(server):
    queries = ["dark matter", "What treats migraine?", "Tc > 50 K", "galaxy halo mass", "", "galxy"]
    paths = [f"/papers/search?q={query}" for query in queries]
    with ThreadPoolExecutor(8) as executor:
        responses = list(executor.map(server.request, paths * 4))
    assert {response.status_code for response in responses} == {200}
    assert [response.text for response in responses] == [server.request(path).text for path in paths] * 4


def test_request_size_limits(server):
    assert server.request(f"/robots.txt?{'x' * 100_000}").ok
    with server.connect() as connection:
        connection.sendall(b"GET /" + b"x" * (MAX_HEAD_BYTES + 10_000))
        assert connection.recv(12) == b"HTTP/1.1 431"
    path = "/papers/export/ris"
    assert server.request(path, "POST", data={"id": "x" * MAX_BODY_BYTES}).status_code == 413
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    chunked = server.request(path, "POST", data=iter([b"id=sam", b"ple-015"]), headers=headers)
    assert chunked.headers["X-Total-Count"] == "1"


def test_metrics_and_search_counts_cover_all_workers_and_outlive_them(server, home_settings):
    def get_request_count():
        metrics = server.request("/metrics").text
        assert "process_resident_memory_bytes{pid=" in metrics
        match = re.search(r'facetry_requests_total{route="/<name>/search",status="200"} (\S+)', metrics)
        return float(match[1]) if match else 0

    initial_count = get_request_count()
    paths = ["/papers/search?q=quokka", "/papers/search?q=quokka&engine=intersect"] * 6
    with ThreadPoolExecutor(4) as executor:
        assert all(response.ok for response in executor.map(server.request, paths))
    interactive_workers, batch_workers = server.list_workers()
    killed_workers = [interactive_workers[0], *batch_workers]
    for worker in killed_workers:
        worker.kill()
    assert wait_until_exited(killed_workers)
    assert server.request(paths[1]).ok
    assert get_request_count() == initial_count + 13
    with Store.open(home_settings.home, "papers") as store:
        assert ("quokka", 13, 0) in list_common_queries(store, 1000, has_results=False)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_signal_stops_every_process_despite_an_open_request(environment, sample, tmp_path, signal_number):
    with run_server(environment, tmp_path / "log") as server, server.connect() as connection:
        server.list_workers()
        processes = server.process.children(recursive=True)
        connection.sendall(b"GET /library/hea")
        server.process.send_signal(signal_number)
        assert server.process.wait(TIMEOUT_SECONDS) == 0
        assert wait_until_exited(processes)
