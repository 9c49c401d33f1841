"""A copy of the running program, its libraries and Python that only root can change. No network."""

import re
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from ....errors import GuardError
from ....storage.paths import APPLICATION, PACKAGE
from ...host.programs import run
from .interpreter import SITE, copy_interpreter

_VERSION = f"python{sys.version_info.major}.{sys.version_info.minor}"
# The service's sandbox hides these.
_HIDDEN = ("/home", "/root", "/run/user", "/tmp", "/var/tmp")
_IMPORTS = (
    "import substitution_guard.daemon.main, substitution_guard.platforms.linux.system_mode.service"
)
_LAUNCHER = """#!{python} -I
from substitution_guard.cli import main

main(prog_name="guardctl")
"""


def fault_of(path: Path) -> str | None:
    """Say why system mode cannot depend on a path, if it cannot."""
    if any(path.is_relative_to(top) for top in _HIDDEN):
        return f"{path} is in a home or a temporary folder"
    return next(filter(None, map(_fault_of_one, [*reversed(path.parents), path])), None)


def trusted_python() -> Path:
    """Return an interpreter that only root can change, and that our compiled libraries fit."""
    own = Path(sys.executable).resolve()
    faults = []
    for python in dict.fromkeys([Path("/usr/bin", _VERSION), own]):
        if python.exists():
            python = python.resolve()
            # Asked only once the file itself is known to be root's.
            if (fault := fault_of(python) or _fault_of_library(python)) is None:
                return python
            faults.append(fault)
    raise GuardError(
        f"system mode needs a {_VERSION} that only root can change, but {'; and '.join(faults)}.\n"
        "Use the system's own:\n  pipx install --force --python /usr/bin/python3 ."
    )


def make_copy(python: Path, draft: Path, final: Path) -> None:
    """Make at `draft` a copy that works once it is renamed to `final`."""
    copy_interpreter(python, draft)
    site = draft / SITE
    for source, name in (*_own_files(), *_library_files()):
        (target := site / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, target)  # With its time, so that its bytecode stays valid.
        target.chmod(0o644)
    description = site / "substitution_guard-0.dist-info/METADATA"
    description.parent.mkdir()
    description.write_text(_distribution(APPLICATION).read_text("METADATA") or "")
    launcher = draft / "bin/guardctl"
    launcher.write_text(_LAUNCHER.format(python=final / "bin/python"))
    launcher.chmod(0o755)
    # This also writes the bytecode that the service will need, and cannot write itself.
    run(str(draft / "bin/python"), "-I", "-c", _IMPORTS)


def _fault_of_one(path: Path) -> str | None:
    if not path.exists():
        return None
    found = path.stat()
    is_shared = found.st_mode & stat.S_IWOTH or (found.st_mode & stat.S_IWGRP and found.st_gid)
    if found.st_uid or is_shared:
        return f"{path} can be changed by a user other than root"
    return None if found.st_mode & stat.S_IROTH else f"{path} can be read by root alone"


def _fault_of_library(python: Path) -> str | None:
    listed = run(str(python), "-I", "-S", "-c", "import sys; print(*sys.path, sep='\\n')")
    for folder in (Path(line).resolve() for line in listed.splitlines()):
        # The copy does not see the interpreter's site-packages.
        inside = _files(folder, skip="site-packages")
        if fault := fault_of(folder) or next(filter(None, map(_fault_of_one, inside)), None):
            return fault
    return None


def _files(folder: Path, skip: str = "") -> Iterator[Path]:
    """Yield everything below a folder, folders included."""
    for path in folder.iterdir() if folder.is_dir() else ():
        if path.name != skip:
            yield path
            if not path.is_symlink():
                yield from _files(path, skip)


def _own_files() -> Iterator[tuple[Path, Path]]:
    paths = {*_files(PACKAGE), *_files(PACKAGE / "docs")}  # In a checkout, that is a link.
    return ((path, path.relative_to(PACKAGE.parent)) for path in paths if path.is_file())


def _library_files() -> Iterator[tuple[Path, Path]]:
    for library in _libraries():
        if library.files is None:
            raise GuardError(f"{library.name} does not list its files; install guardctl with pipx")
        for name in library.files:
            source = Path(str(name.locate()))
            # Scripts lie outside. A .pth file would add folders of its own choosing to the path.
            if ".." not in name.parts and name.suffix != ".pth" and source.is_file():
                yield source, Path(name)


def _libraries() -> Iterable[metadata.Distribution]:
    """Return what the program requires, directly or not, leaving out the extras."""
    found: dict[str, metadata.Distribution] = {}
    waiting = list(_distribution(APPLICATION).requires or ())
    while waiting:
        requirement, _, marker = waiting.pop().partition(";")
        name = re.split(r"[^\w.-]", requirement, maxsplit=1)[0]
        # One with a marker is installed if this machine needs it.
        if "extra" in marker or (marker and not any(metadata.distributions(name=name))):
            continue
        if (library := _distribution(name)).name not in found:
            found[library.name] = library
            waiting += library.requires or ()
    return found.values()


def _distribution(name: str) -> metadata.Distribution:
    try:
        return metadata.distribution(name)
    except metadata.PackageNotFoundError:
        raise GuardError(f"{name} is not installed here; install guardctl with pipx") from None
