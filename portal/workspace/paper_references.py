"""Stored references to papers, which follow the librarian's corrections without being rewritten.

A reference names the source record that holds the paper's id, and is resolved when it is read. So:

- after a merge it gives the merged paper, and after the merge is undone its own paper again;
- after a split it gives the part that keeps the id;
- while the paper is removed, erased or in an undone import it gives nothing.

A paper id alone would not do: after an erasure or an undone import, another paper can take it.
"""

import hashlib
from collections.abc import Iterable

from msgspec import Struct

from indexer.store.database import encode_json_array, unpack_value
from indexer.store.store import Store

_DIGEST_LENGTH = 32  # hexadecimal digits of a record's digest


class _RecordIdentity(Struct):
    """The fields of a stored record that identify its work."""

    title: str = ""
    doi: str = ""
    pmid: str = ""
    arxiv: str = ""


def create_references(store: Store, paper_ids: Iterable[str]) -> dict[str, str]:
    """Return the reference for each of the current or former `paper_ids`, skipping unknown ones.

    It is "RECORD_DIGEST MATCH_KEY_DIGESTS PAPER_ID", and holds no text of the paper.
    """
    query = (
        "SELECT paper_id.id, digest, data FROM json_each(?) CROSS JOIN paper_id ON paper_id.id = value"
        " CROSS JOIN record ON record.id = paper_id.record"
    )
    return {
        paper_id: f"{digest.hex()} {','.join(sorted(_hash_match_keys(blob)))} {paper_id}"
        for paper_id, digest, blob in store.execute(query, encode_json_array(paper_ids))
    }


def resolve_references(store: Store, references: Iterable[str]) -> dict[str, str]:
    """Return the current paper id for each of `references` whose paper is live. Several can give one id."""
    rows = store.execute(
        "SELECT value, paper.id, live FROM json_each(?)"
        f" LEFT JOIN record ON digest = unhex(substr(value, 1, {_DIGEST_LENGTH}))"
        " LEFT JOIN paper ON paper.id = record.paper",
        encode_json_array(references),
    )
    paper_ids = {}
    for reference, paper_id, is_live in rows.fetchall():
        if is_live:
            paper_ids[reference] = paper_id
        elif not paper_id and (successor_id := _find_successor(store, reference)):
            paper_ids[reference] = successor_id
    return paper_ids


def get_stored_paper_id(reference: str) -> str:
    """Return the id that the paper of `reference` had when the reference was created."""
    return reference.split(" ", 2)[2]


def _find_successor(store: Store, reference: str) -> str | None:
    """Return the live paper that has the id in `reference`, whose record is deleted, if it is the same work.

    It is if one of its records has the title or a standard identifier of the deleted record.
    """
    _, key_digests, stored_id = reference.split(" ", 2)
    rows = store.execute(
        "SELECT paper.id, sibling.data FROM paper_id JOIN record ON record.id = paper_id.record"
        " JOIN paper ON paper.id = record.paper JOIN record AS sibling ON sibling.paper = paper.id"
        " WHERE paper_id.id = ? AND live",
        stored_id,
    ).fetchall()
    expected_digests = set(key_digests.split(","))
    return next((paper_id for paper_id, blob in rows if expected_digests & _hash_match_keys(blob)), None)


def _hash_match_keys(record_blob: bytes) -> set[str]:
    """Return a short digest of each of the title, DOI, PMID and arXiv id of a packed record."""
    record = unpack_value(record_blob, _RecordIdentity)
    keys = "".join(filter(str.isalnum, record.title)), record.doi, record.pmid, record.arxiv
    return {hashlib.blake2b(key.casefold().encode(), digest_size=4).hexdigest() for key in keys if key}
