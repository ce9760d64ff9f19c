"""Mix treebanks into the corpus that `spacy train` streams.

    python -m training.parser.corpus OUTPUT_DIRECTORY TREES...

It writes train/, and dev.spacy with 1,000 other sentences.
"""

import random
import sys
from collections.abc import Iterable
from itertools import batched
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from training.parser.short_clauses import iter_short_clauses
from training.parser.trees import Tree, is_valid_tree, read_trees

SHARD_SIZE = 5_000
DEV_SIZE = 1_000


def write_shard(path: Path, trees: Iterable[Tree]) -> None:
    """Write `trees` to `path` in spaCy's binary format."""
    vocab = Vocab()
    docs = (Doc(vocab, tree.words, tags=tree.tags, heads=tree.heads, deps=tree.deps) for tree in trees)
    DocBin(["TAG", "HEAD", "DEP"], docs=docs).to_disk(path)


def main(output_directory: Path, treebank_paths: list[Path]) -> None:
    """Write the valid trees of `treebank_paths` and their short clauses to `output_directory`, shuffled."""
    random.seed(0)
    trees: list[Tree] = []
    dev_trees: list[Tree] = []
    dev_size = DEV_SIZE // len(treebank_paths)
    for path in treebank_paths:
        valid_trees = list(filter(is_valid_tree, read_trees(path)))
        random.shuffle(valid_trees)
        dev_trees += valid_trees[:dev_size]
        trees += valid_trees[dev_size:]
    trees += list(filter(is_valid_tree, iter_short_clauses(trees)))
    random.shuffle(trees)
    (output_directory / "train").mkdir(parents=True)
    write_shard(output_directory / "dev.spacy", dev_trees)
    for index, shard in enumerate(batched(trees, SHARD_SIZE, strict=False)):
        write_shard(output_directory / "train" / f"{index:04}.spacy", shard)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [*map(Path, sys.argv[2:])])
