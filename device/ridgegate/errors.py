"""What Ridgegate raises. Each message is one line that names the cause."""


class RidgegateError(Exception):
    """The base of every error that a user can mend."""


class UsageError(RidgegateError, ValueError):
    """A wrong argument or setting."""


class ImageError(RidgegateError, ValueError):
    """A file or an array cannot be read as a picture."""


class ModelError(RidgegateError, RuntimeError):
    """A model is missing or damaged."""


class StoreError(RidgegateError, OSError):
    """The data folder cannot be read or written."""


class GalleryKeyError(StoreError):
    """The key is missing, malformed or not this gallery's."""


class PassphraseError(GalleryKeyError):
    """The key needs its passphrase, or was given a wrong one."""


class SignInError(RidgegateError):
    """A wrong name or PIN, or too many of them."""

    def __init__(self, message: str, wait_s: int = 0) -> None:
        super().__init__(message)
        self.wait_s = wait_s  # until the next attempt counts


class ClockError(RidgegateError):
    """The clock may be wrong, so a person must confirm what depends on it."""


class UnknownSubjectError(RidgegateError, LookupError):
    """Nobody is enrolled under that ID."""


class EnrolmentError(RidgegateError, ValueError):
    """The gate or the duplicate check refused an impression."""


class HardwareError(RidgegateError, OSError):
    """A camera or a display is absent, busy or has stopped answering."""
