"""The rows of the sentences view as CSV."""

from collections import defaultdict
from collections.abc import Iterator

from facetry.errors import InputError
from portal.render.exports.selection import select_references
from portal.render.exports.spreadsheet import COLUMNS, write_csv_table
from portal.search.plan import SearchPlan

MAX_SENTENCES = 100_000
PAPER_COLUMNS = ("id", "title", "year", "doi", "retracted")


def write_sentences_csv(plan: SearchPlan) -> tuple[int, Iterator[str]]:
    """Return the number of sentences that match `plan`, and a stream of CSV lines, grouped by paper."""
    generation, permissions = plan.collection.generation, plan.collection.permissions
    sentence_count = generation.count_rows("sentence", plan.sentence_query)
    if sentence_count > MAX_SENTENCES:
        raise InputError(
            f"The search has {sentence_count:,} sentences, and an export holds {MAX_SENTENCES:,} at most. "
            "Narrow it, or export its papers."
        )
    indexes_by_paper = defaultdict(list)
    for row in generation.search_rows(
        "sentence", filter=plan.sentence_query, fields=("paperId", "sentenceOrder"), limit=sentence_count
    ):
        indexes_by_paper[row["paperId"]].append(row["sentenceOrder"])
    _, references = select_references(plan, detail="text")
    rows = (
        [
            *(COLUMNS[name](reference) for name in PAPER_COLUMNS),
            index,
            sentence.move,
            permissions.export_sentence(sentence.text) if index else sentence.text,  # 0 is the title
        ]
        for reference in references
        for index, sentence in enumerate(reference.paper.annotation.sentences)
        if index in indexes_by_paper[reference.paper.id]
    )
    return sentence_count, write_csv_table([*PAPER_COLUMNS, "order", "move", "sentence"], rows)
