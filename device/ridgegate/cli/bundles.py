"""Commands that move a gallery through an encrypted bundle."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ridgegate.cli.keys import opened_gallery, unlocked
from ridgegate.cli.options import Data, Json, Key, ModelsFolder, Overwrite
from ridgegate.cli.output import Output
from ridgegate.cli.progress import counting
from ridgegate.text import printable

if TYPE_CHECKING:
    from ridgegate.store.merging import MergeReport

Bundle = Annotated[Path, Argument(metavar="BUNDLE", help="A file, by custom NAME.ridgegate.")]
BundleKey = Annotated[
    Path | None,
    Option(metavar="FILE", help="A key shared between sites. [default: the gallery's key]"),
]


def backup(
    bundle: Bundle,
    data: Data,
    key: Key = None,
    bundle_key: BundleKey = None,
    overwrite: Overwrite = False,
) -> None:
    """Write everything in the gallery to an encrypted bundle."""
    from ridgegate.store.bundles import back_up

    write_bundle(back_up, bundle, data, key, bundle_key, overwrite)


def export(
    bundle: Bundle,
    data: Data,
    key: Key = None,
    bundle_key: BundleKey = None,
    overwrite: Overwrite = False,
) -> None:
    """Write the subjects and the erasures to an encrypted bundle, for other units to merge."""
    from ridgegate.store.bundles import export_gallery

    write_bundle(export_gallery, bundle, data, key, bundle_key, overwrite)


def merge(
    bundle: Bundle,
    data: Data,
    key: Key = None,
    bundle_key: BundleKey = None,
    models: ModelsFolder = None,
    as_json: Json = False,
) -> None:
    """Add another unit's subjects, follow its erasures, and report conflicts and duplicates."""
    from ridgegate.store import merging

    _take_in(merging.merge, bundle, data, key, bundle_key, models, as_json)


def restore(
    bundle: Bundle,
    data: Data,
    key: Key = None,
    bundle_key: BundleKey = None,
    models: ModelsFolder = None,
    as_json: Json = False,
) -> None:
    """Add all that a backup or a case holds, except what has been erased since."""
    from ridgegate.store import merging

    _take_in(merging.restore, bundle, data, key, bundle_key, models, as_json)


def write_bundle(
    write: Callable[..., None],
    bundle: Path,
    data: Path,
    key: Path | None,
    bundle_key: Path | None,
    overwrite: bool,
) -> None:
    from ridgegate.evidence.exports import check_free

    if not overwrite:
        check_free(bundle)
    secret = unlocked(bundle_key) if bundle_key else None
    with opened_gallery(data, key) as gallery, counting("records") as advance:
        write(gallery, path=bundle, key=secret, after_each=advance)
    print(printable(f"wrote {bundle}"))


def _take_in(
    take: Callable[..., MergeReport],
    bundle: Path,
    data: Path,
    key: Path | None,
    bundle_key: Path | None,
    models: Path | None,
    as_json: bool,
) -> None:
    from ridgegate.models import load_models
    from ridgegate.store.bundles import bundle_kind
    from ridgegate.store.gallery import Gallery

    secret = unlocked(bundle_key or key)
    bundle_kind(bundle, secret)  # so that a wrong key makes no gallery, and no new key
    loaded = load_models(models)
    gallery = (
        opened_gallery(data, key, loaded, create=True)
        if bundle_key
        else Gallery(data, secret, models=loaded)
    )
    with gallery, counting("records") as advance:
        report = take(gallery, bundle, secret, advance)
    conflicts, duplicates = report.conflicts, report.duplicates
    findings = {
        "conflicts": [conflict._asdict() for conflict in conflicts],
        "duplicates": [duplicate._asdict() for duplicate in duplicates],
    }
    Output(as_json).result(vars(report) | findings, str(report))
    if not as_json:
        for subject in report.erased_ids:
            print(printable(f"kept out  {subject}: that ID was erased here"))
        for subject, reason in conflicts:
            print(printable(f"conflict  {subject}: {reason}"))
        for subject, other, score in duplicates:
            print(printable(f"likely duplicate  {subject} and {other} (score {score:.0f})"))
