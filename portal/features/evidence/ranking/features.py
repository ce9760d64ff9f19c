"""The document-term matrix of a collection: stems, concepts, study types and hashed word bigrams."""

import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from facetry.text.stop_words import QUERY_STOP_WORDS
from indexer.catalog.reader import Catalog, Paper
from portal.features.evidence.ranking.study_quality import score_study_quality
from portal.text.stemming import stem_word

type Scores = NDArray[np.floating]
type Indexes = NDArray[np.integer]

BIGRAM_COLUMN_COUNT = 1 << 20  # the first columns; those of the vocabulary follow
TITLE_COUNT = 3  # an occurrence in the title counts as this many
MAX_COUNT = 255
BATCH_SIZE = 1000  # papers that are decoded at a time
CONCEPT_PREFIX = "concept:"
PAPER_DTYPE = np.dtype(
    [("checksum", "u4"), ("word_count", "u4"), ("quality", "f4"), ("is_dated", "?"), ("has_full_text", "?")]
)

_WORD_PATTERN = re.compile(r"[^\W_]{1,40}")


@dataclass(frozen=True)
class FeatureMatrix:
    """The features of every published paper. Rows are in the order of `paper_ids`, which are sorted."""

    paper_ids: list[str]
    vocabulary: list[str]  # the feature of each column after the bigrams
    papers: NDArray[np.void]  # a PAPER_DTYPE for each row
    counts: sparse.csr_array
    vectors: sparse.csr_array  # sublinear TF-IDF, with rows of unit length
    postings: sparse.csc_array  # the vocabulary's columns of `counts`
    idf: Scores  # by column
    norms: Scores  # by row: the length of its TF-IDF vector before normalization

    @cached_property
    def row_by_id(self) -> dict[str, int]:
        return {paper_id: row for row, paper_id in enumerate(self.paper_ids)}

    @cached_property
    def term_index_by_feature(self) -> dict[str, int]:
        """The index of each feature in `vocabulary`, which is also its column in `postings`."""
        return {feature: index for index, feature in enumerate(self.vocabulary)}

    def get_rows(self, paper_ids: Iterable[str]) -> Indexes:
        """Return the row of each of `paper_ids`, skipping those that the matrix lacks."""
        return np.array([row for row in map(self.row_by_id.get, paper_ids) if row is not None], np.intp)

    def get_postings(self, features: Iterable[str]) -> sparse.csc_array:
        """Return the counts of those of `features` that occur in a paper, with a column for each."""
        indexes = map(self.term_index_by_feature.get, features)
        return self.postings[:, [index for index in indexes if index is not None]]


def list_stems(text: str) -> list[str]:
    """Return the word features of `text`, in text order."""
    return [stem_word(word) for word in _list_content_words(text)]


def _list_content_words(text: str) -> list[str]:
    """Return the words of `text` in lower case, without stop words."""
    return [word for word in _WORD_PATTERN.findall(text.lower()) if word not in QUERY_STOP_WORDS]


def compute_term_weights(counts: NDArray[np.integer]) -> Scores:
    """Return the sublinear term frequency of each of `counts`."""
    return 1 + np.log(counts, dtype=np.float32)


def build_feature_matrix(catalog: Catalog, previous: FeatureMatrix | None = None) -> FeatureMatrix:
    """Return the matrix of `catalog`. The counts of unchanged papers are copied from `previous`."""
    checksums = {
        paper_id: zlib.crc32(data) for paper_id, data in catalog.execute("SELECT id, data FROM paper")
    }
    counter = _FeatureCounter(previous.vocabulary if previous else [])
    paper_ids: list[str] = []
    count_blocks = [sparse.csr_array((0, 0), dtype=np.uint8)]
    paper_blocks = [np.empty(0, PAPER_DTYPE)]
    if previous:
        is_unchanged = previous.papers["checksum"] == [
            checksums.get(paper_id, -1) for paper_id in previous.paper_ids
        ]
        rows = np.flatnonzero(is_unchanged)
        paper_ids = [previous.paper_ids[row] for row in rows]
        count_blocks, paper_blocks = [previous.counts[rows]], [previous.papers[rows]]
    for batch in batched(sorted(checksums.keys() - paper_ids), BATCH_SIZE, strict=False):
        papers = catalog.get_papers(batch)
        counts, word_counts = counter.count_features(papers)
        attributes = [
            (
                checksums[paper.id],
                word_count,
                score_study_quality(paper),
                bool(paper.record.date),
                paper.paragraph_count > 0,
            )
            for paper, word_count in zip(papers, word_counts, strict=True)
        ]
        paper_ids += (paper.id for paper in papers)
        count_blocks.append(counts)
        paper_blocks.append(np.array(attributes, PAPER_DTYPE))
    for block in count_blocks:
        block.resize(block.shape[0], counter.column_count)
    order = sorted(range(len(paper_ids)), key=paper_ids.__getitem__)
    return _compute_tfidf_matrix(
        sorted(paper_ids),
        list(counter.column_by_feature),
        np.concatenate(paper_blocks)[order],
        sparse.vstack(count_blocks, format="csr")[order],
    )


