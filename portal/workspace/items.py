"""Items: the name, links and members that a list, a saved search and a screening project have in common.

A member id names a signed-in reader or a browser. Functions that write expect the caller's transaction.
"""

import secrets
from collections.abc import Collection
from typing import Literal

from msgspec import Struct, structs

from facetry.errors import InputError, NotFoundError
from indexer.store.database import IN_JSON_ARRAY, encode_json_array
from indexer.store.reader_data import ReaderDatabase
from portal.workspace.limits import MAX_DESCRIPTION_LENGTH, MAX_ITEMS_PER_MEMBER, MAX_NAME_LENGTH, clean_text

ItemKind = Literal["list", "search", "screening"]
LABEL_BY_KIND: dict[ItemKind, str] = {
    "list": "list",
    "search": "saved search",
    "screening": "screening project",
}
ID_BYTES, KEY_BYTES = 6, 16
_NOW = "strftime('%Y-%m-%dT%H:%M:%fZ')"  # to the millisecond, as it orders a workspace
_COLUMNS = "id, kind, name, description, created, updated, edit_key, view_key, filter_key"


class Item(Struct, frozen=True):
    """An item as one request may use it. The times are ISO 8601."""

    id: str  # no secret: it opens the item only for its members
    kind: ItemKind
    name: str
    description: str
    created: str
    updated: str
    edit_key: str  # empty if the item was opened for reading only
    view_key: str
    filter_key: str  # selects the item's papers in a search, and opens nothing else
    key: str  # the one that opened it, for the links and forms of its own pages

    @property
    def can_edit(self) -> bool:
        return bool(self.edit_key)


def format_reader_member_id(reader_id: str) -> str:
    """Return the member id of the signed-in reader `reader_id`."""
    return f"reader {reader_id}"


def create_item(
    database: ReaderDatabase, kind: ItemKind, name: str, member_id: str, description: str = ""
) -> Item:
    """Store a new item of `member_id` and return it, as opened by its edit key."""
    item_id, now, keys = secrets.token_hex(ID_BYTES), database.fetch_value(f"SELECT {_NOW}"), _generate_keys()
    row = item_id, kind, *_clean_name_and_description(name, description), now, now, *keys
    database.execute(
        f"INSERT INTO item ({_COLUMNS}, owner) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *row, member_id
    )
    add_member(database, item := Item(*row, key=keys[0]), member_id)
    return item


def open_item(
    database: ReaderDatabase, kind: ItemKind | None, key: str, member_ids: Collection[str] = ()
) -> Item:
    """Return the item of `kind`, or of any kind, for `key`. Raise NotFoundError if there is none.

    `key` is its edit key, its view key, or its id if one of `member_ids` is a member.
    """
    row = database.execute(
        f"SELECT {_COLUMNS}, ?2 FROM item WHERE kind = coalesce(?1, kind) AND (edit_key = ?2 OR view_key = ?2"
        " OR id = (SELECT item FROM member WHERE item = ?2 AND member IN (SELECT value FROM json_each(?3))))",
        kind,
        key,
        encode_json_array(member_ids),
    ).fetchone()
    if not row:
        raise NotFoundError(
            f"This link opens no {LABEL_BY_KIND[kind] if kind else 'item'}. It is incomplete or was replaced,"
            " the item was deleted, or it opens only for the reader who has it in their workspace."
        )
    item = Item(*row)
    return structs.replace(item, edit_key="") if key == item.view_key else item


def list_items(
    database: ReaderDatabase, member_ids: Collection[str], kind: ItemKind | None = None
) -> list[Item]:
    """Return the items of `member_ids`, as opened by their ids, the most recently changed first."""
    rows = database.execute(
        f"SELECT {_COLUMNS}, id FROM item WHERE id IN (SELECT item FROM member WHERE member {IN_JSON_ARRAY})"
        " AND kind = coalesce(?, kind) ORDER BY updated DESC, rowid DESC",
        encode_json_array(member_ids),
        kind,
    )
    return [Item(*row) for row in rows]


