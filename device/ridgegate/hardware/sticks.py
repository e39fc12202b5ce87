"""USB sticks, which the system mounts below one folder."""

import os
from pathlib import Path


def mounted_sticks(folder: Path) -> list[Path]:
    """Never a bare folder that a pulled stick left: what is written there stays on the card."""
    return sorted(path for path in folder.glob("*") if os.path.ismount(path))
