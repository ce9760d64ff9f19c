"""The state of a project that follows from its log: each paper's outcome, and the screeners' agreement."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from typing import Literal, NamedTuple

from msgspec import Struct, structs

from portal.features.screening.decisions import VERDICTS, Decision, Screener, Verdict, VisibleVerdict

# "pending": the decisions agree, and there are fewer than the protocol requires.
Outcome = Literal["include", "maybe", "exclude", "conflict", "pending"]
LABEL_BY_OUTCOME: dict[Outcome, str] = {
    "include": "Included",
    "maybe": "Maybe",
    "exclude": "Excluded",
    "conflict": "In conflict",
    "pending": "Awaiting a second screener",
}
_VerdictPairCounts = Counter[tuple[VisibleVerdict, VisibleVerdict]]


class ScreenedPaper(Struct, frozen=True, gc=False):
    """A paper with at least one decision that is not undone."""

    id: str
    outcome: Outcome
    verdict: VisibleVerdict | None  # the resolution, or what all votes say; None in a conflict
    history: list[Decision]  # oldest first

    @property
    def votes(self) -> list[Decision]:
        return list_votes(self.history)

    @property
    def is_hidden(self) -> bool:
        """True if `blind_decisions` has removed the content of its decisions."""
        return self.verdict == "hidden"

    @property
    def is_resolved(self) -> bool:
        return self.history[-1].is_resolution

    @property
    def reason(self) -> str:
        """The resolution's reason, or else that of the first vote that has one."""
        decisions = self.history[-1:] if self.is_resolved else self.votes
        return next((decision.reason for decision in decisions if decision.reason), "")

    def is_awaiting(self, screener: Screener) -> bool:
        """Return True if `screener` would be the paper's second screener."""
        return self.outcome == "pending" and not self.get_decision(screener)

    def get_decision(self, screener: Screener) -> Decision | None:
        """Return the latest decision of `screener`, or None if they made none."""
        return next(
            (decision for decision in self.history[::-1] if decision.screener_id == screener.id), None
        )


class ScreenerSummary(NamedTuple):
    """One screener's current votes, and the time of their latest decision."""

    screener: Screener
    count_by_verdict: Counter[VisibleVerdict]
    last_decided: str


class ScreenerAgreement(NamedTuple):
    """How far two screeners agree on the papers that both voted on."""

    names: tuple[str, str]
    paper_count: int
    agreed_count: int
    kappa: float | None  # Cohen's; None if both gave one and the same verdict throughout


def list_votes(history: Sequence[Decision]) -> list[Decision]:
    """Return each screener's latest decision in one paper's `history`, apart from resolutions.

    A screener has one for each of the papers that were merged into it, so that a merge hides no verdict.
    """
    latest_decisions = {
        (decision.screener_id, decision.stored_paper_id): decision
        for decision in history
        if not decision.is_resolution
    }
    return list(latest_decisions.values())


def find_independent_verdicts(log: Sequence[Decision]) -> dict[str, VisibleVerdict]:
    """Return, by screener id, the verdict that each screener held when another's became visible to them.

    `log` has all decisions on one paper, undone ones included. It is replayed in the order of insertion,
    because an import can backdate `decided`. After two votes or a resolution, everyone sees the paper.
    """
    verdicts: dict[str, VisibleVerdict] = {}
    votes_by_screener_id: dict[str, list[Decision]] = defaultdict(list)
    current_time = ""
    for decision in sorted(log, key=lambda decision: decision.id):
        if decision.is_resolution:
            break
        current_time = max(current_time, decision.decided)
        for votes in votes_by_screener_id.values():
            while votes and "" < votes[-1].undone < current_time:
                votes.pop()
        votes_by_screener_id[decision.screener_id].append(decision)
        if len(votes_by_screener_id) > 1:
            current_votes = [votes[-1] for votes in votes_by_screener_id.values() if votes]
            verdicts = {vote.screener_id: vote.verdict for vote in current_votes} | verdicts
            if len(current_votes) > 1:
                break
    return verdicts


def assess_paper(history: list[Decision], screeners_per_paper: int) -> ScreenedPaper:
    """Return the paper with the non-empty `history`, which has no undone decision."""
    latest = history[-1]
    if latest.verdict == "hidden":
        return ScreenedPaper(latest.paper_id, "pending", latest.verdict, history)
    if latest.is_resolution or len(history) == screeners_per_paper == 1:
        return ScreenedPaper(latest.paper_id, latest.verdict, latest.verdict, history)
    votes = list_votes(history)
    if any(vote.verdict != latest.verdict for vote in votes):
        return ScreenedPaper(latest.paper_id, "conflict", None, history)
    is_complete = len({vote.screener_id for vote in votes}) >= screeners_per_paper
    return ScreenedPaper(
        latest.paper_id, latest.verdict if is_complete else "pending", latest.verdict, history
    )


def blind_decisions(
    decisions: list[Decision], screeners_per_paper: int, screener: Screener | None
) -> list[Decision]:
    """Return the log `decisions` without the verdicts, reasons and notes that `screener` may not see.

    Those are other people's, replaced and undone ones included, on each paper that is not resolved, lacks
    votes, and has no decision of `screener`. With `screener` None, every paper that lacks votes is hidden.
    """
    if screeners_per_paper == 1:
        return decisions
    screener_id = screener.id if screener else None
    history_by_paper = defaultdict(list)
    for decision in decisions:
        if not decision.undone:
            history_by_paper[decision.paper_id or decision.paper].append(decision)
    visible_papers = {
        paper
        for paper, history in history_by_paper.items()
        if history[-1].is_resolution
        or len({vote.screener_id for vote in history if not vote.is_resolution}) >= screeners_per_paper
        or any(decision.screener_id == screener_id for decision in history)
    }
    return [
        decision
        if decision.screener_id == screener_id or (decision.paper_id or decision.paper) in visible_papers
        else structs.replace(decision, verdict="hidden", reason="", note="")
        for decision in decisions
    ]


