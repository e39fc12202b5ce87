"""The words on the status display."""

from ridgegate.errors import RidgegateError
from ridgegate.hardware.screen import Screen
from ridgegate.lookup import Lookup
from ridgegate.pipeline import Analysis

READY = Screen("READY", ("Show a print",))
UNREADABLE = Screen("ERROR", ("That picture cannot be read",), "bad")


def fault(error: RidgegateError) -> Screen:
    return Screen("STOPPED", (str(error),), "bad")


def enrolled(subject: str, analysis: Analysis) -> Screen:
    return Screen("ENROLLED", (subject, _measures(analysis)), "good")


def verdict(analysis: Analysis, lookup: Lookup | None) -> Screen:
    if not analysis.accepted:
        still_collect = ("Still collect the mark",) if analysis.kind == "mark" else ()
        return Screen("RETAKE", (*still_collect, *analysis.advice, _measures(analysis)), "bad")
    if lookup is None:
        return Screen("GOOD", (_measures(analysis),), "good")
    if lookup.decision == "match":
        best = lookup.candidates[0]
        return Screen(
            "MATCH", (best.subject, f"Score {best.score:.0f}", _measures(analysis)), "good"
        )
    if lookup.decision == "no_match":
        return Screen("NOT FOUND", ("Not found on this unit", _measures(analysis)))
    return Screen("UNSURE", ("No clear answer", _measures(analysis)), "unsure")


def _measures(analysis: Analysis) -> str:
    if analysis.ppi is None:
        return f"EV {analysis.ev:.2f}"
    about = "~" if analysis.ppi_source in ("rlaps", "assumed") else ""
    return f"EV {analysis.ev:.2f}, {about}{analysis.ppi:.0f} ppi"