def can_manage_item(database: ReaderDatabase, item: Item, member_ids: Collection[str]) -> bool:
    """Return True if `member_ids` may delete `item` or replace its links.

    Only its owner may, if that is a signed-in reader. Otherwise the item belongs to its edit link.
    """
    owner = database.fetch_value("SELECT owner FROM item WHERE id = ?", item.id) or ""
    return item.can_edit and (owner in member_ids or not owner.startswith(format_reader_member_id("")))


def transfer_ownership(database: ReaderDatabase, item: Item, old_member_id: str, new_member_id: str) -> None:
    """Make `new_member_id` the owner of `item` if `old_member_id` is."""
    query = "UPDATE item SET owner = ? WHERE id = ? AND owner = ? AND owner != ''"
    database.execute(query, new_member_id, item.id, old_member_id)


def rename_item(database: ReaderDatabase, item: Item, name: str, description: str) -> None:
    """Replace the name and the description of `item`."""
    query = "UPDATE item SET name = ?, description = ? WHERE id = ?"
    database.execute(query, *_clean_name_and_description(name, description), item.id)


def mark_item_updated(database: ReaderDatabase, item: Item) -> None:
    """Set the time of the last change of `item` to now. Raise NotFoundError if it has been deleted."""
    query = f"UPDATE item SET updated = {_NOW} WHERE id = ?"
    if not database.execute(query, item.id).rowcount:
        raise NotFoundError(f"This {LABEL_BY_KIND[item.kind]} has been deleted.")


def replace_keys(database: ReaderDatabase, item: Item, member_ids: Collection[str]) -> str:
    """Invalidate the links of `item`, remove its members except `member_ids`, and return its new edit key."""
    keys = _generate_keys()
    database.execute(
        "UPDATE item SET edit_key = ?, view_key = ?, filter_key = ? WHERE id = ?", *keys, item.id
    )
    query = f"DELETE FROM member WHERE item = ? AND member NOT {IN_JSON_ARRAY}"
    database.execute(query, item.id, encode_json_array(member_ids))
    return keys[0]


def delete_item(database: ReaderDatabase, item: Item) -> None:
    """Delete `item` and, by their foreign keys, all rows that belong to it."""
    database.execute("DELETE FROM item WHERE id = ?", item.id)


def add_member(database: ReaderDatabase, item: Item, member_id: str) -> None:
    """Put `item` in the workspace of `member_id`, who can then edit it without its link."""
    query = "SELECT count(*) FROM member WHERE member = ? AND item != ?"
    if database.fetch_value(query, member_id, item.id) >= MAX_ITEMS_PER_MEMBER:
        raise InputError(f"A workspace holds {MAX_ITEMS_PER_MEMBER} items at most. Delete one first.")
    database.execute("INSERT OR IGNORE INTO member VALUES (?, ?)", member_id, item.id)


def remove_member(database: ReaderDatabase, member_id: str, item: Item | None = None) -> None:
    """Take `item`, or else every item, out of the workspace of `member_id`. The links keep working."""
    query = "DELETE FROM member WHERE member = ? AND item = coalesce(?, item)"
    database.execute(query, member_id, item and item.id)
    query = "UPDATE item SET owner = '' WHERE owner = ? AND id = coalesce(?, id)"
    database.execute(query, member_id, item and item.id)


def _generate_keys() -> tuple[str, str, str]:
    """Return a new (edit key, view key, filter key)."""
    return secrets.token_hex(KEY_BYTES), secrets.token_hex(KEY_BYTES), secrets.token_hex(KEY_BYTES)


def _clean_name_and_description(name: str, description: str) -> tuple[str, str]:
    """Return `name` on one line, and `description`. Raise InputError for an invalid length."""
    if not (name := clean_text("name", " ".join(name.split()), MAX_NAME_LENGTH)):
        raise InputError("`name` must not be empty.")
    return name, clean_text("description", description, MAX_DESCRIPTION_LENGTH)
