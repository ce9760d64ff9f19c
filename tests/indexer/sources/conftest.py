"""A fixture that reads file content through format detection."""

import pytest

from indexer.sources.files import read_paths


@pytest.fixture
def read_file(tmp_path):
    """Return a function that writes `content` to a file, by default without an extension, and reads it."""

    def read(content, name="export", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_paths([path], **options))

    return read
