"""`python -m benchmarks.speed DATA [PART]...` runs the named parts of the speed benchmark, or all."""

from pathlib import Path

import click

from benchmarks.speed import PARTS, run_parts
from facetry.settings import Settings


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option(
    "-c",
    "--collection",
    "names",
    multiple=True,
    help="Measure these existing collections, the main one last.",
)
def main(data: Path, parts: tuple[str, ...], names: tuple[str, ...]) -> None:
    for table in run_parts(data, Settings.from_environment(), parts or PARTS, names):
        click.echo(table.to_markdown())


if __name__ == "__main__":
    main()
