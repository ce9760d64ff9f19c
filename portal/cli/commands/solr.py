"""The `solr` commands, for the local server."""

import click

from facetry.progress import print_message
from facetry.settings import Settings
from solr_config.server.lifecycle import get_admin_login, start_solr, stop_solr


@click.group()
def solr() -> None:
    pass


@solr.command()
def start() -> None:
    """Start Solr and keep it running, so that other commands need not wait for it."""
    start_solr(Settings.from_environment())
    print_message("Solr is running, until `facetry solr stop`.")


@solr.command()
def stop() -> None:
    """Stop Solr."""
    stop_solr(Settings.from_environment())
    print_message("Solr is stopped.")


@solr.command()
def admin() -> None:
    """Print the admin UI's address and a read-only login."""
    login = get_admin_login(Settings.from_environment())
    click.echo(f"Address:  {login.url}\nUser:     {login.user}\nPassword: {login.password}")
