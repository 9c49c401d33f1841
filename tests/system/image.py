"""Debian 13, as folders to chroot into and as disks to boot. Each is built once, and then cached.

A layer is the base with the packages of one list in layers/ added.
"""

import hashlib
import os
import shlex
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from platformdirs import user_cache_path

PROJECT = Path(__file__).parents[2]
RECIPE = Path(__file__).with_name("guest")
LAYERS = Path(__file__).with_name("layers")
MIRROR = os.environ.get("DEBIAN_MIRROR", "http://deb.debian.org/debian")
GUEST_PYTHON = "3.13"


def root(layer="base"):
    """Return the folder that holds a layer's file system."""
    packages = (LAYERS / f"{layer}.txt").read_text().split()
    if layer != "base":
        base = root()
        return _cached(layer, [base.name, packages], lambda built: _add(built, base, packages))
    libraries = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["dependencies"]
    libraries.append("platformdirs")  # The released version needs it.
    # A floor that moves need not cost a new Debian: pip takes the newest anyway.
    names = sorted({library.split(">")[0] for library in libraries})
    recipe = [path.read_text() for path in sorted(RECIPE.iterdir())]
    return _cached(
        layer, [names, packages, recipe], lambda built: _bootstrap(built, packages, libraries)
    )


def image(layer):
    """Return the folder that holds a layer's root.img, vmlinuz and initrd.img."""
    tree = root(layer)

    def build(built):
        built.mkdir()
        for name in ("vmlinuz", "initrd.img"):
            (built / name).hardlink_to(next(tree.glob(f"boot/{name}-*")))
        _run("/sbin/mke2fs", "-q", "-t", "ext4", "-d", tree, built / "root.img", "6G")

    return _cached(f"{layer}-disk", [tree.name], build)


def inside(tree, *command):
    """Return the command that runs another in a layer's folder."""
    enter = 'mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && exec chroot "$0" "$@"'
    return ("unshare", "--mount", "sh", "-c", enter, tree, *command)


def _cached(name, inputs, build):
    digest = hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]
    folder = user_cache_path("substitution-guard-tests", ensure_exists=True) / f"{name}-{digest}"
    if not folder.exists():
        if os.geteuid() != 0:
            sys.exit("Building Debian 13 needs root: sudo make test-system")
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            build(built := Path(scratch) / "built")
            built.rename(folder)
    return folder


def _bootstrap(built, packages, libraries):
    own, wheels = built.with_name("own"), built.with_name("wheels")
    pip = (sys.executable, "-m", "pip", "--quiet")
    # One library has no wheel of its own, and pip fetches only wheels for another Python.
    _run(*pip, "wheel", "--wheel-dir", own, *libraries)
    fitting = ("--python-version", GUEST_PYTHON, "--only-binary", ":all:", "--find-links", own)
    _run(*pip, "download", *fitting, "--dest", wheels, *libraries)
    _run(
        "mmdebstrap",
        "--variant=apt",
        "--dpkgopt=force-unsafe-io",
        f"--include={','.join(packages)}",
        f'--customize-hook=cp -r {shlex.join([str(RECIPE), str(wheels)])} "$1/mnt"',
        '--customize-hook=chroot "$1" /mnt/guest/prepare',
        *("trixie", built, MIRROR, f"deb {MIRROR} trixie-backports main"),
    )


def _add(built, base, packages):
    _run("cp", "--archive", base, built)
    (start_nothing := built / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")
    start_nothing.chmod(0o755)
    apt = ("env", "DEBIAN_FRONTEND=noninteractive", "LC_ALL=C.UTF-8", "apt-get", "-qq")
    for step in (["update"], ["install", "--no-install-recommends", *packages], ["clean"]):
        _run(*inside(built, *apt, *step))
    start_nothing.unlink()


def _run(*command):
    subprocess.run(command, check=True)
