"""The keys by which the store finds a record, and the ids of papers."""

import hashlib
import re

from msgspec import structs

from facetry.models.record import Record
from indexer.deduplication.comparison import compare_records
from indexer.deduplication.evidence import extract_features
from indexer.deduplication.normalization import split_normalized_words
from indexer.sources.metadata.retractions import strip_retraction_marker

IDENTIFIER_FIELDS = ("arxiv", "pmid", "doi", "pmcid", "oai")
MAX_PAPER_ID_LENGTH = 200
MIN_TITLE_KEY_BYTES = 16  # "Introduction" and "Editorial" identify no paper

_GENERATED_ID_PATTERN = re.compile(r"[0-9a-f]{12}")


def build_match_keys(record: Record) -> list[str]:
    """Return the keys under which `record` is a candidate for a match: its identifiers and its title."""
    keys = [f"{field}:{value}" for field in ("id", *IDENTIFIER_FIELDS) if (value := getattr(record, field))]
    titles = dict.fromkeys([record.title, strip_retraction_marker(record.title)])
    return [*keys, *filter(None, map(build_title_key, titles))]


def build_title_key(title: str) -> str:
    """Return a match key for the letters and digits of `title`, or "" if it is too short to be unique."""
    normalized_title = "".join(split_normalized_words(title)).encode()
    if len(normalized_title) < MIN_TITLE_KEY_BYTES:
        return ""
    return f"title:{hashlib.blake2b(normalized_title, digest_size=8).hexdigest()}"


def choose_paper_id(record: Record, digest: bytes) -> str:
    """Return the id for a new paper: the first identifier of `record` if it is usable, else from `digest`."""
    identifier = " ".join((record.id or record.arxiv or record.pmid or record.doi or record.pmcid).split())
    is_usable = identifier and len(identifier) <= MAX_PAPER_ID_LENGTH and identifier.isprintable()
    return identifier if is_usable else digest.hex()[:12]


def is_reimported_export(record: Record, stored_record: Record) -> bool:
    """Return True if `record`, whose id is the paper id of `stored_record`, is an export of that paper."""
    if _GENERATED_ID_PATTERN.fullmatch(record.id) and not stored_record.id:
        return True
    if record.id.isdigit() or record.id == stored_record.id:  # a source's own id, which comparison weighs
        return False
    stored_features = extract_features(structs.replace(stored_record, id=record.id))
    result = compare_records(extract_features(record), stored_features)
    return result is not None and result.kind == "identifier"
