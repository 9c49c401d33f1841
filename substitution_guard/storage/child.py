"""Calling a function in a short-lived child, so that what it imports does not stay resident."""

import json
import socket
import subprocess
import sys
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any

from ..errors import BadInput, GuardError
from .paths import PACKAGE

PATIENCE = 20.0
# After an upgrade of Python, the new one may not have this package on its path.
_SERVE = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import serve; serve()"


def call_in_child(function: str, *arguments: object) -> Any:
    """Call this package's "module:name". What goes in and out is JSON, or else `BadInput`.

    If no child answers, as when memory is short or Python has been replaced, it is called here.
    """
    call = json.dumps([f"{PACKAGE.name}.{function}", *arguments]).encode()
    try:
        reply = _ask_child(call) or _answer(call)
    except ImportError as error:
        raise GuardError(f"Python has lost {error.name}; run: guardctl doctor") from None
    if "refused" in reply:
        raise BadInput(reply["refused"])
    return reply["result"]


def _ask_child(call: bytes) -> Any:
    with suppress(OSError, ValueError):
        # Both ways on its stdout, and the rest inherited: /dev/stdin or /dev/fd/63 may be a file.
        ours, theirs = socket.socketpair()
        with ours, theirs:
            child = subprocess.Popen(
                [
                    sys.executable,
                    "-I" if sys.flags.isolated else "-P",
                    "-c",
                    _SERVE,
                    PACKAGE.parent,
                ],
                stdout=theirs.fileno(),
                stderr=subprocess.DEVNULL,
                close_fds=False,
            )
            try:
                theirs.close()
                ours.settimeout(PATIENCE)
                ours.sendall(call + b"\n")
                with ours.makefile("rb") as replies:
                    return json.loads(replies.readline())
            finally:
                child.kill()
                child.wait()
    return None


def _answer(call: bytes) -> dict[str, Any]:
    function, *arguments = json.loads(call)
    try:
        return {"result": resolve_name(function)(*arguments)}
    except BadInput as error:
        return {"refused": str(error)}


def serve() -> None:
    with socket.socket(socket.AF_UNIX, fileno=1) as parent, parent.makefile("rb") as calls:
        parent.sendall(json.dumps(_answer(calls.readline())).encode() + b"\n")
