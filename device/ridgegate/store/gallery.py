"""The gallery: who is enrolled, and whose a print is."""

import logging
import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Self, TypeAlias

from ridgegate.errors import EnrolmentError, StoreError, UsageError
from ridgegate.imaging.writing import file_bytes
from ridgegate.kinds import Kind
from ridgegate.lookup import Candidate, Lookup, Reference
from ridgegate.models import Models, load_models, loaded
from ridgegate.pipeline import Analysis, analysed
from ridgegate.positions import Position
from ridgegate.store import impressions, subjects, tombstones
from ridgegate.store.admission import check_fit, others_found
from ridgegate.store.captures import Captures
from ridgegate.store.custody import Actor, Custody
from ridgegate.store.database import Database
from ridgegate.store.erasure import Eraser, Marks
from ridgegate.store.impressions import Enrolment, Impression
from ridgegate.store.keys import KeySource
from ridgegate.store.records import subject_record
from ridgegate.store.retention import Retention
from ridgegate.store.rows import Connection, column
from ridgegate.store.sealed import SealedCaptures
from ridgegate.store.search import Search
from ridgegate.store.shortlists import COMPARABLE
from ridgegate.store.staff import Roster
from ridgegate.store.subjects import Consent, Subject, case_name, subject_id
from ridgegate.text import timestamp

Prints: TypeAlias = Iterable[tuple[Analysis, Position | None]]

logger = logging.getLogger(__name__)


