"""Tags and dependencies against CRAFT's development set, with its tokens.

`python -m benchmarks.parser TREES` scores against another file, such as the teacher's output.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.stock_model import load_stock_model
from benchmarks.table import ResultTable
from facetry.settings import Settings
from indexer.annotate.syntax.parser import DependencyParse, DependencyParser
from training.parser.trees import Tree, read_trees

CORE_DEPS = frozenset(["nsubj", "nsubjpass", "dobj"])


def run(data_directory: Path, settings: Settings) -> list[ResultTable]:
    """Return the scores on the held-out second half of the development set, and on all of it."""
    trees = list(read_trees(data_directory / "treebank" / "craft.dev.conllu.gz"))
    return [
        compare_parsers("Parser, CRAFT development set, held-out half", trees[len(trees) // 2 :], settings),
        compare_parsers("Parser, CRAFT development set", trees, settings),
    ]


def compare_parsers(title: str, trees: Sequence[Tree], settings: Settings) -> ResultTable:
    """Return a table of the scores of the shipped pipeline and of `en_core_web_sm` against `trees`."""
    from spacy.tokens import Doc

    nlp = load_stock_model(settings.cache)
    docs = (
        Doc(nlp.vocab, tree.words, sent_starts=[index == 0 for index in range(len(tree.words))])
        for tree in trees
    )
    stock_parses = [
        DependencyParse(
            *map(list, zip(*((token.tag_, token.head.i, token.dep_) for token in doc), strict=True))
        )
        for doc in nlp.pipe(docs, disable=["ner"])
    ]
    parses = DependencyParser().analyze([tree.words for tree in trees])
    return ResultTable(
        title,
        ["pipeline", "tags", "UAS", "subject and object F1"],
        [
            ["en_core_web_sm", *compute_scores(stock_parses, trees)],
            ["Facetry", *compute_scores(parses, trees)],
        ],
    )


def compute_scores(parses: Sequence[DependencyParse], trees: Sequence[Tree]) -> tuple[float, float, float]:
    """Return the tag accuracy, the attachment score without punctuation, and the F1 of `CORE_DEPS` arcs."""
    tag_matches, head_matches = [], []
    core_arc_count = core_match_count = 0
    for parse, tree in zip(parses, trees, strict=True):
        for token, (tag, head, dep) in enumerate(zip(*parse, strict=True)):
            is_head_correct = (token if head < 0 else head) == tree.heads[token]
            tag_matches.append(tag == tree.tags[token])
            if tree.deps[token] != "punct":
                head_matches.append(is_head_correct)
            core_arc_count += (dep in CORE_DEPS) + (tree.deps[token] in CORE_DEPS)
            core_match_count += is_head_correct and dep == tree.deps[token] and dep in CORE_DEPS
    return (
        sum(tag_matches) / len(tag_matches),
        sum(head_matches) / len(head_matches),
        2 * core_match_count / core_arc_count,
    )


if __name__ == "__main__":
    table = compare_parsers(sys.argv[1], list(read_trees(Path(sys.argv[1]))), Settings.from_environment())
    print(table.to_markdown())
