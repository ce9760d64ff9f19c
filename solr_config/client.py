"""The client for all requests to Solr. Every failure becomes a `SolrError` without the password."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from http.client import HTTPException
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec
import pysolr
import requests
from requests.adapters import HTTPAdapter
from requests.auth import HTTPBasicAuth

from facetry.cancellation import raise_if_cancelled
from facetry.errors import InputError, SolrError, SolrUnavailableError
from solr_config.transport import CONNECT_TIMEOUT_SECONDS, MAX_CONNECTIONS, SearchTransport

SolrParams = Mapping[str, str | int | float | Sequence[str]]
SolrResponse = dict[str, Any]

QUERY_TIMEOUT_SECONDS = 120.0
PROBE_TIMEOUT_SECONDS = 1.0
WRITE_TIMEOUT_SECONDS = 900.0

# The connect timeout also covers sending the body, which Solr reads only as fast as it indexes.
_UPDATE_TIMEOUTS = (WRITE_TIMEOUT_SECONDS, WRITE_TIMEOUT_SECONDS)
_REQUEST_ENCODER = msgspec.json.Encoder()
_RESPONSE_DECODER = msgspec.json.Decoder(SolrResponse)


class SolrClient:
    """A thread-safe connection pool for one SolrCloud. Searches, deletes and commits go through pysolr."""

    def __init__(
        self,
        url: str,
        credentials: tuple[str, str] | None = None,
        query_timeout_seconds: float = QUERY_TIMEOUT_SECONDS,
    ) -> None:
        """`url` ends in /solr. A user name and password in it take precedence over `credentials`."""
        url_parts = urlsplit(url)
        if url_parts.scheme not in ("http", "https") or not url_parts.hostname:
            raise InputError("FACETRY_SOLR_URL must look like http://user:password@host:8983/solr.")
        if url_parts.username:
            credentials = unquote(url_parts.username), unquote(url_parts.password or "")
        host = url_parts.netloc.rpartition("@")[2]
        self.url = f"{url_parts.scheme}://{host}{url_parts.path.rstrip('/') or '/solr'}"
        self.credentials = credentials
        self.query_timeout_seconds = query_timeout_seconds
        self._was_unavailable = False
        self._session = requests.Session()
        if credentials:  # requests would encode a `str` as Latin-1, but Solr decodes UTF-8
            self._session.auth = HTTPBasicAuth(credentials[0].encode(), credentials[1].encode())
        self._session.trust_env = False  # a proxy from the environment would receive the password
        self._session.mount(f"{url_parts.scheme}://", _ErrorTranslatingAdapter(self.url))
        self._search_transport = SearchTransport(self.url, credentials)

    def __reduce__(self) -> tuple[type[SolrClient], tuple[str, tuple[str, str] | None]]:
        """Pickle only the URL and the credentials, so that a worker process opens its own connections."""
        return SolrClient, (self.url, self.credentials)

    def select(
        self, collection: str, params: SolrParams, timeout_seconds: float | None = None, **json_request: Any
    ) -> SolrResponse:
        """Search `collection` with `params` and the keys of Solr's JSON Request API, and return the response.

        After a failure, Solr must first answer a trivial query within `PROBE_TIMEOUT_SECONDS`, so that
        requests do not queue up behind an unresponsive server.
        """
        raise_if_cancelled()
        try:
            if self._was_unavailable:
                self._search(collection, {"query": "-*:*"}, PROBE_TIMEOUT_SECONDS)
                self._was_unavailable = False
            json_request["params"] = params
            response = self._search(collection, json_request, timeout_seconds or self.query_timeout_seconds)
        except SolrUnavailableError:
            self._was_unavailable = True
            raise
        if response["responseHeader"].get("partialResults"):
            raise SolrUnavailableError("Solr could answer for only part of the collection.")
        return response

    def update(self, collection: str, body: object, params: SolrParams | None = None) -> None:
        """Post `body`, a list of rows or an update command, to `collection` as JSON.

        This bypasses pysolr's `add`, whose cleaning of each value costs more than building the rows.
        """
        content = msgspec.json.encode(body)
        self._post(f"{collection}/update", params, content, "application/json", _UPDATE_TIMEOUTS)

    def delete(self, collection: str, query: str) -> None:
        """Delete the rows of `collection` that match `query`, which is in Solr's syntax. Does not commit."""
        with self._translate_errors():
            self._create_update_client(collection).delete(q=query)

    def commit(self, collection: str) -> None:
        """Make the pending updates of `collection` durable and visible to searches."""
        with self._translate_errors():
            self._create_update_client(collection).commit()

    def call_admin_api(
        self,
        api: str,
        params: SolrParams,
        upload: bytes | None = None,
        timeout_seconds: float = WRITE_TIMEOUT_SECONDS,
    ) -> SolrResponse:
        """Return the response of admin/`api`: "collections", "configs" or "info/system"."""
        timeouts = (CONNECT_TIMEOUT_SECONDS, timeout_seconds)
        return self._post(f"admin/{api}", params, upload, "application/octet-stream", timeouts)

    def _search(self, collection: str, json_request: dict[str, Any], timeout_seconds: float) -> SolrResponse:
        """Send `json_request`, and return the decoded response."""
        client = _JsonRequestSolr(self.url, collection, self._search_transport, timeout_seconds)
        with self._translate_errors():
            response: SolrResponse = client.search(json_request).raw_response
        return response

    def _create_update_client(self, collection: str) -> pysolr.Solr:
        """Return a pysolr client for `collection` on the shared session."""
        return pysolr.Solr(f"{self.url}/{collection}", timeout=_UPDATE_TIMEOUTS, session=self._session)

    def _post(
        self,
        path: str,
        params: SolrParams | None,
        content: bytes | None,
        content_type: str,
        timeouts: tuple[float, float],
    ) -> SolrResponse:
        """Post `content` to `path` below the base URL, and return the decoded response."""
        headers = {"Content-Type": content_type}
        response = self._session.post(
            f"{self.url}/{path}", params=params, data=content, headers=headers, timeout=timeouts
        )
        with self._translate_errors():
            return _RESPONSE_DECODER.decode(response.content)

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        """Raise `SolrError` for a response that has no HTTP error status, but cannot be Solr's."""
        try:
            yield
        except msgspec.DecodeError, pysolr.SolrError:
            raise SolrError(f"The server at {self.url} does not answer like Solr.") from None


