"""A supervisor's pages: the menu, searching by foot, and the retention period."""

import time
from collections import Counter
from functools import partial

from ridgegate.errors import UsageError
from ridgegate.modes.kiosk import staffing
from ridgegate.modes.kiosk.children import wristband_id
from ridgegate.modes.kiosk.pages import Action, Camera, Form, Page, Shift, done, question
from ridgegate.modes.kiosk.record_pages import record
from ridgegate.modes.kiosk.sitting import Sitting
from ridgegate.modes.kiosk.visit import log_score
from ridgegate.pipeline import Analysis
from ridgegate.store.retention import MAX_DAYS
from ridgegate.text import counted

TRIES_IN_A_SEARCH = 3


def menu(shift: Shift) -> Page:
    return Page(
        "supervisor/menu",
        {"overdue": shift.records.overdue},
        {
            "find": lambda _: _find(shift),
            "search": lambda _: _search(shift),
            "waiting": lambda _: _waiting(shift),
            "staff": lambda _: staffing.staff_list(shift, partial(menu, shift)),
            "retention": lambda _: _retention(shift),
            "own_pin": lambda _: staffing.own_pin(shift),
            "overdue": lambda _: _ask_retention(shift, shift.gallery.retention.days),
        },
    )


def _below_menu(
    shift: Shift,
    name: str,
    values: dict[str, object],
    actions: dict[str, Action],
    camera: Camera | None = None,
) -> Page:
    return Page(f"supervisor/{name}", values, {"back": lambda _: menu(shift), **actions}, camera)


def _find(shift: Shift) -> Page:
    def found(form: Form) -> Page:
        return record(shift, wristband_id(shift.gallery, form["id"]), partial(menu, shift))

    return _below_menu(shift, "find", {}, {"record": found})


def _waiting(shift: Shift) -> Page:
    children = Counter(i.subject for i in shift.gallery.impressions() if i.held)
    back = partial(_waiting, shift)
    return _below_menu(
        shift,
        "waiting",
        {"children": children},
        {"record": lambda form: record(shift, form["choice"], back)},
    )


def _search(shift: Shift) -> Page:
    """One search: with the first good impression, or else with the best of a few poor ones."""
    sitting = Sitting(None, TRIES_IN_A_SEARCH, time.time())

    def on_print(analysis: Analysis) -> Page | None:
        if not analysis.accepted and sitting.room > 1:
            sitting.keep(analysis)
            return None
        best = max([analysis, *(take.analysis for take in sitting.takes)], key=lambda a: a.ev)
        lookup = shift.gallery.identify(best, force=True, by=shift.staff)
        log_score(shift, best, lookup)

        def candidates() -> Page:
            listed = [c for c in lookup.candidates if c.subject in shift.gallery]
            return _below_menu(
                shift,
                "candidates",
                {"candidates": listed, "threshold": lookup.threshold},
                {"record": lambda form: record(shift, form["choice"], candidates)},
            )

        return candidates()

    return _below_menu(shift, "search", {}, {}, Camera(sitting, on_print))


def _retention(shift: Shift) -> Page:
    def typed(form: Form) -> Page:
        days = form["days"].strip()
        if not (days.isdecimal() and len(days) <= len(str(MAX_DAYS))):
            raise UsageError(f"type a number of days, from 1 to {MAX_DAYS}")
        return _ask_retention(shift, int(days))

    return _below_menu(
        shift,
        "retention",
        {"days": shift.gallery.retention.days},
        {"ask_retention": typed, "keep_for_good": lambda _: _ask_retention(shift, None)},
    )


def _ask_retention(shift: Shift, days: int | None) -> Page:
    retention, back = shift.gallery.retention, partial(menu, shift)

    def agree() -> Page:
        retention.set(days, by=shift.staff)
        erased = retention.erase_expired(confirmed=True, by=shift.staff)
        shift.records.overdue = False
        return done("The period is set", f"{counted(erased, 'record')} erased.", then=back)

    if days is None:
        return question("Keep records with no time limit?", "", "Keep them", agree, back)
    return question(
        f"Erase each record {counted(days, 'day')} after its last impression?",
        f"That erases {counted(len(retention.expired(days)), 'record')} now, for good. "
        f"Agree only if today is {time.strftime('%-d %B %Y')}, as the unit's clock says.",
        "Agree",
        agree,
        back,
    )
