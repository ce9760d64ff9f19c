"""Authentication and authorization for the local Solr.

Without them a plain GET request deletes a collection, so any web page could do that.
"""

import base64
import hashlib
import secrets

import msgspec

WRITER_USER = "facetry"
READER_USER = "reader"

# What the admin UI needs to show its query screen. Solr's own `read` is omitted, because it also opens
# /stream and /sql. No rule grants access by `params`: a request that names two actions would match it.
READER_PERMISSIONS: list[dict[str, object]] = [
    {"name": "query", "collection": "*", "path": ["/select", "/admin/luke"]},
    {"name": "parameter-sets", "collection": "*", "path": "/config/params", "method": "GET"},
    {"name": "dashboard", "collection": None, "path": "/admin/info/system"},
    {"name": "collection-admin-read"},
    {"name": "core-admin-read"},
    {"name": "schema-read"},
]
# The only modifying action that Solr's `collection-admin-read` permission includes.
WRITER_ONLY_PERMISSION = {
    "name": "delete-status",
    "collection": None,
    "path": "/admin/collections",
    "params": {"action": ["REGEX:(?i)DELETESTATUS"]},
    "role": "write",
}


class Passwords(msgspec.Struct, frozen=True):
    """The passwords of the two Solr users and of ZooKeeper: random by default, and omitted from `repr`."""

    writer: str = msgspec.field(default_factory=secrets.token_hex)
    reader: str = msgspec.field(default_factory=lambda: secrets.token_hex(12))
    zookeeper: str = msgspec.field(default_factory=secrets.token_hex)

    def __repr__(self) -> str:
        return "Passwords(...)"


def build_security_json(passwords: Passwords) -> bytes:
    """Return Solr's security.json. It is deterministic, so that its hash reveals a change of the rules."""
    return msgspec.json.encode(
        {
            "authentication": {
                "class": "solr.BasicAuthPlugin",
                "blockUnknown": True,
                "credentials": {
                    WRITER_USER: _hash_password(passwords.writer),
                    READER_USER: _hash_password(passwords.reader),
                },
            },
            "authorization": {
                "class": "solr.RuleBasedAuthorizationPlugin",
                "user-role": {WRITER_USER: ["write"], READER_USER: ["read"]},
                "permissions": [
                    WRITER_ONLY_PERMISSION,
                    *({**rule, "role": ["read", "write"]} for rule in READER_PERMISSIONS),
                    {"name": "all", "role": "write"},
                ],
            },
        }
    )


def build_jaas_config(passwords: Passwords) -> bytes:
    """Return the JAAS file that makes ZooKeeper require a login. Otherwise anyone could replace the rules."""
    login_module = "org.apache.zookeeper.server.auth.DigestLoginModule required"
    return (
        f'Server {{ {login_module} user_solr="{passwords.zookeeper}"; }};\n'
        f'Client {{ {login_module} username="solr" password="{passwords.zookeeper}"; }};\n'
    ).encode()


def _hash_password(password: str) -> str:
    """Return the salted hash of `password` in the format of Solr's BasicAuthPlugin."""
    salt = hashlib.blake2s(password.encode()).digest()  # derived from a random password
    digest = hashlib.sha256(hashlib.sha256(salt + password.encode()).digest()).digest()
    return f"{base64.b64encode(digest).decode()} {base64.b64encode(salt).decode()}"
