import random
from dataclasses import replace

import pytest

from ridgegate.errors import GalleryKeyError, RidgegateError, UsageError
from ridgegate.store.bundles import back_up, export_case, export_gallery
from ridgegate.store.captures import Label
from ridgegate.store.merging import MergeReport, merge, restore
from ridgegate.store.parcels import read_parcels
from ridgegate.store.subjects import Consent


@pytest.fixture
def north(gallery, demo_prints, marked):
    gallery.staff.add("Noor", "1234")
    gallery.retention.set(400)
    gallery.enroll_together("Ann", [(demo_prints["first"], None)], consent=Consent("Zoe"))
    gallery.enroll("householder", marked("elimination"), case="B-7", force=True)
    gallery.captures.add("a", marked("of Ann"), subject="Ann")
    gallery.captures.add("b", marked("mark"), label=Label(case="B-7"), frame=b"frame")
    gallery.captures.add("c", marked("other"), label=Label(case="B-8"))
    return gallery


@pytest.fixture
def south(open_gallery, tmp_path):
    """Another site, with a key of its own."""
    return open_gallery("south", tmp_path / "south-key")


@pytest.fixture
def bundle(tmp_path):
    return tmp_path / "bundle.ridgegate"


@pytest.fixture
def send(bundle):
    def send(source, target):
        export_gallery(source, bundle, target.key)
        return merge(target, bundle)

    return send


def contents(gallery):
    return (
        [gallery.subject(subject) for subject in gallery.subjects()],
        [(replace(i, impression=0), gallery.image(i.impression)) for i in gallery.impressions()],
        [(c, gallery.captures.original(c.reference)) for c in gallery.captures.all()],
        gallery.staff.all(),
        gallery.retention.days,
    )


def test_a_backup_restores_everything(north, open_gallery, bundle):
    back_up(north, bundle)
    assert b"<mark>" not in bundle.read_bytes() and b"householder" not in bundle.read_bytes()
    new = open_gallery("new")
    assert restore(new, bundle) == MergeReport(added=2, impressions=2, captures=3)
    assert restore(new, bundle) == MergeReport(known=2)
    assert contents(new) == contents(north) and new.staff.sign_in("Noor", "1234")
    audit = new.custody.verify()
    assert audit.problems == () and audit.heads.items() > north.custody.verify().heads.items()


def test_a_child_enrolled_in_one_clinic_is_found_in_another(north, south, send, demo_prints):
    assert send(north, south) == MergeReport(added=1, impressions=1)
    assert south.identify(demo_prints["second"]).candidates[0].subject == "Ann"
    assert south.subject("Ann") == north.subject("Ann")
    south.enroll("Ann", demo_prints["second"])
    assert send(north, south) == MergeReport(known=1)
    assert send(south, north) == MergeReport(known=1, impressions=1)
    assert south.custody.verify().problems == north.custody.verify().problems == ()


def test_no_elimination_print_travels_or_is_merged(north, south, bundle):
    export_gallery(north, bundle)
    assert b"<elimination>" not in b"".join(p.to_bytes() for p in read_parcels(bundle, north.key))
    back_up(north, bundle)
    merge(south, bundle, north.key)
    assert (south.subjects(), south.captures.all(), south.staff.all()) == (["Ann"], [], [])


def test_one_id_for_two_people_is_a_conflict(north, south, send, demo_prints):
    south.enroll("Ann", demo_prints["stranger"])
    assert [conflict.subject for conflict in send(north, south).conflicts] == ["Ann"]
    assert len(south.impressions("Ann")) == 1
    south.rename("Ann", "Anna")
    assert send(north, south) == MergeReport(added=1, impressions=1)


def test_two_ids_for_one_person_are_a_likely_duplicate(north, south, send, demo_prints):
    south.enroll("Anne", demo_prints["second"])
    assert [duplicate[:2] for duplicate in send(north, south).duplicates] == [("Ann", "Anne")]


def test_one_person_enrolled_twice_is_joined_and_erased_as_one(north, south, send, demo_prints):
    south.enroll("Ann", demo_prints["second"])
    assert send(north, south) == MergeReport(known=1, impressions=1)
    north.erase("Ann")
    assert (send(north, south), south.subjects()) == (MergeReport(erased=1), [])


def test_a_corrected_id_spreads_and_is_not_undone(north, south, send):
    send(north, south)
    south.rename("Ann", "Anne")
    assert send(north, south) == send(south, north) == MergeReport(known=1)
    assert south.subjects() == ["Anne"] and "Anne" in north and "Ann" not in north


def test_two_swapped_ids_are_followed_unless_a_third_person_has_one(north, south, send, marked):
    for subject in "Bea", "Cleo":
        north.enroll(subject, marked(subject), force=True)
    send(north, south)
    south.enroll("Dee", marked("Dee"), force=True)
    for old, new in ("Ann", "spare"), ("Bea", "Ann"), ("spare", "Bea"), ("Cleo", "dee"):
        north.rename(old, new)
    assert [conflict.subject for conflict in send(north, south).conflicts] == ["Cleo"]
    assert all(south.subject(each) == north.subject(each) for each in ("Ann", "Bea"))


