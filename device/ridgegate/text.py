"""Text as it is stored and shown."""

from datetime import UTC, datetime


def printable(text: str) -> str:
    """Control characters spelt out, so that a file name cannot steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def timestamp() -> str:
    """Now, in ISO 8601 and UTC."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")
