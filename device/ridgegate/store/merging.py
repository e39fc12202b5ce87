"""Taking a bundle in. It adds and corrects, and can be repeated or resumed at any point."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from ridgegate import lookup
from ridgegate.errors import ImageError, UsageError
from ridgegate.lookup import Candidate, Shortlist
from ridgegate.ridges.template import Template
from ridgegate.store import impressions, retention, subjects, tombstones
from ridgegate.store.bundles import BundlePath, Progress, bundle_kind
from ridgegate.store.captures import UNLINKED, capture_row, frame_reference, is_evidence
from ridgegate.store.corrections import Conflict, Corrections
from ridgegate.store.gallery import Gallery
from ridgegate.store.keys import Key
from ridgegate.store.parcels import Parcel, read_parcels
from ridgegate.store.rows import Connection, Row, insert, put_setting, scalar
from ridgegate.store.shortlists import shortlist_of
from ridgegate.text import counted


class Duplicate(NamedTuple):
    subject: str  # who came in
    other: str  # who was here
    score: float


@dataclass
class MergeReport:
    added: int = 0  # subjects
    known: int = 0  # subjects that were here already
    impressions: int = 0
    captures: int = 0
    relabelled: int = 0  # captures
    erased: int = 0  # subjects erased here, since they were erased there
    kept_out: int = 0  # subjects, impressions and captures that were erased here
    erased_ids: list[str] = field(default_factory=list)  # kept out by their ID alone
    conflicts: list[Conflict] = field(default_factory=list)
    duplicates: list[Duplicate] = field(default_factory=list)

    def __str__(self) -> str:
        parts = {
            f"{counted(self.added, 'subject')} added": True,
            f"{counted(self.impressions, 'impression')} added": True,
            f"{counted(self.captures, 'capture')} added": self.captures,
            f"{self.known} known already": self.known,
            f"{self.relabelled} relabelled as there": self.relabelled,
            f"{self.erased} erased as there": self.erased,
            f"{self.kept_out} kept out as erased": self.kept_out,
            counted(len(self.conflicts), "conflict"): self.conflicts,
            counted(len(self.duplicates), "likely duplicate"): self.duplicates,
        }
        return ", ".join(text for text, shown in parts.items() if shown)


def merge(
    gallery: Gallery, path: BundlePath, key: Key | None = None, after_each: Progress = lambda: None
) -> MergeReport:
    """The subjects and the erasures of a gallery or a backup; never its elimination prints."""
    if bundle_kind(path, key or gallery.key) == "case":
        raise UsageError(f"{path} is a case, which is restored, not merged")
    return _Intake(gallery, restoring=False).take(Path(path), key, after_each)


def restore(
    gallery: Gallery, path: BundlePath, key: Key | None = None, after_each: Progress = lambda: None
) -> MergeReport:
    """All that a bundle holds, except what has been erased since."""
    bundle_kind(path, key or gallery.key)
    return _Intake(gallery, restoring=True).take(Path(path), key, after_each)


class _Incoming(NamedTuple):
    row: Row
    image: bytes
    template: Template


class _Intake:
    """A transaction for each subject and each capture."""

    def __init__(self, gallery: Gallery, restoring: bool) -> None:
        self._gallery, self._restoring = gallery, restoring
        self._report = MergeReport()
        self._corrections = Corrections(gallery, self._report.conflicts)
        self._kept_out: set[str] = set()
        self._here_before: dict[bool, Shortlist] = {}  # by whether they are ballprints

    def take(self, path: Path, key: Key | None, after_each: Progress) -> MergeReport:
        gallery = self._gallery
        takers = {"tombstones": self._tombstones, "subject": self._subject}
        if self._restoring:
            takers |= {"units": self._custody, "custody": self._custody}
            takers |= {"site": self._site, "capture": self._capture}
        gallery.rebuild_templates(after_each)  # duplicates are sought among everyone
        try:
            for parcel in read_parcels(path, key or gallery.key):
                if taker := takers.get(parcel.kind):
                    taker(parcel)
                after_each()
            self._corrections.finish()
        finally:
            gallery.eraser.settle()
        return self._report

    def _custody(self, parcel: Parcel) -> None:
        with self._gallery.database.writing() as sql:
            for row in parcel.fields:
                insert(sql, parcel.kind, row, if_absent=True)

    def _tombstones(self, parcel: Parcel) -> None:
        erased, in_doubt = self._gallery.eraser.follow(
            grave for grave in parcel.fields if self._restoring or grave["spreads"]
        )
        self._report.erased += erased
        reason = "that ID was erased there; erase it here too, if it is the same person"
        self._report.conflicts += [Conflict(subject, reason) for subject in in_doubt]

    def _site(self, parcel: Parcel) -> None:
        """A gallery that is in use keeps its own staff and its own retention period."""
        with self._gallery.database.writing() as sql:
            in_use = scalar(sql, "SELECT 1 FROM staff UNION ALL SELECT 1 FROM subjects")
            staffed = self._gallery.staff.all()
            for row in parcel.fields["staff"]:
                insert(sql, "staff", row | ({"pin_hash": None} if staffed else {}), if_absent=True)
            if not in_use and self._gallery.retention.days is None:
                put_setting(sql, retention.SETTING, parcel.fields["retention_days"])

    def _subject(self, parcel: Parcel) -> None:
        row = parcel.fields["row"]
        if row["case_name"] is not None and not self._restoring:
            return
        references = [row["subject_ref"], *parcel.fields["aliases"]]
        incoming = self._news(parcel)
        with self._gallery.database.writing() as sql:
            if (own := self._place(sql, row, references, incoming)) is None:
                return
            for alias in set(references) - {own}:
                insert(sql, "aliases", {"alias": alias, "subject_ref": own}, if_absent=True)
            for consent in parcel.fields["consents"]:
                insert(sql, "consents", consent | {"subject_ref": own}, if_absent=True)
            for its_row, image, template in incoming:
                if tombstones.is_buried(sql, its_row["reference"]):
                    self._report.kept_out += 1
                elif not impressions.same_impression(sql, own, its_row):
                    self._gallery.database.require_room(len(image))
                    its_row |= {"subject_ref": own}
                    custody = self._gallery.custody
                    impressions.add_impression(
                        sql, custody, its_row, image, template, action="import"
                    )
                    self._report.impressions += 1
            accepted = {i["reference"] for i in parcel.fields["impressions"] if not i["held"]}
            for held in impressions.list_impressions(sql, "subject_ref = ? AND held", own):
                if held.reference in accepted:
                    self._gallery.release(held.impression)

    def _news(self, parcel: Parcel) -> list[_Incoming]:
        """The impressions that are not here yet, with templates of this gallery's models."""
        models, news = self._gallery.models, []
        blobs = (content or b"" for content in parcel.blobs)
        for row, image, stored in zip(parcel.fields["impressions"], blobs, blobs, strict=True):
            with self._gallery.database.reading() as sql:
                if scalar(sql, "SELECT 1 FROM impressions WHERE reference = ?", row["reference"]):
                    continue
            if row["template_version"] == models.template_version:
                template = Template.from_bytes(stored)
            else:
                try:
                    again = impressions.analyze_again(SimpleNamespace(**row), image, models)
                except ImageError as error:  # too large for this unit, perhaps
                    subject = parcel.fields["row"]["subject"]
                    self._report.conflicts.append(Conflict(subject, f"a print left out: {error}"))
                    continue
                template = again.template
            row["template_version"] = models.template_version
            news.append(_Incoming(row, image, template))
        return news

    def _place(
        self, sql: Connection, row: Row, references: list[str], incoming: list[_Incoming]
    ) -> str | None:
        """The reference under which the subject is taken in, if they are."""
        report, subject = self._report, row["subject"]
        known = next(filter(None, (subjects.row_by_reference(sql, r) for r in references)), None)
        if known:
            self._corrections.follow_id(sql, known, row)
        elif (buried := any(tombstones.is_buried(sql, r) for r in references)) or (
            row["generation"] < tombstones.generation(sql, subject)
        ):
            self._kept_out.update(references)
            report.kept_out += 1
            report.erased_ids += [] if buried else [subject]
            return None
        elif taken := subjects.spellings(sql, subject):
            known = subjects.require_subject(sql, taken[0])
            if not self._same_person(sql, known, row, incoming):
                reason = "left out: the ID is taken here, and the prints do not confirm one person"
                report.conflicts.append(Conflict(subject, reason))
                return None
        else:
            if row["case_name"] is None:
                report.duplicates += self._duplicates(sql, subject, incoming)
            insert(sql, "subjects", row)
            report.added += 1
            return str(row["subject_ref"])
        report.known += 1
        return str(known["subject_ref"])

    def _same_person(
        self, sql: Connection, known: Row, row: Row, incoming: list[_Incoming]
    ) -> bool:
        search = self._gallery.search
        for each in _searchable(incoming) if known["case_name"] == row["case_name"] else ():
            own = search.comparable(sql, each.row["kind"], "subject_ref = ?", known["subject_ref"])
            if self._matches(sql, each, shortlist_of(search.fetch(sql, own)), len(incoming)):
                return True
        return False

    def _duplicates(
        self, sql: Connection, subject: str, incoming: list[_Incoming]
    ) -> list[Duplicate]:
        """Among those who were here before, so that filling an empty gallery searches nothing."""
        for kind in ("print", "ballprint") if not self._here_before else ():
            self._here_before[kind == "ballprint"] = self._gallery.search.everyone(sql, kind)
        best: dict[str, float] = {}
        for each in _searchable(incoming):
            here = self._here_before[each.row["kind"] == "ballprint"]
            for match in self._matches(sql, each, here, len(incoming)):
                best[match.subject] = max(match.score, best.get(match.subject, 0))
        return [Duplicate(subject, other, round(score, 1)) for other, score in best.items()]

    def _matches(
        self, sql: Connection, probe: _Incoming, among: Shortlist, tries: int
    ) -> list[Candidate]:
        fetch = partial(self._gallery.search.fetch, sql)
        found = lookup.search(probe.template, among, fetch, self._gallery.models["matcher"])
        return [c for c in found if c.score >= lookup.threshold_for(len(among) * tries)]

    def _capture(self, parcel: Parcel) -> None:
        row, (image, frame), captures = parcel.fields, parcel.blobs, self._gallery.captures
        reference = row["reference"]
        with self._gallery.database.writing() as sql:
            if known := capture_row(sql, reference):
                self._report.relabelled += self._corrections.follow_label(sql, known, row)
                return
            goes_with_subject = row["subject_ref"] in self._kept_out and not is_evidence(row)
            if goes_with_subject or tombstones.is_buried(sql, reference):
                self._report.kept_out += 1
                return
            if row["subject_ref"] is not None:
                matched = subjects.row_by_reference(sql, row["subject_ref"])
                row |= {"subject_ref": matched["subject_ref"]} if matched else UNLINKED
            if tombstones.is_buried(sql, frame_reference(reference)):
                row["frame_sha256"] = frame = None
            captures.put(row, image, frame, "import")
            self._report.captures += 1


def _searchable(incoming: Iterable[_Incoming]) -> Iterable[_Incoming]:
    return (each for each in incoming if not each.row["held"])
