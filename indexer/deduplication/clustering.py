"""Groups linked records into papers, from the strongest link to the weakest.

The result depends on the content of the records, and not on their row ids or their order.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count, groupby

from indexer.deduplication.comparison import UNIQUE_IDENTIFIER_FIELDS, has_conflict
from indexer.deduplication.evidence import MatchFeatures
from indexer.deduplication.links import Partition, RecordLink

MAX_REPRESENTATIVES = 6  # of a cluster, which are checked for conflicts in place of all its records
MAX_ALTERNATIVES = 12  # equally strong links of a cluster that are checked for ambiguity


@dataclass(eq=False, slots=True)
class _Cluster:
    """The records of one paper, with a summary of bounded size for conflict checks."""

    row_ids: list[int]
    representatives: list[int]
    identifiers: set[tuple[str, str]]  # (field, value)
    part_by_separation: dict[int, int] = field(default_factory=dict)

    def is_separated_from(self, other: _Cluster) -> bool:
        """Return True if the clusters are in different parts of one separation."""
        fewer, more = sorted((self.part_by_separation, other.part_by_separation), key=len)
        return any(more.get(separation, part) != part for separation, part in fewer.items())

    def has_identifier_conflict(self, other: _Cluster) -> bool:
        """Return True if both clusters have values of a unique identifier, and share none of them."""
        shared_fields = {name for name, _ in self.identifiers & other.identifiers}
        return bool((dict(self.identifiers).keys() & dict(other.identifiers).keys()) - shared_fields)


def cluster_records(
    row_ids: Collection[int],
    links: Collection[RecordLink],
    decisions: Sequence[Partition],
    get_features: Callable[[int], MatchFeatures],
) -> list[list[int]]:
    """Return `row_ids` grouped into papers by `links`, none of which is doubtful.

    `decisions` overrule the links, and an earlier one in the sequence overrules a later one.
    """
    connected_ids = {row_id for link in links for row_id in (link.first, link.second)}
    connected_ids.update(row_id for partition in decisions for part in partition for row_id in part)
    builder = _ClusterBuilder(connected_ids, get_features)
    for partition in decisions:
        builder.apply_decision(partition)
    for _, equal_links in groupby(builder.sort_links(links), key=lambda link: int(link.score)):
        builder.apply_links(list(equal_links))
    return builder.list_clusters() + [[row_id] for row_id in row_ids if row_id not in connected_ids]


class _ClusterBuilder:
    """Disjoint clusters of records, which decisions and links join."""

    def __init__(self, row_ids: Iterable[int], get_features: Callable[[int], MatchFeatures]) -> None:
        self._cluster_by_row: dict[int, _Cluster] = {}
        self._rank_by_row: dict[int, tuple[int, bytes]] = {}  # the most complete record first
        self._citation_by_row: dict[int, tuple[object, ...]] = {}
        self._separation_ids = count()
        self._has_record_conflict = cache(
            lambda first, second, is_identifier_link: has_conflict(
                get_features(first), get_features(second), is_identifier_link
            )
        )
        for row_id in row_ids:
            features = get_features(row_id)
            record = features.record
            identifiers = {
                (name, value) for name in UNIQUE_IDENTIFIER_FIELDS if (value := getattr(record, name))
            }
            self._cluster_by_row[row_id] = _Cluster([row_id], [row_id], identifiers)
            citation = (
                record.doi,
                record.year,
                record.authors[:1],
                record.abstract[:200],
                *features.citation,
            )
            self._citation_by_row[row_id] = (features.title.letters, *citation)
            self._rank_by_row[row_id] = (-sum(map(bool, citation)), features.digest)

    def list_clusters(self) -> list[list[int]]:
        """Return the row ids of each cluster."""
        return [cluster.row_ids for cluster in dict.fromkeys(self._cluster_by_row.values())]

    def sort_links(self, links: Iterable[RecordLink]) -> list[RecordLink]:
        """Return `links` from the strongest to the weakest, with ties broken by the records' content."""
        ranks = self._rank_by_row
        return sorted(links, key=lambda link: (-link.score, sorted((ranks[link.first], ranks[link.second]))))

    def apply_decision(self, partition: Partition) -> None:
        """Join each part of `partition` and separate the parts, as far as earlier decisions allow."""
        for part in partition:
            leaders: list[int] = []
            for row_id in sorted(part, key=self._rank_by_row.__getitem__):
                cluster = self._cluster_by_row[row_id]
                candidates = (self._cluster_by_row[leader] for leader in leaders)
                if target := next(
                    (other for other in candidates if not cluster.is_separated_from(other)), None
                ):
                    self._join_clusters(target, cluster)
                else:
                    leaders.append(row_id)
        if len(partition) > 1:
            self._separate_parts(partition)

    def apply_links(self, links: list[RecordLink]) -> None:
        """Join the clusters of `links`, which are equally strong, unless they conflict or are ambiguous."""
        link_by_neighbour: dict[_Cluster, dict[_Cluster, RecordLink]] = defaultdict(dict)
        usable_links = []
        for link in links:
            first, second = self._get_clusters(link)
            if second not in link_by_neighbour[first] and self._can_join(link):
                link_by_neighbour[first][second] = link_by_neighbour[second][first] = link
                usable_links.append(link)
        alternatives = {
            cluster: list(neighbours.items())[:MAX_ALTERNATIVES]
            for cluster, neighbours in link_by_neighbour.items()
        }
        ambiguous_links = [
            link
            for link in usable_links
            for source, target in (self._get_clusters(link), self._get_clusters(link)[::-1])
            if self._is_ambiguous(link, target, alternatives[source])
        ]
        for link in ambiguous_links:  # so that no weaker link decides
            self._separate_parts([[link.first], [link.second]])
        for link in usable_links:
            if self._can_join(link):
                self._join_clusters(*self._get_clusters(link))

    def _get_clusters(self, link: RecordLink) -> tuple[_Cluster, _Cluster]:
        """Return the current clusters of the records of `link`."""
        return self._cluster_by_row[link.first], self._cluster_by_row[link.second]

    def _can_join(self, link: RecordLink) -> bool:
        """Return True if `link` connects two clusters that are neither separated nor in conflict."""
        first, second = self._get_clusters(link)
        if first is second or first.is_separated_from(second):
            return False
        if len(first.row_ids) == len(second.row_ids) == 1:
            return not first.has_identifier_conflict(second)
        return not self._has_conflict(first, second, link)

    def _is_ambiguous(
        self, link: RecordLink, target: _Cluster, alternatives: list[tuple[_Cluster, RecordLink]]
    ) -> bool:
        """Return True if one of `alternatives` fits as well as `target` of `link`, and is another paper.

        Between the parts of a librarian's split, the fraction of the score decides.
        """
        return any(
            self._has_conflict(target, other, link)
            or (other_link.score >= link.score and target.is_separated_from(other))
            for other, other_link in alternatives
            if other is not target
        )

    def _has_conflict(self, first: _Cluster, second: _Cluster, link: RecordLink) -> bool:
        """Return True if the clusters have records that a link like `link` must not put in one paper."""
        return first.has_identifier_conflict(second) or any(
            self._citation_by_row[a] != self._citation_by_row[b]
            and self._has_record_conflict(min(a, b), max(a, b), link.kind == "identifier")
            for a in first.representatives
            for b in second.representatives
        )

    def _separate_parts(self, partition: Partition) -> None:
        """Keep the clusters of different parts of `partition` from being joined."""
        separation_id = next(self._separation_ids)
        for index, part in enumerate(partition):
            for row_id in part:
                self._cluster_by_row[row_id].part_by_separation.setdefault(separation_id, index)

    def _join_clusters(self, first: _Cluster, second: _Cluster) -> None:
        """Move the records of the smaller cluster into the larger."""
        if first is second:
            return
        smaller, larger = sorted((first, second), key=lambda cluster: len(cluster.row_ids))
        larger.row_ids += smaller.row_ids
        larger.identifiers |= smaller.identifiers
        larger.part_by_separation |= smaller.part_by_separation
        self._cluster_by_row.update(dict.fromkeys(smaller.row_ids, larger))
        row_by_citation: dict[tuple[object, ...], int] = {}
        for row_id in sorted(
            first.representatives + second.representatives, key=self._rank_by_row.__getitem__
        ):
            row_by_citation.setdefault(self._citation_by_row[row_id], row_id)
        larger.representatives = list(row_by_citation.values())[:MAX_REPRESENTATIVES]
