import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The built wheel, unpacked where the checkout cannot be seen."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={folder}"]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    yield folder / "site"
    shutil.rmtree(folder)


def python_in(folder, code):
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_the_wheel_carries_its_profiles_priors_sensors_and_units(installed):
    code = """
from substitution_guard.engine.models import Owner
from substitution_guard.storage.paths import shipped
from substitution_guard.profile.files import load_profile
Owner(bytes(32), {}), load_profile("strict")
print(*map(shipped, ["profiles", "sensors", "systemd"]))"""
    for folder in map(Path, python_in(installed, code)):
        assert folder.parent == installed / "substitution_guard"
        assert {p.name for p in folder.iterdir()} == {
            p.name for p in (ROOT / folder.name).iterdir()
        }


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("cli.commands.status", {"numpy", "pydantic"}),
        ("cli.commands.feed", {"numpy", "pydantic"}),
        ("daemon.main", {"scipy"}),
        ("engine.policy", {"asyncio", "sqlite3", "Xlib", "dbus_fast", "click", "structlog"}),
    ],
)
def test_what_must_stay_light_or_pure_does(installed, module, unwanted):
    loaded = python_in(installed, f"import sys, substitution_guard.{module}; print(*sys.modules)")
    assert not unwanted.intersection(loaded)
