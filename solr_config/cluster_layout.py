"""The number of shards and replicas of a new generation."""

from facetry.settings import Settings
from solr_config.generation import Generation


def choose_cluster_layout(live_generation: Generation, settings: Settings) -> tuple[int, int]:
    """Return (shard count, replica count) from `settings`. An unset one is that of `live_generation`, or 1.

    So a rebuild by a command that lacks the settings, such as a nightly import, loses no replica.
    """
    shard_count = replica_count = 1
    if live_generation.number and live_generation.has_all_cores():
        shards = live_generation.fetch_document_shards().values()
        shard_count, replica_count = len(shards), max(1, *(len(shard["replicas"]) for shard in shards))
    return settings.shard_count or shard_count, settings.replica_count or replica_count
