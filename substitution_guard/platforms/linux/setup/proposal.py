"""Whether plain `setup` can propose system mode."""

import os
import shutil

from ....storage.paths import Home
from ..lifecycle.units import unit_property
from .shared import program


def can_propose_system_mode(home: Home) -> bool:
    """Raises `GuardError` if it could, but for the way that the program was installed."""
    is_plain = home == Home.of_user() and os.geteuid() != 0
    if not (is_plain and shutil.which("sudo")):
        return False
    if unit_property("multi-user.target", "ActiveState", user=False) is None:
        return False
    program().check()
    return True
