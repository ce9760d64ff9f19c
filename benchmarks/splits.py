"""Splits of an evaluation set into a tuning half and a held-out half, by a hash of each item's id.

A benchmark must keep its hash function: the other one would move tuning items into the held-out half.
"""

import hashlib
import zlib


def is_held_out_by_sha256(identifier: str) -> bool:
    """Return True if the first byte of the SHA-256 digest of `identifier` is odd."""
    return hashlib.sha256(identifier.encode()).digest()[0] % 2 == 1


def is_held_out_by_crc32(identifier: str) -> bool:
    """Return True if the CRC-32 of `identifier` is odd."""
    return zlib.crc32(identifier.encode()) % 2 == 1
