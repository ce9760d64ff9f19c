"""Input size limits, far above real use. docs/importing.md lists them."""

from facetry.errors import InputError

MB = 1 << 20

MAX_RECORD_SIZE = 32 * MB  # one line or record, which may list thousands of authors with their affiliations
MAX_FIELD_LENGTHS = {"title": 10_000, "abstract": 200_000, "id": 500}  # characters
MAX_NAME_LENGTH = 1_000
MAX_WORKBOOK_SIZE = 1024 * MB  # unpacked; a workbook cannot be streamed
MAX_ARCHIVE_DEPTH = 4  # gzip, zip and tar inside each other
MAX_EXPANSION_RATIO = 500  # unpacked bytes per packed byte
EXPANSION_ALLOWANCE = 16 * MB  # always allowed, so that a small, repetitive file is never rejected


def make_record_size_error() -> InputError:
    """Return the error to raise for a record larger than MAX_RECORD_SIZE."""
    return InputError(f"a record is larger than the limit of {MAX_RECORD_SIZE // MB} MB")
