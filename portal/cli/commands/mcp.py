"""The `mcp` command, which serves AI assistants on standard input and output."""

import threading
from contextlib import ExitStack
from importlib.util import find_spec

import click

from facetry.errors import InputError, SetupError
from facetry.setting_values import parse_http_url
from facetry.settings import Settings
from portal.access.policy import ANONYMOUS_READER, NETWORK_READER, OWNER
from portal.cli.commands.serve import DEFAULT_PORT, upgrade_indexes
from portal.cli.options import collection_option
from solr_config.client import SolrClient
from solr_config.connection import connect_to_solr
from solr_config.server.lifecycle import restart_solr_if_crashed

READER_BY_ACCESS = {"anonymous": ANONYMOUS_READER, "reader": NETWORK_READER, "owner": OWNER}


class _LazySolrConnection(ExitStack):
    """Connects at the first tool call, as starting Solr can outlast a client's timeout for the handshake."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings, self._lock = settings, threading.Lock()
        self._solr: SolrClient | None = None

    def get_client(self) -> SolrClient:
        """Return the client, after starting or restarting the local Solr if needed."""
        with self._lock:
            if self._solr is None:
                self._solr = self.enter_context(connect_to_solr(self._settings))
                upgrade_indexes(self._settings, self._solr)
            restart_solr_if_crashed(self._settings)
            return self._solr


@click.command()
@collection_option
@click.option(
    "--access",
    type=click.Choice(list(READER_BY_ACCESS)),
    default="anonymous",
    show_default=True,
    help="A reader also gets restricted collections and closed passages; the owner, unpublished ones too.",
)
@click.option(
    "--url",
    default=f"http://127.0.0.1:{DEFAULT_PORT}",
    show_default=True,
    help="The portal's URL, for links in answers.",
)
def mcp(name: str, access: str, url: str) -> None:
    if not find_spec("mcp"):
        raise SetupError(
            "`facetry mcp` needs an optional extra: in Facetry's clone, "
            "pip install -c constraints.txt '.[mcp]'."
        )
    from portal.mcp.context import ToolContext
    from portal.mcp.server import create_mcp_server

    try:
        portal_url = parse_http_url(url)
    except ValueError as error:
        raise InputError(f"--url must be {error}, not {url!r}.") from None
    settings = Settings.from_environment()
    with _LazySolrConnection(settings) as connection:
        context = ToolContext(settings, connection.get_client, READER_BY_ACCESS[access], name, portal_url)
        create_mcp_server(context).run("stdio")
