"""A rate-limited HTTP client for XML services. It retries when a service is busy or a response is broken."""

import re
from collections.abc import Callable, Mapping
from email.utils import mktime_tz, parsedate_tz
from importlib.metadata import version
from time import monotonic, time
from urllib.parse import quote

import requests
from lxml import etree

from facetry.errors import ServiceError
from facetry.limits import MB
from facetry.progress import print_message
from facetry.text.markup import convert_html_to_text
from facetry.text.normalization import normalize_line
from indexer.sources.formats.xml.reader import (
    SAFE_PARSER_OPTIONS,
    Element,
    find_all,
    get_local_name,
)
from indexer.sources.harvest.request import HarvestRequest

_RETRY_DELAYS_SECONDS = (5, 15, 45, 120, 300)
_MAX_RETRY_AFTER_SECONDS = 3600
_TIMEOUT_SECONDS = (15, 180)  # to connect, and between bytes
_MAX_RESPONSE_BYTES = 256 * MB
_MAX_GET_PARAMETERS_LENGTH = 3000  # longer requests use POST
# arXiv throttles with 406, which cannot be content negotiation: requests accept any type.
_THROTTLING_STATUSES = (406, 429, 503)
# XML forbids these characters, but repositories pass them on from pasted abstracts.
_CONTROL_CHARACTER_PATTERN = re.compile(
    rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(?:x0*(?:[0-8bcef]|1[0-9a-f])|0*(?:[0-8]|1[124-9]|2\d|3[01]));", re.I
)


class TransientServiceError(Exception):
    """A failure that a retry may fix. `reason` completes a sentence that starts with the service's name."""

    def __init__(self, reason: str, retry_after_seconds: float = 0, is_throttling: bool = False) -> None:
        super().__init__(reason)
        self.is_throttling = is_throttling
        self.retry_after_seconds = retry_after_seconds


