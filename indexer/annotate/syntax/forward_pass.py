"""A spaCy component that computes what `tok2vec`, `tagger` and `parser` compute, from their weights.

The library's layers also keep the state that training needs, and embed every token. Here each distinct word
is embedded once, and an encoder layer is one matrix product. docs/benchmarks/parser.md has both speeds.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, batched, chain, pairwise
from typing import Any

import numpy as np
from spacy.attrs import NORM, PREFIX, SHAPE, SUFFIX
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model

from indexer.annotate.syntax.arc_eager import ArcEagerParser, FloatArray
from indexer.annotate.syntax.tree import DependencyParse

COMPONENT_NAME = "facetry_forward_pass"
REPLACED_COMPONENTS = ("tok2vec", "tagger", "parser")

_WORD_FEATURES = (NORM, PREFIX, SUFFIX, SHAPE)
_MAX_CACHED_EMBEDDINGS = 150_000  # 58 MB; the cache is cleared when it is full
_MAX_PARSER_BATCH_TOKENS = 30_000
_MAX_ENCODER_BATCH_TOKENS = 1_000  # small enough for a layer's activations to stay in the CPU cache


class _MaxoutLayer:
    """A maxout layer followed by layer normalization, on column vectors."""

    def __init__(self, model: Model[Any, Any]) -> None:
        layers = {layer.name: layer for layer in model.walk()}
        weights, bias = (np.asarray(layers["maxout"].get_param(name)) for name in "Wb")
        self._width, self._piece_count, input_width = weights.shape
        self._weights = np.ascontiguousarray(weights.transpose(1, 0, 2).reshape(-1, input_width))
        self._bias = bias.T.reshape(-1, 1)
        self._gain, self._shift = (np.asarray(layers["layernorm"].get_param(name))[:, None] for name in "Gb")

    def __call__(self, inputs: FloatArray) -> FloatArray:
        """Return the layer's output for each column of `inputs`."""
        pieces = self._weights @ inputs
        pieces += self._bias
        outputs = pieces.reshape(self._piece_count, self._width, -1).max(axis=0)
        outputs -= outputs.mean(axis=0)
        outputs *= (np.einsum("ij,ij->j", outputs, outputs) / self._width + 1e-8) ** -0.5
        outputs *= self._gain
        outputs += self._shift
        return outputs


