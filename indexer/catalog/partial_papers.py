"""Reads papers without the parts that a hit or a citation does not need, which are most of their size.

A skipped part is a `msgspec.Raw`, so code that uses it fails instead of taking it for empty.
"""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Raw, msgpack

from facetry.models.annotation import Annotation, Sentence
from indexer.catalog.reader import Catalog, Paper
from indexer.store.database import decompress_value

# How much of a paper is decoded. "text" is the record and the sentences' text, "mentions" adds the sentences'
# mentions, and "all" adds the rest of the annotation.
PaperDetail = Literal["text", "mentions", "all"]


class _MentionSentence(Sentence, frozen=True):
    term_spans: Raw = Raw()  # type: ignore[assignment]


class _TextSentence(_MentionSentence, frozen=True):
    mentions: Raw = Raw()  # type: ignore[assignment]


class _MentionAnnotation(Annotation, frozen=True):
    sentences: tuple[_MentionSentence, ...]
    objects: Raw  # type: ignore[assignment]
    relations: Raw  # type: ignore[assignment]
    abbreviations: Raw  # type: ignore[assignment]
    quantities: Raw = Raw()  # type: ignore[assignment]


class _TextAnnotation(_MentionAnnotation, frozen=True):
    sentences: tuple[_TextSentence, ...]


class _MentionPaper(Paper, frozen=True):
    annotation: _MentionAnnotation


class _TextPaper(Paper, frozen=True):
    annotation: _TextAnnotation


_DECODER_BY_DETAIL: dict[PaperDetail, msgpack.Decoder[Paper]] = {
    "text": msgpack.Decoder(_TextPaper),
    "mentions": msgpack.Decoder(_MentionPaper),
    "all": msgpack.Decoder(Paper),
}


def get_partial_papers(catalog: Catalog, paper_ids: Iterable[str], detail: PaperDetail) -> list[Paper]:
    """Return the papers of `paper_ids` in that order, like `Catalog.get_papers`, decoded up to `detail`."""
    return list(iter_partial_papers(catalog, paper_ids, detail))


def iter_partial_papers(catalog: Catalog, paper_ids: Iterable[str], detail: PaperDetail) -> Iterator[Paper]:
    """Yield the papers of `get_partial_papers`, each decoded when it is requested."""
    blobs = catalog.fetch_packed_papers(paper_ids)
    return map(_DECODER_BY_DETAIL[detail].decode, map(decompress_value, blobs))
