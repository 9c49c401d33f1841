"""The daemon's log: where it goes, and in what form."""

import logging
import os
import socket
import struct
import sys
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from typing import Any

import rich

from ...storage.paths import APPLICATION

# structlog would load most of rich, 5 MB, for tracebacks that the guard never prints.
sys.modules["rich"] = None  # type: ignore[assignment]
import structlog  # noqa: E402

sys.modules["rich"] = rich

log = structlog.get_logger()

JOURNAL = "/run/systemd/journal/socket"
# As in syslog(3), whose module Android lacks.
_PRIORITIES = {"debug": 7, "info": 6, "warning": 4, "error": 3}


def set_up_logging(verbose: bool) -> None:
    to_journal: list[structlog.typing.Processor] = [_to_journal] if _stderr_is_journal() else []
    structlog.configure(
        processors=[
            *to_journal,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso", utc=False),
            # It quotes values, so text from outside cannot reach the terminal as control codes.
            structlog.processors.KeyValueRenderer(key_order=["timestamp", "level", "event"]),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(
            logging.DEBUG if verbose else logging.INFO
        ),
        logger_factory=_Stderr,
    )


class _Stderr:
    """A log on a full disk, or on a terminal that has closed, must not stop a response."""

    def error(self, line: str) -> None:
        with suppress(OSError):
            os.write(2, f"{line}\n".encode(errors="replace"))

    debug = info = warning = error


def silence_logging() -> None:
    """For a command that borrows the daemon's parts, and reports in its own way."""
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())


def journal_entry(level: str, record: Mapping[str, Any]) -> bytes:
    """Return a record in journald's native protocol, with a GUARD_ field for each of its keys."""
    details = (f"{key}={value!r}" for key, value in record.items() if key != "event")
    fields = {
        "MESSAGE": " ".join([record["event"], *details]),
        "PRIORITY": _PRIORITIES.get(level, _PRIORITIES["error"]),
        "SYSLOG_IDENTIFIER": APPLICATION,
        **{f"GUARD_{key.upper()}": value for key, value in record.items()},
    }
    entry = b""
    for name, value in fields.items():
        # The form that gives a length, so that a newline in a value cannot start another field.
        data = str(value).encode(errors="replace")
        entry += name.encode() + b"\n" + struct.pack("<Q", len(data)) + data + b"\n"
    return entry


def _to_journal(_: object, level: str, record: MutableMapping[str, Any]) -> Mapping[str, Any]:
    """Send the record to journald, or failing that pass it on to stderr."""
    kind = socket.SOCK_DGRAM | socket.SOCK_NONBLOCK
    with suppress(OSError), socket.socket(socket.AF_UNIX, kind) as journal:
        journal.sendto(journal_entry(level, record), JOURNAL)
        raise structlog.DropEvent
    return record


def _stderr_is_journal() -> bool:
    # A terminal that systemd started hands the variable down too.
    stream = os.fstat(2)
    return os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}"