@Language.factory(COMPONENT_NAME, assigns=["token.tag", "token.head", "token.dep"])
class ForwardPass:
    """Tags and parses each `Doc` as one sentence, in place of the `REPLACED_COMPONENTS` of `nlp`."""

    def __init__(self, nlp: Language, name: str) -> None:
        # Computing a word's other attributes would only cost time.
        getters = nlp.vocab.lex_attr_getters  # type: ignore[attr-defined]
        self._vocab = Vocab({feature: getters[feature] for feature in _WORD_FEATURES})
        self._vocab.lookups = nlp.vocab.lookups
        components: dict[str, Any] = dict(nlp.components)
        embedder, encoder = components["tok2vec"].model.layers
        self._feature_extractor, _, hash_embeddings, mixing_layer, _ = embedder.layers
        self._hash_embeddings, self._mixing_layer = hash_embeddings.layers[0], _MaxoutLayer(mixing_layer)
        self._encoder_layers = [_MaxoutLayer(layer) for layer in encoder.layers[0].layers]
        self._row_by_token: dict[str, int] = {}
        self._embeddings = np.empty(
            (_MAX_CACHED_EMBEDDINGS + _MAX_ENCODER_BATCH_TOKENS, embedder.get_dim("nO")), np.float32
        )

        softmax = components["tagger"].model.get_ref("softmax")
        self._tagger_parameters = softmax.get_param("W").T, softmax.get_param("b")
        self._tag_labels = np.array(components["tagger"].labels, dtype=object)
        self._arc_eager_parser = ArcEagerParser(components["parser"])

    def __call__(self, doc: Doc) -> Doc:
        """Annotate `doc`, and return it."""
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1_000) -> Iterator[Doc]:
        """Annotate and yield each of `docs`."""
        for batch in batched(docs, batch_size, strict=False):
            filled_docs = [doc for doc in batch if len(doc)]
            parses = self.analyze([[token.text for token in doc] for doc in filled_docs])
            for doc, parse in zip(filled_docs, parses, strict=True):
                for token, tag, head, dep in zip(doc, *parse, strict=True):
                    token.tag_, token.dep_, token.head = tag, dep, doc[head] if head >= 0 else token
            yield from batch

    def analyze(self, sentences: Sequence[Sequence[str]]) -> list[DependencyParse]:
        """Return the tags and dependencies of each of `sentences`, which have 1 to 1,000 tokens each."""
        return [
            parse
            for batch in _iter_batches(sentences, _MAX_PARSER_BATCH_TOKENS)
            for parse in self._analyze_batch(batch)
        ]

    def _analyze_batch(self, sentences: Sequence[Sequence[str]]) -> Iterator[DependencyParse]:
        """Yield the tags and dependencies of each of `sentences`, computed together."""
        encodings = np.concatenate(
            [self._encode(batch) for batch in _iter_batches(sentences, _MAX_ENCODER_BATCH_TOKENS)]
        )
        weights, bias = self._tagger_parameters
        tags = self._tag_labels[(encodings @ weights + bias).argmax(axis=1)].tolist()
        lengths = [len(sentence) for sentence in sentences]
        heads, deps = self._arc_eager_parser.parse(encodings, np.array(lengths))
        for start, end in pairwise(accumulate(lengths, initial=0)):
            yield DependencyParse(tags[start:end], heads[start:end], deps[start:end])

    def _encode(self, sentences: Sequence[Sequence[str]]) -> FloatArray:
        """Return the contextual vector of each token of `sentences`, one per row.

        Each layer reads a token's two neighbors, so one row of padding per layer isolates the sentences.
        """
        padding, width = len(self._encoder_layers), self._embeddings.shape[1]
        lengths = [len(sentence) for sentence in sentences]
        token_rows = np.arange(sum(lengths)) + padding * np.repeat(np.arange(1, len(lengths) + 1), lengths)
        padded = np.zeros((token_rows[-1] + 1 + padding, width), np.float32)
        padded[token_rows] = self._embed(list(chain.from_iterable(sentences)))
        window = np.zeros((3, width, len(padded)), np.float32)
        left_neighbors, vectors, right_neighbors = window
        vectors[:] = padded.T
        for layer in self._encoder_layers:
            left_neighbors[:, 1:], right_neighbors[:, :-1] = vectors[:, :-1], vectors[:, 1:]
            vectors += layer(window.reshape(3 * width, -1))
        return vectors.T[token_rows]

    def _embed(self, tokens: list[str]) -> FloatArray:
        """Return the embedding of each of `tokens`, one per row, computing those that are not cached."""
        row_by_token = self._row_by_token
        if len(row_by_token) >= _MAX_CACHED_EMBEDDINGS:
            row_by_token.clear()
        if new_tokens := [token for token in dict.fromkeys(tokens) if token not in row_by_token]:
            with self._vocab.memory_zone():
                (features,) = self._feature_extractor.predict([Doc(self._vocab, new_tokens)])
            new_rows = range(len(row_by_token), len(row_by_token) + len(new_tokens))
            self._embeddings[new_rows] = self._mixing_layer(self._hash_embeddings.predict(features).T).T
            row_by_token.update(zip(new_tokens, new_rows, strict=True))
        return self._embeddings[[row_by_token[token] for token in tokens]]


def _iter_batches(sentences: Sequence[Sequence[str]], max_tokens: int) -> Iterator[Sequence[Sequence[str]]]:
    """Yield consecutive slices of `sentences` that have at most `max_tokens` tokens, or one sentence."""
    start = token_count = 0
    for end, sentence in enumerate(sentences):
        if token_count and token_count + len(sentence) > max_tokens:
            yield sentences[start:end]
            start, token_count = end, 0
        token_count += len(sentence)
    if token_count:
        yield sentences[start:]
