"""Prints the answers to a question."""

from portal.cli.output import join_details, print_result, print_text
from portal.features.answers import AnsweredQuestion


def print_answers(answered: AnsweredQuestion) -> None:
    """Print the question as it was understood, and each answer with its paper counts and one sentence."""
    print_text(f"\n{answered.title}")
    if not answered.answers:
        print_text("No sentence in these papers was read as an answer.")
    for rank, answer in enumerate(answered.answers, 1):
        counts = ", ".join(entry.label for entry in answer.assertions)
        paper, sentence = answer.hit.paper, answer.hit.sentence
        source = join_details("retracted" if paper.record.retracted else "", paper.record.year, paper.id)
        print_result(rank, f"{answer.label} ({counts})", False, sentence.text if sentence else "", source)
    for notice in answered.notices:
        print_text(notice)
    print_text("\nPapers")
