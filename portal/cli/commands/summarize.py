"""A concept's summary in a terminal."""

import click

from facetry.parameters import encode_options
from portal.cli.context import run_with_plan
from portal.cli.options import collection_option, filter_option, json_option
from portal.cli.output import join_details, print_json, print_paragraph, print_text
from portal.features.findings.service import LABEL_BY_FINDING
from portal.features.summary.aspects import ASPECTS
from portal.features.summary.service import (
    DEFAULT_SUMMARY_LENGTH,
    MAX_SUMMARY_LENGTH,
    Summary,
    SummaryRequest,
    summarize_concept,
)
from portal.render.json.summary import serialize_summary
from portal.search.plan import SearchPlan

SENTENCE_INDENT = " " * 4


@click.command()
@click.argument("concept", nargs=-1, required=True)
@collection_option
@click.option(
    "--length",
    type=click.IntRange(1, MAX_SUMMARY_LENGTH),
    default=DEFAULT_SUMMARY_LENGTH,
    show_default=True,
    help="The number of sentences.",
)
@click.option(
    "--viewpoint", type=click.Choice(list(ASPECTS)), help="Summarise only this aspect of the concept."
)
@click.option("-q", "--query", default="", help="Use only the papers that this search finds.")
@filter_option
@json_option
def summarize(
    concept: tuple[str, ...],
    name: str,
    length: int,
    viewpoint: str | None,
    query: str,
    filters: tuple[str, ...],
    as_json: bool,
) -> None:
    """Summarise a concept or term, given by name, synonym or id, in cited sentences."""
    parameters = encode_options(
        {"concept": " ".join(concept), "length": length, "viewpoint": viewpoint, "q": query, "f": filters}
    )
    request = SummaryRequest.from_parameters(dict(parameters))

    def execute_and_print(plan: SearchPlan) -> None:
        summary = summarize_concept(request, plan)
        if as_json:
            print_json(serialize_summary(summary, plan, f"/api/{name}/search"))
        else:
            _print_summary(summary)

    run_with_plan(name, parameters, execute_and_print)


def _print_summary(summary: Summary) -> None:
    """Print each sentence with its source, the disagreements, and the graph as a table."""
    paper_count = f"{'at least ' * summary.is_truncated}{summary.paper_count:,}"
    print_text(f"{summary.label}: {paper_count} papers with statements")
    if summary.note:
        print_text(summary.note)
    for number, sentence in enumerate(summary.sentences, 1):
        paper = sentence.paper
        definitions = "; ".join(f"{short}: {long}" for short, long in sentence.abbreviations.items())
        text = f"{sentence.text} [{definitions}]" if definitions else sentence.text
        relations = "; ".join(relation.label for relation in sentence.relations)
        print_text()
        print_paragraph(text, f"{number:>2}. ", SENTENCE_INDENT)
        for detail in (
            join_details(paper.title, paper.record.year, paper.id),
            relations and f"Supports: {relations}",
        ):
            print_paragraph(detail, SENTENCE_INDENT, SENTENCE_INDENT)
    for disagreement in summary.disagreements:
        print_text(f"\nPapers disagree on {disagreement.request.subject} and {disagreement.request.object}:")
        for count, example in disagreement.sides:
            text = " ".join(sentence.text for sentence in example.sentences)
            heading = f"{LABEL_BY_FINDING[example.finding]} ({count:,})"
            print_paragraph(f"{heading}: {text} [{example.paper.id}]", "  - ", SENTENCE_INDENT)
    if summary.relations:
        print_text("\nPapers  Relation")
    for relation in summary.relations:
        print_text(f"{relation.paper_count:>6,}  {relation.label}{'' if relation.is_core else ' (expanded)'}")
