"""The one line in the owner's shell start-up file that loads the hook."""

import os
import re
import shlex
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ....storage.paths import user_config_path
from ...host.changes import Changes
from ...host.programs import ask
from .script_copies import stable_path

SHELLS = ("bash", "zsh", "fish")
_MARK = b" # Added by guardctl setup"
# The line says what else came with it, so that removing it gives back the very same file.
_WITH_FILE, _WITH_BREAK = b", with this file", b", with the line break above"
_OURS = re.compile(rb"^(if .*)%b(%b|%b)?\r?(?:\n|\Z)" % (_MARK, _WITH_FILE, _WITH_BREAK), re.M)
_LOADS_HOOK = re.compile(rb"^[^#\n]*/guard\.(bash|zsh|fish)\b", re.M)


def hook_offer() -> str | None:
    """Return the file that could load the hook, unless it does."""
    if (shell := _own_shell()) in SHELLS:
        with suppress(OSError):
            if not _LOADS_HOOK.search(_read(path := _start_up_file(shell))):
                return str(path)
    return None


def add_hook() -> list[str]:
    if (shell := _own_shell()) not in SHELLS:
        return [f"There is a shell hook for {', '.join(SHELLS)}, but none for your shell."]
    path, line = _start_up_file(shell), _line(shell)
    try:
        if _LOADS_HOOK.search(text := _read(path)):
            return [f"{path} already loads the shell hook."]
        if not os.path.lexists(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(line + _MARK + _WITH_FILE + b"\n")
        elif text and not text.endswith(b"\n"):
            _rewrite(path, text + b"\n" + line + _MARK + _WITH_BREAK + b"\n")
        else:  # A carriage return does no harm in the comment.
            _rewrite(path, text + line + _MARK + (b"\r\n" if text.endswith(b"\r\n") else b"\n"))
    except OSError as error:
        return [f"{path}: {error.strerror}. Add this line yourself:", f"  {os.fsdecode(line)}"]
    return [f"The shell hook is in {path}, for every new shell."]


def refresh_hooks() -> None:
    """Have the lines that are there load this version's hooks."""
    for shell, path, text in _files_with_hook():
        for found in _OURS.finditer(text):
            if (line := _line(shell)) != found[1]:
                with suppress(OSError):
                    _rewrite(path, text.replace(found[1], line))


def remove_hooks() -> Iterator[str]:
    for _, path, text in _files_with_hook():
        notes = {found[2] for found in _OURS.finditer(text)}
        rest = _OURS.sub(b"", text)
        if text.rstrip().endswith(_WITH_BREAK):
            rest = rest.removesuffix(b"\n")
        try:
            if _WITH_FILE in notes and not rest and not path.is_symlink():
                path.unlink()
            else:
                _rewrite(path, rest)
        except OSError as error:
            yield f"{path}: {error.strerror}. Take out the line that guardctl setup added."
        else:
            yield f"The shell hook is out of {path}."


def _own_shell() -> str:
    return Path(os.environ.get("SHELL", "")).name


def _start_up_file(shell: str) -> Path:
    if shell == "fish":
        return user_config_path() / "fish/config.fish"
    if shell == "zsh":  # ~/.zshenv may move it, and need not export the variable.
        said = ask("zsh", "-c", 'print -r -- "${ZDOTDIR:-$HOME}"') or str(Path.home())
        return Path(said.splitlines()[-1], ".zshrc")
    return Path.home() / ".bashrc"


def _files_with_hook() -> Iterator[tuple[str, Path, bytes]]:
    """Of every shell, since the owner may have changed theirs."""
    for shell in SHELLS:
        with suppress(OSError):
            if _OURS.search(text := _read(path := _start_up_file(shell))):
                yield shell, path, text


def _line(shell: str) -> bytes:
    with Changes() as changes:
        hook = str(stable_path(changes, "sensors", f"shell/guard.{shell}"))
    if shell == "fish":
        hook = "'" + re.sub(r"['\\]", r"\\\g<0>", hook) + "'"
        return os.fsencode(f"if test -r {hook}; source {hook}; end")
    hook = shlex.quote(hook)
    return os.fsencode(f"if [ -r {hook} ]; then source {hook}; fi")


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def _rewrite(path: Path, text: bytes) -> None:
    """In place and never emptied, so it keeps its links, its mode and, on a full disk, its text."""
    if not path.stat().st_mode & stat.S_IWUSR:
        raise PermissionError(0, "It is read-only")
    with path.open("r+b") as file:
        file.write(text)
        file.truncate()
