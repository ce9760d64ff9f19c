"""The move model in PyTorch, for training only.

A convolution encodes each sentence, and a bidirectional GRU runs over the sentences. Research fields delimit
moves differently, so each field has an output layer, which is added to a shared one.
"""

from collections.abc import Sequence

import numpy as np
import torch
from msgspec import Struct
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence

from facetry.models.annotation import MOVES
from facetry.progress import track_progress
from indexer.annotate.moves.features import (
    MAX_TOKENS,
    POSITION_FEATURE_COUNT,
    WINDOW_SIZE,
    compute_position_features,
)
from training.moves.corpora import FIELDS

FILTER_COUNT, STATE_SIZE = 128, 48
DROPOUT, WORD_DROPOUT = 0.3, 0.1
LEARNING_RATE, EMBEDDING_LEARNING_RATE, WEIGHT_DECAY, WARMUP_STEPS = 3e-3, 5e-3, 0.05, 30
TEACHER_WEIGHT = 2.0


class TrainingExample(Struct, frozen=True):
    """An abstract as token ids, with its labels and optionally the teachers' predictions."""

    sentences: list[NDArray[np.int64]]  # token ids
    field_index: int
    allowed_moves: Tensor  # by sentence and move: whether the label permits it
    soft_labels: Tensor | None = None  # by sentence, field and move: the teachers' probabilities

    @property
    def is_labelled(self) -> bool:
        return not self.allowed_moves.all()


class MoveNetwork(nn.Module):
    """The trainable network, with its embeddings initialized from `word_vectors`."""

    def __init__(self, word_vectors: NDArray[np.float32]) -> None:
        super().__init__()
        self.embeddings = nn.Embedding.from_pretrained(torch.tensor(word_vectors), freeze=False, sparse=True)
        self.filters = nn.Linear(WINDOW_SIZE * word_vectors.shape[1], FILTER_COUNT, bias=False)
        # A bias for each token position lets a filter prefer the opening words.
        self.offsets = nn.Embedding.from_pretrained(torch.zeros(MAX_TOKENS + 1, FILTER_COUNT), freeze=False)
        self.gru = nn.GRU(FILTER_COUNT + POSITION_FEATURE_COUNT, STATE_SIZE, bidirectional=True)
        self.shared_output = nn.Linear(FILTER_COUNT + 2 * STATE_SIZE, len(MOVES))
        self.field_output = nn.Linear(FILTER_COUNT + 2 * STATE_SIZE, len(FIELDS) * len(MOVES))
        nn.init.zeros_(self.field_output.weight)

    def forward(self, batch: Sequence[TrainingExample]) -> Tensor:
        """Return the log probabilities for `batch`, by sentence, field and move."""
        sizes = [len(example.sentences) for example in batch]
        vectors = self._encode_sentences([sentence for example in batch for sentence in example.sentences])
        vectors = nn.functional.dropout(vectors, DROPOUT, self.training)
        gru_inputs = torch.cat(
            [vectors, torch.from_numpy(np.vstack([compute_position_features(size) for size in sizes]))], dim=1
        )
        packed, _ = self.gru(pack_sequence(gru_inputs.split(sizes), enforce_sorted=False))
        padded, lengths = pad_packed_sequence(packed, batch_first=True)
        states = torch.cat([vectors, padded[torch.arange(padded.shape[1]) < lengths[:, None]]], dim=1)
        scores = self.shared_output(states)[:, None] + self.field_output(states).view(
            -1, len(FIELDS), len(MOVES)
        )
        return scores.log_softmax(dim=-1)

    def _encode_sentences(self, sentences: list[NDArray[np.int64]]) -> Tensor:
        """Return a vector for each sentence: a convolution over its token ids, with max pooling and ReLU."""
        sizes = torch.tensor([len(sentence) for sentence in sentences])
        token_ids = torch.from_numpy(np.concatenate([*sentences, np.zeros(WINDOW_SIZE - 1, dtype=np.int64)]))
        if self.training:
            token_ids = token_ids * (torch.rand(len(token_ids)) > WORD_DROPOUT)
        embedded, token_count = self.embeddings(token_ids), int(sizes.sum())
        activations = self.filters(
            torch.cat([embedded[shift : shift + token_count] for shift in range(WINDOW_SIZE)], dim=1)
        )
        token_mask = torch.arange(MAX_TOKENS + 1) < sizes[:, None]
        sentence_indexes, positions = token_mask.nonzero(as_tuple=True)
        grid = torch.zeros(token_mask.numel(), FILTER_COUNT)
        grid = grid.index_copy(
            0, sentence_indexes * token_mask.shape[1] + positions, activations + self.offsets(positions)
        )
        return grid.view(*token_mask.shape, FILTER_COUNT).max(dim=1).values.relu()

    @torch.no_grad()
    def export_weights(self, field_count: int) -> dict[str, NDArray[np.float32]]:
        """Return the weights as `MoveScorer` reads them, with the first `field_count` output layers."""

        def stack_directions(name: str) -> Tensor:
            return torch.stack([getattr(self.gru, f"{name}_l0{suffix}") for suffix in ("", "_reverse")])

        field_rows = slice(field_count * len(MOVES))
        weights = {
            "words": self.embeddings.weight,
            "filters": self.filters.weight.T,
            "offsets": self.offsets.weight,
            "input": stack_directions("weight_ih").mT,
            "input_bias": stack_directions("bias_ih")[:, None],
            "recurrent": stack_directions("weight_hh").mT,
            "recurrent_bias": stack_directions("bias_hh")[:, None],
            "output": (
                self.shared_output.weight.repeat(field_count, 1) + self.field_output.weight[field_rows]
            ).T,
            "output_bias": self.shared_output.bias.repeat(field_count) + self.field_output.bias[field_rows],
        }
        return {name: weight.detach().numpy() for name, weight in weights.items()}


