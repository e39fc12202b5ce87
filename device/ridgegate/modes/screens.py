"""The words on the status display."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from ridgegate.errors import RidgegateError
from ridgegate.hardware.screen import Screen
from ridgegate.modes.outcome import Outcome
from ridgegate.modes.shutter import Hint
from ridgegate.pipeline import Analysis
from ridgegate.store.captures import Label

HINTS: dict[Hint, str] = {
    "empty": "Show a print",
    "too_dark": "Too dark: add light",
    "glare": "Glare: move the light",
    "moving": "Hold still",
    "out_of_focus": "Out of focus: change the distance",
    "steady": "Hold still",
    "taken": "Show a print",
}
_HINT_HEADLINES: dict[Hint, str] = {
    "too_dark": "TOO DARK",
    "glare": "GLARE",
    "moving": "HOLD STILL",
    "out_of_focus": "BLURRED",
    "steady": "HOLD STILL",
}
STILL_COLLECT = "Poor picture: retake, and still collect the mark"
LOOKUP_OFF = "Lookup off"
UNREADABLE = Screen("ERROR", ("That picture cannot be read",), "bad")
COPYING = Screen("COPYING", ("Leave the stick in",), "unsure")
OPENING_SEALED = Screen("WAIT", ("Taking in the sealed captures",))
OFF = Screen("OFF", ("Shutting down", "Wait 15 seconds, then unplug"))
NOT_RUNNING = Screen("STOPPED", ("Not capturing",))


def live(hint: Hint, *notes: str) -> Screen:
    headline = _HINT_HEADLINES.get(hint, "READY")
    words = () if HINTS[hint].upper() == headline else (HINTS[hint],)
    return Screen(headline, (*words, *notes), "neutral" if headline == "READY" else "unsure")


def fault(error: RidgegateError) -> Screen:
    return Screen("STOPPED", (cause(error),), "bad")


def not_saved(error: RidgegateError) -> Screen:
    return Screen("NOT SAVED", (cause(error), "Trying again"), "bad")


def refused(what: str, error: RidgegateError | OSError) -> Screen:
    return Screen("ERROR", (what, cause(error)), "bad")


def enrolled(subject: str, analysis: Analysis) -> Screen:
    return Screen("ENROLLED", (subject, _measures(analysis)), "good")


def card(label: Label, eliminating: str | None) -> Screen:
    if eliminating:
        return Screen("ELIMINATE", (f"Show a finger of {eliminating}", f"Case {label.case}"))
    lines = (f"{name.title()} {text or '-'}" for name, text in asdict(label).items())
    return Screen("CARD READ", tuple(lines), "good")


def verdicts(outcomes: Sequence[Outcome]) -> Screen:
    """The most telling of a frame's prints, and a count of the others."""
    best = max(outcomes, key=lambda o: (o.decision == "match", o.analysis.ev))
    screen = _verdict(best)
    if len(outcomes) == 1:
        return screen
    good = sum(outcome.analysis.accepted for outcome in outcomes)
    others = {outcome.subject for outcome in outcomes if outcome.subject} - {best.subject}
    also = [f"Also {subject}" for subject in sorted(map(str, others))]
    return with_notes(screen, f"{len(outcomes)} prints, {good} good", *also)


def _verdict(outcome: Outcome) -> Screen:
    analysis = outcome.analysis
    measured = *analysis.advice, _measures(analysis)
    if not analysis.accepted:
        return Screen("RETAKE", (STILL_COLLECT,) * (analysis.kind == "mark") + measured, "bad")
    if outcome.subject:
        return Screen(
            "MATCH", (outcome.subject, f"A lead: score {outcome.score:.0f}", *measured), "good"
        )
    if outcome.decision is None:
        return Screen("GOOD", measured, "good")
    if outcome.decision == "no_match":
        return Screen("NOT FOUND", ("Good picture, but not found on this unit", *measured))
    return Screen("UNSURE", ("Good picture, but no clear answer", *measured), "unsure")


def with_notes(screen: Screen, *notes: str) -> Screen:
    return replace(screen, lines=(*screen.lines, *notes))


def _measures(analysis: Analysis) -> str:
    if analysis.ppi is None:
        return f"EV {analysis.ev:.2f}"
    about = "~" if analysis.ppi_source in ("rlaps", "assumed") else ""
    return f"EV {analysis.ev:.2f}, {about}{analysis.ppi:.0f} ppi"


def cause(error: Exception) -> str:
    """Without a leading path, which would fill a small panel."""
    place, _, cause = str(error).partition(": ")
    return cause if cause and "/" in place and " " not in place else str(error)
