"""The read timeout of a connection, and the detection of a client that has left."""

import socket

import pytest

from portal.web.server import worker
from portal.web.server.gateway import is_client_disconnected


@pytest.fixture
def sockets():
    server_socket, client_socket = socket.socketpair()
    with server_socket, client_socket:
        yield server_socket, client_socket


def test_client_is_disconnected_only_after_it_has_closed(sockets):
    server_socket, client_socket = sockets
    environ = {"gunicorn.socket": server_socket}
    assert not is_client_disconnected(environ)
    client_socket.sendall(b"GET /next")
    assert not is_client_disconnected(environ)
    assert server_socket.recv(100) == b"GET /next"
    client_socket.close()
    assert is_client_disconnected(environ)


def test_request_stays_at_eof_after_a_read_timeout(sockets, monkeypatch):
    server_socket, client_socket = sockets
    monkeypatch.setattr(worker, "READ_TIMEOUT_SECONDS", 0.01)
    reader = worker._LimitedReader(server_socket)
    reader.start_request(100)
    client_socket.sendall(b"GET /")
    assert (reader.read(), reader.read()) == (b"GET /", b"")
    client_socket.sendall(b"late")
    assert reader.read() == b""
