import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
SHIPPED = ("docs", "profiles", "sensors", "systemd")


def built(target, source, folder):
    build = [sys.executable, "-m", "hatchling", "build", f"--target={target}", "-d", folder]
    subprocess.run(build, cwd=source, check=True, capture_output=True)
    return next(folder.iterdir())


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The built wheel, unpacked where the checkout cannot be seen."""
    folder = tmp_path_factory.mktemp("wheel")
    shutil.unpack_archive(built("wheel", ROOT, folder), folder / "site", "zip")
    yield folder / "site"
    shutil.rmtree(folder)


def python_in(folder, code):
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_the_wheel_carries_its_manual_profiles_priors_sensors_and_units(installed):
    code = """
from substitution_guard.engine.models import Owner
from substitution_guard.shipped import shipped
from substitution_guard.profile.files import load_profile
Owner(bytes(32), {}), load_profile("strict")
print(*map(shipped, ["docs", "profiles", "sensors", "systemd"]))"""
    for folder in map(Path, python_in(installed, code)):
        assert folder.parent == installed / "substitution_guard"
        assert contents(folder) == contents(ROOT / folder.name) != {}


def test_an_sdist_has_a_checkouts_paths_and_builds_the_same_wheel(installed, tmp_path):
    sdist = built("sdist", ROOT, tmp_path / "sdist")
    subprocess.run(["tar", "-xf", sdist, "--strip-components=1"], cwd=tmp_path, check=True)
    shutil.unpack_archive(built("wheel", tmp_path, tmp_path / "wheel"), tmp_path / "site", "zip")
    for name in SHIPPED:
        expected = contents(installed / "substitution_guard" / name)
        assert contents(tmp_path / name) == expected
        assert contents(tmp_path / "site/substitution_guard" / name) == expected


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("cli.commands.status", {"numpy", "pydantic", "importlib.resources"}),
        ("cli.commands.feed", {"numpy", "pydantic"}),
        ("daemon.main", {"scipy"}),
        ("engine.policy", {"asyncio", "sqlite3", "Xlib", "dbus_fast", "click", "structlog"}),
    ],
)
def test_what_must_stay_light_or_pure_does(installed, module, unwanted):
    loaded = python_in(installed, f"import sys, substitution_guard.{module}; print(*sys.modules)")
    assert not unwanted.intersection(loaded)
