"""Checks the manual against the product: its commands run, its links resolve, and it covers every command."""

import json
import re
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import click
import pytest
import xlsxwriter

from indexer.jobs.sample import SAMPLE_PATH
from portal.cli import COMMANDS, cli
from solr_config.connection import connect_to_solr

ROOT = Path(__file__).parents[1]
# In the order in which a reader would try them.
INTRODUCTORY_PAGES = ["README.md", "docs/importing.md", "docs/ontologies.md"]
ALL_DOC_PAGES = sorted(str(path.relative_to(ROOT)) for path in (ROOT / "docs").rglob("*.md"))
PAGES = {name: (ROOT / name).read_text(encoding="utf-8") for name in [*INTRODUCTORY_PAGES, *ALL_DOC_PAGES]}
DOCUMENTED_COMMANDS = [
    command
    for text in PAGES.values()
    for command in re.findall(r"^(?: {4}|\.venv/bin/)?facetry (.+?)(?:\s+#.*)?$", text, re.MULTILINE)
]
# These need the internet or never end. Their options are checked here, and their work in other tests.
SKIPPED_COMMAND_PATTERN = re.compile(r"^harvest|\bserve\b|--ontology (physh|uat|mesh)|--embeddings")

MIGRAINE = "Migraine is a common disorder. Aspirin relieves migraine. Stress causes migraine."
RIS = "TY  - JOUR\nTI  - Aspirin after a stroke\nAB  - Aspirin prevents a second stroke.\nPY  - 2021\nER  -\n"


@pytest.fixture(scope="module")
def run_in_shell(home_settings, environment, tmp_path_factory):
    """A function that runs a command line in a directory with the files that the manual names."""
    directory, home = tmp_path_factory.mktemp("manual"), tmp_path_factory.mktemp("manual-home")
    for name in ("exports", "papers", "pdfs", "backups"):
        (directory / name).mkdir()
    extra_records = [{"doi": "10.1234/abc"}, {"id": "2401.00001"}, {"pmid": "10024335"}]
    extra_records = [
        {"title": f"Migraine {index}", "abstract": MIGRAINE, "year": 2024, **identifiers}
        for index, identifiers in enumerate(extra_records)
    ]
    files = {
        "exports/papers.jsonl": SAMPLE_PATH.read_text(encoding="utf-8")
        + "\n".join(map(json.dumps, extra_records)),
        "papers/one.ris": RIS,
        "papers.ris": RIS,
        "old.ris": RIS,
        "pdfs/note.md": "# A note on strokes\n\nAspirin is given after a stroke.\n",
        "list.csv": "Heading,Yr\nA listed paper,2020\n",
        "our-terms.csv": "id,term,parent\nhttp://id.nlm.nih.gov/mesh/D008881,Migraine,\n",
    }
    for name, text in files.items():
        (directory / name).write_text(text, encoding="utf-8")
    with xlsxwriter.Workbook(directory / "guideline.xlsx") as workbook:
        workbook.add_worksheet().write_column(0, 0, ["statement", "Offer aspirin for migraine."])

    def run_command(line, shell_prefix=""):
        command = f"{shell_prefix}{shlex.quote(sys.executable)} -m portal.cli {line}"
        variables = environment | {"FACETRY_HOME": str(home), "PYTHONPATH": str(ROOT)}
        return subprocess.run(
            command, shell=True, cwd=directory, env=variables, capture_output=True, text=True
        )

    with connect_to_solr(replace(home_settings, home=home)):
        assert run_command("index papers.ris -c cosmology").returncode == 0  # in place of its harvest
        yield run_command


@pytest.mark.parametrize(
    "line", [line for line in DOCUMENTED_COMMANDS if not SKIPPED_COMMAND_PATTERN.search(line)]
)
def test_documented_command_succeeds(run_in_shell, line):
    shell_prefix = "printf 'term,decision\\nrotation curve,block\\n' > terms.csv; " * ("decide" in line)
    process = run_in_shell(line, shell_prefix)
    assert process.returncode == 0, process.stderr


@pytest.mark.parametrize(
    "line", [line for line in DOCUMENTED_COMMANDS if SKIPPED_COMMAND_PATTERN.search(line)]
)
def test_skipped_command_has_valid_options(line):
    command, arguments = cli, shlex.split(line)
    while isinstance(command, click.Group):
        command = command.get_command(click.Context(command), arguments.pop(0))
    assert command.make_context("facetry", arguments).params


def test_every_command_and_setting_is_documented():
    manual = "\n".join(PAGES.values())
    settings = re.findall(r'"((?:FACETRY|NCBI)_\w+)"', (ROOT / "facetry" / "settings.py").read_text())
    assert settings
    assert [name for name in settings if f"| `{name}` |" not in PAGES["docs/deployment.md"]] == []
    assert [name for name in COMMANDS if f"facetry {name}" not in manual] == []


@pytest.mark.parametrize("name", PAGES)
def test_relative_links_resolve(name):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", PAGES[name])
    assert [target for target in targets if not ((ROOT / name).parent / target).exists()] == []


@pytest.mark.parametrize("name", PAGES)
def test_link_fragments_name_a_heading(name):
    for target, fragment in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)\)", PAGES[name]):
        text = ((ROOT / name).parent / target).read_text(encoding="utf-8") if target else PAGES[name]
        headings = re.findall(r"^#+ (.+)", text.lower(), re.MULTILINE)
        assert fragment in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings], target


def test_every_page_is_linked_from_its_readme():
    for name in ALL_DOC_PAGES:
        is_benchmark = name.startswith("docs/benchmarks/") and not name.endswith("README.md")
        index_name, target = (
            ("docs/benchmarks/README.md", Path(name).name) if is_benchmark else ("README.md", name)
        )
        assert f"]({target})" in PAGES[index_name]
