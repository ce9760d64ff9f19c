"""Parsers of the values of environment variables. Each raises ValueError with the expected form."""

import re
import socket
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from urllib.parse import urlsplit

Network = IPv4Network | IPv6Network

LOGO_SUFFIXES = (".svg", ".png", ".jpg", ".jpeg", ".webp", ".gif")
LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")
MIN_SECRET_LENGTH = 16
_PUBLIC_ISSUER_PATTERN = re.compile(
    r"https://(accounts\.google\.com|(sandbox\.)?orcid\.org|cilogon\.org|gitlab\.com|auth\.globus\.org"
    r"|login\.microsoftonline\.com/(common|organizations|consumers|9188040d-6c67-4c5b-b112-36a304b66dad))"
    r"(/|$)",
    re.IGNORECASE,
)
_HOST_NAME_PATTERN = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")


def split_list(text: str) -> list[str]:
    """Return the items of `text`, which has commas or spaces between them."""
    return text.replace(",", " ").split()


def parse_networks(text: str) -> tuple[Network, ...]:
    """Return the IP addresses and CIDR networks that `text` lists."""
    try:
        return tuple(map(ip_network, split_list(text)))
    except ValueError:
        raise ValueError("a list of IP addresses or networks, such as 192.0.2.0/24, 2001:db8::/32") from None


def resolve_proxy_networks(text: str) -> tuple[Network, ...]:
    """Return the networks that `text` lists, with each host name replaced by its current addresses."""
    networks: list[Network] = []
    for item in split_list(text):
        try:
            if re.search("[a-z]", item) and _HOST_NAME_PATTERN.fullmatch(item):
                networks += (ip_network(info[4][0]) for info in socket.getaddrinfo(item, None))
            else:
                networks.append(ip_network(item))
        except ValueError, OSError:
            raise ValueError("a list of IP addresses, networks or host names that resolve") from None
    return tuple(dict.fromkeys(networks))


def parse_host_names(text: str) -> tuple[str, ...]:
    """Return the host names or IP addresses that `text` lists, in lower case."""
    names = tuple(name.strip("[]").removesuffix(".") for name in split_list(text.lower()))
    if not all(_HOST_NAME_PATTERN.fullmatch(name) or name.count(":") > 1 for name in names):
        raise ValueError("a list of host names without a scheme or port, such as papers.example.org")
    return names


def parse_header_name(text: str) -> str:
    """Return `text`, the name of an HTTP header. Servers drop a header whose name has an underscore."""
    if not re.fullmatch(r"[A-Za-z0-9-]+", text):
        raise ValueError("a header name of letters, digits and hyphens, such as X-Remote-User")
    return text


def parse_http_url(text: str) -> str:
    """Return `text`, an absolute HTTP or HTTPS URL."""
    if not re.fullmatch(r"https?://[^\s/?#]+[^\s#]*", text):
        raise ValueError("a URL that starts with https:// or http://")
    return text


def parse_issuer_url(text: str) -> str:
    """Return `text`, the URL of an OpenID Connect provider. It needs TLS unless it is on loopback."""
    url = urlsplit(parse_http_url(text))
    if url.scheme != "https" and url.hostname not in LOOPBACK_HOSTS:
        raise ValueError("a URL that starts with https://")
    return text.removesuffix("/.well-known/openid-configuration")


def is_public_issuer(issuer: str) -> bool:
    """Return True if `issuer` is a known OpenID Connect provider at which anyone can register."""
    return bool(_PUBLIC_ISSUER_PATTERN.match(issuer))


def parse_claim(text: str) -> tuple[str, str]:
    """Return the name and the value in `text`, which is NAME=VALUE."""
    name, _, value = map(str.strip, text.partition("="))
    if not (name and value):
        raise ValueError("CLAIM=VALUE, such as groups=staff")
    return name, value


def parse_secret(text: str) -> str:
    """Return `text`, which is long enough to need no rate limit."""
    if len(text) < MIN_SECRET_LENGTH:
        raise ValueError(f"at least {MIN_SECRET_LENGTH} characters long")
    return text


def parse_color(text: str) -> str:
    """Return the hexadecimal colour in `text` as "#rrggbb"."""
    if not (match := re.fullmatch(r"#?([\da-f]{6}|[\da-f]{3})", text.lower(), re.ASCII)):
        raise ValueError("a hexadecimal colour, such as #005eb8")
    return "#" + "".join(digit * (6 // len(match[1])) for digit in match[1])


def parse_logo_path(text: str) -> Path:
    """Return the absolute path of the image file that `text` names."""
    path = Path(text).expanduser().absolute()
    if path.suffix.lower() not in LOGO_SUFFIXES or not path.is_file():
        raise ValueError(f"the path of an existing {', '.join(LOGO_SUFFIXES)} file")
    return path


def parse_links(text: str) -> tuple[tuple[str, str], ...]:
    """Return the (label, URL) pairs of `text`, which has LABEL=URL items with "|" between them."""
    items = [item.partition("=") for item in text.split("|") if item.strip()]
    links = tuple((label.strip(), url.strip()) for label, _, url in items)
    if not all(label and re.fullmatch(r"(https?://|mailto:|tel:|/)\S*", url) for label, url in links):
        raise ValueError("LABEL=URL items with | between them, such as Privacy=https://example.org/privacy")
    return links


def parse_count(text: str) -> int:
    """Return the positive integer in `text`."""
    if not text.isdecimal() or int(text) < 1:
        raise ValueError("a whole number of 1 or more")
    return int(text)
