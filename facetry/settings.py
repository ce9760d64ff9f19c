"""Settings, read from the environment once and passed as an argument from there."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import platformdirs

from facetry import setting_values as values
from facetry.errors import InputError

VariableTable = Mapping[str, tuple[str, Callable[[str], object]]]  # variable: (field, parser)

MAX_DEFAULT_WEB_WORKERS = 8  # bounds the memory on a machine with many cores

SETTING_VARIABLES: VariableTable = {
    "FACETRY_HOME": ("home", lambda text: Path(text).expanduser().absolute()),
    "FACETRY_CACHE": ("cache", lambda text: Path(text).expanduser().absolute()),
    "FACETRY_SOLR_URL": ("solr_url", str),
    "FACETRY_SOLR_HEAP": ("solr_heap", str),
    "FACETRY_SHARDS": ("shard_count", values.parse_count),
    "FACETRY_REPLICAS": ("replica_count", values.parse_count),
    "FACETRY_WORKERS": ("worker_count", values.parse_count),
    "FACETRY_EMBEDDING_MODEL": ("embedding_model", str),
    "FACETRY_ADMIN_PASSWORD": ("admin_password", str),
    "NCBI_API_KEY": ("ncbi_api_key", str),
    "FACETRY_EMAIL": ("email", str),
}
PORTAL_VARIABLES: VariableTable = {
    "FACETRY_WEB_WORKERS": ("worker_count", values.parse_count),
    "FACETRY_HOSTS": ("host_names", values.parse_host_names),
    "FACETRY_PROXY": ("proxy_networks", values.resolve_proxy_networks),
    "FACETRY_ALLOWED_NETWORKS": ("allowed_networks", values.parse_networks),
    "FACETRY_READER_HEADER": ("reader_header", values.parse_header_name),
    "FACETRY_OIDC_ISSUER": ("oidc_issuer", values.parse_issuer_url),
    "FACETRY_OIDC_CLIENT_ID": ("oidc_client_id", str),
    "FACETRY_OIDC_CLIENT_SECRET": ("oidc_client_secret", str),
    "FACETRY_OIDC_SCOPES": ("oidc_scopes", values.split_list),
    "FACETRY_OIDC_CLAIM": ("oidc_claim", values.parse_claim),
    "FACETRY_METRICS_TOKEN": ("metrics_token", values.parse_secret),
    "FACETRY_SITE_NAME": ("site_name", str),
    "FACETRY_LOGO": ("logo_path", values.parse_logo_path),
    "FACETRY_COLOR": ("color", values.parse_color),
    "FACETRY_FOOTER_LINKS": ("footer_links", values.parse_links),
    "FACETRY_OPENURL": ("openurl_resolver", values.parse_http_url),
    "FACETRY_OPENURL_LABEL": ("openurl_label", str),
}


@dataclass(frozen=True)
class Settings:
    """The configuration of one process. docs/deployment.md describes the environment variables."""

    home: Path  # the directory of the collections and of the local Solr's data
    cache: Path  # the directory of downloaded programs, models and ontologies
    solr_url: str | None = field(default=None, repr=False)  # may contain a password
    solr_heap: str = "2g"
    shard_count: int | None = None  # by default that of the live generation, or 1
    replica_count: int | None = None  # likewise
    worker_count: int = 1
    embedding_model: str = ""  # if empty, a collection keeps its current model
    admin_password: str = field(default="", repr=False)  # if empty, /admin is disabled
    ncbi_api_key: str = field(default="", repr=False)
    email: str = ""  # the contact address sent to harvested services

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Settings:
        """Return the settings in `environment`, with defaults for unset or empty variables."""
        defaults: dict[str, Any] = {
            "home": platformdirs.user_data_path("facetry"),
            "cache": platformdirs.user_cache_path("facetry"),
            "worker_count": os.process_cpu_count() or 1,
        }
        return cls(**defaults | _parse_variables(SETTING_VARIABLES, environment))


@dataclass(frozen=True)
class PortalSettings:
    """The configuration that only the web portal reads: who its readers are, and how it looks."""

    listen_address: str = "127.0.0.1"
    worker_count: int = min(os.process_cpu_count() or 1, MAX_DEFAULT_WEB_WORKERS)
    host_names: tuple[str, ...] = ()  # besides those of loopback
    proxy_networks: tuple[values.Network, ...] = ()
    allowed_networks: tuple[values.Network, ...] = ()
    reader_header: str = ""
    oidc_issuer: str = ""
    oidc_client_id: str = ""
    oidc_client_secret: str = field(default="", repr=False)
    oidc_scopes: Sequence[str] = ("profile", "email")  # besides "openid"
    oidc_claim: tuple[str, str] | None = None  # the name and value that a reader's account must have
    metrics_token: str = field(default="", repr=False)
    site_name: str = "Facetry"
    logo_path: Path | None = None
    color: str = ""
    footer_links: tuple[tuple[str, str], ...] = ()  # (label, URL)
    openurl_resolver: str = ""
    openurl_label: str = "Find it in the library"

    def __post_init__(self) -> None:
        """Raise InputError for a setting that would have no effect without another."""
        if self.reader_header and not self.proxy_networks:
            raise InputError("FACETRY_READER_HEADER needs --proxy: only the trusted proxy may name a reader.")
        if self.reader_header and any(network.prefixlen == 0 for network in self.proxy_networks):
            raise InputError("With FACETRY_READER_HEADER, --proxy must not cover every address.")
        has_oidc_setting = (
            self.oidc_issuer or self.oidc_client_id or self.oidc_client_secret or self.oidc_claim
        )
        if has_oidc_setting and not (self.oidc_issuer and self.oidc_client_id):
            raise InputError("OpenID Connect needs both FACETRY_OIDC_ISSUER and FACETRY_OIDC_CLIENT_ID.")
        if values.is_public_issuer(self.oidc_issuer) and not self.oidc_claim:
            raise InputError(
                f"Anyone can register an account at {self.oidc_issuer}. Set FACETRY_OIDC_CLAIM to the claim"
                " that identifies your readers, such as hd=example.org."
            )

    @property
    def has_sign_in(self) -> bool:
        """Whether a reader can sign in, with OpenID Connect or at the proxy."""
        return bool(self.oidc_issuer or self.reader_header)

    @classmethod
    def from_environment(
        cls, environment: Mapping[str, str] = os.environ, **overrides: Any
    ) -> PortalSettings:
        """Return the settings in `environment`, with the fields in `overrides` replaced."""
        return cls(**_parse_variables(PORTAL_VARIABLES, environment) | overrides)


def _parse_variables(table: VariableTable, environment: Mapping[str, str]) -> dict[str, Any]:
    """Return the parsed value of each non-empty variable of `table` by field name, or raise InputError."""
    value_by_field = {}
    for variable, (field_name, parse) in table.items():
        if text := environment.get(variable):
            try:
                value_by_field[field_name] = parse(text)
            except ValueError as error:
                shown_value = "" if parse is values.parse_secret else f", not {text!r}"
                raise InputError(f"{variable} must be {error}{shown_value}.") from None
    return value_by_field
