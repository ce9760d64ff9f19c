"""The corpora and the network for training the move model."""

import gzip
import json

import numpy as np
import pytest

from facetry.errors import InputError
from indexer.annotate.moves.scorer import MoveScorer
from training.moves.corpora import (
    ANY_MOVE,
    FIELD_BY_TRAINING_SET,
    OPENING_MOVES,
    TrainingAbstract,
    read_corpora,
)


def write_jsonl(path, *rows):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress("".join(json.dumps(row) + "\n" for row in rows).encode()))


def test_read_corpora_excludes_evaluation_abstracts(tmp_path):
    evaluation_text = (
        "This sentence belongs to an abstract of the evaluation set, and it has more than the hundred "
        "letters that the fingerprint of a sentence requires."
    )
    write_jsonl(tmp_path / "moves/a.dev.jsonl.gz", {"id": "dev", "sentences": [evaluation_text]})
    write_jsonl(tmp_path / "moves/biorc800.train.jsonl.gz", {"id": "bio", "sentences": ["Short."]})
    for name in FIELD_BY_TRAINING_SET:
        write_jsonl(tmp_path / f"moves/{name}.train.jsonl.gz")
    write_jsonl(
        tmp_path / "arxiv/a.jsonl.gz",
        {"id": "dev", "abstract": "The same id."},
        {"id": "copy", "abstract": f"The same text. {evaluation_text}"},
        {"id": "plain", "abstract": "Stars shine."},
    )
    structured_abstract = "Background: Pain hurts. Methods: We asked. Results: It fell."
    write_jsonl(
        tmp_path / "pubmed/a.jsonl.gz",
        {"id": "bio", "abstract": structured_abstract},
        {"id": "headed", "abstract": structured_abstract},
    )
    assert read_corpora(tmp_path, {"arxiv": 9, "pubmed": 0}) == [
        TrainingAbstract("plain", "physics", ["Stars shine."], [ANY_MOVE]),
        TrainingAbstract(
            "headed",
            "medicine",
            ["Pain hurts.", "We asked.", "It fell."],
            [OPENING_MOVES, {"method"}, {"result"}],
        ),
    ]


def test_read_corpora_rejects_a_directory_without_data(tmp_path):
    with pytest.raises(InputError, match="has no"):
        read_corpora(tmp_path, {})


def test_numpy_scorer_matches_the_torch_network(tmp_path):
    torch = pytest.importorskip("torch", reason="needs the train extra")
    from training.moves.network import MoveNetwork, TrainingExample

    tokens = ["", "^", "we", "find", "cores", "-ed"]
    torch.manual_seed(0)
    network = MoveNetwork(torch.randn(len(tokens), 8).numpy()).eval()
    gate = {"gate": np.zeros((len(tokens), 1)), "gate_bias": np.zeros(1)}
    np.savez(tmp_path / "model.npz", vocabulary=tokens, **network.export_weights(1), **gate)
    scorer = MoveScorer(tmp_path / "model.npz")
    sentences = ["We looked.", "We find cores.", "Cores matter."]
    example = TrainingExample(
        [np.array(scorer.vocabulary.encode_sentence(text)) for text in sentences], 0, torch.ones(3, 5)
    )
    expected = network([example])[:, 0].exp().detach().numpy()
    assert scorer.predict_probabilities([("", sentences)])[0] == pytest.approx(expected, abs=0.002)
