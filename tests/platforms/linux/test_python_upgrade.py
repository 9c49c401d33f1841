"""When the Python that the guard was installed with goes. tests/system takes a real one away."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from substitution_guard.platforms.linux.setup.interpreter import copy_interpreter

from ...rigs.user_manager import UNIT, UserManager

USES = """
import hashlib, sqlite3, sys
print(*sys.path, *(line.split()[-1] for line in open("/proc/self/maps")), sep="\\n")"""


@pytest.mark.slow
def test_the_copied_interpreter_uses_nothing_of_the_original_and_can_be_copied_again(tmp_path):
    copy_interpreter(Path(sys.executable).resolve(), tmp_path / "first")
    copy_interpreter(tmp_path / "first/bin/python", tmp_path / "draft")
    python = (copy := (tmp_path / "draft").rename(tmp_path / "second")) / "bin/python"
    used = subprocess.check_output([python, "-c", USES], text=True).split()
    pythons = [Path(path) for path in used if "python" in path or str(tmp_path) in path]
    assert pythons and all(path.is_relative_to(copy) for path in pythons)


def test_a_service_whose_python_has_changed_warns_once_and_doctor_says_why(guard, bus, tmp_path):
    manager = UserManager(guard.processes)
    (program := tmp_path / "guardctl").write_text(
        f"#!{sys.executable}\nfrom substitution_guard.cli import main\nmain()\n"
    )
    program.chmod(0o755)
    env = guard.processes.env | {"XDG_RUNTIME_DIR": str(tmp_path)}
    setup = (program, "--home", guard.home, "setup", "--yes", "--no-pin", "--no-lock-test")
    try:
        subprocess.run(setup, env=env, check=True)
        # What a virtual environment sees once its python3 is another: none of its packages.
        program.write_text(program.read_text().replace("\n", " -IS\n", 1))
    finally:
        manager.close()

    drop_in = (manager.units / f"{UNIT}.d/paths.conf").read_text()
    after_stop = drop_in.rpartition("ExecStopPost=")[2]
    for _ in range(2):
        subprocess.run(after_stop, shell=True, env=env | {"SERVICE_RESULT": "exit-code"})
    ((summary, body),) = bus.notifier.shown
    assert summary == "The guard cannot start" and "pipx reinstall" in body
    assert bus.notifier.urgent == [True]

    checks = json.loads(guard.ctl("doctor", "--json", status=1).stdout)["checks"]
    check = next(check for check in checks if check["name"] == "program")
    assert "upgrade of Python" in check["detail"] and "No module named" in check["detail"]
