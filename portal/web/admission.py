"""Admission control for costly requests: few run at once, and the others get a 503 with Retry-After.

Under `facetry serve` they run only in the batch workers, so the limits apply to each of those processes.
"""

import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import wraps

from flask import Blueprint, Response, after_this_request, current_app, g, request
from werkzeug.exceptions import ServiceUnavailable
from werkzeug.wsgi import ClosingIterator

from facetry.cancellation import raise_if_cancelled

blueprint = Blueprint("admission", __name__)

MAX_RUNNING_REQUESTS = 3
MAX_RUNNING_INTERSECTIONS = 1  # among those; their work is in Solr, which has no lower priority
MAX_OPEN_DOWNLOADS = 50  # a download is generated as its client reads it, so a slow one uses little CPU
QUEUE_TIMEOUT_SECONDS = 5.0
BACKGROUND_QUEUE_TIMEOUT_SECONDS = 60.0
RETRY_AFTER_SECONDS = 10
CHUNK_BYTES = 1 << 16
CAN_FORWARD_KEY = "facetry.can_forward"  # set in the WSGI environ if a batch worker can take the request
REPLAY_KEY = "facetry.replay"  # set there to have a batch worker repeat the request after the response
BUSY_MESSAGE = "The portal is busy with other exports and long searches. Try again in a few seconds."

_request_slots = threading.BoundedSemaphore(MAX_RUNNING_REQUESTS)
_intersect_slots = threading.BoundedSemaphore(MAX_RUNNING_INTERSECTIONS)
_download_slots = threading.BoundedSemaphore(MAX_OPEN_DOWNLOADS)


class ForwardToBatchWorker(BaseException):
    """Makes the server repeat the request in a batch worker. It bypasses Flask's handlers and hooks."""


class _Slot:
    """One unit of a semaphore. It is released once: by `release`, or else when it is garbage collected."""

    def __init__(self, semaphore: threading.Semaphore, timeout_seconds: float) -> None:
        """Acquire `semaphore` within `timeout_seconds`, or raise ServiceUnavailable."""
        if not semaphore.acquire(timeout=timeout_seconds):
            raise ServiceUnavailable(BUSY_MESSAGE, retry_after=RETRY_AFTER_SECONDS)
        self._finalizer = weakref.finalize(self, semaphore.release)

    def release(self) -> None:
        self._finalizer()


def limit_concurrency[**P, R](view: Callable[P, R]) -> Callable[P, R]:
    """Decorate a costly view, below `with_collection`, so that it first calls `acquire_request_slot`."""

    @wraps(view)
    def call_with_slot(*args: P.args, **kwargs: P.kwargs) -> R:
        acquire_request_slot()
        return view(*args, **kwargs)

    return call_with_slot


def acquire_request_slot() -> None:
    """Admit the current request as a costly one, or abort with 503. Further calls do nothing.

    Call it before any side effect: the server may run the request again from its start, in a batch worker.
    """
    if request.environ.get(CAN_FORWARD_KEY):
        raise ForwardToBatchWorker
    if "request_slot" not in g:
        g.request_slot = _Slot(_request_slots, QUEUE_TIMEOUT_SECONDS)
        after_this_request(_release_request_slot)
        raise_if_cancelled()


def run_in_background(job: Callable[[], object]) -> None:
    """Run `job` in a batch worker without waiting for it. It is dropped if no slot becomes free.

    The request must be a GET without side effects: the server repeats it there, and discards that response.
    """

    def run_with_slot() -> None:
        if _request_slots.acquire(timeout=BACKGROUND_QUEUE_TIMEOUT_SECONDS):
            try:
                job()
            finally:
                _request_slots.release()

    if request.environ.get(CAN_FORWARD_KEY):
        request.environ[REPLAY_KEY] = True
    else:
        threading.Thread(target=run_with_slot, daemon=True).start()


@blueprint.before_app_request
def admit_intersect_engine() -> None:
    """Treat any request with `engine=intersect` as costly: it fetches every matching paper id."""
    has_readable_form = (request.content_length or 0) <= (request.max_content_length or 0)
    if "intersect" in (request.values if has_readable_form else request.args).getlist("engine"):
        if not request.environ.get(CAN_FORWARD_KEY):
            g.intersect_slot = _Slot(_intersect_slots, QUEUE_TIMEOUT_SECONDS)
        acquire_request_slot()


@blueprint.teardown_app_request
def release_intersect_slot(error: BaseException | None) -> None:
    """Release the slot that `admit_intersect_engine` took, if any."""
    if slot := g.pop("intersect_slot", None):
        slot.release()


def _release_request_slot(response: Response) -> Response:
    """Release the request's slot. Return `response`, or a 503 if it would exceed MAX_OPEN_DOWNLOADS."""
    g.pop("request_slot").release()
    if not response.is_streamed or response.direct_passthrough:
        return response
    close_body = getattr(response.response, "close", lambda: None)
    chunks = _join_chunks(response.iter_encoded())
    if len(first_chunk := next(chunks)) < CHUNK_BYTES:  # the whole body, which needs no download slot
        close_body()
        response.set_data(first_chunk)
        return response
    try:
        slot = _Slot(_download_slots, 0)
    except ServiceUnavailable as error:
        close_body()
        return current_app.make_response(current_app.handle_user_exception(error))

    def stream_body() -> Iterator[bytes]:
        yield first_chunk
        yield from chunks
        slot.release()

    response.response = ClosingIterator(stream_body(), [close_body, slot.release])
    return response


def _join_chunks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Yield `chunks` joined to at least CHUNK_BYTES each, and then the shorter remainder."""
    buffer = bytearray()
    for chunk in chunks:
        buffer += chunk
        if len(buffer) >= CHUNK_BYTES:
            yield bytes(buffer)
            buffer.clear()
    yield bytes(buffer)
