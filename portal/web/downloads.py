"""Responses that the browser saves as files."""

from collections.abc import Iterable

from flask import Response


def create_download(
    content: str | bytes | Iterable[str] | Iterable[bytes], content_type: str, file_name: str
) -> Response:
    """Return `content` as an attachment. `file_name` must need no escaping inside double quotes."""
    headers = {"Content-Disposition": f'attachment; filename="{file_name}"'}
    return Response(content, headers=headers, content_type=content_type)