class Gallery:
    """An encrypted gallery in `folder`. Threads may share one, and processes may share a folder.

    Where a method takes `by`, the custody record names that member of staff.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        key_file: KeySource = None,
        *,
        models: Models | None = None,
        create: bool = True,
    ) -> None:
        self.folder = Path(folder).expanduser()
        self._models = models and loaded(models)
        self.database = Database(self.folder, key_file, create)
        self.key = self.database.key
        self.custody = Custody(self.database)
        self.captures = Captures(self.database, self.custody)
        self.staff = Roster(self.database, self.custody)
        self.eraser = Eraser(self.database, self.custody)
        self.retention = Retention(self.database, self.custody, self.eraser)
        self.search = Search(self.database, lambda: self.models)
        try:
            self.eraser.settle()
        except StoreError as error:
            logger.warning("the last erasure could not be finished: %s", error)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __contains__(self, subject: str) -> bool:
        with self.database.reading() as sql:
            return subjects.subject_row(sql, subject_id(subject)) is not None

    def close(self) -> None:
        self.search.rebuild.stop()
        self.database.close()

    @property
    def models(self) -> Models:
        """Loaded at first use: listing and erasing need none."""
        if self._models is None:
            self._models = load_models()
        return self._models

    # Enrolling

    def enroll(
        self,
        subject: str,
        analysis: Analysis,
        *,
        position: Position | None = None,
        case: str | None = None,
        force: bool = False,
        by: Actor | None = None,
    ) -> Impression:
        """Raises `EnrolmentError` if the gate or a check of whose it is refuses, unless forced."""
        enrolment = Enrolment(subject, analysis, position, case)
        (outcome,) = self.enroll_many([enrolment], force=force, by=by)
        if isinstance(outcome, EnrolmentError):
            raise outcome
        return outcome

    def enroll_many(
        self, enrolments: Iterable[Enrolment], *, force: bool = False, by: Actor | None = None
    ) -> list[Impression | EnrolmentError]:
        """In one transaction. A refusal takes its enrolment's place, and stops no other."""
        batch = [(enrolment, self._image_of(enrolment)) for enrolment in enrolments]
        if not force:
            self.rebuild_templates()  # the duplicate check must see everyone
        outcomes: list[Impression | EnrolmentError] = []
        with self.database.writing() as sql:
            for enrolment, image in batch:
                try:
                    if not force:
                        check_fit(sql, self.search, enrolment)
                    number = self._add(sql, enrolment, image, by, held=False)
                    outcomes.append(impressions.require_impression(sql, number))
                except EnrolmentError as refusal:
                    outcomes.append(refusal)
        return outcomes

    def enroll_together(
        self,
        subject: str,
        prints: Prints,
        *,
        held: Prints = (),
        consent: Consent | None = None,
        new: bool = False,
        by: Actor | None = None,
    ) -> list[Impression]:
        """All or nothing, with no gate or duplicate check. `new` refuses an ID that is taken."""
        subject = subject_id(subject)
        batch = [
            (enrolment, self._image_of(enrolment), apart)
            for group, apart in ((prints, False), (held, True))
            for enrolment in (Enrolment(subject, *each) for each in group)
        ]
        with self.database.writing() as sql:
            if new and subject in self:
                raise EnrolmentError(f"{subject} is enrolled already")
            subject_ref = subjects.ensure_subject(sql, subject, None)["subject_ref"]
            if consent:
                witness = by.name if by else None
                given = replace(consent, given_at=timestamp(), witness=witness)
                subjects.add_consent(sql, subject_ref, given)
                self.custody.record("consent", by=by, subject=subject_ref)
            added = [self._add(sql, each, image, by, apart) for each, image, apart in batch]
            return [impressions.require_impression(sql, number) for number in added]

    def release(self, impression: int, by: Actor | None = None) -> None:
        """Accept an impression that was held apart."""
        analysis = self.analysis(impression)
        with self.database.writing() as sql:
            reference = impressions.require_impression(sql, impression).reference
            sql.execute("UPDATE impressions SET held = 0 WHERE impression = ?", (impression,))
            version = self.models.template_version
            impressions.put_template(sql, impression, analysis.template, version)
            self.custody.record("release", by=by, impression=reference)

    def rename(self, subject: str, new_id: str, by: Actor | None = None) -> None:
        with self.database.writing() as sql:
            row = subjects.require_subject(sql, subject)
            subjects.rename(sql, row["subject_ref"], subject_id(new_id), row["revision"] + 1)
            self.custody.record("rename", by=by, subject=row["subject_ref"])

    def take_in_sealed(self) -> int:
        """The captures that were made while the key was absent."""
        return SealedCaptures(self.folder).take_in(self.database, self.captures)

    # Looking up

    def identify(
        self,
        probe: Analysis,
        *,
        case: str | None = None,
        force: bool = False,
        by: Actor | None = None,
    ) -> Lookup:
        """Search everyone, and the elimination prints of `case`. `force` overrides the gate."""
        self._check_models(probe)
        with self.database.reading() as sql:
            scope = self.search.scope(sql, probe.kind, case_name(case))
            found = self.search.identify(sql, probe, scope, force)
        return self._recorded("identify", found, probe, by)

    def verify(
        self,
        subject: str,
        probe: Analysis,
        *,
        position: Position | None = None,
        tries: int = 1,
        force: bool = False,
        by: Actor | None = None,
    ) -> Lookup:
        """Compare with one subject. Raises `UnknownSubjectError` if they are not enrolled.

        `tries` is how many probes may be offered for one answer: the threshold allows for them.
        """
        self._check_models(probe)
        subject_ref = self.subject(subject).reference
        self.search.rebuild.run(lambda: None, subject_ref)
        with self.database.reading() as sql:
            found = self.search.verify(sql, probe, subject_ref, position, tries, force)
        return self._recorded("verify", found, probe, by, claimed=subject_ref)

    def duplicates(self, subject: str, probe: Analysis) -> tuple[Candidate, ...]:
        """The other subjects under whom this print may be enrolled. It leaves no trace."""
        self._check_models(probe)
        with self.database.reading() as sql:
            everyone = self.search.everyone(sql, probe.kind)
            found = self.search.identify(sql, probe, [everyone], force=True)
        return others_found(found, subject_id(subject))

    def searched(self, kind: Kind, case: str | None = None) -> int:
        """How many impressions a search covers."""
        with self.database.reading() as sql:
            return sum(map(len, self.search.scope(sql, kind, case_name(case))))

    def references(
        self, kind: Kind, *, without: Collection[str] | str | None = (), limit: int | None = None
    ) -> list[Reference]:
        """Each subject's best, in a random order that stays the same: a cohort of non-mates."""
        left_out = {without} if isinstance(without, str) else set(without or ())
        query = f"""SELECT subject, impression, max(ev)
            FROM subjects CROSS JOIN impressions USING (subject_ref)
            WHERE {COMPARABLE} AND case_name IS NULL AND +template_version = ?
            GROUP BY subjects.subject_ref ORDER BY subjects.subject_ref"""  # + keeps off that index
        with self.database.reading() as sql:
            rows = sql.execute(query, (kind, self.models.template_version))
            chosen = list(islice((row[1] for row in rows if row[0] not in left_out), limit))
            rows.close()
            return self.search.fetch(sql, chosen)

    # Reading

    def subjects(self) -> list[str]:
        with self.database.reading() as sql:
            return column(sql, "SELECT subject FROM subjects ORDER BY subject")

    def subject_of(self, reference: str) -> str | None:
        """Whom a reference in the score log stands for; None once they are erased."""
        with self.database.reading() as sql:
            row = subjects.row_by_reference(sql, reference)
        return row["subject"] if row else None

    def subject(self, subject: str) -> Subject:
        with self.database.reading() as sql:
            return subjects.describe(sql, subjects.require_subject(sql, subject))

    def impressions(self, subject: str | None = None) -> list[Impression]:
        """One subject's, or everyone's in order of ID."""
        with self.database.reading() as sql:
            if subject is None:
                return impressions.list_impressions(sql)
            subject_ref = subjects.require_subject(sql, subject)["subject_ref"]
            return impressions.list_impressions(sql, "subject_ref = ?", subject_ref)

    def image(self, impression: int) -> bytes | None:
        """The file that was enrolled, or a PNG of the array."""
        with self.database.reading() as sql:
            return impressions.source_image(sql, impression)

    def analysis(self, impression: int) -> Analysis:
        with self.database.reading() as sql:
            stored, image = impressions.require_impression(sql, impression), self.image(impression)
        return impressions.analyze_again(stored, image or b"", self.models)

    def capture_analysis(self, reference: str) -> Analysis:
        capture, image = self.captures.find(reference), self.captures.image(reference)
        if capture is None or image is None:
            raise UsageError(f"no image is kept of capture {reference}")
        return impressions.analyze_again(capture, image, self.models)

    def export_subject(self, subject: str, by: Actor | None = None) -> bytes:
        """A ZIP file, not encrypted."""
        with self.database.writing() as sql:
            subject_ref = subjects.require_subject(sql, subject)["subject_ref"]
            self.custody.record("export", by=by, what="subject", subject=subject_ref)
            return subject_record(sql, self.captures, self.custody, subject)

    # Erasing

    def erase(self, subject: str, *, marks: Marks | None = None, by: Actor | None = None) -> None:
        """Destroy a subject's ID, consent, prints and matched captures, and leave a tombstone.

        Where a matched capture is evidence in a case, `marks` must say what becomes of it.
        """
        with self.eraser.erasing(), self.database.writing() as sql:
            self.eraser.subject(sql, subjects.require_subject(sql, subject), marks, "request", by)

    def discard(self, impression: int, by: Actor | None = None) -> None:
        self.eraser.impression(impression, by)

    def erase_case(self, case: str, by: Actor | None = None) -> None:
        """Its captures and its elimination prints."""
        self.eraser.case(case_name(case) or "", by)

    def erased_at(self, subject: str) -> str | None:
        """The day on which that ID was last erased, if ever."""
        with self.database.reading() as sql:
            graves = tombstones.of_id(sql, subject_id(subject))
        return max((grave["erased_on"] for grave in graves), default=None)

    # Upkeep

    def outdated(self) -> int:
        """How many templates other models made."""
        with self.database.reading() as sql:
            return self.search.rebuild.outdated(sql)

    def start_rebuild(self) -> None:
        """Remake those in the background. A search starts this too."""
        self.search.rebuild.start()

    def rebuild_templates(self, after_each: Callable[[], object] = lambda: None) -> int:
        """Remake those now, and count them."""
        return self.search.rebuild.run(after_each)

    def check(self) -> list[str]:
        """What is wrong with the database, all of which is read."""
        return self.database.check()

    def _image_of(self, enrolment: Enrolment) -> bytes:
        self._check_models(enrolment.analysis)
        return file_bytes(enrolment.analysis.picture)

    def _add(
        self, sql: Connection, enrolment: Enrolment, image: bytes, by: Actor | None, held: bool
    ) -> int:
        subject_ref = subjects.ensure_subject(sql, enrolment.subject, enrolment.case)["subject_ref"]
        row = impressions.impression_row(enrolment, image, held) | {"subject_ref": subject_ref}
        if same := impressions.same_impression(sql, subject_ref, row):
            return same
        self.database.require_room(len(image))
        template = enrolment.analysis.template
        return impressions.add_impression(sql, self.custody, row, image, template, by=by)

    def _recorded(
        self, action: str, found: Lookup, probe: Analysis, by: Actor | None, **facts: object
    ) -> Lookup:
        """No lookup is answered unless it is on record."""
        with self.database.writing() as sql:
            if found.decision == "match":
                row = subjects.subject_row(sql, found.candidates[0].subject)
                facts["subject"] = row and row["subject_ref"]
            self.custody.record(
                action,
                by=by,
                kind=probe.kind,
                decision=found.decision,
                score=round(found.candidates[0].score, 1) if found.candidates else None,
                models=self.models.version,
                **facts,
            )
        return found

    def _check_models(self, analysis: Analysis) -> None:
        if analysed(analysis).models.template_version != self.models.template_version:
            raise UsageError("the print was analysed with other models than the gallery's")
