"""The log of screening decisions. A change is a new row, and an undo only sets a row's `undone` time.

Functions that write expect the caller's transaction.
"""

import hashlib
from collections.abc import Iterable
from typing import Literal, get_args

import msgspec
from msgspec import Struct, structs

from facetry.errors import InputError
from indexer.store.database import format_current_time
from indexer.store.reader_data import ReaderDatabase
from indexer.store.store import Store
from portal.workspace.items import format_reader_member_id
from portal.workspace.limits import MAX_NAME_LENGTH, clean_text
from portal.workspace.paper_references import get_stored_paper_id, resolve_references

Verdict = Literal["include", "maybe", "exclude"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
# "hidden" is never stored: `ledger.blind_decisions` substitutes it for a verdict that the reader may not see.
VisibleVerdict = Literal[Verdict, "hidden"]
# How the screener came to the paper. Only "queue" is in the ranking's order, which the stopping rule needs.
DecisionOrigin = Literal["queue", "finder", "lookup", "file"]
ScreenerIdentity = Literal["signed in", "typed", "imported"]

MAX_DECISIONS = 200_000  # rows in one project's log
UNNAMED_SCREENER_NAME = "Unnamed"


class Screener(Struct, frozen=True):
    """The author of a decision. `id` is never shown."""

    id: str
    name: str
    identity: ScreenerIdentity

    @classmethod
    def from_name(cls, name: str, identity: ScreenerIdentity = "typed") -> Screener:
        """Return the screener called `name`, who is the same in any browser and in any letter case."""
        if not (name := clean_name("screener", name)):
            raise InputError("`screener` must not be empty. Type your name or initials.")
        return cls(_format_name_id(name), name, identity)

    @classmethod
    def from_browser(cls, member_id: str) -> Screener:
        """Return the screener of the browser `member_id`, whose user has not typed a name yet."""
        suffix = hashlib.sha256(member_id.encode()).hexdigest()[:4]
        return cls(f"unnamed {member_id}", f"{UNNAMED_SCREENER_NAME} {suffix}", "typed")

    @property
    def is_named(self) -> bool:
        return not self.id.startswith("unnamed ")

    @property
    def has_account(self) -> bool:
        """True if `id` is a signed-in reader's, whatever the `identity` of a decision."""
        return self.id.startswith(format_reader_member_id(""))


class Decision(Struct, frozen=True, array_like=True, gc=False):
    """A row of the table `screening_decision`. The times are ISO 8601 in UTC."""

    id: int  # 0 until it is stored
    paper: str  # a reference of `paper_references`
    paper_id: str  # of the paper that `paper` now resolves to; empty if the collection no longer has it
    verdict: VisibleVerdict
    reason: str
    note: str
    screener_id: str
    screener_name: str
    identity: ScreenerIdentity
    decided: str
    origin: DecisionOrigin
    is_resolution: bool  # it settles a conflict, and so overrides the earlier decisions of all screeners
    undone: str = ""

    @property
    def stored_paper_id(self) -> str:
        """The paper's id at the time of the decision."""
        return get_stored_paper_id(self.paper)

    @property
    def screener(self) -> Screener:
        return Screener(self.screener_id, self.screener_name, self.identity)


_COLUMNS = ", ".join(Decision.__struct_fields__)
_decoder = msgspec.json.Decoder(list[Decision], strict=False)


def clean_name(parameter_name: str, text: str) -> str:
    """Return `text`, a name or a reason, on one line. Raise InputError if it is too long."""
    return clean_text(parameter_name, " ".join(text.split()), MAX_NAME_LENGTH)


def load_decisions(database: ReaderDatabase, item_id: str, paper_id: str | None = None) -> list[Decision]:
    """Return the log of the project `item_id`, or only that of `paper_id`, oldest first."""
    # One JSON value decodes several times faster than a tuple for each row.
    encoded = database.fetch_value(
        f"SELECT json_group_array(json_array({_COLUMNS})) FROM screening_decision"
        " WHERE item = ?1 AND (?2 IS NULL OR paper_id = ?2)",
        item_id,
        paper_id,
    )
    return sorted(_decoder.decode(encoded), key=lambda decision: (decision.decided, decision.id))


def insert_decisions(database: ReaderDatabase, item_id: str, decisions: Iterable[Decision]) -> None:
    """Append `decisions` to the log of `item_id`. Raise InputError if it would exceed MAX_DECISIONS."""
    placeholders = ", ".join("?" * len(Decision.__struct_fields__))
    database.connection.executemany(
        f"INSERT INTO screening_decision (item, {_COLUMNS}) VALUES (?, {placeholders})",
        ((item_id, None, *structs.astuple(decision)[1:]) for decision in decisions),
    )
    decision_count = database.fetch_value("SELECT count(*) FROM screening_decision WHERE item = ?", item_id)
    if decision_count > MAX_DECISIONS:
        raise InputError(f"A project holds {MAX_DECISIONS:,} decisions at most. Nothing was changed.")


def undo_decision(
    database: ReaderDatabase, item_id: str, decision_id: int, screener: Screener
) -> tuple[str, DecisionOrigin]:
    """Undo the decision `decision_id` of `screener`, if it is not undone yet. Return (paper id, origin)."""
    rows = database.execute(
        "UPDATE screening_decision SET undone = iif(undone = '', ?, undone)"
        " WHERE item = ? AND id = ? AND screener_id = ? RETURNING paper_id, origin",
        format_current_time(),
        item_id,
        decision_id,
        screener.id,
    ).fetchall()
    if not rows:
        raise InputError(f"Decision {decision_id} is not one of {screener.name}'s in this project.")
    return rows[0][0], rows[0][1]


def reassign_decisions(database: ReaderDatabase, item_id: str, source: Screener, target: Screener) -> None:
    """Attribute to `target` the decisions that the unnamed screener `source` made in `item_id`."""
    database.execute(
        "UPDATE screening_decision SET screener_id = ?, screener_name = ?, identity = ?"
        " WHERE item = ? AND screener_id = ?",
        *structs.astuple(target),
        item_id,
        source.id,
    )


def list_claimable_ids(database: ReaderDatabase, item_id: str, screener: Screener) -> list[int]:
    """Return the ids of the decisions in `item_id` that have the name of `screener`, but not their id.

    An export has names only, so these are the screener's decisions in a restored project. Rows after the
    screener's own first row are omitted, so that typing an account's name cannot replace its votes.
    """
    if (name_id := _format_name_id(screener.name)) == screener.id:
        return []
    rows = database.execute(
        "SELECT id FROM screening_decision WHERE item = ?1 AND screener_id = ?2 AND id < coalesce("
        "(SELECT min(id) FROM screening_decision WHERE item = ?1 AND screener_id = ?3), id + 1)",
        item_id,
        name_id,
        screener.id,
    )
    return [decision_id for (decision_id,) in rows]


def claim_decisions(database: ReaderDatabase, item_id: str, screener: Screener) -> None:
    """Store the id of `screener` in the decisions of `list_claimable_ids`. Their `identity` is kept."""
    database.connection.executemany(
        "UPDATE screening_decision SET screener_id = ? WHERE id = ?",
        [(screener.id, decision_id) for decision_id in list_claimable_ids(database, item_id, screener)],
    )


def update_paper_ids(database: ReaderDatabase, item_id: str, store: Store) -> None:
    """Set `paper_id` in the log of `item_id` to what each reference resolves to in `store`."""
    rows = database.execute("SELECT id, paper, paper_id FROM screening_decision WHERE item = ?", item_id)
    decisions = rows.fetchall()
    current_ids = resolve_references(store, {reference for _, reference, _ in decisions})
    database.connection.executemany(
        "UPDATE screening_decision SET paper_id = ? WHERE id = ?",
        [
            (current_id, row_id)
            for row_id, reference, paper_id in decisions
            if (current_id := current_ids.get(reference, "")) != paper_id
        ],
    )


def _format_name_id(name: str) -> str:
    """Return the id of the screener who is known only by `name`."""
    return f"name {' '.join(name.split()).casefold()}"
