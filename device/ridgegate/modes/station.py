"""What becomes of one frame: analysis, lookup, keeping and logging."""

from collections.abc import Callable
from dataclasses import asdict, dataclass

from ridgegate.configuration import Configuration
from ridgegate.hardware.frames import Frame
from ridgegate.hardware.screen import Screen
from ridgegate.lookup import Lookup
from ridgegate.models import Models
from ridgegate.modes import screens
from ridgegate.modes.mode import Mode
from ridgegate.pipeline import Analysis, analyze
from ridgegate.store.captures import Receipt
from ridgegate.store.gallery import Gallery
from ridgegate.store.score_log import ScoreLog


@dataclass(frozen=True)
class Outcome:
    name: str
    analysis: Analysis
    lookup: Lookup | None
    receipt: Receipt


@dataclass(frozen=True)
class Station:
    mode: Mode
    configuration: Configuration
    models: Models
    log: ScoreLog
    gallery: Gallery | None  # without one, frames are scored and logged only
    ppi: float | None = None
    on_record: Callable[[Outcome], None] = lambda _: None

    def handle(self, frame: Frame) -> Screen:
        analysis = self.analyze(frame)
        if not (frame.chosen or analysis.found):
            return screens.READY
        lookup = self.gallery.identify(analysis) if self.gallery and self.mode.searches else None
        self.record(frame, analysis, lookup)
        return screens.verdict(analysis, lookup)

    def analyze(self, frame: Frame) -> Analysis:
        return analyze(
            frame.content,
            self.ppi,
            self.mode.kind,
            calibration_ppi=self.configuration.camera.calibration_ppi if frame.own_camera else None,
            resolution=self.configuration.capture.resolution,
            models=self.models,
        )

    def record(self, frame: Frame, analysis: Analysis, lookup: Lookup | None) -> None:
        """The gallery first, so that the log never refers to what a power cut has lost."""
        decision = lookup.decision if lookup else None
        best = lookup.candidates[0] if lookup and lookup.candidates else None
        receipt = Receipt()
        if self.gallery:
            receipt = self.gallery.captures.add(
                frame.name,
                analysis,
                decision=decision,
                subject=best.subject if best and decision == "match" else None,
                keep_image=self.mode.keeps_images,
            )
        self.log.append(
            {
                "mode": self.mode.name,
                **analysis_fields(analysis),
                "decision": decision,
                "score": round(best.score, 1) if best else None,
                "models": self.models.version,
                **asdict(receipt),
            }
        )
        self.on_record(Outcome(frame.name, analysis, lookup, receipt))


def analysis_fields(analysis: Analysis) -> dict[str, object]:
    """What may be said of a print in plain text: nothing here tells whose it is."""
    return {
        "kind": analysis.kind,
        "ev": round(analysis.ev, 4),
        "accepted": analysis.accepted,
        "ppi": None if analysis.ppi is None else round(analysis.ppi, 1),
        "ppi_source": analysis.ppi_source,
    }
