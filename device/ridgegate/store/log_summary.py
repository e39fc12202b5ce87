"""What each unit's logs come to."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from ridgegate.store.journal import Record
from ridgegate.store.score_log import ScoreLog


@dataclass
class Summary:
    unit: str
    captures: int = 0
    accepted: int = 0
    mean_ev: float | None = None
    decisions: dict[str, int] = field(default_factory=dict)
    first_time: str | None = None
    last_time: str | None = None
    clock_not_set: int = 0
    dropped: int = 0  # by the size cap
    missing: int = 0  # numbers that neither a record nor the cap accounts for
    starts: int = 0
    faults: int = 0
    last_heartbeat: Record | None = None


def summaries(logs: Iterable[ScoreLog]) -> list[Summary]:
    """One for each unit. Copies of one card that overlap count once."""
    tallies: dict[str, _Tally] = {}
    for log in sorted(logs, key=lambda log: next(log.scores.records(), {"seq": 0})["seq"]):
        for record in log.events.records():
            tallies.setdefault(record["unit"], _Tally(record["unit"])).add_event(record)
        before = 0
        for record in log.scores.records():
            tallies.setdefault(record["unit"], _Tally(record["unit"])).add_score(record, before)
            before = record["seq"]
    return [tallies[unit].result() for unit in sorted(tallies)]


class _Tally:
    def __init__(self, unit: str) -> None:
        self._summary = Summary(unit)
        self._decisions: Counter[str] = Counter()
        self._ev_sum = 0.0
        self._score_seq = self._event_seq = 0
        self._dropped_to = 0

    def add_score(self, record: Record, seq_before: int) -> None:
        if record["seq"] <= self._score_seq:
            return
        summary, known = self._summary, max(self._score_seq, seq_before)
        gap, self._score_seq = record["seq"] - known - 1, record["seq"]
        dropped = max(0, min(gap, self._dropped_to - known))
        summary.dropped += dropped
        summary.missing += gap - dropped
        summary.captures += 1
        summary.accepted += record["accepted"]
        summary.clock_not_set += not record["clock_set"]
        summary.first_time, summary.last_time = summary.first_time or record["time"], record["time"]
        self._decisions[record["decision"] or "scored only"] += 1
        self._ev_sum += record["ev"]

    def add_event(self, record: Record) -> None:
        if record["seq"] <= self._event_seq:
            return
        self._event_seq, event = record["seq"], record["event"]
        self._summary.starts += event == "start"
        self._summary.faults += event == "fault"
        if event == "heartbeat":
            self._summary.last_heartbeat = record
        elif event == "dropped" and record["log"] == "log":
            self._dropped_to = max(self._dropped_to, record["last_seq"])

    def result(self) -> Summary:
        summary = self._summary
        summary.decisions = dict(self._decisions.most_common())
        summary.mean_ev = round(self._ev_sum / summary.captures, 3) if summary.captures else None
        return summary
