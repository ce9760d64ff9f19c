"""`python -m training.phrases DATA` rebuilds the known phrases, for bracketing, from raw abstracts."""

import gzip
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import batched
from pathlib import Path

import click

from benchmarks.table import read_jsonl
from indexer.annotate.parse_result import ParseResult
from indexer.annotate.pipeline import PaperParser
from indexer.annotate.terms.bracketing import PHRASES_PATH

CORPUS_GLOBS = ("arxiv/physics-0[789].jsonl.gz", "pubmed/pubmed-[12].jsonl.gz")
MIN_PHRASE_PAPER_COUNT = 4
MIN_STANDALONE_RATIO = 0.1  # "hole mass" is common, but nearly always inside "black hole mass"
PHRASE_LENGTHS = (2, 3, 4)
BATCH_SIZE = 100


def find_frequent_phrases(papers: Iterable[ParseResult]) -> list[str]:
    """Return the keys of the phrases that often are a whole term in `papers`, most frequent first."""
    standalone_counts: Counter[str] = Counter()
    ngram_counts: Counter[str] = Counter()
    for paper in papers:
        keys = {term.key for sentence in paper.sentences for term in sentence.terms if not term.is_nested}
        standalone_counts.update(keys)
        ngram_counts.update(
            {
                " ".join(words[start : start + length])
                for words in map(str.split, keys)
                for length in PHRASE_LENGTHS
                for start in range(len(words) - length + 1)
            }
        )
    phrases = (
        key
        for key, count in ngram_counts.items()
        if standalone_counts[key] >= max(MIN_PHRASE_PAPER_COUNT, MIN_STANDALONE_RATIO * count)
    )
    return sorted(phrases, key=lambda key: (-standalone_counts[key], key))


def iter_paper_batches(data_directory: Path) -> Iterator[list[tuple[str, str]]]:
    """Yield the training corpus in `data_directory` as batches of (title, abstract)."""
    for path in sorted(path for pattern in CORPUS_GLOBS for path in data_directory.glob(pattern)):
        papers = [(row.get("title") or "", row.get("abstract") or "") for row in read_jsonl(path)]
        yield from map(list, batched(papers, BATCH_SIZE, strict=False))


def _write_gzip_lines(path: Path, lines: list[str]) -> None:
    """Write `lines` to `path`, compressed without a timestamp so that the file is reproducible."""
    path.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))
    click.echo(f"Wrote {len(lines):,} lines to {path}.")


@click.command()
@click.argument(
    "data_directory", metavar="DATA", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
def main(data_directory: Path) -> None:
    """Rebuild the known phrases from the abstracts in DATA."""
    parser = PaperParser()
    papers = (paper for batch in iter_paper_batches(data_directory) for paper in parser.parse(batch))
    _write_gzip_lines(PHRASES_PATH, find_frequent_phrases(papers))


if __name__ == "__main__":
    main()