class HarvestClient:
    """Sends the requests of one harvest, at least `interval_seconds` apart. It waits by calling `sleep`.

    `find_transient_error` returns the temporary failure that a response's body reports, or "".
    """

    def __init__(
        self,
        service_name: str,
        request: HarvestRequest,
        interval_seconds: float,
        sleep: Callable[[float], object],
        find_transient_error: Callable[[bytes], str] | None = None,
    ) -> None:
        self.has_lost_response = False  # a request was retried that the service may have processed
        self._find_transient_error = find_transient_error
        self._service_name = service_name
        self._api_key = request.api_key
        self._interval_seconds = interval_seconds
        self._sleep = sleep
        self._last_response_time = -interval_seconds
        # After a valid response, an HTML page indicates a transient failure and not a wrong URL.
        self._has_valid_response = False
        contact = f" (mailto:{quote(request.email, safe='@+')})" if request.email else ""
        self._headers = {"User-Agent": f"Facetry/{version('facetry')}{contact}"}

    def fetch_xml(
        self,
        url: str,
        parameters: Mapping[str, object],
        root_name: str,
        validate: Callable[[Element], None] | None = None,
    ) -> Element:
        """Return the root element, named `root_name`, of the response. Empty `parameters` are not sent.

        `validate` raises `TransientServiceError` to have the request retried.
        """
        encoded_parameters = {name: str(value) for name, value in parameters.items() if value != ""}
        delays = iter(_RETRY_DELAYS_SECONDS)
        while True:
            try:
                root = self._fetch_xml_once(url, encoded_parameters, root_name)
                if validate:
                    validate(root)
                return root
            except TransientServiceError as error:
                delay = next(delays, None)
                if delay is None or error.retry_after_seconds > _MAX_RETRY_AFTER_SECONDS:
                    raise self.build_incomplete_error(str(error)) from None
                delay = max(delay, round(error.retry_after_seconds))
                print_message(
                    self._sanitize_message(f"{self._service_name} {error}; trying again in {delay} s.")
                )
                self._sleep(delay)
                self.has_lost_response |= not error.is_throttling

    def build_incomplete_error(self, reason: str) -> ServiceError:
        """Return the error for a harvest that can be resumed. `reason` follows the service's name."""
        advice = "The records fetched so far are saved; run the same command again to resume."
        message = f"The harvest is incomplete: {self._service_name} {reason}. {advice}"
        return ServiceError(self._sanitize_message(message))

    def build_refusal_error(self, reason: str) -> ServiceError:
        """Return the error for a request that the service would refuse again."""
        message = f"The harvest is incomplete: {self._service_name} refused the request: {reason}"
        return ServiceError(self._sanitize_message(message))

    def _sanitize_message(self, message: str) -> str:
        """Return `message` as one line of limited length, with the API key masked."""
        if self._api_key:
            for secret in (self._api_key, quote(self._api_key)):
                message = message.replace(secret, "(the API key)")
        return normalize_line(message)[:600]

    def _fetch_xml_once(self, url: str, parameters: dict[str, str], root_name: str) -> Element:
        """Return the root element of one response, or raise `TransientServiceError` or `ServiceError`."""
        response, body = self._send_request(url, parameters)
        status = response.status_code
        if status in (408, *_THROTTLING_STATUSES) or status >= 500:
            raise TransientServiceError(
                f"answered HTTP {status}", _parse_retry_after(response), status in _THROTTLING_STATUSES
            )
        if self._find_transient_error and (message := self._find_transient_error(body)):
            raise TransientServiceError(f"reported a temporary failure ({message})")
        root = _parse_xml(body)
        # OAI-PMH and arXiv send their XML errors with various statuses, so the body takes precedence.
        if (
            root is not None
            and get_local_name(root) == root_name
            and (status < 400 or _has_error_element(root))
        ):
            self._has_valid_response = True
            return root
        if status >= 400:
            body_text = convert_html_to_text(body[:2000].decode(errors="replace"))
            raise self.build_refusal_error(f"HTTP {status} {body_text}")
        if re.match(rb"\s*(?:<!doctype html|<html)", body, re.I) and not self._has_valid_response:
            raise self.build_refusal_error("it sent a web page; check the base URL.")
        raise TransientServiceError("sent a malformed response")

    def _send_request(self, url: str, parameters: dict[str, str]) -> tuple[requests.Response, bytes]:
        """Wait for the rate limit, send one request, and return the response and its body."""
        if (remaining_seconds := self._last_response_time + self._interval_seconds - monotonic()) > 0:
            self._sleep(remaining_seconds)
        use_post = sum(map(len, parameters.values())) > _MAX_GET_PARAMETERS_LENGTH
        body = bytearray()
        try:
            with requests.request(
                "POST" if use_post else "GET",
                url,
                params=None if use_post else parameters,
                data=parameters if use_post else None,
                headers=self._headers,
                timeout=_TIMEOUT_SECONDS,
                stream=True,
            ) as response:
                for chunk in response.iter_content(MB):
                    body += chunk
                    if len(body) > _MAX_RESPONSE_BYTES:
                        reason = f"sent a response larger than the limit of {_MAX_RESPONSE_BYTES // MB} MB"
                        raise self.build_incomplete_error(reason)
        # Only the error's type is shown: its message quotes the URL, which may contain a key or a password.
        except (ValueError, requests.TooManyRedirects, requests.exceptions.SSLError) as error:
            raise self.build_incomplete_error(
                f"cannot be reached at that URL ({type(error).__name__})"
            ) from None
        except requests.RequestException as error:
            raise TransientServiceError(f"did not answer ({type(error).__name__})") from None
        finally:
            self._last_response_time = monotonic()
        return response, bytes(body)


def _parse_xml(body: bytes) -> Element | None:
    """Return the root element of `body`, or None if it is malformed. Control characters become spaces."""
    try:
        cleaned_body = _CONTROL_CHARACTER_PATTERN.sub(b" ", body).lstrip()
        return etree.fromstring(cleaned_body, etree.XMLParser(**SAFE_PARSER_OPTIONS))
    except etree.XMLSyntaxError:
        return None


def _has_error_element(root: Element) -> bool:
    """Return True if `root` has a child in which OAI-PMH, PubMed or arXiv (an `entry`) reports an error."""
    return any(find_all(root, path) for path in ("error", "ERROR", "entry"))


def _parse_retry_after(response: requests.Response) -> float:
    """Return the delay in seconds that the Retry-After header gives as a number or a date, or else 0."""
    value = response.headers.get("Retry-After", "").strip()
    if value.isdecimal():
        return float(value)
    return mktime_tz(date) - time() if (date := parsedate_tz(value)) else 0