def _compute_tfidf_matrix(
    paper_ids: list[str], vocabulary: list[str], papers: NDArray[np.void], counts: sparse.csr_array
) -> FeatureMatrix:
    """Return the matrix with `counts`, its TF-IDF vectors and its postings."""
    document_frequencies = np.zeros(counts.shape[1], np.int32)
    np.add.at(document_frequencies, counts.indices, np.int32(1))
    idf = (1 + np.log((len(paper_ids) + 1) / (document_frequencies + 1))).astype(np.float32)
    weights = compute_term_weights(counts.data) * idf[counts.indices]
    squares = sparse.csr_array((weights**2, counts.indices, counts.indptr), counts.shape)
    norms = np.sqrt(np.maximum(squares.sum(axis=1), 1))
    weights /= np.repeat(norms, np.diff(counts.indptr))
    vectors = sparse.csr_array((weights, counts.indices, counts.indptr), counts.shape)
    postings = counts[:, BIGRAM_COLUMN_COUNT:].tocsc()
    return FeatureMatrix(paper_ids, vocabulary, papers, counts, vectors, postings, idf, norms)


class _FeatureCounter:
    """Counts the features of papers, and assigns each new feature the next free column."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self.column_by_feature = {
            feature: column for column, feature in enumerate(vocabulary, BIGRAM_COLUMN_COUNT)
        }
        self._column_by_word: dict[str, int] = {}
        self._hash_by_word: dict[str, int] = {}

    @property
    def column_count(self) -> int:
        return BIGRAM_COLUMN_COUNT + len(self.column_by_feature)

    def count_features(self, papers: Sequence[Paper]) -> tuple[sparse.csr_array, list[int]]:
        """Return the counts of `papers` with a row for each, and the number of words in each."""
        row_columns, word_counts = [], []
        for paper in papers:
            title, *sentences = paper.annotation.sentences
            body = " ".join([*(sentence.text for sentence in sentences), *paper.record.keywords])
            title_columns, body_columns = self._encode_text(title.text), self._encode_text(body)
            tag_columns = np.array(list(map(self._assign_column, _list_tags(paper))), np.int32)
            row_columns.append(np.concatenate([*title_columns * TITLE_COUNT, *body_columns, tag_columns]))
            word_counts.append(TITLE_COUNT * len(title_columns[0]) + len(body_columns[0]))
        columns = np.concatenate([np.empty(0, np.int32), *row_columns])
        offsets = np.cumsum([0, *map(len, row_columns)], dtype=np.int32)
        counts = sparse.csr_array((np.ones_like(columns), columns, offsets), (len(papers), self.column_count))
        counts.sum_duplicates()
        counts.data = np.minimum(counts.data, MAX_COUNT).astype(np.uint8)
        return counts, word_counts

    def _encode_text(self, text: str) -> tuple[Indexes, Indexes]:
        """Return the columns of the words of `text`, and those of its bigrams. Stop words are skipped."""
        words = _list_content_words(text)
        for word in sorted(set(words).difference(self._column_by_word)):
            stem = stem_word(word)
            self._column_by_word[word] = self._assign_column(stem)
            self._hash_by_word[word] = zlib.crc32(stem.encode())
        hashes = np.fromiter(map(self._hash_by_word.__getitem__, words), np.int64)
        bigram_columns = (31 * hashes[:-1] + hashes[1:]) % BIGRAM_COLUMN_COUNT
        word_columns = np.fromiter(map(self._column_by_word.__getitem__, words), np.int32)
        return word_columns, bigram_columns.astype(np.int32)

    def _assign_column(self, feature: str) -> int:
        """Return the column of `feature`, which is added if it is new."""
        return self.column_by_feature.setdefault(feature, self.column_count)


def _list_tags(paper: Paper) -> list[str]:
    """Return the features of `paper` that are not words. A concept is repeated for each sentence with it."""
    objects = paper.annotation.objects
    concept_keys = {paper_object.key for paper_object in objects if paper_object.concept_iri}
    keys = [
        paper_object.key for paper_object in objects if paper_object.is_heading and paper_object.concept_iri
    ]
    for index, sentence in enumerate(paper.annotation.sentences):
        mentioned_keys = {mention.key for mention in sentence.mentions if not mention.is_negated}
        keys += sorted(mentioned_keys & concept_keys) * (1 if index else TITLE_COUNT)
    return [*(CONCEPT_PREFIX + key for key in keys), *(f"study:{name}" for name in paper.study.types)]
