"""`python -m training.moves.train DATA` rebuilds the shipped move model.

Word vectors are trained on all abstracts. Several teacher networks are trained on the labelled ones and label
the others, and one student is trained on both. A logistic regression predicts the research field.
"""

import copy
import random
from collections import Counter
from itertools import chain
from pathlib import Path

import click
import numpy as np
import torch
from msgspec.structs import replace
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MultiLabelBinarizer

from facetry.errors import FacetryError
from facetry.models.annotation import MOVES
from facetry.progress import print_message, track_progress
from indexer.annotate.moves.classifier import MODEL_PATH
from indexer.annotate.moves.features import (
    NUMBER_TOKEN,
    UNKNOWN_TOKEN,
    TokenVocabulary,
    get_fallback_token,
    tokenize_sentence,
)
from indexer.embeddings.word2vec import train_word2vec
from training.moves.corpora import FIELDS, TrainingAbstract, read_corpora
from training.moves.network import MoveNetwork, TrainingExample, fit_network

SEED = 0
MAX_UNLABELLED_COUNTS = {"arxiv": 40_000, "pubmed": 8_000}
WORD_COUNT, SUFFIX_COUNT, EMBEDDING_SIZE = 14_000, 200, 64
EMBEDDING_NORM = 2.4
TEACHER_COUNT, TEACHER_EPOCHS, TEACHER_BATCH_SIZE = 3, 3, 16
STUDENT_EPOCHS, STUDENT_BATCH_SIZE = 2, 32
# The expected number of times that an epoch contains each labelled abstract of a field.
SAMPLING_RATE_BY_FIELD = {
    "physics": 2.0,
    "astronomy": 2.0,
    "medicine": 0.4,
    "computing": 1.0,
    "engineering": 1.0,
}
# Engineering's one small corpus trains the shared layers, but is too small to be a class of the gate.
GATED_FIELD_COUNT = FIELDS.index("engineering")
GATE_L2_PENALTY = 10.0


def train_model(abstracts: list[TrainingAbstract], path: Path) -> None:
    """Train the move model on `abstracts` and write its weights to `path`."""
    random.seed(SEED)
    torch.manual_seed(SEED)
    tokens = _select_tokens(abstracts)
    vocabulary = TokenVocabulary(tokens)
    examples = [_build_example(abstract, vocabulary) for abstract in abstracts]
    vectors = _train_word_vectors(examples, len(tokens))

    labelled = [example for example in examples if example.is_labelled]
    teachers = [MoveNetwork(vectors) for _ in range(TEACHER_COUNT)]
    for number, teacher in enumerate(teachers, 1):
        epochs = [_sample_epoch(labelled, [], TEACHER_BATCH_SIZE) for _ in range(TEACHER_EPOCHS)]
        fit_network(teacher, list(chain(*epochs)), f"Training teacher {number} of {TEACHER_COUNT}")

    examples = _add_soft_labels(examples, teachers)
    labelled = [example for example in examples if example.is_labelled]
    unlabelled = [example for example in examples if not example.is_labelled]
    student = copy.deepcopy(teachers[0])
    epochs = [
        _sample_epoch(labelled, unlabelled[epoch::STUDENT_EPOCHS], STUDENT_BATCH_SIZE)
        for epoch in range(STUDENT_EPOCHS)
    ]
    fit_network(student, list(chain(*epochs)), "Training the student")

    arrays = student.export_weights(GATED_FIELD_COUNT) | _train_field_gate(labelled, len(tokens))
    temporary_path = path.with_suffix(".part.npz")
    float16_arrays = {name: array.astype(np.float16) for name, array in arrays.items()}
    np.savez_compressed(temporary_path, allow_pickle=False, vocabulary=np.array(tokens), **float16_arrays)
    temporary_path.replace(path)


