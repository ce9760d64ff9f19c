"""Sentence embeddings from an ONNX model: the mean of its token vectors, at unit length."""

import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from facetry.errors import SetupError
from facetry.progress import print_message
from indexer.catalog.vectors import Vectors
from indexer.embeddings.cache import EmbeddingCache
from indexer.store.store import Store

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
REQUIRED_LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub")
TOKENIZER_FILE_NAME = "tokenizer.json"
ONNX_FILE_NAMES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
WINDOW_TOKENS = 256  # per inference; sentence models are trained on no longer inputs
MAX_TEXT_TOKENS = 4 * WINDOW_TOKENS
DISABLE_HINT = "To use a collection without its embeddings, run `facetry collections set --no-embeddings`."


class SentenceEncoder:
    """A loaded model. `digest` identifies its weights, and `dimensions` is the length of its vectors."""

    def __init__(self, tokenizer_path: Path, onnx_path: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(str(tokenizer_path))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MAX_TEXT_TOKENS)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # builds and the portal already use every CPU core
        options.log_severity_level = 4  # failures are raised, so they need no log line
        self._session = onnxruntime.InferenceSession(onnx_path, options, providers=["CPUExecutionProvider"])
        self._input_names = [model_input.name for model_input in self._session.get_inputs()]
        checksum = hashlib.sha256()
        weight_paths = (
            path for path in onnx_path.parent.iterdir() if _is_weights_file(path.name, onnx_path.name)
        )
        for path in [onnx_path, *sorted(weight_paths)]:
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: checksum)
        self.digest = checksum.digest()
        self.dimensions = len(self.embed("text " * WINDOW_TOKENS))

    def embed(self, text: str) -> Vectors:
        """Return the unit vector of `text`. A long text is the length-weighted mean of its windows.

        Texts are not batched: on a CPU it is fastest to avoid padding, and a quantized model's output would
        depend on the rest of the batch.
        """
        start_token, *token_ids, end_token = self._tokenizer.encode(text).ids
        step = WINDOW_TOKENS - 2
        windows = [
            [start_token, *token_ids[offset : offset + step], end_token]
            for offset in range(0, len(token_ids) or 1, step)
        ]
        vector = np.sum([self._embed_window(window) * len(window) for window in windows], axis=0)
        return vector / np.linalg.norm(vector)

    def _embed_window(self, token_ids: list[int]) -> Vectors:
        """Return the mean of the model's output vectors for `token_ids`."""
        input_ids = np.array([token_ids], dtype=np.int64)
        inputs = {
            "input_ids": input_ids,
            "attention_mask": np.ones_like(input_ids),
            "token_type_ids": np.zeros_like(input_ids),
            "position_ids": np.arange(len(token_ids), dtype=np.int64)[np.newaxis],
        }
        output = self._session.run(None, {name: inputs[name] for name in self._input_names})[0]
        return output.reshape(-1, output.shape[-1]).mean(axis=0, dtype=np.float32)


def resolve_model_name(name: str) -> str:
    """Return `name` as an absolute path if it is a directory, so that it holds in any working directory."""
    directory = Path(name).expanduser()
    return str(directory.resolve()) if directory.is_dir() or name.startswith((".", "~")) else name


def require_embedding_libraries() -> None:
    """Raise SetupError if one of REQUIRED_LIBRARIES is not installed."""
    if not all(map(find_spec, REQUIRED_LIBRARIES)):
        raise SetupError(
            "Embeddings need an optional extra, which needs Python 3.14: in Facetry's clone, "
            f"pip install -c constraints.txt '.[embeddings]'. {DISABLE_HINT}"
        )


@cache
def load_sentence_encoder(name: str, cache_directory: Path) -> SentenceEncoder:
    """Return the model `name`, or raise SetupError.

    `name` is an absolute directory, or a model on the Hugging Face hub, downloaded once to `cache_directory`.
    """
    require_embedding_libraries()
    try:
        return SentenceEncoder(
            _fetch_model_file(name, [TOKENIZER_FILE_NAME], cache_directory),
            _fetch_model_file(name, ONNX_FILE_NAMES, cache_directory),
        )
    except Exception as error:  # the three libraries' errors share no narrower base class
        cause = str(error).partition("\n")[0].rstrip(".")[:300]
        raise SetupError(
            f"The embedding model {name!r} cannot be used: {cause}. FACETRY_EMBEDDING_MODEL names a "
            f"directory or a model on the Hugging Face hub that has {TOKENIZER_FILE_NAME} and "
            f"{ONNX_FILE_NAMES[1]}. {DISABLE_HINT}"
        ) from None


def embed_passages(texts: Sequence[str], encoder: SentenceEncoder, store: Store) -> Vectors:
    """Return a matrix with one row for each of `texts`, using and filling the cache of `store`."""
    digests = [hashlib.blake2b(text.encode(), key=encoder.digest, digest_size=16).digest() for text in texts]
    with EmbeddingCache.open_for_store(store) as embedding_cache:
        vectors = embedding_cache.read(digests)
        uncached = {
            digest: text for digest, text in zip(digests, texts, strict=True) if digest not in vectors
        }
        vectors |= embedding_cache.write({digest: encoder.embed(text) for digest, text in uncached.items()})
    return np.array([vectors[digest] for digest in digests], dtype=np.float32).reshape(-1, encoder.dimensions)


def _fetch_model_file(name: str, file_names: Sequence[str], cache_directory: Path) -> Path:
    """Return the local path of the first of `file_names` that the model `name` has, after any download.

    Raise FileNotFoundError if it has none.
    """
    if Path(name).is_absolute():
        if not Path(name).is_dir():
            raise FileNotFoundError("there is no such directory")
        path = next(filter(Path.is_file, (Path(name, file_name) for file_name in file_names)), None)
    else:
        path = _fetch_from_hub(name, file_names, cache_directory / "models")
    if path is None:
        raise FileNotFoundError(f"it has no {file_names[-1]}")
    return path


def _is_weights_file(file_name: str, model_file_name: str) -> bool:
    """Return True if `file_name` holds external weights of an ONNX file, as model.onnx_data does."""
    return file_name.startswith((f"{model_file_name}_data", f"{model_file_name}.data"))


def _fetch_from_hub(name: str, file_names: Sequence[str], directory: Path) -> Path | None:
    """Return one of `file_names` that is cached in `directory`, or download the first that the model has."""
    import huggingface_hub as hub

    for file_name in file_names:
        if isinstance(path := hub.try_to_load_from_cache(name, file_name, cache_dir=directory), str):
            return Path(path)
    remote_names = hub.list_repo_files(name)
    for file_name in file_names:
        if file_name in remote_names:
            print_message(f"Downloading {file_name} of {name}.")
            for remote_name in remote_names:  # before the model, whose presence marks a complete download
                if _is_weights_file(remote_name, file_name):
                    hub.hf_hub_download(name, remote_name, cache_dir=directory)
            return Path(hub.hf_hub_download(name, file_name, cache_dir=directory))
    return None
