"""The shipped spaCy pipeline, which `training.parser` trains on scientific text."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import cast

import spacy
from spacy.pipeline import Lemmatizer
from spacy.tokens import Doc

from indexer.annotate.syntax.forward_pass import COMPONENT_NAME, REPLACED_COMPONENTS, ForwardPass
from indexer.annotate.syntax.tree import DependencyParse

MODEL_DIRECTORY = Path(__file__).with_name("model")

_SPURIOUS_FINAL_E_PATTERN = re.compile(r"(?:(?<=[chnpr]t)|(?<=[cnr]k)|(?<=[lnr]d)|(?<=ss|sh|ch|er))e$")


class DependencyParser:
    """Tags, parses and lemmatizes with the pipeline in `model_directory`."""

    def __init__(self, model_directory: Path = MODEL_DIRECTORY) -> None:
        self._nlp = spacy.load(
            model_directory, disable=REPLACED_COMPONENTS, exclude=["attribute_ruler", "tokenizer"]
        )
        self._forward_pass = cast(ForwardPass, self._nlp.add_pipe(COMPONENT_NAME, first=True))
        self._lemmatizer = cast(Lemmatizer, self._nlp.get_pipe("lemmatizer"))
        lemma_index = self._lemmatizer.lookups.get_table("lemma_index")
        # The lemmatizer tests membership in it, which is slow for the list that it loads.
        self._verb_lemmas = lemma_index["verb"] = frozenset(lemma_index["verb"])
        self.lemmatize_verb = lru_cache(maxsize=50_000)(self._lemmatize_verb)

    def analyze(self, sentences: Sequence[Sequence[str]]) -> list[DependencyParse]:
        """Return the tags and dependencies of each of `sentences`, which have 1 to 1,000 words each."""
        return self._forward_pass.analyze(sentences)

    def _lemmatize_verb(self, verb: str) -> str:
        """Return the lemma of the inflected `verb`."""
        token = Doc(self._nlp.vocab, [verb], pos=["VERB"])[0]
        lemma = str(self._lemmatizer.rule_lemmatize(token)[0])
        if lemma in self._verb_lemmas:
            return lemma
        # For an unknown word, spaCy guesses lemmas such as "embe" and "reweighte".
        return verb if verb in self._verb_lemmas else _SPURIOUS_FINAL_E_PATTERN.sub("", lemma)
