"""Commands that mail readers' alerts, and list or remove their subscribers."""

from collections.abc import Iterator

import click

from facetry.errors import FacetryError, NotFoundError
from facetry.mail_settings import MailSettings
from facetry.progress import print_message
from facetry.settings import Settings
from indexer.store.paths import get_collection_directory, list_collection_names
from indexer.store.reader_data import ReaderDatabase
from portal.cli.output import join_details, print_notices, print_text
from portal.workspace.subscriptions import delete_subscriber, list_subscribers, load_watermarks

optional_collection_option = click.option(
    "-c", "--collection", "name", metavar="NAME", help="The collection.  [default: every collection]"
)


@click.group()
@optional_collection_option
def alerts(name: str | None) -> None:
    pass


@alerts.command("send")
@optional_collection_option
def send_all_alerts(name: str | None) -> None:
    """Mail each subscriber the new papers of their saved searches, and the retractions in their lists."""
    from indexer.jobs.upgrade import upgrade_index
    from portal.features.alerts.delivery import send_alerts
    from portal.render.alert_mail import render_alert_mail
    from solr_config.connection import connect_to_solr

    settings, failures = Settings.from_environment(), []
    names = [
        collection_name for collection_name, database in _iter_databases(name) if list_subscribers(database)
    ]
    if not names:
        print_message("No reader has asked for mail.")
        return
    mail_settings = MailSettings.from_environment()
    with connect_to_solr(settings) as solr:
        for collection_name in names:
            try:
                upgrade_index(settings, solr, collection_name)
                report = send_alerts(settings, solr, collection_name, mail_settings, render_alert_mail)
            except FacetryError as error:
                failures.append(f"{collection_name}: {error}")
                continue
            print_notices(report.warnings)
            print_message(
                f"{collection_name}: mails sent: {report.sent_count:,}; "
                f"subscribers without access: {report.suspended_count:,}."
            )
            failures += [f"{collection_name}: {failure}" for failure in report.failures]
    if failures:
        raise click.ClickException("\n".join(failures))


@alerts.command("list")
@optional_collection_option
def print_subscribers(name: str | None) -> None:
    """Show each subscriber: collection, address, number of saved searches, and the day last seen."""
    for collection_name, database in _iter_databases(name):
        for subscriber in list_subscribers(database):
            searches = f"searches: {len(load_watermarks(database, subscriber.reader_id))}"
            print_text(join_details(collection_name, subscriber.email, searches, subscriber.last_seen[:10]))


@alerts.command("remove")
@click.argument("address")
@optional_collection_option
def remove_subscriber(address: str, name: str | None) -> None:
    """End all mail to ADDRESS, as for a reader who has left."""
    removed_count = 0
    for _, database in _iter_databases(name):
        with database.transaction():
            for subscriber in list_subscribers(database):
                if subscriber.email.lower() == address.lower():
                    delete_subscriber(database, subscriber.reader_id)
                    removed_count += 1
    if not removed_count:
        raise NotFoundError(f"No subscriber has the address {address!r}.")
    print_message(f"No more mail goes to {address}.")


def _iter_databases(name: str | None) -> Iterator[tuple[str, ReaderDatabase]]:
    """Yield (name, reader data) for the collection that -c names, before or after the command, or for all."""
    home, context = Settings.from_environment().home, click.get_current_context()
    root = context.find_root()
    if not name and context.parent:
        name = context.parent.params["name"]
    if not name and root.get_parameter_source("name") == click.core.ParameterSource.COMMANDLINE:
        name = root.params["name"]
    names = list_collection_names(home)
    if name and name not in names:
        raise NotFoundError(f"There is no collection named {name!r}.")
    for collection_name in [name] if name else names:
        with ReaderDatabase.open(get_collection_directory(home, collection_name)) as database:
            yield collection_name, database
