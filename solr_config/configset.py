"""Packing the configsets in `configsets/` and uploading them to Solr."""

import hashlib
import io
import zipfile
from functools import cache
from importlib.resources import files

from solr_config.client import SolrClient


def upload_configset(solr: SolrClient, core: str) -> str:
    """Upload the configset of `core` unless Solr has it, and return its name.

    A configset cannot be uploaded twice, so the name contains a hash of its content.
    """
    archive = _pack_configset(core)
    name = f"facetry_{core}_{hashlib.sha256(archive).hexdigest()[:10]}"
    if name not in solr.call_admin_api("configs", {"action": "LIST"})["configSets"]:
        # Another indexer may be uploading the same configset, hence `overwrite`.
        solr.call_admin_api("configs", {"action": "UPLOAD", "name": name, "overwrite": "true"}, archive)
    return name


def read_stem_overrides() -> dict[str, str]:
    """Return the stem of each word that the schema's English analyzer exempts from the Porter stemmer."""
    text = (files("solr_config") / "configsets" / "common" / "stems.txt").read_text(encoding="utf-8")
    return dict(line.split("\t") for line in text.splitlines() if line and not line.startswith("#"))


@cache
def _pack_configset(core: str) -> bytes:
    """Return a reproducible ZIP archive of the common configuration files and those of `core`."""
    root_directory = files("solr_config") / "configsets"
    paths = [*(root_directory / "common").iterdir(), *(root_directory / core).iterdir()]
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path in sorted(paths, key=lambda path: path.name):
            archive.writestr(zipfile.ZipInfo(path.name), path.read_bytes())
    return buffer.getvalue()
