"""The position at which each harvest resumes. Callers save it in the transaction that imports a page."""

from msgspec import Struct, field

from indexer.store.database import IN_JSON_ARRAY, encode_json_array
from indexer.store.store import Store


class HarvestCheckpoint(Struct, frozen=True):
    """A harvester's opaque `state`, with the imports that hold the records fetched up to it."""

    state: str = ""
    import_ids: tuple[int, ...] = field(default=(), name="imports")
    previous_state: str | None = field(default=None, name="before")  # before the last of `import_ids`

    def with_import(self, import_id: int | None, state: str) -> HarvestCheckpoint:
        """Return the checkpoint after a run that reached `state`. `import_id` is None for an empty run."""
        if import_id is None:
            return HarvestCheckpoint(state, self.import_ids, self.previous_state)
        return HarvestCheckpoint(state, (*self.import_ids, import_id), self.state)


def load_checkpoint(store: Store, source: str) -> HarvestCheckpoint:
    """Return the checkpoint of the harvest `source`.

    Records of a reverted import must be fetched again, so the checkpoint then goes back one run if only the
    last import is gone, and to the start otherwise.
    """
    checkpoint = store.get_setting(source, HarvestCheckpoint())
    query = f"SELECT id FROM import WHERE id {IN_JSON_ARRAY} ORDER BY id"
    existing_ids = tuple(store.fetch_column(query, encode_json_array(checkpoint.import_ids)))
    if existing_ids == checkpoint.import_ids:
        return checkpoint
    if existing_ids == checkpoint.import_ids[:-1] and checkpoint.previous_state is not None:
        return HarvestCheckpoint(checkpoint.previous_state, existing_ids)
    return HarvestCheckpoint("", existing_ids)


def save_checkpoint(store: Store, source: str, checkpoint: HarvestCheckpoint) -> None:
    """Save `checkpoint` as the position of the harvest `source`."""
    store.set_setting(source, checkpoint)
