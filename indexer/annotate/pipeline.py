"""The parsing pipeline: from a title and an abstract to sentences, moves, terms and triples."""

import gc
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple

from threadpoolctl import ThreadpoolController

from facetry.models.annotation import Move
from facetry.text.markup import to_readable_text
from indexer.annotate.moves.classifier import MoveClassifier
from indexer.annotate.parse_result import ParsedSentence, ParseResult
from indexer.annotate.relations.extraction import extract_triples
from indexer.annotate.segmentation.abbreviations import find_abbreviations
from indexer.annotate.segmentation.language_detection import is_english
from indexer.annotate.segmentation.sentences import SentenceSegment, split_sentences
from indexer.annotate.segmentation.tokenizer import TokenizedClause, tokenize_sentence
from indexer.annotate.syntax.tree import DependencyParse, DependencyTree, build_tree
from indexer.annotate.terms.extraction import PaperConventions, TermCollector


class _TokenizedSentence(NamedTuple):
    """A sentence before dependency parsing. Its first three fields are those of `ParsedSentence`."""

    text: str
    move: Move | Literal["title"] | None
    heading: str
    clauses: list[TokenizedClause]


class _TokenizedPaper(NamedTuple):
    """A paper before dependency parsing, with its title as the first sentence."""

    sentences: list[_TokenizedSentence]
    conventions: PaperConventions | None  # None if the paper is not in English


class PaperParser:
    """Parses titles and abstracts with the shipped models."""

    def __init__(self) -> None:
        from indexer.annotate.syntax.parser import DependencyParser  # spaCy takes a second to import

        self._dependency_parser = DependencyParser()
        self._move_classifier = MoveClassifier()
        self._threadpool_controller = ThreadpoolController()

    def parse(self, papers: Sequence[tuple[str, str]]) -> list[ParseResult]:
        """Return a result for each (title, abstract) in `papers`. Batches of 50 or more are the fastest."""
        # The matrices are small and each core has a process, so more BLAS threads only wait for each other.
        with self._threadpool_controller.limit(limits=1), _disable_garbage_collection():
            return self._parse_batch(papers)

    def _parse_batch(self, papers: Sequence[tuple[str, str]]) -> list[ParseResult]:
        """Return the result for each of `papers`.

        Each step runs over the whole batch, so that its code and tables stay in the CPU's caches.
        """
        segmented_papers = [
            (to_readable_text(title), split_sentences(abstract)) for title, abstract in papers
        ]
        move_lists = self._move_classifier.predict_batch(segmented_papers)
        tokenized_papers = [
            _tokenize_paper(title, segments, moves, abstract.isascii())
            for (title, segments), moves, (_, abstract) in zip(
                segmented_papers, move_lists, papers, strict=True
            )
        ]
        parses = iter(self._parse_clauses(tokenized_papers))
        trees_by_paper = [
            [
                [build_tree(clause, *next(parses)) for clause in sentence.clauses]
                for sentence in paper.sentences
            ]
            for paper in tokenized_papers
        ]
        return [*map(self._build_result, tokenized_papers, trees_by_paper, strict=True)]

    def _parse_clauses(self, papers: list[_TokenizedPaper]) -> list[DependencyParse]:
        """Return the parse of each clause of `papers`, in order."""
        return self._dependency_parser.analyze(
            [
                build_parser_input(clause, paper.conventions if sentence.move == "title" else None)
                for paper in papers
                for sentence in paper.sentences
                for clause in sentence.clauses
            ]
        )

    def _build_result(
        self, paper: _TokenizedPaper, trees_by_sentence: list[list[DependencyTree]]
    ) -> ParseResult:
        """Return the abbreviations, terms and triples of `paper`, given the trees of its clauses."""
        conventions, parser = paper.conventions, self._dependency_parser
        if conventions is None:
            return ParseResult(
                tuple(ParsedSentence(*sentence[:3]) for sentence in paper.sentences), {}, is_english=False
            )
        abbreviations: dict[str, str] = {}
        definitions_by_sentence = [
            list(find_abbreviations(sentence.text)) if sentence.clauses else []
            for sentence in paper.sentences
        ]
        sentence_data = list(zip(paper.sentences, definitions_by_sentence, trees_by_sentence, strict=True))
        # Abbreviations come first, because the title can use one that the abstract defines.
        for sentence, definitions, trees in sentence_data:
            for definition in definitions:
                abbreviations.setdefault(
                    definition.short_form, sentence.text[definition.start : definition.end]
                )
                conventions.add_abbreviation(definition, trees)
        sentences = []
        for sentence, definitions, trees in sentence_data:
            collector = TermCollector(conventions, definitions)
            for tree in trees:
                try:
                    extract_triples(tree, collector, sentence.move, parser.lemmatize_verb)
                except LookupError as error:  # one unforeseen tree must not stop a collection's build
                    message = f"Relations may be missing for {sentence.text[:200]!r}: {error!r}"
                    warnings.warn(message, RuntimeWarning, stacklevel=1)
            triples = tuple(dict.fromkeys(collector.triples))
            sentences.append(ParsedSentence(*sentence[:3], tuple(collector.terms), triples))
        return ParseResult(tuple(sentences), abbreviations)


def _tokenize_paper(
    title: str, segments: list[SentenceSegment], moves: list[Move | None], is_ascii: bool
) -> _TokenizedPaper:
    """Return the sentences of a paper, whose abstract has `segments` with `moves` and may be ASCII.

    Boilerplate and non-English text get no tokens.
    """
    if not is_english(" ".join(segment.text for segment in segments) or title):
        untokenized = [_TokenizedSentence(segment.text, None, segment.heading, []) for segment in segments]
        return _TokenizedPaper([_TokenizedSentence(title, "title", "", []), *untokenized], None)
    sentences = [_TokenizedSentence(title, "title", "", tokenize_sentence(title, is_title=True))]
    for segment, move in zip(segments, moves, strict=True):
        # Some journals print a translation after the abstract.
        is_skipped = segment.is_boilerplate or not (is_ascii or is_english(segment.text))
        clauses = [] if is_skipped else tokenize_sentence(segment.text, segment.formula_spans)
        sentences.append(_TokenizedSentence(segment.text, move, segment.heading, clauses))
    return _TokenizedPaper(sentences, PaperConventions(segment.text for segment in segments))


@contextmanager
def _disable_garbage_collection() -> Iterator[None]:
    """Disable the cyclic collector in the block. A batch makes no cycles, so collection only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def build_parser_input(clause: TokenizedClause, conventions: PaperConventions | None) -> list[str]:
    """Return the words that the parser reads for `clause`, truecased if given `conventions`.

    Without truecasing, the tagger takes every word of a title in Title Case for a proper noun.
    """
    words = [lexeme.parser_text for lexeme in clause.lexemes]
    return [conventions.truecase(word) for word in words] if conventions else words
