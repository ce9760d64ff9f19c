"""`python -m benchmarks DATA [NAME]...` runs the named benchmarks, or all, and prints their tables."""

import importlib
import pkgutil
from pathlib import Path

import click

import benchmarks
from facetry.settings import Settings


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1)
def main(data: Path, names: tuple[str, ...]) -> None:
    known_names = [
        module.name for module in pkgutil.iter_modules(benchmarks.__path__) if module.name != "__main__"
    ]
    if unknown_names := set(names) - set(known_names):
        raise click.BadParameter(f"{', '.join(sorted(unknown_names))}: choose from {', '.join(known_names)}")
    for name in names or known_names:
        module = importlib.import_module(f"benchmarks.{name}")
        if hasattr(module, "run"):
            for table in module.run(data, Settings.from_environment()):
                click.echo(table.to_markdown())


if __name__ == "__main__":
    main()
