"""Splits papers into passages, and converts those to rows of the passage core."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

from indexer.catalog.passages import Passage, SolrRow, build_abstract_passage
from indexer.catalog.reader import Catalog, Paper
from indexer.embeddings.sentence_encoder import embed_passages, load_sentence_encoder
from indexer.store.papers import load_merged_record
from indexer.store.store import Store
from ontology.matching.lexicon import Lexicon
from solr_config.field_values import SEPARATOR

SAMPLE_BATCH_SIZE = 200  # papers that are read from the catalog at once


@dataclass(frozen=True)
class PassageBuilder:
    """Builds passages. The lexicon and the embedding model are loaded only when a paper needs them."""

    store: Store
    cache_directory: Path
    get_lexicon: Callable[[], Lexicon]

    def build_passages(self, paper: Paper) -> list[Passage]:
        """Return the title and abstract of `paper`, then each paragraph of its full text."""
        passages = [build_abstract_passage(paper)]
        if paper.paragraph_count and (record := load_merged_record(self.store, paper.id)):
            for number, paragraph in enumerate(record.full_text, 1):
                matches = self.get_lexicon().find_concepts(paragraph.text, paper.annotation.abbreviations)
                keys = tuple(match.key for match in matches)
                location = paragraph.section, paragraph.page, paragraph.page_breaks
                passages.append(Passage(paper.id, number, paragraph.text, keys, *location))
        return passages

    def build_rows(self, papers: Sequence[Paper]) -> list[SolrRow]:
        """Return the passage rows of `papers`, without embeddings."""
        return [
            build_passage_row(passage, paper.annotation.title)
            for paper in papers
            for passage in self.build_passages(paper)
        ]

    def add_embeddings(self, rows: Sequence[SolrRow], embedding_model: str) -> None:
        """Add its embedding to each of the passage `rows`, unless `embedding_model` is empty."""
        if rows and embedding_model:
            encoder = load_sentence_encoder(embedding_model, self.cache_directory)
            vectors = embed_passages([row["content"] for row in rows], encoder, self.store)
            for row, vector in zip(rows, vectors.astype(float).round(5).tolist(), strict=True):
                row["embedding"] = vector

    def sample_passages(
        self, catalog: Catalog, paper_ids: Sequence[str], max_characters: int
    ) -> Iterator[Passage]:
        """Yield the passages of `paper_ids` in a fixed random order of papers, until `max_characters`."""
        shuffled_ids = random.Random(0).sample(paper_ids, len(paper_ids))
        character_count = 0
        for batch in batched(shuffled_ids, SAMPLE_BATCH_SIZE, strict=False):
            for paper in catalog.get_papers(batch):
                for passage in self.build_passages(paper):
                    yield passage
                    character_count += len(passage.text)
                    if character_count >= max_characters:
                        return


def build_passage_row(passage: Passage, title: str) -> SolrRow:
    """Return the row of `passage`, without an embedding. `title` is that of its paper."""
    row = {
        "id": passage.id,
        "paperId": passage.paper_id,
        "passageOrder": passage.number,
        "section": passage.section or None,
        "page": passage.page,
        "pageBreaks": passage.page_breaks or None,
        "title": title,
        "content": passage.text,
        "objects": SEPARATOR.join(passage.objects),
    }
    return {field: value for field, value in row.items() if value is not None}
