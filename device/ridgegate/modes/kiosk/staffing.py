"""The pages for staff and their PINs."""

from collections.abc import Callable
from functools import partial

from ridgegate.errors import UsageError
from ridgegate.modes.kiosk.pages import Action, Form, Page, Shift, done, question
from ridgegate.store.staff import Role


def new_pin(form: Form) -> str:
    if form["pin"] != form["again"]:
        raise UsageError("the two PINs differ")
    return form["pin"]


def own_pin(shift: Shift) -> Page:
    """The present PIN is asked for: the nurse may have walked away from an unlocked screen."""
    staff, name = shift.gallery.staff, shift.staff.name

    def change(form: Form) -> Page:
        pin = new_pin(form)
        staff.set_pin(name, pin, by=staff.sign_in(name, form["old"]))
        return done("Your PIN is changed")

    return Page("pin", {"name": name, "asks_old": True}, {"set_pin": change})


def staff_list(shift: Shift, menu: Callable[[], Page]) -> Page:
    staff, back = shift.gallery.staff, partial(staff_list, shift, menu)

    def pin_page(name: str, store: Callable[[str], object], headline: str) -> Page:
        def set_pin(form: Form) -> Page:
            store(new_pin(form))
            return done(headline, name, then=back)

        return Page("pin", {"name": name}, {"set_pin": set_pin, "back": lambda _: back()})

    def ask_name(form: Form) -> Page:
        role: Role = "supervisor" if form["choice"] == "supervisor" else "nurse"
        actions: dict[str, Action] = {"name": partial(named, role), "back": lambda _: back()}
        return Page("supervisor/name", {"role": role}, actions)

    def named(role: Role, form: Form) -> Page:
        name = form["name"].strip()
        if not name or name.casefold() in (person.name.casefold() for person in staff.all()):
            raise UsageError("type a name that is not yet on the list")
        return pin_page(name, lambda pin: staff.add(name, pin, role, by=shift.staff), "Added")

    def ask_pin(form: Form) -> Page:
        name = form["choice"]
        return pin_page(name, partial(staff.set_pin, name, by=shift.staff), "The PIN is changed")

    def ask_remove(form: Form) -> Page:
        name = form["choice"]

        def remove() -> Page:
            staff.remove(name, by=shift.staff)
            return back()

        return question(f"Remove {name}?", "They can no longer sign in.", "Remove", remove, back)

    return Page(
        "supervisor/staff",
        {"people": staff.all()},
        {
            "ask_name": ask_name,
            "ask_pin": ask_pin,
            "ask_remove": ask_remove,
            "back": lambda _: menu(),
        },
    )
