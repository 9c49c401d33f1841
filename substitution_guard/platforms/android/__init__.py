"""Android, through Termux: the programs that the guard runs there, and what they print."""

import os
from pathlib import Path


def prefix() -> Path:
    return Path(os.environ.get("PREFIX") or "/data/data/com.termux/files/usr")