class _JsonRequestSolr(pysolr.Solr):
    """A pysolr client whose `search` takes a request of Solr's JSON Request API in place of a query string.

    pysolr would send it as a URL parameter, and percent-encoding that slows a results page down.
    """

    def __init__(self, url: str, collection: str, transport: SearchTransport, timeout_seconds: float) -> None:
        super().__init__(url, decoder=_RESPONSE_DECODER, encoder=_REQUEST_ENCODER, timeout=timeout_seconds)
        self._path, self._transport = f"{collection}/select", transport

    def _select(self, params: dict[str, Any], handler: str | None = None) -> bytes:
        """Post the request in `params["q"]` as the body, and return the response's body."""
        with _translate_transport_errors(self.url):
            response = self._transport.post(self._path, self.encoder.encode(params["q"]), self.timeout)
        _check_status(self.url, *response)
        return response.body


class _ErrorTranslatingAdapter(HTTPAdapter):
    """Raises Facetry's errors in the transport layer, so that requests and pysolr share one mapping."""

    def __init__(self, url: str) -> None:
        super().__init__(pool_maxsize=MAX_CONNECTIONS)
        self.url = url

    def send(self, *args: Any, **kwargs: Any) -> requests.Response:
        """Return a successful response with its body read, or raise `SolrError` or `SolrUnavailableError`."""
        with _translate_transport_errors(self.url):
            response = super().send(*args, **kwargs)
            body = response.content  # the connection can also fail while the body is read
        _check_status(self.url, response.status_code, response.reason, body)
        return response


@contextmanager
def _translate_transport_errors(url: str) -> Iterator[None]:
    """Raise `SolrUnavailableError` if the connection to the Solr at `url` fails."""
    try:
        yield
    except requests.Timeout, TimeoutError:
        raise SolrUnavailableError(f"Solr at {url} did not answer in time.") from None
    except OSError, HTTPException:  # requests' errors are OSErrors
        raise SolrUnavailableError(f"Solr at {url} cannot be reached.") from None


def _check_status(url: str, status: int, reason: str, body: bytes) -> None:
    """Raise `SolrError` or `SolrUnavailableError` if the Solr at `url` answered with an error `status`."""
    if status < 400:
        return
    if status in (401, 403):
        raise SolrError(f"Solr at {url} refused the login. Check the user and the password.")
    try:
        cause = str(msgspec.json.decode(body)["error"]["msg"])[:500]
    except msgspec.DecodeError, ValueError, KeyError, TypeError:
        cause = reason
    error_type = SolrError if status == 400 else SolrUnavailableError
    raise error_type(f"Solr at {url} answered {status}: {cause}")
