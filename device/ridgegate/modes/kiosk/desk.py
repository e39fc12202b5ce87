"""The kiosk's one screen: who is signed in, which page they see, and what the camera gives it.

The capture loop and the web server each call in from their own threads.
"""

from __future__ import annotations

import secrets
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ridgegate.errors import ImageError, RidgegateError, UsageError
from ridgegate.modes import screens
from ridgegate.modes.kiosk import nursing
from ridgegate.modes.kiosk.foot import in_the_ring, only_the_foot
from ridgegate.modes.kiosk.leftovers import Leftovers
from ridgegate.modes.kiosk.pages import Form, Page, Shift
from ridgegate.modes.kiosk.records import Records
from ridgegate.modes.kiosk.sitting import PLACE_THE_FOOT, Sitting
from ridgegate.modes.kiosk.staffing import new_pin
from ridgegate.modes.shutter import Preview, Shot
from ridgegate.pipeline import Analysis
from ridgegate.store.gallery import Gallery
from ridgegate.store.staff import Staff

if TYPE_CHECKING:
    from ridgegate.modes.unit import Unit

BETWEEN_TAKES_S = 0.7
KEY_POLL_S = 1.0
HINTS = screens.HINTS | {"empty": PLACE_THE_FOOT, "taken": screens.HINTS["steady"]}


@dataclass(eq=False)
class Session:
    shift: Shift
    page: Page
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    active_at: float = field(default_factory=time.monotonic)


class Desk:
    def __init__(self, unit: Unit) -> None:
        self.turn = threading.RLock()  # held around every request, and while a picture is filed
        self.records = Records(unit.data_folder, unit.key_file, unit.models)
        self._unit = unit
        self._session: Session | None = None
        self._leftovers = Leftovers(unit.data_folder, Path(str(unit.source)))
        self._key_poll_at = 0.0
        unit.shutter.pause()
        self.idle()

    def close(self) -> None:
        with self.turn:
            self.lock()
            self.records.close()

    # For the web server

    def session(self, token: str) -> Session | None:
        self._lock_if_idle()
        session = self._session
        own = session and secrets.compare_digest(session.token.encode(), token.encode())
        return session if own else None

    def entrance(self) -> Page:
        """The page for whoever is not signed in. Its token is steady, so typing is not lost."""
        records = self.records
        if records.gallery is None:
            name = "passphrase" if records.needs_passphrase else "no_key"
            return Page(name, {"cause": records.fault}, token=name)
        people = records.gallery.staff.all()
        name = "sign_in" if _has_supervisor(people) else "first_supervisor"
        return Page(name, {"people": people}, token=name)

    def add_first_supervisor(self, form: Form) -> Session:
        staff = self._gallery().staff
        if _has_supervisor(staff.all()):
            raise UsageError("this unit already has a supervisor")
        return self._begin(staff.add(form["name"], new_pin(form), "supervisor"))

    def sign_in(self, form: Form) -> Session:
        if "name" not in form:
            raise UsageError("touch your name first")
        return self._begin(self._gallery().staff.sign_in(form["name"], form["pin"]))

    def act(self, session: Session, action: str, form: Form) -> None:
        """A touch on a page that has since gone does nothing: it may have meant another child."""
        page = session.page
        if form["page"] != page.token:
            return
        session.active_at = time.monotonic()
        if action == "lock":
            self.lock()
        elif action == "home":
            self._show(session, nursing.home(session.shift))
        elif action == "press" and page.camera:
            self._unit.shutter.press()
        elif action in page.actions:
            self._show(session, page.actions[action](form))
        else:
            raise UsageError("that cannot be done from this page")

    def lock(self) -> None:
        self._unit.shutter.pause()
        self._session = None

    # For the capture loop

    def preview(self, preview: Preview) -> None:
        session = self._session
        if session and (camera := session.page.camera):
            camera.sitting.picture = preview.grey
            camera.sitting.hint = HINTS[preview.hint]

    def capture(self, shot: Shot) -> None:
        session = self._session
        if session is None or (camera := (page := session.page).camera) is None:
            return
        foot = self._foot_in(shot, camera.sitting)  # slow, so the page stays alive meanwhile
        with self.turn:
            if not (foot and self._session is session and session.page is page):
                return
            if not camera.sitting.room:
                return
            if isinstance(shot.content, Path):  # a folder gives no previews
                camera.sitting.picture = foot.picture.grey
            room = camera.sitting.room
            try:
                following = camera.on_print(foot)
            except RidgegateError as error:
                camera.sitting.remark(f"That did not work: {error}")
                return
            if camera.sitting.room < room:  # both hands are on the child, but the nurse is there
                session.active_at = time.monotonic()
            if following:
                self._show(session, following)
            elif not camera.sitting.room:
                self._unit.shutter.pause()

    def idle(self) -> None:
        if not self.turn.acquire(blocking=False):  # the camera does not wait for a request
            return
        try:
            self._lock_if_idle()
            if time.monotonic() >= self._key_poll_at:
                self._key_poll_at = time.monotonic() + KEY_POLL_S
                self.records.look_for_key()
            if self._session is None or self._session.page.name == "home":  # no child is in hand
                self.records.sweep_when_due()
        finally:
            self.turn.release()

    def _foot_in(self, shot: Shot, sitting: Sitting) -> Analysis | None:
        """Never a picture without ridges: that would be the whole frame, and might be a face."""
        if isinstance(shot.content, Path) and self._leftovers.includes(shot.content, sitting.since):
            sitting.remark("A picture from before this child was left out.")
            return None
        try:
            prints = self._unit.prints(shot)
        except ImageError:
            sitting.remark("That picture cannot be read.")
            raise
        if foot := in_the_ring(prints):
            return only_the_foot(foot)
        if any(found.analysis.found for found in prints):
            sitting.remark(PLACE_THE_FOOT)
        elif shot.chosen or sitting.hint != PLACE_THE_FOOT:
            sitting.remark(f"No clear ridges. {PLACE_THE_FOOT}")
        return None

    def _gallery(self) -> Gallery:
        if self.records.gallery is None:
            raise UsageError("the records are locked")
        return self.records.gallery

    def _begin(self, staff: Staff) -> Session:
        self.lock()
        shift = Shift(staff, self._gallery(), self.records, self._unit)
        self._session = Session(shift, nursing.home(shift))
        return self._session

    def _show(self, session: Session, page: Page) -> None:
        self._unit.shutter.pause()
        session.page = page
        if page.camera and page.camera.sitting.room:
            self._unit.shutter.resume(BETWEEN_TAKES_S)

    def _lock_if_idle(self) -> None:
        idle_lock_s = self._unit.configuration.kiosk.idle_lock_s
        if self._session and time.monotonic() - self._session.active_at > idle_lock_s:
            self.lock()


def _has_supervisor(people: list[Staff]) -> bool:
    return any(person.role == "supervisor" for person in people)
