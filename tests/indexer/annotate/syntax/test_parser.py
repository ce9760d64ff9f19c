"""Tests of the shipped spaCy pipeline, and of the forward pass against the library."""

import json
from itertools import islice

import pytest
import spacy
from spacy.tokens import Doc

from indexer.annotate.syntax.forward_pass import COMPONENT_NAME, REPLACED_COMPONENTS
from indexer.annotate.syntax.parser import MODEL_DIRECTORY, DependencyParser
from indexer.jobs.sample import SAMPLE_PATH
from training.parser.sentences import iter_clauses

SENTENCE_COUNT = 500


@pytest.fixture(scope="module")
def nlp():
    return spacy.load(MODEL_DIRECTORY)


def annotate_sentences(nlp, sentences):
    docs = (
        Doc(nlp.vocab, words, sent_starts=[index == 0 for index in range(len(words))]) for words in sentences
    )
    return [[(token.tag_, token.head.i, token.dep_) for token in doc] for doc in nlp.pipe(docs)]


def test_forward_pass_matches_the_library(nlp):
    papers = map(json.loads, SAMPLE_PATH.read_text().splitlines())
    clauses = (words for paper in papers for words in iter_clauses(paper["title"], paper["abstract"]))
    sentences = list(islice(clauses, SENTENCE_COUNT))
    assert len(sentences) == SENTENCE_COUNT
    fast_nlp = spacy.load(MODEL_DIRECTORY, disable=REPLACED_COMPONENTS)
    fast_nlp.add_pipe(COMPONENT_NAME, first=True)
    assert annotate_sentences(fast_nlp, sentences) == annotate_sentences(nlp, sentences)


@pytest.mark.parametrize(
    ("sentence", "subject", "verb", "direct_object"),
    [
        ("These data constrain models of inflation.", "data", "constrain", "models"),
        ("A quantum walk spreads the excitation.", "walk", "spreads", "excitation"),
        ("Proton pump inhibitors increase fracture risk.", "inhibitors", "increase", "risk"),
        ("Vitamin D decreased mortality.", "D", "decreased", "mortality"),
        ("Strain changes conductivity.", "Strain", "changes", "conductivity"),
    ],
)
def test_pipeline_distinguishes_nouns_from_verbs_in_plain_text(nlp, sentence, subject, verb, direct_object):
    arcs = {(token.head.text, token.dep_, token.text) for token in nlp(sentence)}
    assert {(verb, "nsubj", subject), (verb, "dobj", direct_object)} <= arcs


def test_lemmatize_verb_handles_irregular_and_unknown_verbs():
    lemmatize_verb = DependencyParser().lemmatize_verb
    assert [*map(lemmatize_verb, ["found", "constrains", "reweighted"])] == ["find", "constrain", "reweight"]


def test_pipeline_is_at_most_12_megabytes():
    assert sum(path.stat().st_size for path in MODEL_DIRECTORY.rglob("*") if path.is_file()) <= 12_000_000
