"""The `read` and `annotate` commands, which need no collection and no Solr."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import click

from facetry.errors import InputError
from facetry.models.record import Notice, Record, Rejection, record_to_dict
from facetry.progress import print_message
from facetry.settings import Settings
from indexer.sources.files import read_paths
from portal.cli.options import encoding_option, map_option, ontology_option, paths_argument
from portal.cli.output import print_json


class _RecordStream:
    """Iterates over the records of some files, and reports each rejection on stderr."""

    def __init__(self, paths: Sequence[Path], columns: Mapping[str, str], encoding: str | None) -> None:
        self.entries, self.rejection_count = read_paths(paths, columns, encoding=encoding), 0

    def __iter__(self) -> Iterator[Record]:
        for entry in self.entries:
            if isinstance(entry, Record):
                yield entry
            elif isinstance(entry, Rejection):
                self.rejection_count += 1
                print_message(f"Rejected {entry.location}: {entry.reason}")
            elif isinstance(entry, Notice):
                print_message(f"{entry.location}: {entry.message}")

    def raise_for_rejections(self) -> None:
        """Raise InputError if any entry was rejected."""
        if self.rejection_count:
            raise InputError(f"{self.rejection_count:,} rejected; the rest was read.")


@click.command()
@paths_argument
@map_option
@encoding_option
def read(paths: tuple[Path, ...], columns: dict[str, str], encoding: str | None) -> None:
    records = _RecordStream(paths, columns, encoding)
    for record in records:
        print_json(record_to_dict(record))
    records.raise_for_rejections()


@click.command()
@paths_argument
@ontology_option
@map_option
@encoding_option
def annotate(
    paths: tuple[Path, ...], ontologies: tuple[str, ...], columns: dict[str, str], encoding: str | None
) -> None:
    from indexer.jobs.annotate import annotate_records

    records = _RecordStream(paths, columns, encoding)
    for line in annotate_records(Settings.from_environment(), records, ontologies):
        print_json(line)
    records.raise_for_rejections()
