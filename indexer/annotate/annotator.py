"""The entry point to annotation: a parser, a lexicon and predicate rules. Importing it loads no model."""

from collections.abc import Sequence
from functools import cache
from itertools import repeat
from threading import RLock
from typing import TYPE_CHECKING

from facetry.models.annotation import Annotation
from indexer.annotate.concepts.object_description import describe_objects
from indexer.annotate.inference.relations import infer_relations
from indexer.annotate.linking.linker import link_paper
from indexer.annotate.linking.method_relations import add_method_relations
from indexer.annotate.linking.predicates import PredicateRule
from indexer.annotate.parse_result import ParseResult
from indexer.annotate.quantities.extraction import add_quantities
from ontology.matching.lexicon import Lexicon

if TYPE_CHECKING:
    from indexer.annotate.pipeline import PaperParser

__all__ = ["Annotator", "PredicateRule"]

# All annotators of a process share one parser, which keeps state during a call.
_parser_lock = RLock()


class Annotator:
    """Parses texts and links them to the concepts of `lexicon`. Safe to share between threads.

    The parser is loaded on first use, so linking cached parses needs no model.
    `rules` take precedence over the built-in predicate rules.
    """

    def __init__(self, lexicon: Lexicon, rules: Sequence[PredicateRule] = ()) -> None:
        self.lexicon = lexicon
        self.rules = tuple(rules)

    def load_parser(self) -> PaperParser:
        """Return the process's parser. Call it early to spare the first `parse` the loading time."""
        with _parser_lock:
            return _load_shared_parser()

    def parse(self, texts: Sequence[tuple[str, str]]) -> list[ParseResult]:
        """Return the parse of each (title, abstract) in `texts`. It does not depend on the lexicon."""
        with _parser_lock:
            return self.load_parser().parse(texts)

    def link(self, parse_result: ParseResult, headings: Sequence[str] = ()) -> Annotation:
        """Return the annotation of `parse_result` and its record's subject `headings`. It loads no parser."""
        return self.link_batch([parse_result], [headings])[0]

    def link_batch(
        self, parses: Sequence[ParseResult], headings: Sequence[Sequence[str]]
    ) -> list[Annotation]:
        """Return `link` of each of `parses` with its `headings`.

        Each step runs over the whole batch, so that its code and tables stay in the CPU's caches.
        """
        lexicon, get_ancestors = self.lexicon, self.lexicon.ontology.get_ancestors
        annotations = [link_paper(parse_result, lexicon, self.rules) for parse_result in parses]
        annotations = [*map(describe_objects, annotations, repeat(lexicon), headings)]
        annotations = [*map(add_method_relations, annotations)]
        annotations = [infer_relations(annotation, get_ancestors) for annotation in annotations]
        abbreviations = [parse_result.abbreviations for parse_result in parses]
        return [*map(add_quantities, annotations, abbreviations, strict=True)]

    def annotate(self, texts: Sequence[tuple[str, str]]) -> list[Annotation]:
        """Parse and link each (title, abstract) in `texts`."""
        return [self.link(parse_result) for parse_result in self.parse(texts)]


@cache
def _load_shared_parser() -> PaperParser:
    """Return the parser, which is loaded once in a process."""
    from indexer.annotate.pipeline import PaperParser

    return PaperParser()
