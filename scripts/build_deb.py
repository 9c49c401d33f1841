"""Build the package for Debian 13. It needs dpkg-deb, but neither root nor Debian 13."""

import gzip
import hashlib
import os
import re
import subprocess
import tempfile
import time
import tomllib
from collections.abc import Iterator
from email.utils import formatdate
from pathlib import Path
from string import Template

import click
from man_page import man_page

from substitution_guard import __version__
from substitution_guard.platforms.linux.lifecycle.units import (
    AGENT_UNIT,
    COPY,
    PACKAGED_CODE,
    PACKAGED_GUARDCTL,
    USER_UNIT,
    system_unit,
)
from substitution_guard.platforms.linux.setup.interpreter import SITE
from substitution_guard.storage.paths import APPLICATION

PROJECT = Path(__file__).resolve().parents[1]
PACKAGING = PROJECT / "packaging"
SETTINGS = tomllib.loads((PROJECT / "pyproject.toml").read_text())
# The project has no address, and this domain is reserved for saying so.
MAINTAINER = "Substitution Guard <nobody@substitution-guard.invalid>"
DOCS = f"/usr/share/doc/{APPLICATION}"
DEBIAN_NAMES = {"pyyaml": "yaml", "python-xlib": "xlib", "evdev-binary": "evdev"}
EPOCHS = {"numpy": "1:"}
# Where each goes, and where it comes from.
AS_THEY_ARE = {
    str(PACKAGED_GUARDCTL): "packaging/guardctl",
    f"/usr/lib/sysusers.d/{APPLICATION}.conf": f"systemd/{APPLICATION}.sysusers",
    f"/usr/share/polkit-1/rules.d/50-{APPLICATION}.rules": f"systemd/{APPLICATION}.rules",
    "/usr/share/bash-completion/completions/guardctl": "packaging/completions/guardctl.bash",
    "/usr/share/zsh/vendor-completions/_guardctl": "packaging/completions/guardctl.zsh",
    "/usr/share/fish/vendor_completions.d/guardctl.fish": "packaging/completions/guardctl.fish",
    f"{DOCS}/copyright": "packaging/debian/copyright",
    f"{DOCS}/README.md": "README.md",
    f"{DOCS}/CHANGELOG.md": "CHANGELOG.md",
    f"{DOCS}/CONTRIBUTING.md": "CONTRIBUTING.md",
}
UNITS = {system_unit(""): "system", AGENT_UNIT: "user", USER_UNIT: "user"}
SCRIPTS = ("postinst", "prerm", "postrm")

Files = Iterator[tuple[str, bytes]]


@click.command(help=__doc__)
@click.option("--version", default=__version__, help="Of the package, and of the program in it.")
@click.option("--into", type=click.Path(file_okay=False, path_type=Path), default=PROJECT / "dist")
def build(version: str, into: Path) -> None:
    if not re.fullmatch(r"\d[A-Za-z\d.+~]*", version, re.ASCII):
        raise click.BadParameter("expected a version such as 1.2.3", param_hint="--version")
    now = int(os.environ.get("SOURCE_DATE_EPOCH", time.time()))
    files = dict([*_code(version), *_units(), *_documents(version, now)])
    files |= {place: (PROJECT / source).read_bytes() for place, source in AS_THEY_ARE.items()}
    files |= dict(_control(version, files))
    into.mkdir(parents=True, exist_ok=True)
    built = into / f"{APPLICATION}_{version}_all.deb"
    os.umask(0o022)
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch, "tree")
        for place, data in files.items():
            (path := tree / place.lstrip("/")).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            path.chmod(0o755 if data.startswith(b"#!/") else 0o644)
        command = ["dpkg-deb", "--root-owner-group", "--build", str(tree), str(built)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    click.echo(built)


def _code(version: str) -> Files:
    """What the wheel holds."""
    package = PROJECT / PACKAGED_CODE.name
    # `rglob` does not enter a link. Commands read this copy, since /usr/share/doc may be left out.
    for path in sorted({*package.rglob("[!.]*"), *(package / "docs").rglob("[!.]*")}):
        if path.is_file() and path.suffix != ".pyc":
            data = path.read_bytes()
            if path == PROJECT / SETTINGS["tool"]["hatch"]["version"]["path"]:
                data = data.replace(__version__.encode(), version.encode())
            yield str(PACKAGED_CODE.parent / path.relative_to(PROJECT)), data


def _units() -> Files:
    for name, scope in UNITS.items():
        text = (PROJECT / "systemd" / name).read_text()
        guardctl = rf"(/usr/bin/env )?({COPY}|%h/\.local)/bin/guardctl"
        text = re.sub(guardctl, str(PACKAGED_GUARDCTL), text)
        text = re.sub(r"# Through env.*\n", "", text)
        text = text.replace(f"{COPY}/{SITE}", str(PACKAGED_CODE.parent))
        yield f"/usr/lib/systemd/{scope}/{name}", text.encode()


def _documents(version: str, now: int) -> Files:
    page = man_page(version, time.strftime("%Y-%m-%d", time.gmtime(now)))
    changelog = (
        f"{APPLICATION} ({version}) trixie; urgency=medium\n\n"
        "  * Built from the project's source, whose history lists the changes.\n\n"
        f" -- {MAINTAINER}  {formatdate(now).replace('-0000', '+0000')}\n"
    )
    yield "/usr/share/man/man1/guardctl.1.gz", gzip.compress(page.encode(), mtime=0)
    yield f"{DOCS}/changelog.gz", gzip.compress(changelog.encode(), mtime=0)
    for path in sorted(PROJECT.glob("docs/**/*.*")):
        yield f"{DOCS}/{path.relative_to(PROJECT)}", path.read_bytes()


def _control(version: str, files: dict[str, bytes]) -> Files:
    size = sum(len(data) // 1024 + 1 for data in files.values())
    control = Template((PACKAGING / "debian/control").read_text()).substitute(
        version=version, maintainer=MAINTAINER, size=size, python=", ".join(_python_packages())
    )
    sums = (f"{hashlib.md5(data).hexdigest()}  {place[1:]}\n" for place, data in files.items())
    yield "/DEBIAN/control", control.encode()
    yield "/DEBIAN/md5sums", "".join(sums).encode()
    for name in SCRIPTS:
        yield f"/DEBIAN/{name}", (PACKAGING / "debian" / name).read_bytes()


def _python_packages() -> list[str]:
    project = SETTINGS["project"]
    floors = {}
    for requirement in project["dependencies"]:
        name, floor = requirement.partition(";")[0].split(">=")
        floors[f"python3-{DEBIAN_NAMES.get(name, name)}"] = EPOCHS.get(name, "") + floor
    floors = {"python3": project["requires-python"].removeprefix(">=")} | floors
    return [f"{name} (>= {floor})" for name, floor in floors.items()]


if __name__ == "__main__":
    build()
