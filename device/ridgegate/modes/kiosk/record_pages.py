"""A supervisor's pages for one child: correct the ID, export, erase, judge what is held apart."""

import secrets
from collections.abc import Callable
from functools import partial

from ridgegate.errors import UsageError
from ridgegate.hardware.sticks import mounted_sticks
from ridgegate.imaging.reading import read_picture
from ridgegate.modes.kiosk.children import child_of, wristband_id
from ridgegate.modes.kiosk.pages import Action, Form, Page, Shift, done, question
from ridgegate.modes.kiosk.pictures import thumbnail
from ridgegate.store.disk import store_errors, write_whole
from ridgegate.store.subjects import subject_id


def record(shift: Shift, subject: str, leave: Callable[[], Page]) -> Page:
    gallery, by = shift.gallery, shift.staff
    child, back = child_of(gallery, subject), partial(record, shift, subject, leave)
    own = {str(i.impression): i.impression for i in child.impressions}

    def ask_id(_: Form) -> Page:
        actions: dict[str, Action] = {"ask_rename": ask_rename, "back": lambda _: back()}
        return Page("supervisor/rename", {"subject": subject}, actions)

    def ask_rename(form: Form) -> Page:
        new_id = subject_id(form["id"])
        taken = wristband_id(gallery, new_id)
        if taken != subject and taken in gallery:
            raise UsageError(f"{taken} is already another record's ID")

        def rename() -> Page:
            gallery.rename(subject, new_id, by=by)
            return record(shift, new_id, leave)

        consequence = "The record will be found under the new ID only."
        return question(f"Change {subject} to {new_id}?", consequence, "Change", rename, back)

    def ask_export(_: Form) -> Page:
        return question(
            f"Copy the record of {subject} to the USB stick?",
            "The copy is not encrypted: whoever has the stick can read it.",
            "Export",
            lambda: done("Exported", _export(shift, subject), "Take the stick out.", then=back),
            back,
        )

    def ask_erase(_: Form) -> Page:
        def erase() -> Page:
            gallery.erase(subject, by=by)
            return done("Erased", subject, then=leave)

        consequence = "The ID, the consent and every impression are destroyed for good."
        return question(f"Erase {subject}?", consequence, "Erase", erase, back)

    def ask_release(form: Form) -> Page:
        impression = own[form["choice"]]

        def release() -> Page:
            gallery.release(impression, by=by)
            return back()

        consequence = "From now on this foot will confirm that ID. Be sure by other means."
        if others := gallery.duplicates(subject, gallery.analysis(impression)):
            consequence = f"It matches a foot of {others[0].subject}. {consequence}"
        return question(f"Is this a foot of {subject}?", consequence, "Accept", release, back)

    def ask_discard(form: Form) -> Page:
        impression = own[form["choice"]]

        def discard() -> Page:
            gallery.discard(impression, by=by)
            return back()

        consequence = "It is destroyed. The rest of the record stays."
        return question("Discard this impression?", consequence, "Discard", discard, back)

    pictures = [
        (i, thumbnail(read_picture(image).grey))
        for i in sorted(child.impressions, key=lambda i: (not i.held, not i.is_reference))
        if (image := gallery.image(i.impression))
    ]
    return Page(
        "supervisor/record",
        {"subject": subject, "child": child, "pictures": pictures},
        {
            "ask_id": ask_id,
            "ask_export": ask_export,
            "ask_erase": ask_erase,
            "ask_release": ask_release,
            "ask_discard": ask_discard,
            "back": lambda _: leave(),
        },
    )


def _export(shift: Shift, subject: str) -> str:
    """The file's name is random: it tells nothing of the child, and replaces no earlier one."""
    sticks = mounted_sticks(shift.unit.configuration.usb.folder)
    if len(sticks) != 1:
        raise UsageError("leave only one USB stick in" if sticks else "put a USB stick in first")
    path = sticks[0] / f"record-{secrets.token_hex(4)}.zip"
    with store_errors(path):
        write_whole(path, shift.gallery.export_subject(subject, by=shift.staff))
    return path.name
