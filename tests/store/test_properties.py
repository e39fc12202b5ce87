"""Random histories of two galleries, against a model that is a few dictionaries."""

import random

import pytest

from ridgegate.errors import EnrolmentError
from ridgegate.store.bundles import back_up, export_gallery
from ridgegate.store.merging import merge, restore

IDS = ["a", "É", "é", "0", "a b", "'--", "足"]


def holdings(gallery):
    return {
        subject: {gallery.image(i.impression): i.held for i in gallery.impressions(subject)}
        for subject in gallery.subjects()
    }


@pytest.mark.parametrize("seed", range(3))
def test_one_gallery_behaves_like_a_dictionary(open_gallery, marked, with_the_key, tmp_path, seed):
    rng, model, destroyed = random.Random(seed), {}, set()
    handles = [open_gallery(), open_gallery()]
    for step in range(60):
        gallery, subject, other = rng.choice(handles), *rng.sample(IDS, 2)
        action = rng.choice(["enrol", "erase", "rename", "discard", "back up", "restore"])
        if action == "enrol" or subject not in model:
            print_, held = marked(f"step {step}", rng.randrange(20, 40_000)), rng.random() < 0.3
            prints = [(print_, None)]
            gallery.enroll_together(subject, prints * (not held), held=prints * held)
            model.setdefault(subject, {})[print_.picture.original] = held
        elif action == "erase":
            gallery.erase(subject)
            destroyed.update(model.pop(subject))
        elif action == "rename" and other in model:
            with pytest.raises(EnrolmentError):
                gallery.rename(subject, other)
        elif action == "rename":
            gallery.rename(subject, other)
            model[other] = model.pop(subject)
        elif action == "discard" and model[subject]:
            number = rng.choice(gallery.impressions(subject)).impression
            destroyed.add(image := gallery.image(number))
            gallery.discard(number)
            del model[subject][image]
        elif action == "restore" and (backups := sorted(tmp_path.glob("backup-*"))):
            restore(gallery, rng.choice(backups))  # of the past, so it changes nothing
        else:
            back_up(gallery, tmp_path / f"backup-{step}")
        for handle in handles:
            assert holdings(handle) == model
            compared = sum(not held for prints in model.values() for held in prints.values())
            assert handle.searched("print") == compared
    left = with_the_key(gallery)
    assert destroyed and not [image for image in destroyed if image[:10] in left]
    assert gallery.custody.verify().problems == ()


@pytest.mark.parametrize("seed", range(3))
def test_galleries_that_exchange_bundles_in_any_order_agree(open_gallery, marked, tmp_path, seed):
    rng, living, bundles = random.Random(seed), {}, []
    sites = [open_gallery(name, tmp_path / f"{name}.key") for name in "xyz"]
    erased = {site: set() for site in sites}

    def export(site):
        bundles.append(tmp_path / f"bundle-{len(bundles)}")
        export_gallery(site, bundles[-1], sites[0].key)

    for step in range(50):
        site, action = rng.choice(sites), rng.choice(["enrol", "erase", "export", *["merge"] * 2])
        if action == "erase" and site.subjects():
            site.erase(subject := rng.choice(site.subjects()))
            erased[site].add(subject)
            living.pop(subject, None)
        elif action == "merge" and bundles:
            merge(site, rng.choice(bundles), sites[0].key)
        else:
            site.enroll(f"s{step}", print_ := marked(step), force=True)
            living[f"s{step}"] = {print_.picture.original: False}
            export(site)
        assert not erased[site] & set(site.subjects())
    for site in sites:
        export(site)
    for site in sites:
        for bundle in rng.sample(bundles[-3:], 3):
            assert merge(site, bundle, sites[0].key).conflicts == []
        assert holdings(site) == living
