import threading
from dataclasses import replace

import pytest

from ridgegate import analyze
from ridgegate.errors import UsageError
from ridgegate.store import impressions
from ridgegate.store.bundles import export_gallery
from ridgegate.store.merging import merge


@pytest.fixture
def upgraded(gallery, open_gallery, demo_prints):
    gallery.enroll("Ann", demo_prints["first"])
    gallery.enroll("Bo", analyze(demo_prints["stranger"].picture.grey, 500))
    ridges = replace(gallery.models["ridges"], sha256="retrained")
    return open_gallery(
        models=replace(gallery.models, by_role={**gallery.models.by_role, "ridges": ridges})
    )


@pytest.fixture
def ann(upgraded, demo_prints):
    return replace(demo_prints["second"], models=upgraded.models)


def test_lookups_are_inconclusive_until_the_background_has_caught_up(upgraded, ann, monkeypatch):
    go_on, analyze_again = threading.Event(), impressions.analyze_again
    monkeypatch.setattr(
        impressions, "analyze_again", lambda *given: go_on.wait() and analyze_again(*given)
    )
    meanwhile = upgraded.identify(ann).decision
    go_on.set()
    upgraded.search.rebuild._thread.join()
    assert (meanwhile, upgraded.outdated()) == ("inconclusive", 0)
    assert upgraded.identify(ann).candidates[0].subject == "Ann"


def test_a_rebuild_resumes(upgraded, demo_prints):
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        upgraded.rebuild_templates(after_each=interrupt)
    assert upgraded.rebuild_templates() == 1
    with pytest.raises(UsageError, match="other models"):
        upgraded.identify(demo_prints["second"])


def test_verifying_waits_for_that_subject_alone(upgraded, ann):
    assert (upgraded.verify("Ann", ann).decision, upgraded.outdated()) == ("match", 1)


def test_an_unreadable_image_stops_no_other_and_excludes_nobody(upgraded, ann, caplog):
    with upgraded.database.writing() as sql:
        sql.execute("UPDATE blobs SET content = x'00' WHERE blob = 1")
    assert upgraded.rebuild_templates() == 1 and "impression 1 cannot be rebuilt" in caplog.text
    assert upgraded.identify(ann).decision == upgraded.verify("Ann", ann).decision == "inconclusive"


def test_a_bundle_from_other_models_is_searchable_at_once(
    gallery, upgraded, ann, open_gallery, marked, tmp_path
):
    gallery.enroll("Cy", marked("no picture"), force=True)
    export_gallery(upgraded, tmp_path / "bundle")
    other = open_gallery("other", models=upgraded.models)
    assert [conflict.subject for conflict in merge(other, tmp_path / "bundle").conflicts] == ["Cy"]
    assert other.identify(ann).decision == "match"
