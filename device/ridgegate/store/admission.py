"""What a print must pass to be enrolled: it is good enough, and nobody else's."""

from ridgegate import lookup
from ridgegate.errors import EnrolmentError
from ridgegate.lookup import Candidate, Lookup
from ridgegate.store.impressions import Enrolment
from ridgegate.store.rows import Connection
from ridgegate.store.search import Search


def check_fit(sql: Connection, search: Search, enrolment: Enrolment) -> None:
    _check_quality(enrolment)
    _check_not_another_subjects(sql, search, enrolment)
    _check_same_as_enrolled(sql, search, enrolment)


def others_found(found: Lookup, subject: str) -> tuple[Candidate, ...]:
    return tuple(c for c in found.candidates if c.subject != subject and c.score >= found.threshold)


def _check_quality(enrolment: Enrolment) -> None:
    analysis = enrolment.analysis
    if not analysis.accepted:
        reason = f"too poor to enrol (EV {analysis.ev:.2f})."
        raise EnrolmentError(" ".join([reason, *analysis.advice]))


def _check_not_another_subjects(sql: Connection, search: Search, enrolment: Enrolment) -> None:
    """An elimination print is a duplicate only within its case."""
    analysis = enrolment.analysis
    if enrolment.case is None:
        among = search.everyone(sql, analysis.kind)
    else:
        among = search.within(sql, analysis.kind, enrolment.case)
    found = search.identify(sql, analysis, [among], force=False)
    if others := others_found(found, enrolment.subject):
        raise EnrolmentError(
            f"seems to be enrolled already, as {others[0].subject} (score {others[0].score:.0f})"
        )


def _check_same_as_enrolled(sql: Connection, search: Search, enrolment: Enrolment) -> None:
    """A mistyped ID would add a stranger to a record. With no position, it may be any finger."""
    analysis, subject, position = enrolment.analysis, enrolment.subject, enrolment.position
    own = search.comparable(sql, analysis.kind, "subject = ? AND position = ?", subject, position)
    if lookup.verify(analysis, search.fetch(sql, own)).decision == "no_match":
        raise EnrolmentError(
            f"does not match the {position} that is enrolled as {subject}: "
            "check the ID and the position"
        )
