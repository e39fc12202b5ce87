"""The gallery: who is enrolled, and whose a print is."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Self

from ridgegate import lookup
from ridgegate.errors import EnrolmentError, UsageError
from ridgegate.lookup import Lookup
from ridgegate.models import Models, load_models
from ridgegate.pipeline import Analysis
from ridgegate.positions import Position
from ridgegate.store import impressions, subjects
from ridgegate.store.captures import Captures
from ridgegate.store.database import Connection, Database
from ridgegate.store.impressions import Enrolment, Impression
from ridgegate.store.shortlists import Shortlists, same_skin_type
from ridgegate.store.subjects import subject_id


class Gallery:
    """An encrypted gallery in `folder`. Threads may share one, and processes may share a folder."""

    def __init__(
        self,
        folder: str | os.PathLike[str],
        key_file: str | os.PathLike[str] | None = None,
        *,
        models: Models | None = None,
        create: bool = True,
    ) -> None:
        self.folder = Path(folder)
        self.database = Database(self.folder, key_file, create)
        self.captures = Captures(self.database)
        self._models = models
        self._shortlists = Shortlists(self.database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    @property
    def models(self) -> Models:
        """Loaded at first use: listing and erasing need none."""
        if self._models is None:
            self._models = load_models()
        return self._models

    def enroll(
        self,
        subject: str,
        analysis: Analysis,
        *,
        position: Position | None = None,
        force: bool = False,
    ) -> Impression:
        """Raises `EnrolmentError` if the gate or the duplicate check refuses, unless forced."""
        (outcome,) = self.enroll_many([Enrolment(subject, analysis, position)], force=force)
        if isinstance(outcome, EnrolmentError):
            raise outcome
        return outcome

    def enroll_many(
        self, enrolments: Iterable[Enrolment], *, force: bool = False
    ) -> list[Impression | EnrolmentError]:
        """In one transaction. A refusal takes its enrolment's place, and stops no other."""
        batch = list(enrolments)
        for enrolment in batch:
            self._check_models(enrolment.analysis)
        if not force:
            self.rebuild_templates()
        outcomes: list[Impression | EnrolmentError] = []
        with self.database.writing() as sql:
            for enrolment in batch:
                refusal = None if force else self._refusal(sql, enrolment)
                outcomes.append(refusal or impressions.add_impression(sql, enrolment))
        return outcomes

    def identify(self, probe: Analysis, *, force: bool = False) -> Lookup:
        """Search everyone. `force` searches though the gate said no."""
        self._check_models(probe)
        self.rebuild_templates()
        with self.database.reading() as sql:
            return self._search(sql, probe, force)

    def verify(self, subject: str, probe: Analysis, *, force: bool = False) -> Lookup:
        """Compare with one subject. Raises `UnknownSubjectError` if they are not enrolled."""
        self._check_models(probe)
        self.rebuild_templates()
        with self.database.reading() as sql:
            own = [
                i.impression
                for i in self.impressions(subject)
                if same_skin_type(i.kind, probe.kind)
            ]
            references = impressions.fetch_references(sql, own, self.models.template_version)
        return lookup.verify(probe, references, force=force)

    def impressions(self, subject: str | None = None) -> list[Impression]:
        """One subject's, or everyone's in order of ID."""
        with self.database.reading() as sql:
            if subject is not None:
                subject = subject_id(subject)
                subjects.require_subject(sql, subject)
            return impressions.list_impressions(sql, subject)

    def image(self, impression: int) -> bytes | None:
        """The file that was enrolled, or a PNG of the array."""
        with self.database.reading() as sql:
            return impressions.source_image(sql, impression)

    def erase(self, subject: str) -> None:
        """Destroy a subject's ID, images, templates and matched captures, and leave a tombstone."""
        subjects.erase_subject(self.database, subject_id(subject))

    def erased_at(self, subject: str) -> str | None:
        """When that ID was last erased, if ever."""
        return subjects.erased_at(self.database, subject_id(subject))

    def rebuild_templates(self, after_each: Callable[[], object] = lambda: None) -> int:
        """Remake the templates that other models made, and count them. Every search does this.

        Each is committed by itself, so an interrupted rebuild goes on where it stopped.
        """
        rebuilt = 0
        while True:
            with self.database.reading() as sql:
                outdated = impressions.next_outdated(sql, self.models.template_version)
                if outdated is None:
                    return rebuilt
                image = impressions.source_image(sql, outdated.impression)
            assert image is not None  # stored and erased in the same transactions as its row
            analysis = impressions.analyze_again(outdated, image, self.models)
            with self.database.writing() as sql:
                impressions.replace_template(sql, outdated.impression, analysis)
            rebuilt += 1
            after_each()

    def _search(self, sql: Connection, probe: Analysis, force: bool) -> Lookup:
        version = self.models.template_version
        shortlist = self._shortlists.current(sql, probe.kind, version)
        fetch = partial(impressions.fetch_references, sql, version=version)
        return lookup.identify(probe, shortlist, fetch, force=force)

    def _refusal(self, sql: Connection, enrolment: Enrolment) -> EnrolmentError | None:
        analysis = enrolment.analysis
        if not analysis.accepted:
            reason = f"too poor to enrol (EV {analysis.ev:.2f})."
            return EnrolmentError(" ".join([reason, *analysis.advice]))
        found = self._search(sql, analysis, force=False)
        for candidate in found.candidates:
            if candidate.subject != enrolment.subject and candidate.score >= found.threshold:
                return EnrolmentError(
                    f"seems to be enrolled already, as {candidate.subject} "
                    f"(score {candidate.score:.0f})"
                )
        return None

    def _check_models(self, analysis: Analysis) -> None:
        if not isinstance(analysis, Analysis):
            raise UsageError(f"expected the result of analyze(), not {type(analysis).__name__}")
        if analysis.models.template_version != self.models.template_version:
            raise UsageError("the print was analysed with other models than the gallery's")
