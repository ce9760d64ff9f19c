"""A local HTTP server that stubs a harvested service."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest


class _StubHandler(BaseHTTPRequestHandler):
    """Records each request in its `StubServer`, and sends the response that the test has set."""

    def do_GET(self):
        url = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        parameters = dict(parse_qsl(url.query or form), path=url.path)
        self.server.requests.append(parameters)
        queue = self.server.queued_responses
        response = (queue.pop(0) if queue else None) or self.server.respond(parameters)
        status, body, headers = (200, response, {}) if isinstance(response, str) else response
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


class StubServer(ThreadingHTTPServer):
    """Sends its `queued_responses` first, and then the results of `respond(parameters)`, which a test sets.

    A response is a body or (status, body, headers). A None in the queue defers to `respond`.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _StubHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/service"
        self.requests = []  # the parameters of each, with its "path"
        self.queued_responses = []


@pytest.fixture
def stub_server():
    """A running `StubServer`."""
    with StubServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
