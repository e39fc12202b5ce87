"""The demo: the real capture loop, on synthetic prints that ship in the package."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

from ridgegate.cli.output import Output
from ridgegate.configuration import Configuration, DisplayDriver

PRINTS = Path(__file__).parent / "demo_prints"
SUBJECT = "demo-001"
SCENES = {
    "smeared": "A smeared print is turned away, with advice.",
    "first": "A good print is enrolled.",
    "second": "The same finger comes back.",
    "stranger": "A stranger is not found.",
}


def demo(
    display: Annotated[DisplayDriver, Option(help="Where the verdicts show.")] = "terminal",
) -> None:
    """Show a rejection, an enrolment, a match and a stranger."""
    from ridgegate.hardware.displays import open_display
    from ridgegate.hardware.frames import Frame
    from ridgegate.hardware.screen import Screen
    from ridgegate.hardware.watchdog import Watchdog
    from ridgegate.modes import screens
    from ridgegate.modes.loop import CaptureLoop
    from ridgegate.modes.mode import configured_mode
    from ridgegate.modes.station import Station
    from ridgegate.store.gallery import Gallery
    from ridgegate.store.score_log import ScoreLog

    def frames() -> Iterator[Frame]:
        for number, (name, story) in enumerate(SCENES.items(), 1):
            print(f"\n{number}. {story}")
            yield Frame(name, PRINTS / f"{name}.png", chosen=True)

    def handle(frame: Frame) -> Screen:
        if frame.name != "first":
            return station.handle(frame)
        analysis = station.analyze(frame)
        gallery.enroll(SUBJECT, analysis)
        return screens.enrolled(SUBJECT, analysis)

    print("Four synthetic prints go through the capture loop, with a gallery that is thrown away.")
    configuration = Configuration()
    loop = CaptureLoop(open_display(display, configuration.display), Watchdog())
    with (
        Output(as_json=False) as output,
        TemporaryDirectory() as scratch,
        Gallery(Path(scratch, "data"), Path(scratch, "key")) as gallery,
    ):
        mode, log = configured_mode("headless", configuration), ScoreLog(gallery.folder)
        station = Station(mode, configuration, gallery.models, log, gallery)
        loop.run(frames(), handle, output.failure)
