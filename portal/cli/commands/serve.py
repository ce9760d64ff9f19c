"""The `serve` and `demo` commands."""

import errno
import socket
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import wraps
from typing import Any

import click

from facetry.errors import FacetryError, InputError, SetupError
from facetry.progress import print_message
from facetry.setting_values import resolve_proxy_networks
from facetry.settings import PortalSettings, Settings
from portal.cli.options import collection_option
from solr_config.client import SolrClient
from solr_config.connection import connect_to_solr

DEFAULT_PORT = 8000


@dataclass
class Listener:
    """The address, URL prefix and trusted proxy of the portal's server."""

    host: str
    port: int
    prefix: str
    proxy: str | None
    _portal_settings: PortalSettings = field(init=False)
    _socket: socket.socket = field(init=False)

    @contextmanager
    def bind(self) -> Iterator[None]:
        """Read the settings and reserve the port, before any long work. `serve` starts to listen."""
        overrides: dict[str, Any] = {"listen_address": self.host}
        if self.proxy:
            try:
                overrides["proxy_networks"] = resolve_proxy_networks(self.proxy)
            except ValueError as error:
                raise InputError(f"--proxy must be {error}, not {self.proxy!r}.") from None
        self._portal_settings = PortalSettings.from_environment(**overrides)
        with socket.socket(socket.AF_INET6 if ":" in self.host else socket.AF_INET) as self._socket:
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                self._socket.bind((self.host, self.port))
            except OSError as error:
                advice = (
                    "Choose another with --port."
                    if error.errno == errno.EADDRINUSE
                    else "Check --host and --port."
                )
                raise SetupError(
                    f"Cannot listen on {self.host} port {self.port}: {error.strerror}. {advice}"
                ) from None
            yield

    def serve(self, settings: Settings, solr: SolrClient, name: str = "") -> None:
        """Serve every collection until interrupted. Print the URL of the collection `name`, if given."""
        from portal.web.server.cache_warming import warm_solr
        from portal.web.server.supervisor import run_server

        upgrade_indexes(settings, solr)
        warm_solr(settings.home, solr)
        host = f"[{self.host}]" if ":" in self.host else self.host
        url = f"http://{host}:{self._socket.getsockname()[1]}{self.prefix}/{name}{'/' if name else ''}"
        run_server(
            settings,
            self._portal_settings,
            solr,
            self._socket,
            self.prefix,
            lambda: print_message(f"Serving at {url} (Ctrl-C stops it)"),
        )


def upgrade_indexes(settings: Settings, solr: SolrClient) -> None:
    """Rebuild every collection whose index format is outdated. One that fails does not stop the others."""
    from indexer.jobs.upgrade import upgrade_index
    from indexer.store.paths import list_collection_names

    for name in list_collection_names(settings.home):
        try:
            upgrade_index(settings, solr, name)
        except (FacetryError, sqlite3.DatabaseError) as error:
            print_message(f"The collection {name!r} cannot be served: {error}")


def add_listener_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --host, --port, --prefix and --proxy to `command`, which receives them as one `listener`."""

    @click.option(
        "--host",
        default="127.0.0.1",
        show_default=True,
        help="The address to listen on. 0.0.0.0 opens the portal to the network.",
    )
    @click.option(
        "--port",
        default=DEFAULT_PORT,
        show_default=True,
        type=click.IntRange(0, 65535),
        help="The port to listen on.",
    )
    @click.option(
        "--prefix",
        default="",
        envvar="FACETRY_PREFIX",
        metavar="/PATH",
        help="The path that a reverse proxy serves it under.",
    )
    @click.option(
        "--proxy",
        metavar="ADDRESS",
        help="The address, network or name of the reverse proxy whose headers are trusted.",
    )
    @wraps(command)
    def with_listener(host: str, port: int, prefix: str, proxy: str | None, **other_options: Any) -> None:
        command(listener=Listener(host, port, f"/{prefix.strip('/')}".rstrip("/"), proxy), **other_options)

    return with_listener


@click.command()
@add_listener_options
def serve(listener: Listener) -> None:
    settings = Settings.from_environment()
    with listener.bind(), connect_to_solr(settings) as solr:
        listener.serve(settings, solr)


@click.command()
@collection_option
@add_listener_options
def demo(name: str, listener: Listener) -> None:
    from indexer.jobs.sample import index_sample

    settings = Settings.from_environment()
    with listener.bind(), connect_to_solr(settings) as solr:
        name = index_sample(settings, name)
        print_message(
            "The sample's papers are invented. To index real ones in their place:\n"
            "  facetry index FILE_OR_DIRECTORY --serve\n"
            '  facetry harvest arxiv "cat:astro-ph.CO" --limit 2000'
        )
        listener.serve(settings, solr, name)
