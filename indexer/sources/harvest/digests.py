"""A compact record of what a harvest has imported, so that it can read a list again and skip those items."""

from hashlib import blake2b

_DIGEST_SIZE = 8  # bytes


class DigestSet:
    """A set of byte strings, held as their digests. `packed_digests` is a result of `pack`."""

    def __init__(self, packed_digests: bytes = b"") -> None:
        self._digests = dict.fromkeys(
            packed_digests[offset : offset + _DIGEST_SIZE]
            for offset in range(0, len(packed_digests), _DIGEST_SIZE)
        )

    def __contains__(self, item: bytes) -> bool:
        return _compute_digest(item) in self._digests

    def add(self, item: bytes) -> None:
        """Add `item` to the set."""
        self._digests[_compute_digest(item)] = None

    def pack(self) -> bytes:
        """Return the concatenated digests, for a harvester's state."""
        return b"".join(self._digests)


def _compute_digest(item: bytes) -> bytes:
    return blake2b(item, digest_size=_DIGEST_SIZE).digest()
