"""Cooperative cancellation: long loops in any layer stop once nobody waits for their result."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_cancelled: ContextVar[Callable[[], bool] | None] = ContextVar("is_cancelled", default=None)


class RequestCancelledError(Exception):
    """The client has disconnected. It is no FacetryError, so that no retry or fallback handles it."""


@contextmanager
def cancel_when(is_cancelled: Callable[[], bool]) -> Iterator[None]:
    """Make `raise_if_cancelled` consult `is_cancelled` within the block, in the current thread."""
    token = _is_cancelled.set(is_cancelled)
    try:
        yield
    finally:
        _is_cancelled.reset(token)


def raise_if_cancelled() -> None:
    """Raise RequestCancelledError if the current request is cancelled. Outside `cancel_when`, do nothing."""
    if (is_cancelled := _is_cancelled.get()) and is_cancelled():
        raise RequestCancelledError
