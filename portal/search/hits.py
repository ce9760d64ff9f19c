"""Search hits: the sentence that shows why a paper matches, and its highlights."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from facetry.models.annotation import Sentence
from indexer.catalog.partial_papers import get_partial_papers
from indexer.catalog.reader import Paper
from portal.search.facets.registry import FACETS
from portal.search.plan import SearchPlan
from portal.search.quantities.matches import fetch_quantity_spans
from portal.text.highlighting import Highlighter, Span, merge_spans
from portal.text.query_words import is_stop_word
from portal.text.snippets import select_best_sentence

# Breaks ties between sentences: a conclusion is the most informative, and a result is often only figures.
MOVE_BONUSES = {"conclusion": 0.45, "result": 0.4, "objective": 0.3, "method": 0.2, "background": 0.1}
RELATION_FILTER_BONUS = 8  # for each filter that requires a relation of the sentence
QUANTITY_BONUS = 8
MOVE_FILTER_BONUS = 4


class SearchHit(Struct, frozen=True):
    """A matching paper, with the sentence to show for it.

    `paper` may be partly decoded (see `load_hit_papers`): its annotation may have only the sentences.
    """

    paper: Paper
    sentence_index: int | None  # None if the paper has no abstract
    highlights: tuple[Span, ...] = ()
    title_highlights: tuple[Span, ...] = ()

    @property
    def sentence(self) -> Sentence | None:
        return None if self.sentence_index is None else self.paper.annotation.sentences[self.sentence_index]


def load_hit_papers(plan: SearchPlan, paper_ids: Iterable[str]) -> list[Paper]:
    """Return the papers of `paper_ids`, with their relations only if a filter of `plan` selects by them."""
    facets = [FACETS[active.facet] for active in plan.search.filters if active.facet in FACETS]
    needs_relations = any(facet.core == "relation" for facet in facets)
    return get_partial_papers(plan.collection.catalog, paper_ids, "all" if needs_relations else "mentions")


def build_hits(plan: SearchPlan, paper_ids: Sequence[str]) -> list[SearchHit]:
    """Return the hit of each of `paper_ids` that is published, with its best sentence for `plan`."""
    return [*map(HitBuilder(plan, paper_ids).build_hit, load_hit_papers(plan, paper_ids))]


class HitBuilder:
    """Builds hits from the objects, phrases, moves and relations that a search requires."""

    def __init__(self, plan: SearchPlan, paper_ids: Sequence[str] = ()) -> None:
        """`paper_ids` are the papers whose hits show the quantities that `plan` requires."""
        self._quantity_spans = fetch_quantity_spans(plan.condition, paper_ids, plan.collection.generation)
        self.object_keys = set(plan.analyzed_query.object_keys)
        self.moves: set[str] = set()
        self._filters = [
            active for active in plan.search.filters if active.mode != "exclude" and active.facet in FACETS
        ]
        for facet_filter in self._filters:
            facet = FACETS[facet_filter.facet]
            self.object_keys.update(facet.get_object_keys(facet_filter.value))
            self.moves.update(facet.get_moves(facet_filter.value))
        phrases = [phrase for phrase in plan.analyzed_query.phrases if not is_stop_word(phrase)]
        self.highlighter = Highlighter(phrases, self.object_keys)

    def build_hit(self, paper: Paper, sentence_index: int | None = None) -> SearchHit:
        """Return the hit for `paper`, showing `sentence_index`, or by default its best sentence."""
        if sentence_index is None:
            sentence_index = self._select_sentence(paper)
        highlights = () if sentence_index is None else self._highlight_sentence(paper, sentence_index)
        return SearchHit(paper, sentence_index, highlights, self._highlight_sentence(paper, 0))

    def _highlight_sentence(self, paper: Paper, index: int) -> tuple[Span, ...]:
        """Return the spans of the search's phrases, objects and quantities in the sentence `index`."""
        spans = self.highlighter.highlight_sentence(paper.annotation.sentences[index])
        return merge_spans([*spans, *self._quantity_spans.get((paper.id, index), ())])

    def _select_sentence(self, paper: Paper) -> int | None:
        """Return the index of the sentence that matches best, or None without an abstract.

        It is the title only if a filter requires a relation that no other sentence has.
        """
        annotation, sentences = paper.annotation, paper.annotation.sentences
        matches_by_sentence = self._match_sentences(sentences)
        relation_counts: dict[int, int] = {}
        for active in self._filters:
            indexes = FACETS[active.facet].find_relation_indexes(active.value, annotation)
            for sentence_index in {annotation.relations[index].sentence_index for index in indexes}:
                relation_counts[sentence_index] = relation_counts.get(sentence_index, 0) + 1
        if relation_counts.keys() == {0}:
            return 0
        paper_id, has_terms = paper.id, bool(self.object_keys or self.highlighter.weight_by_phrase)

        def get_bonus(index: int) -> float:
            move = sentences[index].move or ""
            matches_move_filter = move in self.moves and bool(matches_by_sentence[index] or not has_terms)
            return (
                RELATION_FILTER_BONUS * relation_counts.get(index, 0)
                + QUANTITY_BONUS * ((paper_id, index) in self._quantity_spans)
                + MOVE_FILTER_BONUS * matches_move_filter
                + MOVE_BONUSES.get(move, 0)
            )

        return select_best_sentence(matches_by_sentence, range(1, len(sentences)), get_bonus)

    def _match_sentences(self, sentences: Sequence[Sentence]) -> list[dict[str, float]]:
        """Return, for each sentence, the weights of the search's objects and phrases that it contains."""
        object_keys = self.object_keys
        matches_by_sentence = [
            {
                f"object:{mention.key}": 1.0
                for mention in sentence.mentions
                if mention.key in object_keys and not mention.is_negated
            }
            for sentence in sentences
        ]
        # If the objects account for all of the query's phrases, matching the words would add nothing.
        object_count = len(set().union(*matches_by_sentence))
        if len(self.highlighter.weight_by_phrase) > object_count or not any(matches_by_sentence[1:]):
            for matches, sentence in zip(matches_by_sentence[1:], sentences[1:], strict=True):
                matches.update(self.highlighter.match_phrases(sentence.text))
        return matches_by_sentence
