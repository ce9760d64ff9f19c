"""Collection names, and where each collection's files are in a home directory."""

import re
from pathlib import Path

from facetry.errors import InputError

STORE_FILE_NAME = "store.sqlite"
COLLECTION_NAME_PATTERN = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
RESERVED_COLLECTION_NAMES = ("api", "admin", "static", "healthz")  # the portal's own URL prefixes


def get_collection_directory(home: Path, name: str) -> Path:
    """Return the directory of the collection `name`, which need not exist.

    Raise InputError if `name` is invalid or reserved.
    """
    if not COLLECTION_NAME_PATTERN.fullmatch(name) or name in RESERVED_COLLECTION_NAMES:
        raise InputError(
            f"{name!r} cannot name a collection. Use up to 40 lower-case letters, digits, '-' and '_', "
            f"and none of {', '.join(RESERVED_COLLECTION_NAMES)}."
        )
    return home / "collections" / name


def list_collection_names(home: Path) -> list[str]:
    """Return the sorted names of the collections in `home` that have a store file."""
    return sorted(path.parent.name for path in (home / "collections").glob(f"*/{STORE_FILE_NAME}"))
