"""Changes to the machine that are all taken back if any of them fails."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Self

from ...errors import GuardError
from ...storage.atomic import write_atomically


class Changes:
    def __init__(self) -> None:
        self._undo: list[Callable[[], object]] = []
        self._finish: list[Callable[[], object]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        for step in self._finish if failure is None else reversed(self._undo):
            with suppress(GuardError, OSError):  # One that fails must not hold up the rest.
                step()

    def on_failure(self, step: Callable[..., object], *arguments: object) -> None:
        """The steps run in reverse order."""
        self._undo.append(partial(step, *arguments))

    def make_folder(self, folder: Path, mode: int = 0o755) -> None:
        if not folder.is_dir():
            self.make_folder(folder.parent)
            folder.mkdir()
            self.on_failure(folder.rmdir)
            folder.chmod(mode)

    def write(self, path: Path, data: bytes, mode: int = 0o644) -> None:
        self.make_folder(path.parent)
        if path.exists():
            self.on_failure(write_atomically, path, path.read_bytes(), path.stat().st_mode)
        else:
            self.on_failure(path.unlink)
        write_atomically(path, data, mode)

    def link(self, path: Path, target: Path) -> None:
        self.make_folder(path.parent)
        path.symlink_to(target)
        self.on_failure(path.unlink)

    def delete(self, path: Path) -> None:
        """It waits under a hidden name until every change has been made."""
        if os.path.lexists(path):
            remove(old := path.with_name(f".{path.name}.old"))
            path.rename(old)
            self.on_failure(old.rename, path)
            self._finish.append(partial(remove, old))

    def replace_folder(self, folder: Path, fill: Callable[[Path], None]) -> None:
        """Have `fill` make the new folder beside the old, which stays whole until that is done."""
        self.make_folder(folder.parent)
        remove(new := folder.with_name(f".{folder.name}.new"))  # A run that was killed left it.
        self.on_failure(remove, new)
        fill(new)
        self.delete(folder)
        new.rename(folder)
        self.on_failure(folder.rename, new)


def remove(*paths: Path) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def remove_if_empty(*folders: Path) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
