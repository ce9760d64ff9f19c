"""Connecting to Solr: to the SolrCloud at FACETRY_SOLR_URL if that is set, and otherwise to the local one."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from facetry.errors import InputError, SetupError, SolrError
from facetry.settings import Settings
from solr_config.client import SolrClient
from solr_config.server.lifecycle import acquire_local_solr
from solr_config.server.startup import send_admin_probe

# An unescaped / ? or # in the password would end the host early, and part of it would be shown in messages.
SOLR_URL_PATTERN = re.compile(r"https?://([^/?#\[\]\s]*@)?([\w.-]+|\[[\da-fA-F:]+\])(:\d+)?(/[^@?#\s]*)?")


@contextmanager
def connect_to_solr(settings: Settings) -> Iterator[SolrClient]:
    """Yield a client of the configured Solr. The local one is started if needed, and runs until the exit."""
    if settings.solr_url:
        yield connect_to_remote_solr(settings.solr_url)
    else:
        with acquire_local_solr(settings) as solr:
            yield solr


def connect_to_remote_solr(url: str) -> SolrClient:
    """Return a client of the SolrCloud at `url`. It is probed once, so that a wrong setting fails early."""
    if not SOLR_URL_PATTERN.fullmatch(url):  # the message omits `url`, which may contain a password
        raise InputError(
            "FACETRY_SOLR_URL must look like http://user:password@host:8983/solr. "
            "In the password, write / as %2F, ? as %3F and # as %23."
        )
    solr = SolrClient(url)
    try:
        mode = send_admin_probe(solr, "info/system", {}).get("mode")
    except SolrError as error:
        raise type(error)(
            f"{str(error).rstrip('.')}. FACETRY_SOLR_URL must name a running Solr, up to its /solr; "
            "unset it to use the local one."
        ) from None
    if mode != "solrcloud":
        raise SetupError(f"Solr at {solr.url} is not in cloud mode. Start it with `solr start --cloud`.")
    return solr