def test_capitals_make_no_second_subject_and_bring_back_nobody(north, south, send, demo_prints):
    south.enroll("ANN", demo_prints["stranger"])
    assert [conflict.subject for conflict in send(north, south).conflicts] == ["Ann"]
    south.erase("ANN")
    assert (send(north, south).erased_ids, south.subjects()) == (["Ann"], [])


def test_a_discarded_impression_goes_everywhere_and_an_accepted_one_counts(
    north, south, send, demo_prints
):
    wrong, held = north.enroll_together(
        "Ann", [(demo_prints["stranger"], None)], held=[(demo_prints["second"], None)]
    )
    send(north, south)
    north.discard(wrong.impression)
    north.release(held.impression)
    send(south, north)
    send(north, south)
    for site in north, south:
        assert site.verify("Ann", demo_prints["stranger"]).decision == "no_match"
        assert [impression.held for impression in site.impressions("Ann")] == [False, False]
        assert site.custody.verify().problems == ()


def test_a_corrected_label_follows_and_rival_corrections_conflict(north, south, tmp_path):
    def sent(case):
        export_case(north, case, str(tmp_path / case), south.key)
        return restore(south, str(tmp_path / case))

    sent("B-8")
    (reference,) = (capture.reference for capture in south.captures.all())
    north.captures.relabel(reference, Label(case="B-9"))
    assert (sent("B-9").relabelled, restore(south, tmp_path / "B-8")) == (1, MergeReport())
    north.captures.relabel(reference, Label(exhibit="door"))
    south.captures.relabel(reference, Label(exhibit="window"))
    assert "labelled door there" in sent("B-9").conflicts[0].reason
    assert south.captures.find(reference).label == Label(None, "B-9", "window")
    assert south.custody.verify().problems == ()


def test_no_merge_brings_back_the_erased(north, south, send, open_gallery, demo_prints):
    send(north, south)
    south.rename("Ann", "Anne")
    west = open_gallery("west")
    west.enroll("Ann", demo_prints["second"])  # on its own, under the same ID
    north.erase("Ann")
    by_id = MergeReport(kept_out=1, erased_ids=["Ann"])
    assert (send(south, north), send(west, north)) == (MergeReport(kept_out=1), by_id)
    assert (send(north, south).erased, south.subjects()) == (1, [])
    assert send(west, south) == by_id
    assert "erased there" in send(north, west).conflicts[0].reason and "Ann" in west


def test_an_id_enrolled_again_on_purpose_travels(north, south, send, demo_prints):
    send(north, south)
    north.erase("Ann")
    again = north.enroll("Ann", demo_prints["stranger"])
    assert send(north, south) == MergeReport(added=1, impressions=1, erased=1)
    assert [i.reference for i in south.impressions()] == [again.reference]


def test_no_restore_brings_back_the_erased_though_the_database_is_lost(north, open_gallery, bundle):
    back_up(north, bundle)
    north.erase("Ann")
    north.erase_case("B-8")
    assert restore(north, bundle) == MergeReport(known=1, kept_out=3)
    north.close()
    north.database.path.unlink()
    again = open_gallery()
    restore(again, bundle)
    assert (again.subjects(), [c.name for c in again.captures.all()]) == (["householder"], ["b"])
    assert "entries 10 to 11 are missing" in again.custody.verify().problems[0]


def test_a_case_goes_out_alone_and_outlives_its_erasure_on_the_unit(north, south, send, bundle):
    export_case(north, "B-7", bundle, south.key)
    with pytest.raises(UsageError, match="restored, not merged"):
        merge(south, bundle)
    restore(south, bundle)
    north.erase_case("B-7")
    back_up(north, bundle, south.key)
    merge(south, bundle)
    (capture,) = south.captures.all()
    assert south.captures.frame(capture.reference) == b"frame" and "householder" in south
    actions = {entry["action"] for entry in south.custody.entries(capture.reference)}
    assert (actions, south.custody.verify().problems) == ({"capture", "export", "import"}, ())


def test_a_damaged_bundle_is_named_and_a_good_copy_completes_it(north, open_gallery, bundle):
    back_up(north, bundle)
    good, rng, new = bundle.read_bytes(), random.Random(0), open_gallery("new")
    for at in [*range(0, 70, 3), len(good) - 1, *rng.sample(range(len(good)), 20)]:
        for damaged in good[:at], good[:at] + bytes([good[at] ^ 0x80]) + good[at + 1 :]:
            bundle.write_bytes(damaged)
            with pytest.raises(RidgegateError, match=bundle.name):
                restore(new, bundle)
    bundle.write_bytes(good)
    restore(new, bundle)
    assert contents(new) == contents(north)


def test_a_bundle_needs_its_key_and_overwrites_no_other_file(north, south, bundle, default_key):
    export_gallery(north, bundle)
    with pytest.raises(GalleryKeyError, match="is not the key of"):
        merge(south, bundle)
    for path in default_key, north.folder / "backup", bundle.parent, bundle / "below":
        with pytest.raises(UsageError):
            back_up(north, path)