def fit_network(network: MoveNetwork, batches: Sequence[Sequence[TrainingExample]], label: str) -> None:
    """Train `network` on `batches` with linear warmup and decay, under a progress bar named `label`."""
    dense_parameters = [weight for weight in network.parameters() if weight is not network.embeddings.weight]
    optimizers = [
        torch.optim.AdamW(dense_parameters, LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True),
        torch.optim.SparseAdam([network.embeddings.weight], EMBEDDING_LEARNING_RATE),
    ]
    network.train()
    with track_progress(label, sum(map(len, batches))) as progress_bar:
        for step, batch in enumerate(batches):
            _compute_loss(network(batch), batch).backward()
            for optimizer in optimizers:
                rate_factor = min((step + 1) / WARMUP_STEPS, 1 - step / len(batches))
                optimizer.param_groups[0]["lr"] = rate_factor * optimizer.defaults["lr"]
                optimizer.step()
                optimizer.zero_grad()
            progress_bar.update(len(batch))
    network.eval()


def _compute_loss(log_probabilities: Tensor, batch: Sequence[TrainingExample]) -> Tensor:
    """Return the partial-label loss of `batch`, plus the distillation loss if it has soft labels.

    For a sentence with several allowed moves, their probabilities are summed.
    """
    field_indexes = torch.tensor([example.field_index for example in batch for _ in example.sentences])
    field_log_probabilities = log_probabilities[torch.arange(len(field_indexes)), field_indexes]
    allowed_moves = torch.cat([example.allowed_moves for example in batch])
    loss = -field_log_probabilities.masked_fill(~allowed_moves, -torch.inf).logsumexp(dim=1).mean()
    if soft_labels := [example.soft_labels for example in batch if example.soft_labels is not None]:
        loss -= TEACHER_WEIGHT * (torch.cat(soft_labels) * log_probabilities).sum(dim=-1).mean()
    return loss
