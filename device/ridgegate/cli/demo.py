"""The demo: the real capture loop, on synthetic prints that ship in the package."""

from collections.abc import Generator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

from ridgegate.configuration import Configuration, DisplayDriver, DisplaySettings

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
    from ridgegate.hardware.frames import Shot
    from ridgegate.modes import screens
    from ridgegate.modes.unit import Unit
    from ridgegate.pipeline import analyze
    from ridgegate.store.gallery import Gallery

    class Story:
        waits = True

        def frames(self) -> Generator[Shot, None, None]:
            for number, (name, story) in enumerate(SCENES.items(), 1):
                print(f"\n{number}. {story}")
                file = PRINTS / f"{name}.png"
                if name == "first":
                    analysis = analyze(file)
                    gallery.enroll(SUBJECT, analysis)
                    unit.loop.show(screens.enrolled(SUBJECT, analysis))
                else:
                    yield Shot(name, file, chosen=True)

        def close(self) -> None:
            """The prints are only read."""

    print("Four synthetic prints go through the capture loop, with a gallery that is thrown away.")
    configuration = Configuration(display=DisplaySettings(display))
    with TemporaryDirectory() as scratch:
        data, key = Path(scratch, "data"), Path(scratch, "key")
        with Gallery(data, key) as gallery:
            unit = Unit("headless", configuration, gallery.models, data, key, Story(), once=True)
            unit.run()