def _select_tokens(abstracts: list[TrainingAbstract]) -> list[str]:
    """Return the vocabulary: special tokens, the most frequent words, and common suffixes of the others."""
    counts = Counter(
        chain.from_iterable(tokenize_sentence(text) for abstract in abstracts for text in abstract.sentences)
    )
    ranked_words = [word for word, _ in counts.most_common() if not word[0].isdigit()]
    suffix_counts = Counter(map(get_fallback_token, ranked_words[WORD_COUNT:]))
    return [
        UNKNOWN_TOKEN,
        NUMBER_TOKEN,
        *ranked_words[:WORD_COUNT],
        *(suffix for suffix, _ in suffix_counts.most_common(SUFFIX_COUNT)),
    ]


def _build_example(abstract: TrainingAbstract, vocabulary: TokenVocabulary) -> TrainingExample:
    """Return `abstract` as token ids and a mask of the allowed moves."""
    return TrainingExample(
        [np.array(vocabulary.encode_sentence(sentence)) for sentence in abstract.sentences],
        FIELDS.index(abstract.field),
        torch.tensor([[move in allowed for move in MOVES] for allowed in abstract.moves]),
    )


def _train_word_vectors(examples: list[TrainingExample], vocabulary_size: int) -> NDArray[np.float32]:
    """Return a word2vec vector for each token id. A narrow window groups words by syntax, not by topic."""
    print_message(f"Learning word vectors from {len(examples):,} abstracts")
    texts = [np.concatenate(example.sentences) for example in examples]
    random.shuffle(texts)
    vectors = train_word2vec(texts, vocabulary_size, EMBEDDING_SIZE, window=3, epochs=3)
    vectors -= vectors[: vocabulary_size // 4].mean(axis=0)
    return EMBEDDING_NORM * vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _sample_epoch(
    labelled: list[TrainingExample], unlabelled: list[TrainingExample], batch_size: int
) -> list[list[TrainingExample]]:
    """Return one epoch's shuffled batches: all of `unlabelled`, and `labelled` resampled by field."""
    sample = [*unlabelled]
    for example in labelled:
        sample += [example] * int(SAMPLING_RATE_BY_FIELD[FIELDS[example.field_index]] + random.random())
    random.shuffle(sample)
    return [sample[start : start + batch_size] for start in range(0, len(sample), batch_size)]


@torch.no_grad()
def _add_soft_labels(examples: list[TrainingExample], teachers: list[MoveNetwork]) -> list[TrainingExample]:
    """Return `examples`, each with the mean of the probabilities that `teachers` predict for it."""
    soft_labelled = []
    with track_progress("Labelling", len(examples)) as progress_bar:
        for start in range(0, len(examples), STUDENT_BATCH_SIZE):
            batch = examples[start : start + STUDENT_BATCH_SIZE]
            mean_probabilities = torch.stack([teacher(batch).exp() for teacher in teachers]).mean(dim=0)
            parts = mean_probabilities.split([len(example.sentences) for example in batch])
            soft_labelled += [
                replace(example, soft_labels=part) for example, part in zip(batch, parts, strict=True)
            ]
            progress_bar.update(len(batch))
    return soft_labelled


def _train_field_gate(
    labelled: list[TrainingExample], vocabulary_size: int
) -> dict[str, NDArray[np.float32]]:
    """Return the weights of a logistic regression that predicts an abstract's field from its tokens."""
    gated_examples = [example for example in labelled if example.field_index < GATED_FIELD_COUNT]
    token_presence = MultiLabelBinarizer(classes=range(vocabulary_size), sparse_output=True).fit_transform(
        np.concatenate(example.sentences).tolist() for example in gated_examples
    )
    model = LogisticRegression(alpha=GATE_L2_PENALTY, max_iter=300).fit(
        token_presence, [example.field_index for example in gated_examples]
    )
    return {"gate": model.coef_.T, "gate_bias": model.intercept_}


@click.command()
@click.argument(
    "data_directory", metavar="DATA", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
def main(data_directory: Path) -> None:
    """Train the move model on the corpora in DATA, and replace the shipped model."""
    torch.set_num_threads(1)  # the layers are too small to gain from more
    try:
        abstracts = read_corpora(data_directory, MAX_UNLABELLED_COUNTS)
    except FacetryError as error:
        raise click.ClickException(str(error)) from error
    train_model(abstracts, MODEL_PATH)
    print_message(f"Wrote {MODEL_PATH}")


if __name__ == "__main__":
    main()
