"""gunicorn's master process. It loads the application once, and forks workers that share those pages."""

import gc
import logging
import os
import pickle
import resource
import shutil
import signal
import socket
import sys
import threading
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter

from facetry.errors import FacetryError
from portal.web.app import create_app
from portal.web.server.cache_warming import run_cache_warmer, warm_evidence_caches, warm_search_caches
from portal.web.server.gateway import BatchGateway, InteractiveGateway
from portal.web.server.supervisor import GRACEFUL_TIMEOUT_SECONDS, READY_LINE, ServerConfig
from portal.web.server.worker import MAX_HEAD_BYTES, PortalWorker
from solr_config.client import SolrClient
from solr_config.server.lifecycle import stop_solr_if_unused

SOLR_TIMEOUT_SECONDS = 8.0  # for the queries of a web request
BATCH_SOLR_TIMEOUT_SECONDS = 30.0
MAX_THREADS = 1000  # of one worker. A slow client occupies one, which waits without using CPU
FILES_PER_THREAD = 4
WORKERS_PER_BATCH_WORKER = 4
BATCH_NICENESS = 5  # a third of the CPU share of a page; a higher value starves them under load
GC_THRESHOLD = 50_000
# By default the kernel buffers megabytes for a slow client, which an export then generates at full speed.
SEND_BUFFER_BYTES = 1 << 17
GUNICORN_OPTIONS = {
    "worker_class": PortalWorker,
    "preload_app": True,
    "loglevel": "warning",
    "timeout": 120,  # a worker whose main loop is blocked for longer is replaced
    "graceful_timeout": GRACEFUL_TIMEOUT_SECONDS,
    "keepalive": 75,
    "control_socket_disable": True,
    # gunicorn allows 8,190 bytes or any length. PortalWorker limits the head as a whole.
    "limit_request_line": 0,
    "limit_request_field_size": 8 * MAX_HEAD_BYTES,
    # ConnectionMiddleware decides which proxy to trust.
    "forwarded_allow_ips": "",
    "forwarder_headers": "",
    "secure_scheme_headers": {},
}


class _PortalApplication(BaseApplication):
    """Configures gunicorn, and assigns each worker to the interactive or the batch pool."""

    def __init__(self, config: ServerConfig) -> None:
        self._config = config
        self._solr = SolrClient(config.solr.url, config.solr.credentials, SOLR_TIMEOUT_SECONDS)
        self._batch_socket_path = config.runtime_directory / "batch.sock"
        self._batch_worker_count = max(1, config.portal_settings.worker_count // WORKERS_PER_BATCH_WORKER)
        super().__init__()

    def load_config(self) -> None:
        thread_count = min(MAX_THREADS, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // FILES_PER_THREAD)
        batch_socket = socket.socket(socket.AF_UNIX)
        batch_socket.bind(str(self._batch_socket_path))
        options: dict[str, Any] = {
            "bind": [f"fd://{self._config.socket_descriptor}", f"fd://{batch_socket.detach()}"],
            "workers": self._config.portal_settings.worker_count + self._batch_worker_count,
            "threads": thread_count,
            "worker_connections": 2 * thread_count,  # the others are idle keep-alive connections
            "worker_tmp_dir": str(self._config.runtime_directory),
            "when_ready": self._report_ready,
            "pre_fork": self._assign_pool,
            "post_worker_init": self._initialize_worker,
        }
        for name, value in (GUNICORN_OPTIONS | options).items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        app = create_app(self._config.settings, self._solr, self._config.portal_settings)
        gc.freeze()  # otherwise a collection in a worker writes to every object, and so copies its page
        gc.set_threshold(GC_THRESHOLD)
        return app

    def _report_ready(self, arbiter: Arbiter) -> None:
        print(READY_LINE, flush=True)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # the supervisor reads no further

    def _assign_pool(self, arbiter: Arbiter, worker: PortalWorker) -> None:
        """Make `worker` a batch worker if that pool is incomplete."""
        worker.is_batch = sum(other.is_batch for other in arbiter.WORKERS.values()) < self._batch_worker_count

    def _initialize_worker(self, worker: PortalWorker) -> None:
        """Give `worker` the listener, the gateway and the cache warmer of its pool."""
        (self._config.runtime_directory / f"{worker.pid}.pid").touch()  # for /metrics
        public_listener, batch_listener = worker.sockets
        if worker.is_batch:
            public_listener.close()
            os.nice(BATCH_NICENESS)
            self._solr.query_timeout_seconds = BATCH_SOLR_TIMEOUT_SECONDS
            worker.sockets, worker.wsgi = [batch_listener], BatchGateway(worker.wsgi)
        else:
            batch_listener.close()
            public_listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
            worker.sockets = [public_listener]
            worker.wsgi = InteractiveGateway(worker.wsgi, self._config.url_prefix, self._batch_socket_path)
        warm_caches = warm_evidence_caches if worker.is_batch else warm_search_caches
        arguments = self._config.settings.home, self._solr, warm_caches
        threading.Thread(target=run_cache_warmer, args=arguments, daemon=True).start()


class _PortalArbiter(Arbiter):
    """An arbiter whose workers never return into the caller of `run`."""

    def handle_hup(self) -> None:
        """Ignore SIGHUP: a reload cannot bind the inherited sockets again."""

    def spawn_worker(self) -> int:
        """Fork a worker and return its pid. The worker exits without waiting for its threads."""
        try:
            return int(super().spawn_worker())
        except SystemExit as error:
            os._exit(int(error.code or 0))


def main() -> None:
    """Serve with the ServerConfig on stdin, until stdin is closed or a signal arrives."""
    supervisor_pid = os.getppid()
    config: ServerConfig = pickle.load(sys.stdin.buffer)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("portal").setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        threading.Thread(target=_terminate_at_end_of_input, daemon=True).start()
        _PortalArbiter(_PortalApplication(config)).run()
    except FacetryError as error:
        print(error, flush=True)
    finally:
        if os.getppid() != supervisor_pid:  # it was killed, so its cleanup did not run
            shutil.rmtree(config.runtime_directory, ignore_errors=True)
            stop_solr_if_unused(config.settings)


def _terminate_at_end_of_input() -> None:
    """Send SIGTERM to this process once stdin is closed. It holds no lock, so a fork is safe meanwhile."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    main()
