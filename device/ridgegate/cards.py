"""What a QR card says: who is at work on which case, or whose elimination print comes next."""

from dataclasses import asdict, dataclass, fields
from urllib.parse import parse_qsl, urlencode

from ridgegate.errors import UsageError

SCHEME = "ridgegate:"
MAX_FIELD_LENGTH = 60


@dataclass(frozen=True)
class Card:
    """None leaves a label as it is, and an empty text clears it."""

    officer: str | None = None
    case: str | None = None
    exhibit: str | None = None
    eliminate: str | None = None

    def __post_init__(self) -> None:
        if not self.given:
            raise UsageError("a card needs an officer, a case, an exhibit or a name to eliminate")
        for name, text in self.given.items():
            if len(text) > MAX_FIELD_LENGTH or not text.isprintable():
                raise UsageError(f"{name} must be one line of up to {MAX_FIELD_LENGTH} characters")

    @property
    def given(self) -> dict[str, str]:
        return {name: text for name, text in asdict(self).items() if text is not None}

    @property
    def text(self) -> str:
        return SCHEME + urlencode(self.given, safe="/")


def parsed_card(text: str) -> Card | None:
    """None for somebody else's code, as on a parcel. A faulty card of ours raises `UsageError`."""
    if not text.lower().startswith(SCHEME):
        return None
    pairs = parse_qsl(text[len(SCHEME) :].strip(), keep_blank_values=True)
    given = {name.strip().lower(): value.strip() for name, value in pairs}
    if unknown := sorted(given.keys() - {field.name for field in fields(Card)}):
        raise UsageError(f"unknown field {unknown[0][:MAX_FIELD_LENGTH]}")
    return Card(**given)
