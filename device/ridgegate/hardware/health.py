"""What Linux says of the board: its clock, temperature, memory and card."""

import re
import shutil
import time
from functools import cache
from pathlib import Path

SYNCHRONIZED = Path("/run/systemd/timesync/synchronized")
RTC_SECONDS = Path("/sys/class/rtc/rtc0/since_epoch")
TEMPERATURE = Path("/sys/class/thermal/thermal_zone0/temp")
MEMORY = Path("/proc/meminfo")
BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
RTC_TOLERANCE_S = 60
EARLIEST_CREDIBLE_S = 1_767_225_600  # 2026; a clock that lost its battery restarts in 1970 or 2000


def clock_is_set() -> bool:
    """By the network or by a clock with a battery. Else a Pi resumes from a time that it saved."""
    rtc_s = _number_in(RTC_SECONDS) or 0
    from_rtc = rtc_s > EARLIEST_CREDIBLE_S and abs(rtc_s - time.time()) < RTC_TOLERANCE_S
    return from_rtc or SYNCHRONIZED.exists()


@cache
def boot_id() -> str:
    return _text(BOOT_ID)[:8]


def temperature_c() -> float | None:
    millidegrees = _number_in(TEMPERATURE)
    return None if millidegrees is None else round(millidegrees / 1000, 1)


def free_megabytes(folder: Path) -> int:
    return shutil.disk_usage(folder).free // 10**6


def cma_free_megabytes() -> int | None:
    """The contiguous memory that camera buffers come from."""
    kibibytes = _number_in(MEMORY, "CmaFree:")
    return None if kibibytes is None else kibibytes * 1024 // 10**6


def _number_in(path: Path, after: str = "") -> int | None:
    found = re.search(rf"{after}\s*(-?\d+)", _text(path))
    return int(found[1]) if found else None


def _text(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