class Ledger:
    """The outcomes of the log `decisions`, when each paper needs `screeners_per_paper` votes."""

    def __init__(self, decisions: list[Decision], screeners_per_paper: int) -> None:
        self.decisions = decisions
        self.change_count = len(decisions)  # increases with every decision and every undo
        history_by_paper_id = defaultdict(list)
        for decision in decisions:
            if decision.undone:
                self.change_count += 1
            elif decision.paper_id:
                history_by_paper_id[decision.paper_id].append(decision)
        self.papers = {  # in the order in which they were first read
            paper_id: assess_paper(history, screeners_per_paper)
            for paper_id, history in history_by_paper_id.items()
        }

    @cached_property
    def count_by_outcome(self) -> Counter[Outcome]:
        return Counter([paper.outcome for paper in self.papers.values()])

    @cached_property
    def hidden_paper_ids(self) -> list[str]:
        """The ids of the papers whose decisions are hidden."""
        return [paper.id for paper in self.papers.values() if paper.is_hidden]

    @cached_property
    def hidden_decision_count(self) -> int:
        """The number of hidden rows in the log, replaced and undone ones included."""
        return sum([decision.verdict == "hidden" for decision in self.decisions])

    @cached_property
    def screeners(self) -> list[Screener]:
        """Everyone in the log, under their latest name, in the order of their first decision."""
        latest_decisions = {decision.screener_id: decision for decision in self.decisions}
        return [decision.screener for decision in latest_decisions.values()]

    def list_paper_ids(self, verdict: Verdict) -> tuple[str, ...]:
        """Return the ids of the papers with `verdict`."""
        return tuple(paper.id for paper in self.papers.values() if paper.verdict == verdict)

    def select_papers(
        self, outcome: str = "", screener: str = "", reason: str | None = None
    ) -> list[ScreenedPaper]:
        """Return the papers with `outcome` and `reason` that `screener` (a name) read, latest first."""
        papers = (
            paper
            for paper in self.papers.values()
            if outcome in ("", paper.outcome)
            and (reason is None or reason == paper.reason)
            and (not screener or any(decision.screener_name == screener for decision in paper.history))
        )
        return sorted(
            papers, key=lambda paper: (paper.history[-1].decided, paper.history[-1].id), reverse=True
        )

    def get_last_decision(self, screener: Screener) -> Decision | None:
        """Return the decision that an undo by `screener` takes back, or None. Imported ones are skipped."""
        own_decisions = (decision for decision in self.decisions[::-1] if decision.screener_id == screener.id)
        return next(
            (
                decision
                for decision in own_decisions
                if decision.paper_id and not decision.undone and decision.identity != "imported"
            ),
            None,
        )

    def get_latest_note(self, paper_id: str, screener: Screener) -> str:
        """Return the note of the latest decision of `screener` on `paper_id`, even if it was undone."""
        notes = (
            decision.note
            for decision in reversed(self.decisions)
            if decision.paper_id == paper_id and decision.screener_id == screener.id
        )
        return next(notes, "")

    def summarize_screeners(self) -> list[ScreenerSummary]:
        """Return a summary for each of `screeners`."""
        last_times = {decision.screener_id: decision.decided for decision in self.decisions}
        return [
            ScreenerSummary(screener, Counter(self._verdicts[screener.id].values()), last_times[screener.id])
            for screener in self.screeners
        ]

    def measure_agreement(self) -> list[ScreenerAgreement]:
        """Return the agreement of each pair of screeners who voted on a common paper.

        It is computed from `find_independent_verdicts`, so later changes of a vote do not affect it.
        """
        log_by_paper_id = defaultdict(list)
        for decision in self.decisions:
            log_by_paper_id[decision.paper_id].append(decision)
        pair_counts: dict[tuple[str, str], _VerdictPairCounts] = defaultdict(Counter)
        for paper in self.papers.values():
            if len(voter_ids := {vote.screener_id for vote in paper.votes}) < 2:
                continue
            independent_verdicts = find_independent_verdicts(log_by_paper_id[paper.id])
            verdicts = sorted(pair for pair in independent_verdicts.items() if pair[0] in voter_ids)
            for (first_id, first_verdict), (second_id, second_verdict) in combinations(verdicts, 2):
                pair_counts[first_id, second_id][first_verdict, second_verdict] += 1
        names = {screener.id: screener.name for screener in self.screeners}
        return [
            _compute_agreement((names[first_id], names[second_id]), counts)
            for (first_id, second_id), counts in pair_counts.items()
        ]

    @cached_property
    def _verdicts(self) -> dict[str, dict[str, VisibleVerdict]]:
        """Each screener's current verdicts, by screener id and paper id."""
        verdicts: dict[str, dict[str, VisibleVerdict]] = defaultdict(dict)
        for paper in self.papers.values():
            for vote in paper.votes:
                verdicts[vote.screener_id][paper.id] = vote.verdict
        return verdicts


def _compute_agreement(names: tuple[str, str], counts: _VerdictPairCounts) -> ScreenerAgreement:
    """Return the agreement of two screeners from the `counts` of their pairs of verdicts."""
    total, agreed_count = counts.total(), sum(counts[verdict, verdict] for verdict in VERDICTS)
    chance_count = sum(
        sum(counts[verdict, other] for other in VERDICTS) * sum(counts[other, verdict] for other in VERDICTS)
        for verdict in VERDICTS
    )
    denominator = total * total - chance_count
    kappa = (agreed_count * total - chance_count) / denominator if denominator else None
    return ScreenerAgreement(names, total, agreed_count, kappa)
