"""A report of `doctor`'s findings that the owner can publish."""

import platform
import re
from collections.abc import Iterable, Mapping
from os import environ

from .... import __version__
from ...host.checks import Check
from ...host.programs import ask

_PROPERTIES = {
    "Android": "ro.build.version.release",
    "API level": "ro.build.version.sdk",
    "maker": "ro.product.manufacturer",
    "model": "ro.product.model",
}
# These may quote the profile, which names apps and devices, or the owner's files.
_WITHOUT_DETAIL = {"profile", "guard", "store", "notice"}
# What another program's complaint may hold: a path, or an address.
_PATH_OR_ADDRESS = re.compile(r"/[^\s;)]+|(?!127\.)\b\d+(\.\d+){3}\b|\b\w\w(:\w\w){5}\b")


def about_phone() -> dict[str, str]:
    return {
        "guard": __version__,
        "Python": platform.python_version(),
        "Termux": environ.get("TERMUX_VERSION", "unknown"),
        **{label: ask("getprop", name) or "unknown" for label, name in _PROPERTIES.items()},
    }


def render(about: Mapping[str, str], checks: Iterable[Check]) -> str:
    lines = [*(f"{label}: {value}" for label, value in about.items()), ""]
    for check in checks:
        word = "ok" if check.ok else "FAIL" if check.needed else "warn"
        detail = _PATH_OR_ADDRESS.sub("...", check.detail)
        lines.append(
            f"{word:5}{check.name}" + ("" if check.name in _WITHOUT_DETAIL else f": {detail}")
        )
    return "\n".join([*lines, ""])
