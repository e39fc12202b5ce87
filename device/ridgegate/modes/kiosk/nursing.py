"""A nurse's pages: wristband, consent, the two feet, and checking who a child is."""

from functools import partial

from ridgegate.errors import UsageError
from ridgegate.modes.kiosk import staffing, supervising
from ridgegate.modes.kiosk.children import child_of, wristband_id
from ridgegate.modes.kiosk.pages import Action, Camera, Form, Page, Shift
from ridgegate.modes.kiosk.sitting import FEET, Sitting
from ridgegate.modes.kiosk.visit import Visit, log_score, other_foot
from ridgegate.pipeline import Analysis
from ridgegate.positions import Position
from ridgegate.store.subjects import Consent

RELATIONS = ("mother", "father", "other guardian")
TRIES_IN_A_CHECK = 3


def home(shift: Shift) -> Page:
    actions: dict[str, Action] = {
        "scan": partial(_scan, shift),
        "own_pin": lambda _: staffing.own_pin(shift),
    }
    if shift.staff.role == "supervisor":
        actions["menu"] = lambda _: supervising.menu(shift)
    return Page("home", {"overdue": shift.records.overdue}, actions)


def _scan(shift: Shift, form: Form) -> Page:
    visit = Visit(shift, wristband_id(shift.gallery, form["id"]))
    if not visit.known:
        return _consent(shift, visit)
    return Page(
        "child",
        {"visit": visit, "child": child_of(shift.gallery, visit.subject)},
        _for_an_enrolled_child(shift, visit),
    )


def _for_an_enrolled_child(shift: Shift, visit: Visit) -> dict[str, Action]:
    def add(_: Form) -> Page:
        consented = shift.gallery.subject(visit.subject).consents
        return _foot(shift, visit, FEET[0]) if consented else _consent(shift, visit)

    return {"check": lambda _: _check(shift, visit), "add": add, "scan": partial(_scan, shift)}


def _consent(shift: Shift, visit: Visit) -> Page:
    def given(relation: str, guardian: str = "") -> Page:
        visit.consent = Consent(guardian, relation)
        return _foot(shift, visit, FEET[0])

    def named(form: Form) -> Page:
        if not form["name"].strip():
            raise UsageError("type the guardian's name")
        return given(RELATIONS[-1], form["name"].strip())

    def chosen(form: Form) -> Page:
        if form["choice"] in RELATIONS[:-1]:  # the hospital's own record names the parents
            return given(form["choice"])
        return Page("guardian", {"visit": visit}, {"guardian": named})

    values = {
        "visit": visit,
        "relations": RELATIONS,
        "days": shift.gallery.retention.days,
        "erased_at": None if visit.known else shift.gallery.erased_at(visit.subject),
    }
    return Page("consent", values, {"consent": chosen})


def _foot(shift: Shift, visit: Visit, foot: Position) -> Page:
    def again(_: Form) -> Page:
        visit.feet[foot].start_again()
        return _foot(shift, visit, foot)

    def finish(form: Form) -> Page:
        if not visit.has_takes and visit.consent is None:
            return home(shift)
        if visit.may_be_duplicate():
            return Page("duplicate", {"visit": visit}, {"save": save})
        return save(form)

    def save(_: Form) -> Page:
        values = {"subject": visit.subject, "feet": visit.save()}
        return Page("saved", values, {"scan": partial(_scan, shift)})

    actions: dict[str, Action] = {
        "again": again,
        "other_foot": lambda _: _foot(shift, visit, other_foot(foot)),
        "finish": finish,
    }
    camera = Camera(visit.feet[foot], partial(visit.take, foot))
    return Page("feet", {"visit": visit}, actions, camera)


def _check(shift: Shift, visit: Visit) -> Page:
    sitting = Sitting(None, TRIES_IN_A_CHECK, visit.since)

    def verdict(confirmed: bool) -> Page:
        values = {"visit": visit, "confirmed": confirmed}
        return Page("checked", values, _for_an_enrolled_child(shift, visit))

    def on_print(analysis: Analysis) -> Page | None:
        lookup = visit.verify(analysis, None, sitting.limit)
        log_score(shift, analysis, lookup)
        sitting.keep(analysis)
        confirmed = lookup.decision == "match"
        return verdict(confirmed) if confirmed or not sitting.room else None

    values = {"visit": visit, "feet": child_of(shift.gallery, visit.subject).feet}
    return Page("check", values, {"give_up": lambda _: verdict(False)}, Camera(sitting, on_print))
