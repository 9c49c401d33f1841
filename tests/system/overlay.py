"""A Debian 13 root that may be changed at will, at native speed. Nothing boots in it."""

import subprocess

from .image import inside, root

_MOUNT = 'mount -t overlay -o "lowerdir=$0,upperdir=upper,workdir=work" none root && exec "$@"'
_ENVIRONMENT = (
    "PATH=/usr/local/bin:/usr/sbin:/usr/bin",
    "LANG=C.UTF-8",
    "HOME=/root",
    "DBUS_SESSION_BUS_ADDRESS=unix:path=/nowhere",
    "DBUS_SYSTEM_BUS_ADDRESS=unix:path=/nowhere",
)


class Overlay:
    """Each command has its own mounts, network and processes, which all end with it."""

    def __init__(self, folder, layer):
        self._folder, self._layer = folder, root(layer)
        for name in ("upper/mnt", "work", "root"):
            (folder / name).mkdir(parents=True)

    def put(self, *paths):
        """Copy them into /mnt, and return the last one's path there."""
        subprocess.run(["cp", "--recursive", *paths, self._folder / "upper/mnt"], check=True)
        return f"/mnt/{paths[-1].name}"

    def root(self, script, status=0):
        return self._run(status, "bash", "-ec", script)

    def owner(self, script, status=0):
        return self._run(status, "runuser", "-u", "owner", "--", "bash", "-ec", f"cd; {script}")

    def _run(self, status, *command):
        apart = ("unshare", "--mount", "--net", "--pid", "--kill-child")
        within = inside("root", "env", "-i", *_ENVIRONMENT, *command)
        done = subprocess.run(
            [*apart, "sh", "-c", _MOUNT, self._layer, *within],
            cwd=self._folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        assert done.returncode == status, done.stdout
        return done.stdout
