"""Tokenize papers for the teacher.

    python -m training.parser.sentences PAPERS START STOP > sentences.jsonl

PAPERS is a JSON Lines file with `title` and `abstract`, of which the records from START to STOP are read.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import spacy

from benchmarks.table import read_jsonl
from facetry.text.markup import to_readable_text
from indexer.annotate.pipeline import build_parser_input
from indexer.annotate.segmentation.sentences import split_sentences
from indexer.annotate.segmentation.tokenizer import tokenize_sentence
from indexer.annotate.terms.extraction import PaperConventions

MAX_SENTENCE_WORDS = 80
# Every Nth paper has spaCy's tokens, so that the pipeline also works on plain text.
SPACY_TOKENIZATION_INTERVAL = 6


def iter_clauses(title: str, abstract: str) -> Iterator[list[str]]:
    """Yield the words of each clause of a paper, as the indexer gives them to the parser."""
    segments = split_sentences(abstract)
    conventions = PaperConventions(segment.text for segment in segments)
    for clause in tokenize_sentence(to_readable_text(title), is_title=True):
        yield build_parser_input(clause, conventions)
    for segment in segments:
        if not segment.is_boilerplate:
            for clause in tokenize_sentence(segment.text, segment.formula_spans):
                yield build_parser_input(clause, None)


def main(path: Path, start: int, stop: int) -> None:
    """Print the sentences of the papers from `start` to `stop` in `path`, each as a JSON list of words."""
    tokenizer = spacy.blank("en").tokenizer
    for number, paper in enumerate(read_jsonl(path)[start:stop], 1):
        if number % SPACY_TOKENIZATION_INTERVAL:
            sentences = list(iter_clauses(paper["title"], paper["abstract"]))
        else:
            docs = [tokenizer(segment.text) for segment in split_sentences(paper["abstract"])]
            sentences = [[token.text for token in doc if not token.is_space] for doc in docs]
        for words in sentences:
            if 0 < len(words) <= MAX_SENTENCE_WORDS:
                print(json.dumps(words))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
