"""Loading a `Vocabulary` from a file or by a well-known name, with a cache keyed by content."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import msgspec

from facetry.errors import InputError
from facetry.progress import print_message
from ontology.concept import Concept, Vocabulary
from ontology.data import DATA_DIRECTORY
from ontology.downloads import DOWNLOAD_URLS, download_ontology

STARTER_NAME = "starter"
SOURCE_ROOT = Path(__file__).parents[1]
# The files that determine a reader's output. They are part of the cache key.
READER_SOURCE_GLOBS = (
    "facetry/tables.py",
    "facetry/text/encoding.py",
    "facetry/text/normalization.py",
    "ontology/concept.py",
    "ontology/data/groups.csv",
    "ontology/formats/*.py",
    "ontology/graph.py",
    "ontology/normalization/*.py",
    "ontology/semantic_groups.py",
)


def load_vocabulary(file_or_name: str, cache_directory: Path) -> Vocabulary:
    """Return the vocabulary of `file_or_name`: a path, "starter", or a name in `DOWNLOAD_URLS`.

    A named ontology is downloaded into `cache_directory` on first use.
    """
    ontology_directory = cache_directory / "ontologies"
    path = Path(file_or_name).expanduser()
    name = file_or_name.lower()
    if path.is_file():
        name = Path(path.name.lower().removesuffix(".gz")).stem
    elif name == STARTER_NAME:
        path = DATA_DIRECTORY / "starter.ttl"
    elif name in DOWNLOAD_URLS:
        path = download_ontology(name, ontology_directory)
    else:
        names = ", ".join([STARTER_NAME, *DOWNLOAD_URLS])
        raise InputError(f"There is no ontology file {file_or_name}. Give a file, or one of: {names}.")
    vocabulary = Vocabulary(name, _load_concepts(path, ontology_directory))
    if vocabulary.is_flat:
        print_message(f"{name} is a flat vocabulary: its concepts are linked, but it has no categories.")
    return vocabulary


def _load_concepts(path: Path, ontology_directory: Path) -> tuple[Concept, ...]:
    """Return the concepts of the file at `path`, from the cache in `ontology_directory` if possible."""
    cache_path = ontology_directory / f"{_compute_cache_key(path)}.msgpack"
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.msgpack.decode(cache_path.read_bytes(), type=tuple[Concept, ...])

    from ontology.formats import read_ontology_file

    concepts = read_ontology_file(path)
    with suppress(OSError):  # the cache is optional
        ontology_directory.mkdir(parents=True, exist_ok=True)
        temporary_path = cache_path.with_suffix(f".{os.getpid()}")
        temporary_path.write_bytes(msgspec.msgpack.encode(concepts))
        temporary_path.replace(cache_path)
    return concepts


def _compute_cache_key(path: Path) -> str:
    """Return a digest of the file at `path` and of the code that reads it."""
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    for pattern in READER_SOURCE_GLOBS:
        for source_path in sorted(SOURCE_ROOT.glob(pattern)):
            digest.update(source_path.read_bytes())
    return digest.hexdigest()[:32]
