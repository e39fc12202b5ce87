"""What came of one print, and the part of it that may be written in plain text."""

from dataclasses import dataclass, field

from ridgegate.lookup import Lookup
from ridgegate.pipeline import Analysis
from ridgegate.store.captures import Receipt


@dataclass(frozen=True)
class Outcome:
    name: str
    analysis: Analysis
    lookup: Lookup | None
    receipt: Receipt = field(default_factory=Receipt)

    @property
    def decision(self) -> str | None:
        return self.lookup.decision if self.lookup else None

    @property
    def score(self) -> float | None:
        best = self.lookup.candidates[:1] if self.lookup else ()
        return round(best[0].score, 1) if best else None

    @property
    def subject(self) -> str | None:
        """Whom it matched."""
        matched = self.lookup and self.decision == "match"
        return self.lookup.candidates[0].subject if self.lookup and matched else None

    def log_fields(self) -> dict[str, object]:
        return {
            **analysis_fields(self.analysis),
            "decision": self.decision,
            "score": self.score,
            "models": self.analysis.models.version,
            "capture_ref": self.receipt.capture_ref,
            "subject_ref": self.receipt.subject_ref,
        }


def analysis_fields(analysis: Analysis) -> dict[str, object]:
    """Nothing here tells whose print it is."""
    return {
        "kind": analysis.kind,
        "ev": round(analysis.ev, 4),
        "accepted": analysis.accepted,
        "ppi": None if analysis.ppi is None else round(analysis.ppi, 1),
        "ppi_source": analysis.ppi_source,
    }
