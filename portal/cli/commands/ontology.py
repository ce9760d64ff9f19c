"""Commands for a collection's ontologies and its local extension of them."""

from pathlib import Path

import click

from facetry.errors import InputError
from facetry.progress import print_message
from facetry.settings import Settings
from indexer.catalog.reader import open_live_catalog
from indexer.curation.decisions import read_decision_sheet
from indexer.curation.local_vocabulary import export_local_vocabulary
from indexer.curation.term_suggestions import suggest_terms
from indexer.jobs.fingerprint import list_reindex_reasons, load_predicate_rules
from indexer.jobs.term_decisions import record_decisions
from indexer.store.decisions import list_decisions
from indexer.store.store import Store
from indexer.store.vocabularies import list_vocabularies
from portal.cli.options import collection_option, plain_json_option
from portal.cli.output import print_json, print_text
from portal.render.exports.decisions import render_decision_sheet, render_suggestion_sheet

later_option = click.option("--later", is_flag=True, help="Defer the change to the next reindex or import.")


@click.group()
@collection_option
def ontology(name: str) -> None:
    pass


@ontology.command()
@click.argument("sources", nargs=-1, metavar="[FILE_OR_NAME]...")
@click.option("--rules", type=click.Path(path_type=Path), help="A CSV of your own predicate rules.")
@collection_option
@later_option
def add(sources: tuple[str, ...], rules: Path | None, name: str, later: bool) -> None:
    """Add or update ontologies, and reindex. physh, uat and mesh are downloaded from their publishers."""
    from indexer.jobs import ontologies

    if not sources and not rules:
        raise click.UsageError("Give a file, one of starter, physh, uat and mesh, or --rules.")
    ontologies.add_ontologies_and_rules(Settings.from_environment(), name, sources, rules, later)
    _print_ontology_status(name)


@ontology.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--rules", is_flag=True, help="Remove your own predicate rules.")
@collection_option
@later_option
def remove(names: tuple[str, ...], rules: bool, name: str, later: bool) -> None:
    """Remove ontologies, and reindex."""
    from indexer.jobs import ontologies

    if not names and not rules:
        raise click.UsageError("Give a name from `facetry ontology list`, or --rules.")
    ontologies.remove_ontologies_and_rules(Settings.from_environment(), name, names, rules, later)
    _print_ontology_status(name)


@ontology.command("list")
@collection_option
@plain_json_option
def list_ontologies(name: str, as_json: bool) -> None:
    """Show the collection's ontologies."""
    with _open_store(name) as store:
        vocabularies = list_vocabularies(store)
        decisions = list_decisions(store)
        rules = load_predicate_rules(store)
    if as_json:
        print_json({"ontologies": vocabularies, "decisions": decisions, "rules": rules})
        return
    lines = [
        (vocabulary.name, vocabulary.concept_count, "concepts in its file") for vocabulary in vocabularies
    ]
    lines += [("(your own)", len(decisions), "decisions"), ("(your own)", len(rules), "predicate rules")]
    for label, count, unit in lines:
        if count:
            print_text(f"{label:<20} {count:>7,} {unit}")


@ontology.command()
@collection_option
@click.option(
    "--limit", type=click.IntRange(1, 5000), default=50, show_default=True, help="Terms to suggest."
)
@click.option(
    "--csv",
    "sheet_path",
    type=click.Path(path_type=Path),
    help="Write the terms to a new CSV file, for `decide`.",
)
@plain_json_option
def suggest(name: str, limit: int, sheet_path: Path | None, as_json: bool) -> None:
    """Rank frequent terms that the ontologies lack."""
    if sheet_path and sheet_path.exists():
        raise InputError(f"{sheet_path} exists, and may hold decisions. Name a new file.")
    with _open_store(name) as store, open_live_catalog(store) as catalog:
        suggestions = suggest_terms(
            catalog, frozenset(decision.key for decision in list_decisions(store)), limit
        )
    if sheet_path:
        sheet_path.write_bytes(render_suggestion_sheet(suggestions))
        print_message(
            f"Fill in the decisions in {sheet_path}, then run: facetry ontology decide {sheet_path} -c {name}"
        )
    if as_json:
        print_json(suggestions)
    elif not sheet_path:
        for suggestion in suggestions:
            proposal = f": {suggestion.proposal}" if suggestion.proposal.concept else ""
            print_text(f"{suggestion.term} ({suggestion.paper_count:,} papers){proposal}")
            for example in suggestion.examples:
                print_text(f"    {example.text} [{example.paper_id}{', retracted' * example.is_retracted}]")
    if not suggestions:
        print_message(
            "There is nothing to suggest: no undecided term outside the ontologies stands out in two papers."
        )


@ontology.command()
@click.argument("file", type=click.Path(path_type=Path))
@collection_option
def decide(file: Path, name: str) -> None:
    """Import decisions from a spreadsheet with the columns term, decision and concept.

    A decision is accept, synonym, reject, block, unlink (a wrong link) or undo.
    """
    if not (decision_inputs := read_decision_sheet(file)):
        raise InputError(f"No row of {file} has a decision. Write accept, synonym, reject, block or unlink.")
    record_decisions(Settings.from_environment().home, name, decision_inputs)
    print_message(f"Decisions taken: {len(decision_inputs):,}.")
    _print_ontology_status(name)


@ontology.command("decisions")
@collection_option
def print_decisions(name: str) -> None:
    """Print the decisions so far, as a CSV that `decide` reads."""
    with _open_store(name) as store:
        click.echo(render_decision_sheet(list_decisions(store)), nl=False)


@ontology.command()
@collection_option
def export(name: str) -> None:
    """Print the accepted terms and the synonyms as SKOS, in Turtle."""
    with _open_store(name) as store:
        click.echo(export_local_vocabulary(store), nl=False)


def _open_store(name: str) -> Store:
    """Return the store of the collection `name`, or raise NotFoundError."""
    return Store.open(Settings.from_environment().home, name)


def _print_ontology_status(name: str) -> None:
    """Print which ontologies the collection `name` uses, or that a reindex is due."""
    with _open_store(name) as store:
        vocabulary_names = (
            ", ".join(vocabulary.name for vocabulary in list_vocabularies(store)) or "no ontology"
        )
        if not store.generation:
            print_message(f"{name} has no published papers yet. They will be linked with {vocabulary_names}.")
        elif list_reindex_reasons(store):
            print_message(f"It takes effect with the next import, or with: facetry reindex -c {name}")
        else:
            print_message(f"{name} is published with {vocabulary_names}.")
