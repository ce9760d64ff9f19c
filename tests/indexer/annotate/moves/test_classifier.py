"""Predicting the moves of an abstract with the shipped model."""

import pytest

from facetry.models.annotation import MOVES
from indexer.annotate.moves.classifier import MODEL_PATH, MoveClassifier
from indexer.annotate.segmentation.sentences import split_sentences

PHYSICS_ABSTRACT = (
    "The nature of dark matter remains unknown. In this work, we study its halos in dwarf galaxies. "
    "We use a suite of hydrodynamical simulations. We find that the inner density falls by 40%. "
    "These results suggest that feedback may explain the observed cores."
)
MEDICAL_ABSTRACT = (
    "Migraine is a common cause of disability. The aim of this study was to test a daily walk. "
    "Patients were randomly assigned to walking or usual care. Attacks were fewer with walking (p < 0.01). "
    "Walking may be a useful treatment for migraine."
)


@pytest.fixture(scope="module")
def classifier():
    return MoveClassifier()


@pytest.mark.parametrize("abstract", [PHYSICS_ABSTRACT, MEDICAL_ABSTRACT])
def test_unstructured_abstract_gets_the_five_moves(classifier, abstract):
    assert classifier.predict_moves("A title", split_sentences(abstract)) == list(MOVES)


def test_headings_override_the_model(classifier):
    segments = split_sentences("RESULTS: Dark matter is unknown. We use simulations. Aims. We find cores.")
    assert classifier.predict_moves("", segments) == ["result", "result", "objective"]


def test_combined_heading_allows_each_of_its_moves(classifier):
    abstract = MEDICAL_ABSTRACT.replace("Patients were", "Methods and results: Patients were")
    abstract = "Background and aims: " + abstract.replace("Walking may", "Conclusion: Walking may")
    assert classifier.predict_moves("", split_sentences(abstract)) == list(MOVES)


def test_single_opening_heading_applies_to_one_sentence(classifier):
    assert classifier.predict_moves("", split_sentences("Background: " + PHYSICS_ABSTRACT)) == list(MOVES)


def test_subheading_continues_the_results_section(classifier):
    segments = split_sentences("Methods: We asked. Results: Pain fell. Secondary outcomes: Sleep improved.")
    assert classifier.predict_moves("", segments) == ["method", "result", "result"]


def test_boilerplate_has_no_move_and_does_not_affect_other_sentences(classifier):
    assert classifier.predict_moves(
        "", split_sentences(PHYSICS_ABSTRACT + " © 2020 Example Ltd. All rights reserved.")
    ) == [
        *MOVES,
        None,
        None,
    ]
    assert classifier.predict_moves("", split_sentences("© 2020 Example Ltd.")) == [None]
    assert classifier.predict_moves("", []) == []


def test_a_batch_gives_each_paper_the_moves_that_it_gets_alone(classifier):
    sentences = split_sentences(PHYSICS_ABSTRACT)
    papers = [
        ("A title", sentences[:2]),
        ("", []),
        ("Halos", sentences),
        ("", sentences[3:]),
        ("", sentences[:1]),
    ]
    assert classifier.predict_batch(papers) == [classifier.predict_moves(*paper) for paper in papers]


@pytest.mark.parametrize("abstract", ["?", "∑", "word " * 2000, "We look. " * 300])
def test_degenerate_abstracts_get_moves(classifier, abstract):
    segments = split_sentences(abstract)
    assert [move in MOVES for move in classifier.predict_moves("", segments)] == [True] * len(segments)


def test_model_file_is_under_10_megabytes():
    assert MODEL_PATH.stat().st_size < 10_000_000
