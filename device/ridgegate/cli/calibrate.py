"""The commands that print the target and the cards, and calibrate a unit's camera."""

from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ridgegate.cli.options import Config, Json, OptionalData, Overwrite
from ridgegate.cli.output import Output
from ridgegate.configuration import CameraSettings, load_configuration
from ridgegate.errors import UsageError

if TYPE_CHECKING:
    from PIL.Image import Image

    from ridgegate.arrays import Array

SETTLING_FRAMES = 10  # for exposure and focus


def calibrate(
    data: OptionalData = None,
    target: Annotated[
        Path | None,
        Option(metavar="FILE.pdf", help="Write the page to print, and measure nothing."),
    ] = None,
    source: Annotated[
        str, Option(metavar="camera|PICTURE", help="Or a full frame that the camera took before.")
    ] = "camera",
    line_mm: Annotated[
        float, Option(min=80, max=120, help="What the page's 100 mm line measures, as printed.")
    ] = 100,
    config: Config = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Print the target, or measure the camera's resolution, tilt and focus from it."""
    from ridgegate.imaging import printouts
    from ridgegate.imaging.calibration import FILE_NAME, Calibration
    from ridgegate.imaging.reading import read_picture
    from ridgegate.imaging.resolution import stated_resolution
    from ridgegate.imaging.targets import measure_target
    from ridgegate.store.disk import make_folder, store_errors, write_whole

    if target:
        _write_page(target, printouts.target_page(), overwrite)
        return
    if data is None:
        raise UsageError("give --target FILE.pdf to print the target, or --data DIR to measure it")
    camera = load_configuration(config).camera
    if camera.calibration_ppi:
        raise UsageError(f"take camera.calibration_ppi out of {config}: it would override this")
    grey, focus_dioptres = (
        _photographed(camera)
        if source == "camera"
        else (read_picture(Path(source)).grey, camera.focus_dioptres)
    )
    plane, error_mm = measure_target(grey, line_mm / printouts.CHECK_LINE_MM)
    calibration = Calibration(plane, (grey.shape[1], grey.shape[0]), focus_dioptres)
    stated_resolution("auto", None, calibration.ppi, None)
    with store_errors(data):
        make_folder(data)
        write_whole(data / FILE_NAME, calibration.file_bytes())
    fields = {
        "ppi": round(calibration.ppi, 1),
        "tilt_deg": round(calibration.tilt_deg, 1),
        "focus_dioptres": focus_dioptres,
        "error_mm": round(error_mm, 3),
    }
    focus = (
        "focus set by hand" if focus_dioptres is None else f"focus {focus_dioptres:.2f} dioptres"
    )
    Output(as_json).result(
        fields,
        f"{calibration.ppi:.0f} ppi in the middle, tilt {calibration.tilt_deg:.0f} degrees, "
        f"{focus}; the target fits to {error_mm:.3f} mm",
    )


def card(
    file: Annotated[Path, Argument(metavar="FILE.pdf", help="The page to write.")],
    officer: Annotated[str | None, Option(metavar="NAME")] = None,
    case: Annotated[str | None, Option(metavar="NAME", help='"" ends the case.')] = None,
    exhibit: Annotated[str | None, Option(metavar="NAME")] = None,
    eliminate: Annotated[
        str | None, Option(metavar="NAME", help="The next print is this person's, for this case.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Make a QR card to show to a handheld."""
    from ridgegate.cards import Card
    from ridgegate.imaging.printouts import qr_page

    content = Card(officer, case, exhibit, eliminate)
    captions = [f"{name.title()}: {text or '(none)'}" for name, text in content.given.items()]
    _write_page(file, qr_page(content.text, captions), overwrite)


def _photographed(settings: CameraSettings) -> "tuple[Array, float | None]":
    from ridgegate.hardware.camera import CameraSource

    with closing(CameraSource(settings)) as camera:
        focus_dioptres = camera.focus()
        with closing(camera.frames()) as frames:
            return next(islice(frames, SETTLING_FRAMES, None)).full(), focus_dioptres


def _write_page(file: Path, page: "Image", overwrite: bool) -> None:
    from ridgegate.evidence.exports import check_free
    from ridgegate.imaging.printouts import pdf_bytes
    from ridgegate.store.disk import store_errors

    if file.suffix.lower() != ".pdf":
        raise UsageError(f"{file}: the page is a PDF, so end its name with .pdf")
    if not overwrite:
        check_free(file)
    with store_errors(file):
        file.write_bytes(pdf_bytes(page))
    print(f"Print {file} at 100 %, not fitted to the page.")
