"""The guard is let into an X server by any cookie that lets other programs in."""

import socket
import struct
import subprocess

from ...rigs.desktop import start_xvfb

SECRET, WRONG = b"0123456789abcdef", b"fedcba9876543210"


def entry(family, host, display, secret=SECRET):
    fields = (host.encode(), display.encode(), b"MIT-MAGIC-COOKIE-1", secret)
    return struct.pack(">H", family) + b"".join(struct.pack(">H", len(f)) + f for f in fields)


def test_entries_for_any_host_and_any_display_count(processes, guard, tmp_path):
    (known := tmp_path / "server").write_bytes(entry(65535, "", ""))
    start_xvfb(processes, "-auth", known)
    number, host = processes.env["DISPLAY"][1:], socket.gethostname()
    processes.env["XAUTHORITY"] = str(cookies := tmp_path / "cookies")
    stale = entry(256, "its-old-name", number, WRONG)
    for content, is_let_in in (
        (stale, False),
        (stale + entry(65535, "its-old-name", number), True),
        (entry(256, host, "") + b"\x01", True),
    ):
        cookies.write_bytes(content)
        xinput = subprocess.run("xinput", env=processes.env, capture_output=True)
        guard.start()
        health = guard.status()["collectors"]["x11"]
        assert health["available"] == is_let_in and "b'" not in health["detail"]
        assert (xinput.returncode == 0) == is_let_in
        guard.stop()
